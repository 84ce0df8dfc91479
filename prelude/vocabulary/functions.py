"""The vocabulary's functions. A model's first argument is the callee's own form, as in "check[int]"."""

from typing import Any

from hasten.vocabulary.portable.checking import require_form
from hasten.vocabulary.portable.scanning import line_as, read_ints, read_token, tokens_as, zeroed_buffer
from hasten.vocabulary.portable.zeros import unrefined

from ..primitives import (
    address_of,
    arguments_of,
    boxed,
    fallback,
    fallback_on_deep_copies,
    head_of,
    is_a,
    mentions,
    model,
    probe,
)


@model("hasten._directed")
def apply_directive(_form: str, directive: Any, target: Any, /) -> Any:
    """A value that has no object needs no note on it: `directives_of` would make it one."""
    if is_a(target, "object"):
        return fallback()
    if is_a(target, "known"):
        boxed(directive)(address_of(target))
    return target


@model("hasten.parallel.range.__value__")
def parallel_range() -> Any:
    return range


@model("hasten.i8", "hasten.i16", "hasten.i32", "hasten.i64")
@model("hasten.u8", "hasten.u16", "hasten.u32", "hasten.u64")
def int_of_width(_form: str, value: Any, /) -> int:
    return int(value)


@model("hasten.f16", "hasten.bf16", "hasten.f32", "hasten.f64")
def float_of_format(_form: str, value: Any, /) -> float:
    return float(value)


def probed_for(form: Any, value: Any) -> Any:
    """Nothing is taken on trust: an instance of a subclass stays an object."""
    plain: Any = unrefined(form)
    head = head_of(plain)
    if head == "int" or head == "width":
        return probe(value, "int")
    if head == "float" or head == "single":
        return probe(value, "float")
    return probe(value, head) if head == "bool" or head == "str" or head == "bytes" else value


@model("hasten.assume")
def assume_type(form: str, value: Any, /) -> Any:
    return probed_for(arguments_of(form)[0], value) if mentions(form, "[") else fallback()


@model("hasten.check")
def check_type(form: str, value: Any, /) -> Any:
    if mentions(form, "?") or not mentions(form, "["):
        fallback_on_deep_copies()
        return value
    wanted = arguments_of(form)[0]
    value = probed_for(wanted, value)
    if is_a(value, "object"):
        fallback_on_deep_copies()
        return value
    return require_form(wanted, value)


def is_builtin_form(form: str) -> bool:
    return mentions(form, "[") and not mentions(form, "@") and not mentions(form, "?")


@model("hasten.input")
def input_line(form: str, /) -> Any:
    return line_as(arguments_of(form)[0]) if is_builtin_form(form) else fallback()


@model("hasten.scan")
def scan_tokens(form: str, count: Any = ..., /) -> Any:
    return tokens_as(arguments_of(form)[0], count) if is_builtin_form(form) else fallback()


@model("hasten.buffer")
def make_buffer(form: str, count: Any, /) -> Any:
    return zeroed_buffer(arguments_of(form)[0], count) if is_builtin_form(form) else fallback()


@model("hasten.read_ints")
def read_ints_into(_form: str, buffer: Any, /) -> int:
    return read_ints(buffer)


@model("hasten.read_token")
def read_token_into(_form: str, buffer: Any, /) -> int:
    return read_token(buffer)
