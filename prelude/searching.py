"""Looking for a value in a list, bytes, a bytearray or an iterator."""

from typing import Any

from .comparisons import matches
from .constants import LONGEST
from .instances import snapshot
from .list_changes import remove_at, storable
from .lists import element
from .primitives import (
    fallback,
    fallback_on_deep_copies,
    is_a,
    is_iterator,
    is_standalone,
    length,
    model,
    object_list,
    rarely,
    require,
    rising,
    trust,
    tuple_length,
    unreachable,
)
from .standalone.sequences import raise_missing_item
from .subscripts import clamped


def find_item(items: Any, value: Any, start: int, end: int) -> int:
    """The first position of the value, or -1."""
    for i in range(start, end):
        # An instance's `__eq__` can change the list.
        if i >= len(items):
            break
        if matches(element(items, i), value):
            return i
    return -1


def is_searchable(items: Any, value: Any) -> bool:
    """Bytes are also searched for runs of bytes, and reject other values."""
    return is_a(items, "list") or (is_a(value, "int") and not rarely(value < 0) and not rarely(value > 255))


@model("list.__contains__", "bytearray.__contains__")
def sequence_contains(items: Any, value: Any) -> Any:
    if not is_searchable(items, value):
        return fallback_on_deep_copies()
    return find_item(items, value, 0, LONGEST) >= 0


@model("list.count", "bytearray.count")
def sequence_count(items: Any, value: Any, /, *bounds: Any) -> int:
    if tuple_length(bounds) != 0 or not is_searchable(items, value):
        return rising(trust(fallback_on_deep_copies(), "int"), 0, LONGEST)
    count = rising(0, 0, LONGEST)
    for item in items:
        if matches(item, value):
            count = rising(count + 1, 0, LONGEST)
    return count


@model("bytearray.find")
def sequence_find(items: Any, value: Any, start: Any = 0, end: Any = LONGEST, /) -> int:
    if not (is_searchable(items, value) and is_a(start, "int") and is_a(end, "int")):
        return rising(trust(fallback_on_deep_copies(), "int"), -1, LONGEST)
    size = len(items)
    return find_item(items, value, clamped(start, size, 0, size), clamped(end, size, 0, LONGEST))


@model("list.index", "bytearray.index")
def sequence_index(items: Any, value: Any, start: Any = 0, end: Any = LONGEST, /) -> int:
    found = sequence_find(items, value, start, end)
    if rarely(found < 0):
        require(is_a(items, "list"), "ValueError", "subsection not found")
        if is_standalone():
            raise_missing_item(value, "[].index('@')")
        # Searching nothing words the error, and does not call an object's `__eq__` a second time.
        object_list().index(snapshot(value))
        unreachable()
    return found


@model("list.remove", "bytearray.remove")
def remove(items: Any, value: Any, /) -> None:
    found = find_item(items, storable(items, value), 0, LONGEST)
    message = "list.remove(x): x not in list" if is_a(items, "list") else "value not found in bytearray"
    require(found >= 0, "ValueError", message)
    if found < length(items):
        remove_at(items, found)


@model("*.__contains__")
def iterator_contains(source: Any, value: Any) -> Any:
    if is_a(source, "struct") or not is_iterator(source):
        return fallback()
    for item in source:
        if matches(item, value):
            return True
    return False
