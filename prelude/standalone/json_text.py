"""`json.dumps`. A `style` is the packed indent, the two separators, `sort_keys` and `ensure_ascii`."""

from typing import Any

from ..arithmetic import is_finite
from ..constants import OPAQUE, TEXT
from ..dicts import dict_item
from ..formatting import SHOWABLE, shown
from ..instances import type_name
from ..long_tuples import append_each, contents, is_long_tuple
from ..primitives import (
    boxed,
    fallback,
    is_a,
    library_member,
    may_hold_itself,
    model,
    new_list,
    outline,
    pack,
    require,
    then_always,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import enter_repr, leave_repr
from .rejection import name_in_errors


@outline
def json_string(text: str, is_ascii: bool) -> str:
    result, start = '"', 0
    for at, char in enumerate(text):
        if char < " " or char in '"\\' or (is_ascii and char > "~"):
            short, code = '"\\\n\r\t\b\f'.find(char), ord(char)
            result += text[start:at]
            if code > 0xFFFF:
                result += f"\\u{0xD7C0 + (code >> 10):04x}"
                code = 0xDC00 | code & 0x3FF
            result += f"\\u{code:04x}" if short < 0 else "\\" + '"\\nrtbf'[short]
            start = at + 1
    return result + text[start:] + '"'


def json_scalar(value: Any) -> Any:
    if is_a(value, "float") and not is_finite(value):
        return "NaN" if value != value else "Infinity" if value > 0.0 else "-Infinity"
    return (
        shown(value)
        if is_a(value, "int float")
        else "null"
        if value is None
        else "true"
        if value
        else "false"
    )


def json_key(key: Any, style: Any) -> Any:
    if not is_a(key, SHOWABLE):
        raise TypeError(f"keys must be str, int, float, bool or None, not {name_in_errors(key)}")
    return json_string(key if is_a(key, TEXT) else json_scalar(key), style[4]) + style[2]


def json_between(brackets: str, parts: Any, style: Any, margin: str) -> Any:
    if not parts or style[0] is None:
        return brackets[0] + style[1].join(parts) + brackets[1]
    inner = margin + style[0]
    return brackets[0] + inner + (style[1] + inner).join(parts) + margin + brackets[1]


def json_members(container: Any, style: Any, margin: str) -> Any:
    inner = margin if style[0] is None else margin + style[0]
    if not is_a(container, "dict"):
        return json_between("[]", [json_value(item, style, inner) for item in container], style, margin)
    keys = sorted(container) if style[3] else list(container)
    parts = [json_key(key, style) + json_value(dict_item(container, key), style, inner) for key in keys]
    return json_between("{}", parts, style, margin)


def leave_json_container(container: Any, _style: Any, _margin: str) -> None:
    leave_repr(container)


@outline
def json_container(container: Any, style: Any, margin: str) -> Any:
    if not may_hold_itself(container):
        return json_members(container, style, margin)
    require(enter_repr(container), "ValueError", "Circular reference detected")
    return then_always(json_members, leave_json_container, container, style, margin)


def json_items(items: Any, style: Any, margin: str, start: int) -> Any:
    if start == tuple_length(items):
        return pack()
    return tuple_join(
        pack(json_value(tuple_at(items, start), style, margin)), json_items(items, style, margin, start + 1)
    )


def json_value(value: Any, style: Any, margin: str) -> Any:
    """`margin` is a line break and the indentation so far."""
    if is_a(value, SHOWABLE):
        return json_string(value, style[4]) if is_a(value, TEXT) else json_scalar(value)
    if is_a(value, "tuple"):
        parts = new_list(0)
        append_each(parts, json_items(value, style, margin if style[0] is None else margin + style[0], 0), 0)
        return json_between("[]", parts, style, margin)
    if is_a(value, "list") or is_long_tuple(value):
        return json_container(contents(value), style, margin)
    if is_a(value, "dict"):
        return json_container(value, style, margin)
    if is_a(value, OPAQUE):
        # Only CPython could tell which of those it is, so this has the program refused.
        return trust(boxed(library_member("json.dumps"))(value), "str")
    raise TypeError(f"Object of type {type_name(value)} is not JSON serializable")


@model("standalone.json.dumps")
def json_text_of(
    value: Any,
    /,
    *,
    indent: Any = None,
    separators: Any = None,
    sort_keys: Any = False,
    ensure_ascii: Any = True,
) -> Any:
    comma, colon = pack(", " if indent is None else ",", ": ") if separators is None else separators
    if not (is_a(indent, "none int char str") and is_a(comma, TEXT) and is_a(colon, TEXT)):
        return fallback()
    step = " " * indent if is_a(indent, "int") else indent
    return json_value(value, pack(step, comma, colon, bool(sort_keys), bool(ensure_ascii)), "\n")
