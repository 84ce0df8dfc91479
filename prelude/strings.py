"""The operators of str and bytes. They are CPython's own objects, which the runtime reads and makes."""

from typing import Any

from .constants import LONGEST, TEXT
from .lists import element, repeat_count
from .primitives import (
    char_to_int,
    constant_groups,
    fail,
    fallback,
    fallback_on_deep_copies,
    in_loop,
    int_to_char,
    is_a,
    model,
    probe,
    rarely,
    rising,
    trust,
    tuple_at,
    tuple_length,
)
from .runtime import bytes_from_list, bytes_length, str_append, str_at, str_has_char, str_length
from .searching import sequence_contains
from .subscripts import is_index, place, slice_bounds, slice_span
from .text_runtime import bytes_append, text_find, text_repeat, text_slice, text_stepped


@model("str.__len__", "bytes.__len__")
def text_length(text: Any, /) -> int:
    if is_a(text, "char"):
        return 1
    return str_length(text) if is_a(text, "str") else bytes_length(text)


def code_point_at(text: Any, index: int) -> int:
    return char_to_int(text) if is_a(text, "char") else str_at(text, index)


def same_kind(text: Any, result: Any) -> Any:
    return trust(result, "bytes" if is_a(text, "bytes") else "str")


def is_same_kind(text: Any, other: Any) -> bool:
    return is_a(other, "bytes") if is_a(text, "bytes") else is_a(other, TEXT)


def text_between(text: Any, start: int, end: int) -> Any:
    """The positions are in bounds."""
    return same_kind(text, text_slice(text, start, end))


@model("str.__getitem__", "bytes.__getitem__")
def text_item(text: Any, index: Any) -> Any:
    if not is_index(index):
        return same_kind(text, fallback())
    message = "index out of range" if is_a(text, "bytes") else "string index out of range"
    return element(text, place(index, len(text), message))


@model("str.__getslice__", "bytes.__getslice__")
def text_sliced(text: Any, start: Any, end: Any, step: Any) -> Any:
    if step is None:
        first, last, _ = slice_bounds(len(text), start, end, None)
        return text_between(text, first, last)
    first, stride, count = slice_span(len(text), start, end, step)
    return same_kind(text, text_stepped(text, first, stride, count))


@model("str.__add__")
def text_concatenate(text: Any, more: Any) -> Any:
    if in_loop():
        more = probe(more, "str")
    return str_append(text, more) if is_a(more, TEXT) else fallback()


@model("bytes.__add__")
def bytes_concatenate(data: bytes, more: Any) -> Any:
    if is_a(more, "bytes"):
        return bytes_append(data, more)
    return bytes_append(data, bytes_from_list(more)) if is_a(more, "bytearray") else fallback()


@model("str.__mul__", "bytes.__mul__")
def text_repeated(text: Any, count: Any) -> Any:
    count = probe(count, "int")
    return same_kind(text, text_repeat(text, repeat_count(count))) if is_a(count, "bool int") else fallback()


def matches_constant(text: Any, pattern: str) -> bool:
    """The pattern has a group."""
    return tuple_length(constant_groups(text, pattern)) != 0


def is_among_characters(code: int, text: Any) -> bool:
    """For a constant of printable ASCII. LLVM makes a test of one bit out of the comparisons."""
    groups = constant_groups(text, "^(.)(.*)$")
    if tuple_length(groups) == 0:
        return False
    return (code == ord(tuple_at(groups, 0))) | is_among_characters(code, tuple_at(groups, 1))


@model("str.__contains__", "bytes.__contains__")
def text_contains(text: Any, part: Any) -> Any:
    if is_a(text, TEXT) and is_a(part, "char"):
        if is_a(text, "char"):
            return text == part
        if matches_constant(text, "^([\t\n\r -~]{1,12})$"):
            return is_among_characters(char_to_int(part), text)
        return str_has_char(text, char_to_int(part))
    if is_same_kind(text, part):
        return text_find(text, part, 0, LONGEST) >= 0
    return sequence_contains(text, part) if is_a(text, "bytes") else fallback_on_deep_copies()


@model("builtins.ord")
def builtin_ord(char: Any, /) -> int:
    if is_a(char, TEXT) and not rarely(len(char) != 1):
        return code_point_at(char, 0)
    return rising(trust(fallback_on_deep_copies(), "int"), 0, 0x10FFFF)


@model("builtins.chr")
def builtin_chr(code_point: Any, /) -> Any:
    if not is_a(code_point, "int"):
        return trust(fallback(), "char")
    if rarely(code_point < 0) or rarely(code_point > 0x10FFFF):
        fail()
    return int_to_char(code_point)
