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


def _merged(shape: Shape, old: Any, new: Any, settled: set[int] | None) -> Any:
    """The new value, made of the old objects wherever they are the same, so that aliases survive.

    Given the ids of those that have their values already, it refills the other lists and arrays in `old`.
    """
    if _is_same(shape, old, new):
        return old
    if settled is not None and id(old) in settled:
        settled = None
    if shape.letter == "t" and isinstance(old, tuple) and len(old) == len(new):
        return tuple(_merged(*parts, settled) for parts in zip(shape.parts, old, new, strict=True))
    if shape.letter == "l" and isinstance(old, list):
        new[: len(old)] = [_merged(shape.parts[0], *pair, settled) for pair in zip(old, new, strict=False)]
    elif shape.letter != "a" or settled is None or old.shape != new.shape or not old.flags.writeable:
        return new
    if settled is None:
        return new
    old[... if shape.letter == "a" else slice(None)] = new
    return old


def write_back(places: Iterable[tuple[Any, str | None]], shapes: Iterable[Shape], values: list[Any]) -> None:
    """A place is an owner and its field, or None for a list or array that is refilled."""
    # What holds a list is compared with it, so the list has to be refilled first.
    changes = sorted(zip(places, shapes, values, strict=True), key=lambda x: (bool(x[0][1]), x[1].depth))
    settled: set[int] = set()
    for (owner, field), shape, value in changes:
        if field is None:
            _merged(shape, owner, value, settled)
            settled.add(id(owner))
        elif (new := _merged(shape, old := getattr(owner, field, None), value, None)) is not old:
            setattr(owner, field, new)
