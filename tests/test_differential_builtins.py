"""The builtins that consume and make iterables, and what the models do with arbitrary objects."""

import math
import random

from operations import Program, escapes

INTS = [[], [0], [3, 1, 2], [2**62, 2**62, -5], [2**63, -(2**63), 1], [1, 0, 1, 1]]
FLOATS = [
    [],
    [-0.0],
    [0.1] * 10,
    [1e100, -1.0, -1e100],
    [math.inf, -math.inf],
    [2.0, math.nan, 1.0],
    [0.0, -0.0],
]
MIXED = [
    [1, 0.1, 0.2, True, 0.3],
    [0.1, 2**70, 0.2, 0.3],
    [2**63, 0.1, 0.2, 0.3],
    [1, 1.0, True],
    [10**400, 0.5],
]

REDUCTIONS = """
    sum(a)
    sum(a, 0.5), sum(a, start=2)
    sum(x * 2 for x in a if x)
    min(a), max(a)
    min(x for x in a), max(-x for x in a)
    min(a, default=None), max(a, key=abs, default=-1)
    any(a), all(a)
    any(x > 1 for x in a), all(1 / x for x in a)
    ~sum(a) ** 1.5
    math.prod(a), math.prod(x + 1 for x in a)
"""


def test_reductions(sandbox):
    program = Program()
    program.apply(["sum(x**2 for x in a) ** 1.5 / 2"], a=FLOATS)
    for lists in INTS, FLOATS, MIXED:
        program.apply(REDUCTIONS, a=lists)
    program.check(sandbox)


def test_iterators(sandbox):
    program = Program()
    program.apply(
        """
        list(enumerate(a)), list(enumerate(b, 2**63 - 1))
        list(zip(a, b)), list(zip(a, range(2), "xyz"))
        list(enumerate(zip(reversed(a), b), start=-1))
        sum(x * y for x, y in zip(a, b))
        list(map(abs, a)), list(map(float, b))
        list(map(sum, [a, b])), max(map(len, [a, b]))
        x, y, z = map(int, a); x + y + z
        [a.pop() for _ in a]
        [a.pop() + a.pop() for _ in reversed(a)]
        [a.append(x) for x in a if len(a) < 9]
        max(a, b), min(len(a), 2, len(b))
        ~max(enumerate(a), key=lambda pair: pair[1])
        ~tuple(map(abs, a))
        """,
        a=INTS,
        b=INTS,
    )
    program.check(sandbox)


def test_sorting(sandbox):
    rng = random.Random(1)
    sizes = [*range(10), 16, 17, 33, 100]
    ints = [[rng.randint(-9, 9) for _ in range(size)] for size in sizes] + INTS
    program = Program()
    sorts = ["sorted(a)", "a.sort(reverse=r)"]
    program.apply(
        [*sorts, "sorted(a, key=abs, reverse=r)", "sorted(-x for x in a)", "~a.sort(key=lambda x: x % 3)"],
        a=ints,
        r=[False, True],
    )
    # Only a stable sort keeps zeros of both signs, and 1 and 1.0, in order.
    floats = [[rng.choice([0.0, -0.0, 1.5, -2.0]) for _ in range(size)] for size in sizes]
    with_nan = [[rng.choice([math.nan, 1.0, 2.0, 3.0]) for _ in range(size)] for size in sizes]
    pairs = [[(rng.randint(0, 2), rng.choice(["a", "bc", ""])) for _ in range(size)] for size in sizes]
    rows = [[[rng.randint(0, 2), rng.randint(0, 2)] for _ in range(size)] for size in sizes]
    for lists in floats + with_nan, MIXED, pairs, [*rows, [[1, 2], [1], []]]:
        program.apply(sorts, a=lists, r=[False, True])
    program.apply(
        ["~sorted(a)", "~sorted(a, reverse=2)"], a=[[1, None], [None], [2, "a"], ["b", "a"], [2, 1]]
    )
    program.check(sandbox)


