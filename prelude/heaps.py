"""`heapq`. It compares and swaps as CPython does, so a list is the same at each step, even after an error."""

from typing import Any

from .arithmetic import smeared
from .comparisons import less
from .iteration import MOST_ROUNDS
from .list_changes import append, clear
from .primitives import (
    fallback,
    fallback_on_shallow_copies,
    has_model,
    init,
    is_a,
    length,
    load,
    model,
    new_list,
    nothing,
    require,
    rising,
    set_length,
    store,
    take,
)
from .sorting import bounded

# CPython visits the nodes of a longer list in an order that suits the cache.
LONGEST_PLAIN_HEAPIFY = 2500


def swap_elements(items: Any, i: int, j: int) -> None:
    a, b = take(items, i), take(items, j)
    init(items, i, b)
    init(items, j, a)


def comes_first(heap: Any, i: int, j: int, precedes: Any) -> bool:
    size = length(heap)
    answer = bool(precedes(load(heap, i), load(heap, j)))
    require(length(heap) == size, "RuntimeError", "list changed size during iteration")
    return answer


def raise_entry(heap: Any, top: int, at: int, precedes: Any) -> None:
    at = bounded(at)
    while at > top:
        parent = bounded((at - 1) >> 1)
        if not comes_first(heap, at, parent, precedes):
            break
        swap_elements(heap, at, parent)
        at = parent


def sink_entry(heap: Any, top: int, precedes: Any) -> None:
    """Goes all the way down before it looks for the place, since that is usually near the bottom."""
    size = length(heap)
    at = bounded(top)
    while at < size >> 1:
        child = bounded(2 * at + 1)
        if child + 1 < size:
            child = bounded(child + 1 - comes_first(heap, child, child + 1, precedes))
        swap_elements(heap, at, child)
        at = child
    raise_entry(heap, top, at, precedes)


def replace_top(heap: Any, item: Any, precedes: Any) -> Any:
    require(length(heap) > 0, "IndexError", "index out of range")
    top = take(heap, 0)
    init(heap, 0, item)
    sink_entry(heap, 0, precedes)
    return top


def make_heap(heap: Any, precedes: Any) -> None:
    parents = length(heap) >> 1
    climbs = length(heap) > LONGEST_PLAIN_HEAPIFY
    lowest, first = 0, parents - 1
    if climbs:
        # Only the parents of leaves are starting points, those of the upper row first.
        lowest, first = parents >> 1, bounded(smeared(parents + 1, 1) >> 1) - 1
    for k in range(parents - lowest):
        node = bounded(first - k if first - k >= lowest else first - k + parents - lowest)
        while True:
            sink_entry(heap, node, precedes)
            if not climbs or node & 1 == 0:
                break
            node = bounded(node >> 1)


@model("heapq.heappush")
def heap_push(heap: Any, item: Any, /) -> None:
    if is_a(heap, "list"):
        append(heap, item)
        raise_entry(heap, 0, length(heap) - 1, less)
    else:
        fallback()


@model("heapq.heappop")
def heap_pop(heap: Any, /) -> Any:
    if not is_a(heap, "list"):
        return fallback()
    require(length(heap) > 0, "IndexError", "index out of range")
    size = length(heap) - 1
    last = take(heap, size)
    set_length(heap, size)
    return last if size == 0 else replace_top(heap, last, less)


@model("heapq.heapreplace")
def heap_replace(heap: Any, item: Any, /) -> Any:
    return replace_top(heap, item, less) if is_a(heap, "list") else fallback()


@model("heapq.heappushpop")
def heap_push_pop(heap: Any, item: Any, /) -> Any:
    if not is_a(heap, "list"):
        return fallback()
    return replace_top(heap, item, less) if length(heap) > 0 and load(heap, 0) < item else item


@model("heapq.heapify")
def heap_from_list(heap: Any, /) -> None:
    if is_a(heap, "list"):
        make_heap(heap, less)
    else:
        fallback()


def follows(a: Any, b: Any) -> Any:
    return b < a


def best_few(count: int, iterable: Any, key: Any, largest: bool) -> Any:
    """Keeps a heap of (key, arrival, slot of the item), with the worst on top."""
    worse = less if largest else follows
    heap, chosen = new_list(0), new_list(0)
    arrival = 0
    for item in iterable:
        rank = item if key is None else key(item)
        arrival = rising(arrival + 1, 0, MOST_ROUNDS)
        order = -arrival if largest else arrival
        if length(heap) < count:
            append(heap, (rank, order, length(chosen)))
            append(chosen, item)
            if length(heap) == count:
                make_heap(heap, worse)
        elif worse(load(heap, 0)[0], rank):
            slot = load(heap, 0)[2]
            store(chosen, slot, item)
            replace_top(heap, (rank, order, slot), worse)
    if length(heap) < count:
        make_heap(heap, worse)
    result = new_list(length(heap))
    for entry in sorted(heap, reverse=largest):
        append(result, load(chosen, entry[2]))
    return result


def best_one(iterable: Any, key: Any, largest: bool) -> Any:
    result = new_list(1)
    best = nothing()
    for item in iterable:
        rank = item if key is None else key(item)
        if is_a(best, "nothing") or (rank > best if largest else rank < best):
            best = rank
            clear(result)
            append(result, item)
    return result


def best_of(count: Any, iterable: Any, key: Any, largest: bool) -> Any:
    if not is_a(count, "int") or is_a(iterable, "none bool int float object known struct"):
        return fallback_on_shallow_copies()
    if count <= 0:
        return new_list(0)
    if count == 1:
        return best_one(iterable, key, largest)
    if has_model(iterable, "__len__") and count >= len(iterable):
        return sorted(iterable, key=key, reverse=largest)
    return best_few(count, iterable, key, largest)


@model("heapq.nsmallest")
def heap_smallest(n: Any, iterable: Any, key: Any = None) -> Any:
    return best_of(n, iterable, key, False)


@model("heapq.nlargest")
def heap_largest(n: Any, iterable: Any, key: Any = None) -> Any:
    return best_of(n, iterable, key, True)
