"""`sorted` and `list.sort`.

Where the keys have a total order, every stable sort gives the same answer, and a merge sort finds it.
Elsewhere the answer depends on which comparisons are made, so the runtime's sorter chooses them
as CPython would.
"""

from typing import Any

from .combinatorics import pool_of
from .constants import CALLABLE, LONGEST, NUMBERS, OPAQUE, TEXT
from .hashing import CUSTOM
from .library_runtime import (
    new_sorter,
    sorter_answer,
    sorter_free,
    sorter_item,
    sorter_left,
    sorter_right,
    sorter_stop,
)
from .list_changes import append, clear, extend
from .long_tuples import contents, is_long_tuple
from .primitives import (
    fail,
    fallback,
    fallback_on_shallow_copies,
    is_a,
    length,
    load,
    may_hold,
    may_hold_itself,
    model,
    new_list,
    outline,
    pack,
    probe,
    python_version,
    rarely,
    require,
    rising,
    store,
    then_always,
    tuple_at,
    tuple_length,
)

LONGEST_UNEXAMINED = 64


def are_alike(a: Any, b: Any) -> bool:
    """True for two numbers, two texts, or two sequences of one shape that hold such. A NaN is unlike all."""
    if is_a(a, NUMBERS):
        return is_a(b, NUMBERS) and not (is_a(a, "float") and rarely(a != a))
    if is_a(a, TEXT):
        return is_a(b, TEXT)
    if is_a(a, "tuple") and is_a(b, "tuple"):
        return tuple_length(a) == tuple_length(b) and items_are_alike(a, b, 0)
    if is_long_tuple(a) and is_long_tuple(b):
        return are_alike(contents(a), contents(b))
    if not (is_a(a, "list") and is_a(b, "list")) or may_hold_itself(a) or rarely(length(a) != length(b)):
        return False
    for i in range(length(a)):
        if not are_alike(load(a, i), load(b, i)):
            return False
    return True


def items_are_alike(a: Any, b: Any, start: int) -> bool:
    return start == tuple_length(a) or (
        are_alike(tuple_at(a, start), tuple_at(b, start)) and items_are_alike(a, b, start + 1)
    )


def suits_merge_sort(keys: Any) -> bool:
    """True if the keys have a total order, and are not in a few long runs, which the sorter would exploit."""
    first = load(keys, 0)
    # Testing one outside the loop tells the compiler when no key can pass.
    if not are_alike(first, first):
        return False
    for key in keys:
        if not are_alike(key, first):
            return False
    size = length(keys)
    if size < LONGEST_UNEXAMINED:
        return True
    turns = 0
    for i in range(2, size):
        middle = load(keys, i - 1)
        turns += bool(middle < load(keys, i - 2)) != bool(load(keys, i) < middle)
        if turns * turns > size:
            return True
    return False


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
        overtakes = bool(x < y if reverse else y < x)
        # Counting with the answer, rather than branching on it, spares a misprediction.
        store(target, left + right - middle, b if overtakes else a)
        left, right = bounded(left + 1 - overtakes), bounded(right + overtakes)
    at = left + right - middle
    rest = left if left < middle else right
    for k in range(end - at):
        store(target, at + k, load(source, rest + k))
    return end


@outline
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


def answer_sorter(sorter: int, _items: Any, keys: Any) -> None:
    while (left := sorter_left(sorter)) >= 0:
        sorter_answer(sorter, bool(load(keys, left) < load(keys, sorter_right(sorter))))


def reorder_by_sorter(sorter: int, items: Any) -> None:
    old = items.copy()
    for place in range(length(items)):
        store(items, place, load(old, sorter_item(sorter, place)))


def discard_sorter(sorter: int, _items: Any) -> None:
    sorter_free(sorter)


@outline
def apply_sorter(sorter: int, items: Any, _keys: Any) -> None:
    sorter_stop(sorter)
    then_always(reorder_by_sorter, discard_sorter, sorter, items)


@outline
def sort_as_cpython(items: Any, keys: Any, reverse: bool) -> None:
    """When a comparison raises, the list is left partly sorted."""
    then_always(
        answer_sorter, apply_sorter, new_sorter(length(items), reverse, python_version()), items, keys
    )


def keys_of(items: Any, key: Any) -> Any:
    keys = new_list(length(items))
    for item in items:
        append(keys, key(item))
    return keys


def sorted_list(items: Any, keys: Any, keyed: bool, reverse: bool) -> Any:
    """`items` is overwritten. Nothing else may change either list meanwhile."""
    if length(items) < 2:
        return items
    if may_hold(keys, CUSTOM) or not suits_merge_sort(keys):
        sort_as_cpython(items, keys, reverse)
        return items
    if not keyed:
        return merge_sorted(items, False, reverse)
    pairs = new_list(length(items))
    for i in range(length(items)):
        append(pairs, (load(keys, i), load(items, i)))
    for i, pair in enumerate(merge_sorted(pairs, True, reverse)):
        store(items, i, pair[1])
    return items


def sorted_by(items: Any, key: Any, reverse: Any) -> Any:
    if is_a(reverse, "int") and python_version() < 312 and rarely(not -(2**31) <= reverse < 2**31):
        fail()
    if key is None:
        return sorted_list(items, items, False, bool(reverse))
    return sorted_list(items, keys_of(items, key), True, bool(reverse))


def is_usual_call(key: Any, reverse: Any) -> bool:
    return (is_a(key, "none") or is_a(key, CALLABLE)) and is_a(reverse, "bool int")


@model("builtins.sorted")
def builtin_sorted(source: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    if (is_a(source, OPAQUE) and is_a(key, "none object known")) or not is_usual_call(key, reverse):
        return fallback_on_shallow_copies()
    return sorted_by(pool_of(source), probe(key, "none"), reverse)


def sort_in_place(items: Any, key: Any, reverse: Any) -> None:
    result = sorted_by(items, key, reverse)
    if result is not items:
        for i in range(length(result)):
            store(items, i, load(result, i))


def sort_hidden(items: Any, hidden: Any, key: Any, reverse: Any) -> None:
    sort_in_place(hidden, key, reverse)
    require(length(items) == 0, "ValueError", "list modified during sort")


def reveal_items(items: Any, hidden: Any, _key: Any, _reverse: Any) -> None:
    clear(items)
    extend(items, hidden)


@model("list.sort")
def sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    if not is_usual_call(key, reverse):
        fallback()
    elif is_a(key, "none") and not may_hold(items, CUSTOM) and not may_hold(items, "record"):
        sort_in_place(items, None, reverse)
    else:
        # Whatever code the sort runs finds the list empty.
        hidden = items.copy()
        clear(items)
        then_always(sort_hidden, reveal_items, items, hidden, probe(key, "none"), reverse)
