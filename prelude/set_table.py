"""The hash table behind set and frozenset. Every key is in the slot where CPython would put it.

A slot of `table` is (code, key). The code is the key's hash in disguise, or marks a slot whose key is blank:
one that is empty, or a dummy, which a search goes past. `fill` counts the keys and the dummies.
"""

from typing import Any

from .constants import LONGEST
from .hashing import same_key
from .primitives import (
    blank,
    constant_member,
    deep_copy,
    exported,
    fields,
    init,
    is_named,
    is_never_filled,
    length,
    load,
    load_item,
    may_hold,
    model,
    new_list,
    new_native,
    outline,
    pack,
    rarely,
    rising,
    set_length,
    shift_right,
    stop,
    store_item,
    take,
    updated,
    value_record,
)
from .runtime import list_address
from .table_runtime import (
    empty_slot,
    new_set_object,
    put_dummy_in_set_object,
    put_in_set_object,
    resize_table,
    set_object_code,
    set_object_key,
    set_object_size,
)

EMPTY_SLOT = 0
DUMMY_SLOT = 1
HASH_DISGUISE = 0x5851F42D4C957F2C
SMALLEST_TABLE = 8
# How many of the slots after the first a search tries before it jumps.
NEIGHBOURS = 9
# The items of a slot.
CODE = 0
MEMBER = 1


def slot_count(n: int) -> int:
    """Gives a count or position its range."""
    return rising(n, 0, LONGEST)


def new_set(name: str) -> Any:
    s = new_native("set", name)
    s.table = new_list(0)
    s.used = s.fill = slot_count(0)
    if is_named(s, "set"):
        s.finger = slot_count(0)
    else:
        s.hash = -1
    resize_table(s.table, 0)
    return s


def new_set_like(s: Any) -> Any:
    return new_set("set") if is_named(s, "set") else new_set("frozenset")


def code_at(s: Any, slot: int) -> Any:
    return EMPTY_SLOT if is_never_filled(s.table) else load_item(s.table, slot, CODE)


def is_member_code(code: int) -> bool:
    return code != EMPTY_SLOT and code != DUMMY_SLOT


def member_at(s: Any, slot: int) -> Any:
    return load_item(s.table, slot, MEMBER)


def next_member(s: Any, start: int) -> int:
    """The first slot from `start` on that has a key. It may be past the end."""
    slot = slot_count(start)
    while slot < length(s.table) and not is_member_code(code_at(s, slot)):
        slot = slot_count(slot + 1)
    return slot


def probe_set(s: Any, key: Any, code: int, adding: bool) -> int:
    """The key's slot. If it has none, -1 less the slot that it would be added in."""
    hashed = code ^ HASH_DISGUISE
    mask = slot_count(length(s.table) - 1)
    at = start = hashed & mask
    rest = shift_right(hashed, 5) & (2**59 - 1)
    dummy = rising(-1, -1, LONGEST)
    while True:
        found = code_at(s, at)
        if found == code:
            same = same_key(member_at(s, at), key)
            if may_hold(pack(key, s.table), "struct") and not (same and adding):
                # An instance's `__eq__` can change the set, and then the search starts again.
                if rarely(length(s.table) - 1 != mask) or rarely(code_at(s, at) != code):
                    mask = slot_count(length(s.table) - 1)
                    at = start = hashed & mask
                    rest = shift_right(hashed, 5) & (2**59 - 1)
                    dummy = -1
                    continue
                if dummy >= 0 and code_at(s, dummy) != DUMMY_SLOT:
                    dummy = -1
            if same:
                return at
        elif found == EMPTY_SLOT:
            return -1 - (at if dummy < 0 else dummy)
        elif adding and found == DUMMY_SLOT:
            dummy = at
        if at - start < NEIGHBOURS and start + NEIGHBOURS <= mask:
            at = slot_count(at + 1)
        else:
            at = start = (start * 5 + 1 + rest) & mask
            rest = shift_right(rest, 5)


@outline
def find_member(s: Any, key: Any, code: int) -> int:
    """Its slot, or a negative number."""
    return probe_set(s, key, code, False)


def resize_set(s: Any, above: int) -> None:
    # CPython leaves its smallest table alone if it can.
    if above >= SMALLEST_TABLE or length(s.table) > SMALLEST_TABLE or s.fill != s.used:
        resize_table(s.table, above)
        s.fill = s.used


