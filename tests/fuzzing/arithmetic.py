"""Random arithmetic on numbers whose types the Python backend can prove, near where it raises."""

import random

NUMBERS = ["0", "1", "-1", "2", "7", "63", "True", "0.0", "-0.0", "2.5", "1e308", "2**64"]
LITERALS = [*NUMBERS, "10**400", "'s'"]
OPERATORS = [*"++--**/%&|^<", "//", "==", ">=", "and", "or"]


def expression(rng, names, functions, depth):
    def part():
        return expression(rng, names, functions, depth - 1)

    def pick(words):
        return rng.choice(words.split())

    if depth <= 0 or rng.random() < 0.15:
        return rng.choice(names if rng.random() < 0.75 else LITERALS)
    forms = [
        *[lambda: f"({part()} {rng.choice(OPERATORS)} {part()})"] * 5,
        *[lambda: f"{rng.choice(functions)}({part()}, {part()})"] * 2,
        lambda: f"({part()} {pick('<< >> **')} {pick('2 -1 i (i-1)')})",
        lambda: f"({pick('- not')} {part()})",
        lambda: f"({part()} if {part()} else {part()})",
        lambda: f"{pick('abs float int bool math.sqrt')}({part()})",
    ]
    return rng.choice(forms)()


def program(seed):
    rng = random.Random(seed)
    functions = ["min", "max"]

    def small():
        return expression(rng, ["a", "b", "K"], functions, rng.randint(0, 2))

    lines = ["import math, traceback", "i = 1", f"K = {rng.choice(NUMBERS)}"]
    for name in "fgh":
        hint = rng.choice(["", ": int", ": float"])
        lines += [f"def {name}(a{hint}, b{hint}):"]
        lines += [f"    a = {small()}"] * rng.randint(0, 1)
        lines += [f"    if {small()}: return {small()}"] * rng.randint(0, 1)
        lines += [f"    return {small()}"]
        functions += [name] * 2
    lines += ["def main(n, x, big, unknown):", "    for i in range(n):"]
    for _ in range(12):
        value = expression(rng, ["n", "n", "x", "x", "i", "K", "big", "unknown"], functions, 3)
        lines += [f"        try: print(repr({value})[:99])"]
        lines += ["        except Exception: traceback.print_exc()"]
    lines += ["main(0, 0.0, 0, [0][0])", "main(2, -1.5, 10**400, [2.5][0])", "main(1, 0.0, -3, [3][0])"]
    return "\n".join(lines)
