"""`random`: choosing from a sequence. `rng` is as in random_numbers.py."""

from typing import Any

from .arithmetic import real, smeared
from .bisection import insertion_point
from .constants import INFINITY, LONGEST, SEQUENCES
from .heaps import swap_elements
from .list_changes import append, clear
from .long_tuples import contents, is_long_tuple
from .mathematics import is_small_real
from .primitives import (
    boxed,
    deep_copy,
    fail,
    fallback,
    fallback_on_shallow_copies,
    fields,
    float_to_int,
    has_model,
    is_a,
    is_named,
    is_record,
    is_standalone,
    length,
    load,
    model,
    new_list,
    rarely,
    rising,
    store,
    trust,
)
from .random_numbers import draw_below, draw_float, real_generator
from .ranges import range_size
from .sorting import bounded


def is_population(items: Any) -> bool:
    if is_record(items, "range"):
        start, end, step = fields(items)
        if rarely(range_size(start, end, step) >= 2**63):
            fail()
        return True
    return is_a(items, SEQUENCES) or is_long_tuple(items) or is_named(items, "deque")


def is_indexed_collection(items: Any) -> bool:
    """A `Vec` or a `Deque`. Neither is a `Sequence`, which `sample` asks for."""
    return is_a(items, "handle") and has_model(items, "_position")


def choose_by_cpython(population: Any) -> Any:
    # Looking in a defaultdict changes it.
    return fallback() if is_named(population, "defaultdict") else fallback_on_shallow_copies()


@model("Random.choice")
def draw_choice(rng: Any, /, seq: Any) -> Any:
    if not (is_population(seq) or is_indexed_collection(seq)):
        return choose_by_cpython(seq)
    size = len(seq)
    if rarely(size == 0):
        fail()
    return seq[draw_below(rng, size)]


@model("Random.shuffle")
def draw_order(rng: Any, /, x: Any) -> None:
    if is_a(x, "list"):
        shuffle_elements(rng, x)
    elif is_a(x, "bytearray"):
        shuffle_elements(rng, x)
    elif is_indexed_collection(x) or is_named(x, "deque"):
        for i in range(len(x) - 1, 0, -1):
            other = draw_below(rng, i + 1)
            x[i], x[other] = x[other], x[i]
    elif is_a(x, "object"):
        fallback_on_shallow_copies()
    else:
        fallback()


def shuffle_elements(rng: Any, items: Any) -> None:
    for i in range(length(items) - 1, 0, -1):
        other = draw_below(rng, i + 1)
        if other != i:
            swap_elements(items, i, other)


def is_worth_a_pool(size: int, count: int) -> bool:
    """CPython copies the population if that takes less room than a set of the chosen positions would."""
    table = 0
    if count > 5:
        table = 4
        while table < 3 * count:
            table = rising(4 * table, 0, 2**62)
    return size <= 21 + table


@model("Random.sample")
def draw_sample(rng: Any, /, population: Any, k: Any, *, counts: Any = None) -> Any:
    if not is_population(population) or not is_a(k, "int") or counts is not None:
        return fallback_on_shallow_copies()
    size = len(population)
    if rarely(k < 0) or rarely(k > size) or rarely(k > LONGEST):
        fail()
    return sampled(rng, population, size, k)


def sampled(rng: Any, population: Any, size: int, k: int) -> Any:
    result = new_list(k)
    if is_worth_a_pool(size, k):
        pool = list(population)
        for left in range(size, size - k, -1):
            at = draw_below(rng, left)
            append(result, load(pool, at))
            store(pool, at, load(pool, left - 1))
        return result
    taken = [-1] * (smeared(2 * k, 1) + 1)
    while length(result) < k:
        at = draw_below(rng, size)
        if mark_position(taken, at):
            append(result, population[at])
    return result


def mark_position(taken: Any, at: int) -> bool:
    """False if it is in the table already. Random positions need no hashing."""
    mask = length(taken) - 1
    slot = bounded(at & mask)
    while load(taken, slot) >= 0:
        if load(taken, slot) == at:
            return False
        slot = bounded((slot + 1) & mask)
    store(taken, slot, at)
    return True


def running_totals(weights: Any, are_totals: bool) -> Any:
    """Empty unless all are ordinary numbers."""
    totals = new_list(0)
    for weight in weights:
        if not is_small_real(weight):
            clear(totals)
            break
        is_total = are_totals or length(totals) == 0
        append(totals, weight if is_total else load(totals, length(totals) - 1) + weight)
    return totals


@model("Random.choices")
def draw_choices(
    rng: Any, /, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1
) -> Any:
    given = contents(cum_weights if weights is None else weights)
    is_indexed = is_population(population) or is_indexed_collection(population)
    if not (is_indexed and is_a(k, "int") and is_a(given, "none tuple list")):
        return choose_by_cpython(population)
    size = len(population)
    if rarely(k >= 2**63) or rarely(k < -(2**63)) or (weights is not None and cum_weights is not None):
        fail()
    result = new_list(0)
    if given is None:
        if rarely(size == 0) and k > 0:
            fail()
        for _ in range(k):
            append(result, population[float_to_int(draw_float(rng) * real(size))])
        return result

    totals = given if weights is None and is_a(given, "list") else running_totals(given, weights is None)
    total = load(totals, size - 1) if 0 < size == length(totals) else 0.0
    if not is_small_real(total) or rarely(not 0.0 < real(total) < INFINITY):
        # CPython may yet accept such weights.
        if is_standalone():
            return fallback()
        for at in boxed(real_generator(rng).choices)(
            deep_copy(range(size)), deep_copy(weights), cum_weights=deep_copy(cum_weights), k=k
        ):
            append(result, population[trust(at, "int")])
        return result
    for _ in range(k):
        target = draw_float(rng) * real(total)
        append(result, population[insertion_point(totals, target, 0, size - 1, None, True)])
    return result
