"""Reading and copying lists and bytearrays, which share one layout and most of their behaviour."""

from typing import Any

from .arithmetic import integer
from .complex_numbers import is_complex
from .constants import BYTES, LONGEST, OPAQUE
from .list_changes import append, extend
from .long_tuples import is_long_tuple
from .primitives import (
    deep_copy,
    exported,
    fail,
    fallback,
    fallback_on_shallow_copies,
    fields,
    init,
    int_to_char,
    is_a,
    is_data,
    is_named,
    is_standalone,
    iterator,
    left_is_display,
    length,
    load,
    model,
    new_bytearray,
    new_list,
    object_append,
    object_dict,
    object_list,
    outline,
    pack,
    probe,
    rarely,
    require,
    reserve,
    rising,
    set_length,
    stop,
    tuple_at,
    tuple_join,
    updated,
)
from .ranges import as_index
from .runtime import bytearray_from_list, bytes_at, has_index, list_address, list_repeat
from .standalone.text import lookalike
from .strings import code_point_at
from .subscripts import is_index, place, slice_span


def empty_like(items: Any, capacity: int) -> Any:
    return new_list(capacity) if is_a(items, "list") else new_bytearray(capacity)


def append_run(items: Any, source: Any, first: int, stride: int, count: int) -> None:
    """Appends a slice of `source`, which may be `items` itself."""
    size = length(items)
    reserve(items, size + count)
    for k in range(count):
        init(items, size + k, element(source, first + k * stride))
    set_length(items, size + count)


@model("list.__len__", "bytearray.__len__")
def list_length(items: Any, /) -> int:
    return length(items)


@model("list.__bool__", "bytearray.__bool__", "tuple.__bool__", "str.__bool__", "bytes.__bool__")
def is_filled(items: Any) -> bool:
    return len(items) != 0


@model("list.__getitem__", "bytearray.__getitem__")
def list_item(items: Any, index: Any) -> Any:
    if is_index(index):
        message = "list index out of range" if is_a(items, "list") else "bytearray index out of range"
        return load(items, place(index, length(items), message))
    # An object may be a slice.
    return fallback_on_shallow_copies() if is_a(index, "object") and not is_data(index) else fail()


@model("list.__getslice__", "bytearray.__getslice__")
def list_slice(items: Any, start: Any, end: Any, step: Any) -> Any:
    first, stride, count = slice_span(length(items), start, end, step)
    result = empty_like(items, count)
    append_run(result, items, first, stride, count)
    return result


@model("list.copy", "bytearray.copy")
def list_copy(items: Any, /) -> Any:
    result = empty_like(items, length(items))
    append_run(result, items, 0, 1, length(items))
    return result


@model("list.__add__", "bytearray.__add__")
def list_concatenate(items: Any, more: Any) -> Any:
    if not (is_a(more, "list") if is_a(items, "list") else is_a(more, BYTES)):
        return fallback()
    result = empty_like(items, length(items) + len(more))
    append_run(result, items, 0, 1, length(items))
    append_run(result, more, 0, 1, len(more))
    return result


def repeat_count(count: Any) -> int:
    n = integer(count)
    require(n < 2**63, "OverflowError", "cannot fit 'int' into an index-sized integer")
    require(n >= -(2**63), "OverflowError", "cannot fit 'int' into an index-sized integer")
    return max(n, 0)


@model("list.__mul__", "bytearray.__mul__")
def list_repeated(items: Any, count: Any) -> Any:
    if is_a(count, "object") and is_data(count):
        count = as_index(count) if has_index(count) else fail()
    if is_a(count, "object") and left_is_display():
        # As in `[0] * options.size`. An object's `__rmul__` cannot tell a copy from the display.
        count = probe(count, "int")
        if rarely(is_a(count, "object")):
            return fallback_on_shallow_copies()
    if not is_a(count, "bool int"):
        return fallback()
    n = repeat_count(count)
    result = empty_like(items, 0)
    if n > 0:
        append_run(result, items, 0, 1, length(items))
        list_repeat(result, n)
    return result


