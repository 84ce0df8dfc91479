"""Vectors of a fixed count of lanes. Operators go lane by lane, and ints wrap."""

from __future__ import annotations

import functools
import operator
import struct
from collections.abc import Callable, Iterable
from typing import Annotated, Any

from ..markers import Elements, Length
from . import memory
from .lanes import Lanes
from .memory import Pointer, Subscriptable, code_of, wrapped

__all__ = [
    "Vector", "extract", "insert", "load", "reduce_add", "reduce_max", "reduce_min", "select", "shuffle",
    "splat", "store",
]  # fmt: skip


class Vector(Lanes):
    __slots__ = ()

    def __init__(self, element: object, lanes: Iterable[Any]) -> None:
        self.code = element if isinstance(element, str) else code_of(element)
        self.lanes = tuple(wrapped(self.code, lane) for lane in lanes)

    def __class_getitem__(cls, arguments: tuple[object, int]) -> Any:
        element, count = arguments
        return Annotated[cls, Elements(element), Length(count)]

    def _combined(self, name: str, function: Callable[[Any, Any], Any], other: Any, compares: bool) -> Any:
        if not isinstance(other, Vector):
            return NotImplemented
        _require_alike(self, other)
        if name == "truediv" and self.code not in "df":
            raise TypeError("only vectors of floats can be divided")
        return Vector("?" if compares else self.code, map(function, self.lanes, other.lanes))


def _require_alike(a: Vector, b: Vector) -> None:
    if a.code != b.code or len(a) != len(b):
        raise TypeError("the vectors differ in their type or their count of lanes")


def _lane(count: int, index: int) -> int:
    if not 0 <= index < count:
        raise IndexError(f"there is no lane {index} among {count}")
    return index


splat = Subscriptable(lambda element, count: lambda value: Vector(element, [value] * count))
load = Subscriptable(
    lambda element, count: (
        lambda pointer: Vector(
            element, [memory.load(memory.offset(pointer, index)) for index in range(count)]
        )
    )
)


def store(vector: Vector, pointer: Pointer) -> None:
    # No lane is stored unless there is room for all.
    memory.as_pointer(pointer).view(len(vector) * struct.calcsize(pointer.code), writes=True)
    for index, lane in enumerate(vector):
        memory.store(memory.offset(pointer, index), lane)


def extract(vector: Vector, index: int) -> Any:
    return vector.lanes[_lane(len(vector), index)]


def insert(vector: Vector, index: int, value: Any) -> Vector:
    lanes = list(vector)
    lanes[_lane(len(vector), index)] = value
    return Vector(vector.code, lanes)


def shuffle(a: Vector, b: Vector, mask: Iterable[int]) -> Vector:
    """The mask indexes the lanes of `a` and then those of `b`."""
    _require_alike(a, b)
    lanes = a.lanes + b.lanes
    return Vector(a.code, [lanes[_lane(len(lanes), index)] for index in mask])


def select(mask: Vector, a: Vector, b: Vector) -> Vector:
    _require_alike(a, b)
    return Vector(a.code, [x if chosen else y for chosen, x, y in zip(mask, a, b, strict=True)])


def reduce_add(vector: Vector) -> Any:
    # `sum` would compensate for rounding.
    return wrapped(vector.code, functools.reduce(operator.add, vector))


def reduce_min(vector: Vector) -> Any:
    return min(vector)


def reduce_max(vector: Vector) -> Any:
    return max(vector)
