"""`TreeMap` and `TreeSet`, which keep their keys in order: a B-tree of two levels.

`_keys` and `_values` are lists of leaves, none of which is empty, and `_largest` has the last key of each
leaf. A place is a leaf's number and an index into it. The place past the last key is (len(_keys), 0).
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

from ..primitives import (
    blank_like,
    bounded,
    count_below,
    count_up_to,
    kind_of,
    outline,
    pack,
    raise_key_error,
    require,
    walk,
)
from .tables import KeyedCollection, MapCollection, SetCollection

K = TypeVar("K")
T = TypeVar("T")

# Moving this many items aside takes about as long as searching them.
LARGEST_LEAF = 256


def place_after(tree: Any, span: Any) -> Any:
    """A span is the current place, and then the one to stop at."""
    leaf, index, end_leaf, end_index = span
    index += 1
    if leaf < len(tree._keys) and index == len(tree._keys[leaf]):
        leaf, index = bounded(leaf + 1), 0
    if leaf > end_leaf or (leaf == end_leaf and index >= end_index):
        return None
    return pack(leaf, bounded(index), end_leaf, end_index)


def place_before(tree: Any, place: Any) -> Any:
    leaf, index = place
    if index > 0:
        return pack(leaf, bounded(index - 1))
    return pack(bounded(leaf - 1), bounded(len(tree._keys[leaf - 1]) - 1)) if leaf > 0 else None


def key_at_place(tree: Any, place: Any) -> Any:
    return tree._keys[place[0]][place[1]]


def value_at_place(tree: Any, place: Any) -> Any:
    return tree._values[place[0]][place[1]]


def pair_at_place(tree: Any, place: Any) -> Any:
    return key_at_place(tree, place), value_at_place(tree, place)


def each_place(tree: Any, item_at: Any) -> Iterator[Any]:
    return walk(tree, place_after, item_at, pack(0, -1, len(tree._keys), 0))


def each_place_backwards(tree: Any, item_at: Any) -> Iterator[Any]:
    return walk(tree, place_before, item_at, pack(len(tree._keys), 0))


class OrderedCollection(KeyedCollection[T]):
    __slots__ = ("_keys", "_largest", "_size", "_values")

    def _make_empty(self) -> None:
        self._keys: list[list[Any]] = []
        self._values: list[list[Any]] = []
        self._largest: list[Any] = []
        self._size = bounded(0)
        self._version = bounded(0)

    def _fields(self) -> Any:
        return pack(
            "_keys", self._keys, "_values", self._values, "_largest", self._largest,
            "_size", self._size, "_version", self._version,
        )  # fmt: skip

    def _first_from(self, key: Any) -> Any:
        leaf = count_below(self._largest, key)
        return pack(leaf, count_below(self._keys[leaf], key) if leaf < len(self._keys) else 0)

    def _first_above(self, key: Any) -> Any:
        leaf = count_up_to(self._largest, key)
        return pack(leaf, count_up_to(self._keys[leaf], key) if leaf < len(self._keys) else 0)

    def _holds_at(self, place: Any, key: Any) -> bool:
        return place[0] < len(self._keys) and not key < key_at_place(self, place)

    def _place_of(self, key: Any) -> Any:
        place = self._first_from(key)
        if not self._holds_at(place, key):
            raise_key_error(key)
        return place

    def _value_of(self, key: Any) -> Any:
        return value_at_place(self, self._place_of(key))

    def _value_or(self, key: Any, default: Any) -> Any:
        place = self._first_from(key)
        return value_at_place(self, place) if self._holds_at(place, key) else default

    def _put(self, key: Any, value: Any) -> None:
        place = self._first_from(key)
        leaf, index = place
        if self._holds_at(place, key):
            self._values[leaf][index] = value
            return
        if leaf == len(self._keys):
            if leaf == 0:
                self._keys.append([])
                self._values.append([])
                self._largest.append(key)
            leaf = len(self._keys) - 1
            index = len(self._keys[leaf])
            self._largest[leaf] = key
        self._keys[leaf].insert(index, key)
        self._values[leaf].insert(index, value)
        self._size = bounded(self._size + 1)
        self._note_change()
        if len(self._keys[leaf]) > LARGEST_LEAF:
            self._split(leaf)

    @outline
    def _split(self, leaf: int) -> None:
        keys, values = self._keys[leaf], self._values[leaf]
        half = len(keys) >> 1
        self._keys.insert(leaf + 1, keys[half:])
        self._values.insert(leaf + 1, values[half:])
        self._largest.insert(leaf, keys[half - 1])
        del keys[half:]
        del values[half:]

    def _take_at(self, leaf: int, index: int) -> Any:
        keys = self._keys[leaf]
        pair = keys.pop(index), self._values[leaf].pop(index)
        if len(keys) > 0:
            self._largest[leaf] = keys[-1]
        else:
            del self._keys[leaf]
            del self._values[leaf]
            del self._largest[leaf]
        self._size = bounded(self._size - 1)
        self._note_change()
        return pair

    def _take(self, key: Any) -> Any:
        leaf, index = self._place_of(key)
        return self._take_at(leaf, index)[1]

    def _take_first(self) -> Any:
        self._require_filled()
        return self._take_at(0, 0)

    def _take_last(self) -> Any:
        self._require_filled()
        return self._take_at(len(self._keys) - 1, len(self._keys[-1]) - 1)

    def _require_filled(self) -> None:
        require(self._size > 0, "IndexError", "the tree is empty")

    def _pairs(self) -> Iterator[Any]:
        return each_place(self, pair_at_place)

    def _values_in_order(self) -> Iterator[Any]:
        return each_place(self, value_at_place)

    def _pairs_backwards(self) -> Iterator[Any]:
        return each_place_backwards(self, pair_at_place)

    def _values_backwards(self) -> Iterator[Any]:
        return each_place_backwards(self, value_at_place)

    def _key_at(self, place: Any, asked: Any) -> Any:
        if place is None or place[0] == len(self._keys):
            raise_key_error(asked)
        return key_at_place(self, place)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[Any]:
        return each_place(self, key_at_place)

    def __reversed__(self) -> Iterator[Any]:
        return each_place_backwards(self, key_at_place)

    def __contains__(self, key: object) -> bool:
        return self._holds_at(self._first_from(key), key)

    def min(self) -> Any:
        self._require_filled()
        return self._keys[0][0]

    def max(self) -> Any:
        self._require_filled()
        return self._largest[-1]

    def floor(self, key: Any) -> Any:
        """The largest key that is at most this one. Like its three relatives, it raises KeyError."""
        return self._key_at(place_before(self, self._first_above(key)), key)

    def lower(self, key: Any) -> Any:
        return self._key_at(place_before(self, self._first_from(key)), key)

    def ceiling(self, key: Any) -> Any:
        return self._key_at(self._first_from(key), key)

    def higher(self, key: Any) -> Any:
        return self._key_at(self._first_above(key), key)

    def between(self, low: Any, high: Any) -> Iterator[Any]:
        """The keys from `low` on that are below `high`."""
        leaf, index = self._first_from(low)
        end_leaf, end_index = self._first_from(high)
        return walk(self, place_after, key_at_place, pack(leaf, index - 1, end_leaf, end_index))

    def clear(self) -> None:
        self._size = bounded(0)
        self._note_change()
        self._largest.clear()
        self._keys.clear()
        self._values.clear()

    def copy(self) -> Self:
        made: Self = blank_like(self, kind_of(self))
        made._keys = [leaf.copy() for leaf in self._keys]
        made._values = [leaf.copy() for leaf in self._values]
        made._largest = self._largest.copy()
        made._size = self._size
        made._version = bounded(0)
        return made


class TreeMap(MapCollection[T], OrderedCollection[T], Generic[K, T]):
    __slots__ = ()

    def pop_min(self) -> tuple[K, T]:
        pair: tuple[K, T] = self._take_first()
        return pair

    def pop_max(self) -> tuple[K, T]:
        pair: tuple[K, T] = self._take_last()
        return pair


class TreeSet(SetCollection[T], OrderedCollection[T]):
    __slots__ = ()

    def pop_min(self) -> T:
        key: T = self._take_first()[0]
        return key

    def pop_max(self) -> T:
        key: T = self._take_last()[0]
        return key
