"""`collections.OrderedDict`. Moving an entry leaves a hole, and there are only holes before `first`."""

from typing import Any

from .comparisons import matches
from .dict_table import (
    MOST_ENTRIES,
    NO_ENTRY,
    entry_count,
    entry_positions,
    find_entry,
    is_entry,
    key_at,
    make_room,
    new_dict,
    next_entry,
    note_reordering,
    previous_entry,
    remove_entry,
    resize_dict,
)
from .dict_views import part_at
from .dicts import UNKNOWN_MAPPING, add_all, add_keywords, fill_from_keys
from .hashing import hash_of, raise_unpacked_key_error
from .iteration import MOST_ROUNDS
from .primitives import (
    blank,
    fallback,
    fields,
    is_a,
    length,
    model,
    move,
    outline,
    pack,
    rarely,
    record,
    require,
    rising,
    set_length,
    shift_right,
    stop,
    updated,
)
from .table_runtime import link_entry, unlink_entry


def new_ordered_dict() -> Any:
    d = new_dict("OrderedDict")
    d.changes = entry_count(0)
    return d


@model("collections.OrderedDict")
def builtin_ordered_dict(source: Any = ..., /, **named: Any) -> Any:
    if is_a(source, UNKNOWN_MAPPING):
        return fallback()
    d = new_ordered_dict()
    add_all(d, source)
    add_keywords(d, named)
    return d


@model("collections.OrderedDict.__fold__")
def ordered_dict_begin(_self: Any) -> Any:
    return record("pairs", new_ordered_dict(), True, rising(0, 0, MOST_ROUNDS))


@model("collections.OrderedDict.fromkeys")
def ordered_dict_from_keys(iterable: Any, value: Any = None) -> Any:
    return fill_from_keys(new_ordered_dict(), iterable, value)


def first_entry(d: Any) -> Any:
    d.first = entry_count(next_entry(d, d.first))
    return d.first


def last_entry(d: Any) -> int:
    """Drops the holes after it, so that they are passed only once."""
    position = entry_count(previous_entry(d, MOST_ENTRIES))
    set_length(d.entries, position + 1)
    return position


@model("OrderedDict.popitem")
def ordered_dict_pop_item(d: Any, /, last: Any = True) -> Any:
    from_end = bool(last)
    require(d.used != 0, "KeyError", "dictionary is empty")
    key, value, _ = remove_entry(d, last_entry(d) if from_end else first_entry(d))
    return key, value


def move_entry(d: Any, position: int, to: int) -> None:
    link_entry(d.index, d.mask, unlink_entry(d.index, d.mask, position), to)
    move(d.entries, to, position, 1)
    blank(d.entries, position)
    note_reordering(d)


def rank_of(d: Any, position: int) -> int:
    """Where the entry will be once the holes are closed."""
    rank = entry_count(0)
    for earlier in range(position):
        rank = entry_count(rank + is_entry(d, earlier))
    return rank


@outline
def move_to_back(d: Any, position: int) -> None:
    if position == last_entry(d):
        return
    if rarely(d.room == 0):
        position = rank_of(d, position)
    make_room(d)
    end = length(d.entries)
    set_length(d.entries, end + 1)
    move_entry(d, position, end)


@outline
def move_to_front(d: Any, position: int) -> None:
    if position == first_entry(d):
        return
    if d.first == 0:
        gap = shift_right(d.used, 1)
        position = gap + rank_of(d, position)
        resize_dict(d, d.used * 3, gap)
    d.first = entry_count(d.first - 1)
    move_entry(d, position, d.first)


@model("OrderedDict.move_to_end")
def move_to_end(d: Any, /, key: Any, last: Any = True) -> None:
    to_back = bool(last)
    # An empty one does not even hash the key.
    position = NO_ENTRY if rarely(d.used == 0) else find_entry(d, key, hash_of(key))
    if rarely(position < 0):
        raise_unpacked_key_error(key)
    if to_back:
        move_to_back(d, position)
    else:
        move_to_front(d, position)


@model("odict_iterator.__step__")
def ordered_dict_step(state: Any) -> Any:
    d, part, forwards, bound, used, left, changes = fields(state)
    # CPython knows that an item is the last when it gives it, so it misses a change after that.
    if left == 0:
        stop()
    require(d.changes == changes, "RuntimeError", "OrderedDict mutated during iteration")
    require(d.used == used, "RuntimeError", "OrderedDict changed size during iteration")
    position = entry_count(next_entry(d, bound) if forwards else previous_entry(d, bound - 1))
    bound = entry_count(position + 1) if forwards else position
    following = updated(state, d, part, forwards, bound, used, entry_count(left - 1), changes)
    return pack(part_at(d, position, part), following)


@outline
def same_order(a: Any, b: Any) -> bool:
    for i, j in zip(entry_positions(a), entry_positions(b)):  # noqa: B905
        if not matches(key_at(a, i), key_at(b, j)):
            return False
    return True
