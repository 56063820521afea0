"""Leaks from two lines, a generator, a thread and multiprocessing's workers."""

import multiprocessing
import threading

from tinycl import leak


def batches():
    while True:
        yield leak(3000)  # in a generator


def in_thread():
    leak(4000)  # in a thread


def in_worker(size):
    leak(size)  # in a worker


def run_worker(method, size):
    worker = multiprocessing.get_context(method).Process(target=in_worker, args=(size,))
    worker.start()
    worker.join()


def main():
    leak(1000)  # first line
    leak(2000)  # second line
    next(batches())
    thread = threading.Thread(target=in_thread)
    thread.start()
    thread.join()
    run_worker("fork", 5000)
    run_worker("spawn", 6000)


if __name__ == "__main__":
    main()
