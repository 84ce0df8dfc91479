"""`collections.deque`, as a ring.

The length of `slots` is 0 or a power of two, and those not in use are blank. `limit` is `maxlen`. `version`
changes whenever CPython's would, which is how a loop notices a change.
"""

from typing import Any

from .bisection import search_bound
from .comparisons import (
    PLAIN,
    at_least,
    at_most,
    compare_unequal,
    equal,
    greater,
    is_equality,
    less,
    matches,
    unequal,
)
from .constants import LONGEST, OPAQUE
from .heaps import swap_elements
from .instances import snapshot
from .iteration import MOST_ROUNDS
from .iterator_tools import size_argument
from .lists import repeat_count
from .primitives import (
    blank,
    boxed,
    deep_copy,
    exported,
    fail,
    fallback,
    fallback_on_deep_copies,
    fallback_on_shallow_copies,
    fields,
    init,
    is_a,
    is_named,
    is_standalone,
    iterator,
    kept,
    length,
    library_member,
    load,
    model,
    modulo,
    move,
    new_list,
    new_native,
    outline,
    pack,
    position,
    probe,
    rarely,
    record,
    require,
    reserve,
    rising,
    set_length,
    stop,
    store,
    take,
    trust,
    unreachable,
    updated,
)
from .runtime import list_address
from .sorting import bounded
from .standalone.sequences import raise_missing_item
from .subscripts import clamped, is_index, subscript

SMALLEST_RING = 8
MUTATED = "deque mutated during iteration"


def new_deque(limit: Any) -> Any:
    d = new_native("handle", "deque")
    d.slots = new_list(0)
    d.head = bounded(0)
    d.size = bounded(0)
    d.version = rising(0, 0, MOST_ROUNDS)
    d.limit = limit
    return d


def note_change(d: Any) -> None:
    d.version = rising(d.version + 1, 0, MOST_ROUNDS)


def slot_of(d: Any, index: int) -> int:
    return bounded((d.head + index) & (length(d.slots) - 1))


@outline
def enlarge_ring(d: Any) -> None:
    slots = d.slots
    old = length(slots)
    new = max(2 * old, SMALLEST_RING)
    reserve(slots, new)
    # The items that had wrapped around now follow the others.
    move(slots, old, 0, d.head)
    for at in range(d.head):
        blank(slots, at)
    for at in range(old + d.head, new):
        blank(slots, at)
    set_length(slots, new)


def push_item(d: Any, item: Any, at_front: bool) -> None:
    """Ignores the limit."""
    item = kept(item)
    if rarely(d.size == length(d.slots)):
        enlarge_ring(d)
    at = slot_of(d, -1 if at_front else d.size)
    init(d.slots, at, item)
    if at_front:
        d.head = at
    d.size = bounded(d.size + 1)
    note_change(d)


def pull_item(d: Any, at_front: bool) -> Any:
    require(d.size > 0, "IndexError", "pop from an empty deque")
    size = bounded(d.size - 1)
    at = d.head if at_front else slot_of(d, size)
    item = take(d.slots, at)
    blank(d.slots, at)
    if at_front:
        d.head = slot_of(d, 1)
    d.size = size
    note_change(d)
    return item


def add_item(d: Any, item: Any, at_front: bool) -> None:
    push_item(d, item, at_front)
    limit = d.limit
    if limit is not None and d.size > limit:
        pull_item(d, not at_front)


def add_items(d: Any, source: Any, at_front: bool) -> None:
    if is_named(source, "deque") and source is d:
        for item in list(source):
            add_item(d, item, at_front)
    else:
        for item in source:
            add_item(d, item, at_front)


@model("collections.deque")
def make_deque(iterable: Any = ..., maxlen: Any = None) -> Any:
    maxlen = probe(maxlen, "none int")
    if is_a(iterable, OPAQUE) or not is_a(maxlen, "none int"):
        return fallback_on_shallow_copies()
    if maxlen is not None:
        maxlen = search_bound(maxlen)
        require(maxlen >= 0, "ValueError", "maxlen must be non-negative")
    d = new_deque(maxlen)
    if not is_a(iterable, "nothing"):
        for item in iterable:
            add_item(d, item, False)
    return d


@model("collections.deque.__fold__")
def deque_begin(_self: Any) -> Any:
    return record("deque filler", new_deque(None), True)


@model("deque.extend.__fold__")
def deque_extend_begin(d: Any) -> Any:
    return record("deque filler", d, False)


@model("deque filler.__feed__")
def deque_feed(state: Any, item: Any) -> Any:
    add_item(fields(state)[0], item, False)
    return state


@model("deque filler.__result__")
def deque_result(state: Any) -> Any:
    d, is_new = fields(state)
    return d if is_new else None


@model("deque.append")
def deque_append(d: Any, item: Any, /) -> None:
    add_item(d, item, False)


