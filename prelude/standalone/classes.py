"""Classes, which are only tokens with names."""

from typing import Any

from ..primitives import (
    address_of,
    boxed,
    fallback,
    fields,
    is_a,
    is_record,
    model,
    primitive,
    trust,
    value_record,
)
from .exceptions import (
    builtin_attribute,
    class_of_exception,
    exception_arguments,
    exception_class_number,
    inherited_attribute,
    is_exception_class,
    is_os_attribute,
)
from .runtime import builtin_name, error_of, name_of_type, new_token, object_repr


@model("standalone.builtins.type")
def class_of_object(value: Any, /) -> Any:
    return value_record("class of", boxed(value)) if is_a(value, "none object") else fallback()


def is_unknown_to_builtins(name: str) -> bool:
    """A constant: no class of the host's objects has the attribute."""
    values = "bytes, float, int, str, type"
    errors = "AttributeError, ImportError, OSError, SyntaxError, UnicodeEncodeError"
    return error_of("assert not any(hasattr(c, '", name, "') for c in (", values, ",", errors, "))")[0] == ""


@model("object.__getattr__")
def attribute_of_object(value: Any, name: str) -> Any:
    if name == "__name__":
        return trust(builtin_attribute(value, name), "str")
    if name == "code" or name == "value" or name == "__cause__" or name == "__context__":
        return builtin_attribute(value, name)
    if name == "__suppress_context__":
        return trust(builtin_attribute(value, name), "bool")
    if is_os_attribute(name) or is_unknown_to_builtins(name):
        return inherited_attribute(value, name)
    if name == "args":
        return exception_arguments(value)
    return class_of_object(value) if name == "__class__" else fallback()


@model("class of.__getattr__")
def name_of_class(cls: Any, name: str) -> Any:
    return name_of_type(fields(cls)[0]) if name == "__name__" else fallback()


@model("class of.__repr__")
def repr_of_host_class(cls: Any) -> Any:
    own = class_of_exception(fields(cls)[0])
    return f"<class '{cls.__name__}'>" if own is None else object_repr(own)


@model("class of.__is__")
def is_class_of_object(cls: Any, other: Any) -> Any:
    value = fields(cls)[0]
    if is_record(other, "class of"):
        second = fields(other)[0]
        return class_of_exception(value) is class_of_exception(second) and name_of_type(
            value
        ) == name_of_type(second)
    if is_exception_class(other):
        return class_of_exception(value) is address_of(other)
    if is_a(other, "known") and builtin_name(other) != "":
        return exception_class_number(value) == 0 and name_of_type(value) == builtin_name(other)
    return fallback()


@model("standalone.collections.namedtuple", "standalone.typing.NamedTuple")
def named_tuple_class(_name: Any, _fields: Any, /, *, defaults: Any = None) -> Any:
    """It can be called only if the compiler has a shape for it."""
    return new_token()


@model("standalone.typing.TypeVar", "standalone.typing.ParamSpec", "standalone.typing.TypeVarTuple")
def type_variable(
    _name: str, /, *_constraints: Any, bound: Any = None, covariant: Any = False, contravariant: Any = False
) -> Any:
    return new_token()


@model("standalone.typing.NewType")
def new_distinct_type(_name: str, _base: Any, /) -> Any:
    return value_record("distinct type")


@model("standalone.typing.cast", "distinct type.__call__")
def value_as_given(_kind: Any, value: Any, /) -> Any:
    return value


@primitive
def keep_method_default(function: int, slot: int, value: Any) -> None:
    """The first two are constants."""


@primitive
def keep_class_attribute(cls: int, name: str, value: Any) -> None:
    """It does nothing for an attribute whose value the class's shape already has."""


@model("standalone.__method_default__")
def method_default(function: int, slot: int, value: Any) -> None:
    keep_method_default(function, slot, value)


@model("standalone.__class_attribute__")
def class_attribute_value(cls: int, name: str, value: Any) -> None:
    keep_class_attribute(cls, name, value)
