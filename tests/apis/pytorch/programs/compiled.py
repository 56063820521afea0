import torch
from figures import print_figures

compiled = torch.compile(lambda x: (x.sin() * 2).relu())
ones = torch.ones(1000, device="cuda", requires_grad=True)
for _ in range(5):
    result = compiled(ones)  # the compiled function
    result.sum().backward()
print_figures()
