"""The hash table behind set and frozenset.

A slot of `table` is (code, key). The code is made from the key's hash, or marks a slot whose key is blank:
one that is empty, or a dummy, which a search goes past. `fill` counts the keys and the dummies.

Where the program can tell a set's order, each key is in the slot where CPython would put it, and its code is
its hash in disguise. Most sets are only asked what they hold, and those are *loose*. The low bit of a loose
code says that some key went past the slot, so most searches try one slot and most removals leave no dummy.
"""

from typing import Any

from .constants import LONGEST
from .hashing import CUSTOM, hash_of, same_key
from .primitives import (
    blank,
    constant_member,
    deep_copy,
    exported,
    fields,
    has_field,
    in_loop,
    init,
    is_constant_set,
    is_named,
    is_never_filled,
    is_standalone,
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
from .standalone.text import lookalike
from .table_runtime import (
    empty_slot,
    loose_code,
    loose_step,
    new_set_object,
    put_dummy_in_set_object,
    put_in_set_object,
    resize_table,
    set_code,
    set_object_has_dummies,
    set_object_hash,
    set_object_key,
    set_object_length,
    set_object_size,
    steady_set_object,
    table_hash,
)

EMPTY_SLOT = 0
DUMMY_SLOT = 1
HASH_DISGUISE = 0x5851F42D4C957F2C
SMALLEST_TABLE = 8
# How many of the slots after the first a search tries before it jumps.
NEIGHBOURS = 9
PASSED = 1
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
    resize_table(s.table, 0, False)
    return s


def new_set_like(s: Any) -> Any:
    return new_set("set") if is_named(s, "set") else new_set("frozenset")


def observe_order(s: Any) -> None:
    """The field takes no room. That it is stored anywhere changes the code for the whole flow class."""
    s.ordered = None


def is_ordered(s: Any) -> bool:
    return has_field(s, "ordered")


def pass_on_order(source: Any, target: Any) -> None:
    """For when the keys of one set are given to another in turn."""
    if may_hold(pack(source, target), CUSTOM):
        observe_order(target)
    if is_ordered(target):
        observe_order(source)


def note_searches(source: Any, tested: Any) -> None:
    """For when they are only looked for, which shows their order if it calls an `__eq__`."""
    if may_hold(tested, CUSTOM):
        observe_order(source)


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


def probe_set(s: Any, key: Any, hashed: int, adding: bool) -> int:
    """The key's slot. If it has none, -1 less the slot that it would be added in."""
    code = set_code(hashed)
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


def probe_loose_set(s: Any, key: Any, hashed: int) -> int:
    code = loose_code(hashed)
    mask = slot_count(length(s.table) - 1)
    at = hashed & mask
    while True:
        found = code_at(s, at)
        if found | PASSED == code | PASSED and same_key(member_at(s, at), key):
            return at
        if found & PASSED == 0:
            return -1
        at = (at + loose_step(code)) & mask


def claim_loose_slot(s: Any, hashed: int) -> int:
    mask = slot_count(length(s.table) - 1)
    at = hashed & mask
    while is_member_code(code_at(s, at)):
        store_item(s.table, at, CODE, code_at(s, at) | PASSED)
        at = (at + loose_step(loose_code(hashed))) & mask
    return at


@outline
def search_set(s: Any, key: Any, hashed: int) -> int:
    return probe_set(s, key, hashed, False) if is_ordered(s) else probe_loose_set(s, key, hashed)


def find_member(s: Any, key: Any, hashed: int) -> int:
    """Its slot, or a negative number."""
    # Each call of `__eq__` shows something of the order.
    if may_hold(key, CUSTOM):
        observe_order(s)
    return probe_loose_set(s, key, hashed) if in_loop() and not is_ordered(s) else search_set(s, key, hashed)


def resize_set(s: Any, above: int) -> None:
    # CPython leaves its smallest table alone if it can.
    if above >= SMALLEST_TABLE or length(s.table) > SMALLEST_TABLE or s.fill != s.used:
        resize_table(s.table, above, is_ordered(s))
        s.fill = s.used


def refit_set(s: Any) -> None:
    resize_set(s, s.used * (2 if s.used > 50000 else 4))


def is_crowded(s: Any, more: int) -> bool:
    fill = s.fill + more
    return bool(fill * 5 >= (length(s.table) - 1) * 3 and (is_ordered(s) or fill >= SMALLEST_TABLE))


def expect_members(s: Any, count: int) -> None:
    if is_crowded(s, count):
        resize_set(s, (s.used + count) * 2)


@outline
def add_member(s: Any, key: Any, hashed: int) -> None:
    if may_hold(key, CUSTOM):
        observe_order(s)
    if is_ordered(s):
        slot = -1 - probe_set(s, key, hashed, True)
    else:
        slot = claim_loose_slot(s, hashed) if probe_loose_set(s, key, hashed) < 0 else -1
    if slot < 0:
        return
    old = code_at(s, slot)
    init(s.table, slot, pack(set_code(hashed) if is_ordered(s) else loose_code(hashed) | old, key))
    s.used = slot_count(s.used + 1)
    s.fill = slot_count(s.fill + (old == EMPTY_SLOT))
    if rarely(is_crowded(s, 0)) and old == EMPTY_SLOT:
        refit_set(s)


def remove_member(s: Any, slot: int) -> Any:
    """Gives the key."""
    code, key = take(s.table, slot)
    mark = DUMMY_SLOT if is_ordered(s) else code & PASSED
    blank(s.table, slot)
    store_item(s.table, slot, CODE, mark)
    s.used = slot_count(s.used - 1)
    s.fill = slot_count(s.fill - 1 + mark)
    return key


def discard_member(s: Any, key: Any, hashed: int) -> bool:
    slot = find_member(s, key, hashed)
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
    resize_table(s.table, 0, False)


@outline
def merge_members(s: Any, source: Any) -> None:
    pass_on_order(source, s)
    if s is source or source.used == 0:
        return
    expect_members(s, source.used)
    in_place = length(s.table) == length(source.table) and source.fill == source.used
    if s.fill != 0 or not (is_ordered(s) or (in_place and not is_ordered(source))):
        for key, hashed in members(source):
            add_member(s, key, hashed)
        return
    s.used = s.fill = source.used
    for slot in range(length(source.table)):
        code = code_at(source, slot)
        if is_member_code(code):
            to = slot if in_place or not is_ordered(s) else empty_slot(s.table, code ^ HASH_DISGUISE)
            init(s.table, to, load(source.table, slot))


def members(s: Any) -> Any:
    """For a loop over (key, hash), in no promised order, which a change to the set does not stop."""
    return value_record("set_members", s, slot_count(0))


@model("set_members.__step__")
def members_step(state: Any) -> Any:
    s, start = fields(state)
    slot = next_member(s, start)
    if slot >= length(s.table):
        stop()
    key = member_at(s, slot)
    hashed = code_at(s, slot) ^ HASH_DISGUISE if is_ordered(s) else hash_of(key)
    return pack(pack(key, hashed), updated(state, s, slot_count(slot + 1)))


def hash_of_members(s: Any) -> int:
    observe_order(s)
    return table_hash(s.table, s.used)


def merge_set_object(s: Any, source: Any) -> None:
    """The same as `merge_members`, from a real set."""
    source = source if is_constant_set(source) else steady_set_object(source)
    count = set_object_length(source)
    if count == 0:
        return
    expect_members(s, count)
    was_empty = s.fill == 0
    in_place = length(s.table) == set_object_size(source) and not set_object_has_dummies(source)
    for slot in range(LONGEST):
        # An `__eq__` can change the source.
        if slot >= set_object_size(source):
            break
        hashed = set_object_hash(source, slot)
        if hashed == -1:
            continue
        key = constant_member(source, set_object_key(source, slot))
        if may_hold(key, CUSTOM):
            observe_order(s)
        if is_ordered(s) and was_empty:
            init(s.table, slot if in_place else empty_slot(s.table, hashed), pack(set_code(hashed), key))
            s.used = s.fill = slot_count(s.used + 1)
        else:
            add_member(s, key, hashed)


def empty_set_object(s: Any) -> Any:
    """It has as many slots, and the same dummies."""
    observe_order(s)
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
    if is_standalone() and deep:
        return lookalike(s)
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
