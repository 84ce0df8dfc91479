"""A read-only view of the IR that a backend receives. docs/ir.md says what the ops and reps mean."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

Form = Literal["hosted", "executable", "library"]
Rep = Literal["bool", "i64", "i128", "tagged", "f64", "object", "native"]


@dataclass(frozen=True)
class Numbered:
    """Something in one of the IR's tables. `str` gives its name in the text, such as `c3`."""

    prefix: ClassVar[str]
    index: int

    def __str__(self) -> str:
        return f"{self.prefix}{self.index}"


@dataclass(frozen=True)
class Value(Numbered):
    prefix = "%"
    rep: Rep
    # The bounds of an int, inclusive, where it has them.
    low: int | None = None
    high: int | None = None
    # The Python variable that held it.
    name: str | None = None

    def definition(self) -> str:
        bounds = f" [{'-inf' if self.low is None else self.low}, {'inf' if self.high is None else self.high}]"
        return f"{self}: {self.rep}" + ("" if self.low is None and self.high is None else bounds)


@dataclass(frozen=True, eq=False)
class Constant(Numbered):
    prefix = "c"
    kind: str
    # The Python object, except that it is a dotted name for "builtin", a number for "code" and "globals",
    # and a tuple of constants for "tuple", "frozenset" and "complex".
    value: object


@dataclass(frozen=True)
class Extern(Numbered):
    prefix = "x"
    symbol: str
    params: tuple[Rep, ...]
    result: Rep | None
    effects: str
    fails: bool
    takes_thread: bool
    consumes_first: bool


@dataclass(frozen=True)
class Layout(Numbered):
    prefix = "y"
    shape: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Static(Numbered):
    prefix = "s"
    storage: str


@dataclass(frozen=True)
class Callee(Numbered):
    """Stands for `program.functions[index]`."""

    prefix = "f"


@dataclass(frozen=True)
class Site:
    """What the operand of a `traceback` numbers. With an `error`, reaching it raises that builtin class."""

    line: int
    error: str | None
    message: str | None


@dataclass(frozen=True)
class Location:
    """In the file of the instruction's function."""

    line: int
    column: int
    end_line: int
    end_column: int
    scope: Constant | None

    def __str__(self) -> str:
        return f"{self.line}:{self.column}:{self.end_line}:{self.end_column} {self.scope or ''}".rstrip()


@dataclass(frozen=True)
class Edge:
    # The index of a block.
    target: int
    arguments: tuple[Value, ...] = ()

    def __str__(self) -> str:
        return f"b{self.target}({', '.join(map(str, self.arguments))})"


# A str is an operator's name, such as "add".
Immediate = int | float | str | Constant | Extern | Layout | Static | Callee


def _spelled(immediate: Immediate) -> str:
    if isinstance(immediate, float):
        return f"bits {struct.unpack('q', struct.pack('d', immediate))[0]}"
    return str(immediate)


@dataclass(frozen=True, eq=False)
class Instruction:
    op: str
    results: tuple[Value, ...] = ()
    operands: tuple[Value, ...] = ()
    immediates: tuple[Immediate, ...] = ()
    # Those of a terminator, or else the one that the op takes when it fails.
    edges: tuple[Edge, ...] = ()
    location: Location | None = None

    def __str__(self) -> str:
        results = ", ".join(result.definition() for result in self.results)
        immediates = ", ".join(map(_spelled, self.immediates))
        edges = ", ".join(map(str, self.edges))
        parts = [
            results and f"{results} =",
            self.op + (immediates and f"<{immediates}>"),
            ", ".join(map(str, self.operands)),
            edges and f"{'to' if self.op in ('jump', 'branch') else 'else'} {edges}",
            f"at {self.location}" if self.location else "",
        ]
        return " ".join(filter(None, parts))


@dataclass(frozen=True, eq=False)
class Block:
    params: tuple[Value, ...]
    instructions: tuple[Instruction, ...]
    cold: bool = False


@dataclass(frozen=True, eq=False)
class Function(Numbered):
    prefix = "f"
    name: str
    # Where it was written. The module is "" for the main one, and the file is "" if there is none.
    module: str
    file: str
    line: int
    is_prelude: bool
    # The first is where it starts, and has its parameters.
    blocks: tuple[Block, ...]
    results: tuple[Rep, ...]
    owned_params: tuple[Value, ...]
    # The index of the body that it goes to with `transfer`, if it is a fast one.
    general: int | None
    hot: bool
    parallel: bool
    # No value of it has this index or a higher one.
    value_count: int

    @property
    def params(self) -> tuple[Value, ...]:
        return self.blocks[0].params

    def instructions(self) -> Iterator[Instruction]:
        return (instruction for block in self.blocks for instruction in block.instructions)


@dataclass(frozen=True)
class CValue:
    # Such as "i32" or "f64". An address is an "i64" with a `pointer_type`, such as "const double*".
    element: str
    pointer_type: str
    name: str


@dataclass(frozen=True)
class Export:
    symbol: str
    function: Function
    params: tuple[CValue, ...]
    result: CValue | None


@dataclass(frozen=True, eq=False, repr=False)
class Program:
    name: str
    form: Form
    functions: tuple[Function, ...]
    constants: tuple[Constant, ...]
    externs: tuple[Extern, ...]
    layouts: tuple[Layout, ...]
    statics: tuple[Static, ...]
    sites: tuple[Site, ...]
    # An executable runs the first.
    entries: tuple[Function | None, ...]
    exports: tuple[Export, ...]
    # A library's C header.
    header: str
    # What Hasten's own runtime would load.
    payload: bytes
    # All of it, as a `.hir` file.
    text: str

    def rewritten(self, bodies: Mapping[Function, Iterable[Block]]) -> str:
        """The program's text, with other blocks for these functions. Blocks are numbered in their order."""
        pending = {f"function {function}": blocks for function, blocks in bodies.items()}
        lines = iter(self.text.splitlines())
        result = []
        for line in lines:
            result.append(line)
            if (blocks := pending.get(line.partition(" = ")[0])) is None:
                continue
            result += [old for old in iter(lines.__next__, "}") if old.startswith("  name ")]
            for index, block in enumerate(blocks):
                params = ", ".join(param.definition() for param in block.params)
                result.append(f"b{index}({params}){' cold' if block.cold else ''}:")
                result += [f"  {instruction}" for instruction in block.instructions]
            result.append("}")
        return "\n".join(result) + "\n"
