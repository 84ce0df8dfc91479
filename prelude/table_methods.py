"""Methods of dicts and sets taken as values, as in `max(counts, key=counts.get)`."""

from typing import Any

from .dicts import dict_get
from .primitives import fallback, fields, is_named, model, record, tuple_at
from .sets import set_add


@model("dict.__getattr__")
def dict_attribute(d: Any, name: str) -> Any:
    if name == "get":
        return record("bound_get", d)
    if name == "__getitem__":
        return record("bound_getitem", d)
    if name == "__contains__":
        return record("bound_contains", d)
    return d.factory if name == "default_factory" and is_named(d, "defaultdict") else fallback()


@model("set.__getattr__")
def set_attribute(s: Any, name: str) -> Any:
    if name == "add" and is_named(s, "set"):
        return record("bound_add", s)
    return record("bound_contains", s) if name == "__contains__" else fallback()


def bound_table(method: Any) -> Any:
    return tuple_at(fields(method), 0)


@model("bound_get.__call__")
def call_bound_get(method: Any, key: Any, default: Any = None, /) -> Any:
    return dict_get(bound_table(method), key, default)


@model("bound_getitem.__call__")
def call_bound_getitem(method: Any, key: Any, /) -> Any:
    return bound_table(method)[key]


@model("bound_contains.__call__")
def call_bound_contains(method: Any, key: Any, /) -> bool:
    return key in bound_table(method)


@model("bound_add.__call__")
def call_bound_add(method: Any, key: Any, /) -> None:
    set_add(bound_table(method), key)
