"""Tuples whose length the compiler knows. They live in registers, so loops over them are recursions here."""

from typing import Any

from .comparisons import matches
from .long_tuples import long_tuple_concatenate, long_tuple_slice
from .primitives import (
    fail,
    fallback,
    is_a,
    is_constant,
    is_named_tuple,
    may_be,
    model,
    new_tuple,
    pack,
    require,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .ranges import range_size
from .subscripts import is_index, place, slice_bounds


@model("tuple.__len__")
def tuple_size(items: Any, /) -> int:
    return tuple_length(items)


@model("tuple.__getitem__")
def tuple_item(items: Any, index: Any) -> Any:
    if is_index(index):
        return tuple_at(items, place(index, tuple_length(items), "tuple index out of range"))
    return fallback() if is_a(index, "object") else fail()


def plain_tuple(items: Any) -> Any:
    return new_tuple(items) if is_named_tuple(items) else items


def tuple_run(items: Any, first: int, stride: int, count: int) -> Any:
    if count == 0:
        return pack()
    return tuple_join(pack(tuple_at(items, first)), tuple_run(items, first + stride, stride, count - 1))


def is_fixed_bound(bound: Any) -> bool:
    return not may_be(bound, "bool float char str bytes object known tuple record list bytearray") and (
        not may_be(bound, "int") or is_constant(bound)
    )


@model("tuple.__getslice__")
def tuple_slice(items: Any, start: Any, end: Any, step: Any) -> Any:
    if not (is_fixed_bound(start) and is_fixed_bound(end) and is_fixed_bound(step)):
        return long_tuple_slice(items, start, end, step)
    first, last, stride = slice_bounds(tuple_length(items), start, end, step)
    count = range_size(first, last, stride)
    # A slice of all of a tuple is that very tuple.
    return (
        plain_tuple(items)
        if count == tuple_length(items) and stride == 1
        else new_tuple(tuple_run(items, first, stride, count))
    )


@model("tuple.__add__")
def tuple_concatenate(items: Any, more: Any) -> Any:
    if not is_a(more, "tuple"):
        return long_tuple_concatenate(items, more)
    if tuple_length(items) == 0 or tuple_length(more) == 0:
        return plain_tuple(more) if tuple_length(items) == 0 else plain_tuple(items)
    return new_tuple(tuple_join(items, more))


def find_in_tuple(items: Any, value: Any, start: int) -> int:
    if start == tuple_length(items):
        return -1
    return start if matches(tuple_at(items, start), value) else find_in_tuple(items, value, start + 1)


@model("tuple.__contains__")
def tuple_contains(items: Any, value: Any) -> bool:
    return find_in_tuple(items, value, 0) >= 0


@model("tuple.index")
def tuple_index(items: Any, value: Any, /) -> int:
    found = find_in_tuple(items, value, 0)
    require(found >= 0, "ValueError", "tuple.index(x): x not in tuple")
    return found


def count_in_tuple(items: Any, value: Any, start: int) -> int:
    if start == tuple_length(items):
        return 0
    return matches(tuple_at(items, start), value) + count_in_tuple(items, value, start + 1)


@model("tuple.count")
def tuple_count(items: Any, value: Any, /) -> int:
    return count_in_tuple(items, value, 0)
