"""Uses pyopencl, and prints which loader served it."""

from pathlib import Path

import numpy
import pyopencl

context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices()[:1])
queue = pyopencl.CommandQueue(context)
source = "kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }"
twice = pyopencl.Program(context, source).build().twice
values = numpy.arange(1000, dtype=numpy.int32)
for _ in range(3):
    buffer = pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, values.nbytes)
    pyopencl.enqueue_copy(queue, buffer, values)
    for _ in range(2):
        twice(queue, values.shape, None, buffer)
    pyopencl.enqueue_copy(queue, values, buffer)
    buffer.release()
bundled = "libOpenCL-" in Path("/proc/self/maps").read_text()
print(values[1], "bundled" if bundled else "system")
