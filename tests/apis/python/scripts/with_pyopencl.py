"""Holds memory from two lines through pyopencl. Arguments: the second one's count, and a signal."""

import os
import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
kept = []


def load():
    kept.append(cl.array.empty(queue, 1 << 20, np.uint8))  # the weights


def step():
    kept.append(cl.array.empty(queue, 1 << 16, np.uint8))  # the history


load()
for _ in range(int(sys.argv[1])):
    step()
os.kill(os.getpid(), int(sys.argv[2]))
