"""The hash table behind every kind of dict.

`entries` lists (key, value, hash) in order, with blank holes. The hash is None unless the key is of a custom
kind, whose `__hash__` must not be called again. An entry's *code* is its hash folded to 31 bits.

`index` has `mask + 1` slots, and then the code of each entry, or -1 for a hole. A slot is negative, or has an
entry's position under the mask and the rest of its code above. The search starts at the code's low bits, so
neighbouring ints stay neighbours, and goes on in steps that depend on all of it.

`size_mask` and `room` are those that CPython's dict would have. They decide when holes are closed, which a
loop that changes its dict can see.
"""

from typing import Any

from .constants import LONGEST
from .hashing import CUSTOM, hash_of, key_hash, same_key
from .primitives import (
    blank,
    fields,
    floor_divide,
    in_loop,
    init,
    is_named,
    length,
    load,
    load_item,
    may_hold,
    model,
    new_list,
    new_native,
    outline,
    pack,
    python_version,
    rarely,
    require,
    reserve,
    rising,
    set_length,
    shift_right,
    stop,
    store_item,
    take,
    updated,
    value_record,
)
from .table_runtime import copy_index, fold_hash, link_entry, rebuild_index, unlink_entry

NO_ENTRY = -1
MOST_ENTRIES = 2**31 - 1
# Up to this size the index has twice the slots, since it costs little and most searches then end at once.
LARGEST_SPARSE = 2**18
# The items of an entry.
KEY = 0
VALUE = 1
HASH = 2


def entry_count(n: int) -> int:
    """Gives a count or position its range, which keeps it in four bytes."""
    return rising(n, 0, MOST_ENTRIES)


def new_dict(name: str, capacity: int = 0) -> Any:
    d = new_native("dict", name)
    d.entries = new_list(capacity)
    d.index = new_list(1)
    reset_dict(d)
    return d


def reset_dict(d: Any) -> None:
    """For a dict with no entries."""
    init(d.index, 0, rising(NO_ENTRY, -2, MOST_ENTRIES))
    set_length(d.index, 1)
    zero = entry_count(0)
    d.mask = zero
    d.used = zero
    d.size_mask = zero
    d.room = zero
    if is_named(d, "OrderedDict"):
        d.first = zero


def note_reordering(d: Any) -> None:
    """An OrderedDict's iterators watch for any key coming, going or moving."""
    if is_named(d, "OrderedDict"):
        d.changes = (d.changes + 1) & MOST_ENTRIES


def is_entry(d: Any, position: int) -> bool:
    """False for a hole."""
    return bool(load(d.index, d.mask + 1 + position) >= 0)


def key_at(d: Any, position: int) -> Any:
    return load_item(d.entries, position, KEY)


def value_at(d: Any, position: int) -> Any:
    return load_item(d.entries, position, VALUE)


def hash_at(d: Any, position: int) -> Any:
    hashed = load_item(d.entries, position, HASH)
    return hash_of(key_at(d, position)) if hashed is None else hashed


def probe_dict(d: Any, key: Any, hashed: int) -> Any:
    code = fold_hash(hashed) & MOST_ENTRIES
    mask = d.mask
    at = entry_count(code & mask)
    while True:
        slot = load(d.index, at)
        position = slot ^ code ^ (code & mask)
        if position >= 0 and position <= mask:
            if not may_hold(pack(key, key_at(d, position)), CUSTOM):
                if same_key(key_at(d, position), key):
                    return position
            elif hash_at(d, position) == hashed:
                found = same_key(key_at(d, position), key)
                # An instance's `__eq__` can change the dict, and then the search starts again.
                if rarely(d.mask != mask) or rarely(load(d.index, at) != slot):
                    mask = d.mask
                    at = code & mask
                    continue
                if found:
                    return position
        elif slot == NO_ENTRY:
            return NO_ENTRY
        at = (at + (shift_right(code * 0x9E3779B1, 31) | 1)) & mask


@outline
def search_dict(d: Any, key: Any, hashed: int) -> Any:
    return probe_dict(d, key, hashed)


def find_entry(d: Any, key: Any, hashed: int) -> Any:
    """Its position, or NO_ENTRY."""
    if in_loop() and not may_hold(key, CUSTOM):
        return probe_dict(d, key, hashed)
    return search_dict(d, key, hashed)


def find_key(d: Any, key: Any) -> Any:
    return find_entry(d, key, key_hash(key))


