"""pytorch_tensors.py CASE: the books of tensors against PyTorch's own."""

import sys

import torch
from predict import MIB, expect, here, skip
from torch.utils.data import DataLoader

STEPS = 12


def small_model():
    layers = [torch.nn.Linear(512, 512), torch.nn.GELU(), torch.nn.LayerNorm(512)]
    return torch.nn.Sequential(*layers, torch.nn.Linear(512, 512)).cuda()


def train(model, amp=False, workers=0, after_step=lambda batch: None):
    optimizer = torch.optim.AdamW(model.parameters())
    data = torch.ones(1, 16, 512).expand(32 * STEPS, -1, -1)
    for batch in DataLoader(data, 32, pin_memory=True, num_workers=workers):
        batch = batch.cuda(non_blocking=True)
        with torch.autocast("cuda", enabled=amp):
            loss = model(batch).square().mean()
        with torch.profiler.record_function("backward"):
            loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        after_step(batch)
    expect("steps.count", STEPS)
    expect("ranges[backward].kernel_submissions", STEPS, ">=")


def eager():
    train(small_model())
    expect("findings[leak].count", 0)


def amp_and_workers():
    train(small_model(), amp=True, workers=1)
    expect("findings[leak].count", 0)


def compiled():
    train(torch.compile(small_model()))
    expect("findings[leak].count", 0)


def two_devices():
    if torch.cuda.device_count() < 2:
        skip("this host has one GPU")
    torch.ones(MIB, device="cuda:0").to("cuda:1").neg()


def leak():
    model, kept = small_model(), []

    def validate(batch):
        kept.append((model(batch).sum(), here()))

    train(model, after_step=validate)
    expect(f"findings[{kept[0][1]}].bytes", STEPS * MIB, ">=")


def fraction():
    torch.cuda.set_per_process_memory_fraction(0.01)
    wanted = torch.cuda.mem_get_info()[1] // 50 // (2 * MIB) * 2 * MIB
    torch.ones(1, device="cuda")
    try:
        torch.empty(wanted, dtype=torch.uint8, device="cuda")
    except torch.cuda.OutOfMemoryError:
        expect("findings[out_of_memory].bytes", wanted)
    else:
        raise AssertionError("the fraction was not applied")


def language_model():
    from transformers import GPT2Config, GPT2LMHeadModel

    model = GPT2LMHeadModel(GPT2Config(n_layer=6)).cuda()  # distilgpt2
    optimizer = torch.optim.AdamW(model.parameters())
    tokens = torch.ones(2, 32, dtype=torch.long, device="cuda")
    for _ in range(4):
        model(tokens, labels=tokens).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.eval().generate(tokens[:1, :8], min_new_tokens=16, max_new_tokens=16, pad_token_id=0)
    expect("steps.count", 4)
    expect("findings[leak].count", 0)


def expect_memory_stats():
    figures = [torch.cuda.memory_stats(device) for device in range(torch.cuda.device_count())]
    for ours, theirs in [
        ("allocations", "allocation.all.allocated"),
        ("peak_bytes", "allocated_bytes.all.peak"),
        ("peak_reserved_bytes", "reserved_bytes.all.peak"),
    ]:
        expect(f"pools[].{ours}", sum(each.get(theirs, 0) for each in figures))


if __name__ == "__main__":
    if not torch.cuda.is_available():
        skip("this host's PyTorch has no CUDA")
    globals()[sys.argv[1]]()
    torch.cuda.synchronize()
    expect_memory_stats()
