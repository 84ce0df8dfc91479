"""`hasten convert` and `hasten migrate`: what they write, and that the program then does the same."""

import shutil
import textwrap

import pytest

from test_workloads import SMALL_SIZES, WORKLOADS

PLAIN = {"HASTEN_IMPORT": "python", "PYTHONDONTWRITEBYTECODE": "1"}
DOUBLE = "def double(x):\n    return 2 * x\n\n\nprint(double(4))\n"
DOUBLE_ANNOTATED = DOUBLE.replace("(x):", "(x: int) -> int:")


def succeed(sandbox, *arguments):
    result = sandbox.hasten(*arguments)
    assert result.status == 0, result.stderr
    return result


def rewritten(sandbox, source, *flags, command="migrate", **others):
    """Rewrites main.py where it is. The program must show the same, and a second run must change nothing."""
    for name, text in {"main": source, **others}.items():
        sandbox.write(name.replace("__", "/", 1) + ".py", text)
    before = sandbox.python("main.py", env=PLAIN)
    assert before.status == 0, before.stderr
    succeed(sandbox, command, ".", "--keep-extension", *flags)
    after = sandbox.python("main.py", env=PLAIN)
    assert (after.stdout, after.stderr) == (before.stdout, before.stderr)
    assert succeed(sandbox, command, ".", "--keep-extension", "--diff", *flags).stdout == ""
    return (sandbox.directory / "main.py").read_text(errors="replace")


def assert_lines(text, expected):
    lines = [line.strip() for line in text.splitlines()]
    missing = [line for line in textwrap.dedent(expected).strip().splitlines() if line not in lines]
    assert not missing, text


# Inference.


def test_a_variable_that_other_code_widens_is_annotated(sandbox):
    source = """
        class Account:
            def __init__(self):
                self.rate = 0
            def get_rate(self):
                return self.rate
            def __eq__(self, other):
                return self.rate == other.rate
        def table(n):
            cells = [[0] * n for _ in range(n)]
            cells[0][0] = 0.5
            return cells
        def label(items):
            items.append("a")
        def labelled():
            mixed = [1]
            label(mixed)
            return mixed
        def parents(start, other):
            previous = {start: None}
            previous[other] = start
            return previous
        def tally(numbers):
            best = None
            total = 0
            def see(x):
                nonlocal best, total
                best = x
                total += x / 2
            for number in numbers:
                see(number)
            return best, total
        account = Account()
        account.rate = 0.5
        print(account.get_rate(), account == account, table(2), labelled(), parents("a", "b"), tally([1, 2]))
    """
    expected = """
        self.rate: float = 0
        def get_rate(self) -> float:
        def __eq__(self, other: "Account") -> bool:
        def table(n: int) -> list[list[float]]:
        def labelled() -> list[int | str]:
        def parents(start: str, other: str) -> dict[str, str | None]:
        def tally(numbers: list[int]) -> tuple[int | None, float]:
    """
    assert_lines(rewritten(sandbox, source, command="convert"), expected)


def test_a_module_that_lists_its_globals_gets_no_new_one(sandbox):
    source = """
        def evens(n):
            yield from range(0, n, 2)
        print([name for name in dir() if not name.startswith("_")], list(evens(5)))
    """
    assert "def evens(n: int):" in rewritten(sandbox, source)


def test_a_computed_import_finds_a_renamed_module_and_a_renamed_test_is_a_warning(sandbox):
    sandbox.write(
        "main.py", "import importlib\nfor name in ['plug']: print(importlib.import_module(name).VALUE)\n"
    )
    sandbox.write("plug.py", "VALUE = 7\n")
    sandbox.write("test_plug.py", "def test_it(): assert 1\n")
    assert "pytest does not find test_plug.ppy" in succeed(sandbox, "migrate", ".", "--in-place").stderr
    assert sandbox.python("main.ppy", env=PLAIN).stdout == "7\n"


def test_the_sources_of_a_built_program_are_left_alone(sandbox):
    sandbox.write("main.py", DOUBLE)
    succeed(sandbox, "build", "main.py", "-o", "out")
    succeed(sandbox, "migrate", ".", "--in-place")
    assert (sandbox.directory / "out" / "main.src" / "main.py").read_text() == DOUBLE


