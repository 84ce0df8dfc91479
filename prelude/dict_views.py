"""Loops over dicts, and the views `keys`, `values` and `items`. A view is a record of its dict."""

from typing import Any

from .comparisons import matches
from .constants import OPAQUE
from .dict_table import (
    KEY,
    MOST_ENTRIES,
    VALUE,
    entry_count,
    entry_positions,
    find_entry,
    find_key,
    hash_at,
    key_at,
    next_entry,
    previous_entry,
    remove_entry,
    value_at,
)
from .dicts import dict_contains, dict_copy, dict_to_object
from .primitives import (
    deep_copy,
    fallback,
    fields,
    is_a,
    is_named,
    is_record,
    iterator,
    length,
    model,
    nothing,
    pack,
    python_version,
    rarely,
    record,
    require,
    stop,
    trust,
    tuple_at,
    tuple_length,
    updated,
)
from .set_algebra import discard_members, intersection_of, is_set_like, toggle_members
from .set_table import new_set
from .sets import add_members, set_add, set_from

# What a loop takes of each entry, when it is not just the KEY or the VALUE.
BOTH = 2


@model("dict.keys")
def dict_keys(d: Any, /) -> Any:
    return record("dict_keys", d, KEY)


@model("dict.values")
def dict_values(d: Any, /) -> Any:
    return record("dict_values", d, VALUE)


@model("dict.items")
def dict_items(d: Any, /) -> Any:
    return record("dict_items", d, BOTH)


def viewed(view: Any) -> Any:
    return tuple_at(fields(view), 0)


def part_at(d: Any, position: int, part: int) -> Any:
    if part == BOTH:
        return key_at(d, position), value_at(d, position)
    return key_at(d, position) if part == KEY else value_at(d, position)


def entry_cursor(source: Any, forwards: bool) -> Any:
    """Over a dict or a view."""
    d, part = pack(source, KEY) if is_a(source, "dict") else fields(source)
    if is_named(d, "OrderedDict"):
        start = d.first if forwards else entry_count(MOST_ENTRIES)
        return iterator("odict_iterator", d, part, forwards, start, d.used, d.used, d.changes)
    if forwards:
        return iterator("dict_iterator", d, part, entry_count(0), d.used, d.used)
    return iterator("dict_reverse_iterator", d, part, entry_count(length(d.entries)), d.used, d.used)


@model("dict.__cursor__", "dict_keys.__cursor__", "dict_values.__cursor__", "dict_items.__cursor__")
def entries_begin(source: Any) -> Any:
    return entry_cursor(source, True)


@model("dict.__reversed__", "dict_keys.__reversed__", "dict_values.__reversed__", "dict_items.__reversed__")
def entries_reversed(source: Any) -> Any:
    return entry_cursor(source, False)


@model("dict_iterator.__cursor__", "dict_reverse_iterator.__cursor__", "odict_iterator.__cursor__")
@model("set_iterator.__cursor__", "set_members.__cursor__", "entry_positions.__cursor__")
@model("counted_elements.__cursor__")
def table_cursor(state: Any) -> Any:
    return state


@model("dict_iterator.__step__")
def dict_step(state: Any) -> Any:
    d, part, start, used, left = fields(state)
    require(d.used == used, "RuntimeError", "dictionary changed size during iteration")
    position = next_entry(d, start)
    if position >= length(d.entries):
        stop()
    require(left != 0, "RuntimeError", "dictionary keys changed during iteration")
    following = updated(state, d, part, entry_count(position + 1), used, entry_count(left - 1))
    return pack(part_at(d, position, part), following)


@model("dict_reverse_iterator.__step__")
def dict_step_back(state: Any) -> Any:
    d, part, end, used, left = fields(state)
    require(d.used == used, "RuntimeError", "dictionary changed size during iteration")
    position = previous_entry(d, end - 1)
    if position < 0 or (python_version() >= 313 and end > length(d.entries)):
        stop()
    if python_version() >= 313:
        require(left != 0, "RuntimeError", "dictionary keys changed during iteration")
        left = entry_count(left - 1)
    return pack(part_at(d, position, part), updated(state, d, part, entry_count(position), used, left))


