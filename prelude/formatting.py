"""Showing values: `str`, f-strings, `%`, `format` and `print`. The compiler parses constant templates."""

from typing import Any

from .constants import CALLABLE, TEXT
from .long_tuples import is_long_tuple
from .primitives import (
    constant_groups,
    fallback,
    fallback_on_deep_copies,
    is_a,
    is_named,
    joined,
    may_hold,
    may_hold_objects,
    model,
    pack,
    probe,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .showing import (
    each_shown,
    format_of,
    print_shown,
    repr_of,
    returned_format,
    returned_repr,
    returned_str,
    str_of,
)
from .strings import matches_constant
from .text_runtime import (
    float_to_str,
    format_float,
    format_int,
    format_str,
    int_to_str,
    print_float,
    print_int,
    print_str,
    standard_output,
)

SHOWABLE = "none bool int float char str"
# Beyond this many values, one call of CPython is much less code.
MOST_SHOWN = 12

# The text before the first field, the field's parts, and the text after it.
PERCENT_FIELD = "^([^%]*)(%[-+ #0]*[0-9]{0,4}(\\.[0-9]{0,4})?([diuxXoeEfFgGs%]))(.*)$"
BRACED_FIELD = "^([^{}]*)[{]([0-9]?)(:([^{}]*))?[}](.*)$"


def shown(value: Any) -> Any:
    """`str` of a value of a SHOWABLE kind."""
    if is_a(value, TEXT):
        return value
    if is_a(value, "int"):
        return int_to_str(value)
    if is_a(value, "float"):
        return float_to_str(value)
    return "None" if value is None else "True" if value else "False"


def formatted(value: Any, spec: Any, percent: bool) -> Any:
    """For an int, float or str."""
    if is_a(value, "int"):
        return format_int(value, spec, percent)
    return format_float(value, spec, percent) if is_a(value, "float") else format_str(value, spec, percent)


def text_of_any(value: Any, rest: Any) -> Any:
    result = fallback_on_deep_copies()
    # An object's `__str__` may return a subclass.
    return probe(result, "str") if is_a(value, "object") or may_hold_objects(rest) else trust(result, "str")


@model("builtins.str")
def builtin_str(value: Any = "", /, *rest: Any) -> Any:
    if tuple_length(rest) == 0 and may_hold(value, "struct"):
        return returned_str(value)
    return shown(value) if tuple_length(rest) == 0 and is_a(value, SHOWABLE) else text_of_any(value, rest)


@model("builtins.repr")
def builtin_repr(value: Any, /) -> Any:
    return returned_repr(value) if may_hold(value, "struct") else builtin_ascii(value)


@model("builtins.ascii")
def builtin_ascii(value: Any, /) -> Any:
    return shown(value) if is_a(value, "none bool int float") else text_of_any(value, pack())


@model("builtins.format")
def builtin_format(value: Any, spec: Any = ..., /) -> Any:
    if is_a(spec, "nothing") and is_a(value, SHOWABLE):
        return shown(value)
    if is_a(spec, TEXT) and is_a(value, "int float char str"):
        return formatted(value, spec, False)
    if may_hold(value, "struct") and is_a(spec, "nothing char str"):
        return returned_format(value, None if is_a(spec, "nothing") else spec)
    return text_of_any(value, pack(spec))


def digits_of(value: Any, spec: str) -> Any:
    return format_int(value, spec, False) if is_a(value, "int") else trust(fallback_on_deep_copies(), "str")


@model("builtins.hex")
def builtin_hex(value: Any, /) -> Any:
    return digits_of(value, "#x")


@model("builtins.oct")
def builtin_oct(value: Any, /) -> Any:
    return digits_of(value, "#o")


@model("builtins.bin")
def builtin_bin(value: Any, /) -> Any:
    return digits_of(value, "#b")


@model("*.__field__")
def formatted_field(value: Any, conversion: int, spec: Any) -> Any:
    """A field of an f-string. `conversion` is the code of its letter, or 0."""
    if may_hold(value, "struct") and is_a(spec, "none char str") and conversion != ord("a"):
        if conversion == 0:
            return returned_format(value, spec)
        text = repr_of(value) if conversion == ord("r") else str_of(value)
        return text if spec is None else format_str(text, spec, False)
    if not is_a(value, SHOWABLE) or not is_a(spec, "none char str"):
        return fallback()
    if is_a(value, TEXT) and conversion != 0 and conversion != ord("s"):
        return fallback()
    if spec is None:
        return shown(value)
    if conversion != 0:
        return format_str(shown(value), spec, False)
    return fallback() if is_a(value, "none bool") else formatted(value, spec, False)


def are_all(values: Any, kinds: str, start: int) -> bool:
    return start == tuple_length(values) or (
        is_a(tuple_at(values, start), kinds) and are_all(values, kinds, start + 1)
    )


def unless_empty(literal: Any) -> Any:
    return pack() if literal == "" else pack(literal)


def fits_percent(template: Any, count: int) -> bool:
    """True if it is a constant with only the usual conversions, and takes that many values."""
    groups = constant_groups(template, PERCENT_FIELD)
    if tuple_length(groups) == 0:
        return count == 0 and matches_constant(template, "^([^%]*)$")
    _, field, _, letter, rest = groups
    if letter == "%":
        return field == "%%" and fits_percent(rest, count)
    return fits_percent(rest, count - 1)


def suits_percent(template: Any, values: Any, index: int) -> bool:
    """True if each conversion takes its value's type. From 3.15 on, the error says which one does not."""
    groups = constant_groups(template, PERCENT_FIELD)
    if tuple_length(groups) == 0:
        return True
    _, _, _, letter, rest = groups
    if letter == "%":
        return suits_percent(rest, values, index)
    value = tuple_at(values, index)
    suits = letter == "s" or is_a(value, "int" if matches_constant(letter, "^([xXo])$") else "int float")
    return suits and suits_percent(rest, values, index + 1)


def percent_pieces(template: Any, values: Any, index: int) -> Any:
    groups = constant_groups(template, PERCENT_FIELD)
    if tuple_length(groups) == 0:
        return unless_empty(template)
    literal, field, _, letter, rest = groups
    if letter == "%":
        return tuple_join(unless_empty(literal), pack("%"), percent_pieces(rest, values, index))
    value = tuple_at(values, index)
    if letter == "s":
        piece = shown(value) if field == "%s" else format_str(shown(value), field, True)
    else:
        piece = formatted(value, field, True)
    return tuple_join(unless_empty(literal), pack(piece), percent_pieces(rest, values, index + 1))


def concatenated(pieces: Any) -> Any:
    return tuple_at(pieces, 0) if tuple_length(pieces) == 1 else joined(pieces)


def has_defaultdict(values: Any, start: int) -> bool:
    """A template can look a key up in it, and so change it."""
    return start < tuple_length(values) and (
        is_named(tuple_at(values, start), "defaultdict") or has_defaultdict(values, start + 1)
    )


def has_inner_dict(values: Any, start: int) -> bool:
    if start == tuple_length(values):
        return False
    value = tuple_at(values, start)
    return may_hold(value.entries if is_a(value, "dict") else value, "dict") or has_inner_dict(
        values, start + 1
    )


def filled_by_cpython(values: Any, may_subscript: bool = False) -> Any:
    may_change = has_defaultdict(values, 0) or (may_subscript and has_inner_dict(values, 0))
    result = fallback() if may_change else fallback_on_deep_copies()
    # `"%s" % x` is whatever `str(x)` gives, which for an object can be a subclass.
    return probe(result, "str") if may_hold_objects(values) else trust(result, "str")


def interpolated(template: Any, values: Any) -> Any:
    count = tuple_length(values)
    if (
        may_hold(values, "struct")
        and matches_constant(template, "^([^%]|%s)*$")
        and fits_percent(template, count)
    ):
        return interpolated(template, each_shown(values, 0))
    is_short = count <= MOST_SHOWN and matches_constant(template, "^([^%]*%){0,32}[^%]*$")
    is_plain = is_short and fits_percent(template, count) and are_all(values, "int float char str", 0)
    if is_plain and suits_percent(template, values, 0):
        return concatenated(percent_pieces(template, values, 0))
    return filled_by_cpython(values)


@model("str.__mod__")
def text_interpolated(template: Any, values: Any) -> Any:
    if is_long_tuple(values):
        return filled_by_cpython(pack(values))
    return interpolated(template, values) if is_a(values, "tuple") else interpolated(template, pack(values))


@model("bytes.__mod__")
def bytes_interpolated(_template: bytes, values: Any) -> Any:
    # An instance of a subclass of bytes gets to answer first.
    if is_a(values, "object") or is_named(values, "defaultdict"):
        return fallback()
    return trust(fallback_on_deep_copies(), "bytes")


def fits_braces(template: Any, count: int, numbered: bool, index: int) -> bool:
    """True if it is a constant whose fields are all numbered, or all not, and there is a value for each."""
    groups = constant_groups(template, BRACED_FIELD)
    if tuple_length(groups) == 0:
        return matches_constant(template, "^([^{}]*)$")
    _, number, _, _, rest = groups
    if number == "":
        return not numbered and index < count and fits_braces(rest, count, numbered, index + 1)
    return (
        numbered
        and index < MOST_SHOWN
        and ord(number) - ord("0") < count
        and fits_braces(rest, count, numbered, index + 1)
    )


def braced_pieces(template: Any, values: Any, index: int) -> Any:
    groups = constant_groups(template, BRACED_FIELD)
    if tuple_length(groups) == 0:
        return unless_empty(template)
    literal, number, _, spec, rest = groups
    value = tuple_at(values, index if number == "" else ord(number) - ord("0"))
    piece = shown(value) if spec == "" else formatted(value, spec, False)
    return tuple_join(unless_empty(literal), pack(piece), braced_pieces(rest, values, index + 1))


def formatted_in_turn(template: Any, values: Any, index: int) -> Any:
    groups = constant_groups(template, BRACED_FIELD)
    if tuple_length(groups) == 0:
        return pack(template)
    piece = format_of(tuple_at(values, index), None)
    return tuple_join(pack(groups[0], piece), formatted_in_turn(groups[4], values, index + 1))


@model("str.format")
def text_format(template: Any, /, *values: Any, **named: Any) -> Any:
    count = tuple_length(values)
    fits = count <= MOST_SHOWN and (
        fits_braces(template, count, False, 0) or fits_braces(template, count, True, 0)
    )
    if fits and may_hold(values, "struct") and matches_constant(template, "^([^{}]|[{][}])*$"):
        return concatenated(formatted_in_turn(template, values, 0))
    if fits and count == tuple_length(values) and are_all(values, "int float char str", 0):
        return concatenated(braced_pieces(template, values, 0))
    return filled_by_cpython(tuple_join(values, named), not matches_constant(template, "^([^[]*)$"))


def print_each(file: Any, values: Any, index: int, separator: Any, end: Any) -> None:
    value = tuple_at(values, index)
    is_last = index + 1 == tuple_length(values)
    after = end if is_last else separator
    if is_a(value, "int"):
        print_int(file, value, after)
    elif is_a(value, "float"):
        print_float(file, value, after)
    else:
        print_str(file, shown(value), after)
    if not is_last:
        print_each(file, values, index + 1, separator, end)


@model("builtins.print")
def builtin_print(
    *values: Any, sep: Any = " ", end: Any = "\n", file: Any = None, flush: Any = False
) -> None:
    usual = is_a(file, "none") and is_a(flush, "bool") and not flush and tuple_length(values) <= MOST_SHOWN
    if may_hold(values, "struct") and is_a(sep, TEXT) and is_a(end, TEXT):
        print_shown(values, 0, sep, end, file, flush)
    elif not (usual and is_a(sep, TEXT) and is_a(end, TEXT) and are_all(values, SHOWABLE, 0)):
        fallback_on_deep_copies()
    elif tuple_length(values) == 0:
        print_str(standard_output(), end, None)
    else:
        print_each(standard_output(), values, 0, sep, end)


@model("json.dumps")
def json_dumps(_value: Any, /, **options: Any) -> Any:
    # A hook among the options could keep or change what it is shown.
    if may_hold(options, CALLABLE):
        return fallback()
    return trust(fallback_on_deep_copies(), "str")
