"""`product`, `combinations` and `permutations`.

The first two are odometers over pools of items. `gap` is how far each index has to be ahead of the one before
it, or None if they are independent. Where the number of indexes is a constant, they stay in registers.
"""

from typing import Any

from .bisection import search_bound
from .constants import LONGEST
from .heaps import swap_elements
from .iterator_tools import repeated, replaced, size_argument
from .list_changes import append, clear, extend
from .lists import packed_run
from .long_tuples import frozen
from .primitives import (
    fallback_on_shallow_copies,
    fields,
    is_a,
    is_constant,
    is_record,
    iterator,
    length,
    load,
    model,
    new_list,
    new_tuple,
    pack,
    python_version,
    require,
    rising,
    set_length,
    stop,
    store,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from .ranges import range_size
from .sorting import bounded
from .tuples import tuple_run

MOST_DIALS = 12


def pool_of(iterable: Any) -> Any:
    pool = new_list(0)
    extend(pool, iterable)
    return pool


def pools_of(iterables: Any, start: int) -> Any:
    if start == tuple_length(iterables):
        return pack()
    return tuple_join(pack(pool_of(tuple_at(iterables, start))), pools_of(iterables, start + 1))


def joined_copies(items: Any, count: int) -> Any:
    return pack() if count == 0 else tuple_join(items, joined_copies(items, count - 1))


def is_few(count: int) -> bool:
    return is_constant(count) and 0 < count <= MOST_DIALS


def dial_limit(pool: Any, dials_after: int, gap: Any) -> int:
    return length(pool) - 1 - (0 if gap is None else dials_after * gap)


def dial_run(first: int, count: int, gap: Any) -> Any:
    """The lowest indexes that start with this one."""
    if count == 0:
        return pack()
    return tuple_join(pack(bounded(first)), dial_run(0 if gap is None else first + gap, count - 1, gap))


def any_is_empty(pools: Any, start: int) -> bool:
    return start < tuple_length(pools) and (
        length(tuple_at(pools, start)) == 0 or any_is_empty(pools, start + 1)
    )


def new_odometer(pools: Any, gap: Any) -> Any:
    """It starts one step before the first arrangement, or else after the last."""
    count = tuple_length(pools)
    dials = repeated(bounded(LONGEST), count) if any_is_empty(pools, 0) else dial_run(0, count, gap)
    last = rising(tuple_at(dials, count - 1) - 1, -1, LONGEST)
    return iterator("odometer", pools, replaced(dials, count - 1, last), gap)


def turned(pools: Any, dials: Any, at: int, gap: Any) -> Any:
    if at < 0:
        stop()
    after = tuple_length(dials) - 1 - at
    index = tuple_at(dials, at)
    if index >= dial_limit(tuple_at(pools, at), after, gap):
        return turned(pools, dials, at - 1, gap)
    return tuple_join(tuple_run(dials, 0, 1, at), dial_run(index + 1, after + 1, gap))


def dialled(pools: Any, dials: Any, start: int) -> Any:
    if start == tuple_length(dials):
        return pack()
    return tuple_join(
        pack(load(tuple_at(pools, start), tuple_at(dials, start))), dialled(pools, dials, start + 1)
    )


@model("odometer.__step__")
def odometer_step(state: Any) -> Any:
    pools, dials, gap = fields(state)
    dials = turned(pools, dials, tuple_length(dials) - 1, gap)
    return pack(new_tuple(dialled(pools, dials, 0)), updated(state, pools, dials, gap))


def new_long_odometer(pool: Any, count: int, gap: Any) -> Any:
    dials = new_list(count)
    for at in range(count):
        append(dials, bounded(at if gap else 0))
    is_possible = count == 0 or dial_limit(pool, count - 1, gap) >= 0
    if not is_possible:
        clear(dials)
    return iterator("long odometer", pool, dials, gap, is_possible)


@model("long odometer.__step__")
def long_odometer_step(state: Any) -> Any:
    pool, dials, gap, is_fresh = fields(state)
    count = length(dials)
    if not is_fresh:
        for at in range(count - 1, -2, -1):
            if at < 0:
                stop()
            index = load(dials, at)
            if index < dial_limit(pool, count - 1 - at, gap):
                store(dials, at, bounded(index + 1))
                for later in range(at + 1, count):
                    store(dials, later, bounded(0 if gap is None else load(dials, later - 1) + gap))
                break
    items = new_list(count)
    for index in dials:
        append(items, load(pool, index))
    return pack(frozen(items), updated(state, pool, dials, gap, False))


@model("itertools.product")
def tool_product(*iterables: Any, repeat: Any = 1) -> Any:
    count = tuple_length(iterables)
    if is_a(repeat, "int") and is_few(count * repeat):
        return new_odometer(joined_copies(pools_of(iterables, 0), repeat), None)
    if not is_a(repeat, "int") or count != 1:
        return fallback_on_shallow_copies()
    repeat = search_bound(repeat)
    require(repeat >= 0, "ValueError", "repeat argument cannot be negative")
    require(repeat < 2**60, "OverflowError", "repeat argument too large")
    return new_long_odometer(pool_of(iterables[0]) if repeat else new_list(0), repeat, None)


def new_combinations(iterable: Any, size: Any, gap: int) -> Any:
    count = size_argument(size)
    pool = pool_of(iterable)
    if is_few(count):
        return new_odometer(repeated(pool, count), gap)
    require(
        count >= 0,
        "ValueError",
        "r cannot be negative" if python_version() >= 315 else "r must be non-negative",
    )
    return new_long_odometer(pool, count, gap)


@model("itertools.combinations")
def tool_combinations(iterable: Any, r: Any) -> Any:
    return new_combinations(iterable, r, 1)


@model("itertools.combinations_with_replacement")
def tool_combinations_with_replacement(iterable: Any, r: Any) -> Any:
    return new_combinations(iterable, r, 0)


def known_size(iterable: Any, pool: Any) -> int:
    """A constant, where the iterable's length is one."""
    if is_record(iterable, "range"):
        start, end, step = fields(iterable)
        return range_size(start, end, step)
    return len(iterable) if is_a(iterable, "tuple") else length(pool)


@model("itertools.permutations")
def tool_permutations(iterable: Any, r: Any = None) -> Any:
    if not is_a(r, "none int"):
        return fallback_on_shallow_copies()
    pool = pool_of(iterable)
    count = known_size(iterable, pool) if r is None else r
    require(-(2**63) <= count < 2**63, "OverflowError", "Python int too large to convert to C ssize_t")
    require(count >= 0, "ValueError", "r must be non-negative")
    # For each place, how many of the items after it have had their turn there.
    turns = [bounded(0)] * (count if count <= length(pool) else 0)
    return iterator("permutations", pool, turns, count, count <= length(pool))


def permute(pool: Any, turns: Any) -> bool:
    """Moves on to the next arrangement, if any. The items after each place stay in their first order."""
    size = length(pool)
    for at in range(length(turns) - 1, -1, -1):
        turn = bounded(load(turns, at) + 1)
        if at + turn < size:
            store(turns, at, turn)
            swap_elements(pool, at, at + turn)
            return True
        store(turns, at, bounded(0))
        for later in range(at + 1, size):
            swap_elements(pool, later - 1, later)
    set_length(turns, 0)
    return False


@model("permutations.__step__")
def permutations_step(state: Any) -> Any:
    pool, turns, count, is_fresh = fields(state)
    if not is_fresh and not permute(pool, turns):
        stop()
    items = new_tuple(packed_run(pool, 0, count)) if is_few(count) else frozen(pool[:count])
    return pack(items, updated(state, pool, turns, count, False))
