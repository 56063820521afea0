"""libraries.py products|convolutions|collectives: NVIDIA's libraries, as PyTorch calls them."""

import sys
import tempfile

import torch
from predict import expect, skip

ROUNDS = 20


def products():
    for side in (256, 4096):
        factor = torch.ones(side, side, dtype=torch.bfloat16, device="cuda")
        for _ in range(ROUNDS):
            factor @ factor


def convolutions():
    layer = torch.nn.Conv2d(64, 64, 3).cuda().bfloat16()
    images = torch.ones(32, 64, 56, 56, dtype=torch.bfloat16, device="cuda")
    for _ in range(ROUNDS):
        layer(images).sum().backward()


def collectives():
    with tempfile.TemporaryDirectory() as folder:
        torch.distributed.init_process_group("nccl", f"file://{folder}/a", world_size=1, rank=0)
        values = torch.ones(1 << 20, device="cuda")
        for _ in range(ROUNDS):
            torch.distributed.all_reduce(values.neg_())
        torch.distributed.destroy_process_group()
    expect("collectives[AllReduce].count", ROUNDS)


if not torch.cuda.is_available():
    skip("this host's PyTorch has no CUDA")
globals()[sys.argv[1]]()
torch.cuda.synchronize()
expect("total.execution.total_kernel_executions", ROUNDS, ">=")
expect("findings[failed_call].count", 0)
