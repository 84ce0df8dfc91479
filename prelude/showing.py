"""`str` and `repr` of values that may hold instances. Their methods run natively, so nothing escapes."""

from typing import Any

from .complex_numbers import is_complex
from .constants import TEXT
from .formatting import SHOWABLE, shown
from .instances import full_type_name, shown_fields, type_name
from .long_tuples import contents, is_long_tuple
from .primitives import (
    address_of,
    boxed,
    class_has,
    deep_copy,
    field_names,
    fields,
    for_class,
    has_method,
    has_model,
    is_a,
    is_enum,
    is_named,
    is_named_tuple,
    is_standalone,
    joined,
    may_hold,
    may_hold_itself,
    outline,
    pack,
    probe,
    python_version,
    then_always,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .runtime import enter_repr, leave_repr, list_address
from .standalone.complex_numbers import complex_as_text
from .standalone.enums import format_of_member, repr_of_member, str_of_member
from .standalone.rejection import raise_as_for_none
from .standalone.runtime import object_format, object_repr, object_str
from .standalone.text import repr_of_collection


def is_shown_here(container: Any) -> bool:
    return is_standalone() or may_hold(container, "struct")


def is_hosts_own(value: Any) -> bool:
    """The libc host has objects of these kinds."""
    return is_standalone() and is_a(value, "none bool int float char str bytes object")


def returned_text(owner: Any, text: Any, method: str) -> Any:
    """Checks what the owner's `__str__` or the like has returned."""
    text = probe(text, "str")
    if is_a(text, TEXT):
        return text
    if not isinstance(text, str):
        if python_version() >= 315:
            raise TypeError(
                f"{full_type_name(owner)}.{method}() must return a str, not {full_type_name(text)}"
            )
        if method == "__format__":
            raise TypeError(f"__format__ must return a str, not {type_name(text)}")
        raise TypeError(f"{method} returned non-string (type {type_name(text)})")
    return text


def plain(text: Any) -> Any:
    """A subclass of str, as an exact one."""
    return text if is_a(text, TEXT) else trust(boxed("").join(boxed((text, ""))), "str")


def str_of(value: Any) -> Any:
    return plain(returned_str(value))


def repr_of(value: Any) -> Any:
    return plain(returned_repr(value))


def format_of(value: Any, spec: Any) -> Any:
    return plain(returned_format(value, spec))


def returned_str(value: Any) -> Any:
    if is_a(value, "struct"):
        if has_method(value, "__str__"):
            return returned_text(value, value.__str__(), "__str__")
        if class_has(value, "__str__"):
            return returned_text(None, str(boxed(value)), "__str__")
        return (
            returned_text(value, value.__repr__(), "__str__")
            if has_method(value, "__repr__")
            else returned_repr(value)
        )
    if is_named_tuple(value) and has_method(value, "__str__"):
        return returned_text(value, value.__str__(), "__str__")
    if is_a(value, SHOWABLE):
        return shown(value)
    if is_a(value, "record") and has_model(value, "__str__"):
        return value.__str__()
    if is_a(value, "tuple list dict set") or is_long_tuple(value) or has_model(value, "__repr__"):
        return returned_repr(value)
    if is_hosts_own(value):
        return object_str(boxed(value))
    if is_standalone():
        return for_class(value, str_of_member) if is_enum(value) else returned_repr(value)
    return returned_text(None, boxed(str)(deep_copy(value)), "__str__")


def default_repr(instance: Any) -> Any:
    cls = type(instance) if is_standalone() else address_of(type(instance))
    return f"<{cls.__module__}.{cls.__qualname__} object at {list_address(instance):#x}>"


def returned_repr(value: Any) -> Any:
    if is_a(value, "struct"):
        if has_method(value, "__repr__"):
            return returned_text(value, value.__repr__(), "__repr__")
        return (
            returned_text(None, repr(boxed(value)), "__repr__")
            if class_has(value, "__repr__")
            else for_class(value, default_repr)
        )
    if is_a(value, "tuple") and is_shown_here(value):
        return repr_of_tuple(value)
    if is_a(value, "list") and is_shown_here(value):
        return repr_of_list(value)
    if is_named(value, "dict") and is_shown_here(value):
        return repr_of_dict(value)
    if is_named(value, "set") and is_shown_here(value):
        return "{" + shown_items(list(value)) + "}" if value else "set()"
    if is_long_tuple(value) and is_shown_here(value):
        return "(" + shown_items(contents(value)) + (",)" if len(value) == 1 else ")")
    if is_a(value, "none bool int float"):
        return shown(value)
    if is_a(value, "handle") and has_model(value, "__repr__"):
        return value.__repr__()
    if is_hosts_own(value):
        return object_repr(boxed(value))
    if is_standalone() and is_enum(value):
        return for_class(value, repr_of_member)
    text = repr_of_collection(value) if is_standalone() else None
    if text is not None:
        return text
    return returned_text(None, boxed(repr)(deep_copy(value)), "__repr__")


@outline
def shown_items(items: Any) -> Any:
    return ", ".join([repr_of(item) for item in items])


def show_list(items: Any) -> Any:
    return "[" + shown_items(items) + "]"


@outline
def repr_of_list(items: Any) -> Any:
    return guarded_repr(items, show_list, "[...]")


def show_dict(table: Any) -> Any:
    return "{" + ", ".join([repr_of(key) + ": " + repr_of(item) for key, item in list(table.items())]) + "}"


@outline
def repr_of_dict(table: Any) -> Any:
    return guarded_repr(table, show_dict, "{...}")


def shown_tuple_items(items: Any, start: int) -> Any:
    if start == tuple_length(items):
        return pack(",)" if start == 1 else ")" if start else "()")
    return tuple_join(
        pack(", " if start else "(", repr_of(tuple_at(items, start))), shown_tuple_items(items, start + 1)
    )


def repr_of_tuple(items: Any) -> Any:
    if not is_named_tuple(items):
        return joined(shown_tuple_items(items, 0))
    if has_method(items, "__repr__"):
        return returned_text(items, items.__repr__(), "__repr__")
    return type_name(items) + joined(shown_fields(field_names(items, "__repr__"), items, 0))


def guarded_repr(value: Any, show: Any, placeholder: str) -> Any:
    """`show(value)`, or the placeholder if that is already under way."""
    if not may_hold_itself(value):
        return show(value)
    if not enter_repr(value):
        return placeholder
    return then_always(show, leave_repr, value)


def returned_format(value: Any, spec: Any) -> Any:
    """`spec` is None or a str."""
    if is_a(value, "struct") and has_method(value, "__format__"):
        return returned_text(value, value.__format__("" if spec is None else spec), "__format__")
    if is_a(value, "struct") and class_has(value, "__format__"):
        return returned_text(None, format(boxed(value), "" if spec is None else spec), "__format__")
    if is_standalone() and is_enum(value):
        return for_class(value, format_of_member, "" if spec is None else spec)
    if spec is None or spec == "":
        return returned_str(value)
    if is_hosts_own(value):
        return object_format(boxed(value), spec)
    if is_standalone() and is_complex(value):
        return complex_as_text(fields(value)[0], fields(value)[1], spec)
    if is_standalone():
        raise_as_for_none("format(None, 'd')", value)
    if not is_a(value, "struct tuple list dict set"):
        return returned_text(None, boxed(format)(deep_copy(value), spec), "__format__")
    raise TypeError(f"unsupported format string passed to {type_name(value)}.__format__")


def each_shown(values: Any, start: int) -> Any:
    if start == tuple_length(values):
        return pack()
    return tuple_join(pack(str_of(tuple_at(values, start))), each_shown(values, start + 1))


def print_shown(values: Any, index: int, separator: Any, end: Any, file: Any, flush: Any) -> None:
    text = str_of(tuple_at(values, index))
    if index + 1 == tuple_length(values):
        print(text, end=end, file=file, flush=flush)
    else:
        print(text, end=separator, file=file)
        print_shown(values, index + 1, separator, end, file, flush)
