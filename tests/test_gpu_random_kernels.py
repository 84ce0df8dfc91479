"""Seeded random GPU kernels give the emulation's results on the CPU."""

import array
import random

import numpy as np
import pytest

from gpu_kernels import check, load

DTYPES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split()
THREADS = 37
pytestmark = pytest.mark.usefixtures("own_cache")


class PythonNumbers:
    """Writes statements on Python's ints and floats. Ints are kept small enough for 64 bits."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, depth, *templates):
        text = self.random.choice(templates)
        for mark, make in ("I", self.whole), ("F", self.real), ("B", self.test):
            while f"${mark}" in text:
                text = text.replace(f"${mark}", make(depth - 1), 1)
        return f"({text})"

    def whole(self, depth):
        if depth <= 0:
            return self.random.choice(["a", "b", "t", "n", "source[t]", str(self.random.randint(-9, 9))])
        return self.fill(
            depth, "$I + $I", "$I - $I", "$I * $I % 100003", "$I // ($I | 1)", "$I % ($I | 1)", "$I ^ $I",
            "$I & $I", "$I >> ($I & 7)", "$I % 999 << ($I & 7)", "abs($I)", "min($I, $I)", "~$I",
            "$I if $B else $I", "mixed($I, $I)", "int(math.fmod($F, 1e4))", "$B + $B",
            "source[$I % len(source) - 5]", "pow($I, 5, 1009)",
        )  # fmt: skip

    def real(self, depth):
        if depth <= 0:
            return self.random.choice(["x", "y", repr(self.random.uniform(-3, 3))])
        return self.fill(
            depth, "$F + $F", "$F - $I", "$F * $F", "$F / (abs($F) + 1)", "$I / ($I | 1)", "$F % 2.5",
            "$F // 0.75", "math.sin($F)", "math.sqrt(abs($F))", "max($F, $F)", "$F if $B else $I * 1.0",
            "math.tanh($F) ** 2",
        )  # fmt: skip

    def test(self, depth):
        return self.fill(depth, "$I < $I", "$I == $I", "$F <= $F", "$I > $F", "$I % 3 == 0", "not $I & 1")

    def statements(self, depth, is_uniform):
        """Threads meet only where all that have not returned get to."""
        lines = []
        for _ in range(self.random.randint(2, 4)):
            kind = self.random.randrange(10 if is_uniform else 5)
            if kind == 0 and depth:
                lines += [
                    f"if {self.test(2)}:",
                    *self.inside(depth, False),
                    "else:",
                    *self.inside(depth, False),
                ]
            elif kind == 1 and depth:
                lines += [f"for _ in range({self.whole(1)} % 4):", *self.inside(depth, False)]
            elif kind == 2:
                lines += [f"x, y = y, math.fmod({self.real(2)}, 100)"]
            elif kind == 3:
                lines += [f"native.store(native.offset(own, {self.whole(1)} % 4), {self.whole(1)})"]
                lines += [f"b += native.load(native.offset(own, {self.whole(1)} % 4)) % 50"]
            elif kind == 5 and depth:
                lines += ["for _ in range(n % 3 + 1):", *self.inside(depth, True)]
            elif kind == 6:
                shuffle, name = self.random.choice(["", "_up", "_down", "_xor"]), self.random.choice("ax")
                lines += [f"{name} = cuda.shfl{shuffle}({name}, {self.whole(1)} % 40 - 3)"]
            elif kind == 7:
                lines += ["native.store(native.offset(cells, t), a)", "cuda.syncthreads()"]
                lines += [
                    f"b = native.load(native.offset(cells, {self.whole(1)} % {THREADS}))",
                    "cuda.syncthreads()",
                ]
            elif kind == 8:
                lines += [f"if {self.whole(1)} % 11 == 0:", "    wholes[i] = a", "    return"]
            else:
                lines += [f"a, b = {self.whole(3)} % 20011 - 10000, a"]
        return lines

    def inside(self, depth, is_uniform):
        return ["    " + line for line in self.statements(depth - 1, is_uniform)]

    def program(self):
        return [
            "def mixed(p, q):",
            "    return p - q if p % 3 else (p + q) // 2",
            "def kernel(wholes, reals, source, n):",
            f"    cells, own = cuda.shared[int, {THREADS}](), cuda.local[int, 4]()",
            "    t, i = cuda.thread_id(), cuda.global_id()",
            "    a, b, x, y = i, source[t], i / 7, 0.25",
            *self.inside(3, True),
            *self.inside(3, True),
            "    wholes[i], reals[i] = a * 100003 + b, x + y",
        ]


def scalar_expression(chosen, dtypes):
    """On the scalars a, b and c, and Python's numbers."""
    is_whole = all("int" in dtype for dtype in dtypes) and ("uint64" not in dtypes or len(set(dtypes)) == 1)
    operators = "+ - * / // % < == >=".split() + ("& | ^ << >>".split() if is_whole else [])
    inner = f"a {chosen.choice(operators)} {chosen.choice(['b', 'b', '3', 't'])}"
    outer = chosen.choice("+ - * / // % <=".split())
    return chosen.choice(
        [
            inner,
            f"({inner}) {outer} c",
            f"0.7 {outer} ({inner})",
            "-a",
            "abs(a)",
            "a * a",
            f"np.{dtypes[1]}(t) * a",
        ]
    )


def random_items(chosen, dtype):
    generator = np.random.default_rng(chosen.randrange(2**32))
    if "int" in dtype:
        limits = np.iinfo(dtype)
        special = [0, 1, 2, 7, limits.min, limits.max, limits.max - 1, -1 if limits.min else 3]
        usual = generator.integers(limits.min, limits.max, THREADS - 8, dtype)
    else:
        special, usual = [0, -0.0, 1, -2.5, np.inf, np.nan, 1e-40, 3e38], generator.normal(0, 50, THREADS - 8)
    return generator.permutation(np.concatenate([np.array(special, dtype), usual.astype(dtype)]))


def seeds(quick, long):
    return [pytest.param(seed, marks=[pytest.mark.long] * (seed >= quick)) for seed in range(long)]


@pytest.mark.parametrize("seed", seeds(4, 100))
def test_python_numbers(seed, tmp_path):
    writer = PythonNumbers(seed)
    kernel = load(tmp_path / "numbers.py", writer.program())
    source = array.array("i", [writer.random.randint(-500, 500) for _ in range(THREADS)])
    results = array.array("q", [0] * 2 * THREADS), array.array("d", [0] * 2 * THREADS)
    assert check(kernel, 2, THREADS, *results, source, seed, warp=64 if seed % 4 == 3 else 32) is None


@pytest.mark.parametrize("seed", seeds(6, 100))
def test_numpy_scalars(seed, tmp_path):
    chosen = random.Random(seed)
    dtypes = [chosen.choice(DTYPES)] * 3 if seed % 3 == 0 else chosen.choices(DTYPES, k=3)
    lines = ["def kernel(out, first, second, third):", "    t = cuda.thread_id()"]
    lines += ["    a, b, c = first[t], second[t], third[t]", "    total = 0", "    for k in range(t % 3):"]
    lines += ["        total += first[k + t // 2]", "    out[t, 12] = total * 2"]
    lines += [f"    out[t, {column}] = {scalar_expression(chosen, dtypes)}" for column in range(12)]
    arrays = [random_items(chosen, dtype) for dtype in dtypes]
    assert check(load(tmp_path / "scalars.py", lines), 1, THREADS, np.zeros((THREADS, 13)), *arrays) is None
