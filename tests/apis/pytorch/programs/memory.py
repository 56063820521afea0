"""memory.py MODE: trouble for the allocator, on a device of 4 GiB."""

import sys

import torch


def block(mib):
    return torch.empty(mib << 20, dtype=torch.uint8, device="cuda")


def leak_after_warm_up():
    block(3000)  # makes the pool grow, and is gone at once
    kept = []
    while True:
        kept.append(torch.empty(50 << 20, dtype=torch.uint8, device="cuda"))  # the leak
        block(200)


def retry():
    for mib in (1500, 1800, 2100, 2400):
        block(mib)
    assert torch.cuda.memory_stats()["num_alloc_retries"] > 0


def fragment():
    large = [block(100) for _ in range(40)]
    large.clear()
    small = []
    for _ in range(40):
        small.append(block(2))  # pins a segment down
        large.append(block(98))
    large.clear()
    block(200)


def fraction():
    torch.cuda.set_per_process_memory_fraction(0.25)
    return [block(300) for _ in range(4)]  # over the limit


globals()[sys.argv[1]]()
