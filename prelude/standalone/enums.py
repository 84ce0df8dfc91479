"""The text of an enum's member."""

from typing import Any

from ..primitives import has_method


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
