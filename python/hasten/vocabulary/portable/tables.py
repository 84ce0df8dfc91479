"""What maps and sets offer, however they find a key. A set is a table whose values are all None."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

from ..collection import Collection
from ..primitives import (
    Form,
    blank_like,
    bounded,
    for_each_of,
    is_given,
    is_kind,
    kind_of,
    matches,
    new_view,
    not_equal_to,
    not_supported,
    outline,
    pairs_in,
    require,
)
from .views import MapItems, MapKeys, MapValues, has_key_that

T = TypeVar("T")


class KeyedCollection(Collection[T]):
    __slots__ = ("_version",)

    # It changes whenever a key comes or goes.
    _version: int

    def _make_empty(self) -> None:
        raise NotImplementedError

    def _value_of(self, key: Any) -> Any:
        """Raises KeyError."""
        raise NotImplementedError

    def _value_or(self, key: Any, default: Any) -> Any:
        raise NotImplementedError

    def _put(self, key: Any, value: Any) -> None:
        raise NotImplementedError

    def _take(self, key: Any) -> Any:
        """Raises KeyError."""
        raise NotImplementedError

    def _take_last(self) -> Any:
        """The key and the value. It is not empty."""
        raise NotImplementedError

    def _pairs(self) -> Iterator[Any]:
        raise NotImplementedError

    def _values_in_order(self) -> Iterator[Any]:
        raise NotImplementedError

    def _pairs_backwards(self) -> Iterator[Any]:
        raise NotImplementedError

    def _values_backwards(self) -> Iterator[Any]:
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError

    def __reversed__(self) -> Iterator[Any]:
        raise NotImplementedError

    def __contains__(self, key: object) -> bool:
        raise NotImplementedError

    def _note_change(self) -> None:
        self._version = bounded(self._version + 1)


class MapCollection(KeyedCollection[T]):
    __slots__ = ()

    def _begin(self, form: Form, source: Any) -> None:
        require(not is_given(source), "TypeError", "a map starts empty: fill it with `update`")
        self._make_empty()

    def __getitem__(self, key: Any) -> T:
        value: T = self._value_of(key)
        return value

    def __setitem__(self, key: Any, value: T) -> None:
        self._put(key, self._convert(value))

    def __delitem__(self, key: Any) -> None:
        self._take(key)

    def __eq__(self, other: Any) -> Any:
        return self._equals(other) if is_kind(other, kind_of(self)) else not_equal_to(other)

    @outline
    def _equals(self, other: Any) -> bool:
        if len(self) != len(other):
            return False
        for key, value in self._pairs():
            if key not in other or not matches(value, other[key]):
                return False
        return True

    @outline
    def __repr__(self) -> str:
        shown = [repr(key) + ": " + repr(value) for key, value in self._pairs()]
        return kind_of(self) + "({" + ", ".join(shown) + "})"

    def __or__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        made = self.copy()
        made.update(other)
        return made

    def __ior__(self, other: Any) -> Self:
        self.update(other)
        return self

    def keys(self) -> MapKeys:
        view: MapKeys = new_view("MapKeys", self)
        return view

    def values(self) -> MapValues:
        view: MapValues = new_view("MapValues", self)
        return view

    def items(self) -> MapItems:
        view: MapItems = new_view("MapItems", self)
        return view

    def get(self, key: Any, default: Any = None) -> Any:
        """A default other than None is converted, as a stored value would be."""
        return self._value_or(key, None if default is None else self._convert(default))

    def setdefault(self, key: Any, default: Any = None) -> T:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = ...) -> Any:
        if is_given(default) and key not in self:
            return None if default is None else self._convert(default)
        return self._take(key)

    def popitem(self) -> tuple[Any, T]:
        require(len(self) > 0, "KeyError", "the map is empty")
        pair: tuple[Any, T] = self._take_last()
        return pair

    def update(self, other: Any) -> None:
        for key, value in pairs_in(other):
            self[key] = value


def add_keys_of(table: Any, keys: Any) -> None:
    for key in keys:
        table._put(key, None)


def drop_keys_of(table: Any, keys: Any) -> None:
    """It walks a copy, since the keys may be the table's own, and of two sets it walks the smaller."""
    if is_kind(keys, kind_of(table)) and len(table) < len(keys):
        for held in list(table):
            if held in keys:
                table._take(held)
        return
    for key in list(keys):
        table.discard(key)


