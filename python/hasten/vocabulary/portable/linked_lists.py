"""`LinkedList`, as three arrays that a node's id indexes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, Self, TypeVar

from ..collection import Collection
from ..primitives import (
    Form,
    as_index,
    blank_like,
    bounded,
    is_given,
    is_kind,
    matches,
    not_equal_to,
    outline,
    pack,
    require,
    walk,
)

T = TypeVar("T")

NO_NODE = -1
# What a free node has before it. Its next is the free node to reuse after it.
FREED_NODE = -2


def node_after(linked: Any, node: int) -> int | None:
    following: int = linked._head if node == NO_NODE else linked._next[linked._visited(node)]
    return None if following == NO_NODE else following


def node_before(linked: Any, node: int) -> int | None:
    preceding: int = linked._tail if node == NO_NODE else linked._previous[linked._visited(node)]
    return None if preceding == NO_NODE else preceding


def value_of_node(linked: Any, node: int) -> Any:
    return linked._values[node]


class LinkedList(Collection[T]):
    """A doubly linked list. Nodes have ids that count from 0, and the last one freed is reused first."""

    __slots__ = ("_free", "_head", "_next", "_previous", "_size", "_tail", "_values")

    def _begin(self, form: Form, source: Any) -> None:
        self._values: list[T] = []
        self._next: list[int] = []
        self._previous: list[int] = []
        self._head = self._tail = self._free = NO_NODE
        self._size = bounded(0)
        if is_given(source):
            self.extend(source)

    def _fields(self) -> Any:
        return pack(
            "_values", self._values, "_next", self._next, "_previous", self._previous,
            "_head", self._head, "_tail", self._tail, "_free", self._free, "_size", self._size,
        )  # fmt: skip

    def _has(self, node: int) -> bool:
        return 0 <= node < len(self._previous) and self._previous[node] != FREED_NODE

    def _live(self, given: int) -> int:
        node = as_index(given)
        require(self._has(node), "IndexError", "the LinkedList has no such node")
        return node

    def _visited(self, node: int) -> int:
        require(self._has(node), "RuntimeError", "the current node was removed during iteration")
        return node

    def _end(self, node: int) -> int:
        require(node != NO_NODE, "IndexError", "the LinkedList is empty")
        return node

    def _join(self, before: int, after: int) -> None:
        if before == NO_NODE:
            self._head = after
        else:
            self._next[before] = after
        if after == NO_NODE:
            self._tail = before
        else:
            self._previous[after] = before

    def _link(self, item: T, before: int, after: int) -> int:
        node = self._free
        if node == NO_NODE:
            node = len(self._values)
            self._values.append(item)
            self._next.append(NO_NODE)
            self._previous.append(NO_NODE)
        else:
            self._free = self._next[node]
            self._values[node] = item
        self._join(before, node)
        self._join(node, after)
        self._size = bounded(self._size + 1)
        return node

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[T]:
        return walk(self, node_after, value_of_node, NO_NODE)

    def __reversed__(self) -> Iterator[T]:
        return walk(self, node_before, value_of_node, NO_NODE)

    def __contains__(self, value: object) -> bool:
        for item in self:
            if matches(item, value):
                return True
        return False

    def __eq__(self, other: Any) -> Any:
        return list(self) == list(other) if is_kind(other, "LinkedList") else not_equal_to(other)

    @outline
    def __repr__(self) -> str:
        return "LinkedList(" + repr(list(self)) + ")"

    def push_front(self, value: T) -> int:
        return self._link(self._convert(value), NO_NODE, self._head)

    def push_back(self, value: T) -> int:
        return self._link(self._convert(value), self._tail, NO_NODE)

    def insert_after(self, node: int, value: T) -> int:
        return self._link(self._convert(value), self._live(node), self.next(node))

    def insert_before(self, node: int, value: T) -> int:
        return self._link(self._convert(value), self.prev(node), self._live(node))

    def extend(self, values: Iterable[T]) -> None:
        for item in [self._convert(value) for value in values]:
            self._link(item, self._tail, NO_NODE)

    def remove(self, given: int, /) -> T:
        node = self._live(given)
        self._join(self._previous[node], self._next[node])
        self._previous[node] = FREED_NODE
        self._next[node] = self._free
        self._free = node
        self._size = bounded(self._size - 1)
        return self._values[node]

    def value(self, node: int) -> T:
        return self._values[self._live(node)]

    def set(self, node: int, value: T) -> None:
        self._values[self._live(node)] = self._convert(value)

    def next(self, node: int) -> int:
        return self._next[self._live(node)]

    def prev(self, node: int) -> int:
        return self._previous[self._live(node)]

    def head(self) -> int:
        return self._head

    def tail(self) -> int:
        return self._tail

    def front(self) -> T:
        return self._values[self._end(self._head)]

    def back(self) -> T:
        return self._values[self._end(self._tail)]

    def pop_front(self) -> T:
        return self.remove(self._end(self._head))

    def pop_back(self) -> T:
        return self.remove(self._end(self._tail))

    def clear(self) -> None:
        self._head = self._tail = self._free = NO_NODE
        self._size = bounded(0)
        self._next.clear()
        self._previous.clear()
        self._values.clear()

    def copy(self) -> Self:
        """Its nodes have the same ids."""
        made: Self = blank_like(self, "LinkedList")
        made._values, made._next, made._previous = (
            self._values.copy(),
            self._next.copy(),
            self._previous.copy(),
        )
        made._head, made._tail, made._free, made._size = self._head, self._tail, self._free, self._size
        return made
