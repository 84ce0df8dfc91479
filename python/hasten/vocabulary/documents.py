"""`input[T]()` for a dataclass, a named tuple, a TypedDict or a pydantic model: one line of JSON."""

from __future__ import annotations

import json
from typing import Any

from .forms import Form, TypedFields
from .portable.checking import flaw_in


def parse_document(form: Form, line: str) -> Any:
    return _built(form, json.loads(line), "the input")


def _built(form: Form, data: Any, path: str) -> Any:
    value = _converted(form, data, path)
    # A dataclass's fields have been tested one by one, and its `__post_init__` may have changed them since.
    if form.head in ("dataclass", "list", "tuple", "tuples", "dict") and value is not data:
        return value
    if (flaw := flaw_in(form, value)) is not None:
        raise (OverflowError if form.head == "width" and type(data) is int else ValueError)(path + flaw)
    return value


def _converted(form: Form, data: Any, path: str) -> Any:
    """Gives data of the wrong sort back as it is."""
    head, arguments = form.head, form.arguments
    if head == "refused":
        raise TypeError(f"hasten.input cannot read {arguments[0]!r}")
    if head in ("int", "width", "float", "single") and type(data) is bool:
        raise ValueError(f"{path}: expected a number, not bool")
    if head in ("float", "single") and type(data) is int:
        return float(data)
    if head == "union":
        return _first_that_fits(form, data, path)
    if head == "class" and hasattr(arguments[0], "model_validate"):
        return arguments[0].model_validate(data)
    if head == "class" and hasattr(arguments[0], "__members__"):
        return arguments[0](data)
    if head == "custom" and isinstance(arguments[1], TypedFields) and type(data) is dict:
        return _fields(arguments[1].forms, data, path)
    if head in ("range", "length", "custom"):
        return _built(arguments[0], data, path)
    if head == "dataclass" and issubclass(arguments[0], tuple):
        return _named_tuple(form, data, path)
    if head == "dataclass" and type(data) is dict:
        return _instance(form, data, path)
    if head == "dict" and type(data) is dict:
        return {key: _built(arguments[1], item, f"{path}[{key!r}]") for key, item in data.items()}
    if type(data) is not list:
        return data
    if head in ("list", "tuples", "tuple"):
        forms = arguments if head == "tuple" else arguments * len(data)
        if len(forms) != len(data):
            raise ValueError(f"{path}: expected {len(forms)} items, not {len(data)}")
        items = [_built(forms[index], item, f"{path}[{index}]") for index, item in enumerate(data)]
        return items if head == "list" else tuple(items)
    return data


def _first_that_fits(form: Form, data: Any, path: str) -> Any:
    problems = []
    for choice in form.arguments:
        try:
            return _built(choice, data, path)
        except (ValueError, OverflowError) as problem:
            problems.append(str(problem))
    raise ValueError("; or ".join(problems))


def _fields(forms: dict[str, Form], data: dict[str, Any], path: str) -> dict[str, Any]:
    return {name: _built(form, data[name], f"{path}.{name}") for name, form in forms.items() if name in data}


def _instance(form: Form, data: dict[str, Any], path: str) -> Any:
    from dataclasses import MISSING, fields

    cls = form.arguments[0]
    forms = dict(zip(form.arguments[1::2], form.arguments[2::2], strict=True))
    for field in fields(cls):
        if not field.init:
            del forms[field.name]
        elif field.name not in data and field.default is MISSING and field.default_factory is MISSING:
            raise ValueError(f"{path}: the key {field.name!r} is missing")
    return cls(**_fields(forms, data, path))


def _named_tuple(form: Form, data: Any, path: str) -> Any:
    """From an object, or from the array that `json.dumps` makes of one."""
    cls = form.arguments[0]
    forms = dict(zip(form.arguments[1::2], form.arguments[2::2], strict=True))
    if type(data) is list:
        return cls(*_built(Form("tuple", *forms.values()), data, path))
    if type(data) is not dict:
        return data
    for name in forms:
        if name not in data and name not in cls._field_defaults:
            raise ValueError(f"{path}: the key {name!r} is missing")
    return cls(**_fields(forms, data, path))
