"""The part of a traced value that is on the tape, and how assignments reach the views of an array."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

Pullback = Callable[[Any], Any]
# Makes a view of an array, whether that is traced or not.
Viewer = Callable[[Any], Any]
# A loop that uses one large matrix in each round keeps one copy of it.
_COPIES: weakref.WeakValueDictionary[object, Any] = weakref.WeakValueDictionary()


def unbroadcast(gradient: Any, like: Any) -> Any:
    """Sums over the axes along which an operand was repeated."""
    shape = getattr(like, "shape", ())
    while getattr(gradient, "ndim", 0) > len(shape):
        gradient = gradient.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1 and gradient.shape[axis] != 1:
            gradient = gradient.sum(axis=axis, keepdims=True)
    return gradient


def frozen(operand: Any) -> Any:
    """For a pullback to keep, since the function may go on to change its plain arrays and lists."""
    if isinstance(operand, tuple):
        return tuple(map(frozen, operand))
    numpy = sys.modules.get("numpy")
    if numpy is None or not isinstance(operand, numpy.ndarray):
        return operand.copy() if isinstance(operand, list) else operand
    place = operand.__array_interface__["data"], operand.shape, operand.strides, operand.dtype
    copy = _COPIES.get(place)
    if copy is None or not numpy.array_equal(copy, operand):
        copy = _COPIES[place] = operand.copy(order="K")
    return copy


@dataclass(slots=True)
class Step:
    """Its value never changes."""

    value: Any
    sources: list[tuple[Step, Pullback]]
    gradient: Any = None


class Recorded:
    """An assignment gives an array a new step. Its views catch up when they are next used."""

    _base: Recorded | None = None

    def __init__(self, tape: list[Step], value: Any, sources: list[tuple[Self, Pullback]]) -> None:
        if any(source.tape is not tape for source, _ in sources):
            raise TypeError("hasten.grad does not differentiate a gradient")
        self.tape: list[Step] = tape
        self._step: Step = Step(value, [(source.step, pullback) for source, pullback in sources])
        tape.append(self._step)

    @property
    def step(self) -> Step:
        if self._base is not None and self._base.step is not self._seen:
            self.follow(self._base, self._viewer)
            self._step = self._viewer(self._base).step
        return self._step

    @property
    def value(self) -> Any:
        return self.step.value

    def follow(self, base: Recorded, viewer: Viewer) -> None:
        self._base, self._viewer = base, viewer
        self._seen: Step = base.step

    def derived(self, value: Any, pullback: Pullback, viewer: Viewer | None = None) -> Self:
        result = type(self)(self.tape, value, [(self, pullback)])
        if viewer and sys.modules["numpy"].may_share_memory(value, self.value):
            result.follow(self, viewer)
        return result

    def assign(self, key: Any, source: Any) -> None:
        numpy, old = sys.modules["numpy"], self.value
        # The copy of what cannot be changed raises NumPy's error.
        new = old.copy(order="K") if isinstance(old, numpy.ndarray) and old.flags.writeable else old
        given = source.value if isinstance(source, Recorded) else source
        new[key] = given
        shape = numpy.shape(given)
        origins = numpy.full(new.shape, -1)
        origins[key] = numpy.arange(numpy.size(given)).reshape(shape)
        is_new = origins >= 0
        sources: list[Any] = [(self, lambda g: numpy.where(is_new, 0.0, g))]
        if isinstance(source, Recorded):
            size = numpy.size(given)
            sources.append(
                (source, lambda g: numpy.bincount(origins[is_new], g[is_new], size).reshape(shape))
            )
        changed = Recorded(self.tape, new, sources)
        if self._base is None:
            self._step = changed.step
            return
        whole = self._base.value
        places = self._viewer(numpy.arange(whole.size).reshape(whole.shape))
        self._base.assign(numpy.unravel_index(places, whole.shape), changed)

    def propagate(self) -> None:
        """Gives each step on the tape that this one depends on its gradient."""
        self.step.gradient = 1.0
        for step in reversed(self.tape):
            for source, pullback in step.sources if step.gradient is not None else ():
                share = unbroadcast(pullback(step.gradient), source.value)
                source.gradient = share if source.gradient is None else source.gradient + share
