"""Programs of tensor expressions, over the operands of torch_programs/operands.py."""

import random

HEADER = """\
import math
import torch
import torch.nn.functional as F
from torch import tanh
from operands import try_on

torch.set_num_threads(2)
"""
PARAMETERS = "x, y, row, column, square, point, labels, k"

BOTH_WAYS = {
    "{x}": "abs cos erf exp flatten log log1p mean neg reciprocal relu rsqrt sigmoid sin sqrt"
    " square squeeze std sum tanh var argmax argmin",
    "{x}, y": "add div eq ge gt le lt maximum minimum mul ne pow sub",
    "{x}, k": "add div eq ge gt le lt mul ne sub clamp",
    "{x}, 1": "amax amin argmax logsumexp log_softmax mean softmax squeeze std sum unsqueeze var pow",
    "{x}, dim=(0, -1), keepdim=True": "amax logsumexp mean std sum var",
    "{x}, axis=0, keepdims=True": "amin argmin sum",
    "{x}, -1, unbiased=False": "std var",
    "{x}, square": "matmul mm",
    "{x}, 0, 1": "flatten transpose",
    "{x}, max=0.5": "clamp",
    "row, row": "dot",
    "y, {x}, square": "addmm",
    "x.unsqueeze(0), square.unsqueeze(0)": "bmm",
}
OTHERS = """
    x + y; k + x; x - k; k - x; x * column; k * x; x / row; x / k; k / x; -x; abs(x); x * point; point / x
    x ** 2; x ** 3; x ** 0.5; x ** -1; x.abs() ** y; 2 ** x; x @ square; x @ row; row @ square; tanh(x)
    x < y; x <= k; k < x; x > row; x >= y; x == y; x != 0; (x > 0) & (y > 0); ~(x > 0) | (y < k)
    torch.where(x > y, x, row); x.masked_fill(y > 0, -1e9); x.max(); x.min(); (x > 0).float(); x.double()
    F.linear(x, square); F.linear(x, square, bias=row); F.relu(x); F.relu(x, inplace=False); F.tanh(x)
    F.sigmoid(x); F.silu(x); F.gelu(x); F.gelu(x, approximate="tanh"); F.leaky_relu(x); F.leaky_relu(x, 0.2)
    F.elu(x); F.elu(x, alpha=0.3); F.softplus(x); F.softplus(x, 2, 1.5); F.softmax(x, dim=-1)
    F.log_softmax(x, 0); F.layer_norm(x, (x.shape[1],))
    F.layer_norm(x, row.shape, row, row, eps=1e-3); F.mse_loss(x, y)
    F.mse_loss(x, y, reduction="none"); F.cross_entropy(x, labels)
    F.cross_entropy(x, labels, row.detach().abs(), reduction="sum", ignore_index=1, label_smoothing=0.1)
    x.view(-1); x.view(2, -1, 3); x.view((6, 4)); x.t().reshape(y.shape); torch.reshape(x, (3, -1))
    x.permute(1, 0); row.expand(x.size(0), -1); x.t().contiguous(); x.T; x.mT; x[1]; x[-1]; x.detach(); x.data
    x.reshape((x @ square).shape[1], -1); x.view(x.numel() // 2, x.dim()); x.view(x.size()) * x.ndim
    x / math.sqrt(x.shape[-1]); x * math.exp(-2) * math.log(3)
    x * (math.sin(k) - math.cos(k)) + math.tanh(abs(k))
    x * (1 - k / 4) ** 2; labels * 2 + 1; labels / 2 - k
"""
VARIANTS = ["", "tracked=True", "dtype='float64', tracked=True", "mode='inference'"]

EXACT = ["({} + {})", "({} - {})", "({} * {})", "({} / {})"]
EXACT_OF_ONE = ["(-{})", "{}.abs()", "F.relu({})", "({} ** 2)", "({} ** 3)", "{}.reciprocal()", "{}.square()"]
EXACT_OF_ONE += ["(k - {})", "(2.5 / {})", "({} / 3)", "({} * k)", "(0.1 + {})"]
OTHER = ["torch.maximum({}, {})", "torch.where(x > y, {}, {})", "(x * {} @ square - {})"]
OTHER_OF_ONE = ["torch.tanh({})", "{}.sigmoid()", "F.gelu({})", "{}.clamp(-1, 2)", "F.softmax({}, dim=-1)"]
OTHER_OF_ONE += ["(y * {}).mean(1, keepdim=True)", "(x - {}).sum(0)", "(y + {}).t().contiguous().t()"]


def each_operation():
    for arguments, names in BOTH_WAYS.items():
        receiver, _, rest = arguments.format(x="x").partition(", ")
        for name in names.split():
            yield f"torch.{name}({arguments.format(x='x')})"
            yield f"{receiver}.{name}({rest})"
    for line in OTHERS.strip().splitlines():
        yield from line.strip().split("; ")


def function(name, lines):
    return f"def {name}({PARAMETERS}):\n" + "".join(f"    {line}\n" for line in lines)


def program_of_each_operation():
    text = HEADER
    for index, expression in enumerate(each_operation()):
        # The views make it a region, and hide nothing of its result.
        text += function(f"case{index}", [f"return ({expression}).unsqueeze(0).squeeze(0)"])
        for seed, options in enumerate(VARIANTS):
            name = f"{expression} with {options}"
            text += f"try_on({name!r}, case{index}, {4 * index + seed}, {options})\n"
    return text


def random_expression(chooser, depth, names, is_exact):
    if depth == 0:
        return chooser.choice(names)
    forms = EXACT * 4 + EXACT_OF_ONE + ([] if is_exact else OTHER + OTHER_OF_ONE)
    form = chooser.choice(forms)
    depths = [depth - 1, chooser.randrange(depth)][: form.count("{}")]
    chooser.shuffle(depths)
    return form.format(*(random_expression(chooser, each, names, is_exact) for each in depths))


def random_program(seed, count):
    """The cases whose names start with `fused` have only operations that can be fused, and no gradients."""
    chooser = random.Random(seed)
    text = HEADER
    for index in range(count):
        is_exact = index % 2 == 0
        names = ["x", "x", "y", "y", "row", "column", "point"]
        lines = []
        for _ in range(chooser.choice([0, 0, 2, 3])):
            target = chooser.choice("uv")
            lines.append(f"{target} = {random_expression(chooser, 2, names, is_exact)}")
            names += [target] * 3
        lines.append(f"return {random_expression(chooser, chooser.randint(2, 4), names, is_exact)}")
        text += function(f"case{index}", lines)
        # A region that has met a NaN fuses no more, so those come last.
        for data in ["plain", "plain", "strided", "special", "nan"]:
            rows, columns = chooser.choice([(4, 6), (4, 6), (1, 7), (5, 1), (37, 29), (2, 700), (1100, 67)])
            options = {
                "rows": rows,
                "columns": columns,
                "dtype": chooser.choice(["float32", "float32", "float64"]),
                "data": data,
                "tracked": rows < 100 and columns < 100 and chooser.random() < 0.5,
                "mode": chooser.choice(["grad", "grad", "grad", "no_grad", "inference"]),
            }
            is_recorded = options["tracked"] and options["mode"] == "grad"
            kind = "fused" if is_exact and data == "plain" and not is_recorded else "any"
            name = f"{kind} {index} {chooser.randrange(10**6)}"
            text += f"try_on({name!r}, case{index}, {chooser.randrange(10**6)}, **{options})\n"
    return text
