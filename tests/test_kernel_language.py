"""The kernel language: its types, the host's values, and the blocks of the timeline."""

# ruff: noqa: E501

import shutil
import textwrap

import pytest

pytest.importorskip("numpy")

PREAMBLE = """\
import math, random, sys, warnings
import numpy as np
from hasten.kernel import *

core = Core(sys.argv[1])

def refused(function, *arguments):
    # The line that the error is on, and its cause.
    try:
        core.run(function, *arguments)
    except CompileError as error:
        file, line, cause = str(error).splitlines()[0].split(":", 2)
        assert file == __file__, error
        return open(file).read().splitlines()[int(line) - 1].strip(), cause.strip()
    raise AssertionError("it compiled")
"""
NARROW = pytest.param(
    "rv32ima", marks=pytest.mark.skipif(not shutil.which("qemu-riscv32"), reason="needs qemu-user")
)


def live(sandbox, program, target="host", env=None):
    """Runs a program that makes assertions of its own."""
    result = sandbox.python(sandbox.write("main.py", PREAMBLE + textwrap.dedent(program)), target, env=env)
    assert result.status == 0, result.stderr
    return result


def standalone(sandbox, program):
    return sandbox.hasten("kernel", "run", sandbox.write("main.py", textwrap.dedent(program).lstrip()))


def printed(sandbox, program):
    result = standalone(sandbox, program)
    assert (result.status, result.stderr) == (0, "")
    return result.stdout.splitlines()


# ---- Numbers


@pytest.mark.parametrize("target", ["host", NARROW])
def test_ints_of_each_width_agree_with_numpy(sandbox, target):
    program = """
        T = TypeVar("T", int32, int64, uint32, uint64)

        @portable
        def everything(a: T, b: T, count: int32) -> list[T]:
            results = [a + b, a - b, a * b, a & b, a | b, a ^ b, -a, ~a, abs(a), min(a, b), max(a, b)]
            results += [a << count, a >> count, a if a < b else b, a if a >= b else b]
            if b:
                results += [a // b, a % b]
            return results

        def kernel_for(cls):
            @portable
            def many(pairs: list[tuple[cls, cls, int32]]) -> list[list[cls]]:
                return [everything(a, b, count) for a, b, count in pairs]
            return many

        warnings.simplefilter("ignore")
        chance = random.Random(8)
        for cls in (int32, int64, uint32, uint64):
            info = np.iinfo(cls)
            edges = [info.min, info.min + 1, 0, 1, 2, 7, info.max - 1, info.max] + [-1, -7] * (info.min < 0)
            values = edges + [chance.randint(info.min, info.max) for _ in range(8)]
            pairs = [(cls(a), cls(b), chance.randrange(info.bits)) for a in values for b in values]
            found = core.run(kernel_for(cls), pairs)
            assert found == kernel_for(cls)(pairs), cls
            assert {type(x) for row in found for x in row} == {cls}
    """
    live(sandbox, program, target)


def test_the_rules_that_numpy_does_not_share(sandbox):
    program = """
        def shifts(x: int32, n: int32):
            print(x << n, x >> n, uint32(x) >> n, int64(x) << n)

        def run() -> int32:
            print(2147483647 + 1, 1 << 31, 1 << 32, -2147483648 // -1, 3**21, int64(3) ** int64(41))
            for n in [-1, 31, 32, 64]:
                shifts(-5, n)
            print([round(x) for x in [0.5, 1.5, 2.5, -0.5, -2.5, 0.49999999999999994]], round64(5e12 + 0.5))
            print(floor(-0.5), ceil(-0.5), floor64(1e15), ceil64(0.1), round(2.675, 2))
            print(int32(-3.9), int32(int64(4294967297)), uint32(int64(-1)), uint64(1e19), int64(dbl_nan()))
            print(int64(dbl_inf()), float(uint64(18446744073709551615)), bool(uint32(2)), int32(True))
            print(7 / 2, int64(1) / int64(4), 2.0**-1, (-8.0) ** 0.5, -7.5 // 2.0, -7.5 % 2.0, divmod(-7, 2))
            print(sum([2147483647, 1]), sum(int64(i) for i in range(4)), sum([0.5]), sorted([uint32(2), uint32(1)]))
            print(f"{int64(255):#x} {uint32(3)}", "%d" % int64(-1), [10, 20][int64(1)])
            for a, b in [(1, 0), (2, -1)]:
                try:
                    print(a // b if b == 0 else a**b)
                except (ZeroDivisionError, ValueError) as error:
                    print(error)
            return 0
    """
    assert printed(sandbox, program) == [
        f"-2147483648 -2147483648 0 -2147483648 {3**21 % 2**32} {3**41 % 2**64 - 2**64}",
        "0 -1 0 0",
        f"-2147483648 -1 1 {-5 << 31}",
        f"0 -1 0 {-5 << 32}",
        "0 -1 0 0",
        "[1, 2, 3, -1, -3, 0] 5000000000001",
        "-1 0 1000000000000000 1 2.67",
        "-3 1 4294967295 10000000000000000000 0",
        f"{2**63 - 1} {2.0**64} True 1",
        "3.5 0.25 0.5 nan -4.0 0.5 (-4, 1)",
        "-2147483648 6 0.5 [1, 2]",
        "0xff 3 -1 20",
        "integer division or modulo by zero",
        "an integer cannot be raised to a negative power",
    ]


