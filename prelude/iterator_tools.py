"""The `itertools` that pass items along. As in iteration.py, each is a record of its sources' cursors."""

from typing import Any

from .bisection import search_bound
from .comparisons import matches
from .constants import OPAQUE
from .iteration import (
    MOST_ROUNDS,
    MOST_SOURCES,
    apply_in_step,
    begin_each,
    call_in_step,
    gains_nothing,
    new_filter,
)
from .list_changes import append
from .long_tuples import frozen
from .primitives import (
    advance,
    boxed,
    cursor,
    fallback,
    falling,
    fields,
    is_a,
    is_constant,
    is_record,
    is_standalone,
    iterator,
    kept,
    length,
    library_member,
    load,
    model,
    new_list,
    new_native,
    new_tuple,
    nothing,
    pack,
    probe,
    rarely,
    require,
    rising,
    stop,
    try_advance,
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
    updated,
    value_record,
)
from .ranges import as_index
from .sorting import bounded
from .standalone.iterators import check_islice_bounds
from .tuples import tuple_run


@model("itertools.count")
def tool_count(start: Any = 0, step: Any = 1) -> Any:
    if not (is_a(start, "int float") and is_a(step, "int float")):
        return fallback()
    if is_a(start, "int") and is_a(step, "int") and is_constant(step) and step == 1:
        return iterator("count", rising(start, start, start + MOST_ROUNDS), None)
    return iterator("count", start, step)


@model("count.__step__")
def count_step(state: Any) -> Any:
    value, step = fields(state)
    # Counts of ints and of floats may have met, and then the step says nothing of the value's type.
    if step is None and is_a(value, "int"):
        return pack(value, updated(state, rising(value + 1, value, value), step))
    return pack(value, updated(state, value + step, step))


@model("itertools.cycle")
def tool_cycle(iterable: Any, /) -> Any:
    return iterator("cycle", cursor(iterable), new_list(0), bounded(0))


@model("cycle.__step__")
def cycle_step(state: Any) -> Any:
    source, seen, index = fields(state)
    if not is_a(source, "nothing"):
        found = try_advance(source)
        if not is_a(found, "nothing"):
            append(seen, found[0])
            return pack(found[0], updated(state, found[1], seen, index))
    if length(seen) == 0:
        stop()
    following = bounded(index + 1 if index + 1 < length(seen) else 0)
    return pack(load(seen, index), updated(state, nothing(), seen, following))


def size_argument(value: Any) -> int:
    """As CPython converts an argument to `Py_ssize_t`."""
    return search_bound(as_index(value))


@model("itertools.repeat")
def tool_repeat(object: Any, times: Any = ...) -> Any:
    left = None if is_a(times, "nothing") else max(size_argument(times), 0)
    return iterator("repeat", kept(object), None if left is None else falling(left, left, 0))


@model("repeat.__step__")
def repeat_step(state: Any) -> Any:
    item, left = fields(state)
    if left is not None and left <= 0:
        stop()
    return pack(item, updated(state, item, None if left is None else left - 1))


def replaced(items: Any, index: int, item: Any) -> Any:
    after = tuple_run(items, index + 1, 1, tuple_length(items) - index - 1)
    return tuple_join(tuple_run(items, 0, 1, index), pack(item), after)


def repeated(item: Any, count: int) -> Any:
    return pack() if count == 0 else tuple_join(pack(item), repeated(item, count - 1))


@model("itertools.chain")
def tool_chain(*iterables: Any) -> Any:
    count = tuple_length(iterables)
    if not 0 < count <= MOST_SOURCES:
        return fallback()
    # A cursor is made only when its turn comes.
    return iterator("chain", iterables, repeated(nothing(), count), rising(0, 0, count))


@model("chain.__step__")
def chain_step(state: Any, holder: Any = None, start: int = 0) -> Any:
    iterables, sources, active = fields(state)
    if start == tuple_length(iterables):
        stop()
    if active <= start:
        source = tuple_at(sources, start)
        if is_a(source, "nothing") and holder is None:
            source = cursor(tuple_at(iterables, start))
        elif is_a(source, "nothing"):
            holder.state = nothing()
            source = kept(cursor(tuple_at(iterables, start)))
            holder.state = updated(state, iterables, replaced(sources, start, source), start)
        found = try_advance(source)
        if not is_a(found, "nothing"):
            return pack(found[0], updated(state, iterables, replaced(sources, start, found[1]), start))
    return chain_step(state, holder, start + 1)


@model("itertools.chain.from_iterable")
def tool_flatten(iterables: Any, /) -> Any:
    return iterator("flattened", cursor(iterables), nothing())


