"""Finding an enum's member, and its text."""

from typing import Any

from ..constants import TEXT
from ..hashing import raise_key_error
from ..primitives import enum_members, fallback, has_method, is_a, model, primitive, tuple_length
from .runtime import replaced_name


@primitive
def named_members(cls: Any) -> Any:
    """Each name of an enum with its member, packed. An alias is there too."""


@model("standalone.enum.__call__")
def member_with_value(cls: Any, value: Any) -> Any:
    for member in enum_members(cls):
        if member is value or member.value == value:
            return member
    raise ValueError(f"{value!r} is not a valid {cls.__qualname__}")


@model("known.__getitem__")
def member_with_name(cls: Any, name: Any) -> Any:
    if tuple_length(enum_members(cls)) == 0 or not is_a(name, TEXT):
        return fallback()
    for known_name, member in named_members(cls):
        if name == known_name:
            return member
    raise_key_error(name)


@model("standalone.builtins.list", "standalone.builtins.set")
def collection_of_members(cls: Any, /) -> Any:
    if tuple_length(enum_members(cls)) == 0:
        return fallback()
    return list(enum_members(cls)) if replaced_name() == "list" else set(enum_members(cls))


def name_of_enum(member: Any) -> Any:
    return member.__class__.__name__


def repr_of_member(member: Any) -> Any:
    if has_method(member, "__repr__"):
        return member.__repr__()
    return f"<{name_of_enum(member)}.{member.name}: {member.value!r}>"


def str_of_member(member: Any) -> Any:
    return member.__str__() if has_method(member, "__str__") else f"{name_of_enum(member)}.{member.name}"


def format_of_member(member: Any, spec: Any) -> Any:
    return (
        member.__format__(spec) if has_method(member, "__format__") else format(str_of_member(member), spec)
    )
