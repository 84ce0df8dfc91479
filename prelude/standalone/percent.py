"""`%` on text, with a template that is read as the program runs."""

from typing import Any

from ..arithmetic import integer
from ..constants import BYTES, TEXT
from ..formatting import MOST_SHOWN, concatenated, fits_percent, percent_pieces
from ..iterator_tools import size_argument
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
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
)
from ..ranges import as_index
from ..showing import each_shown, repr_of, str_of
from ..string_constants import ASCII_DIGITS
from ..strings import matches_constant
from ..text_runtime import CODEC_LATIN1, format_float, format_int, format_str, str_encode
from .rejection import name_in_errors, raise_as, raise_as_for_none, require_as, wording
from .runtime import escaped_text
from .text_methods import widened_text


def with_item(values: Any, index: int, function: Any, arguments: Any, start: int = 0) -> Any:
    """Calls the function with an item and the packed arguments. A tuple's items never share a variable."""
    if not is_a(values, "tuple"):
        return apply(function, tuple_join(pack(load(values, index)), arguments))
    if start == tuple_length(values):
        return unreachable()
    if index == start:
        return apply(function, tuple_join(pack(tuple_at(values, start)), arguments))
    return with_item(values, index, function, arguments, start + 1)


def percent_character(value: Any, of_bytes: bool) -> Any:
    if is_a(value, "bool int"):
        require_as(0 <= value < (256 if of_bytes else 0x110000), "b'%c' % -1" if of_bytes else "'%c' % -1")
        return chr(integer(value))
    if not is_a(value, BYTES if of_bytes else TEXT):
        raise_as_for_none("b'%c' % None" if of_bytes else "'%c' % None", value)
    if len(value) != 1:
        message = wording("b'%c' % (b'@' * 77)" if of_bytes else "'%c' % ('@' * 77)")
        raise TypeError(message.replace("77", str(len(value))))
    return widened_text(value)


def percent_number(value: Any, spec: str, letter: str, of_bytes: bool) -> Any:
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
    if letter in "eEfFgG":
        raise_as_for_none("b'%f' % None" if of_bytes else "'%f' % None", value)
    message = wording("'%x' % None") if letter in "oxX" else wording("'%d' % None").replace("%d", "%x")
    shown_letter = "d" if of_bytes and letter == "i" else letter
    raise TypeError(message.replace("%x", "%" + shown_letter).replace("NoneType", name_in_errors(value)))


@outline
def percent_field(value: Any, head: str, precision: str, letter: str, of_bytes: bool) -> Any:
    """`head` goes as far as the width."""
    if letter == "c":
        return format_str(percent_character(value, of_bytes), head + "s", True)
    if letter not in "sbra":
        return percent_number(value, head + precision + letter, letter, of_bytes)
    if letter in "ra":
        text = repr_of(value)
        text = escaped_text(text) if of_bytes or letter == "a" else text
    elif not of_bytes:
        text = str_of(value)
    elif is_a(value, BYTES):
        text = widened_text(value)
    else:
        raise_as_for_none("b'%s' % None", value)
    return format_str(text, head + precision + "s", True)


def starred_size(value: Any, is_precision: bool) -> Any:
    if not is_a(value, "bool int"):
        raise_as("'%*d' % (None, 0)")
    require_as(not is_precision or -(2**31) <= value < 2**31, "'%.*d' % (2**31, 0)")
    return size_argument(value)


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
    raise_as("'%(' % {}")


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


@outline
def percent_formatted(template: str, given: Any, of_bytes: bool) -> str:
    values = contents(given) if is_any_tuple(given) else pack(given)
    result, at, used = "", 0, 0
    while (start := template.find("%", at)) >= 0:
        result += template[at:start]
        at = start + 1
        if template.startswith("%", at):
            result, at = result + "%", at + 1
            continue
        found = nothing()
        if template.startswith("(", at):
            if not is_percent_mapping(given, of_bytes):
                raise_as("'%(a)s' % 0")
            at = key_end(template, at)
            key = template[start + 2 : at - 1]
            found, used = pack(given[str_encode(key, CODEC_LATIN1) if of_bytes else key]), len(values)
        start, at = at, run_end(template, at, "-+ #0")
        head, precision = "%" + template[start:at], ""
        # The width, and then the precision.
        for is_precision in (False, True):
            if is_precision and not template.startswith(".", at):
                break
            start = at + is_precision
            at = run_end(template, start, ASCII_DIGITS)
            size = template[start:at]
            if size == "" and template.startswith("*", at):
                require_as(used < len(values), "'%s' % ()")
                number = with_item(values, used, starred_size, pack(is_precision))
                size, at, used = (
                    str(max(number, 0) if is_precision else number) if number else "",
                    at + 1,
                    used + 1,
                )
            head, precision = pack(head, "." + size) if is_precision else pack(head + size, "")
        at += template.startswith(("h", "l", "L"), at)
        require_as(at < len(template), "'%' % ()")
        require_as(used < len(values) or not is_a(found, "nothing"), "'%s' % ()")
        letter = template[at]
        if letter not in "sradiuoxXeEfFgGc" and not (of_bytes and letter == "b"):
            shown_letter = letter if of_bytes or "\x1f" <= letter <= "~" else "?"
            raise ValueError(
                f"unsupported format character '{shown_letter}' ({ord(letter):#x}) at index {at}"
            )
        if is_a(found, "nothing"):
            result += with_item(values, used, percent_field, pack(head, precision, letter, of_bytes))
            used += 1
        else:
            result += percent_field(found[0], head, precision, letter, of_bytes)
        at += 1
    require_as(
        used == len(values) or is_percent_mapping(given, of_bytes), "b'' % 0" if of_bytes else "'' % 0"
    )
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
