"""`check`. A flaw is the path to a part of the value and what is wrong there, as in "[2].x: expected int"."""

from __future__ import annotations

from typing import Any

from ..primitives import (
    Form,
    arguments_of,
    class_name_of,
    head_of,
    is_kind,
    named_attribute,
    rarely,
    type_code_of,
)
from .scanning import type_code_for
from .zeros import names_collection


def require_form(form: Form, value: Any, /) -> Any:
    flaw = flaw_in(form, value)
    if flaw is not None:
        raise TypeError("value" + flaw)
    return value


def has_outer_type(form: Form, value: Any) -> bool:
    """Looks at nothing inside the value."""
    head, arguments = head_of(form), arguments_of(form)
    if head == "int" or head == "width":
        return isinstance(value, int)
    if head == "float" or head == "single":
        return isinstance(value, float) or isinstance(value, int)
    if head == "str" or head == "bytes":
        return isinstance(value, str if head == "str" else bytes)
    if head == "bool" or head == "complex":
        return isinstance(value, bool if head == "bool" else complex)
    if head == "list" or head == "dict":
        return isinstance(value, list if head == "list" else dict)
    if head == "set" or head == "frozenset":
        return isinstance(value, set if head == "set" else frozenset)
    if head == "tuple" or head == "tuples":
        return isinstance(value, tuple)
    if head == "class" or head == "dataclass":
        return isinstance(value, arguments[0])
    if head == "range" or head == "length" or head == "custom":
        return has_outer_type(arguments[0], value)
    if head == "union":
        return has_any_outer_type(arguments, value, 0)
    if head == "Buffer":
        return type_code_of(value) == type_code_for(arguments[0])
    if head == "None":
        return value is None
    return is_kind(value, head) if names_collection(head) else True


def has_any_outer_type(forms: Any, value: Any, start: int) -> bool:
    if start == len(forms):
        return False
    return has_outer_type(forms[start], value) or has_any_outer_type(forms, value, start + 1)


def outer_name(form: Form) -> str:
    head, arguments = head_of(form), arguments_of(form)
    if head == "range" or head == "length" or head == "custom":
        return outer_name(arguments[0])
    if head == "union":
        return outer_names(arguments, 0)
    if head == "Buffer":
        return "a buffer of " + outer_name(arguments[0])
    if head == "class" or head == "dataclass" or head == "width":
        name: str = arguments[0] if head == "width" else arguments[0].__name__
        return name
    return "tuple" if head == "tuples" else "f32" if head == "single" else head


def outer_names(forms: Any, start: int) -> str:
    name = outer_name(forms[start])
    return name if start + 1 == len(forms) else name + " or " + outer_names(forms, start + 1)


def flaw_in(form: Form, value: Any) -> str | None:
    if rarely(not has_outer_type(form, value)):
        return ": expected " + outer_name(form) + ", not " + class_name_of(value)
    return inner_flaw(form, value)


def inner_flaw(form: Form, value: Any) -> str | None:
    head, arguments = head_of(form), arguments_of(form)
    if head == "range" or head == "length" or head == "custom":
        flaw = inner_flaw(arguments[0], value)
        return flaw if rarely(flaw is not None) else flaw_in_refinement(head, arguments, value)
    if head == "width":
        return flaw_in_refinement(head, arguments, value)
    if head == "union":
        return flaw_in_choices(arguments, value, 0)
    if head == "dataclass":
        return flaw_in_fields(arguments, value, 1)
    if head == "tuple":
        if rarely(len(value) != len(arguments)):
            return f": expected {len(arguments)} items, not {len(value)}"
        return flaw_in_positions(arguments, value, 0)
    if head == "dict" or head == "HashMap" or head == "TreeMap":
        return flaw_in_pairs(arguments[0], arguments[1], value)
    if head == "Heap" or head == "MaxHeap":
        return flaw_in_items(arguments[0], value._items)
    if head == "list" or head == "tuples" or head == "set" or head == "frozenset" or names_collection(head):
        return flaw_in_items(arguments[0], value)
    return None


def flaw_in_refinement(head: str, arguments: Any, value: Any) -> str | None:
    if head == "custom":
        flaw: str | None = arguments[1](value)
        return flaw
    if head == "length":
        is_wrong = len(value) != arguments[1]
        return f": expected {arguments[1]} items, not {len(value)}" if rarely(is_wrong) else None
    if rarely(not arguments[1] <= value) or rarely(not value <= arguments[2]):
        return f": expected a number from {arguments[1]} to {arguments[2]}, not {value}"
    return None


def flaw_in_choices(forms: Any, value: Any, start: int) -> str | None:
    """That of the last choice which has the value's outer type."""
    if start == len(forms):
        return None
    if not has_outer_type(forms[start], value):
        return flaw_in_choices(forms, value, start + 1)
    flaw = inner_flaw(forms[start], value)
    if flaw is not None and has_any_outer_type(forms, value, start + 1):
        return flaw_in_choices(forms, value, start + 1)
    return flaw


def flaw_in_fields(parts: Any, value: Any, start: int) -> str | None:
    if start == len(parts):
        return None
    flaw = flaw_in(parts[start + 1], named_attribute(value, parts[start]))
    return flaw_in_fields(parts, value, start + 2) if flaw is None else f".{parts[start]}{flaw}"


def flaw_in_positions(forms: Any, value: Any, start: int) -> str | None:
    if start == len(forms):
        return None
    flaw = flaw_in(forms[start], value[start])
    return flaw_in_positions(forms, value, start + 1) if flaw is None else f"[{start}]{flaw}"


def flaw_in_items(form: Form, items: Any) -> str | None:
    if head_of(form) != "object":
        for index, item in enumerate(items):
            flaw = flaw_in(form, item)
            if flaw is not None:
                return f"[{index}]{flaw}"
    return None


def flaw_in_pairs(key_form: Form, value_form: Form, table: Any) -> str | None:
    for key, item in table.items():
        flaw = flaw_in(key_form, key)
        if flaw is not None:
            return "'s key " + repr(key) + flaw
        flaw = flaw_in(value_form, item)
        if flaw is not None:
            return "[" + repr(key) + "]" + flaw
    return None
