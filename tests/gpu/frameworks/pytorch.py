"""pytorch.py CASE"""

import sys

import torch
from predict import MIB, expect, here, skip

STEPS = 10


def training_step(width=1024, layers=8, batch=256):
    torch.manual_seed(0)
    blocks = [(torch.nn.Linear(width, width), torch.nn.GELU()) for _ in range(layers)]
    model = torch.nn.Sequential(*(layer for block in blocks for layer in block)).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    inputs = torch.randn(batch, width).pin_memory()

    def step():
        optimizer.zero_grad()
        loss = model(inputs.cuda(non_blocking=True)).square().mean()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def eager():
    step = training_step()
    for _ in range(STEPS):
        with torch.cuda.nvtx.range("iteration"):
            step()
    expect("ranges[iteration].count", STEPS)
    expect("ranges[iteration].kernel_submissions", STEPS, ">=")
    expect("transfers[device_to_host].count", STEPS, ">=")
    expect("total.execution.gpu_memory_usage", torch.cuda.max_memory_reserved(), ">=")


def lines():
    """Two lines that reach the same native code are two rows."""
    first, first_line = torch.empty(64 * MIB, dtype=torch.uint8, device="cuda"), here()
    second, second_line = torch.empty(96 * MIB, dtype=torch.uint8, device="cuda"), here()
    expect(f"allocations[{first_line}].bytes", first.nbytes)
    expect(f"allocations[{second_line}].bytes", second.nbytes)


def graphs():
    values = torch.zeros(1024, device="cuda")
    values.sin_()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        values.sin_()
        values.sin_()
    for _ in range(STEPS):
        graph.replay()
    torch.cuda.synchronize()
    expect("total.execution.graph_launches", STEPS)
    expect("kernels[sin_kernel].timed", 1 + 2 * STEPS)


def expandable():
    """The allocator maps pieces of 20 MiB, and unmaps them when its cache is emptied."""
    for _ in range(3):
        values = torch.ones(200 * MIB, dtype=torch.uint8, device="cuda")
        del values
        torch.cuda.empty_cache()
    torch.cuda.synchronize()
    expect("calls[cuMemCreate].count", 30, ">=")
    expect("total.execution.gpu_memory_usage", torch.cuda.max_memory_reserved())
    expect("total.memory.device_memory_used", 0)


if __name__ == "__main__":
    if not torch.cuda.is_available():
        skip("this host's PyTorch has no CUDA")
    globals()[sys.argv[1]]()
