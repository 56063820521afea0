"""Stacks far deeper than what is kept."""

import ctypes
import functools
import sys

import tinycl

sys.setrecursionlimit(5000)
relay = ctypes.CDLL(sys.argv[1])


def recurse(depth):
    return recurse(depth - 1) if depth else tinycl.allocate(300)  # own recursion


def between_libraries():
    tinycl.descend(300, functools.partial(tinycl.allocate, 400))  # between libraries


relay.allocate_below(1000, tinycl.context())  # above native recursion
relay.allocate_in_thread(tinycl.context())
recurse(1000)
tinycl.descend(300, between_libraries)  # outermost
