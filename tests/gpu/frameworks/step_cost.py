"""step_cost.py [PRELUDE] prints the nanoseconds of a launch-bound step. See programs/costs.cu."""

import ctypes
import sys
import time

import torch
from predict import skip
from pytorch import training_step

STEPS, NODES = 400, 1000


def spent():
    values = torch.zeros(1, device="cuda").neg_()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(NODES):
            values.neg_()
    for _ in range(1000000 // NODES + 1):
        graph.replay()


def finalised():
    with open("/proc/self/maps") as maps:
        path = next(line.split()[-1] for line in maps if "/libcupti" in line)
    ctypes.CDLL(path).cuptiFinalize()


if not torch.cuda.is_available():
    skip("this host's PyTorch has no CUDA")
step = training_step(width=64, layers=24, batch=16)
step()
for prelude in sys.argv[1:]:
    {"spent": spent, "finalised": finalised}[prelude]()
for _ in range(STEPS // 4):
    step()
start = time.perf_counter_ns()
for _ in range(STEPS):
    step()
print((time.perf_counter_ns() - start) / STEPS)
