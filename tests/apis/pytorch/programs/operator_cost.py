"""operator_cost.py CALLS ROUNDS: prints the least nanoseconds of one x.neg() under 20 frames."""

import sys
import threading
import time

import torch

FRAMES = 20
calls, rounds = map(int, sys.argv[1:])


def timed(x):
    start = time.thread_time_ns()
    for _ in range(calls):
        x.neg()
    return (time.thread_time_ns() - start) / calls


def below_layer(inner, number):
    scope = {"inner": inner}
    exec(compile("def forward(x): return inner(x)", f"/project/layer_{number}.py", "exec"), scope)
    return scope["forward"]


deep = timed
for layer in range(FRAMES - 2):
    deep = below_layer(deep, layer)
# A real driver has threads, and with one running, locks and malloc cost more.
threading.Thread(target=threading.Event().wait, daemon=True).start()
ones = torch.ones(16, device="cuda")
print(min(deep(ones) for _ in range(rounds)))
