"""`%` on text, with a template that is read as the program runs."""

from typing import Any

from ..arithmetic import integer
from ..constants import BYTES, TEXT
from ..formatting import MOST_SHOWN, concatenated, fits_percent, percent_pieces
from ..long_tuples import contents, is_any_tuple
from ..primitives import (
    apply,
    class_has,
    has_method,
    is_a,
    is_named,
    is_record,
    load,
    model,
    nothing,
    outline,
    pack,
    probe,
    python_version,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
)
from ..ranges import as_index
from ..reductions import fits_long
from ..showing import each_shown, repr_of, str_of
from ..string_constants import ASCII_DIGITS
from ..strings import matches_constant
from ..text_runtime import CODEC_LATIN1, format_float, format_int, format_str, str_encode
from .percent_errors import (
    blamed,
    percent_type_name,
    raise_not_a_number,
    raise_not_one_character,
    raise_percent_type,
    raise_template_error,
    raise_unknown_conversion,
    raise_unused_values,
    require_percent_value,
)
from .rejection import wording
from .runtime import escaped_text, name_of_type, object_as_real, plain_object
from .text_methods import narrowed_like, widened_text


def with_item(values: Any, index: int, function: Any, arguments: Any, start: int = 0) -> Any:
    """Calls the function with an item and the packed arguments. A tuple's items never share a variable."""
    if not is_a(values, "tuple"):
        return apply(function, tuple_join(pack(load(values, index)), arguments))
    if start == tuple_length(values):
        return unreachable()
    if index == start:
        return apply(function, tuple_join(pack(tuple_at(values, start)), arguments))
    return with_item(values, index, function, arguments, start + 1)


def percent_character(value: Any, culprit: str, of_bytes: bool) -> Any:
    if is_a(value, "bool int"):
        if not 0 <= value < (256 if of_bytes else 0x110000):
            raise OverflowError(blamed(wording("b'%c' % -1" if of_bytes else "'%c' % -1"), culprit))
        return chr(integer(value))
    if not is_a(value, BYTES if of_bytes else TEXT):
        raise_percent_type("b'%c' % None" if of_bytes else "'%c' % None", value, culprit)
    if len(value) != 1:
        raise_not_one_character(value, culprit)
    return widened_text(value)


def percent_number(value: Any, spec: str, letter: str, culprit: str, of_bytes: bool) -> Any:
    if is_a(value, "struct"):
        if letter in "eEfFgG" and has_method(value, "__float__"):
            return format_float(float(value), spec, True)
        if letter in "diu" and has_method(value, "__int__"):
            return format_int(int(value), spec, True)
        if has_method(value, "__index__"):
            return format_int(as_index(value), spec, True)
    if is_a(value, "bool int"):
        return format_int(integer(value), spec, True)
    if is_a(value, "float") and letter not in "oxX":
        return format_float(value, spec, True)
    if is_a(value, "object"):
        return percent_object(value, spec, letter, culprit, of_bytes)
    raise_not_a_number(value, letter, culprit, of_bytes)


def percent_object(value: Any, spec: str, letter: str, culprit: str, of_bytes: bool) -> Any:
    """An exception's argument, or a NaN that the program spells out."""
    value = plain_object(value)
    name = name_of_type(value)
    if name == "float":
        return percent_number(object_as_real(value), spec, letter, culprit, of_bytes)
    if name == "int" or name == "bool":
        return format_int(trust(value, "int") if name == "int" else int(object_as_real(value)), spec, True)
    raise_not_a_number(value, letter, culprit, of_bytes)


@outline
def percent_field(value: Any, head: str, precision: str, letter: str, culprit: str, of_bytes: bool) -> Any:
    """`head` goes as far as the width."""
    if letter == "c":
        return format_str(percent_character(probe(value, "int str"), culprit, of_bytes), head + "s", True)
    if letter not in "sbra":
        return percent_number(value, head + precision + letter, letter, culprit, of_bytes)
    if letter in "ra":
        text = repr_of(value)
        text = escaped_text(text) if of_bytes or letter == "a" else text
    elif not of_bytes:
        text = str_of(value)
    elif is_a(value, BYTES):
        text = widened_text(value)
    else:
        raise_percent_type("b'%s' % None", value, culprit)
    return format_str(text, head + precision + "s", True)


def starred_size(value: Any, is_precision: bool, culprit: str) -> str:
    """As it would be written."""
    if not is_a(value, "bool int"):
        message = wording("'%*d' % (None, 0)").replace(" 1:", culprit + ":")
        raise TypeError(message.replace("NoneType", percent_type_name(value)))
    if not (-(2**31) <= value < 2**31 if is_precision else fits_long(value)):
        message = wording("'%.*d' % (2**64, 0)") if is_precision else wording("'%*d' % (2**64, 0)")
        raise OverflowError(message.replace(" 1:", culprit + ":"))
    return str(integer(value)) if value > 0 or (value < 0 and not is_precision) else ""


