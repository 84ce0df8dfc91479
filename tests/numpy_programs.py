"""Seeded programs over arrays of random dtypes, shapes and strides, which print every bit they compute."""

import random

DTYPES = """bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64
    complex128""".split()
# The common ones come up more often.
WEIGHTS = [2, 1, 2, 1, 1, 2, 1, 4, 1, 1, 4, 8, 1, 1]

HEADER = """
import warnings, zlib
import numpy as np

warnings.simplefilter("always")
rng = np.random.default_rng(0)

def numbers(count, is_rough):
    values = rng.normal(0, 4, count) if is_rough else rng.uniform(1, 3, count)
    if is_rough:
        values[rng.random(count) < 0.05] = 0
        values[rng.random(count) < 0.02] = 120
    return values

def show(label, value):
    plain = np.array(value, order="C")
    if plain.dtype.kind in "fc":
        # Which NaN comes out is not promised.
        plain[np.isnan(plain)] = 0.5
    layout = [step for step, size in zip(getattr(value, "strides", ()), np.shape(value)) if size > 1]
    print(label, type(value).__name__, plain.dtype, plain.shape, layout, zlib.crc32(plain.tobytes()))
"""

BINARY = "+ - * / + - * // % ** < <= == != > & | ^ << >>".split()
UNARY_UFUNCS = """sqrt exp log sin tanh abs negative square floor sign isnan isfinite logical_not reciprocal
    log1p""".split()
