"""The members of exceptions. runtime/exception_members.h documents the C functions."""

from typing import Any

from ..constants import TEXT
from ..iteration import is_one_of
from ..primitives import (
    address_of,
    boxed,
    deep_copy,
    enum_members,
    fallback,
    fields,
    is_a,
    is_constant,
    model,
    named_attribute,
    optional_attribute,
    primitive,
    probe,
    require,
    runtime,
    trust,
    tuple_at,
    tuple_length,
    unreachable,
    value_record,
)
from ..runtime import I64, Length, Native, Object
from ..showing import is_hosts_own
from .runtime import builtin_name, name_of_type, new_token, plain_object


@primitive
def is_exception_class(value: Any) -> bool:
    """True if it is sure to be one that the program can make instances of."""


@runtime("hasten_new_exception_class", "fails")
def new_exception_class(
    name: str, prefix: str, base: Object, second_base: Object, number: I64, has_str: bool, has_repr: bool
) -> Object: ...


@runtime("hasten_exception_class_number")
def exception_class_number(value: Object) -> I64: ...


@runtime("hasten_class_of_exception")
def class_of_exception(value: Object) -> Object: ...


@runtime("hasten_is_exception_of")
def is_exception_of(value: Object, cls: Object) -> bool: ...


@runtime("hasten_exception_argument_count", "fails")
def exception_argument_count(value: Object) -> Length: ...


@runtime("hasten_exception_argument")
def exception_argument(exception: Object, index: I64) -> Object: ...


@runtime("hasten_set_exception_arguments", "fails")
def set_exception_arguments(value: Object, arguments: Object) -> None: ...


@runtime("hasten_initialize_exception", "fails")
def initialize_exception(value: Object, arguments: Object) -> None: ...


@runtime("hasten_builtin_exception_text", "fails")
def builtin_exception_text(value: Object, is_repr: bool) -> str: ...


@runtime("hasten_set_exception_text")
def set_exception_text(exception: Object, text: str) -> None: ...


@runtime("hasten_builtin_attribute", "fails")
def builtin_attribute(value: Object, name: str) -> Object: ...


@runtime("hasten_set_builtin_attribute")
def set_builtin_attribute(owner: Object, name: str, value: Object) -> None: ...


@runtime("hasten_has_exception_field")
def has_exception_field(value: Object, name: str) -> bool: ...


@runtime("hasten_exception_field", "native")
def exception_field(exception: Object, name: str) -> Native: ...


@runtime("hasten_set_exception_field", "fails", "native")
def set_exception_field(value: Object, name: str, holder: Native) -> None: ...


@runtime("hasten_raise_no_member", "fails")
def raise_no_member(value: Object, name: str) -> None: ...


def exception_arguments(value: Any) -> Any:
    return tuple([exception_argument(value, index) for index in range(exception_argument_count(value))])


@model("standalone.exception.__initializer__")
def builtin_initializer(error: Any) -> Any:
    """`super().__init__` as a value, which is how a call with a star gets it."""
    return value_record("exception initializer", error)


@model("exception initializer.__call__")
def call_builtin_initializer(initializer: Any, /, *arguments: Any) -> None:
    initialize_exception(fields(initializer)[0], deep_copy(arguments))


def is_os_attribute(name: str) -> bool:
    return name == "errno" or name == "strerror" or name == "filename" or name == "filename2"


@model("standalone.exception.__missing__")
def inherited_attribute(error: Any, name: str) -> Any:
    """For one that the program has given neither this exception nor its class."""
    if not is_os_attribute(name):
        raise_no_member(error, name)
        unreachable()
    found = probe(builtin_attribute(error, name), "none int str bytes")
    require(not is_a(found, "object"), "NotImplementedError", "this attribute of an OSError needs CPython")
    return found


@model("standalone.exception.__stored__")
def note_stored_attribute(error: Any, name: str, value: Any) -> None:
    if is_os_attribute(name):
        set_builtin_attribute(error, name, boxed(value) if is_hosts_own(value) else new_token())


@model("standalone.builtins.getattr")
def attribute_or_default(owner: Any, name: Any, default: Any = ..., /) -> Any:
    if not (is_a(owner, "object") and is_a(name, TEXT) and is_constant(name)):
        return fallback()
    if is_a(default, "nothing"):
        return named_attribute(owner, name)
    found = optional_attribute(owner, name)
    return default if is_a(found, "nothing") else found


@model("standalone.builtins.hasattr")
def has_host_attribute(owner: Any, name: Any, /) -> Any:
    if not (is_a(owner, "object") and is_a(name, TEXT) and is_constant(name)):
        return fallback()
    return not is_a(optional_attribute(owner, name), "nothing")


@model("standalone.object.__isinstance__")
def is_object_instance(value: Any, cls: Any, /) -> Any:
    if not is_a(value, "object"):
        return isinstance(value, cls)
    if is_a(cls, "tuple"):
        return is_object_among(value, cls, 0)
    if is_exception_class(cls):
        return is_exception_of(value, address_of(cls))
    if tuple_length(enum_members(cls)) > 0:
        return is_one_of(value, enum_members(cls), 0)
    if cls is int or cls is bool or cls is float or cls is str or cls is bytes or cls is tuple:
        name = name_of_type(plain_object(value))
        return exception_class_number(value) == 0 and (
            name == builtin_name(cls) or (cls is int and name == "bool")
        )
    return trust(fallback(), "bool")


def is_object_among(value: Any, classes: Any, index: int) -> Any:
    if index == tuple_length(classes):
        return False
    return is_object_instance(value, tuple_at(classes, index)) or is_object_among(value, classes, index + 1)


@model("standalone.__too_many__")
def raise_for_too_many(opening: str, count: int) -> None:
    raise TypeError(f"{opening} but {count} were given")
