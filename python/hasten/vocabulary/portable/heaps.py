"""`Heap` and `MaxHeap`. Both move their items as `heapq` does, which settles the order of equal ones."""

from __future__ import annotations

from typing import Any, Self, TypeVar

from ..collection import Collection
from ..primitives import (
    Form,
    blank_like,
    bounded,
    heapify,
    heappop,
    heappush,
    heappushpop,
    heapreplace,
    is_given,
    kind_of,
    pack,
    require,
)
from .sequences import Vec

T = TypeVar("T")


class HeapCollection(Collection[T]):
    __slots__ = ("_items",)

    _items: list[Any]

    def _begin(self, form: Form, source: Any) -> None:
        if is_given(source):
            self._items = [self._convert(value) for value in source]
            self._arrange()
        else:
            self._items = []

    def _arrange(self) -> None:
        raise NotImplementedError

    def _fields(self) -> Any:
        return pack("_items", self._items)

    def _filled(self) -> list[Any]:
        require(len(self._items) > 0, "IndexError", "the heap is empty")
        return self._items

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"{kind_of(self)}(size={len(self._items)})"

    def peek(self) -> T:
        top: T = self._filled()[0]
        return top

    def to_sorted(self) -> Vec[T]:
        """The items, the top first. The heap keeps them."""
        made: Vec[T] = blank_like(self, "Vec")
        made._items = sorted(self._items, reverse=kind_of(self) == "MaxHeap")
        return made

    def clear(self) -> None:
        self._items.clear()

    def copy(self) -> Self:
        made: Self = blank_like(self, kind_of(self))
        made._items = self._items.copy()
        return made


class Heap(HeapCollection[T]):
    """A priority queue whose top is its smallest item."""

    __slots__ = ()

    def _arrange(self) -> None:
        heapify(self._items)

    def push(self, value: T) -> None:
        heappush(self._items, self._convert(value))

    def pop(self) -> T:
        top: T = heappop(self._filled())
        return top

    def pushpop(self, value: T) -> T:
        top: T = heappushpop(self._items, self._convert(value))
        return top

    def replace(self, value: T) -> T:
        """Pops, and then pushes."""
        top: T = heapreplace(self._filled(), self._convert(value))
        return top


def lift_larger(items: list[Any], top: int, start: int) -> None:
    at = bounded(start)
    item = items[at]
    while at > top:
        parent = bounded((at - 1) >> 1)
        above = items[parent]
        if not above < item:
            break
        items[at] = above
        items[parent] = item
        at = parent


def sink_smaller(items: list[Any], top: int) -> None:
    at = bounded(top)
    item = items[at]
    while at < len(items) >> 1:
        child = bounded(2 * at + 1)
        if child + 1 < len(items) and not items[child + 1] < items[child]:
            child = bounded(child + 1)
        items[at] = items[child]
        items[child] = item
        at = child
    lift_larger(items, top, at)


class MaxHeap(HeapCollection[T]):
    """A priority queue whose top is its largest item."""

    __slots__ = ()

    def _arrange(self) -> None:
        for top in range((len(self._items) >> 1) - 1, -1, -1):
            sink_smaller(self._items, top)

    def _exchanged(self, item: T) -> T:
        top: T = self._items[0]
        self._items[0] = item
        sink_smaller(self._items, 0)
        return top

    def push(self, value: T) -> None:
        self._items.append(self._convert(value))
        lift_larger(self._items, 0, len(self._items) - 1)

    def pop(self) -> T:
        last: T = self._filled().pop()
        return self._exchanged(last) if len(self._items) > 0 else last

    def pushpop(self, value: T) -> T:
        item = self._convert(value)
        return self._exchanged(item) if len(self._items) > 0 and item < self._items[0] else item

    def replace(self, value: T) -> T:
        """Pops, and then pushes."""
        self._filled()
        return self._exchanged(self._convert(value))
