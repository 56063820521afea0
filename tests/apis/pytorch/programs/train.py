"""train.py [OPTION...]: trains a small transformer, then prints the allocator's figures as JSON."""

import contextlib
import sys

import torch
from figures import print_figures
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

options = set(sys.argv[1:])
STEPS, BATCH = 400 if "long" in options else 20, 16
torch.backends.cudnn.enabled = False


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Linear(256, 256)
        self.block = nn.TransformerEncoderLayer(256, 4, 512, batch_first=True)
        self.head = nn.Linear(256, 10)
        self.seen = []

    def forward(self, x):
        x = self.embed(x)  # embed
        if "leak_in_forward" in options:
            self.seen.append(x.detach().clone())  # kept by the module
        x = self.block(x.to(self.head.weight.device))
        return self.head(x.mean(1))  # head


def span(name):
    if "nvtx" in options:
        return torch.cuda.nvtx.range(name)
    if "record_function" in options:
        return torch.profiler.record_function(name)
    return contextlib.nullcontext()


def train(model, last_device):
    optimizer = torch.optim.AdamW(model.parameters())
    rows = STEPS * BATCH
    data = TensorDataset(torch.ones(1, 64, 256).expand(rows, -1, -1), torch.zeros(rows).long())
    kept = []
    for x, y in DataLoader(data, BATCH, pin_memory=True, num_workers=int("workers" in options)):
        with span("step"):
            x, y = x.to("cuda", non_blocking=True), y.to(last_device, non_blocking=True)
            with span("forward"), torch.autocast("cuda", enabled="amp" in options):
                loss = nn.functional.cross_entropy(model(x), y)  # forward
            with span("backward"):
                loss.backward()  # backward
            optimizer.step()
            optimizer.zero_grad()
        if "leak" in options:
            kept.append(nn.functional.cross_entropy(model(x), y))  # validation with a graph
        if "validate" in options:
            with torch.no_grad():
                kept.append(nn.functional.cross_entropy(model(x), y))
        if "keep_loss" in options:
            kept.append(loss)
        if "item" in options:
            kept.append(loss.item())  # item
    return kept


def main():
    model = Net().to("cuda")
    devices = range(2 if "two_devices" in options else 1)
    model.block.to(devices[-1])
    model.head.to(devices[-1])
    emits = torch.autograd.profiler.emit_nvtx(enabled="emit_nvtx" in options)
    with emits:
        train(model, devices[-1])
    print_figures(devices)


if __name__ == "__main__":
    main()
