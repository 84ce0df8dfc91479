"""Declared types. A form is a constant str, as src/kernel/forms.h defines it.

The front end answers these questions:
    fit (value, form, what)        refuses unless the value has that type
    type (value)                   its type, as the user would write it
    element dtype (list)           that of the sum of its elements
    sign (name)                    how an operator is written
    field (instance, name, when)   the form of a field that is being assigned
    field name (name)              what a message calls it
    forms (form, values)           the tuple form of a call's arguments, with nothing left open
    tag (form), call tag (forms, result), signature (forms, result)
    lays out (forms)               empty if a call of the firmware with them needs no memory
    exception (name)               the program's name for one of the firmware's classes
    pinned ()                      the offset of the cursor's low word, or "" if it is no register
"""

from typing import Any

from ..dialect.primitives import ask, blank_instance
from ..primitives import is_a, model
from .numbers import kernel_number, wrapped_raw


def spelled_type(value: Any) -> str:
    return ask("type", value)


@model("kernel.declared")
def declared(value: Any, form: str, what: str) -> Any:
    ask("fit", value, form, what)
    if form == "int64" and is_a(value, "int"):
        return kernel_number("int64", wrapped_raw(value, "int32"))
    return value


@model("kernel.__field__")
def declared_field(instance: Any, name: str, value: Any, is_initializing: bool) -> Any:
    form = ask("field", instance, name, "initial" if is_initializing else "later")
    return declared(value, form, ask("field name", name))


@model("kernel.blank")
def host_object(cls: Any) -> Any:
    return blank_instance(cls)


@model("kernel.virtual")
def as_virtual(value: Any, _base: Any = None, /) -> Any:
    """Any instance may be of a subclass."""
    return value
