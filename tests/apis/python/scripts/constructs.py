"""Leaks from every kind of frame, often enough for the interpreter to specialise the code."""

import asyncio
import contextlib
import sys

from tinycl import leak


class Model:
    weights = leak(1)

    def __init__(self):
        leak(2)

    def __del__(self):
        leak(3)

    @property
    def size(self):
        return leak(4)

    def __getitem__(self, index):
        return leak(5)


@contextlib.contextmanager
def scope():
    leak(6)
    try:
        yield
    finally:
        leak(7)


def inner():
    try:
        yield leak(8)
    except KeyError:
        yield leak(9)


def outer():
    yield from inner()


async def fetch():
    await asyncio.sleep(0)
    leak(10)


async def serve():
    await fetch()


def everything():
    model = Model()
    with scope():
        sorted(
            [model.size, model[0]],
            key=lambda _: bool(leak(11)),
        )
    steps = outer()
    next(steps)
    steps.throw(KeyError())
    return [leak(12) for _ in range(2)], list(leak(13) for _ in range(2))


def follow(frame, event, argument):
    if frame.f_code is inner.__code__ and event == "line":
        leak(14)
    return follow


for _ in range(40):
    everything()
asyncio.run(serve())
sys.settrace(follow)
everything()
sys.settrace(None)
