"""Making sets and frozensets, and the methods that concern one key."""

from typing import Any

from .constants import LONGEST, OPAQUE
from .dict_table import entry_positions, hash_at, key_at
from .hashing import (
    CUSTOM,
    hash_or_reject,
    is_simple_key,
    member_hash,
    raise_key_error,
    reject_member,
)
from .primitives import (
    boxed,
    deep_copy,
    fail,
    fallback,
    fields,
    is_a,
    is_constant_set,
    is_named,
    iterator,
    kept,
    length,
    may_hold,
    model,
    outline,
    pack,
    rarely,
    record,
    require,
    stop,
    tuple_at,
    tuple_length,
    updated,
)
from .set_table import (
    add_member,
    clear_set,
    discard_member,
    expect_members,
    find_member,
    hash_of_members,
    member_at,
    merge_members,
    merge_set_object,
    new_set,
    new_set_like,
    next_member,
    observe_order,
    remove_member,
    slot_count,
)
from .table_runtime import is_dict_object, is_set_object, object_hash_as_member
from .tuples import tuple_contains

# A constant with more keys than this is searched faster by hashing.
FEW_CONSTANTS = 6


def sought_object_hash(key: Any) -> Any:
    return object_hash_as_member(key)


def sought_hash(key: Any) -> Any:
    """In a search, a set passes for the frozenset of its keys."""
    if is_named(key, "set"):
        return hash_of_members(key)
    return hash_or_reject(key, sought_object_hash, reject_member) if is_a(key, "object") else member_hash(key)


@model("frozenset.__hash__")
def frozenset_hash(s: Any) -> Any:
    if s.hash == -1:
        s.hash = hash_of_members(s)
    return s.hash


@model("set.__new__")
def set_display(_count: int) -> Any:
    return new_set("set")


@model("set.add", "set.__display_add__")
def set_add(s: Any, key: Any, /) -> None:
    key = kept(key)
    add_member(s, key, member_hash(key))


@model("set.__contains__")
def set_contains(s: Any, key: Any) -> bool:
    return find_member(s, key, sought_hash(key)) >= 0


@model("constant_set.__contains__")
def constant_set_contains(constant: Any, key: Any) -> Any:
    real, keys = fields(constant)
    if is_a(key, "none bool int float char") or (
        is_a(key, "str tuple") and tuple_length(keys) <= FEW_CONSTANTS and is_simple_key(key)
    ):
        return tuple_contains(keys, key)
    return (key if may_hold(key, CUSTOM) else deep_copy(key)) in boxed(real)


@model("set.discard")
def set_discard(s: Any, key: Any, /) -> None:
    discard_member(s, key, sought_hash(key))


@model("set.remove")
def set_remove(s: Any, key: Any, /) -> None:
    if rarely(not discard_member(s, key, sought_hash(key))):
        raise_key_error(key)


@model("set.pop")
def set_pop(s: Any, /) -> Any:
    observe_order(s)
    require(s.used != 0, "KeyError", "pop from an empty set")
    slot = next_member(s, s.finger & (length(s.table) - 1))
    if slot >= length(s.table):
        slot = next_member(s, 0)
    s.finger = slot_count(slot + 1)
    return remove_member(s, slot)


@model("set.clear")
def set_clear(s: Any, /) -> None:
    clear_set(s)


@model("frozenset.add", "frozenset.discard", "frozenset.remove", "frozenset.pop", "frozenset.clear")
@model("frozenset.update", "frozenset.intersection_update", "frozenset.difference_update")
@model("frozenset.symmetric_difference_update")
def frozenset_is_immutable(_s: Any, /, *_arguments: Any) -> None:
    fail()


@model("set.__cursor__")
def set_begin(s: Any) -> Any:
    observe_order(s)
    return iterator("set_iterator", s, slot_count(0), s.used)


@model("set_iterator.__step__")
def set_step(state: Any) -> Any:
    s, start, used = fields(state)
    require(s.used == used, "RuntimeError", "Set changed size during iteration")
    slot = next_member(s, start)
    if slot >= length(s.table):
        stop()
    return pack(member_at(s, slot), updated(state, s, slot_count(slot + 1), used))


@model("set_iterator.__keep_up__")
def set_keep_up(state: Any, holder: Any) -> Any:
    """The error of a changed size stays when the size changes back."""
    s, start, used = fields(state)
    if rarely(s.used != used):
        holder.state = updated(state, s, start, slot_count(LONGEST))
    return state


@outline
def add_dict_keys(s: Any, d: Any) -> None:
    expect_members(s, d.used)
    for position in entry_positions(d):
        add_member(s, key_at(d, position), hash_at(d, position))


@model("set.__display_update__")
def add_members(s: Any, source: Any) -> None:
    if is_a(source, "set"):
        merge_members(s, source)
    elif is_named(source, "dict"):
        add_dict_keys(s, source)
    elif is_constant_set(source) or (is_a(source, "object") and is_set_object(source)):
        merge_set_object(s, source)
    else:
        if is_a(source, "object") and is_dict_object(source):
            expect_members(s, slot_count(len(source)))
        for key in source:
            set_add(s, key)


def set_from(name: str, source: Any) -> Any:
    s = new_set(name)
    if not is_a(source, "nothing"):
        add_members(s, source)
    return s


def copy_of_set(s: Any) -> Any:
    result = new_set_like(s)
    merge_members(result, s)
    return result


@model("builtins.set")
def builtin_set(source: Any = ..., /) -> Any:
    return fallback() if is_a(source, OPAQUE) else set_from("set", source)


@model("builtins.frozenset")
def builtin_frozenset(source: Any = ..., /) -> Any:
    if is_a(source, OPAQUE):
        return fallback()
    return source if is_named(source, "frozenset") else set_from("frozenset", source)


@model("set.copy")
def set_copy(s: Any, /) -> Any:
    return s if is_named(s, "frozenset") else copy_of_set(s)


@model("builtins.set.__fold__")
def set_fold_begin(_self: Any) -> Any:
    return record("gather_set", new_set("set"), True)


@model("builtins.frozenset.__fold__")
def frozenset_fold_begin(_self: Any) -> Any:
    return record("gather_set", new_set("frozenset"), True)


@model("set.update.__fold__")
def set_update_begin(s: Any) -> Any:
    return record("gather_set", s, False)


@model("gather_set.__feed__")
def gather_set_feed(state: Any, key: Any) -> Any:
    set_add(fields(state)[0], key)
    return state


@model("gather_set.__result__", "pairs.__result__", "tally.__result__")
def gathered_table(state: Any) -> Any:
    """The fold of a constructor gives its table, and that of `update` gives None."""
    return tuple_at(fields(state), 0) if tuple_at(fields(state), 1) else None
