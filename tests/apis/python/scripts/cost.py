"""Prints the nanoseconds that a native loop's call takes below few and many Python frames."""

import ctypes
import json
import sys
import time

import tinycl

relay = ctypes.CDLL(sys.argv[1])
FRAMES, CALLS, ROUNDS = int(sys.argv[2]), 5000, 40
LOOPS = {
    "allocate and free": (relay.repeat_allocation, tinycl.context()),
    "wait": (relay.repeat_wait, tinycl.queue()),
}


def timed(loop, handle):
    start = time.thread_time_ns()
    loop(handle, CALLS)
    return (time.thread_time_ns() - start) / CALLS


def below_layer(inner, number):
    """Like a framework's: a long path, and the mean of 250 bytes of line table before its call."""
    body = "    state = [loop, handle, len(str(handle))]\n" * 9
    source = f"def forward_of_layer_{number}(loop, handle):\n{body}    return inner(loop, handle)"
    path = f"/home/user/project/.venv/lib/python3/site-packages/framework/nn/layer_{number}.py"
    scope = {"inner": inner}
    exec(compile(source, path, "exec"), scope)
    return scope[f"forward_of_layer_{number}"]


deep = timed
for layer in range(FRAMES):
    deep = below_layer(deep, layer)

best = {}
for name, arguments in LOOPS.items():
    rounds = [(timed(*arguments), deep(*arguments)) for _ in range(ROUNDS)]
    best[name] = [min(times) for times in zip(*rounds)]
print(json.dumps(best))
