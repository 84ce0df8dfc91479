"""Special methods of dicts and sets taken as values, as in `map(table.__getitem__, keys)`."""

from typing import Any

from .primitives import fallback, fields, is_named, model, record, tuple_at


@model("dict.__getattr__")
def dict_attribute(d: Any, name: str) -> Any:
    if name == "__getitem__":
        return record("bound_getitem", d)
    if name == "__contains__":
        return record("bound_contains", d)
    return d.factory if name == "default_factory" and is_named(d, "defaultdict") else fallback()


@model("set.__getattr__")
def set_attribute(s: Any, name: str) -> Any:
    return record("bound_contains", s) if name == "__contains__" else fallback()


def bound_table(method: Any) -> Any:
    return tuple_at(fields(method), 0)


@model("bound_getitem.__call__")
def call_bound_getitem(method: Any, key: Any, /) -> Any:
    return bound_table(method)[key]


@model("bound_contains.__call__")
def call_bound_contains(method: Any, key: Any, /) -> bool:
    return key in bound_table(method)
