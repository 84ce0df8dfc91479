"""Calls such as `zip(*rows)`, where the compiler does not know how many arguments there are."""

from typing import Any

from .combinatorics import pool_of
from .constants import SEQUENCES
from .integer_mathematics import common_divisor, common_multiple
from .iterator_tools import tool_flatten
from .list_changes import append
from .long_tuples import frozen, is_long_tuple
from .mathematics import natural
from .primitives import (
    fallback_on_shallow_copies,
    fields,
    is_a,
    is_record,
    iterator,
    length,
    load,
    model,
    new_list,
    pack,
    stop,
    store,
    tuple_join,
    unreachable,
    updated,
    with_members,
)
from .sorting import bounded


def spread_members(both: Any) -> Any:
    before, more = both
    if is_a(before, "tuple") and is_a(more, "tuple"):
        return tuple_join(before, more)
    return [*before, *more]


@model("*.__spread__")
def spread_arguments(before: Any, more: Any) -> Any:
    """The positional arguments of `f(*before, *more)`."""
    return with_members(spread_members, pack(before, more))


def are_sequences(rows: Any) -> bool:
    for row in rows:
        if not (is_a(row, SEQUENCES) or is_long_tuple(row) or is_record(row, "range")):
            return False
    return True


@model("builtins.zip.__unpacked__")
def zip_rows(rows: Any) -> Any:
    if not are_sequences(rows):
        return fallback_on_shallow_copies()
    return iterator("columns", pool_of(rows), bounded(0))


@model("columns.__step__")
def columns_step(state: Any) -> Any:
    rows, index = fields(state)
    if length(rows) == 0:
        stop()
    column = new_list(length(rows))
    for row in rows:
        if index >= len(row):
            stop()
        append(column, row[index])
    return pack(frozen(column), updated(state, rows, bounded(index + 1)))


@model("itertools.product.__unpacked__")
def product_of_rows(rows: Any) -> Any:
    pools = [pool_of(row) for row in pool_of(rows)]
    is_possible = all(pools)
    return iterator("wide odometer", pools, [bounded(0)] * (length(pools) if is_possible else 0), is_possible)


@model("wide odometer.__step__")
def wide_odometer_step(state: Any) -> Any:
    pools, dials, is_fresh = fields(state)
    if not is_fresh:
        for at in range(length(dials) - 1, -2, -1):
            if at < 0:
                stop()
            index = load(dials, at) + 1
            has_turned = index < length(load(pools, at))
            store(dials, at, bounded(index if has_turned else 0))
            if has_turned:
                break
    items = new_list(length(dials))
    for at in range(length(dials)):
        append(items, load(load(pools, at), load(dials, at)))
    return pack(frozen(items), updated(state, pools, dials, False))


@model("itertools.chain.__unpacked__")
def chain_rows(rows: Any) -> Any:
    return tool_flatten(pool_of(rows))


def combine_all(numbers: Any, total: int, combine: Any) -> Any:
    for number in numbers:
        if not is_a(number, "int"):
            return natural(fallback_on_shallow_copies())
    for number in numbers:
        total = combine(total, number) if is_a(number, "int") else unreachable()
    return total


@model("math.gcd.__unpacked__")
def gcd_of_all(numbers: Any) -> Any:
    return combine_all(numbers, 0, common_divisor)


@model("math.lcm.__unpacked__")
def lcm_of_all(numbers: Any) -> Any:
    return combine_all(numbers, 1, common_multiple)