@model("flattened.__step__")
def flattened_step(state: Any, holder: Any = None) -> Any:
    outer, inner = fields(state)
    while True:
        if not is_a(inner, "nothing"):
            found = try_advance(inner)
            if not is_a(found, "nothing"):
                return pack(found[0], updated(state, outer, found[1]))
        if holder is not None:
            holder.state = nothing()
        iterable, outer = advance(outer)
        if holder is None:
            inner = cursor(iterable)
        else:
            inner = kept(cursor(iterable))
            holder.state = updated(state, outer, inner)


@model("chain.__keep_up__", "flattened.__keep_up__")
def chain_keep_up(state: Any, holder: Any) -> Any:
    """A chain stays with a source that raises, but ends if it cannot begin the next one."""
    return value_record("held chain", state, holder)


@model("held chain.__step__")
def held_chain_step(held: Any) -> Any:
    state, holder = fields(held)
    return chain_step(state, holder) if is_record(state, "chain") else flattened_step(state, holder)


def is_outside(bound: Any, lowest: int) -> bool:
    return bound is not None and (rarely(bound < lowest) or rarely(bound >= 2**63))


@model("itertools.islice")
def tool_islice(iterable: Any, first: Any, second: Any = ..., step: Any = None, /) -> Any:
    start, end = pack(None, first) if is_a(second, "nothing") else pack(first, second)
    start, end, step = probe(start, "none int"), probe(end, "none int"), probe(step, "none int")
    if not (is_a(start, "none int") and is_a(end, "none int") and is_a(step, "none int")):
        return fallback()
    if is_outside(start, 0) or is_outside(end, 0) or is_outside(step, 1):
        if is_standalone():
            check_islice_bounds(start, end, step)
        else:
            boxed(library_member("itertools.islice"))("", start, end, step)
        unreachable()
    skipped = 0 if start is None else start
    return iterator("islice", cursor(iterable), passed(0), passed(skipped), end, 1 if step is None else step)


def passed(count: int) -> int:
    return rising(min(count, MOST_ROUNDS), 0, MOST_ROUNDS)


@model("islice.__step__")
def islice_step(state: Any) -> Any:
    source, count, wanted, end, step = fields(state)
    while True:
        if end is not None and count >= end and count >= wanted:
            stop()
        item, source = advance(source)
        count = rising(count + 1, 0, MOST_ROUNDS)
        if count > wanted:
            wanted = passed(wanted + step if end is None else min(wanted + step, max(end, 0)))
            return pack(item, updated(state, source, count, wanted, end, step))


@model("islice.__keep_up__", "pairwise.__keep_up__")
def end_if_raising(state: Any, holder: Any) -> Any:
    holder.state = nothing()
    return state


@model("itertools.accumulate")
def tool_accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Any:
    if is_a(func, "object") or is_a(initial, "object"):
        # Either may turn out to be None.
        func, initial = probe(func, "none"), probe(initial, "none")
    total = nothing() if initial is None else kept(initial)
    return iterator("accumulate", cursor(iterable), func, total, initial is not None)


@model("accumulate.__step__")
def accumulate_step(state: Any) -> Any:
    source, function, total, is_fresh = fields(state)
    if is_a(total, "nothing") or not is_fresh:
        item, source = advance(source)
        if is_a(total, "nothing"):
            total = item
        else:
            total = total + item if function is None else apply_in_step(function, pack(total, item))
    return pack(total, updated(state, source, function, total, False))


@model("itertools.pairwise")
def tool_pairwise(iterable: Any, /) -> Any:
    return iterator("pairwise", cursor(iterable), nothing())


@model("pairwise.__step__")
def pairwise_step(state: Any) -> Any:
    source, previous = fields(state)
    while True:
        item, source = advance(source)
        if not is_a(previous, "nothing"):
            return pack((previous, item), updated(state, source, item))
        previous = item


@model("itertools.zip_longest")
def tool_zip_longest(*iterables: Any, fillvalue: Any = None) -> Any:
    if not 0 < tuple_length(iterables) <= MOST_SOURCES:
        return fallback()
    return iterator("zip_longest", begin_each(iterables, 0), kept(fillvalue))


def advance_or_fill(sources: Any, filler: Any, start: int) -> Any:
    """The items, the next states, and whether any source had an item."""
    if start == tuple_length(sources):
        return pack(pack(), pack(), False)
    source = tuple_at(sources, start)
    found = nothing() if is_a(source, "nothing") else try_advance(source)
    item, source = pack(filler, nothing()) if is_a(found, "nothing") else found
    items, rest, any_found = advance_or_fill(sources, filler, start + 1)
    any_found |= not is_a(found, "nothing")
    return pack(tuple_join(pack(item), items), tuple_join(pack(source), rest), any_found)


