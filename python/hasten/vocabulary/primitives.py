"""What the modules of `portable` stand on, for CPython. The prelude has a twin of each name."""

from __future__ import annotations

import builtins
from array import array
from bisect import bisect_left as count_below
from bisect import bisect_right as count_up_to
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache
from heapq import heapify, heappop, heappush, heappushpop, heapreplace
from operator import index as as_index
from typing import Any, NoReturn, TypeVar

from . import find
from .forms import Form, converter_for
from .standard_input import has_token, next_int, next_line, next_text, next_token, pending

__all__ = [
    "Form",
    "array",
    "as_index",
    "count_below",
    "count_up_to",
    "deque",
    "has_token",
    "heapify",
    "heappop",
    "heappush",
    "heappushpop",
    "heapreplace",
    "next_int",
    "next_line",
    "next_text",
    "next_token",
    "pending",
]

T = TypeVar("T")

# ---- Hints to the compiler, and tuples whose length it knows. prelude/primitives.py documents them.


def outline(function: T) -> T:
    return function


def rarely(condition: bool) -> bool:
    return condition


def bounded(count: int) -> int:
    return count


def require(condition: bool, error: str, message: str) -> None:
    if not condition:
        raise getattr(builtins, error)(message)


def raise_key_error(key: object) -> NoReturn:
    raise KeyError(key)


def pack(*items: Any) -> Any:
    return items


def tuple_join(first: Any, second: Any) -> Any:
    return first + second


def new_tuple(packed: Any) -> Any:
    return packed


def named_attribute(owner: object, name: str) -> Any:
    return getattr(owner, name)


def is_given(argument: object) -> bool:
    """False for a parameter that has its default of `...`."""
    return argument is not ...


def for_each_of(items: Any, action: Callable[[Any, Any], None], target: Any) -> None:
    """Calls `action(target, item)` for each item of a `*parameter`, whose types may differ."""
    for item in items:
        action(target, item)


# ---- Forms


def head_of(form: Form) -> str:
    return form.head


def arguments_of(form: Form) -> Any:
    return form.arguments


def repeated_form(form: Form, count: int) -> Form:
    """That of a tuple with so many items of one form."""
    return Form("tuple", *[form] * count)


def class_name_of(value: object) -> str:
    return type(value).__name__


def made_from_fields(cls: Any, values: Any) -> Any:
    """An instance of a dataclass or a named tuple, given a value for each of its fields."""
    if issubclass(cls, tuple):
        return cls(*values)
    from dataclasses import fields

    return cls(**{field.name: value for field, value in zip(fields(cls), values, strict=True) if field.init})


def parsed_document(form: Form, line: str) -> Any:
    from .documents import parse_document

    return parse_document(form, line)


def type_code_of(value: Any) -> str:
    """That of contiguous memory with one dimension. Empty for anything else."""
    try:
        view = memoryview(value)
    except TypeError:
        return ""
    with view:
        code = view.format.lstrip("@") if view.ndim == 1 and view.c_contiguous else ""
        return {"l": "q", "L": "Q"}.get(code, code) if view.itemsize == 8 else code


# ---- Collections


def kind_of(collection: Any) -> str:
    """As in "Vec"."""
    kind: str = collection._kind
    return kind


def is_kind(value: object, kind: str) -> bool:
    cls: Any = find(kind)
    return isinstance(value, cls)


def blank_collection(kind: str, form: Form) -> Any:
    """One whose fields are not set yet."""
    cls: Any = find(kind)
    made = cls.__new__(cls)
    made._form, made._convert = form, converter_for(form)
    return made


def blank_like(collection: Any, kind: str) -> Any:
    """The same, which converts what it stores as the other does."""
    cls: Any = find(kind)
    made = cls.__new__(cls)
    made._form, made._convert = collection._form, collection._convert
    return made


def new_view(kind: str, viewed: Any) -> Any:
    """`kind` is as in "MapKeys"."""
    return _view_class(kind)(viewed)


@cache
def _view_class(kind: str) -> Any:
    from .portable import views

    return getattr(views, kind)


def acts_as_set(value: object) -> bool:
    """When compiled it is false for an object, which `not_supported` then hands to CPython."""
    return isinstance(value, (Set, _view_class("SetView")))


def is_count(source: object) -> bool:
    """An array of NumPy has `__index__` too."""
    cls = type(source)
    return isinstance(source, int) or (hasattr(cls, "__index__") and not hasattr(cls, "__iter__"))


def is_slice(index: object) -> bool:
    return type(index) is slice


def pairs_in(source: Any) -> Any:
    return source.items() if hasattr(source, "items") else source


def not_equal_to(_other: object) -> Any:
    """What `__eq__` gives for another kind of value."""
    return NotImplemented


def not_supported() -> Any:
    """What any other operator gives for one."""
    return NotImplemented


def unchanging(owner: Any, items: Iterable[T]) -> Iterator[T]:
    """The items, for as long as the owner's `_version` stays what it is now."""

    def guarded(version: int, source: Iterator[T]) -> Iterator[T]:
        while owner._version == version:
            try:
                item = next(source)
            except StopIteration:
                return
            yield item
        raise RuntimeError("the keys changed during iteration")

    return guarded(owner._version, iter(items))


def walk(
    owner: Any, step: Callable[[Any, Any], Any], item_at: Callable[[Any, Any], T], at: Any
) -> Iterator[T]:
    """The item at each position that `step` leads to, until that gives None. It minds `_version` too."""

    def items(at: Any) -> Iterator[T]:
        while (at := step(owner, at)) is not None:
            yield item_at(owner, at)

    return unchanging(owner, items(at)) if hasattr(owner, "_version") else items(at)


def matches(a: object, b: object) -> bool:
    """How a container compares its elements."""
    return a is b or bool(a == b)
