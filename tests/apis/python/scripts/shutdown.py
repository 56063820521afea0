"""Allocates while Python shuts down: from a destructor, and from daemon threads."""

import ctypes
import sys
import threading

import tinycl


class Late:
    def __init__(self):
        self.arguments = tinycl.context(), ctypes.c_uint64(0), ctypes.c_size_t(500), None, None

    def __del__(self, create=tinycl.cl.clCreateBuffer):
        create(*self.arguments)  # in a destructor


def outlive_python(depth):
    if depth:
        return outlive_python(depth - 1)
    return ctypes.CDLL(sys.argv[1]).allocate_until_exit(tinycl.context(), ctypes.byref(started))


sys.late = Late()
if sys.argv[1:]:
    started = ctypes.c_int(0)
    threading.Thread(target=outlive_python, args=(500,), daemon=True).start()
    while not started:
        pass
