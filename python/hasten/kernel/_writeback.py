"""Gives the host's objects the values that a kernel left in them.

If the kernel was given any list, its last value has the address of each: first as they were when it started,
in the order of `lists_within`, and then as they come in the other values.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from hasten.kernel._wire import Shape, encode_as

Place = tuple[Any, str | None]


def lists_within(value: object) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
        # A list is homogeneous.
        if not value or not isinstance(value[0], list | tuple):
            return
    if isinstance(value, list | tuple):
        for item in value:
            yield from lists_within(item)


def _is_same(shape: Shape, old: object, new: object) -> bool:
    """Unlike `==`, it is right for arrays, NaN and -0.0."""
    try:
        return encode_as(shape, old) == encode_as(shape, new)
    except (TypeError, ValueError):
        return False


def _has_list(shape: Shape) -> bool:
    return shape.letter == "l" or any(map(_has_list, shape.parts))


class Writeback:
    """A place is an owner and its field, or None for a list or array that is refilled."""

    def __init__(self, places: list[Place]) -> None:
        self._places = places
        self._given = [each for owner, field in places if field is None for each in lists_within(owner)]

    def apply(self, shapes: Iterable[Shape], values: list[Any]) -> None:
        self._addresses = iter(values.pop() if self._given else ())
        self._lists = {address: given for given, address in zip(self._given, self._addresses, strict=False)}
        changes = list(zip(self._places, shapes, values, strict=False))
        # What holds an array is compared with it, so the array has to be refilled first.
        for (owner, field), shape, value in changes:
            if field is None and shape.letter == "a":
                owner[...] = value
        for (owner, field), shape, value in changes:
            old = owner if field is None else getattr(owner, field, None)
            if (new := self._merged(shape, old, value)) is not old and field is not None:
                setattr(owner, field, new)

    def _merged(self, shape: Shape, old: Any, new: Any) -> Any:
        """The new value, made of the old objects wherever they are the same."""
        if shape.letter == "l":
            home = self._lists.setdefault(next(self._addresses), [])
            if _has_list(shape.parts[0]) or not _is_same(shape, home, new):
                home[:] = [
                    self._merged(shape.parts[0], home[index] if index < len(home) else None, item)
                    for index, item in enumerate(new)
                ]
            return home
        if shape.letter != "t":
            return old if _is_same(shape, old, new) else new
        olds = old if isinstance(old, tuple) and len(old) == len(new) else (None,) * len(new)
        items = tuple(map(self._merged, shape.parts, olds, new))
        return old if olds is old and all(a is b for a, b in zip(items, old, strict=True)) else items
