"""Writes programs that evaluate random expressions on random columns, and print all that a result shows."""

import random

SUPPORT = """
import hashlib, random, sys, warnings
import numpy as np, pandas as pd, pyarrow as pa, pyarrow.compute as pc

LENGTHS = [1, 7, 64, 511, 513, 1100]
MASKED = {"b": pd.arrays.BooleanArray, "i": pd.arrays.IntegerArray, "f": pd.arrays.FloatingArray}
ODD_FLOATS = [0.0, -0.0, np.inf, -np.inf, np.nan, 1e30, 1e-40]

def numbers(chance, dtype, length, is_wild):
    made = np.random.default_rng(chance.getrandbits(32))
    if dtype == "bool":
        return made.random(length) < 0.5
    low = -50 if chance.random() < 0.6 else 1
    values = made.uniform(low, 50, length).astype(dtype)
    if is_wild:
        limits = np.iinfo(dtype) if dtype[0] == "i" else None
        odd = [0, limits.min, limits.max, limits.max // 3] if limits else ODD_FLOATS
        for _ in range(4):
            values[chance.randrange(length)] = chance.choice(odd)
    elif dtype[0] == "f" and chance.random() < 0.5:
        values[made.random(length) < 0.1] = np.nan
    return values

def arrow(chance, dtype, length, is_wild, is_chunked):
    skipped = chance.choice([0, 0, 3, 8, 13])
    values = numbers(chance, dtype, length + skipped, is_wild)
    nulls = np.array([chance.random() < 0.2 for _ in values]) if chance.random() < 0.6 else None
    array = pa.array(values, mask=nulls)[skipped:]
    cuts = [0, *sorted(chance.randint(0, length) for _ in range(chance.randrange(4))), length]
    return pa.chunked_array([array[a:b] for a, b in zip(cuts, cuts[1:])]) if is_chunked else array

def series(chance, backing, dtype, index, is_wild):
    length = len(index)
    if backing == "arrow":
        values = pd.arrays.ArrowExtensionArray(arrow(chance, dtype, length, is_wild, True))
    else:
        step = chance.choice([1, 1, 2, -1])
        values = numbers(chance, dtype, length * abs(step), is_wild)[::step]
    if backing == "masked":
        values = MASKED[dtype[0]](values, np.array([chance.random() < 0.2 for _ in values]))
    if chance.random() < 0.3:
        index = index.copy(deep=True).rename("other")
    if is_wild and chance.random() < 0.05:
        index = index[::-1]
    made = pd.Series(values, index=index, name=chance.choice(["x", "x", "y", None, 3]), copy=False)
    if chance.random() < 0.3:
        made.attrs["unit"] = chance.randrange(100)
    return made

def operands(library, seed):
    chance = random.Random(seed)
    length, is_wild = chance.choice(LENGTHS), chance.random() < 0.3
    pool = chance.choice([["float64"], ["int64"], ["float32"], ["int32"], ["float64", "int64"],
                          ["float64", "int64", "float32", "int32"]])
    dtypes = [chance.choice(pool) for _ in range(3)] + ["bool", "bool"]
    scalars = [2, -3, 0.5, 1.5, 0.1, np.float64(2.5), np.int64(3)]
    if is_wild:
        scalars += [0, 2**40, 2**70, True, float("nan"), 1e300, None]
    if library == "pyarrow":
        chunks = chance.choice([0, 0.5, 1])
        columns = [arrow(chance, dtype, length, is_wild, chance.random() < chunks) for dtype in dtypes]
        scalars += [pa.scalar(4), pa.scalar(0.25)]
        return [*columns, pa.table({"u": columns[0], "v": columns[1]}), chance.choice(scalars)]
    index = chance.choice([pd.RangeIndex(length), pd.Index(np.arange(length) * 3, name="key")])
    backings = chance.choice(["numpy", "numpy", "masked", "arrow", "numpy masked", "numpy arrow"]).split()
    columns = [series(chance, chance.choice(backings), dtype, index, is_wild) for dtype in dtypes]
    frame = pd.DataFrame({"u": columns[0].array, "v": columns[1].array}, index=index)
    if chance.random() < 0.3:
        frame.attrs["source"] = "frame"
    return [*columns, frame, chance.choice(scalars)]

def shown(value):
    # A float's repr gives all of its bits, but for a NaN's.
    if isinstance(value, pd.Series):
        labels = value.dtype, value.name, value.attrs, value.index[:2]
    elif isinstance(value, (pa.Array, pa.ChunkedArray)):
        value.validate(full=True)
        labels = value.type, value.null_count, [len(chunk) for chunk in getattr(value, "chunks", [])]
    elif isinstance(value, np.ndarray):
        labels = value.dtype
    else:
        return repr(value)
    rows = repr(value.to_pylist() if hasattr(value, "to_pylist") else value.tolist())
    return f"{type(value).__name__} {labels} {rows[:60]} {hashlib.md5(rows.encode()).hexdigest()}"

def run(library, seed, expressions):
    inputs = [operands(library, 1000 * seed + number) for number in range(14)]
    for text, function in expressions:
        for number, arguments in enumerate(inputs):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                try:
                    outcome = shown(function(*arguments))
                except Exception as error:
                    outcome = repr(error)
            print(text, number, outcome, [str(warning.message) for warning in caught])
"""

