"""What maps and sets offer, however they find a key. A set is a table whose values are all None."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

from ..collection import Collection
from ..primitives import (
    Form,
    blank_like,
    bounded,
    is_given,
    is_kind,
    kind_of,
    matches,
    not_equal_to,
    not_supported,
    outline,
    pairs_in,
    require,
)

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

    def keys(self) -> Iterator[Any]:
        return self.__iter__()

    def values(self) -> Iterator[T]:
        return self._values_in_order()

    def items(self) -> Iterator[tuple[Any, T]]:
        return self._pairs()

    def get(self, key: Any, default: Any = None) -> Any:
        """A default other than None is converted, as a stored value would be."""
        return self._value_or(key, None if default is None else self._convert(default))

    def setdefault(self, key: Any, default: T) -> T:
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


def has_key_that(keys: Any, other: Any, is_in_other: bool) -> bool:
    for key in keys:
        if (key in other) == is_in_other:
            return True
    return False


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

    def _add_where(self, keys: Any, other: Any, present: bool) -> None:
        for key in keys:
            if (key in other) == present:
                self.add(key)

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

    @outline
    def __repr__(self) -> str:
        return kind_of(self) + "(" + repr(list(self)) + ")"

    def add(self, key: T) -> None:
        self._put(key, None)

    def update(self, keys: Iterable[T]) -> None:
        for key in keys:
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

    def union(self, other: Iterable[T]) -> Self:
        made = self.copy()
        made.update(other)
        return made

    def intersection(self, other: Iterable[T]) -> Self:
        made = self._empty()
        made._add_where(self, self._searchable(other), True)
        return made

    def difference(self, other: Iterable[T]) -> Self:
        made = self._empty()
        made._add_where(self, self._searchable(other), False)
        return made

    def symmetric_difference(self, other: Iterable[T]) -> Self:
        keys = self._searchable(other)
        made = self._empty()
        made._add_where(self, keys, False)
        made._add_where(keys, self, False)
        return made

    def issubset(self, other: Iterable[T]) -> bool:
        return not has_key_that(self, self._searchable(other), False)

    def issuperset(self, other: Iterable[T]) -> bool:
        return not has_key_that(other, self, False)

    def isdisjoint(self, other: Iterable[T]) -> bool:
        return not has_key_that(other, self, True)