def refit_set(s: Any) -> None:
    resize_set(s, s.used * (2 if s.used > 50000 else 4))


def is_crowded(s: Any, more: int) -> bool:
    return bool((s.fill + more) * 5 >= (length(s.table) - 1) * 3)


def expect_members(s: Any, count: int) -> None:
    if is_crowded(s, count):
        resize_set(s, (s.used + count) * 2)


@outline
def add_member(s: Any, key: Any, code: int) -> None:
    slot = -1 - probe_set(s, key, code, True)
    if slot < 0:
        return
    was_empty = code_at(s, slot) == EMPTY_SLOT
    init(s.table, slot, pack(code, key))
    s.used = slot_count(s.used + 1)
    if was_empty:
        s.fill = slot_count(s.fill + 1)
        if rarely(is_crowded(s, 0)):
            refit_set(s)


def remove_member(s: Any, slot: int) -> Any:
    """Gives the key."""
    _, key = take(s.table, slot)
    blank(s.table, slot)
    store_item(s.table, slot, CODE, DUMMY_SLOT)
    s.used = slot_count(s.used - 1)
    return key


def discard_member(s: Any, key: Any, code: int) -> bool:
    slot = find_member(s, key, code)
    if slot < 0:
        return False
    remove_member(s, slot)
    return True


@outline
def clear_set(s: Any) -> None:
    for slot in range(length(s.table)):
        if is_member_code(code_at(s, slot)):
            take(s.table, slot)
    s.used = s.fill = slot_count(0)
    set_length(s.table, 0)
    resize_table(s.table, 0)


@outline
def merge_members(s: Any, source: Any) -> None:
    if s is source or source.used == 0:
        return
    expect_members(s, source.used)
    if s.fill != 0:
        for key, code in members(source):
            add_member(s, key, code)
        return
    s.used = s.fill = source.used
    in_place = length(s.table) == length(source.table) and source.fill == source.used
    for slot in range(length(source.table)):
        code = code_at(source, slot)
        if is_member_code(code):
            to = slot if in_place else empty_slot(s.table, code ^ HASH_DISGUISE)
            init(s.table, to, load(source.table, slot))


def members(s: Any) -> Any:
    """For a loop over (key, code), which a change to the set does not stop."""
    return value_record("set_members", s, slot_count(0))


@model("set_members.__step__")
def members_step(state: Any) -> Any:
    s, start = fields(state)
    slot = next_member(s, start)
    if slot >= length(s.table):
        stop()
    return pack(pack(member_at(s, slot), code_at(s, slot)), updated(state, s, slot_count(slot + 1)))


def import_set(source: Any) -> Any:
    """A native set with the slots of a real one."""
    s = new_set("set")
    resize_table(s.table, set_object_size(source) - 1)
    for slot in range(length(s.table)):
        code = set_object_code(source, slot)
        if is_member_code(code):
            init(s.table, slot, pack(code, constant_member(source, set_object_key(source, slot))))
            s.used = slot_count(s.used + 1)
        if code != EMPTY_SLOT:
            s.fill = slot_count(s.fill + 1)
    return s


def empty_set_object(s: Any) -> Any:
    """It has as many slots, and the same dummies."""
    frozen = is_named(s, "frozenset")
    result = new_set_object(frozen, length(s.table), 0 if frozen else s.finger)
    if s.fill != s.used:
        for slot in range(length(s.table)):
            if code_at(s, slot) == DUMMY_SLOT:
                put_dummy_in_set_object(result, slot)
    return result


@model("set.__copy__")
@outline
def set_to_object(s: Any, deep: bool) -> Any:
    result = empty_set_object(s)
    for slot in range(length(s.table)):
        if is_member_code(code_at(s, slot)):
            code, key = load(s.table, slot)
            put_in_set_object(result, slot, deep_copy(key) if deep else key, code ^ HASH_DISGUISE)
    return result


@model("set.__export__")
@outline
def export_set(s: Any, memo: Any) -> Any:
    if memo is not None and list_address(s) in memo:
        return memo[list_address(s)]
    result = empty_set_object(s)
    for slot in range(length(s.table)):
        if is_member_code(code_at(s, slot)):
            code, key = load(s.table, slot)
            put_in_set_object(result, slot, exported(key, memo), code ^ HASH_DISGUISE)
    if memo is not None:
        memo[list_address(s)] = result
    return result
