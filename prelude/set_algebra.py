"""Operations on two sets. The order of a result depends on how it was built, so each takes CPython's route.

An operand that is an object may be a real set, which takes another route, so those are left to CPython.
"""

from typing import Any

from .comparisons import at_least, at_most, compare, equal, greater, is_equality, less, unequal
from .constants import OPAQUE
from .dict_table import entry_positions, find_entry, hash_at, key_at
from .dict_views import view_and, view_minus, view_or, view_xor
from .hashing import hash_of, member_hash
from .primitives import (
    fallback,
    is_a,
    is_named,
    is_record,
    kept,
    length,
    may_be,
    model,
    outline,
    python_version,
    shift_right,
    trust,
    tuple_at,
    tuple_length,
)
from .set_table import (
    add_member,
    clear_set,
    discard_member,
    find_member,
    members,
    merge_members,
    new_set,
    new_set_like,
    note_searches,
    pass_on_order,
    refit_set,
)
from .sets import add_members, copy_of_set, set_from


def has_member(s: Any, key: Any, hashed: int) -> bool:
    return find_member(s, key, hashed) >= 0


def is_any_opaque(operands: Any, start: int = 0) -> bool:
    return start < tuple_length(operands) and (
        may_be(tuple_at(operands, start), OPAQUE) or is_any_opaque(operands, start + 1)
    )


def apply_each(change: Any, s: Any, operands: Any, start: int) -> None:
    if start < tuple_length(operands):
        change(s, tuple_at(operands, start))
        apply_each(change, s, operands, start + 1)


# ---- Union


@model("set.update")
def set_update(s: Any, /, *sources: Any) -> None:
    apply_each(add_members, s, sources, 0)


def add_others(result: Any, s: Any, sources: Any, start: int) -> None:
    if start < tuple_length(sources):
        source = tuple_at(sources, start)
        if not (is_a(source, "set") and source is s):
            add_members(result, source)
        add_others(result, s, sources, start + 1)


@model("set.union")
def set_union(s: Any, /, *sources: Any) -> Any:
    result = copy_of_set(s)
    add_others(result, s, sources, 0)
    return result


# ---- Intersection


@outline
def add_selected(result: Any, source: Any, tested: Any, wanted: bool) -> None:
    """Adds the keys of `source` that `tested` has, or those that it lacks."""
    note_searches(source, tested)
    pass_on_order(source, result)
    for key, hashed in members(source):
        if is_a(tested, "set"):
            has = has_member(tested, key, hashed)
        else:
            has = find_entry(tested, key, hashed) >= 0
        if has == wanted:
            add_member(result, key, hashed)


def intersection_of(s: Any, other: Any) -> Any:
    result = new_set_like(s)
    if not is_a(other, "set"):
        for key in other:
            hashed = hash_of(key)
            if has_member(s, key, hashed):
                add_member(result, kept(key), hashed)
                if result.used >= s.used:
                    break
    elif s is other:
        merge_members(result, s)
    elif other.used > s.used:
        add_selected(result, s, other, True)
    else:
        add_selected(result, other, s, True)
    return result


def intersection_of_all(s: Any, others: Any, start: int) -> Any:
    if start == tuple_length(others):
        return s
    return intersection_of_all(intersection_of(s, tuple_at(others, start)), others, start + 1)


@model("set.intersection")
def set_intersection(s: Any, /, *others: Any) -> Any:
    if is_any_opaque(others):
        return fallback()
    return copy_of_set(s) if tuple_length(others) == 0 else intersection_of_all(s, others, 0)


@model("set.intersection_update")
def set_intersection_update(s: Any, /, *others: Any) -> None:
    if is_any_opaque(others):
        fallback()
        return
    result = set_intersection(s) if tuple_length(others) == 0 else intersection_of_all(s, others, 0)
    pass_on_order(s, result)
    pass_on_order(result, s)
    s.table, s.used, s.fill = result.table, result.used, result.fill


@outline
def shares_members(source: Any, tested: Any) -> bool:
    note_searches(source, tested)
    for key, hashed in members(source):
        if has_member(tested, key, hashed):
            return True
    return False


