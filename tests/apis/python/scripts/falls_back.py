"""Asks for a GPU, and takes whatever there is."""

import pyopencl as cl

platform = cl.get_platforms()[0]
devices = platform.get_devices(cl.device_type.GPU) or platform.get_devices()
context = cl.Context(devices[:1])  # the context
with cl.CommandQueue(context) as queue:
    cl.Program(context, "kernel void nothing() {}").build().nothing(queue, (1,), None)
