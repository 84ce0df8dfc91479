"""The keys, values and items of a map. As a dict's do, they follow it, and their algebra gives a `set`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..collection import MapView
from ..primitives import acts_as_set, matches, not_equal_to, not_supported


def has_key_that(keys: Any, other: Any, is_in_other: bool) -> bool:
    for key in keys:
        if (key in other) == is_in_other:
            return True
    return False


class SizedView(MapView):
    __slots__ = ()

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._viewed())


class SetView(SizedView):
    __slots__ = ()

    def _is_within(self, other: Any, is_strict: bool) -> Any:
        if not acts_as_set(other):
            return not_supported()
        return len(self) + int(is_strict) <= len(other) and not has_key_that(self, other, False)

    def _covers(self, other: Any, is_strict: bool) -> Any:
        if not acts_as_set(other):
            return not_supported()
        return len(other) + int(is_strict) <= len(self) and not has_key_that(other, self, False)

    def __contains__(self, item: Any) -> bool:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        if not acts_as_set(other):
            return not_equal_to(other)
        return len(self) == len(other) and not has_key_that(self, other, False)

    def __le__(self, other: Any) -> Any:
        return self._is_within(other, False)

    def __lt__(self, other: Any) -> Any:
        return self._is_within(other, True)

    def __ge__(self, other: Any) -> Any:
        return self._covers(other, False)

    def __gt__(self, other: Any) -> Any:
        return self._covers(other, True)

    def __and__(self, other: Iterable[Any]) -> set[Any]:
        return {item for item in other if item in self}

    def __or__(self, other: Iterable[Any]) -> set[Any]:
        made = set(self)
        made.update(other)
        return made

    def __sub__(self, other: Iterable[Any]) -> set[Any]:
        made = set(self)
        made.difference_update(other)
        return made

    def __xor__(self, other: Iterable[Any]) -> set[Any]:
        made = set(self)
        made.symmetric_difference_update(other)
        return made

    def __rand__(self, other: Iterable[Any]) -> set[Any]:
        return self & other

    def __ror__(self, other: Iterable[Any]) -> set[Any]:
        return set(other).union(self)

    def __rsub__(self, other: Iterable[Any]) -> set[Any]:
        return set(other).difference(self)

    def __rxor__(self, other: Iterable[Any]) -> set[Any]:
        return set(other).symmetric_difference(self)

    def isdisjoint(self, other: Iterable[Any]) -> bool:
        return not has_key_that(other, self, True)


class MapKeys(SetView):
    __slots__ = ()

    def _of(self, other: Any) -> Any:
        return other.keys()

    def __iter__(self) -> Iterator[Any]:
        keys: Iterator[Any] = self._viewed().__iter__()
        return keys

    def __reversed__(self) -> Iterator[Any]:
        keys: Iterator[Any] = self._viewed().__reversed__()
        return keys

    def __contains__(self, key: Any) -> bool:
        return key in self._viewed()

    def __repr__(self) -> str:
        return "MapKeys(" + repr(list(self)) + ")"


class MapItems(SetView):
    __slots__ = ()

    def _of(self, other: Any) -> Any:
        return other.items()

    def __iter__(self) -> Iterator[Any]:
        pairs: Iterator[Any] = self._viewed()._pairs()
        return pairs

    def __reversed__(self) -> Iterator[Any]:
        pairs: Iterator[Any] = self._viewed()._pairs_backwards()
        return pairs

    def __contains__(self, pair: Any) -> bool:
        table = self._viewed()
        return (
            isinstance(pair, tuple)
            and len(pair) == 2
            and pair[0] in table
            and matches(table._value_of(pair[0]), pair[1])
        )

    def __repr__(self) -> str:
        return "MapItems(" + repr(list(self)) + ")"


class MapValues(SizedView):
    __slots__ = ()

    def _of(self, other: Any) -> Any:
        return other.values()

    def __iter__(self) -> Iterator[Any]:
        values: Iterator[Any] = self._viewed()._values_in_order()
        return values

    def __reversed__(self) -> Iterator[Any]:
        values: Iterator[Any] = self._viewed()._values_backwards()
        return values

    def __contains__(self, value: Any) -> bool:
        for held in self:
            if matches(held, value):
                return True
        return False

    def __repr__(self) -> str:
        return "MapValues(" + repr(list(self)) + ")"
