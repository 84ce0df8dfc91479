"""`collections.Counter`."""

from typing import Any

from .arithmetic import minus, plus
from .comparisons import at_least, at_most, equal
from .constants import OPAQUE
from .dict_table import (
    VALUE,
    add_entry,
    entry_positions,
    find_entry,
    merge_entries,
    new_dict,
    put_entry,
    remove_entry,
    value_at,
)
from .dict_views import BOTH
from .dicts import add_keywords, delete_dict_item, dict_contains, dict_get, dict_union, set_dict_item
from .hashing import CUSTOM, hash_of
from .list_changes import insert, remove_at
from .primitives import (
    advance,
    cursor,
    fallback,
    fallback_on_shallow_copies,
    fields,
    is_a,
    is_named,
    iterator,
    kept,
    length,
    load_item,
    may_be,
    may_hold,
    model,
    new_list,
    nothing,
    outline,
    pack,
    record,
    require,
    store_item,
    tuple_length,
    updated,
    value_record,
)
from .ranges import as_index
from .reductions import fits_long
from .set_table import slot_count
from .sorting import sorted_list

NOT_WHOLE = "none float char str bytes object known tuple record list bytearray dict set handle struct"
# More of the commonest keys than this are found faster by sorting them all.
FEW_COMMONEST = 32


@model("Counter.__getitem__")
def count_of(counter: Any, key: Any) -> Any:
    return dict_get(counter, key, 0)


@model("Counter.__delitem__")
def delete_count(counter: Any, key: Any) -> None:
    if dict_contains(counter, key):
        delete_dict_item(counter, key)


def count_once(counter: Any, key: Any) -> None:
    key = kept(key)
    hashed = hash_of(key)
    position = find_entry(counter, key, hashed)
    count = 1 if position < 0 else value_at(counter, position) + 1
    if may_hold(pack(key, counter), CUSTOM):
        put_entry(counter, key, count, hashed)
    elif position < 0:
        add_entry(counter, key, count, hashed)
    else:
        store_item(counter.entries, position, VALUE, count)


def add_counts(counter: Any, source: Any) -> None:
    if not is_a(source, "dict"):
        for key in source:
            count_once(counter, key)
    elif counter.used == 0:
        merge_entries(counter, source)
    else:
        for key, count in entry_items(source):
            set_dict_item(counter, key, count + count_of(counter, key))


def add_all_counts(counter: Any, source: Any, named: Any) -> None:
    if source is not None:
        add_counts(counter, source)
    if tuple_length(named) > 0:
        counts = new_dict("dict")
        add_keywords(counts, named)
        add_counts(counter, counts)


def entry_items(d: Any) -> Any:
    return cursor(value_record("dict_items", d, BOTH))


@model("collections.Counter")
def builtin_counter(source: Any = None, /, **named: Any) -> Any:
    if is_a(source, OPAQUE):
        return fallback()
    counter = new_dict("Counter")
    add_all_counts(counter, source, named)
    return counter


@model("Counter.update")
def counter_update(counter: Any, source: Any = None, /, **named: Any) -> None:
    if is_a(source, OPAQUE):
        fallback()
    else:
        add_all_counts(counter, source, named)


@model("collections.Counter.__fold__")
def counter_begin(_self: Any) -> Any:
    return record("tally", new_dict("Counter"), True)


@model("Counter.update.__fold__")
def counter_update_begin(counter: Any) -> Any:
    return record("tally", counter, False)


@model("tally.__feed__")
def tally_feed(state: Any, key: Any) -> Any:
    count_once(fields(state)[0], key)
    return state


@model("Counter.subtract")
def counter_subtract(counter: Any, source: Any = None, /) -> None:
    if is_a(source, OPAQUE):
        fallback()
    elif is_a(source, "dict"):
        for key, count in entry_items(source):
            set_dict_item(counter, key, count_of(counter, key) - count)
    elif source is not None:
        for key in source:
            set_dict_item(counter, key, count_of(counter, key) - 1)


@model("Counter.total")
def counter_total(counter: Any, /) -> Any:
    return sum(value_record("dict_values", counter, VALUE))


def commonest_first(counter: Any) -> Any:
    items = list(entry_items(counter))
    counts = list(value_record("dict_values", counter, VALUE))
    return sorted_list(items, counts, True, True)


def few_commonest(counter: Any, n: int) -> Any:
    """One pass, which keeps the best `n` so far in order."""
    best = new_list(n + 1)
    for item in entry_items(counter):
        at = length(best)
        while at > 0 and load_item(best, at - 1, 1) < item[1]:
            at = slot_count(at - 1)
        if at < n:
            insert(best, at, item)
            if length(best) > n:
                remove_at(best, n)
    return best


@model("Counter.most_common")
def most_common(counter: Any, n: Any = None) -> Any:
    if n is None:
        return commonest_first(counter)
    # Only for ints is it sure that every way of ranking them agrees with CPython's heap.
    if not is_a(n, "int") or (counter.used > 0 and may_be(value_at(counter, 0), NOT_WHOLE)):
        return fallback_on_shallow_copies()
    return few_commonest(counter, max(n, 0)) if n <= FEW_COMMONEST else commonest_first(counter)[:n]