def hash_for_change(d: Any, key: Any) -> Any:
    """An OrderedDict hashes for itself when it is changed, and leaves the error as it is."""
    return hash_of(key) if is_named(d, "OrderedDict") else key_hash(key)


def usable(size: int) -> int:
    return floor_divide(size * 2, 3)


@outline
def resize_dict(d: Any, least: int, gap: int) -> None:
    size = rising(8, 8, LONGEST)
    while size < (least | 8 if python_version() < 313 else least):
        size = rising(size * 2, 8, LONGEST)
    mask = (size * 2 if 8 < size <= LARGEST_SPARSE else size) - 1
    rebuild_index(d.index, d.entries, d.mask, mask, usable(size), gap)
    d.mask = entry_count(mask)
    d.size_mask = entry_count(size - 1)
    d.room = entry_count(usable(size) - length(d.entries))
    if is_named(d, "OrderedDict"):
        d.first = entry_count(gap)


def make_room(d: Any) -> None:
    """For one more entry at the end."""
    if rarely(d.room == 0):
        resize_dict(d, d.used * 3, 0)
    reserve(d.entries, length(d.entries) + 1)
    d.room = entry_count(d.room - 1)


def expect_entries(d: Any, count: int) -> None:
    resize_dict(d, shift_right(count * 3 + 1, 1), 0)


@outline
def add_entry(d: Any, key: Any, value: Any, hashed: int) -> None:
    """The dict does not have the key."""
    make_room(d)
    position = length(d.entries)
    init(d.entries, position, pack(key, value, hashed if may_hold(key, CUSTOM) else None))
    set_length(d.entries, position + 1)
    link_entry(d.index, d.mask, fold_hash(hashed), position)
    d.used = entry_count(d.used + 1)
    note_reordering(d)


def put_entry(d: Any, key: Any, value: Any, hashed: int) -> None:
    position = find_entry(d, key, hashed)
    if position < 0:
        add_entry(d, key, value, hashed)
    else:
        store_item(d.entries, position, VALUE, value)


def remove_entry(d: Any, position: int) -> Any:
    """Gives the entry."""
    unlink_entry(d.index, d.mask, position)
    entry = take(d.entries, position)
    blank(d.entries, position)
    d.used = entry_count(d.used - 1)
    note_reordering(d)
    return entry


def next_entry(d: Any, start: int) -> int:
    """The first position from `start` on that is not a hole. It may be past the end."""
    position = entry_count(start)
    if d.used != length(d.entries):
        while position < length(d.entries) and not is_entry(d, position):
            position = entry_count(position + 1)
    return position


def previous_entry(d: Any, start: int) -> int:
    """The same, going down. It may be NO_ENTRY."""
    position = rising(min(start, length(d.entries) - 1), NO_ENTRY, MOST_ENTRIES)
    while position >= 0 and not is_entry(d, position):
        position = rising(position - 1, NO_ENTRY, MOST_ENTRIES)
    return position


@outline
def clone_entries(d: Any, source: Any) -> None:
    """Makes an empty dict just like the source, holes included."""
    count = length(source.entries)
    reserve(d.entries, count)
    copy_index(d.index, source.index)
    for position in range(count):
        if is_entry(source, position):
            init(d.entries, position, load(source.entries, position))
        else:
            blank(d.entries, position)
    set_length(d.entries, count)
    d.mask = source.mask
    d.used = source.used
    d.size_mask = source.size_mask
    d.room = source.room


@outline
def merge_entries(d: Any, source: Any) -> None:
    if d is source or source.used == 0:
        return
    count = length(source.entries)
    if not is_named(d, "OrderedDict") and not is_named(source, "OrderedDict"):
        is_snug = source.size_mask < 8 or usable(shift_right(source.size_mask + 1, 1)) < count
        if d.used == 0 and source.used == count and is_snug:
            clone_entries(d, source)
            return
        if usable(d.size_mask + 1) < source.used:
            expect_entries(d, d.used + source.used)
    for position in range(count):
        if is_entry(source, position):
            put_entry(d, key_at(source, position), value_at(source, position), hash_at(source, position))
            require(length(source.entries) == count, "RuntimeError", "dict mutated during update")


def entry_positions(d: Any) -> Any:
    """For a loop over the positions that are not holes, which a change to the dict does not stop."""
    return value_record("entry_positions", d, entry_count(0))


@model("entry_positions.__step__")
def entry_positions_step(state: Any) -> Any:
    d, start = fields(state)
    position = next_entry(d, start)
    if position >= length(d.entries):
        stop()
    return pack(position, updated(state, d, entry_count(position + 1)))