@model("deque.appendleft")
def deque_append_left(d: Any, item: Any, /) -> None:
    add_item(d, item, True)


@model("deque.extend")
def deque_extend(d: Any, source: Any, /) -> None:
    add_items(d, source, False)


@model("deque.extendleft")
def deque_extend_left(d: Any, source: Any, /) -> None:
    add_items(d, source, True)


@model("deque.pop")
def deque_pop(d: Any, /) -> Any:
    return pull_item(d, False)


@model("deque.popleft")
def deque_pop_left(d: Any, /) -> Any:
    return pull_item(d, True)


@model("deque.clear")
def deque_clear(d: Any, /) -> None:
    while d.size > 0:
        pull_item(d, True)


@model("deque.copy")
def deque_copy(d: Any, /) -> Any:
    result = new_deque(d.limit)
    for index in range(d.size):
        push_item(result, load(d.slots, slot_of(d, index)), False)
    return result


@model("deque.__len__")
def deque_length(d: Any, /) -> Any:
    return d.size


@model("deque.__bool__")
def deque_is_filled(d: Any) -> Any:
    return d.size != 0


@model("deque.__is_sequence__")
def deque_is_sequence(_d: Any) -> bool:
    return True


@model("deque.__getattr__")
def deque_attribute(d: Any, name: str) -> Any:
    return d.limit if name == "maxlen" else fallback()


def deque_place(d: Any, index: Any) -> int:
    if not is_index(index):
        fail()
    index = subscript(index)
    return position(index, d.size, "deque index out of range")


@model("deque.__getitem__")
def deque_item(d: Any, index: Any) -> Any:
    at = slot_of(d, deque_place(d, index))
    return load(d.slots, at)


@model("deque.__setitem__")
def set_deque_item(d: Any, index: Any, item: Any) -> None:
    at = slot_of(d, deque_place(d, index))
    store(d.slots, at, item)


def carry(d: Any, start: int, end: int) -> None:
    """Moves one item past those between."""
    step = 1 if start < end else -1
    for index in range(start, end, step):
        swap_elements(d.slots, slot_of(d, index), slot_of(d, index + step))


def pull_item_at(d: Any, index: int) -> Any:
    at_front = 2 * index < d.size
    carry(d, index, 0 if at_front else d.size - 1)
    return pull_item(d, at_front)


@model("deque.__delitem__")
def delete_deque_item(d: Any, index: Any) -> None:
    pull_item_at(d, deque_place(d, index))


@model("deque.insert")
def deque_insert(d: Any, index: Any, item: Any, /) -> None:
    index = size_argument(index)
    require(d.size != d.limit, "IndexError", "deque already at its maximum size")
    index = clamped(index, d.size, 0, d.size)
    at_front = 2 * index < d.size
    push_item(d, item, at_front)
    carry(d, 0 if at_front else d.size - 1, index)


@model("deque.rotate")
def deque_rotate(d: Any, count: Any = 1, /) -> None:
    count = size_argument(count)
    size = d.size
    if size <= 1:
        return
    if not -size < count < size:
        count = modulo(count, size)
    if 2 * abs(count) > size:
        count += size if count < 0 else -size
    if size != length(d.slots):
        for k in range(abs(count)):
            if count > 0:
                swap_elements(d.slots, slot_of(d, size - 1 - k), slot_of(d, -1 - k))
            else:
                swap_elements(d.slots, slot_of(d, k), slot_of(d, size + k))
    d.head = slot_of(d, -count)
    note_change(d)


@model("deque.reverse")
def deque_reverse(d: Any, /) -> None:
    # CPython lets iterators go on, since the length stays.
    for index in range(d.size >> 1):
        swap_elements(d.slots, slot_of(d, index), slot_of(d, d.size - 1 - index))


@model("deque.__cursor__")
def deque_cursor(d: Any) -> Any:
    return iterator("deque_iterator", d, bounded(0), d.version)


@model("deque_iterator.__step__")
def deque_step(state: Any) -> Any:
    d, index, version = fields(state)
    require(d.version == version, "RuntimeError", MUTATED)
    if index >= d.size:
        stop()
    return pack(load(d.slots, slot_of(d, index)), updated(state, d, bounded(index + 1), version))


@model("deque.__reversed__")
def deque_reversed(d: Any) -> Any:
    return iterator("deque_reverse_iterator", d, d.size, d.version)


@model("deque_reverse_iterator.__step__")
def deque_step_back(state: Any) -> Any:
    d, left, version = fields(state)
    if left <= 0:
        stop()
    require(d.version == version, "RuntimeError", MUTATED)
    return pack(load(d.slots, slot_of(d, left - 1)), updated(state, d, bounded(left - 1), version))


def find_in_deque(d: Any, value: Any, start: int, end: int, error: str) -> int:
    version = d.version
    for index in range(start, end):
        if matches(load(d.slots, slot_of(d, index)), value):
            return index
        require(d.version == version, error, MUTATED)
    return -1