# ---- Classes and containers


def test_classes_generics_and_options(sandbox):
    program = """
        T = TypeVar("T")
        N = ConstGeneric("N", int32)
        Row = list[int32]

        class Box(Generic[T]):
            item: T

            def __init__(self, item: T):
                self.item = item

            def doubled(self) -> T:
                return self.item + self.item

        def boxed(item: T) -> Box[T]:
            return Box(item)

        def same(item: T) -> T:
            return item

        class Sized(Generic[N]):
            limit: int32 = 4

            @staticmethod
            def twice(n: int64 = int64(4000000000)) -> int64:
                return n + n

        class Shape:
            def area(self) -> float:
                return 0.0

        class Square(Shape):
            side: float

            def __init__(self, side: float):
                self.side = side

            def area(self) -> float:
                return self.side * self.side + Shape.area(self)

        class Tile(Square):
            def area(self) -> float:
                return super().area() + 0.5

        class Link:
            value: int32
            rest: Option["Link"]

            def __init__(self, value: int32, rest: Option["Link"]):
                self.value, self.rest = value, rest

        class Guard:
            def __enter__(self) -> int32:
                print("in")
                return 5

            def __exit__(self):
                print("out")

        class Overload(RuntimeError):
            pass

        def limit_of(sized: Sized[Literal[2]]) -> int32:
            return sized.limit

        def run() -> int32:
            print(boxed(2).doubled() + 1, boxed(1.5).doubled() + 1.0, Box[int64](int64(4)).doubled() + int64(1))
            print(boxed([1]).doubled()[1] + 1, boxed([0.5]).doubled()[1] + 1.0, boxed(boxed("a")).item.doubled())
            print(same(Square(2.0)).side, same(Link(3, none)).value, limit_of(Sized()), Sized.twice(), Sized.twice(1))
            shapes: list[virtual[Shape]] = [virtual(Shape()), virtual(Square(3.0), Shape)]
            shapes.append(Tile(1.0))
            print([shape.area() for shape in shapes])
            chain, row = none, []
            for i in range(3):
                chain = Some(Link(i, chain))
            while chain.is_some():
                row.append(chain.unwrap().value)
                chain = chain.unwrap().rest
            copy: Row = row[::-1]
            counts = {int64(1): "one"}
            counts[int64(5000000000)] = "many"
            print(copy, counts, int64(1) in counts, Some(2), chain.is_none())
            try:
                with Guard() as five, Guard():
                    print(five)
                    chain.unwrap()
            except UnwrapNoneError:
                print("none")
            try:
                raise Overload("by {0}", int64(3))
            except RuntimeError:
                print("overload")
            return 0
    """
    assert printed(sandbox, program) == [
        "5 4.0 9",
        "2 1.5 aa",
        "2.0 3 4 8000000000 2",
        "[0.0, 9.0, 1.5]",
        "[0, 1, 2] {1: 'one', 5000000000: 'many'} True Some(2) True",
        *["in", "in", "5", "out", "out", "none", "overload"],
    ]


