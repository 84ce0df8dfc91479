"""Tuples whose length the compiler does not know: a record of a list that nothing else has, or changes."""

from typing import Any

from .combinatorics import pool_of
from .comparisons import PLAIN, compare_sequences, is_equality
from .constants import LONGEST, OPAQUE
from .hashing import TUPLE_HASH_SEED, hash_of
from .iteration import reversed_sequence
from .list_changes import append, extend
from .lists import append_run, list_to_object, repeat_count
from .primitives import (
    boxed,
    cursor,
    deep_copy,
    fail,
    fallback,
    fallback_on_shallow_copies,
    fields,
    is_a,
    is_record,
    is_standalone,
    length,
    load,
    model,
    new_list,
    outline,
    record_or_object,
    require,
    trust,
    tuple_at,
    tuple_length,
    unreachable,
)
from .runtime import list_repeat
from .searching import find_item, sequence_find
from .sorting import bounded
from .standalone.text import lookalike
from .subscripts import is_index, place, slice_span
from .table_runtime import tuple_hash_end, tuple_hash_step
from .tuples import plain_tuple


def frozen(items: Any) -> Any:
    """Takes the list over. The result is a real tuple if CPython can see it."""
    return record_or_object("long_tuple", items)


def is_long_tuple(value: Any) -> bool:
    return is_record(value, "long_tuple")


def is_any_tuple(value: Any) -> bool:
    return is_a(value, "tuple") or is_long_tuple(value)


def contents(value: Any) -> Any:
    """The list behind a long tuple. Anything else is itself."""
    if not is_long_tuple(value):
        return value
    (items,) = fields(value)
    if not is_a(items, "list"):
        # The list has just escaped, so the tuple has to follow, and this pass will be repeated.
        boxed(value)
        unreachable()
    return items


def append_each(items: Any, values: Any, start: int) -> None:
    if start < tuple_length(values):
        append(items, tuple_at(values, start))
        append_each(items, values, start + 1)


def append_tuple(items: Any, values: Any) -> None:
    if is_a(values, "tuple"):
        append_each(items, values, 0)
    else:
        extend(items, contents(values))


@model("long_tuple.__new__")
def long_tuple_of(values: Any) -> Any:
    items = new_list(len(values))
    append_tuple(items, values)
    return frozen(items)


@model("builtins.tuple")
def builtin_tuple(source: Any = ..., /) -> Any:
    if is_a(source, "nothing"):
        return frozen(new_list(0))
    if is_any_tuple(source):
        return plain_tuple(source)
    return fallback() if is_a(source, OPAQUE) else frozen(pool_of(source))


@model("long_tuple.__copy__")
def long_tuple_to_object(value: Any, deep: bool) -> Any:
    if is_standalone() and deep:
        return lookalike(value)
    items = contents(value)
    return boxed(tuple)(deep_copy(items) if deep else list_to_object(items, False))


@model("long_tuple.__len__")
def long_tuple_length(value: Any, /) -> int:
    return length(contents(value))


@model("long_tuple.__bool__")
def long_tuple_is_filled(value: Any) -> bool:
    return length(contents(value)) != 0


@model("long_tuple.__is_sequence__")
def long_tuple_is_sequence(_value: Any) -> bool:
    return True


@model("long_tuple.__cursor__")
def long_tuple_cursor(value: Any) -> Any:
    return cursor(contents(value))


@model("long_tuple.__reversed__")
def long_tuple_reversed(value: Any) -> Any:
    return reversed_sequence(contents(value))


@model("long_tuple.__getitem__")
def long_tuple_item(value: Any, index: Any) -> Any:
    if not is_index(index):
        return fallback() if is_a(index, "object") else fail()
    items = contents(value)
    return load(items, place(index, length(items), "tuple index out of range"))


@model("long_tuple.__getslice__")
def long_tuple_slice(value: Any, start: Any, end: Any, step: Any) -> Any:
    items = contents(value)
    first, stride, count = slice_span(len(items), start, end, step)
    # A slice of all of a tuple is that very tuple.
    if is_long_tuple(value) and count == len(items) and stride == 1:
        return value
    result = new_list(count)
    append_run(result, items, first, stride, count)
    return frozen(result)


@model("long_tuple.__add__")
def long_tuple_concatenate(value: Any, more: Any) -> Any:
    if not is_any_tuple(more):
        return fallback()
    if is_long_tuple(value) and len(more) == 0:
        return value
    if is_long_tuple(more) and len(value) == 0:
        return more
    items = new_list(len(value) + len(more))
    append_tuple(items, value)
    append_tuple(items, more)
    return frozen(items)


@model("long_tuple.__mul__", "tuple.__mul__")
def tuple_repeated(value: Any, count: Any) -> Any:
    if not is_a(count, "bool int"):
        return fallback()
    times = repeat_count(count)
    if is_long_tuple(value) and times == 1:
        return value
    items = new_list(0)
    if times > 0:
        append_tuple(items, value)
        list_repeat(items, times)
    return frozen(items)


@model("long_tuple.__contains__")
def long_tuple_contains(value: Any, item: Any) -> bool:
    return find_item(contents(value), item, 0, LONGEST) >= 0


@model("long_tuple.count")
def long_tuple_count(value: Any, item: Any, /) -> Any:
    return contents(value).count(item)


@model("long_tuple.index")
def long_tuple_index(value: Any, item: Any, start: Any = 0, end: Any = 2**63, /) -> int:
    if not (is_a(start, "int") and is_a(end, "int")):
        return bounded(trust(fallback_on_shallow_copies(), "int"))
    found = sequence_find(contents(value), item, start, end)
    require(found >= 0, "ValueError", "tuple.index(x): x not in tuple")
    return found


@model("long_tuple.__hash__")
@outline
def long_tuple_hash(value: Any) -> int:
    state = TUPLE_HASH_SEED
    for item in contents(value):
        state = tuple_hash_step(state, hash_of(item))
    return tuple_hash_end(state, len(value))


def compare_long_tuple(a: Any, b: Any, relation: Any) -> Any:
    """One of the two is a long tuple."""
    if is_any_tuple(a) and is_any_tuple(b):
        return compare_sequences(contents(a), contents(b), relation)
    if not (is_a(a, PLAIN) or is_a(b, PLAIN)):
        return fallback()
    return relation(0, 1) if is_equality(relation) else fail()
