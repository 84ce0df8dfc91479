"""`Vec` and `Deque`. An index counts from the front only."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TypeVar

from ..collection import Collection
from ..primitives import (
    Form,
    as_index,
    blank_like,
    deque,
    is_count,
    is_given,
    is_kind,
    is_slice,
    kind_of,
    matches,
    not_equal_to,
    not_supported,
    outline,
    pack,
    require,
)
from .zeros import zero_of

T = TypeVar("T")


class IndexedCollection(Collection[T]):
    __slots__ = ("_items",)

    _items: Any

    def _fields(self) -> Any:
        return pack("_items", self._items)

    def _holding(self, items: Any) -> Self:
        made: Self = blank_like(self, kind_of(self))
        made._items = items
        return made

    def _position(self, index: int) -> int:
        require(not is_slice(index), "TypeError", "only a subscript of a Vec can be a slice")
        at = as_index(index)
        require(at >= 0, "IndexError", "index out of range")
        require(at < len(self._items), "IndexError", "index out of range")
        return at

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[T]:
        items: Iterator[T] = iter(self._items)
        return items

    def __reversed__(self) -> Iterator[T]:
        items: Iterator[T] = reversed(self._items)
        return items

    def __contains__(self, value: object) -> bool:
        return value in self._items

    def __eq__(self, other: Any) -> Any:
        return self._items == other._items if is_kind(other, kind_of(self)) else not_equal_to(other)

    def __add__(self, other: Any) -> Any:
        if not is_kind(other, kind_of(self)):
            return not_supported()
        made = self.copy()
        made.extend(other._items)
        return made

    def __iadd__(self, values: Any) -> Self:
        self.extend(values)
        return self

    def insert(self, index: int, value: T) -> None:
        at = as_index(index)
        require(0 <= at <= len(self._items), "IndexError", "index out of range")
        self._items.insert(at, self._convert(value))

    def extend(self, values: Iterable[T]) -> None:
        self._items.extend([self._convert(value) for value in values])

    def index(self, value: T) -> int:
        for at, item in enumerate(self._items):
            if matches(item, value):
                return at
        raise ValueError("the value is not in the collection")

    def remove(self, value: T) -> None:
        del self._items[self.index(value)]

    def count(self, value: T) -> int:
        found: int = self._items.count(value)
        return found

    def reverse(self) -> None:
        self._items.reverse()

    def clear(self) -> None:
        self._items.clear()

    def copy(self) -> Self:
        return self._holding(self._items.copy())


class Vec(IndexedCollection[T]):
    """A growable array. `Vec[T](n)` starts with n zeros, and `Vec[T](iterable)` with its items."""

    __slots__ = ()

    def _begin(self, form: Form, source: Any) -> None:
        if not is_given(source):
            self._items = []
        elif is_count(source):
            count = as_index(source)
            require(count >= 0, "ValueError", "the length of a Vec cannot be negative")
            self._items = [zero_of(form) for _ in range(count)]
        else:
            self._items = [self._convert(value) for value in source]

    def _sliced(self, start: Any, end: Any, step: Any) -> Self:
        return self._holding(self._items[start:end:step])

    def _set_slice(self, start: Any, end: Any, step: Any, values: Iterable[T]) -> None:
        self._items[start:end:step] = [self._convert(value) for value in values]

    def _delete_slice(self, start: Any, end: Any, step: Any) -> None:
        del self._items[start:end:step]

    def __setitem__(self, index: Any, value: Any) -> None:
        if is_slice(index):
            self._set_slice(index.start, index.stop, index.step, value)
        else:
            self._items[self._position(index)] = self._convert(value)

    def __delitem__(self, index: Any) -> None:
        if is_slice(index):
            self._delete_slice(index.start, index.stop, index.step)
        else:
            del self._items[self._position(index)]

    def __getitem__(self, index: Any) -> Any:
        if is_slice(index):
            return self._sliced(index.start, index.stop, index.step)
        return self._items[self._position(index)]

    @outline
    def __repr__(self) -> str:
        return "Vec(" + repr(self._items) + ")"

    def push(self, value: T) -> None:
        self._items.append(self._convert(value))

    def pop(self, index: int | None = None) -> T:
        require(len(self._items) > 0, "IndexError", "the Vec is empty")
        if index is None:
            value: T = self._items.pop()
            return value
        value = self._items.pop(self._position(index))
        return value

    def last(self) -> T:
        require(len(self._items) > 0, "IndexError", "the Vec is empty")
        value: T = self._items[-1]
        return value

    def sort(self, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        self._items.sort(key=key, reverse=reverse)


class Deque(IndexedCollection[T]):
    """A queue with two ends."""

    __slots__ = ()

    def _begin(self, form: Form, source: Any) -> None:
        self._items = deque()
        if is_given(source):
            self.extend(source)

    def _filled(self) -> deque[T]:
        require(len(self._items) > 0, "IndexError", "the Deque is empty")
        items: deque[T] = self._items
        return items

    def __getitem__(self, index: int) -> T:
        value: T = self._items[self._position(index)]
        return value

    def __setitem__(self, index: int, value: T) -> None:
        self._items[self._position(index)] = self._convert(value)

    def __delitem__(self, index: int) -> None:
        del self._items[self._position(index)]

    @outline
    def __repr__(self) -> str:
        return "Deque(" + repr(list(self._items)) + ")"

    def push_front(self, value: T) -> None:
        self._items.appendleft(self._convert(value))

    def push_back(self, value: T) -> None:
        self._items.append(self._convert(value))

    def pop_front(self) -> T:
        return self._filled().popleft()

    def pop_back(self) -> T:
        return self._filled().pop()

    def front(self) -> T:
        return self._filled()[0]

    def back(self) -> T:
        return self._filled()[-1]

    def extendleft(self, values: Iterable[T]) -> None:
        self._items.extendleft([self._convert(value) for value in values])

    def rotate(self, steps: int = 1) -> None:
        self._items.rotate(steps)