@model("deque.__contains__")
def deque_contains(d: Any, value: Any) -> bool:
    return find_in_deque(d, value, 0, d.size, "RuntimeError") >= 0


@model("deque.count")
def deque_count(d: Any, value: Any, /) -> int:
    count = bounded(0)
    for item in d:
        count = bounded(count + matches(item, value))
    return count


def empty_deque_object(limit: Any) -> Any:
    return boxed(library_member("collections.deque"))("", limit)


@model("deque.index")
def deque_index(d: Any, value: Any, start: Any = 0, end: Any = LONGEST, /) -> int:
    if not (is_a(start, "int") and is_a(end, "int")):
        return bounded(trust(fallback_on_deep_copies(), "int"))
    size = d.size
    found = find_in_deque(
        d, value, clamped(start, size, 0, size), clamped(end, size, 0, size), "RuntimeError"
    )
    if rarely(found < 0):
        if is_standalone():
            raise_missing_item(value, "import collections; collections.deque().index('@')")
        empty_deque_object(None).index(snapshot(value))
        unreachable()
    return found


@model("deque.remove")
def deque_remove(d: Any, value: Any, /) -> None:
    version = d.version
    found = find_in_deque(d, value, 0, d.size, "IndexError")
    require(d.version == version, "IndexError", MUTATED)
    if rarely(found < 0):
        if is_standalone():
            raise_missing_item(value, "import collections; collections.deque().remove('@')")
        empty_deque_object(None).remove(snapshot(value))
        unreachable()
    pull_item_at(d, found)


@model("deque.__iadd__")
def deque_add_in_place(d: Any, source: Any) -> Any:
    # An object's `__radd__` goes first.
    if is_a(source, "object"):
        return fallback()
    add_items(d, source, False)
    return d


@model("deque.__add__")
def deque_concatenate(d: Any, other: Any) -> Any:
    if not is_named(other, "deque"):
        return fallback()
    result = deque_copy(d)
    add_items(result, other, False)
    return result


@model("deque.__imul__")
def deque_repeat_in_place(d: Any, count: Any) -> Any:
    if not is_a(count, "bool int"):
        return fallback()
    times, limit = repeat_count(count), d.limit
    if times == 0:
        deque_clear(d)
    elif times > 1 and d.size > 0:
        if rarely(d.size * times > LONGEST) and (limit is None or (d.size > 1 and d.size * times >= 2**63)):
            raise MemoryError
        items = list(d)
        for _ in range(times - 1 if limit is None else min(times - 1, limit)):
            add_items(d, items, False)
    return d


@model("deque.__mul__")
def deque_repeated(d: Any, count: Any) -> Any:
    return deque_repeat_in_place(deque_copy(d), count) if is_a(count, "bool int") else fallback()


@outline
def compare_deques(a: Any, b: Any, relation: Any) -> bool:
    if is_equality(relation) and (a is b or a.size != b.size):
        return bool(relation(a.size, b.size))
    for x, y in zip(a, b):  # noqa: B905
        if not matches(x, y):
            return bool(compare_unequal(x, y, relation))
    return bool(relation(a.size, b.size))


def compare_deque(d: Any, other: Any, relation: Any) -> Any:
    if is_named(other, "deque"):
        return compare_deques(d, other, relation)
    if not is_a(other, PLAIN):
        return fallback()
    return relation(0, 1) if is_equality(relation) else fail()


@model("deque.__eq__")
def deque_eq(d: Any, other: Any) -> Any:
    return compare_deque(d, other, equal)


@model("deque.__ne__")
def deque_ne(d: Any, other: Any) -> Any:
    return compare_deque(d, other, unequal)


@model("deque.__lt__")
def deque_lt(d: Any, other: Any) -> Any:
    return compare_deque(d, other, less)


@model("deque.__le__")
def deque_le(d: Any, other: Any) -> Any:
    return compare_deque(d, other, at_most)


@model("deque.__gt__")
def deque_gt(d: Any, other: Any) -> Any:
    return compare_deque(d, other, greater)


@model("deque.__ge__")
def deque_ge(d: Any, other: Any) -> Any:
    return compare_deque(d, other, at_least)


@model("deque.__copy__")
@outline
def deque_to_object(d: Any, deep: bool) -> Any:
    result = empty_deque_object(d.limit)
    for item in d:
        result.append(deep_copy(item) if deep else item)
    return result


@model("deque.__export__")
@outline
def export_deque(d: Any, memo: Any) -> Any:
    if memo is not None and list_address(d) in memo:
        return memo[list_address(d)]
    result = empty_deque_object(d.limit)
    if memo is not None:
        memo[list_address(d)] = result
    for item in d:
        result.append(exported(item, memo))
    return result
