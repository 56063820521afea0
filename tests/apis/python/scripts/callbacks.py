"""Python calls native code that calls Python, twice over, by many of the interpreter's paths."""

import ctypes
import functools
import itertools
import sys

from tinycl import allocate

library = ctypes.CDLL(sys.argv[1])
sizes = itertools.count(1)


def relayed(function):
    """A callable with no Python frame of its own."""
    return functools.partial(library.relay, ctypes.CFUNCTYPE(None)(function))


def innermost():
    allocate(next(sizes))


class Rare:
    """Rare operations are in the part of the evaluation loop that has no symbol."""

    __invert__ = __pos__ = __enter__ = __delitem__ = __matmul__ = staticmethod(relayed(innermost))

    def __exit__(self, *exception):
        pass


def middle():
    rare = Rare()
    relayed(innermost)()
    del rare[0]
    with rare:
        return ~rare, +rare, rare @ 0


def outer():
    relayed(middle)()


outer()