@model("list.__cursor__", "bytearray.__cursor__", "tuple.__cursor__", "str.__cursor__", "bytes.__cursor__")
def sequence_begin(items: Any) -> Any:
    return iterator("iterator", items, rising(0, 0, LONGEST))


def element(items: Any, index: int) -> Any:
    """Of any sequence, at an index that is in bounds."""
    # A primitive takes one kind at a time, since each has a layout of its own.
    if is_a(items, "list"):
        return load(items, index)
    if is_a(items, "bytearray"):
        return load(items, index)
    if is_a(items, "tuple"):
        return tuple_at(items, index)
    return bytes_at(items, index) if is_a(items, "bytes") else int_to_char(code_point_at(items, index))


@model("iterator.__step__")
def sequence_step(state: Any) -> Any:
    items, index = fields(state)
    if index >= len(items):
        stop()
    return pack(element(items, index), updated(state, items, index + 1))


@model("builtins.list")
def builtin_list(source: Any = ..., /) -> Any:
    if is_a(source, OPAQUE):
        return fallback()
    result = new_list(0)
    if not is_a(source, "nothing"):
        extend(result, source)
    return result


@model("builtins.bytearray")
def builtin_bytearray(source: Any = 0, /) -> Any:
    if not is_a(source, "int bytes tuple record list bytearray") or is_complex(source):
        return fallback()
    result = new_bytearray(0)
    if is_a(source, BYTES):
        append_run(result, source, 0, 1, len(source))
    elif not is_a(source, "int"):
        for value in source:
            append(result, value)
    elif rarely(source < 0) or rarely(source >= 2**63):
        fail()
    elif source > 0:
        append(result, 0)
        list_repeat(result, source)
    return result


@model("list.__copy__")
def list_to_object(items: Any, deep: bool) -> Any:
    if is_standalone() and deep:
        return lookalike(items)
    result = object_list()
    for item in items:
        object_append(result, deep_copy(item) if deep else item)
    return result


@model("bytearray.__copy__")
def bytearray_to_object(items: Any, _deep: bool) -> Any:
    return bytearray_from_list(items)


@model("*.__copy_recursive__")
def copy_recursive(value: Any) -> Any:
    """A deep copy of a container that may hold itself."""
    return exported(value, object_dict())


@model("list.__export__", "bytearray.__export__")
@outline
def export_sequence(items: Any, memo: Any) -> Any:
    if memo is not None and list_address(items) in memo:
        return memo[list_address(items)]
    result = bytearray_from_list(items) if is_a(items, "bytearray") else object_list()
    if memo is not None:
        memo[list_address(items)] = result
    if is_a(items, "list"):
        for item in items:
            object_append(result, exported(item, memo))
    return result


def packed_run(items: Any, first: int, count: int) -> Any:
    if count == 0:
        return pack()
    return tuple_join(pack(load(items, first)), packed_run(items, first + 1, count - 1))


@model("*.__unpack_rest__")
def unpack_with_rest(source: Any, before: int, after: int) -> Any:
    """The targets of `a, *rest, z = source`."""
    items = list(source)
    size = length(items)
    if rarely(size < before + after):
        raise ValueError(f"not enough values to unpack (expected at least {before + after}, got {size})")
    rest = pack(items[before : size - after])
    return tuple_join(packed_run(items, 0, before), rest, packed_run(items, size - after, after))


@model("*.__unpack_excess__")
def raise_excess_with_length(source: Any, count: int) -> None:
    """From 3.14 on, the error gives the length of a list, tuple or dict."""
    if is_a(source, "list tuple") or is_named(source, "dict") or is_long_tuple(source):
        raise ValueError(f"too many values to unpack (expected {count}, got {len(source)})")


@model("*.__arguments__")
def positional_arguments(source: Any) -> Any:
    """What `f(*source)` passes."""
    items = new_list(0)
    extend(items, source)
    return items