def test_what_only_cpythons_sort_can_show(sandbox):
    """A key function finds the list empty, and a failure leaves it partly sorted."""
    sandbox.compare(
        """
        def size():
            return len(shared)

        def by_size(x):
            return x * size()

        def local():
            xs = [3, 1, 2]
            xs.sort(key=lambda x: x * len(xs))
            return xs

        shared = [3, 1, 2]
        shared.sort(key=by_size)
        print(shared, local())
        clashing = [(1, 1), (3, 0), (2, 0), (2, None)]
        try:
            clashing.sort()
        except TypeError:
            print(clashing)
        """,
        "--compile-all",
    )


OBJECTS = """
from fractions import Fraction
class Index:
    def __index__(self): return 1
    def __repr__(self): return "Index()"
class Int(int):
    def __radd__(self, other): return "radd"
    def __rmul__(self, other): return "rmul"
class Float(float): pass
class Text(str):
    def __str__(self): return self
class Loud:
    def __eq__(self, other): print("eq", other); return other == 2
    def __lt__(self, other): print("lt", other); return []
    def __gt__(self, other): print("gt", other); return "yes"
    def __repr__(self): return "Loud()"
def objects():
    return list({0: [Index(), Int(2), Float(1.5), Text("t"), Loud(), Fraction(1, 2), 1j, slice(1, None),
                     True, 2, 2**70, 0.5, float("nan"), "s", b"b", None, (1,), {1}]}[0])
"""


def test_arbitrary_objects(sandbox):
    program = Program(OBJECTS)
    operations = """
        [(1 + o, o * 2.5) for _ in range(1)]
        [(o // 2, 7 % o) for _ in range(1)]
        [(o < 1, 2.0 == o, abs(o)) for _ in range(1)]
        [o + "x" for _ in range(1)]
        type(int(o)), int(o)
        type(float(o)), float(o)
        type(str(o)), type("%s" % (o,)), type("{}".format(o))
        round(o), round(2.55, o)
        divmod(o, 2), pow(o, 2)
        math.sqrt(o), math.floor(o)
        math.gcd(o, 4), math.isqrt(o)
        [1, 2, 3][o]
        (1, 2, 3)[o], "abc"[o], b"abc"[o]
        [1, 2, 3][o:], range(5)[:o]
        x = [1, 2, 3]; x[o] = 5; x
        x = bytearray(3); x[0] = o; x
        x = [1, 2, 3]; x.insert(o, 5); x.pop(o), x
        x = [1]; x.extend(o); x
        o in [1, 2], o in (1, 2), [1, 2].count(o)
        [1, 2].index(o)
        [1, 3].index(o)
        [1, 2].index(2, o)
        x = [o, 2]; x.remove(2); x
        [o] == [o], (o, 1) < (o, 2)
        [o] < [1], (1,) < (o,)
        min(o, 1), max(1, o)
        sum([0.1, o, 0.2, 0.3]), sum([o, 0.1, 0.2, 0.3])
        sorted([2, o, 1])
        sorted([2, 1], key=o)
        max([2, 1], key=o)
        list(range(o % 5 if o == 2**70 else o)), list(enumerate("a", o))
        chr(o)
        len(o)
        isinstance(o, (int, str)), bool(o)
    """
    program.apply([f"~{line.strip()}" for line in operations.strip().splitlines()], o="objects()")
    program.check(sandbox, lists_may_escape=True)


def test_lines_of_input_are_read_natively(sandbox):
    result = sandbox.compare(
        """
        def total(xs):
            return sum(x * x for x in xs)

        n = int(input())
        rows = [list(map(int, input().split())) for _ in range(n)]
        word = input("word? ")
        print(" ".join(map(str, sorted(map(sum, rows)))), total(rows[0]), word[0], word[::-1])
        input()
        """,
        "--compile-all",
        input="2\n4 5 6\n1 2\nhello\n",
    )
    assert result.function("total")["status"] == "native"
    assert not escapes(result)
