"""Seeded random programs for `@xla.jit`, of the operations whose bits have to be Python's and NumPy's."""

import random
import runpy

import pytest

pytest.importorskip("jaxlib")

import numpy as np

from xla_agreement import agrees

pytestmark = pytest.mark.usefixtures("own_cache")

SIZE = 70

# I is an int, F a float, C a condition, A an array, and N, X and U variables of those types.
GRAMMAR = {
    "N": ["m", "n"],
    "X": ["x", "y"],
    "U": ["u", "v"],
    "I": ["N", "N", "3", "-7", "(I + I)", "(I - I)", "(I * I % 1009)", "(I // 3)", "(I % (abs(I) + 1))",
          "(I ^ I)", "(I >> 1)", "(I if C else I)", "min(I, I)", "helper(I, F)[0]", "(100 // I)"],
    "F": ["X", "X", "0.5", "-1.25", "(F + F)", "(F - F)", "(F * F + F)", "(F / 3)", "(F % 2.5)", "(I * 0.1)",
          "math.sqrt(abs(F))", "(F if C else F)", "max(F, F)", "helper(I, F)[1]"],
    "C": ["I < I", "I % 2 == 0", "F > F", "F <= I", "(C and C)", "(C or C)", "(not C)"],
    "S": ["N = I", "N += I", "X = F", "X -= F", "m, n = n, m", "N, X = helper(I, F)"],
}  # fmt: skip
WITH_ARRAYS = {
    "A": ["U", "U", "a", "(A + A)", "(A * F)", "(A * A - A)", "np.where(A > F, A, F)", "A[::-1]",
          "np.roll(A, I)", "np.abs(A)", "(A if C else A)"],
    "F": ["A[I % 9]", "A.max()", "float(A[-3])"],
    "I": ["int((A > F).sum())", "int(A.argmin())"],
    "S": ["U = A + 1", "U = A.copy()", "U[I % 9] = F", "U[2:9] = A[:7]", "U += A", "u, v = v, u",
          "U[::3] *= F", "U.reshape(7, -1)[I % 7] = F", "w = U; w[1] = F", "U[I % 9] = F", "U = U"],
}  # fmt: skip

START = """
import math
import numpy as np
from hasten import xla

def helper(k, z):
    while k > 20:
        k //= 2
        if k % 5 == 0:
            return k, -z
    return k + 1, z * 0.5

@xla.jit
def program(m, n, x, y, a):
    u, v = a.copy(), a * 2
"""


class Writer:
    def __init__(self, seed, has_arrays):
        self.random = random.Random(seed)
        extra = WITH_ARRAYS if has_arrays else {}
        self.rules = {key: GRAMMAR.get(key, []) + extra.get(key, []) for key in GRAMMAR | extra}
        self.result = "m, n, x, y, u, v" if has_arrays else "m, n, x, y"

    def expand(self, text, depth=3):
        return "".join(self.choose(letter, depth) if letter in self.rules else letter for letter in text)

    def choose(self, symbol, depth):
        rules = self.rules[symbol]
        return self.expand(self.random.choice(rules if depth > 0 else rules[:3]), depth - 1)

    def block(self, depth, in_loop):
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth, in_loop)]
        return ["    " + line for line in lines]

    def statement(self, depth, in_loop):
        kind = self.random.choice(["plain", "plain", "leave", *["if", "for", "while"] * (depth > 0)])
        if kind == "plain":
            return [self.expand("S")]
        if kind == "leave":
            way = self.random.choice([f"return {self.result}", *["break", "continue"] * (2 * in_loop)])
            return [self.expand("if C:", 2), "    " + way]
        otherwise = ["else:", *self.block(depth - 1, in_loop)] if self.random.random() < 0.4 else []
        if kind == "if":
            return [self.expand("if C:", 2), *self.block(depth - 1, in_loop), *otherwise]
        counter = f"k{depth}"
        if kind == "for":
            head = [
                self.expand(
                    f"for {counter} in range({self.random.choice(['3', 'I % 5', '6, I % 4, -2'])}):", 1
                )
            ]
        else:
            head = [f"{counter} = 0", self.expand(f"while {counter} < 4 and C:", 1), f"    {counter} += 1"]
        return [*head, f"    m += {counter}", *self.block(depth - 1, True), *otherwise]

    def source(self):
        return START + "\n".join(
            [*self.block(3, False), *self.block(2, False), f"    return {self.result}\n"]
        )


def calls_on_xla(seed, has_arrays, directory):
    """Of twelve, each of which has to agree."""
    path = directory / f"random_{seed}.py"
    path.write_text(Writer(seed, has_arrays).source())
    program = runpy.run_path(str(path))["program"]
    values = np.random.default_rng(seed)
    count = 0
    for _ in range(12):
        ints, floats = values.integers(-50, 200, 2).tolist(), values.normal(size=2).tolist()
        count += agrees(program, *ints, *floats, values.normal(size=SIZE), on_xla=None)
    return count


@pytest.mark.parametrize("has_arrays", [False, True])
@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 40), marks=pytest.mark.long)])
def test_random_programs(seeds, has_arrays, tmp_path):
    # Some divide by zero, or store into one of two arrays that may be the same.
    assert sum(calls_on_xla(seed, has_arrays, tmp_path) for seed in seeds) >= 5 * len(seeds)