def test_a_generic_class_has_more_copies_than_a_list_may(sandbox):
    values = [
        "1",
        "1.5",
        "int64(1)",
        "uint32(1)",
        "uint64(1)",
        "'s'",
        "[1]",
        "[1.5]",
        "[int64(1)]",
        "[['t']]",
    ] * 2
    program = """
        T = TypeVar("T")
        class Box(Generic[T]):
            def __init__(self, item: T):
                self.item = item
            def doubled(self) -> T:
                self.item = self.item + self.item
                return self.item
        def run():
    """
    body = "".join(f"    print(Box({value}).doubled() + {value})\n" for value in values)
    names = {"int64": int, "uint32": int, "uint64": int}
    assert printed(sandbox, textwrap.dedent(program) + body) == [str(eval(x, names) * 3) for x in values]


# ---- Errors

MISTAKES = {
    "x = 1 + int64(2)": "the operator `+` cannot mix int32 and int64; convert one of them",
    "x = 2 * 0.5": "the operator `*` cannot mix int32 and float; convert one of them",
    "x = uint32(1) < 2": "the operator `<` cannot mix uint32 and int32; convert one of them",
    "x = 1.0 << 2.0": "the operator `<<` does not take float",
    "x = True + True": "the operator `+` does not take bool",
    "x = 2147483648": "2147483648 does not fit int32; write `int64(2147483648)`",
    "x = uint32(-1)": "-1 does not fit uint32",
    "x: float = 1": "`x` has to be float, and is int32",
    "x: list[int32] = [1.5]": "`x` has to be list[int32], and is list[float]",
    "x: complex = 1": "`complex` is not a type of the kernel language",
    "x = round(1)": "`round` takes a float, and is given int32",
    "delay_mu(1.0)": "the argument of `delay_mu` has to be int64, and is float",
    "self.count = 0.5": "the field `count` has to be int32, and is float",
    "self.fixed = 2": "`Mistaken.fixed` is a KernelInvariant, so a kernel cannot assign it",
    "x = self.name": "`Mistaken` has no attribute `name` in a kernel; a field has to be declared",
    "self.other = 1": "`Mistaken` has no attribute `other` in a kernel",
    "self.on_host()": "`Mistaken.on_host` runs only on the host; mark it `@kernel`, `@portable` or `@rpc`",
    "refused(1)": "`refused` runs only on the host",
    "x = unknown": "name 'unknown' is not defined",
    "x = sys.stdout": "a kernel cannot use a value of type `TextIOWrapper`",
    "x = np.cumsum": "name 'np_cumsum' is not defined in a kernel",
    "x = MIXED": "a container holds both int32 and float",
    "open('x')": "the call of `open` is not in the kernel language",
    "x = [1] + 2": 'can only concatenate list (not "int") to list',
    "self.take(1, 2)": "Mistaken.take() takes 2 positional arguments but 3 were given",
    "self.take(Some(1))": "Option[int32] cannot pass between a kernel and the host",
    "x = [int64(1), uint32(1)]": "one variable, field or list cannot hold both",
    "with 1: pass": "int32 is no context manager",
    "global MIXED": "a kernel cannot rebind the host's globals",
    "raise ValueError() from None": "a kernel has no `raise ... from`",
}


def test_each_mistake_is_refused_at_its_line(sandbox):
    program = """
        MIXED = [1, 2.0]

        @compile
        class Mistaken:
            count: Kernel[int32]
            fixed: KernelInvariant[int32]
            name: str
            count, fixed, name = 0, 1, "x"

            def on_host(self): ...

            @rpc
            def take(self, value): ...
    """
    program = textwrap.dedent(program)
    for number, line in enumerate(MISTAKES):
        program += f"\n    @kernel\n    def case{number}(self):\n        {line}\n"
    program += (
        f"\nfor n in range({len(MISTAKES)}): print(*refused(getattr(Mistaken(), f'case{{n}}')), sep='\\t')\n"
    )
    found = dict(line.split("\t") for line in live(sandbox, program).stdout.splitlines())
    assert {line: cause[: len(MISTAKES.get(line, ""))] for line, cause in found.items()} == MISTAKES


