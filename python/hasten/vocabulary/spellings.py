"""The real objects behind the names that compiled code has for the vocabulary, such as "Vec[int]"."""

from __future__ import annotations

import builtins
import operator
import re
import sys
from functools import reduce
from typing import Annotated, Any

from . import HOMES, find, markers


def spelled(name: str) -> object:
    if "[" not in name and "." in name:
        return _meaning(name)
    if name == "_directed":
        return operator.call
    if name in ("_memory_of", "_pointer_to", "_vector_of"):
        from .modules import boxing

        return getattr(boxing, name[1:])
    if name.startswith("_"):
        from . import primitives

        return getattr(primitives, name[1:])
    is_collection = name[0].isupper()
    return _annotation(name) if is_collection and "@" not in name else _Later(name)


class _Later:
    """The program's classes do not exist yet when it is loaded, and a bad type is an error only when used."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._meaning: Any = None

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        if self._meaning is None:
            self._meaning = _annotation(self._name)
        return self._meaning(*arguments, **keywords)


def _annotation(text: str) -> Any:
    """The inverse of src/lower/type_forms.cpp. forms.py lists the heads."""
    open_lists: list[list[Any]] = [[]]
    for token in re.findall(r"[\[\]]|[^\[\],]+", text):
        if token == "[":
            open_lists.append([open_lists[-1].pop()])
        elif token == "]":
            head, *arguments = open_lists.pop()
            open_lists[-1].append(_subscripted(head, arguments))
        else:
            open_lists[-1].append(token)
    return _meaning(open_lists[0][0])


def _meaning(part: Any) -> Any:
    if not isinstance(part, str):
        return part
    if part.startswith("@"):
        _index, module, name = part.split(":")
        return getattr(sys.modules[module], name)
    if part[0] in "-0123456789":
        return int(part) if part.lstrip("-").isdigit() else float(part)
    if part in ("single", "?"):
        return markers.f32 if part == "single" else object
    home, _, member = part.partition(".")
    if home not in HOMES:
        return getattr(builtins, part)
    return getattr(find(home), member) if member else find(home)


def _subscripted(head: str, parts: list[Any]) -> Any:
    if head in ("class", "dataclass", "width"):
        return _meaning(parts[0])
    first, *rest = map(_meaning, parts)
    annotated: Any = Annotated
    if head == "range":
        return annotated[first, markers.Range(*rest)]
    if head == "length":
        return annotated[first, markers.Length(*rest)]
    if head == "union":
        return reduce(operator.or_, rest, first)
    if head == "tuples":
        return tuple.__class_getitem__((first, ...))
    return _meaning(head)[(first, *rest) if rest else first]
