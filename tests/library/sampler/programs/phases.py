"""phases.py SECONDS: goes through four phases, and prints the seconds that each really took."""

import json
import os
import sys
import threading
import time

import tinycl


def add(first, second):
    return first + second


def compute(seconds):
    end, total = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        total = add(total, sum(each for each in range(3)))


def sleep(seconds):
    time.sleep(seconds)


def read(seconds):
    reading, writing = os.pipe()
    threading.Timer(seconds, os.write, [writing, b"."]).start()
    os.read(reading, 1)


def lock(seconds):
    threading.Event().wait(seconds)


buffer = tinycl.allocate(64)
spent = {}
for phase, share in {compute: 0.3, sleep: 0.4, read: 0.1, lock: 0.2}.items():
    tinycl.upload(buffer, b"data")
    start = time.monotonic()
    phase(share * float(sys.argv[1]))
    spent[phase.__name__] = time.monotonic() - start
tinycl.upload(buffer, b"data")
print(json.dumps(spent))