def test_types_flow_through_calls_containers_and_fields(sandbox):
    source = """
        from collections import defaultdict

        CACHE = {}


        class Stack:
            def __init__(self, name, limit=None):
                self.name = name
                self.items = []
                self.top = None

            def push(self, item):
                self.items.append(item)
                self.top = item


        def fill(out, count, *extra, step=1, **labels):
            for i in range(0, count, step):
                out.append(i / 2)


        def fib(n):
            if n not in CACHE:
                CACHE[n] = n if n < 2 else fib(n - 1) + fib(n - 2)
            return CACHE[n]


        def find(words, letter):
            for word in words:
                if word.startswith(letter):
                    return word


        def pairs(words):
            for word in words:
                yield word, len(word)


        def scale(x):
            return x * 2


        def main():
            halves = []
            fill(halves, 3, b"a", size="big")
            groups = defaultdict(list)
            best = None
            for word, size in pairs(["a", "bc"]):
                groups[size].append(word)
                best = word
            stack = Stack("s", 3)
            stack.push(1.5)
            print(halves, fib(9), find(["x"], "y"), dict(groups), best, scale(1), scale(0.5), stack.top)


        main()
        """
    assert_lines(
        rewritten(sandbox, source, command="convert"),
        """
        from collections.abc import Iterator
        CACHE: dict[int, int] = {}
        def __init__(self, name: str, limit: int | None = None) -> None:
        self.name = name
        self.items: list[float] = []
        self.top: float | None = None
        def fib(n: int) -> int:
        def find(words: list[str], letter: str) -> str | None:
        def pairs(words: list[str]) -> Iterator[tuple[str, int]]:
        def scale(x: float) -> float:
        halves: list[float] = []
        groups: defaultdict[int, list[str]] = defaultdict(list)
        best: str | None = None
        """,
    )


def test_classes_are_generalized_and_overrides_agree(sandbox):
    source = """
        class Shape:
            def area(self, scale):
                raise NotImplementedError


        class Circle(Shape):
            radius = 2.0

            def area(self, scale):
                return self.radius * scale

            def __eq__(self, other):
                return self is other


        def describe(shape):
            return str(shape.area(2))


        def width(circle):
            return 2 * circle.radius


        print(describe(Circle()), width(Circle()))
        """
    text = rewritten(sandbox, source, command="convert")
    assert text.count("def area(self, scale: int) -> float:") == 2
    assert_lines(
        text,
        """
        def __eq__(self, other: object) -> bool:
        def describe(shape: Shape) -> str:
        def width(circle: Circle) -> float:
        """,
    )


def test_arguments_arrive_by_operators_properties_and_callbacks(sandbox):
    source = """
        import asyncio


        class Bag:
            size = 0

            @property
            def weight(self):
                return self.size

            @weight.setter
            def weight(self, grams):
                self.size = grams

            def __contains__(self, name):
                return name == "a"

            def __lt__(self, other):
                return self.size < other.size


        def count(words, into=None):
            if into is None:
                into = {}
            for word in words:
                into[word] = into.get(word, 0) + 1
            return into


        def rank(word):
            return -len(word)


        def apply(function, x):
            return function(x)


        async def later(n):
            return n + 1


        bag = Bag()
        bag.weight = 3
        print("a" in bag, min(bag, Bag()).size, count(["a"]), sorted(["a", "bc"], key=rank))
        print(apply(lambda v: v / 2, 1), asyncio.run(later(1)))
        """
    assert_lines(
        rewritten(sandbox, source, command="convert"),
        """
        def weight(self, grams: int) -> None:
        def __contains__(self, name: str) -> bool:
        def __lt__(self, other: "Bag") -> bool:
        def count(words: list[str], into: dict[str, int] | None = None) -> dict[str, int]:
        def rank(word: str) -> int:
        def apply(function: Callable[[int], float], x: int) -> float:
        async def later(n: int) -> int:
        """,
    )


def test_what_is_not_known_is_not_guessed(sandbox):
    source = """
        import json


        def mixed(value):
            return 1


        def uncalled(text, mode=None, strict=False):
            text = str(text)
            unused = []
            return mode


        def kept(x: "anything", y):
            return y


        mixed(1), mixed(json.loads("2")), kept(1, 2)
        """
    assert_lines(
        rewritten(sandbox, source),
        """
        def mixed(value) -> int:
        def uncalled(text, mode=None, strict: bool = False):
        unused = []
        def kept(x: "anything", y: int) -> int:
        """,
    )


