"""The builtins that make iterators. Each is a record of its sources' cursors, so their loops fuse."""

from typing import Any

from .constants import OPAQUE, SEQUENCES
from .lists import element
from .primitives import (
    advance,
    apply_or_stop,
    cursor,
    fallback,
    falling,
    fields,
    has_model,
    is_a,
    is_record,
    iterator,
    kept,
    model,
    new_tuple,
    pack,
    poll,
    rarely,
    rising,
    stop,
    try_advance,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from .ranges import as_index, reversed_range

# No loop lives to count this far.
MOST_ROUNDS = 2**60
# Each source of an iterator has its own copy of the code that advances it.
MOST_SOURCES = 16


@model("builtins.enumerate")
def builtin_enumerate(iterable: Any, start: Any = 0) -> Any:
    first = as_index(start)
    return iterator("enumerate", cursor(iterable), first, rising(0, 0, MOST_ROUNDS))


@model("enumerate.__step__")
def enumerate_step(state: Any) -> Any:
    source, first, count = fields(state)
    item, source = advance(source)
    return pack((first + count, item), updated(state, source, first, rising(count + 1, 0, MOST_ROUNDS)))


def begin_each(iterables: Any, start: int) -> Any:
    if start == tuple_length(iterables):
        return pack()
    return tuple_join(pack(cursor(tuple_at(iterables, start))), begin_each(iterables, start + 1))


def advance_each(sources: Any, start: int) -> Any:
    if start == tuple_length(sources):
        return pack(pack(), pack())
    item, source = advance(tuple_at(sources, start))
    items, rest = advance_each(sources, start + 1)
    return pack(tuple_join(pack(item), items), tuple_join(pack(source), rest))


@model("builtins.zip")
def builtin_zip(*iterables: Any, strict: Any = False) -> Any:
    if not 0 < tuple_length(iterables) <= MOST_SOURCES or not is_a(strict, "bool"):
        return fallback()
    return iterator("zip", begin_each(iterables, 0), strict)


@model("zip.__step__")
def zip_step(state: Any) -> Any:
    sources, strict = fields(state)
    items, sources = advance_together(sources, 0) if strict else advance_each(sources, 0)
    return pack(new_tuple(items), updated(state, sources, strict))


def advance_together(sources: Any, start: int) -> Any:
    """Like `advance_each`, but they all have to end at once."""
    if start == tuple_length(sources):
        return pack(pack(), pack())
    found = try_advance(tuple_at(sources, start))
    if is_a(found, "nothing"):
        if rarely(start > 0):
            raise_uneven(start, "shorter")
        expect_ended(sources, 1)
        stop()
    items, rest = advance_together(sources, start + 1)
    return pack(tuple_join(pack(found[0]), items), tuple_join(pack(found[1]), rest))


def expect_ended(sources: Any, start: int) -> None:
    if start < tuple_length(sources):
        if rarely(not is_a(try_advance(tuple_at(sources, start)), "nothing")):
            raise_uneven(start, "longer")
        expect_ended(sources, start + 1)


def raise_uneven(index: int, how: str) -> None:
    others = "argument " if index == 1 else "arguments 1-"
    raise ValueError(f"zip() argument {index + 1} is {how} than {others}{index}")


@model("builtins.reversed")
def builtin_reversed(items: Any, /) -> Any:
    if is_record(items, "range"):
        return reversed_range(items)
    if not is_a(items, SEQUENCES):
        return reversed_by_model(items)
    return reversed_sequence(items)


def reversed_sequence(items: Any) -> Any:
    last = len(items) - 1
    return iterator("reversed", items, falling(last, last, -1))


def reversed_by_model(items: Any) -> Any:
    if is_a(items, "dict handle record") and has_model(items, "__reversed__"):
        return items.__reversed__()
    return fallback()


@model("reversed.__step__")
def reversed_step(state: Any) -> Any:
    items, index = fields(state)
    if index < 0 or index >= len(items):
        stop()
    return pack(element(items, index), updated(state, items, index - 1))


def is_one_of(function: Any, candidates: Any, start: int) -> bool:
    return start < tuple_length(candidates) and (
        function is tuple_at(candidates, start) or is_one_of(function, candidates, start + 1)
    )


def call_in_step(function: Any, argument: Any) -> Any:
    """A function that raises StopIteration ends the loop. These builtins need no such care."""
    harmless = pack(int, float, str, bool, abs, round, ord, chr, len, sum, min, max, list, sorted)
    if is_a(function, "known") and is_one_of(function, harmless, 0):
        return function(argument)
    return apply_in_step(function, pack(argument))


def apply_in_step(function: Any, arguments: Any) -> Any:
    poll()
    return kept(apply_or_stop(function, arguments))


def gains_nothing(function: Any, iterable: Any) -> bool:
    """CPython's own iterators are faster where everything is an object."""
    return is_a(function, "object") and is_a(iterable, OPAQUE)


@model("builtins.map")
def builtin_map(function: Any, iterable: Any, /, *more: Any) -> Any:
    if gains_nothing(function, iterable) or tuple_length(more) >= MOST_SOURCES:
        return fallback()
    return iterator("map", function, begin_each(tuple_join(pack(iterable), more), 0))


@model("map.__step__")
def map_step(state: Any) -> Any:
    function, sources = fields(state)
    items, sources = advance_each(sources, 0)
    if tuple_length(items) == 1:
        return pack(call_in_step(function, items[0]), updated(state, function, sources))
    return pack(apply_in_step(function, items), updated(state, function, sources))


def new_filter(test: Any, iterable: Any, wanted: bool) -> Any:
    if gains_nothing(test, iterable):
        return fallback()
    return iterator("filter", test, cursor(iterable), wanted)


@model("builtins.filter")
def builtin_filter(function: Any, iterable: Any, /) -> Any:
    return new_filter(function, iterable, True)


@model("filter.__step__")
def filter_step(state: Any) -> Any:
    test, source, wanted = fields(state)
    while True:
        item, source = advance(source)
        if bool(item if test is None else call_in_step(test, item)) == wanted:
            return pack(item, updated(state, test, source, wanted))
