"""Classes, which are only tokens with names."""

from typing import Any

from ..primitives import boxed, fallback, fields, is_a, model, value_record
from .exceptions import exception_arguments
from .runtime import name_of_type, new_token


@model("standalone.builtins.type")
def class_of_object(value: Any, /) -> Any:
    return value_record("class of", boxed(value)) if is_a(value, "none object") else fallback()


@model("object.__getattr__")
def attribute_of_object(value: Any, name: str) -> Any:
    if name == "args":
        return exception_arguments(value)
    return class_of_object(value) if name == "__class__" else fallback()


@model("class of.__getattr__")
def name_of_class(cls: Any, name: str) -> Any:
    return name_of_type(fields(cls)[0]) if name == "__name__" else fallback()


@model("standalone.collections.namedtuple")
def named_tuple_class(_name: Any, _fields: Any, /, *, defaults: Any = None) -> Any:
    """It can be called only if the compiler has a shape for it."""
    return new_token()
