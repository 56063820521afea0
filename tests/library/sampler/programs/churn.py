"""churn.py SECONDS: threads come and go, and run code that is freed at once.

Generation N is in the file <N>. Its functions are named for it, and start after N empty lines,
so a frame that mixes two generations, or two moments, can be told.
"""

import random
import sys
import threading
import time

import tinycl

SOURCE = """
def left_{n}():
    return sum(each for each in range(4))
def right_{n}():
    return 1
def outer_{n}():
    for _ in range(400):
        left_{n}()
        right_{n}()
outer_{n}()
"""


def churn(seconds):
    tinycl.upload(buffer, b"data")
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        n = random.randrange(40)
        names = {}
        exec(compile("\n" * n + SOURCE.format(n=n), f"<{n}>", "exec"), names)
        names.clear()


buffer = tinycl.allocate(64)
tinycl.upload(buffer, b"data")
deadline = time.monotonic() + float(sys.argv[1])
while time.monotonic() < deadline:
    threads = [threading.Thread(target=churn, args=[random.uniform(0, 0.2)]) for _ in range(2)]
    for thread in threads:
        thread.start()
    churn(0.1)
    for thread in threads:
        thread.join()