def test_no_annotation_makes_an_error(sandbox):
    source = """
        def collect(*values, **options):
            options["size"] = len(values)
            values = values[1:]
            return len(options) + len(values)


        def numbers():
            return [1]


        def either(flag):
            if flag:
                return numbers()
            return ["a"]


        def size(items):
            return len(items)


        def words():
            return ["a"]


        print(collect(1.5, depth=2), either(True), size(numbers()), size(words()))
        """
    assert_lines(
        rewritten(sandbox, source, command="convert"),
        """
        def collect(*values: float, **options: int) -> int:
        def either(flag: bool):
        def size(items: Sequence[int | str]) -> int:
        """,
    )


def test_a_class_of_another_module_makes_no_cycle(sandbox):
    main = "import shapes, report\nprint(report.show(shapes.Point()))\n"
    shapes = "import report\n\n\nclass Point:\n    x = 1\n"
    rewritten(
        sandbox, main, shapes=shapes, report="def show(point):\n    return point.x\n", command="convert"
    )
    assert (sandbox.directory / "report.py").read_text() == (
        "from typing import TYPE_CHECKING\n\nif TYPE_CHECKING:\n    from shapes import Point\n\n\n"
        'def show(point: "Point") -> int:\n    return point.x\n'
    )


def test_an_annotation_means_its_type_where_it_stands(sandbox):
    source = """
        Iterator = "taken"


        class Box:
            def list(self):
                return 1

            def items(self):
                return [1]

            def copy(self):
                return Box()


        def count():
            yield 1


        print(Box().items(), Box().copy().list(), *count(), Iterator)
        """
    assert_lines(
        rewritten(sandbox, source),
        """
        def items(self) -> "builtins.list[int]":
        def copy(self) -> "Box":
        def count() -> "collections.abc.Iterator[int]":
        """,
    )


def test_signatures_that_may_be_read_are_left_alone(sandbox):
    source = """
        import dataclasses
        import functools
        import inspect

        import hasten


        def logged(function):
            print(function.__name__)
            return function


        @hasten.reflective
        def one(a):
            return a


        @logged
        def two(a):
            return a


        @functools.singledispatch
        def three(a):
            return a


        def four(a):
            return a


        def five(a):
            # type: (int) -> int
            return a


        @functools.cache
        def six(a):
            return a


        @dataclasses.dataclass
        class Record:
            x: int
            default = None


        print(one(1), two(1), three(1), four(1), five(1), six(1), inspect.signature(four), Record(1))
        """
    text = rewritten(sandbox, source)
    assert text == textwrap.dedent(source[1:]).replace("def six(a):", "def six(a: int) -> int:")


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("interprocedural = false", "def f(a, b: int = 1) -> int:\n    seen: list[int] = []\n"),
        ("write-local-annotations = false", "def f(a: str, b: int = 1) -> int:\n    seen = []\n"),
    ],
)
def test_inference_settings(sandbox, setting, expected):
    sandbox.write("pyproject.toml", f"[tool.hasten.inference]\n{setting}\n")
    source = "def f(a, b=1):\n    seen = []\n    seen.append(b)\n    return b\nf('x')\n"
    assert rewritten(sandbox, source).startswith(expected)


# Hoisting and buffers.

LATE_CLASS = """
    def use(thing):
        return thing.size
    {between}

    # A thing.
    class Thing:
        size = 3
        # The end of it.


    print(use(Thing()))
    """


@pytest.mark.parametrize(
    ("mode", "between", "moves"),
    [
        ("safe", "LIMIT = 3", True),
        ("off", "LIMIT = 3", False),
        ("safe", "print('first')", False),
        ("aggressive", "print('first')", True),
        ("aggressive", "try: Thing\n    except NameError: print('not yet')", False),
    ],
)
def test_hoisting(sandbox, mode, between, moves):
    sandbox.write("pyproject.toml", f'[tool.hasten.convert]\nhoist-classes = "{mode}"\n')
    text = rewritten(sandbox, "\n    import sys\n\n" + LATE_CLASS.format(between=between))
    moved = "# A thing.\nclass Thing:\n    size = 3\n    # The end of it.\n\n\ndef use(thing: Thing) -> int:"
    assert (moved if moves else 'def use(thing: "Thing") -> int:') in text