def keep_keys_of(table: Any, keys: Any) -> None:
    wanted = table._searchable(keys)
    for key in list(table):
        if key not in wanted:
            table._take(key)


class SetCollection(KeyedCollection[T]):
    __slots__ = ()

    def _begin(self, form: Form, source: Any) -> None:
        self._make_empty()
        if is_given(source):
            self.update(source)

    def _empty(self) -> Self:
        made: Self = blank_like(self, kind_of(self))
        made._make_empty()
        return made

    def _searchable(self, keys: Any) -> Any:
        if is_kind(keys, kind_of(self)):
            return keys
        made = self._empty()
        made.update(keys)
        return made

    def __eq__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_equal_to(other)
        return len(self) == len(other) and self.issuperset(other)

    def __le__(self, other: Any) -> Any:
        return self.issubset(other) if is_kind(other, kind_of(self)) else not_supported()

    def __ge__(self, other: Any) -> Any:
        return self.issuperset(other) if is_kind(other, kind_of(self)) else not_supported()

    def __lt__(self, other: Any) -> Any:
        return len(self) < len(other) and self <= other if is_kind(other, kind_of(self)) else not_supported()

    def __gt__(self, other: Any) -> Any:
        return len(self) > len(other) and self >= other if is_kind(other, kind_of(self)) else not_supported()

    def __or__(self, other: Any) -> Any:
        return self.union(other) if is_kind(other, kind_of(self)) else not_supported()

    def __and__(self, other: Any) -> Any:
        return self.intersection(other) if is_kind(other, kind_of(self)) else not_supported()

    def __sub__(self, other: Any) -> Any:
        return self.difference(other) if is_kind(other, kind_of(self)) else not_supported()

    def __xor__(self, other: Any) -> Any:
        return self.symmetric_difference(other) if is_kind(other, kind_of(self)) else not_supported()

    def __ior__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        self.update(other)
        return self

    def __iand__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        self.intersection_update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        self.difference_update(other)
        return self

    def __ixor__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        self.symmetric_difference_update(other)
        return self

    @outline
    def __repr__(self) -> str:
        return kind_of(self) + "(" + repr(list(self)) + ")"

    def add(self, key: T) -> None:
        self._put(key, None)

    def update(self, *others: Iterable[T]) -> None:
        for_each_of(others, add_keys_of, self)

    def intersection_update(self, *others: Iterable[T]) -> None:
        for_each_of(others, keep_keys_of, self)

    def difference_update(self, *others: Iterable[T]) -> None:
        for_each_of(others, drop_keys_of, self)

    def symmetric_difference_update(self, other: Iterable[T]) -> None:
        for key in list(self._searchable(other)):
            if key in self:
                self._take(key)
            else:
                self._put(key, None)

    def remove(self, key: T) -> None:
        self._take(key)

    def discard(self, key: T) -> None:
        if key in self:
            self._take(key)

    def pop(self) -> T:
        """Takes the last key."""
        require(len(self) > 0, "KeyError", "the set is empty")
        key: T = self._take_last()[0]
        return key

    def union(self, *others: Iterable[T]) -> Self:
        made = self.copy()
        for_each_of(others, add_keys_of, made)
        return made

    def intersection(self, *others: Iterable[T]) -> Self:
        made = self.copy()
        for_each_of(others, keep_keys_of, made)
        return made

    def difference(self, *others: Iterable[T]) -> Self:
        made = self.copy()
        for_each_of(others, drop_keys_of, made)
        return made

    def symmetric_difference(self, other: Iterable[T]) -> Self:
        made = self.copy()
        made.symmetric_difference_update(other)
        return made

    def issubset(self, other: Iterable[T]) -> bool:
        return not has_key_that(self, self._searchable(other), False)

    def issuperset(self, other: Iterable[T]) -> bool:
        return not has_key_that(other, self, False)

    def isdisjoint(self, other: Iterable[T]) -> bool:
        return not has_key_that(other, self, True)