@model("Counter.elements")
def counter_elements(counter: Any, /) -> Any:
    return iterator("counted_elements", entry_items(counter), nothing(), slot_count(0))


@model("counted_elements.__step__")
def counted_elements_step(state: Any) -> Any:
    source, key, left = fields(state)
    while left <= 0 or is_a(key, "nothing"):
        item, source = advance(source)
        key, count = item
        left = as_index(count)
        require(fits_long(left), "OverflowError", "Python int too large to convert to C ssize_t")
    return pack(key, updated(state, source, key, left - 1))


# ---- Comparison


@outline
def all_counts(a: Any, b: Any, relation: Any) -> bool:
    for key in a:
        if not relation(count_of(a, key), count_of(b, key)):
            return False
    for key in b:
        if not relation(count_of(a, key), count_of(b, key)):
            return False
    return True


def compare_counters(a: Any, b: Any, relation: Any, strictly: bool) -> Any:
    if not is_named(b, "Counter"):
        return fallback()
    return all_counts(a, b, relation) and not (strictly and all_counts(a, b, equal))


@model("Counter.__le__")
def counter_le(a: Any, b: Any) -> Any:
    return compare_counters(a, b, at_most, False)


@model("Counter.__lt__")
def counter_lt(a: Any, b: Any) -> Any:
    return compare_counters(a, b, at_most, True)


@model("Counter.__ge__")
def counter_ge(a: Any, b: Any) -> Any:
    return compare_counters(a, b, at_least, False)


@model("Counter.__gt__")
def counter_gt(a: Any, b: Any) -> Any:
    return compare_counters(a, b, at_least, True)


# ---- Arithmetic, whose results have only positive counts


def larger_count(count: Any, other: Any) -> Any:
    return other if count < other else count


def smaller_count(count: Any, other: Any) -> Any:
    return count if count < other else other


@outline
def add_combined(result: Any, a: Any, b: Any, combine: Any) -> None:
    for key, count in entry_items(a):
        count = combine(count, count_of(b, key))
        if count > 0:
            set_dict_item(result, key, count)


@outline
def add_unshared(result: Any, source: Any, other: Any, negated: bool) -> None:
    """`other` may be None."""
    for key, count in entry_items(source):
        if (other is None or key not in other) and (count < 0 if negated else count > 0):
            set_dict_item(result, key, 0 - count if negated else count)


def combine_counters(a: Any, b: Any, combine: Any, negated: Any) -> Any:
    """`negated` says how to take the keys that only `b` has, and is None to leave them out."""
    if not is_named(b, "Counter"):
        return fallback()
    result = new_dict("Counter")
    add_combined(result, a, b, combine)
    if negated is not None:
        add_unshared(result, b, a, negated)
    return result


@model("Counter.__add__")
def counter_add(a: Any, b: Any) -> Any:
    return combine_counters(a, b, plus, False)


@model("Counter.__sub__")
def counter_minus(a: Any, b: Any) -> Any:
    return combine_counters(a, b, minus, True)


@model("Counter.__or__")
def counter_or(a: Any, b: Any) -> Any:
    return combine_counters(a, b, larger_count, False) if is_named(b, "Counter") else dict_union(a, b)


@model("Counter.__and__")
def counter_and(a: Any, b: Any) -> Any:
    return combine_counters(a, b, smaller_count, None)


@model("Counter.__pos__")
def positive_counts(counter: Any, negated: bool = False) -> Any:
    result = new_dict("Counter")
    add_unshared(result, counter, None, negated)
    return result


@model("Counter.__neg__")
def negated_counts(counter: Any) -> Any:
    return positive_counts(counter, True)


@outline
def keep_positive(counter: Any) -> None:
    for position in entry_positions(counter):
        if not value_at(counter, position) > 0:
            remove_entry(counter, position)


def change_counts(a: Any, b: Any, change: Any) -> Any:
    if not is_a(b, "dict"):
        return fallback()
    change(a, b)
    keep_positive(a)
    return a


def add_each_count(a: Any, b: Any) -> None:
    for key, count in entry_items(b):
        a[key] += count


def subtract_each_count(a: Any, b: Any) -> None:
    for key, count in entry_items(b):
        a[key] -= count


def raise_each_count(a: Any, b: Any) -> None:
    for key, count in entry_items(b):
        if count > a[key]:
            a[key] = count


def lower_each_count(a: Any, b: Any) -> None:
    for key, count in entry_items(a):
        other = b[key]
        if other < count:
            a[key] = other


@model("Counter.__iadd__")
def counter_add_in_place(a: Any, b: Any) -> Any:
    return change_counts(a, b, add_each_count)


@model("Counter.__isub__")
def counter_minus_in_place(a: Any, b: Any) -> Any:
    return change_counts(a, b, subtract_each_count)


@model("Counter.__ior__")
def counter_or_in_place(a: Any, b: Any) -> Any:
    return change_counts(a, b, raise_each_count)


@model("Counter.__iand__")
def counter_and_in_place(a: Any, b: Any) -> Any:
    return change_counts(a, b, lower_each_count)
