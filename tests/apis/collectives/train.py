"""train.py STEPS FAULT, under torchrun: rank 1 is slow, is stuck, or gives another size."""

import os
import sys
import time

import torch
import torch.distributed as dist

steps, rank = int(sys.argv[1]), int(os.environ["RANK"])
fault = sys.argv[2] if rank == 1 else None


def read_batch(step):
    if fault == "stuck" and step == 5:
        os.read(os.pipe()[0], 1)  # stuck
    time.sleep(0.25 if fault == "slow" else 0.02)  # reads
    return torch.ones(8, 64, device="cuda")


torch.cuda.set_device(rank)
dist.init_process_group("nccl")
model = torch.nn.Linear(64, 64).cuda()
for step in range(1, steps + 1):
    model(read_batch(step)).sum().backward()
    summed = model.bias.grad if fault == "smaller" and step == 5 else model.weight.grad
    dist.all_reduce(summed)  # sums
dist.destroy_process_group()