def test_an_error_in_a_callee_lists_the_calls_that_reach_it(sandbox):
    program = """
        def scale(x: float) -> float:
            return x

        def half(n: int32) -> int32:
            if n > 0:
                return n // 2

        def unused():
            return 1 + 1.0

        def run() -> int32:
            if dbl_nan() > 0.0:
                scale(2)
            return half(int32(dbl_inf()))
    """
    result = standalone(sandbox, program)
    assert result.status == 2
    assert result.stderr.replace(f"{sandbox.directory}/", "").removeprefix(
        "hasten: error: "
    ).splitlines() == [
        "main.py:1: the argument `x` of `scale` has to be float, and is int32",
        "  called from main.py:13, in run",
        "main.py:4: `half` can end without returning int32",
        "  called from main.py:14, in run",
    ]


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("def run(:\n", "main.py:1: "),
        ("x = 1\n", "main.py:1: the file has no function `run`"),
        ("def run(): pass\nimport os\n", "main.py:2: a standalone kernel cannot import `os`"),
        ("def run(): pass\nclass A(B): pass\n", "main.py:2: `B` is neither an earlier class"),
        ("@cache\ndef run(): pass\n", "main.py:2: a kernel has no decorator `cache`"),
        ("def run():\n    output_int33(1)\n", "main.py:2: name 'output_int33' is not defined in a kernel"),
        ("def run():\n    return 0.5\n", "main.py:1: the result of `run` has to be int32, and is float"),
    ],
)
def test_a_bad_standalone_file_is_refused(sandbox, program, message):
    result = standalone(sandbox, program)
    assert result.status == 2 and message in result.stderr, result.stderr


# ---- The host's values


def test_the_object_graph_keeps_its_shape(sandbox):
    sandbox.write(
        "drivers.py",
        textwrap.dedent("""
        from hasten.kernel import *
        GAIN = 10

        @portable
        def scale(x: int32) -> int32:
            return x * GAIN
    """),
    )
    program = """
        import drivers
        GAIN, LIMITS, NAMES = 2, (1, 2.5, "s"), {"a": [1], "b": [2]}
        T = TypeVar("T")

        @portable
        def scale(x: int32, by: int32 = GAIN, extra: int64 = 1 << 40) -> int64:
            return int64(x * by) + extra

        @compile
        class Cell(Generic[T]):
            item: Kernel[T]
            def __init__(self, item): self.item = item

        @compile
        class Node:
            peer: KernelInvariant["Node"]
            shared: Kernel[list[int32]]
            __secret: Kernel[int32]
            STEP = 3

            def __init__(self, shared): self.shared, self.peer, self.__secret = shared, self, 1

            @kernel
            def touch(self): self.__secret += Node.STEP

            @kernel
            def kind(self) -> str: return "node"

        @compile
        class Leaf(Node):
            @kernel
            def kind(self) -> str: return "leaf of " + super().kind()

        def make(offset):
            @compile
            class Graph:
                nodes: KernelInvariant[list[Node]]
                grid: Kernel[list[list[int32]]]
                guess: Kernel[Auto]
                wide: KernelInvariant[Cell[int64]]
                real: KernelInvariant[Cell[float]]
                maybe: KernelInvariant[Option[int64]]
                unset: Kernel[int32]

                @kernel
                def run(self, extra: list[float], *, flag: bool = False) -> tuple[str, int64, int32, float]:
                    self.nodes[0].peer.peer.shared.append(offset)
                    self.nodes[1].peer.touch()
                    self.grid[0][1] += 1
                    self.guess = (self.guess[0] * 2.0, flag)
                    self.wide.item += self.maybe.unwrap()
                    self.real.item *= LIMITS[1]
                    extra[0] = math.sqrt(np.pi)
                    NAMES["b"].append(len(self.nodes[1].shared))
                    drivers_scale = drivers.scale(1)
                    return self.nodes[1].kind(), scale(3), drivers_scale, self.real.item
            return Graph()

        graph, shared, row, extra = make(7), [], [0, 0], [0.0]
        first, second = Node(shared), Leaf(shared)
        first.peer, second.peer = second, first
        graph.nodes, graph.grid, graph.guess = [first, second], [row, row], (1.5, False)
        graph.wide, graph.real, graph.maybe = Cell(1), Cell(2.0), Some(1 << 33)
        assert core.run(graph.run, extra, flag=True) == ("leaf of node", 6 + (1 << 40), 10, 5.0)
        assert shared == [7] and first.shared is shared and second.shared is shared
        assert (first._Node__secret, second._Node__secret) == (4, 1)
        assert graph.grid == [[0, 1], [0, 1]] and graph.grid[0] is row and graph.grid[1] is row
        assert (graph.guess, graph.wide.item) == ((3.0, True), 1 + (1 << 33))
        assert extra == [math.sqrt(math.pi)] and NAMES["b"] == [2, 1]

        graph.wide.item = 1 << 70
        line, cause = refused(graph.run, extra)
        assert line.startswith("self.wide.item +=") and cause.startswith("`Cell.item`: "), (line, cause)
    """
    live(sandbox, program)


