"""Trains a small GPT-2 from its configuration, generates, and prints the allocator's figures."""

import contextlib

import torch
from figures import print_figures
from transformers import GPT2Config, GPT2LMHeadModel

torch.backends.cudnn.enabled = False
config = GPT2Config(
    n_layer=2, n_embd=128, n_head=2, vocab_size=1000, bos_token_id=0, eos_token_id=None
)
model = GPT2LMHeadModel(config).to("cuda")
optimizer = torch.optim.AdamW(model.parameters())
tokens = torch.ones(4, 64, dtype=torch.long, device="cuda")
for _ in range(8):
    model(tokens, labels=tokens).loss.backward()  # the model
    optimizer.step()
    optimizer.zero_grad()


def stop_at_length(so_far, scores):
    """Kernels compute nothing here, so generate's own test, on the device, never ends it."""
    if so_far.shape[1] == 40:
        raise StopIteration
    return scores


with contextlib.suppress(StopIteration):
    model.eval().generate(
        tokens[:1, :8], max_new_tokens=50, pad_token_id=0, logits_processor=[stop_at_length]
    )
print_figures()
