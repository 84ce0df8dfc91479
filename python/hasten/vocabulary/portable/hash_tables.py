"""`HashMap` and `HashSet`, which keep their keys in the order of insertion."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

from ..primitives import blank_like, bounded, kind_of, pack, unchanging
from .tables import KeyedCollection, MapCollection, SetCollection

K = TypeVar("K")
T = TypeVar("T")


class HashedCollection(KeyedCollection[T]):
    __slots__ = ("_table",)

    def _make_empty(self) -> None:
        self._table: dict[Any, Any] = {}
        self._version = bounded(0)

    def _fields(self) -> Any:
        return pack("_table", self._table, "_version", self._version)

    def _value_of(self, key: Any) -> Any:
        return self._table[key]

    def _value_or(self, key: Any, default: Any) -> Any:
        return self._table.get(key, default)

    def _put(self, key: Any, value: Any) -> None:
        size = len(self._table)
        self._table[key] = value
        if len(self._table) != size:
            self._note_change()

    def _take(self, key: Any) -> Any:
        value = self._table.pop(key)
        self._note_change()
        return value

    def _take_last(self) -> Any:
        pair = self._table.popitem()
        self._note_change()
        return pair

    def _pairs(self) -> Iterator[Any]:
        return unchanging(self, self._table.items())

    def _values_in_order(self) -> Iterator[Any]:
        return unchanging(self, self._table.values())

    def _pairs_backwards(self) -> Iterator[Any]:
        return unchanging(self, reversed(self._table.items()))

    def _values_backwards(self) -> Iterator[Any]:
        return unchanging(self, reversed(self._table.values()))

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Any]:
        return unchanging(self, self._table)

    def __reversed__(self) -> Iterator[Any]:
        return unchanging(self, reversed(self._table))

    def __contains__(self, key: object) -> bool:
        return key in self._table

    def clear(self) -> None:
        self._note_change()
        self._table.clear()

    def copy(self) -> Self:
        made: Self = blank_like(self, kind_of(self))
        made._table = self._table.copy()
        made._version = bounded(0)
        return made


class HashMap(MapCollection[T], HashedCollection[T], Generic[K, T]):
    __slots__ = ()


class HashSet(SetCollection[T], HashedCollection[T]):
    __slots__ = ()