@model("set.isdisjoint")
def set_is_disjoint(s: Any, other: Any, /) -> Any:
    if is_a(other, "set"):
        if s is other:
            return s.used == 0
        return not (shares_members(s, other) if other.used > s.used else shares_members(other, s))
    if is_a(other, OPAQUE):
        return trust(fallback(), "bool")
    for key in other:
        if has_member(s, key, member_hash(key)):
            return False
    return True


# ---- Difference


@outline
def discard_each(s: Any, source: Any) -> None:
    note_searches(source, s)
    for key, hashed in members(source):
        discard_member(s, key, hashed)


def discard_members(s: Any, other: Any) -> None:
    if not is_a(other, "set"):
        for key in other:
            discard_member(s, key, member_hash(key))
    elif s is other:
        clear_set(s)
    elif shift_right(other.used, 3) > s.used:
        common = new_set("set")
        add_selected(common, s, other, True)
        discard_each(s, common)
    else:
        discard_each(s, other)
    if s.fill - s.used > shift_right(length(s.table) - 1, 2):
        refit_set(s)


@model("set.difference_update")
def set_difference_update(s: Any, /, *others: Any) -> None:
    if is_any_opaque(others):
        fallback()
    else:
        apply_each(discard_members, s, others, 0)


def difference_of(s: Any, other: Any) -> Any:
    result = new_set_like(s)
    if (is_a(other, "set") or is_named(other, "dict")) and shift_right(s.used, 2) <= other.used:
        add_selected(result, s, other, False)
    else:
        merge_members(result, s)
        discard_members(result, other)
    return result


@model("set.difference")
def set_difference(s: Any, /, *others: Any) -> Any:
    if is_any_opaque(others):
        return fallback()
    if tuple_length(others) == 0:
        return copy_of_set(s)
    result = difference_of(s, tuple_at(others, 0))
    apply_each(discard_members, result, others, 1)
    return result


def toggle_member(s: Any, key: Any, hashed: int) -> None:
    if not discard_member(s, key, hashed):
        add_member(s, key, hashed)


@outline
def toggle_each(s: Any, source: Any) -> None:
    if is_a(source, "dict"):
        for position in entry_positions(source):
            toggle_member(s, key_at(source, position), hash_at(source, position))
    elif s is source:
        clear_set(s)
    else:
        pass_on_order(source, s)
        for key, hashed in members(source):
            toggle_member(s, key, hashed)


def toggle_members(s: Any, other: Any) -> None:
    if is_a(other, "set") or is_named(other, "dict"):
        toggle_each(s, other)
    else:
        toggle_each(s, set_from("set", other))


@model("set.symmetric_difference_update")
def set_symmetric_difference_update(s: Any, other: Any, /) -> None:
    if is_a(other, OPAQUE):
        fallback()
    else:
        toggle_members(s, other)


@model("set.symmetric_difference")
def set_symmetric_difference(s: Any, other: Any, /) -> Any:
    result = new_set_like(s)
    add_members(result, other)
    toggle_each(result, s)
    return result


# ---- Comparison


@outline
def is_subset(s: Any, other: Any) -> bool:
    note_searches(s, other)
    if s.used > other.used:
        return False
    for key, hashed in members(s):
        if not has_member(other, key, hashed):
            return False
    return True


@model("set.issubset")
def set_is_subset(s: Any, other: Any, /) -> Any:
    if is_a(other, OPAQUE):
        return trust(fallback(), "bool")
    if is_a(other, "set"):
        return is_subset(s, other)
    if python_version() < 312:
        return is_subset(s, set_from("set", other))
    return intersection_of(s, other).used == s.used


@model("set.issuperset")
def set_is_superset(s: Any, other: Any, /) -> Any:
    if is_a(other, OPAQUE):
        return trust(fallback(), "bool")
    if is_a(other, "set"):
        return is_subset(other, s)
    for key in other:
        if not has_member(s, key, member_hash(key)):
            return False
    return True