def test_only_a_change_of_code_or_invariants_compiles_again(sandbox):
    program = """
        @compile
        class Counter:
            step: KernelInvariant[int32]
            total: Kernel[int32]
            seen: Kernel[list[int32]]

            @kernel
            def add(self, times: int32):
                self.total += self.step * times
                self.seen.append(self.total)

        counter = Counter()
        counter.step, counter.total, counter.seen = 2, 0, []
        for step, times in [(2, 1), (2, 5), (3, 1), (2, 1)]:
            print("call", file=sys.stderr, flush=True)
            counter.step = step
            core.run(counter.add, times)
        assert counter.seen == [2, 12, 15, 17]
    """
    compiled = [
        [
            "specialize" in call
            for call in live(sandbox, program, env={"HASTEN_TIMINGS": "1"}).stderr.split("call\n")[1:]
        ]
        for _ in range(2)
    ]
    assert compiled == [[True, False, True, False], [False] * 4]


def test_a_kernel_is_what_was_imported_even_if_its_file_changes(sandbox):
    program = """
        @kernel
        def answer() -> int32:
            return 41 + 1

        text = open(__file__).read()
        open(__file__, "w").write("\\n" + text.replace("41 +", "1 +"))
        assert core.run(answer) == 42
    """
    live(sandbox, program)


# ---- The timeline

# Each block starts at 0. `mark(n)` notes the cursor and takes n.
BLOCKS = {
    "with parallel:\n mark(2)\n if yes():\n  mark(2)\n  mark(2)": ([0, 0, 0], 2),
    "with legacy_parallel:\n mark(2)\n if yes():\n  mark(2)\n  mark(2)": ([0, 0, 2], 4),
    "with parallel:\n for i in range(3):\n  mark(i)": ([0, 0, 0], 2),
    "with parallel:\n mark(mark(5) - 2)\n x = [mark(i) for i in [1, 7]]": ([0, 0, 0, 0], 7),
    "with parallel:\n both(3, 4)\n delay_mu(int64(9))\n mark(1)": ([0, 3, 0], 9),
    "with parallel:\n with sequential:\n  mark(3)\n  mark(4)\n mark(5)": ([0, 3, 0], 7),
    "with parallel:\n with sequential:\n  mark(9)\n  mark(-6)": ([0, 9], 9),
    "with legacy_parallel:\n with sequential:\n  mark(9)\n  mark(-6)": ([0, 9], 3),
    "with parallel:\n with parallel:\n  mark(8)\n  mark(1)\n mark(2)": ([0, 0, 0], 8),
    "with parallel:\n with sequential:\n  with legacy_parallel:\n   mark(4)\n   mark(1)\n  mark(2)\n mark(1)": (
        [0, 0, 4, 0],
        6,
    ),
    "with parallel:\n mark(-5)": ([0], 0),
    "with sequential:\n mark(1)\n mark(2)": ([0, 1], 3),
    "with parallel:\n mark(6)\n if yes():\n  return\n mark(9)": ([0], 6),
    "for i in range(3):\n with legacy_parallel:\n  mark(1)\n  if i == 1:\n   mark(5)\n   break": (
        [0, 1, 1],
        6,
    ),
    "try:\n with parallel:\n  mark(6)\n  return\nfinally:\n both(1, 1)\n mark(1)": ([0, 6, 7, 8], 9),
    "try:\n with parallel:\n  mark(6)\n  fail(2)\nexcept ValueError:\n mark(1)": ([0, 0, 2], 3),
}


