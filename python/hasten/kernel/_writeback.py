"""Gives the host's objects the values that a kernel left in them."""

from collections.abc import Iterable
from typing import Any

from hasten.kernel._wire import Shape, encode_as


def _is_same(shape: Shape, old: object, new: object) -> bool:
    """Unlike `==`, it is right for arrays, NaN and -0.0."""
    try:
        return encode_as(shape, old) == encode_as(shape, new)
    except (TypeError, ValueError):
        return False


def _merged(shape: Shape, old: Any, new: Any) -> Any:
    """The new value, made of the old objects wherever they are the same, so that aliases survive."""
    if _is_same(shape, old, new):
        return old
    if shape.letter == "l" and isinstance(old, list):
        return [_merged(shape.parts[0], *pair) for pair in zip(old, new, strict=False)] + new[len(old) :]
    if shape.letter == "t" and isinstance(old, tuple) and len(old) == len(new):
        return tuple(map(_merged, shape.parts, old, new))
    return new


def write_back(places: Iterable[tuple[Any, str | None]], shapes: Iterable[Shape], values: list[Any]) -> None:
    """A place is an owner and its field, or None for a list or array that is refilled."""
    # What holds a list is compared with it, so the list has to be refilled first.
    changes = sorted(zip(places, shapes, values, strict=True), key=lambda x: (bool(x[0][1]), x[1].depth))
    for (owner, field), shape, value in changes:
        old = getattr(owner, field, None) if field else owner
        new = _merged(shape, old, value)
        if new is old:
            continue
        if field:
            setattr(owner, field, new)
        else:
            owner[... if shape.letter == "a" else slice(None)] = new
