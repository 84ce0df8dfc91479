"""A library's classes have native instances for as long as nobody has changed them."""

import json
import textwrap

from harness import assert_same

VECTORS = """
    import enum
    from collections import namedtuple
    from dataclasses import dataclass

    Span = namedtuple("Span", "low high")

    class Turn(enum.Enum):
        LEFT = 1
        RIGHT = 2

    class Base:
        WEIGHT = 2
        made = 0

        def norm(self):
            return abs(self.x) + abs(self.y) * self.WEIGHT

    class Vec(Base):
        def __init__(self, x, y):
            super().__init__()
            self.x, self.y = x, y

        def __add__(self, other):
            return Vec(self.x + other.x, self.y + other.y)

    @dataclass(frozen=True)
    class Pace:
        step: int

    def count():
        Base.made += 1
"""
WALKS = """
    from . import vectors
    from .vectors import Pace, Span, Turn, Vec

    def walk(n: int):
        position, total = Vec(0, 0), 0
        for i in range(n):
            position += Vec(i % 3, -1)
            total += position.norm()
        return total

    def stride(pace: Pace, n: int):
        total = 0
        for i in range(n):
            span = Span(i, i * pace.step)
            total += span.high - span.low + (Turn.LEFT if i % 2 else Turn.RIGHT).value
        return total

    def last(n: int):
        for i in range(n):
            position = vectors.Vec(i * i, i + 1)
        return position

    EARLY = walk(3)
"""
APPLICATION = """
    import copy, importlib, sys
    from unittest import mock
    if sys.argv[1:]:
        import hasten
        hasten.install("plane")
    from plane import vectors, walks

    def show():
        last = walks.last(5)
        print(walks.walk(20), walks.stride(vectors.Pace(3), 20), vars(last), type(last) is vectors.Vec)

    class Flat(vectors.Vec):
        def norm(self):
            return 1

    show()
    copy.copy(walks.last(1))
    vectors.count()
    for owner, name, value in [
        (vectors.Base, "WEIGHT", 5),
        (vectors.Base, "norm", lambda self: 7),
        (vectors.Vec, "norm", lambda self: 8),
        (vectors.Vec, "__iadd__", lambda self, other: self),
        (vectors.Vec, "y", property(lambda self: 3, lambda self, value: None)),
        (vectors, "Vec", Flat),
        (walks, "Vec", Flat),
        (vectors.Span, "high", 100),
        (walks, "Span", lambda low, high: mock.Mock(low=0, high=1)),
        (vectors.Pace, "step", property(lambda self: 9, lambda self, value: None)),
    ]:
        with mock.patch.object(owner, name, value, create=True):
            show()
        show()
    if "reload" in __file__:
        importlib.reload(vectors)
        vectors.Base.WEIGHT = 4
        show()
"""


def write_library(sandbox):
    for name, source in {"__init__": "", "vectors": VECTORS, "walks": WALKS}.items():
        sandbox.write(f"plane/{name}.py", source)


def compare(sandbox, name):
    write_library(sandbox)
    sandbox.write(name, APPLICATION)
    stats = sandbox.base / "stats.json"
    expected = sandbox.python(name)
    assert expected.status == 0, expected.stderr
    assert_same(sandbox.python(name, "compiled", env={"HASTEN_STATS": stats}), expected)
    return json.loads(stats.read_text())


def test_only_the_calls_that_rely_on_a_changed_class_run_as_python(sandbox):
    stats = compare(sandbox, "application.py")
    assert stats["native_entries"] >= 30
    assert 10 <= stats["python_fallbacks"] <= 30
    compare(sandbox, "reload.py")


def test_instances_that_stay_inside_are_native(sandbox):
    write_library(sandbox)
    report = sandbox.base / "report.json"
    result = sandbox.hasten("build", "--python-extension", "--report-opt-json", report, "-o", "out", "plane")
    assert result.status == 0, result.stderr
    result.report = json.loads(report.read_text())
    variables = {v["name"]: v["type"] for v in result.function("walk")["instances"][0]["variables"]}
    assert variables == {"n": "int", "position": "Vec", "total": "int", "i": "int"}
    assert "(pace: Pace, n: int) -> int" in [i["signature"] for i in result.function("stride")["instances"]]


def compare_library(sandbox, library, application):
    sandbox.write("lib.py", library)
    header = "import sys\nif sys.argv[1:]:\n    import hasten\n    hasten.install('lib')\nimport lib\n"
    sandbox.write("application.py", header + textwrap.dedent(application))
    stats = sandbox.base / "stats.json"
    expected = sandbox.python("application.py")
    assert expected.status == 0, expected.stderr
    assert_same(sandbox.python("application.py", "compiled", env={"HASTEN_STATS": stats}), expected)
    assert json.loads(stats.read_text())["native_entries"] > 0
    return expected.stdout


def test_the_application_registers_virtual_subclasses(sandbox):
    library = """
        import abc

        class Scalar(abc.ABC):
            pass

        class Row:
            def __init__(self, n):
                self.n = n

            def __len__(self):
                return 2

            def __getitem__(self, index):
                return [self.n, 1][index]

        def scalars(n: int):
            return sum([i * i + 1 for i in range(n) if isinstance(i * 0.5, Scalar)])

        def pairs(n: int):
            total = 0
            for i in range(n):
                match Row(i * i + 1):
                    case [a, b]:
                        total += a * b
            return total
        """
    application = """
        import collections.abc
        print(lib.scalars(3), lib.pairs(3))
        lib.Scalar.register(float)
        collections.abc.Sequence.register(lib.Row)
        print(lib.scalars(3), lib.pairs(3))
        """
    assert compare_library(sandbox, library, application) == "0 0\n8 8\n"


def test_a_frozen_argument_that_the_library_changes(sandbox):
    library = """
        from dataclasses import dataclass

        @dataclass(frozen=True)
        class Count:
            value: int

        def total(count: Count, alias, n: int):
            result = 0
            for i in range(n):
                result += count.value * i + i * i % 7
                object.__setattr__(alias, "value", i)
            return result
        """
    compare_library(sandbox, library, "count = lib.Count(5)\nprint(lib.total(count, count, 10))")
