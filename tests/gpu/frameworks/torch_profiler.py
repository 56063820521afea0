"""The program's own profiler gets every kernel, and gputrace goes on counting and timing."""

import time

import torch
from predict import expect, skip

LAUNCHES = 10

if not torch.cuda.is_available():
    skip("this host's PyTorch has no CUDA")
values = torch.zeros(1024, device="cuda").sin_()
torch.cuda.synchronize()
for _ in range(2):
    print("window starts at", time.time_ns())
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(LAUNCHES):
            values.sin_()
        torch.cuda.synchronize()
    seen = [each for each in profile.profiler.kineto_results.events() if "sin_k" in each.name()]
    print("kernels start at", *(each.start_ns() for each in seen), flush=True)
    assert len(seen) == LAUNCHES, f"torch.profiler saw {len(seen)} kernels"
expect("kernels[sin_kernel].count", 1 + 2 * LAUNCHES)
expect("kernels[sin_kernel].timed", 1 + LAUNCHES, ">=")
