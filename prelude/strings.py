"""str and bytes. They are CPython's own objects, read in place. CPython makes most new ones."""

from typing import Any

from .constants import BYTES, LONGEST, TEXT
from .list_changes import append
from .lists import element
from .primitives import (
    char_to_int,
    fail,
    fallback,
    fallback_on_deep_copies,
    in_loop,
    int_to_char,
    is_a,
    may_hold_objects,
    model,
    new_list,
    probe,
    rarely,
    rising,
    trust,
)
from .runtime import bytes_length, str_append, str_at, str_has_char, str_length
from .subscripts import is_index, place


@model("str.__len__", "bytes.__len__")
def text_length(text: Any, /) -> int:
    if is_a(text, "char"):
        return 1
    return str_length(text) if is_a(text, "str") else bytes_length(text)


def code_point_at(text: Any, index: int) -> int:
    return char_to_int(text) if is_a(text, "char") else str_at(text, index)


@model("str.__getitem__", "bytes.__getitem__")
def text_item(text: Any, index: Any) -> Any:
    if not is_index(index):
        return same_kind(text, fallback())
    message = "index out of range" if is_a(text, "bytes") else "string index out of range"
    return element(text, place(index, len(text), message))


def same_kind(text: Any, result: Any) -> Any:
    return trust(result, "bytes" if is_a(text, "bytes") else "str")


@model("str.__getslice__", "bytes.__getslice__")
def text_slice(text: Any, _start: Any, _end: Any, _step: Any) -> Any:
    return same_kind(text, fallback())


@model("str.__add__")
def text_concatenate(text: Any, more: Any) -> Any:
    if in_loop():
        more = probe(more, "str")
    return str_append(text, more) if is_a(more, TEXT) else fallback()


@model("bytes.__add__")
def bytes_concatenate(_data: bytes, more: Any) -> Any:
    return trust(fallback_on_deep_copies(), "bytes") if is_a(more, BYTES) else fallback()


@model("str.__mul__", "bytes.__mul__")
def text_repeated(text: Any, count: Any) -> Any:
    return same_kind(text, fallback()) if is_a(count, "bool int") else fallback()


@model("str.__mod__")
def text_interpolated(_text: Any, values: Any) -> Any:
    result = fallback_on_deep_copies()
    # `"%s" % x` is whatever `str(x)` gives, which for an object can be a subclass.
    return probe(result, "str") if may_hold_objects(values) else trust(result, "str")


@model("str.__contains__")
def text_contains(text: Any, part: Any) -> Any:
    if not is_a(part, "char"):
        return fallback_on_deep_copies()
    return text == part if is_a(text, "char") else str_has_char(text, char_to_int(part))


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


@model("str.join")
def text_join(separator: Any, parts: Any, /) -> Any:
    if is_a(parts, "record"):
        return separator.join(list(parts))
    return trust(fallback_on_deep_copies(), "str")


@model("str.format")
def text_format(_template: Any, /, *values: Any, **named: Any) -> Any:
    result = fallback_on_deep_copies()
    return (
        probe(result, "str") if may_hold_objects(values) or may_hold_objects(named) else trust(result, "str")
    )


@model("str.lower", "str.upper", "str.title", "str.capitalize", "str.swapcase", "str.casefold")
@model("str.strip", "str.lstrip", "str.rstrip", "str.replace", "str.removeprefix", "str.removesuffix")
@model("str.center", "str.ljust", "str.rjust", "str.zfill")
@model("bytes.lower", "bytes.upper", "bytes.strip", "bytes.lstrip", "bytes.rstrip", "bytes.replace")
def method_giving_text(text: Any, /, *_arguments: Any) -> Any:
    return same_kind(text, fallback_on_deep_copies())


@model("str.startswith", "str.endswith", "str.isascii", "bytes.startswith", "bytes.endswith")
@model("bytearray.startswith", "bytearray.endswith")
def method_giving_bool(_text: Any, /, *_arguments: Any) -> Any:
    return trust(fallback_on_deep_copies(), "bool")


@model("str.find", "str.rfind", "str.index", "str.rindex", "str.count", "bytes.rfind", "bytearray.rfind")
def method_giving_position(_text: Any, /, *_arguments: Any) -> int:
    return rising(trust(fallback_on_deep_copies(), "int"), -1, LONGEST)


@model("str.split", "str.rsplit", "str.splitlines", "bytes.split", "bytes.splitlines")
def method_giving_texts(text: Any, /, *_arguments: Any, **_named: Any) -> Any:
    parts = new_list(0)
    for part in fallback_on_deep_copies():
        append(parts, same_kind(text, part))
    return parts


@model("str.partition", "str.rpartition")
def method_giving_three_texts(_text: Any, separator: Any, /) -> Any:
    if not is_a(separator, TEXT):
        return fallback()
    head, middle, tail = fallback()
    return trust(head, "str"), trust(middle, "str"), trust(tail, "str")


@model("str.encode")
def text_encode(_text: Any, /) -> Any:
    return trust(fallback(), "bytes")