def test_each_block_puts_its_branches_where_its_rule_says(sandbox):
    program = textwrap.dedent("""
        marks = [int64(0)]

        def mark(n: int32) -> int32:
            marks.append(now_mu())
            delay_mu(n)
            return n

        def both(a: int32, b: int32):
            mark(a)
            mark(b)

        def fail(n: int32):
            mark(n)
            raise ValueError()

        def yes() -> bool:
            return len(marks) >= 0

        def run():
    """)
    for number in range(len(BLOCKS)):
        program += f"    marks.clear(); at_mu(0); block{number}(); print((marks, now_mu()))\n"
    for number, block in enumerate(BLOCKS):
        program += f"def block{number}():\n{textwrap.indent(block, ' ')}\n"
    assert dict(zip(BLOCKS, map(eval, printed(sandbox, program)), strict=True)) == BLOCKS


# ---- Writeback, and what the host could do differently


def test_lists_keep_their_identities_wherever_they_move(sandbox):
    program = """
        @compile
        class Table:
            rows: Kernel[list[list[int32]]]
            pair: Kernel[tuple[int32, list[int32]]]
            a: Kernel[list[int32]]
            b: Kernel[list[int32]]

            @portable
            def shuffle(self):
                self.rows[0], self.rows[1] = self.rows[1], self.rows[0]
                self.rows[1].append(10)
                self.rows.pop()
                self.rows.append([7])
                self.rows.append(self.rows[2])
                self.pair[1].append(8)
                self.a = self.b

        def outcome(run):
            table = Table()
            table.rows, table.pair, table.a, table.b = [[1], [2], [3]], (4, [5]), [6], [6]
            before = [table.rows, *table.rows, table.pair[1], table.a, table.b]
            run(table.shuffle)
            everything = [*before, table.rows, *table.rows, table.pair[1], table.a, table.b]
            return everything, [[x is y for y in everything] for x in everything]

        assert outcome(core.run) == outcome(lambda method: method())
    """
    live(sandbox, program)


def test_many_fields_and_classes_of_different_types(sandbox):
    program = """
        T = TypeVar("T")

        @compile
        class Guess:
            item: Kernel[Auto]
            unset: Kernel[int32]
            def __init__(self, item): self.item = item

            @kernel
            def double(self): self.item += self.item

        @compile
        class Holder(Generic[T]):
            item: Kernel[T]
            unset: Kernel[int32]
            item, unset = 1 << 30, 5

        @compile
        class Wide(Holder[int64]): ...

        whole, real, wide, many = Guess(1), Guess(1.5), Wide(), [Guess(int64(n)) for n in range(250)]

        @kernel
        def run() -> int32:
            whole.double()
            real.double()
            wide.item += wide.item
            for each in many:
                each.double()
            return wide.unset

        assert core.run(run) == 5
        assert (whole.item, real.item, wide.item, many[-1].item) == (2, 3.0, 1 << 31, 498)
    """
    live(sandbox, program)


def test_what_the_host_would_do_differently_is_refused(sandbox):
    program = """
        import functools

        def doubled(function):
            return functools.wraps(function)(lambda: 2 * function())

        @doubled
        @portable
        def one() -> int32: return 1

        class Both(KeyError, ValueError): ...

        @compile
        class Thing:
            def __bool__(self): return False

            @kernel
            def size(self) -> int32: return 1

        plain, hiding, BIG = Thing(), Thing(), 1 << 40
        hiding.size = lambda: 2

        @kernel
        def wrapped(): one()
        @kernel
        def truth(): not plain
        @kernel
        def hidden(): hiding.size()
        @kernel
        def two_bases(): raise Both()
        @kernel
        def big(): x = BIG
        @kernel
        def divided(n: int32): n /= 2

        assert "runs only on the host" in refused(wrapped)[1]
        assert "`Thing.__bool__` runs only on the host" in refused(truth)[1]
        assert "hides this method" in refused(hidden)[1]
        assert "derives from two exceptions" in refused(two_bases)[1]
        assert "write `int64(" in refused(big)[1]
        assert refused(divided, 3)[1] == "`n` has to be int32, and is float"
    """
    live(sandbox, program)


def test_each_way_of_assigning_keeps_a_variable_its_declared_type(sandbox):
    program = """
        def later() -> int32:
            return ...

        def run():
            x: int64
            x, _ = 100000, 1
            print(x * x)
            for x in [200000]:
                print(x * x, (x := 300000) * x)
            try:
                later()
            except NotImplementedError:
                print("later")
    """
    assert printed(sandbox, program) == ["10000000000", "40000000000 90000000000", "later"]
