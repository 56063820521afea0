import json

import torch

NAMES = {
    "allocations": "allocation.all.allocated",
    "peak_bytes": "allocated_bytes.all.peak",
    "peak_reserved_bytes": "reserved_bytes.all.peak",
}


def print_figures(devices=(0,)):
    """The allocator's own, under the report's names."""
    figures = [torch.cuda.memory_stats(device) for device in devices]
    print(json.dumps([{ours: each[theirs] for ours, theirs in NAMES.items()} for each in figures]))
