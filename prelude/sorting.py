"""`sorted` and `list.sort`.

Where the keys have a total order, every stable sort gives the same answer, and a merge sort finds it.
Elsewhere the answer depends on which comparisons are made, so CPython makes them.
"""

from typing import Any

from .constants import LONGEST, NUMBERS, OPAQUE, TEXT
from .list_changes import append
from .primitives import (
    boxed,
    deep_copy,
    fallback,
    fallback_on_shallow_copies,
    is_a,
    length,
    load,
    may_hold_itself,
    may_hold_objects,
    model,
    new_list,
    pack,
    rarely,
    rising,
    store,
    trust,
    tuple_at,
    tuple_length,
)


def are_alike(a: Any, b: Any) -> bool:
    """True for two numbers, two texts, or two sequences of one shape that hold such. A NaN is unlike all."""
    if is_a(a, NUMBERS):
        return is_a(b, NUMBERS) and not (is_a(a, "float") and rarely(a != a))
    if is_a(a, TEXT):
        return is_a(b, TEXT)
    if is_a(a, "tuple") and is_a(b, "tuple"):
        return tuple_length(a) == tuple_length(b) and items_are_alike(a, b, 0)
    if not (is_a(a, "list") and is_a(b, "list")) or rarely(length(a) != length(b)):
        return False
    for i in range(length(a)):
        if not are_alike(load(a, i), load(b, i)):
            return False
    return True


def items_are_alike(a: Any, b: Any, start: int) -> bool:
    return start == tuple_length(a) or (
        are_alike(tuple_at(a, start), tuple_at(b, start)) and items_are_alike(a, b, start + 1)
    )


def has_total_order(keys: Any) -> bool:
    for key in keys:
        if not are_alike(key, load(keys, 0)):
            return False
    return True


def bounded(index: int) -> int:
    return rising(index, 0, LONGEST)


def merge_runs(source: Any, target: Any, start: int, width: int, keyed: bool, reverse: bool) -> int:
    """Merges the two runs that begin at `start`, and returns where they end."""
    size = length(source)
    middle, end = min(start + width, size), min(start + 2 * width, size)
    left, right = bounded(start), bounded(middle)
    while left < middle and right < end:
        a, b = load(source, left), load(source, right)
        x, y = pack(a[0], b[0]) if keyed else pack(a, b)
        overtakes = x < y if reverse else y < x
        # Counting with the answer, rather than branching on it, spares a misprediction.
        store(target, left + right - middle, b if overtakes else a)
        left, right = bounded(left + 1 - overtakes), bounded(right + overtakes)
    at = left + right - middle
    rest = left if left < middle else right
    for k in range(end - at):
        store(target, at + k, load(source, rest + k))
    return end


def merge_sorted(entries: Any, keyed: bool, reverse: bool) -> Any:
    """Keyed entries are pairs of a key and an item. Their list is overwritten."""
    spare = entries.copy()
    width = bounded(1)
    while width < length(entries):
        start = bounded(0)
        while start < length(entries):
            start = merge_runs(entries, spare, start, width, keyed, reverse)
        entries, spare = spare, entries
        width = rising(2 * width, 0, 2 * LONGEST)
    return entries


def sorted_by_cpython(items: Any, keys: Any, reverse: Any) -> Any:
    result = new_list(length(items))
    for index in sorted(deep_copy(range(length(keys))), key=deep_copy(keys).__getitem__, reverse=reverse):
        append(result, load(items, trust(index, "int")))
    return result


def keys_of(items: Any, key: Any) -> Any:
    if key is None:
        return items
    keys = new_list(length(items))
    for item in items:
        append(keys, key(item))
    return keys


def sorted_list(items: Any, keys: Any, keyed: bool, reverse: Any) -> Any:
    """`items` is overwritten."""
    if rarely(not is_a(reverse, "bool")) or may_hold_objects(keys) or rarely(not has_total_order(keys)):
        return sorted_by_cpython(items, keys, reverse)
    if not keyed:
        return merge_sorted(items, False, reverse)
    pairs = new_list(length(items))
    for i in range(length(items)):
        append(pairs, (load(keys, i), load(items, i)))
    for i, pair in enumerate(merge_sorted(pairs, True, reverse)):
        store(items, i, pair[1])
    return items


def is_usual_call(key: Any, reverse: Any) -> bool:
    return is_a(key, "none object known") and is_a(reverse, "bool int")


@model("builtins.sorted")
def builtin_sorted(source: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if is_a(source, OPAQUE) or not is_usual_call(key, reverse):
        return fallback_on_shallow_copies()
    items = list(source)
    return sorted_list(items, keys_of(items, key), key is not None, reverse)


def escape_unless_comparable(a: Any, b: Any, start: int = 0) -> None:
    """Where the types allow `a < b` to raise, this reaches a fallback, and so the list is never native."""
    if is_a(a, "tuple") and is_a(b, "tuple"):
        if start < min(tuple_length(a), tuple_length(b)):
            escape_unless_comparable(tuple_at(a, start), tuple_at(b, start))
            escape_unless_comparable(a, b, start + 1)
    elif is_a(a, "list") and is_a(b, "list"):
        if length(a) > 0 and length(b) > 0:
            escape_unless_comparable(load(a, 0), load(b, 0))
    elif not (is_a(a, NUMBERS) and is_a(b, NUMBERS)) and not (is_a(a, TEXT) and is_a(b, TEXT)):
        fallback()


@model("list.sort")
def sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    if not is_usual_call(key, reverse) or may_hold_itself(items):
        fallback()
        return
    # CPython empties the list while it sorts. Nothing that Python can call is able to reach a native list,
    # so once the key function is exposed to Python, it cannot notice.
    boxed(key)
    copy = items.copy()
    keys = keys_of(copy, key)
    # When a comparison raises, CPython leaves the list partly sorted.
    if length(keys) > 1:
        escape_unless_comparable(load(keys, 0), load(keys, 1))
    result = sorted_list(copy, keys, key is not None, reverse)
    for i in range(length(result)):
        store(items, i, load(result, i))
