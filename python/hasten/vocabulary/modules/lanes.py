"""The operators that a SIMD vector and a tile share."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

_ARITHMETIC = "add sub mul truediv floordiv mod and or xor lshift rshift"
_COMPARISONS = "lt le gt ge eq ne"


class Lanes:
    """`code` is the `struct` code of each lane."""

    __slots__ = ("code", "lanes")
    __hash__ = None  # type: ignore[assignment]

    code: str
    lanes: tuple[Any, ...]

    def _combined(self, name: str, function: Callable[[Any, Any], Any], other: Any, compares: bool) -> Any:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.lanes)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.lanes)

    def __bool__(self) -> bool:
        raise TypeError("lanes have no single truth value")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self.lanes)})"

    def __neg__(self) -> Any:
        return self._combined("neg", lambda lane, _: -lane, self, False)

    def __invert__(self) -> Any:
        return self._combined("invert", lambda lane, _: not lane if self.code == "?" else ~lane, self, False)

    if TYPE_CHECKING:
        # `_define` makes these, which no checker can follow.
        def __add__(self, other: Any) -> Any: ...
        def __eq__(self, other: object) -> Any: ...
        def __ne__(self, other: object) -> Any: ...

        __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __and__ = __or__ = __xor__ = __add__
        __lshift__ = __rshift__ = __lt__ = __le__ = __gt__ = __ge__ = __radd__ = __rsub__ = __add__
        __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rand__ = __ror__ = __rxor__ = __add__
        __rlshift__ = __rrshift__ = __add__


def _define(name: str, compares: bool) -> None:
    function = getattr(operator, f"__{name}__")
    setattr(Lanes, f"__{name}__", lambda self, other: self._combined(name, function, other, compares))
    if not compares:
        setattr(
            Lanes,
            f"__r{name}__",
            lambda self, other: self._combined(name, lambda a, b: function(b, a), other, False),
        )


for _name in f"{_ARITHMETIC} {_COMPARISONS}".split():
    _define(_name, _name in _COMPARISONS.split())
