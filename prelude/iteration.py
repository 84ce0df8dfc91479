"""The builtins that make iterators. Each is a record of its sources' cursors, so their loops fuse."""

from typing import Any

from .constants import SEQUENCES
from .lists import element
from .primitives import (
    advance,
    cursor,
    fallback,
    falling,
    fields,
    is_a,
    is_record,
    iterator,
    model,
    new_tuple,
    pack,
    rising,
    stop,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from .ranges import as_index, reversed_range

# No loop lives to count this far.
MOST_ROUNDS = 2**60


@model("range_iterator.__cursor__", "iterator.__cursor__", "reversed.__cursor__")
@model("enumerate.__cursor__", "zip.__cursor__", "map.__cursor__")
def already_a_cursor(state: Any) -> Any:
    return state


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
def builtin_zip(*iterables: Any) -> Any:
    if not 0 < tuple_length(iterables) <= 16:
        return fallback()
    return iterator("zip", begin_each(iterables, 0))


@model("zip.__step__")
def zip_step(state: Any) -> Any:
    (sources,) = fields(state)
    items, sources = advance_each(sources, 0)
    return pack(new_tuple(items), updated(state, sources))


@model("builtins.reversed")
def builtin_reversed(items: Any, /) -> Any:
    if is_record(items, "range"):
        return reversed_range(items)
    if not is_a(items, SEQUENCES):
        return fallback()
    last = len(items) - 1
    return iterator("reversed", items, falling(last, last, -1))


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


@model("builtins.map")
def builtin_map(function: Any, iterable: Any, /) -> Any:
    # A function of the user's might raise StopIteration, which would have to end the loop.
    harmless = pack(int, float, str, bool, abs, round, ord, chr, len, sum, min, max, list, sorted)
    if is_a(function, "known") and is_one_of(function, harmless, 0):
        return iterator("map", function, cursor(iterable))
    return fallback()


@model("map.__step__")
def map_step(state: Any) -> Any:
    function, source = fields(state)
    item, source = advance(source)
    return pack(function(item), updated(state, function, source))
