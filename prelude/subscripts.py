"""Indexes and slices, as every sequence reads them, and subscripts of objects."""

from typing import Any

from .arithmetic import integer
from .constants import LONGEST, OPAQUE, SEQUENCES
from .ndarrays.scalars import is_numpy_integer
from .primitives import (
    buffer_code,
    class_has,
    confine,
    enum_members,
    fail,
    fallback,
    has_method,
    has_model,
    is_a,
    is_record,
    is_standalone,
    model,
    pack,
    position,
    probe,
    rarely,
    require,
    tuple_length,
)
from .ranges import as_index, range_size
from .runtime import buffer_length, has_index, object_length
from .standalone.rejection import raise_as, raise_as_for_none


def is_index(value: Any) -> bool:
    if is_record(value, "numpy scalar") and is_numpy_integer(value):
        return True
    return is_a(value, "bool int") or (is_a(value, "object") and not rarely(not has_index(value)))


def subscript(index: Any) -> Any:
    """As an int, given that `is_index` has accepted it."""
    if is_a(index, "object"):
        index = as_index(index)
    n = integer(index)
    require(n >= -(2**63), "IndexError", "cannot fit 'int' into an index-sized integer")
    require(n < 2**63, "IndexError", "cannot fit 'int' into an index-sized integer")
    return n


def place(index: Any, size: int, message: str) -> int:
    return position(subscript(index), size, message)


def slice_part(part: Any) -> Any:
    """None or an int."""
    part = probe(part, "none")
    if part is None:
        return None
    if not is_index(part):
        if is_standalone() and not is_a(part, "object known struct"):
            raise_as("[][0.5:]")
        fail()
    return as_index(part)


def clamped(bound: int, size: int, low: int, high: int) -> int:
    if bound < 0:
        bound += size
        return low if bound < 0 else bound
    return min(bound, high)


def slice_bounds(size: int, start: Any, end: Any, step: Any) -> Any:
    """What `slice.indices` gives."""
    step = slice_part(step)
    stride = 1 if step is None else step
    require(stride != 0, "ValueError", "slice step cannot be zero")
    start, end = slice_part(start), slice_part(end)
    if stride > 0:
        first = 0 if start is None else clamped(start, size, 0, size)
        last = size if end is None else clamped(end, size, 0, size)
    else:
        first = size - 1 if start is None else clamped(start, size, -1, size - 1)
        last = -1 if end is None else clamped(end, size, -1, size - 1)
    return pack(first, last, stride)


def slice_span(size: int, start: Any, end: Any, step: Any) -> Any:
    """The first index, the stride and the count of a slice."""
    first, last, stride = slice_bounds(size, start, end, step)
    stride = max(min(stride, LONGEST), -LONGEST)
    return pack(first, stride, confine(range_size(first, last, stride), 0, size))


def buffer_size(buffer: Any) -> int:
    size = buffer_length(buffer, False)
    # A memoryview that has been released seems empty.
    return object_length(buffer) if rarely(size == 0) else size


@model("builtins.len")
def builtin_len(value: Any, /) -> Any:
    if buffer_code(value) != "":
        return buffer_size(value)
    if is_a(value, SEQUENCES) or has_model(value, "__len__"):
        return value.__len__()
    if is_a(value, "struct") and has_method(value, "__len__"):
        size = value.__len__()
        if is_a(size, "int"):
            require(size >= 0, "ValueError", "__len__() should return >= 0")
            require(size < 2**63, "OverflowError", "cannot fit 'int' into an index-sized integer")
            return size
    if is_standalone() and tuple_length(enum_members(value)) > 0:
        return tuple_length(enum_members(value))
    if (
        is_standalone()
        and not is_a(value, OPAQUE)
        and not (is_a(value, "struct") and class_has(value, "__len__"))
    ):
        raise_as_for_none("len(None)", value)
    return object_length(value)


@model("*.__is_sequence__")
def matches_sequence_pattern(value: Any) -> Any:
    return fallback() if is_a(value, "object known record") else is_a(value, "tuple list")


@model("*.__is_mapping__")
def matches_mapping_pattern(value: Any) -> Any:
    return fallback() if is_a(value, OPAQUE) else is_a(value, "dict")
