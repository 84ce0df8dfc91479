"""`range`. A record of start, stop and step."""

from typing import Any

from .arithmetic import integer
from .constants import OPAQUE
from .ndarrays.scalars import is_numpy_integer, number_of
from .primitives import (
    boxed,
    deep_copy,
    expect,
    fail,
    fallback_on_deep_copies,
    falling,
    fields,
    floor_divide,
    is_a,
    is_constant,
    is_record,
    is_standalone,
    iterator,
    model,
    modulo,
    pack,
    rarely,
    record,
    require,
    rising,
    stop,
    unreachable,
    updated,
)
from .runtime import object_index
from .standalone.numbers import index_of_instance
from .standalone.runtime import enum_number
from .subscripts import slice_bounds


def as_index(value: Any) -> Any:
    """`operator.index`."""
    value = enum_number(value) if is_standalone() else expect(value, "int")
    if is_a(value, "bool int"):
        return integer(value)
    if is_record(value, "numpy scalar") and is_numpy_integer(value):
        return number_of(value)
    if is_standalone() and not is_a(value, OPAQUE):
        return index_of_instance(value)
    n = object_index(deep_copy(value))
    return unreachable() if is_a(value, "none float char str bytes") else n


@model("builtins.range")
def builtin_range(first: Any, second: Any = ..., step: Any = 1, /) -> Any:
    if is_a(second, "nothing"):
        return record("range", 0, as_index(first), 1)
    start, end, step = as_index(first), as_index(second), as_index(step)
    require(step != 0, "ValueError", "range() arg 3 must not be zero")
    return record("range", start, end, step)


def range_size(start: int, end: int, step: int) -> int:
    if step > 0:
        return floor_divide(end - start - 1, step) + 1 if start < end else 0
    return floor_divide(start - end - 1, 0 - step) + 1 if start > end else 0


def range_cursor(start: int, end: int, step: int) -> Any:
    counter = rising(start, start, end - 1 + step) if step > 0 else falling(start, start, end + 1 + step)
    return iterator("range_iterator", counter, end, step)


@model("range.__cursor__")
def range_begin(span: Any) -> Any:
    start, end, step = fields(span)
    return range_cursor(start, end, step)


@model("range_iterator.__step__")
def range_step(state: Any) -> Any:
    counter, end, step = fields(state)
    if step > 0:
        if counter >= end:
            stop()
    elif counter <= end:
        stop()
    return pack(counter, updated(state, counter + step, end, step))


def reversed_range(span: Any) -> Any:
    start, end, step = fields(span)
    if is_constant(step) and step == 1:
        return range_cursor(end - 1, start - 1, -1)
    return range_cursor(start + (range_size(start, end, step) - 1) * step, start - step, 0 - step)


@model("range.__len__")
def range_length(span: Any) -> int:
    start, end, step = fields(span)
    size = range_size(start, end, step)
    if rarely(size >= 2**63):
        fail()
    return rising(size, 0, size)


@model("range.__bool__")
def range_is_filled(span: Any) -> Any:
    start, end, step = fields(span)
    return start < end if step > 0 else start > end


@model("range.__contains__")
def range_contains(span: Any, value: Any) -> Any:
    if not is_a(value, "int"):
        return fallback_on_deep_copies()
    start, end, step = fields(span)
    inside = start <= value < end if step > 0 else end < value <= start
    return inside and modulo(value - start, step) == 0


@model("range.__getitem__")
def range_item(span: Any, index: Any) -> Any:
    if not is_a(index, "int"):
        return fallback_on_deep_copies()
    start, end, step = fields(span)
    size = range_size(start, end, step)
    if index < 0:
        index += size
    require(0 <= index < size, "IndexError", "range object index out of range")
    return start + index * step


@model("range.__getslice__")
def range_slice(span: Any, lower: Any, upper: Any, every: Any) -> Any:
    start, end, step = fields(span)
    first, last, stride = slice_bounds(range_size(start, end, step), lower, upper, every)
    return record("range", start + first * step, start + last * step, step * stride)


@model("range.__copy__")
def range_copy(span: Any, _deep: bool) -> Any:
    start, end, step = fields(span)
    return boxed(range)(start, end, step)
