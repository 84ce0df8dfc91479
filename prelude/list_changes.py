"""Changing lists and bytearrays in place."""

from typing import Any

from .complex_numbers import is_complex
from .constants import BYTES, SEQUENCES, TEXT
from .lists import append_run, repeat_count
from .long_tuples import contents
from .primitives import (
    fail,
    fallback,
    init,
    is_a,
    is_record,
    is_standalone,
    length,
    load,
    model,
    move,
    position,
    rarely,
    require,
    reserve,
    set_length,
    store,
    take,
)
from .ranges import as_index
from .runtime import list_repeat
from .subscripts import clamped, is_index, place, slice_span, subscript


def storable(items: Any, value: Any) -> Any:
    if is_a(items, "list"):
        return value
    byte = as_index(value)
    require(byte >= 0, "ValueError", "byte must be in range(0, 256)")
    require(byte <= 255, "ValueError", "byte must be in range(0, 256)")
    return byte


def assigned_place(items: Any, index: Any) -> int:
    message = "list assignment index out of range" if is_a(items, "list") else "bytearray index out of range"
    return place(index, length(items), message)


@model("list.__setitem__", "bytearray.__setitem__")
def set_list_item(items: Any, index: Any, value: Any) -> None:
    if is_index(index):
        index = subscript(index)
        value = storable(items, value)
        store(items, assigned_place(items, index), value)
    elif is_a(index, "object") and not is_a(value, "none bool int float"):
        # The object may be a slice, and the value its new elements.
        fallback()
    else:
        fail()


@model("list.append", "bytearray.append", "list.__display_append__")
def append(items: Any, value: Any, /) -> None:
    value = storable(items, value)
    size = length(items)
    reserve(items, size + 1)
    init(items, size, value)
    set_length(items, size + 1)


@model("list.extend")
def extend(items: Any, source: Any, /) -> None:
    source = contents(source)
    if is_a(source, "list bytearray"):
        append_run(items, source, 0, 1, len(source))
        return
    if is_record(source, "range"):
        size = len(source)
        reserve(items, min(length(items) + size, 2**62))
    for value in source:
        append(items, value)


@model("bytearray.extend")
def extend_bytearray(items: Any, source: Any, /) -> None:
    if is_a(source, BYTES):
        append_run(items, source, 0, 1, len(source))
    elif is_a(source, "tuple record list") and not is_complex(source):
        # Nothing is added unless every value is a byte.
        checked = bytearray(source)
        append_run(items, checked, 0, 1, length(checked))
    else:
        fallback()


@model("list.__display_extend__")
def extend_display(items: Any, source: Any) -> None:
    if is_a(source, "none bool int float object known") or is_complex(source):
        fallback()
    else:
        extend(items, source)


@model("list.__iadd__")
def list_add_in_place(items: Any, source: Any) -> Any:
    # An object's `__radd__` goes first.
    if is_a(source, "object"):
        return fallback()
    extend(items, source)
    return items


@model("bytearray.__iadd__")
def bytearray_add_in_place(items: Any, source: Any) -> Any:
    if not is_a(source, BYTES):
        return fallback()
    if rarely(source is items):
        require(length(items) == 0, "BufferError", "Existing exports of data: object cannot be re-sized")
    extend_bytearray(items, source)
    return items


@model("list.__imul__", "bytearray.__imul__")
def list_repeat_in_place(items: Any, count: Any) -> Any:
    if not is_a(count, "bool int"):
        return fallback()
    n = repeat_count(count)
    if n > 0:
        list_repeat(items, n)
    else:
        clear(items)
    return items


def remove_at(items: Any, index: int) -> Any:
    value = take(items, index)
    size = length(items) - 1
    if index != size:
        move(items, index, index + 1, size - index)
    set_length(items, size)
    return value


