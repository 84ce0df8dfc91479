"""`str`, `repr` and formats, of whatever showing.py can show."""

from typing import Any

from ..constants import NUMBERS
from ..counters import commonest_first, entry_items
from ..formatting import (
    are_all,
    concatenated,
    fits_braces,
    fits_percent,
    formatted_in_turn,
    interpolated,
)
from ..primitives import (
    fallback,
    fields,
    is_a,
    is_named,
    is_record,
    may_hold_itself,
    model,
    pack,
    tuple_length,
)
from ..showing import each_shown, format_of, repr_of, shown_items, str_of
from ..strings import matches_constant
from ..text_runtime import format_str
from .runtime import escaped_text


@model("standalone.builtins.str")
def str_of_anything(value: Any, /) -> Any:
    return str_of(value)


@model("standalone.builtins.repr")
def repr_of_anything(value: Any, /) -> Any:
    return repr_of(value)


@model("standalone.builtins.ascii")
def ascii_of_anything(value: Any, /) -> Any:
    return escaped_text(repr_of(value))


@model("standalone.builtins.format")
def format_anything(value: Any, spec: Any = None, /) -> Any:
    return format_of(value, spec) if is_a(spec, "none char str") else fallback()


@model("standalone.*.__field__")
def field_of_anything(value: Any, conversion: int, spec: Any) -> Any:
    if conversion == 0:
        return format_of(value, spec)
    text = (
        str_of(value)
        if conversion == ord("s")
        else repr_of(value)
        if conversion == ord("r")
        else ascii(value)
    )
    return text if spec is None else format_str(text, spec, False)


@model("standalone.str.__mod__")
def interpolate_anything(template: Any, given: Any) -> Any:
    values = given if is_a(given, "tuple") else pack(given)
    if (
        is_a(given, "object dict record")
        or are_all(values, "int float char str", 0)
        or not matches_constant(template, "^([^%]|%%|%-?[0-9]*s)*$")
        or not fits_percent(template, tuple_length(values))
    ):
        return fallback()
    return interpolated(template, each_shown(values, 0))


@model("standalone.str.format")
def fill_with_anything(template: Any, /, *values: Any) -> Any:
    if matches_constant(template, "^([^{}]|[{][}])*$") and fits_braces(
        template, tuple_length(values), False, 0
    ):
        return concatenated(formatted_in_turn(template, values, 0))
    return fallback()


def all_are_numbers(counter: Any) -> bool:
    """Only then can its entries be put in order."""
    for _, count in entry_items(counter):
        if not is_a(count, NUMBERS):
            return False
    return True


def repr_of_collection(value: Any) -> Any:
    """None unless it is one of those that only CPython shows elsewhere."""
    if is_named(value, "frozenset"):
        return "frozenset({" + shown_items(list(value)) + "})" if value else "frozenset()"
    if is_named(value, "deque") and not may_hold_itself(value):
        return f"deque([{shown_items(list(value))}]" + (
            ")" if value.limit is None else f", maxlen={value.limit})"
        )
    if is_named(value, "Counter") and all_are_numbers(value):
        entries = ", ".join([repr_of(key) + ": " + repr_of(count) for key, count in commonest_first(value)])
        return "Counter({" + entries + "})" if value else "Counter()"
    if is_record(value, "range"):
        start, end, step = fields(value)
        return f"range({start}, {end})" if step == 1 else f"range({start}, {end}, {step})"
    return None
