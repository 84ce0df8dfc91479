"""Kernels over tiles of values. They are compiled where Hasten is installed, and emulated elsewhere."""

from __future__ import annotations

import builtins
import functools
import operator
import threading
from collections.abc import Callable, Iterable
from typing import Any

from ..directives import _Decorator
from . import grids, memory
from .lanes import Lanes
from .memory import Pointer, wrapped

compiled = grids.compiled
kernel = _Decorator("tile.kernel", unsafe=bool, fastmath=bool)

# Compiled, a program is a block of so many threads: see prelude/gpu/programs.py.
_THREADS = 128

_running = threading.local()


class Tile(Lanes):
    """Its lanes are bools, ints that wrap at 64 bits, or floats. A scalar operand counts for each lane."""

    __slots__ = ()

    def __init__(self, lanes: Iterable[Any]) -> None:
        lanes = tuple(lanes)
        kinds = set(map(type, lanes))
        self.code = "d" if float in kinds else "?" if kinds == {bool} else "q"
        self.lanes = tuple(wrapped(self.code, lane) for lane in lanes)

    def _combined(self, name: str, function: Callable[[Any, Any], Any], other: Any, compares: bool) -> Any:
        if not isinstance(other, Tile | int | float):
            return NotImplemented
        return Tile(function(a, b) for a, b in _together(self, other))


def _together(*values: Any) -> Iterable[tuple[Any, ...]]:
    counts = {len(value) for value in values if isinstance(value, Tile)}
    if len(counts) != 1:
        raise TypeError("expected tiles of one size")
    count = counts.pop()
    return zip(*(value if isinstance(value, Tile) else [value] * count for value in values), strict=True)


def _program() -> tuple[int, int]:
    program: tuple[int, int] | None = getattr(_running, "program", None)
    if program is None:
        raise RuntimeError("this works only in a kernel that has been launched")
    return program


def program_id() -> int:
    return _program()[0]


def num_programs() -> int:
    return _program()[1]


def arange(block: int) -> Tile:
    if block < 32 or block & (block - 1):
        raise ValueError(f"the size of a tile is a power of two from 32 on, unlike {block}")
    return Tile(range(block))


def load(pointer: Pointer, offsets: Tile, mask: Tile | None = None, other: Any = 0) -> Tile:
    return Tile(
        memory.load(memory.offset(pointer, offset)) if wanted else wrapped(pointer.code, filler)
        for offset, wanted, filler in _together(offsets, True if mask is None else mask, other)
    )


def store(pointer: Pointer, offsets: Tile, value: Any, mask: Tile | None = None) -> None:
    for offset, lane, wanted in _together(offsets, value, True if mask is None else mask):
        if wanted:
            memory.store(memory.offset(pointer, offset), wrapped(pointer.code, lane))


def where(mask: Tile, a: Any, b: Any) -> Tile:
    return Tile(x if chosen else y for chosen, x, y in _together(mask, a, b))


def sum(value: Tile) -> Any:
    return wrapped("d" if value.code == "d" else "q", functools.reduce(operator.add, value))


def max(value: Tile) -> Any:
    return builtins.max(value)


def min(value: Tile) -> Any:
    return builtins.min(value)


def _emulate(function: Callable[..., object], programs: int, _block: int, arguments: tuple[Any, ...]) -> None:
    try:
        for number in range(programs):
            _running.program = number, programs
            function(*arguments)
    finally:
        _running.program = None


def launch(function: Callable[..., object], programs: int, /, *arguments: Any) -> None:
    programs = builtins.max(operator.index(programs), 0)
    grids.dispatch(32, function, programs, _THREADS, arguments, _emulate, is_tiled=True)
