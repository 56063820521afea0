"""on_mock.py LIBRARY SCENARIO"""

import contextlib
import ctypes
import json
import os
import random
import signal
import sys
import threading

MIB = 1 << 20
framework = ctypes.CDLL(sys.argv[1])
framework.make_node.restype = framework.enter.restype = ctypes.c_void_p
framework.backward.argtypes = framework.leave.argtypes = [ctypes.c_void_p]
free = ctypes.CDLL(None).free
free.argtypes = [ctypes.c_void_p]


@contextlib.contextmanager
def record_function(name):
    record = framework.enter(name.encode())
    yield
    framework.leave(record)


def at_random():
    """Prints the books that it keeps itself."""
    framework.start()
    chance, live = random.Random(5), {}
    books = {"allocations": 0, "peak_bytes": 0}
    for _ in range(3000):
        offset = 512 * chance.randrange(64)
        if offset in live:
            framework.release(offset, live.pop(offset))
            continue
        live[offset] = chance.randint(1, 512)
        framework.add(offset, live[offset])
        books["allocations"] += 1
        books["peak_bytes"] = max(books["peak_bytes"], sum(live.values()))
    framework.release(MIB, 100)  # made before we were loaded, say
    framework.allocate_on_cpu(MIB)
    print(json.dumps(books | {"live_bytes": sum(live.values())}), framework.reports_seen())


def threads():
    def churn(offset):
        framework.start_thread()
        for _ in range(500):
            framework.add(offset, 8)
            framework.release(offset, 8)

    framework.start()
    workers = [threading.Thread(target=churn, args=[8 * number]) for number in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def helper(offset):
    framework.add(offset, MIB)  # in the helper


def rare_leak():
    """The leak's caller is as deep as the other, and comes when that has long been trusted."""
    framework.start()
    for step in range(3000):
        helper(0)  # the usual caller
        framework.release(0, MIB)
        if step % 300 == 299:
            helper(MIB * (1 + step // 300))  # the rare caller
    os.kill(os.getpid(), signal.SIGKILL)


def train(keeps_graphs=False):
    framework.start()
    for step in range(10):
        with record_function("step"):
            framework.add(512 * step, 512)  # the loss
            node = framework.make_node()  # the forward line
            with record_function("backward"):
                framework.backward(node)
            with record_function("Optimizer.step#SGD.step"), record_function("Optimizer.step#In"):
                pass
            with record_function("Optimizer.step#Adam.step"):
                pass
        if not keeps_graphs:
            free(node)


def keep_loss():
    train(keeps_graphs=True)


def recover():
    framework.start()
    framework.add(0, 900 * MIB)
    framework.refuse(200 * MIB)
    framework.add(900 * MIB, MIB)


def cpu_only():
    with record_function("Optimizer.step#SGD.step"):
        framework.allocate_on_cpu(MIB)
        free(framework.make_node())


globals()[sys.argv[2]]()