# Each letter in braces is a number column, a truth column, a scalar, or either kind of number.
FORMS = {
    "pandas": {
        "n": [
            *["({n} + {x})", "({x} - {n})", "({n} * {x})", "({n} / {x})", "({s} * {n})", "({s} / {n})"] * 2,
            *["(-{n})", "abs({n})", "{n}.abs()", "np.abs({n})", "np.sqrt({n})", "({n} ** 2)", "({n} ** 0.5)"],
            *["({n} ** {s})", "({n} % {s})", "{n}.fillna({s})", "{n}.fillna(0)", "{n}.fillna({n})"],
            *["{n}.where({t}, {x})", "{n}.where({t})", "{n}.mask({t}, other={x})", "{n}.clip({s}, 20)"],
            *["{n}.clip(lower=0)", "{n}.astype(float)", "({n} * {t})", "((1 - k) * {n})"],
        ],
        "t": [
            *["({n} < {x})", "({n} >= {x})", "({x} > {n})", "({n} <= {x})", "({n} == {x})", "({n} != {x})"],
            *[
                "({t} & {t})",
                "({t} | {t})",
                "({t} ^ {t})",
                "(~{t})",
                "{n}.isna()",
                "{n}.notna()",
                "pd.isnull({n})",
            ],
            *["{n}.between({s}, {x})", "{t}.fillna(False)", "{t}.isna()"],
        ],
        "root": ["{n}"] * 5
        + ["{t}"] * 3
        + ["np.where({t}, {x}, {x})", "np.where({t}, 1, np.where({t}, {x}, 2.5))"],
        "columns": ["a", "b", "c", 'table["u"]', "table.v"],
    },
    "pyarrow": {
        "n": [
            *(
                f"pc.{name}{suffix}({operands})"
                for name in ("add", "subtract", "multiply", "divide")
                for suffix in ("", "_checked")
                for operands in ("{n}, {x}", "{x}, {n}")
            ),
            *(
                f"pc.{name}{suffix}({{n}})"
                for name in ("negate", "abs", "sqrt")
                for suffix in ("", "_checked")
            ),
            *["pc.if_else({t}, {x}, {x})", "pc.if_else({t}, {n}, None)", "pc.fill_null({n}, {x})"] * 2,
            *["{n}.fill_null(0)", "pc.coalesce({n}, {x})", "({n} + {x})", "({n} / {x})", "(-{n})"],
        ],
        "t": [
            *(
                f"pc.{name}({{n}}, {{x}})"
                for name in "less less_equal greater greater_equal equal not_equal".split()
            ),
            *(f"pc.{name}({{t}}, {{t}})" for name in "and_ or_ xor and_kleene or_kleene".split()),
            *[
                "pc.invert({t})",
                "pc.is_null({n})",
                "{n}.is_valid()",
                "pc.is_nan({n})",
                "pc.fill_null({t}, True)",
            ],
            "pc.if_else({t}, {t}, {t})",
        ],
        "root": ["{n}", "{n}", "{t}"],
        "columns": ["a", "b", "c", 'table["u"]', 'table.column("v")'],
    },
}


def expression(chance, forms, kind, depth):
    if kind == "x":
        kind = chance.choice("nns")
    if kind == "s":
        return chance.choice(["k", "k", "2", "0.5", "-1", "7"])
    if kind != "root" and (depth == 0 or (depth == 1 and chance.random() < 0.3)):
        return chance.choice(forms["columns"] if kind == "n" else ["p", "q"])
    first, *rest = chance.choice(forms[kind]).split("{")
    return first + "".join(expression(chance, forms, part[0], depth - 1) + part[2:] for part in rest)


def program(library, seed, count):
    chance = random.Random(seed)
    texts = [expression(chance, FORMS[library], "root", chance.choice([3, 3, 4])) for _ in range(count)]
    lines = [
        f"def e{number}(a, b, c, p, q, table, k):\n    return {text}" for number, text in enumerate(texts)
    ]
    rows = ", ".join(f"({text!r}, e{number})" for number, text in enumerate(texts))
    return "\n".join([SUPPORT, *lines, f"run({library!r}, {seed}, [{rows}])\n"])