BUFFERED = """
    def total(values):
        {body}
        return sum(values[i] for i in range(len(values)))


    def main():
        data = {data}
        print(total(data), {shown})


    main()
    """


@pytest.mark.parametrize(
    ("change", "promoted"),
    [
        ({}, 'array.array("d", [i / 4 for i in range(9)])'),
        ({"data": "[i * i % 7 for i in range(9)]"}, 'array.array("q", '),
        ({"data": "[1 << 70, 2]"}, None),
        ({"data": "[1, 2.5]"}, None),
        ({"body": "values[0] = 1.0"}, None),
        ({"body": "print(values[1:])"}, None),
        ({"shown": "data"}, None),
        ({"shown": "total([1.0])"}, None),
    ],
)
def test_buffers(sandbox, change, promoted):
    source = BUFFERED.format(
        **{"body": "pass", "data": "[i / 4 for i in range(9)]", "shown": "len(data)"} | change
    )
    text = rewritten(sandbox, source, "--promote-buffers", command="convert")
    assert ("values: hasten.Buffer[" in text) == bool(promoted)
    assert promoted in text if promoted else "array" not in text


# The passes.


def test_passes_rewrite_only_what_is_equal(sandbox):
    source = """
        import importlib as il
        from importlib import import_module


        class Thing:
            def private(self):
                setattr(self, "__hidden", 1)
                return getattr(self, "__hidden")


        def noisy(value):
            print("evaluated", type(value).__name__)
            return value


        def shadowed(getattr):
            return getattr(1, "real")


        thing = Thing()
        setattr(thing, "a", noisy(1))  # Kept.
        setattr(noisy(thing), "b", noisy(2))
        setattr(thing, "class", 3)
        result = setattr(thing, "c", 4)
        print(getattr(getattr(thing, "a"), "real"), getattr(1 + 2, "imag"), getattr(thing, "z", 0))
        print(f"{getattr(thing, 'a')=}", getattr(thing,  # Why.
                                                 "a"))
        delattr(thing, "a")
        decoder = import_module("json.decoder")
        program = il.import_module("package.shadow")
        globals()["LIMIT"] = 5


        def later():
            globals()["OTHER"] = 6


        later()
        print(thing.private(), shadowed(max.__eq__ and (lambda a, b: b)), vars(thing), LIMIT, OTHER)
        print(decoder.__name__, program.__name__)
        """
    others = {"package____init__": "from .shadow import shadow\n", "package__shadow": "shadow = len\n"}
    text = rewritten(sandbox, source, **others)
    assert "from importlib" not in text
    assert_lines(
        text,
        """
        import importlib as il
        setattr(self, "__hidden", 1)
        return getattr(self, "__hidden")
        return getattr(1, "real")
        thing.a = noisy(1)  # Kept.
        setattr(noisy(thing), "b", noisy(2))
        setattr(thing, "class", 3)
        result = setattr(thing, "c", 4)
        print(thing.a.real, (1 + 2).imag, getattr(thing, "z", 0))
        print(f"{getattr(thing, 'a')=}", getattr(thing,  # Why.
        del thing.a
        import json.decoder as decoder
        program = il.import_module("package.shadow")
        LIMIT = 5
        globals()["OTHER"] = 6
        """,
    )


@pytest.mark.parametrize(
    "patch",
    ["import builtins; builtins.getattr = max", "globals().update(getattr=max)", "from other import *"],
)
def test_a_rebound_builtin_is_not_rewritten(sandbox, patch):
    source = f"{patch}\nprint(getattr('a', 'upper'))\n"
    assert rewritten(sandbox, source, other="getattr = max\n") == source


# The workloads.


@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda path: path.stem)
def test_a_workload_converts_and_checks(sandbox, workload):
    shutil.copy(workload, sandbox.directory)
    succeed(sandbox, "convert", workload.name, "--in-place")
    succeed(sandbox, "check", workload.stem + ".ppy")


@pytest.mark.long
@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda path: path.stem)
def test_a_converted_workload_prints_the_same(sandbox, workload):
    size = str(SMALL_SIZES[workload.stem])
    shutil.copy(workload, sandbox.directory)
    succeed(sandbox, "convert", workload.name, "--in-place", "--promote-buffers")
    result = sandbox.run([workload.stem + ".ppy"], args=[size])
    assert (result.status, result.stdout) == (0, sandbox.python(workload, size).stdout)
    assert result.native_entries > 0
