"""What the reference gives a function for `numpy.zeros(n)` and the like, so that it can fill them."""

from __future__ import annotations

import operator
import sys
import weakref
from collections.abc import Callable
from typing import Any

from .histories import Step, Viewer
from .tape import Blank, Traced, gathered

MAKERS = "zeros ones empty full zeros_like ones_like empty_like eye identity".split()
_BINARY = "add sub mul truediv floordiv mod pow matmul".split()
_OTHERS = "lt le gt ge eq ne neg pos abs bool float int len contains repr str format array".split()


def _plain(given: Any) -> Any:
    if type(given) in (list, tuple):
        return type(given)(map(_plain, given))
    return given.value if isinstance(given, Blank) else given


def _is_of_floats(made: Any) -> bool:
    return type(made) is sys.modules["numpy"].ndarray and made.dtype == "float64"


def making_blanks(maker: Callable[..., Any]) -> Callable[..., Any]:
    def make(*given: Any, **options: Any) -> Any:
        made = maker(*given, **options)
        return BlankArray(made) if _is_of_floats(made) else made

    return make


class BlankArray(Blank):
    """It acts as the array that it holds. Once given a traced value, it and its views become traced."""

    def __init__(self, value: Any, base: BlankArray | None = None) -> None:
        self.value, self._owner = value, base
        self._views: list[tuple[weakref.ref[BlankArray], Viewer]] = []

    def _seen_by(self, viewer: Viewer) -> Any:
        seen = viewer(self.value)
        if not _is_of_floats(seen):
            return seen
        if not sys.modules["numpy"].may_share_memory(seen, self.value):
            return BlankArray(seen)
        view = BlankArray(seen, self)
        self._views.append((weakref.ref(view), viewer))
        return view

    def _become_traced(self, tape: list[Step]) -> None:
        value, views = self.value, self._views
        traced: Any = self
        vars(traced).clear()
        traced.__class__ = Traced
        Traced.__init__(traced, tape, value, [])
        for reference, viewer in views:
            view: Any = reference()
            if view is not None:
                view._become_traced(tape)
                view.follow(traced, viewer)

    def __setitem__(self, key: Any, given: Any) -> None:
        source = gathered(given)
        if not isinstance(source, Traced):
            self.value[key] = source
            return
        owner = self
        while owner._owner is not None:
            owner = owner._owner
        owner._become_traced(source.tape)
        self[key] = source

    def __getitem__(self, key: Any) -> Any:
        return self._seen_by(operator.itemgetter(key))

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self.value)))

    def __getattr__(self, name: str) -> Any:
        if name == "T":
            return self._seen_by(operator.attrgetter(name))
        if name in ("reshape", "ravel", "transpose", "flatten", "copy"):
            return lambda *given, **options: self._seen_by(operator.methodcaller(name, *given, **options))
        return getattr(self.value, name)

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **options: Any) -> Any:
        return self.__array_function__(getattr(ufunc, method), (), given, options)

    def __array_function__(self, function: Any, _types: Any, given: Any, options: Any) -> Any:
        return function(*_plain(given), **{name: _plain(option) for name, option in options.items()})


def _define_operator(name: str) -> None:
    apply = getattr(operator, name)

    def in_place(self: BlankArray, other: Any) -> Any:
        self[...] = apply(self.value, _plain(other))
        return self

    setattr(BlankArray, f"__{name}__", making_blanks(lambda self, other: apply(self.value, _plain(other))))
    setattr(BlankArray, f"__r{name}__", making_blanks(lambda self, other: apply(other, self.value)))
    setattr(BlankArray, f"__i{name}__", in_place)


def _delegate(name: str) -> None:
    setattr(
        BlankArray, name, lambda self, *given, **options: getattr(self.value, name)(*_plain(given), **options)
    )


for _name in _BINARY:
    _define_operator(_name)
for _name in _OTHERS:
    _delegate(f"__{_name}__")


class NumpyOfBlanks:
    """Stands for the module."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(sys.modules["numpy"], name)
        return making_blanks(found) if name in MAKERS else found