def is_set_like(value: Any) -> bool:
    return is_a(value, "set") or is_record(value, "dict_keys") or is_record(value, "dict_items")


def is_contained_in(a: Any, b: Any) -> bool:
    if is_a(a, "set") and is_a(b, "set"):
        return is_subset(a, b)
    for item in a:
        if item not in b:
            return False
    return True


def hashes_differ(a: Any, b: Any) -> bool:
    both_frozen = is_named(a, "frozenset") and is_named(b, "frozenset")
    return both_frozen and a.hash != b.hash and a.hash != -1 and b.hash != -1


def compare_sets(a: Any, b: Any, relation: Any) -> Any:
    """`a` is a set or a view like one."""
    if not is_set_like(b):
        return fallback() if is_a(a, "record") else compare(a, b, relation)
    if not is_equality(relation):
        return relation(len(a), len(b)) and (
            is_contained_in(a, b) if relation(0, 1) else is_contained_in(b, a)
        )
    if len(a) != len(b) or hashes_differ(a, b):
        return relation(0, 1)
    # A set leaves it to the view, which goes over its own items.
    same = is_contained_in(b, a) if is_a(a, "set") and is_a(b, "record") else is_contained_in(a, b)
    return same if relation(0, 0) else not same


@model("set.__eq__", "dict_keys.__eq__", "dict_items.__eq__")
def set_eq(a: Any, b: Any) -> Any:
    return compare_sets(a, b, equal)


@model("set.__ne__", "dict_keys.__ne__", "dict_items.__ne__")
def set_ne(a: Any, b: Any) -> Any:
    return compare_sets(a, b, unequal)


@model("set.__lt__", "dict_keys.__lt__", "dict_items.__lt__")
def set_lt(a: Any, b: Any) -> Any:
    return compare_sets(a, b, less)


@model("set.__le__", "dict_keys.__le__", "dict_items.__le__")
def set_le(a: Any, b: Any) -> Any:
    return compare_sets(a, b, at_most)


@model("set.__gt__", "dict_keys.__gt__", "dict_items.__gt__")
def set_gt(a: Any, b: Any) -> Any:
    return compare_sets(a, b, greater)


@model("set.__ge__", "dict_keys.__ge__", "dict_items.__ge__")
def set_ge(a: Any, b: Any) -> Any:
    return compare_sets(a, b, at_least)


# ---- Operators. With a view on the right, a set leaves them to the view.


@model("set.__or__")
def set_or(s: Any, other: Any) -> Any:
    if is_a(other, "set"):
        return set_union(s, other)
    return view_or(s, other) if is_set_like(other) else fallback()


@model("set.__and__")
def set_and(s: Any, other: Any) -> Any:
    if is_a(other, "set"):
        return intersection_of(s, other)
    return view_and(other, s) if is_set_like(other) else fallback()


@model("set.__sub__")
def set_minus(s: Any, other: Any) -> Any:
    if is_a(other, "set"):
        return difference_of(s, other)
    return view_minus(s, other) if is_set_like(other) else fallback()


@model("set.__xor__")
def set_xor(s: Any, other: Any) -> Any:
    if is_a(other, "set"):
        return set_symmetric_difference(s, other)
    return view_xor(s, other) if is_set_like(other) else fallback()


def set_in_place(s: Any, other: Any, change: Any, operator: Any) -> Any:
    if not (is_named(s, "set") and is_a(other, "set")):
        return operator(s, other)
    change(s, other)
    return s


@model("set.__ior__")
def set_or_in_place(s: Any, other: Any) -> Any:
    return set_in_place(s, other, add_members, set_or)


@model("set.__iand__")
def set_and_in_place(s: Any, other: Any) -> Any:
    return set_in_place(s, other, set_intersection_update, set_and)


@model("set.__isub__")
def set_minus_in_place(s: Any, other: Any) -> Any:
    return set_in_place(s, other, discard_members, set_minus)


@model("set.__ixor__")
def set_xor_in_place(s: Any, other: Any) -> Any:
    return set_in_place(s, other, toggle_members, set_xor)