def run_end(template: str, start: int, characters: str) -> int:
    while start < len(template) and template[start] in characters:
        start += 1
    return start


def key_end(template: str, start: int) -> int:
    """The position after the parenthesis that closes the one at `start`."""
    depth = 0
    for at in range(start, len(template)):
        depth += (template[at] == "(") - (template[at] == ")")
        if depth == 0:
            return at + 1
    raise_template_error("'%(' % {}", start - 1)


def is_percent_mapping(given: Any, of_bytes: bool) -> bool:
    """Anything that takes a subscript may have its keys looked up, and need not be used."""
    if is_a(given, "struct"):
        return class_has(given, "__getitem__")
    return (
        is_a(given, "list dict")
        or is_record(given, "range")
        or is_named(given, "array")
        or (is_a(given, BYTES) and not of_bytes)
    )


def culprit_at(given: Any, index: int) -> str:
    return f" {index + 1}" if python_version() >= 315 and is_any_tuple(given) else ""


@outline
def percent_formatted(template: str, given: Any, of_bytes: bool) -> str:
    values = contents(given) if is_any_tuple(given) else pack(given)
    result, at, used, has_keys = "", 0, 0, False
    while (start := template.find("%", at)) >= 0:
        result += template[at:start]
        at = start + 1
        if template.startswith("%", at):
            result, at = result + "%", at + 1
            continue
        found = nothing()
        if template.startswith("(", at):
            if not is_percent_mapping(given, of_bytes):
                raise_percent_type("'%(a)s' % None", given, "")
            at = key_end(template, at)
            key = narrowed_like(b"" if of_bytes else "", template[start + 2 : at - 1])
            found = pack(given[key], f" {key!r}" if python_version() >= 315 else "")
            used, has_keys = len(values), True
        elif python_version() >= 315 and has_keys:
            raise ValueError(f"format requires a parenthesised mapping key at position {start}")
        first, at = at, run_end(template, at, "-+ #0")
        head, precision = "%" + template[first:at], ""
        # The width, and then the precision.
        for is_precision in (False, True):
            if is_precision and not template.startswith(".", at):
                break
            first = at + is_precision
            at = run_end(template, first, ASCII_DIGITS)
            size = template[first:at]
            if size == "" and template.startswith("*", at):
                if python_version() >= 315 and has_keys:
                    raise_template_error("'%(a)*s' % {'a': 0}", start)
                require_percent_value(used + (python_version() >= 315) < len(values), len(values))
                size = with_item(values, used, starred_size, pack(is_precision, culprit_at(given, used)))
                at, used = at + 1, used + 1
            head, precision = pack(head, "." + size) if is_precision else pack(head + size, "")
        at += template.startswith(("h", "l", "L"), at)
        if at == len(template):
            raise_template_error("'%' % 0", start)
        require_percent_value(used < len(values) or not is_a(found, "nothing"), len(values))
        letter = template[at]
        if letter not in "sradiuoxXeEfFgGc" and not (of_bytes and letter == "b"):
            raise_unknown_conversion(letter, start, at, of_bytes)
        if is_a(found, "nothing"):
            result += with_item(
                values, used, percent_field, pack(head, precision, letter, culprit_at(given, used), of_bytes)
            )
            used += 1
        else:
            result += percent_field(found[0], head, precision, letter, found[1], of_bytes)
        at += 1
    if used != len(values) and not is_percent_mapping(given, of_bytes):
        raise_unused_values(used, len(values), of_bytes)
    return result + template[at:]


@model("standalone.str.__mod__")
def interpolate_anything(template: Any, given: Any) -> Any:
    values = given if is_a(given, "tuple") else pack(given)
    is_simple = matches_constant(template, "^([^%]|%%|%-?[0-9]{0,4}s)*$") and not is_a(given, "dict record")
    if is_simple and tuple_length(values) <= MOST_SHOWN and fits_percent(template, tuple_length(values)):
        return concatenated(percent_pieces(template, each_shown(values, 0), 0))
    return percent_formatted(template, given, False)


@model("standalone.bytes.__mod__")
def interpolate_bytes(template: Any, given: Any) -> Any:
    return str_encode(percent_formatted(widened_text(template), given, True), CODEC_LATIN1)


@model("bytearray.__mod__")
def interpolate_bytearray(template: Any, given: Any) -> Any:
    return bytearray(interpolate_bytes(template, given))
