"""`bisect`."""

from typing import Any

from .constants import SEQUENCES
from .primitives import (
    confine,
    fallback,
    fallback_on_shallow_copies,
    has_model,
    is_a,
    model,
    python_version,
    rarely,
    require,
    rising,
    trust,
)


def is_usual_search(items: Any, low: Any, high: Any) -> bool:
    indexable = is_a(items, SEQUENCES) or (is_a(items, "record handle") and has_model(items, "__getitem__"))
    return indexable and is_a(low, "int") and is_a(high, "none int")


def search_bound(bound: int) -> int:
    require(-(2**63) <= bound < 2**63, "OverflowError", "Python int too large to convert to C ssize_t")
    return confine(bound, -(2**63), 2**63 - 1)


def insertion_point(items: Any, value: Any, low: int, high: Any, key: Any, after_equals: bool) -> int:
    low = search_bound(low)
    if python_version() >= 315:
        require(low >= 0, "ValueError", "lo cannot be negative")
    if high is not None and rarely(not -(2**63) <= high < 2**63):
        require(False, "OverflowError", "cannot fit 'int' into an index-sized integer")
    require(low >= 0, "ValueError", "lo must be non-negative")
    end = len(items) if high is None or high == -1 else high
    start, limit = low, max(end, 0)
    low, high = rising(start, 0, max(start, limit)), rising(limit, 0, limit)
    while low < high:
        middle = (low + high) >> 1
        rank = items[middle] if key is None else key(items[middle])
        goes_left = bool(value < rank) if after_equals else not rank < value
        high = rising(middle if goes_left else high, 0, limit)
        low = rising(low if goes_left else middle + 1, 0, max(start, limit))
    return low


def find_place(items: Any, value: Any, low: Any, high: Any, key: Any, after_equals: bool) -> int:
    if is_usual_search(items, low, high):
        return insertion_point(items, value, low, high, key, after_equals)
    return rising(trust(fallback_on_shallow_copies(), "int"), 0, 2**63 - 1)


def insert_in_order(items: Any, value: Any, low: Any, high: Any, key: Any, after_equals: bool) -> None:
    if has_model(items, "insert") and is_usual_search(items, low, high):
        rank = value if key is None else key(value)
        items.insert(insertion_point(items, rank, low, high, key, after_equals), value)
    else:
        fallback()


@model("bisect.bisect_left")
def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return find_place(a, x, lo, hi, key, False)


@model("bisect.bisect_right", "bisect.bisect")
def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> int:
    return find_place(a, x, lo, hi, key, True)


@model("bisect.insort_left")
def insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    insert_in_order(a, x, lo, hi, key, False)


@model("bisect.insort_right", "bisect.insort")
def insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    insert_in_order(a, x, lo, hi, key, True)