@model("zip_longest.__step__")
def zip_longest_step(state: Any) -> Any:
    sources, filler = fields(state)
    items, sources, any_found = advance_or_fill(sources, filler, 0)
    if not any_found:
        stop()
    return pack(new_tuple(items), updated(state, sources, filler))


@model("itertools.starmap")
def tool_starmap(function: Any, iterable: Any, /) -> Any:
    return fallback() if is_a(iterable, OPAQUE) else iterator("starmap", function, cursor(iterable))


def call_with_items(function: Any, items: Any) -> Any:
    return function(*tuple(items))


@model("starmap.__step__")
def starmap_step(state: Any) -> Any:
    function, source = fields(state)
    items, source = advance(source)
    if is_a(items, "tuple"):
        result = apply_in_step(function, items)
    else:
        result = apply_in_step(call_with_items, pack(function, items))
    return pack(result, updated(state, function, source))


@model("itertools.filterfalse")
def tool_filterfalse(function: Any, iterable: Any, /) -> Any:
    return new_filter(function, iterable, False)


@model("itertools.takewhile")
def tool_takewhile(test: Any, iterable: Any, /) -> Any:
    return fallback() if gains_nothing(test, iterable) else iterator("takewhile", test, cursor(iterable))


@model("takewhile.__step__")
def takewhile_step(state: Any) -> Any:
    test, source = fields(state)
    item, source = advance(source)
    if not call_in_step(test, item):
        stop()
    return pack(item, updated(state, test, source))


@model("itertools.dropwhile")
def tool_dropwhile(test: Any, iterable: Any, /) -> Any:
    return (
        fallback() if gains_nothing(test, iterable) else iterator("dropwhile", test, cursor(iterable), True)
    )


@model("dropwhile.__step__")
def dropwhile_step(state: Any) -> Any:
    test, source, is_dropping = fields(state)
    while True:
        item, source = advance(source)
        if not is_dropping or not call_in_step(test, item):
            return pack(item, updated(state, test, source, False))


@model("itertools.compress")
def tool_compress(data: Any, selectors: Any) -> Any:
    return iterator("compress", cursor(data), cursor(selectors))


@model("compress.__step__")
def compress_step(state: Any) -> Any:
    source, selectors = fields(state)
    while True:
        item, source = advance(source)
        selected, selectors = advance(selectors)
        if selected:
            return pack(item, updated(state, source, selectors))


@model("itertools.batched")
def tool_batched(iterable: Any, n: Any) -> Any:
    if not is_a(n, "int") or is_a(iterable, OPAQUE):
        return fallback()
    require(search_bound(n) >= 1, "ValueError", "n must be at least one")
    return iterator("batched", cursor(iterable), n)


@model("batched.__step__")
def batched_step(state: Any) -> Any:
    source, size = fields(state)
    batch = new_list(0)
    while length(batch) < size and not is_a(source, "nothing"):
        found = try_advance(source)
        if is_a(found, "nothing"):
            source = nothing()
        else:
            append(batch, found[0])
            source = found[1]
    if length(batch) == 0:
        stop()
    return pack(frozen(batch), updated(state, source, size))


@model("itertools.groupby")
def tool_groupby(iterable: Any, key: Any = None) -> Any:
    """The groups share one reader, whose `ahead` is the (key, item) that no group has given out yet."""
    reader = new_native("handle", "group reader")
    # It is asked again after it has ended or raised, and a bare cursor would forget that.
    reader.source = kept(cursor(iterable))
    reader.key = probe(key, "none")
    reader.ahead = None
    reader.serial = rising(0, 0, MOST_ROUNDS)
    return iterator("groupby", reader, nothing())


def read_ahead(reader: Any) -> Any:
    item, reader.source = advance(reader.source)
    key = reader.key
    ahead = pack(item if key is None else call_in_step(key, item), item)
    reader.ahead = ahead
    return ahead


@model("groupby.__step__")
def groupby_step(state: Any) -> Any:
    reader, key = fields(state)
    reader.serial = rising(reader.serial + 1, 0, MOST_ROUNDS)
    ahead = reader.ahead
    while ahead is None or (not is_a(key, "nothing") and matches(key, ahead[0])):
        ahead = read_ahead(reader)
    key = ahead[0]
    return pack((key, iterator("group", reader, key, reader.serial)), updated(state, reader, key))


@model("group.__step__")
def group_step(state: Any) -> Any:
    reader, key, serial = fields(state)
    if reader.serial != serial:
        stop()
    ahead = reader.ahead
    if ahead is None:
        ahead = read_ahead(reader)
    if not matches(key, ahead[0]):
        stop()
    reader.ahead = None
    return pack(ahead[1], state)