def small_index(index: Any) -> Any:
    """An argument of a method, which has to fit a C integer."""
    n = as_index(index)
    if rarely(n >= 2**63) or rarely(n < -(2**63)):
        require(not is_standalone(), "OverflowError", "Python int too large to convert to C ssize_t")
        fail()
    return n


@model("list.pop", "bytearray.pop")
def pop(items: Any, index: Any = ..., /) -> Any:
    n = -1 if is_a(index, "nothing") else small_index(index)
    size = length(items)
    require(
        size > 0, "IndexError", "pop from empty list" if is_a(items, "list") else "pop from empty bytearray"
    )
    return remove_at(items, position(n, size, "pop index out of range"))


@model("list.__delitem__", "bytearray.__delitem__")
def delete_list_item(items: Any, index: Any) -> None:
    if is_a(index, "bool int"):
        remove_at(items, assigned_place(items, index))
    else:
        fallback()


@model("list.insert", "bytearray.insert")
def insert(items: Any, index: Any, value: Any, /) -> None:
    size = length(items)
    at = clamped(small_index(index), size, 0, size)
    value = storable(items, value)
    reserve(items, size + 1)
    move(items, at + 1, at, size - at)
    init(items, at, value)
    set_length(items, size + 1)


def resize_run(items: Any, first: int, count: int, new_count: int) -> None:
    """Drops `count` elements, last first as CPython does, and leaves `new_count` empty slots there."""
    size = length(items)
    reserve(items, size - count + new_count)
    for k in range(count):
        take(items, first + count - 1 - k)
    move(items, first + new_count, first + count, size - first - count)
    set_length(items, size - count + new_count)


@model("list.clear", "bytearray.clear")
def clear(items: Any, /) -> None:
    resize_run(items, 0, length(items), 0)


def remove_every(items: Any, first: int, stride: int, count: int) -> None:
    """Drops the elements of an extended slice, from the lowest index up."""
    if stride < 0:
        first, stride = first + (count - 1) * stride, -stride
    size = length(items)
    for k in range(count):
        at = first + k * stride
        take(items, at)
        move(items, at - k, at + 1, stride - 1 if k < count - 1 else size - at - 1)
    set_length(items, size - count)


@model("list.__delslice__", "bytearray.__delslice__")
def delete_list_slice(items: Any, start: Any, end: Any, step: Any) -> None:
    first, stride, count = slice_span(length(items), start, end, step)
    if stride == 1:
        resize_run(items, first, count, 0)
    else:
        remove_every(items, first, stride, count)


@model("list.__setslice__", "bytearray.__setslice__")
def set_list_slice(items: Any, start: Any, end: Any, step: Any, source: Any) -> None:
    source = contents(source)
    # The error for a slice of the wrong size needs the source again, so that cannot be an iterator.
    if not (is_a(source, SEQUENCES) or is_record(source, "range")) or (
        is_a(items, "bytearray") and is_a(source, TEXT)
    ):
        fallback()
        return
    first, stride, count = slice_span(length(items), start, end, step)
    # A copy, since the source may be the list itself.
    new = list(source) if is_a(items, "list") else bytearray(source)
    if not replace_span(items, first, stride, count, new):
        fail()


def replace_span(items: Any, first: int, stride: int, count: int, new: Any) -> bool:
    """False if the slice is an extended one of another size."""
    if stride == 1:
        resize_run(items, first, count, length(new))
        for k in range(length(new)):
            init(items, first + k, load(new, k))
    elif not rarely(length(new) != count):
        for k in range(count):
            store(items, first + k * stride, load(new, k))
    elif is_a(items, "bytearray") and length(new) == 0:
        # Assigning no bytes to an extended slice deletes it.
        remove_every(items, first, stride, count)
    else:
        return False
    return True


@model("list.reverse", "bytearray.reverse")
def reverse_in_place(items: Any, /) -> None:
    last = length(items) - 1
    for i in range(length(items) // 2):
        front, back = take(items, i), take(items, last - i)
        init(items, i, back)
        init(items, last - i, front)
