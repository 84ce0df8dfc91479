"""What CPython's versions do differently from each other. Each is compared with the one that is running."""

import random
import sys

import pytest

from cases import check_cases

needs_314 = pytest.mark.skipif(sys.version_info < (3, 14), reason="new in 3.14")
needs_315 = pytest.mark.skipif(sys.version_info < (3, 15), reason="new in 3.15")


def failing(*statements):
    """A case for each statement, which gives its error."""
    return "".join(
        f"def case_{number}():\n    try:\n        {statement}\n"
        "    except Exception as error:\n        return repr(error)\n"
        for number, statement in enumerate(statements)
    )


def test_mixed_arithmetic_and_sums(sandbox):
    check_cases(
        sandbox,
        """
        import math

        def case_complex_with_real():
            out = []
            parts = [0.0, -0.0, 1.5, -3.0, math.inf, math.nan]
            for a in parts:
                for b in parts:
                    z = complex(a, b)
                    for x in parts:
                        out.append(f"{z + x} {x + z} {z - x} {x - z} {z * x} {x * z} {z * complex(x, 1)}")
                        out.append(f"{z / x if x else 0j} {x / z if z else 0j}")
            return out

        def case_sums():
            return (
                sum([1e100, 1, -1e100]),
                sum([1e100, 2**70, -1e100]),
                sum([0.1j] * 10),
                sum([1e100, 1.0, 1e100j, 1, 1j, -1e100j, -1e100]),
                sum([complex(-0.0, -0.0)], complex(-0.0, -0.0)),
                sum([2**70, 1e100j, 1j, -1e100j]),
            )

        def case_sum_of_objects():
            return sum(x for x in "1e100j 1j 0.1 -1e100j".split() for x in [complex(x)])
        """,
    )


def test_order_of_constant_sets(sandbox):
    generator = random.Random(1)
    displays = [str(generator.sample(range(70), 9))[1:-1] for _ in range(20)]
    lines = "".join(f"    print([x for x in {{{items}}}], list({{{items}}}))\n" for items in displays)
    result = sandbox.compare(f"def show():\n{lines}show()\n", "--compile-all")
    assert result.stats["native_entries"] > 0


def test_messages(sandbox):
    prefix = (
        "import bisect, itertools, math\nfrom collections import Counter, OrderedDict, deque\n"
        "class Unhashable:\n    __hash__ = None\n"
        "class Picky:\n    def __hash__(self):\n        raise TypeError('not now')\n"
        "    def __str__(self):\n        return 1\n"
    )
    cases = failing(
        "1.0 / len('')",
        "1 // len('')",
        "1 % len('')",
        "1j / len('')",
        "math.sqrt(-1)",
        "math.isqrt(-1)",
        "a, b = [1, 2, 3]",
        "a, b = {1: 1, 2: 2, 3: 3}",
        "a, b = tuple(range(5))",
        "a, b = deque([1, 2, 3])",
        "{1: 1}[[]]",
        "{}[Unhashable()] = 1",
        "{(1, 2): 1}.get((1, Picky()))",
        "{1}.add(Picky())",
        "deque() in {1, len('')}",
        "{1}.intersection([[]])",
        "OrderedDict()[[]] = 1",
        "Counter([[]])",
        "dict([1])",
        "str(Picky())",
        "bisect.bisect([1], 1, -1)",
        "itertools.combinations([1], -1)",
        "print(*len(''))",
        "with Picky(): pass",
    )
    check_cases(sandbox, prefix + cases, may_box=True)


def test_outermost_iterable_of_a_comprehension(sandbox):
    result = sandbox.compare(
        """
        import json

        class Once:
            def __iter__(self):
                print("iter")
                return self
            def __next__(self):
                raise StopIteration

        def run():
            print([x for x in {100, 8, 16, 24, 32}], list(x for x in {100, 8, 16, 24, 32}))
            json.kept = (x for x in Once())
            print(list(json.kept))
            return sum(x for x in len(""))
        run()
        """,
        "--compile-all",
    )
    assert result.function("run")["status"] != "python"


@needs_314
def test_deferred_annotations(sandbox):
    result = sandbox.compare(
        """
        import sys

        def noisy(label):
            print("evaluating", label)
            return int

        def early(n: Later, m: noisy("m") = 1) -> Missing:
            return n + m

        def outer():
            kind = str
            def inner(x: kind) -> list[kind]:
                return x
            kind = bytes
            return inner

        class Later:
            field: noisy("field") = 0

        count: noisy("count") = 3
        if count > 5:
            skipped: noisy("skipped") = 0
        print(early(count), outer().__annotations__, Later.__annotations__)
        Missing = float
        print(early.__annotations__, __annotate__(1))
        """,
        "--compile-all",
    )
    assert "python" not in [result.function(name)["status"] for name in ["early", "outer", "<module>"]]


@needs_314
def test_deferred_annotations_leave_globals_native(sandbox):
    result = sandbox.compare(
        """
        from dataclasses import dataclass

        @dataclass
        class Point:
            x: int
            y: int

        points: list[Point] = [Point(i, i * i) for i in range(1000)]

        def total(items: list[Point]) -> int:
            result: int = 0
            for point in items:
                result += point.x * point.y
            return result

        print(total(points))
        """
    )
    assert result.function("total")["status"] == "native"


@needs_314
def test_template_strings_stay_bytecode(sandbox):
    result = sandbox.compare(
        """
        def parts(n):
            template = t"{n!r:>{n}} and {[n]}"
            return template.strings, [(part.value, part.format_spec) for part in template.interpolations]

        def total(n):
            try:
                return sum(i for i in range(n))
            except ValueError, TypeError:
                return 0

        print(parts(3), total(10), total("a"))
        """,
        "--compile-all",
    )
    assert [result.function(name)["status"] == "python" for name in ["parts", "total"]] == [True, False]


@needs_315
@pytest.mark.parametrize(
    ("header", "python_flags"),
    [
        ("lazy import helper\nlazy from helper import STEP", []),
        ("__lazy_modules__ = ['helper']\nimport helper\nfrom helper import STEP", []),
        ("import helper\nfrom helper import STEP", ["-X", "lazy_imports=all"]),
    ],
    ids=["keyword", "list", "flag"],
)
def test_lazy_imports_load_on_first_use(sandbox, header, python_flags):
    sandbox.write("helper.py", "print('loading')\nSTEP = 3\ndef twice(n):\n    return 2 * n\n")
    body = "def total(n):\n    return sum(helper.twice(i) + STEP for i in range(n))\n"
    source = f"{header}\n{body}print(total(0))\nprint(total(10))\n"
    result = sandbox.compare(source, "--compile-all", python_flags=python_flags)
    assert result.stdout == "0\nloading\n120\n"


@needs_315
def test_unpacking_in_comprehensions(sandbox):
    sandbox.compare(
        """
        def flatten(rows):
            return [*row for row in rows], {**dict([row]) for row in rows}, sum(*row for row in rows)

        def lazily(rows):
            return (*row for row in rows)

        print(flatten([(1, 2), (3, 4)]), list(lazily([[1], [2, 3]])), frozendict(a=1) | {"b": 2})
        """,
        "--compile-all",
    )