BINARY_UFUNCS = "minimum maximum add multiply subtract logical_and hypot arctan2 power".split()
LITERALS = "2 3 -1 0 1 300 0.5 2.0 -1.5 1e30 True 1j".split()
REDUCTIONS = "sum sum sum mean max min any all prod".split()
# The extents of an array, by its rank.
SIZES = {1: [0, 1, 7, 130, 2500, 9000], 2: [1, 3, 40, 100, 130], 3: [1, 2, 5, 24]}
SIZES_FOR_THREADS = {1: [16_384, 33_001, 150_003], 2: [3, 90, 301, 700], 3: [5, 37, 70]}


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.sizes = SIZES

    def dtype(self):
        return self.rng.choices(DTYPES, WEIGHTS)[0]

    def shape(self):
        rank = self.rng.choice([1, 1, 2, 2, 2, 3])
        return [self.rng.choice(self.sizes[rank]) for _ in range(rank)]

    def array(self, shape, dtype, is_rough):
        """An expression for an array of this shape, laid out in some way."""
        steps = [self.rng.choice([1, 1, 1, 1, 2, -1]) for _ in shape]
        is_turned = len(shape) > 1 and self.rng.random() < 0.15
        whole = [size * abs(step) + 1 for size, step in zip(shape, steps, strict=True)]
        if is_dense := self.rng.random() < 0.4:
            whole = shape
        count = " * ".join(map(str, whole))
        values = f"numbers({count}, {is_rough})"
        if dtype.startswith(("int", "uint")):
            values += ".astype(np.int64)"
        text = f"{values}.astype(np.{dtype}).reshape({tuple(whole[::-1] if is_turned else whole)})"
        text += ".T" if is_turned else ""
        cuts = ", ".join(f"1::{step}" if step > 0 else ":0:-1" for step in steps)
        return text if is_dense else f"{text}[{cuts}]"

    def broadcastable(self, shape):
        if self.rng.random() < 0.7:
            return shape
        return [size if self.rng.random() < 0.6 else 1 for size in shape[self.rng.randrange(len(shape)) :]]

    def scalar(self):
        if self.rng.random() < 0.7:
            return f"({self.rng.choice(LITERALS)})"
        return f"np.{self.dtype()}({self.rng.choice('0123')})"

    def expression(self, names, depth, is_tame):
        """A tame one has only operations that every dtype but bool has."""
        if depth == 0:
            return self.rng.choice(names)
        first = self.expression(names, depth - 1, is_tame)
        other = (
            self.scalar()
            if self.rng.random() < 0.3
            else self.expression(names, self.rng.randrange(depth), is_tame)
        )
        if self.rng.random() < 0.3:
            first, other = other, first
        choice = self.rng.random()
        if choice < 0.55:
            return f"({first} {self.rng.choice(BINARY[:7] if is_tame else BINARY)} {other})"
        if choice < 0.7:
            return f"np.{self.rng.choice(UNARY_UFUNCS[:8] if is_tame else UNARY_UFUNCS)}({first})"
        if choice < 0.82:
            return f"np.{self.rng.choice(BINARY_UFUNCS[:5] if is_tame else BINARY_UFUNCS)}({first}, {other})"
        if choice < 0.92:
            return f"np.where({self.rng.choice(names)} > 2, {first}, {other})"
        return f"({self.rng.choice(names)} + {other}).astype(np.{self.dtype()})"

    def array_case(self):
        shape, is_rough, is_tame = self.shape(), self.rng.random() < 0.4, self.rng.random() < 0.6
        main = self.dtype()
        lines = [f"a = {self.array(shape, main, is_rough)}"]
        for name in "bc":
            dtype = main if self.rng.random() < 0.6 else self.dtype()
            lines.append(f"{name} = {self.array(self.broadcastable(shape), dtype, is_rough)}")
        names = ["a", "b", "c", "a[::-1]"][: self.rng.choice([3, 3, 3, 4])]
        value = self.expression(names, self.rng.choice([1, 2, 2, 3]), is_tame)
        use = self.rng.randrange(6)
        if use < 2:
            return [*lines, f"return {value}"]
        if use == 2:
            return [*lines, f"a[...] = {value}", "return a"]
        if use == 3:
            return [*lines, f"a {self.rng.choice('+-*/')}= {value}", "return a"]
        axis = self.rng.choice([None, None, *range(-1, len(shape))])
        operand = "a" if self.rng.random() < 0.2 else f"(a + {value})"
        keeps = ", keepdims=True" if self.rng.random() < 0.2 else ""
        return [*lines, f"return {operand}.{self.rng.choice(REDUCTIONS)}(axis={axis}{keeps})"]

    def parallel_case(self):
        self.sizes = SIZES_FOR_THREADS
        return self.array_case()

    def loop_case(self):
        """The same operations on single elements, in a loop that may be vectorized."""
        size, is_rough, main = self.rng.choice([5, 37, 70]), self.rng.random() < 0.5, self.dtype()
        lines = [
            f"{name} = {self.array([size], main if self.rng.random() < 0.7 else self.dtype(), is_rough)}"
            for name in "abc"
        ]
        names = ["a[i]", "b[i]", "c[i]", "a[i - 1]", "a[3]", "i", "total"]
        value = self.expression(names, self.rng.choice([1, 2, 3]), self.rng.random() < 0.6)
        while "where" in value or "astype" in value:
            value = self.expression(names, 2, True)
        statement = self.rng.choice(
            [f"a[i] = {value}", f"a[i] += {value}", f"total += {value}", f"c[i] = {value}"]
        )
        start = self.rng.choice(["0", "0.0", "b[0]"])
        return [
            *lines,
            f"total = {start}",
            f"for i in range(1, {size}):",
            f"    {statement}",
            "show('total', total)",
            "show('c', c)",
            "return a",
        ]


def program(seed, kind, cases):
    """`kind` is "array", "parallel" or "loop". The cases are the functions `case0`, `case1` and so on."""
    writer, parts = Writer(seed), [HEADER]
    if kind == "parallel":
        parts.append("from hasten import parallel")
    for index in range(cases):
        parts += ["@parallel"] * (kind == "parallel")
        body = "\n    ".join(getattr(writer, f"{kind}_case")())
        parts.append(
            f"def case{index}():\n    {body}\n\ntry:\n    show({index}, case{index}())\n"
            f"except (TypeError, ValueError, OverflowError, ZeroDivisionError) as error:\n"
            f"    print({index}, type(error).__name__, error)\n"
        )
    return "\n".join(parts)
