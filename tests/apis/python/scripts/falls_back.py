"""falls_back.py RELAY: asks for a GPU under a native frame with lines, and takes a CPU."""

import ctypes
import sys

import pyopencl as cl

platform = cl.get_platforms()[0]
ctypes.CDLL(sys.argv[1]).relay(
    ctypes.CFUNCTYPE(None)(lambda: platform.get_devices(cl.device_type.GPU))
)
context = cl.Context(platform.get_devices()[:1])  # the context
with cl.CommandQueue(context) as queue:
    cl.Program(context, "kernel void nothing() {}").build().nothing(queue, (1,), None)
