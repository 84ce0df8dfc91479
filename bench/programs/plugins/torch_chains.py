import sys
import time

import torch
import torch.nn.functional as F


def block(x, w1, b1, w2, b2):
    h = F.relu(x @ w1 + b1)
    h = x + (h @ w2 + b2) * 0.5
    return torch.tanh(h - h.mean(dim=1, keepdim=True)).sum()


def tensors_only(x, w1, b1, w2, b2):
    return (torch.sigmoid(x @ w1 + b1) * torch.tanh(x @ w2 + b2) + x).sum()


def step(position, velocity, force):
    return position + (velocity * 0.99 + (force - position) * 0.01) * 0.1


def product(x, w):
    return (x @ w).softmax(dim=-1)


def work(name):
    tracked = name in ("gradients", "tensors", "backward")
    x = torch.randn(8, 16)
    w1, b1, w2, b2 = (torch.randn(shape, requires_grad=tracked) for shape in [(16, 16), 16, (16, 16), 16])
    if name in ("elementwise", "large"):
        size, rounds = (2_000_000, 20) if name == "large" else (128, 10000)
        a, b, c = torch.randn(3, size)
        return lambda: step(a, b, c), rounds
    if name == "product":
        a, b = torch.randn(2, 384, 384)
        return lambda: product(a, b), 60
    if name == "tensors":
        return lambda: tensors_only(x, w1, b1, w2, b2), 8000
    if name == "backward":
        return lambda: torch.autograd.grad(block(x, w1, b1, w2, b2), (w1, b1, w2, b2))[0], 2000
    if name == "subclass":
        x = x.as_subclass(type("Marked", (torch.Tensor,), {}))
    return lambda: block(x, w1, b1, w2, b2), 2000 if name == "subclass" else 8000


torch.manual_seed(0)
function, rounds = work(sys.argv[1])
function()
start = time.process_time()
for _ in range(rounds):
    result = function()
seconds = time.process_time() - start
print(result.double().sum().item())
print(seconds)
