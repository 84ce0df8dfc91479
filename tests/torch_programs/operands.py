"""Seeded operands for generated expressions."""

import contextlib
import math
import random

import torch
from observe import show

SPECIAL = [0.0, -0.0, math.inf, -math.inf, 1e-40, -1e-310, 3e38]
MODES = {"grad": contextlib.nullcontext, "no_grad": torch.no_grad, "inference": torch.inference_mode}


def make(chooser, shape, dtype, data, tracked):
    values = torch.randn(shape, dtype=torch.float64)
    if data in ("special", "nan"):
        for _ in range(min(values.numel() // 3, 12)):
            special = chooser.choice([*SPECIAL, math.nan, -math.nan] if data == "nan" else SPECIAL)
            values.view(-1)[chooser.randrange(values.numel())] = special
    values = values.to(dtype) if dtype.is_floating_point else (values * 5).to(dtype)
    if data == "strided" and len(shape) == 2 and chooser.random() < 0.6:
        values = values.t().contiguous().t()
    if not tracked or not dtype.is_floating_point or chooser.random() < 0.3:
        return values
    return torch.nn.Parameter(values) if chooser.random() < 0.5 else values.requires_grad_()


def try_on(
    name, function, seed, rows=4, columns=6, dtype="float32", data="plain", tracked=False, mode="grad"
):
    """`function` takes x, y, row, column, square, point, labels and k."""
    chooser = random.Random(seed)
    torch.manual_seed(seed)
    shapes = [(rows, columns), (rows, columns), (columns,), (rows, 1), (columns, columns), ()]
    with MODES[mode]():
        tensors = [make(chooser, shape, getattr(torch, dtype), data, tracked) for shape in shapes]
        labels = torch.arange(rows) % columns
        show(name, function, *tensors, labels, chooser.choice([0.1, -2.5, 3, 1e-3, 16777217]))
