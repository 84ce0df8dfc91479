"""Seeded random walks over each mutable sequence, and over tuples of varying length."""

import pytest

from operations import escapes

WALK = """
import random
from array import array
def main():
    chance = random.Random(20240611)
    xs = {make}([])
    for _ in range(3000):
        i, j, v = chance.randrange(-9, 10), chance.randrange(-9, 10), chance.randrange(6)
        step = chance.choice([-2, -1, 1, 1, 3])
        ys = {make}([chance.randrange(6) for _ in range(chance.randrange(4))])
        which = chance.randrange({count})
        try:
{branches}
        except (IndexError, ValueError) as error:
            print(type(error).__name__, error)
        xs = xs[:12]
        print(xs, v in xs, xs.count(v), xs == ys, xs < ys, xs <= ys, xs > ys, xs >= ys)
main()
"""
READS = [
    "print(xs[i])",
    "print(xs[i:j:step])",
    "print(xs.index(v))",
    "xs = xs + ys",
    "xs = ys * i",
    "xs += ys",
]
CHANGES = [
    "xs.append(v)",
    "xs.extend(ys)",
    "xs.insert(i, v)",
    "print(xs.pop(i))",
    "xs.remove(v)",
    "xs.reverse()",
    "xs[i] = v",
    "del xs[i]",
    "xs[i:j] = ys",
    "xs[i:j:step] = ys",
    "del xs[i:j:step]",
]
SEQUENCES = {
    "list": ("list", [*READS, *CHANGES, "xs.sort(reverse=i > 0)"]),
    "bytearray": ("bytearray", READS + CHANGES),
    "array": ("(lambda items: array('i', items))", READS + CHANGES),
    "tuple": ("tuple", [*READS, "xs = (*xs, v)", "print(hash(xs), hash(xs) == hash(ys))"]),
}


@pytest.mark.parametrize("name", SEQUENCES)
def test_random_operations(sandbox, name):
    make, operations = SEQUENCES[name]
    branches = "\n".join(f"            if which == {n}: {code}" for n, code in enumerate(operations))
    result = sandbox.compare(
        WALK.format(make=make, count=len(operations), branches=branches), "--compile-all"
    )
    assert result.function("main")["status"] != "python"
    assert not escapes(result)