@model("dict_iterator.__keep_up__", "dict_reverse_iterator.__keep_up__")
def dict_keep_up(state: Any, holder: Any) -> Any:
    """The error of a changed size stays when the size changes back. That of changed keys is the end."""
    d, part, bound, used, left = fields(state)
    if rarely(d.used != used):
        holder.state = updated(state, d, part, bound, entry_count(MOST_ENTRIES), left)
    elif left == 0:
        holder.state = nothing()
    return state


@model("dict_keys.__len__", "dict_values.__len__", "dict_items.__len__")
def view_length(view: Any) -> Any:
    return viewed(view).used


@model("dict_keys.__bool__", "dict_values.__bool__", "dict_items.__bool__")
def view_is_filled(view: Any) -> Any:
    return viewed(view).used != 0


@model("dict_keys.__copy__", "dict_values.__copy__", "dict_items.__copy__")
def view_to_object(view: Any, deep: bool) -> Any:
    d, part = fields(view)
    copy = deep_copy(d) if deep else dict_to_object(d, False)
    return copy.items() if part == BOTH else copy.keys() if part == KEY else copy.values()


@model("dict_keys.__contains__")
def keys_contain(view: Any, key: Any) -> bool:
    return dict_contains(viewed(view), key)


@model("dict_values.__contains__")
def values_contain(view: Any, value: Any) -> bool:
    for held in view:
        if matches(held, value):
            return True
    return False


@model("dict_items.__contains__")
def items_contain(view: Any, item: Any) -> Any:
    if is_a(item, "object"):
        if not isinstance(item, tuple) or len(item) != 2:
            return False
    elif not is_a(item, "tuple") or tuple_length(item) != 2:
        return fallback() if is_a(item, "struct record") else False
    position = find_key(viewed(view), item[0])
    return position >= 0 and matches(value_at(viewed(view), position), item[1])


# ---- Views as sets. As with sets, the route decides the order of the result.


def view_to_set(view: Any) -> Any:
    if is_record(view, "dict_keys") and is_named(viewed(view), "dict"):
        return set_from("set", viewed(view))
    return set_from("set", view)


def combine_view(view: Any, other: Any, change: Any) -> Any:
    if is_a(other, "object known struct"):
        return fallback()
    result = view_to_set(view)
    change(result, other)
    return result


@model("dict_keys.__or__", "dict_items.__or__")
def view_or(view: Any, other: Any) -> Any:
    return combine_view(view, other, add_members)


@model("dict_keys.__sub__", "dict_items.__sub__")
def view_minus(view: Any, other: Any) -> Any:
    return combine_view(view, other, discard_members)


@model("dict_keys.__xor__", "dict_items.__xor__")
def view_xor(view: Any, other: Any) -> Any:
    if not (is_record(view, "dict_items") and is_record(other, "dict_items")):
        return combine_view(view, other, toggle_members)
    # The items that both have are never hashed, and their values need not be hashable.
    rest, second = dict_copy(viewed(view)), viewed(other)
    result = new_set("set")
    for position in entry_positions(second):
        key, value = key_at(second, position), value_at(second, position)
        found = find_entry(rest, key, hash_at(second, position))
        if found >= 0 and matches(value_at(rest, found), value):
            remove_entry(rest, found)
        else:
            set_add(result, (key, value))
    for position in entry_positions(rest):
        set_add(result, part_at(rest, position, BOTH))
    return result


def add_common(result: Any, source: Any, tested: Any) -> None:
    for item in source:
        if item in tested:
            set_add(result, item)


@model("dict_keys.__and__", "dict_items.__and__")
def view_and(view: Any, other: Any) -> Any:
    if is_a(other, "object known struct"):
        return fallback()
    if is_named(other, "set") and len(view) <= other.used:
        return intersection_of(other, view)
    result = new_set("set")
    if is_set_like(other) and is_a(other, "record") and len(other) > len(view):
        add_common(result, view, other)
    else:
        add_common(result, other, view)
    return result


def has_any_of(tested: Any, source: Any) -> bool:
    for item in source:
        if item in tested:
            return True
    return False


@model("dict_keys.isdisjoint", "dict_items.isdisjoint")
def view_is_disjoint(view: Any, other: Any, /) -> Any:
    if is_a(other, OPAQUE):
        return trust(fallback(), "bool")
    if is_set_like(other) and len(other) > len(view):
        return not has_any_of(other, view)
    return not has_any_of(view, other)
