"""The builtins that consume an iterable.

Each is a fold: `__fold__` makes an accumulator, `__feed__` adds an item, `__done__` stops early, and
`__result__` finishes. A generator expression runs in place and feeds it, so no generator is made.
"""

from typing import Any

from .arithmetic import is_finite, real
from .comparisons import greater, less
from .complex_numbers import is_complex, new_complex, parts_of
from .constants import NUMBERS, OPAQUE
from .library_runtime import complex_imaginary, complex_real
from .list_changes import append
from .primitives import (
    fallback,
    fallback_on_shallow_copies,
    fields,
    float_abs,
    is_a,
    model,
    new_list,
    not_negative,
    nothing,
    pack,
    poll,
    probe,
    python_version,
    record,
    require,
    trust,
    tuple_at,
    tuple_length,
    updated,
)
from .ranges import as_index


def fits_long(n: int) -> bool:
    return -(2**63) <= n < 2**63


# From 3.12 on, `sum` compensates for rounding while it has a float total and sees only floats and small ints.
# From 3.14 on it compensates for any int as well, and then does the same while it has a complex total.
# Once it has left its fast loops, it never goes back; `plain` records that.
@model("builtins.sum.__fold__")
def sum_begin(_self: Any, start: Any = 0) -> Any:
    return record("sum", start, 0.0, 0.0, is_a(start, "int") and not fits_long(start))


def rounding_loss(total: float, term: float) -> float:
    step = total + term
    return (total - step) + term if float_abs(total) >= float_abs(term) else (term - step) + total


def correction(lost: float) -> float:
    """Adding a negative zero changes nothing."""
    return lost if lost != 0.0 and is_finite(lost) else -0.0


def is_compensated_complex(value: Any) -> bool:
    return python_version() >= 314 and (
        is_complex(value) or (is_a(value, "object") and type(value) is complex)
    )


def parts_of_term(number: Any) -> Any:
    return (
        pack(complex_real(number), complex_imaginary(number)) if is_a(number, "object") else parts_of(number)
    )


@model("sum.__result__")
def sum_result(state: Any) -> Any:
    total, lost, lost_imaginary, _ = fields(state)
    if is_compensated_complex(total):
        return total + new_complex(correction(lost), correction(lost_imaginary))
    if not is_a(total, "float") or lost == 0.0 or not is_finite(lost):
        return total
    # The promise survives only if the compiler can decide the test, which takes every term being positive.
    return total + lost if total < 0.0 else not_negative(total + lost)


def feed_complex_sum(state: Any, total: Any, item: Any) -> Any:
    _, lost, lost_imaginary, _ = fields(state)
    is_real = is_a(item, NUMBERS) or (is_a(item, "object") and isinstance(item, (int, float)))
    if not (is_real or is_compensated_complex(item)):
        return updated(state, sum_result(state) + item, 0.0, 0.0, True)
    step = total + item
    (a, b), (c, d) = parts_of_term(total), parts_of_term(item)
    return updated(state, step, lost + rounding_loss(a, c), lost_imaginary + rounding_loss(b, d), False)


@model("sum.__feed__")
def sum_feed(state: Any, item: Any) -> Any:
    total, lost, _, plain = fields(state)
    if python_version() < 312:
        return updated(state, total + item, lost, 0.0, plain)
    item = probe(item, "int float")
    if is_a(total, "int") and is_a(item, "bool int"):
        total += item
        return updated(state, total, lost, 0.0, plain | (not fits_long(total)) | (not fits_long(item)))
    if not plain and is_compensated_complex(total):
        return feed_complex_sum(state, total, item)
    if not is_a(total, "float") or plain:
        total = probe(total + item, "float")
        return updated(
            state, total, lost, 0.0, plain or not (is_a(total, "float") or is_compensated_complex(total))
        )
    if is_a(item, "float"):
        return updated(state, total + item, lost + rounding_loss(total, item), 0.0, plain)
    if python_version() >= 314 and isinstance(item, int):
        term = real(as_index(item))
        return updated(state, total + term, lost + rounding_loss(total, term), 0.0, plain)
    if isinstance(item, int) and fits_long(as_index(item)):
        return updated(state, total + as_index(item), lost, 0.0, plain)
    total = sum_result(state) + item
    return updated(state, total, 0.0, 0.0, not is_compensated_complex(total))


@model("builtins.sum")
def builtin_sum(iterable: Any, /, start: Any = 0) -> Any:
    if is_a(iterable, OPAQUE) or not (is_a(start, "int float list") or is_complex(start)):
        # With no items, the result is `start` itself.
        return fallback() if is_a(start, "list bytearray dict set handle") else fallback_on_shallow_copies()
    state = sum_begin(None, start)
    for item in iterable:
        state = sum_feed(state, item)
    return sum_result(state)


def better(best: Any, item: Any, beats: Any) -> Any:
    return item if is_a(best, "nothing") or beats(item, best) else best


def best_found(best: Any, beats: Any) -> Any:
    if python_version() < 312:
        message = "min() arg is an empty sequence" if beats(0, 1) else "max() arg is an empty sequence"
    else:
        message = "min() iterable argument is empty" if beats(0, 1) else "max() iterable argument is empty"
    require(not is_a(best, "nothing"), "ValueError", message)
    return best


def best_argument(best: Any, arguments: Any, start: int, beats: Any) -> Any:
    if start == tuple_length(arguments):
        return best
    return best_argument(better(best, tuple_at(arguments, start), beats), arguments, start + 1, beats)


def extreme(arguments: Any, key: Any, default: Any, beats: Any) -> Any:
    count = tuple_length(arguments)
    if count == 0 or count > 32 or (count > 1 and not is_a(default, "nothing")):
        return fallback()
    if count > 1 and key is None:
        return best_argument(nothing(), arguments, 0, beats)
    iterable = arguments if count > 1 else tuple_at(arguments, 0)
    if is_a(iterable, OPAQUE):
        return fallback()
    best = best_key = nothing()
    for item in iterable:
        if key is not None:
            poll()
        item_key = item if key is None else key(item)
        if is_a(best_key, "nothing") or beats(item_key, best_key):
            best, best_key = item, item_key
    if is_a(best, "nothing") and not is_a(default, "nothing"):
        return default
    return best_found(best, beats)


@model("builtins.min")
def builtin_min(*arguments: Any, key: Any = None, default: Any = ...) -> Any:
    return extreme(arguments, key, default, less)


@model("builtins.max")
def builtin_max(*arguments: Any, key: Any = None, default: Any = ...) -> Any:
    return extreme(arguments, key, default, greater)


@model("builtins.min.__fold__")
def min_begin(_self: Any) -> Any:
    return record("extreme", nothing(), less)


@model("builtins.max.__fold__")
def max_begin(_self: Any) -> Any:
    return record("extreme", nothing(), greater)


@model("extreme.__feed__")
def extreme_feed(state: Any, item: Any) -> Any:
    best, beats = fields(state)
    return updated(state, better(best, item, beats), beats)


@model("extreme.__result__")
def extreme_result(state: Any) -> Any:
    best, beats = fields(state)
    return best_found(best, beats)


def search(iterable: Any, wanted: bool) -> Any:
    if is_a(iterable, OPAQUE):
        return trust(fallback(), "bool")
    for item in iterable:
        if bool(item) == wanted:
            return wanted
    return not wanted


@model("builtins.any")
def builtin_any(iterable: Any, /) -> Any:
    return search(iterable, True)


@model("builtins.all")
def builtin_all(iterable: Any, /) -> Any:
    return search(iterable, False)


@model("builtins.any.__fold__")
def any_begin(_self: Any) -> Any:
    return record("search", False, True)


@model("builtins.all.__fold__")
def all_begin(_self: Any) -> Any:
    return record("search", True, False)


@model("search.__feed__")
def search_feed(state: Any, item: Any) -> Any:
    return updated(state, bool(item), fields(state)[1])


@model("search.__done__")
def search_done(state: Any) -> Any:
    last, wanted = fields(state)
    return last == wanted


@model("search.__result__", "product.__result__")
def first_field(state: Any) -> Any:
    return fields(state)[0]


@model("builtins.list.__fold__")
def list_begin(_self: Any) -> Any:
    return record("gather", new_list(0), None)


@model("builtins.sorted.__fold__")
def sorted_begin(_self: Any) -> Any:
    return record("gather", new_list(0), sorted)


@model("builtins.tuple.__fold__")
def tuple_begin(_self: Any) -> Any:
    return record("gather", new_list(0), tuple)


@model("str.join.__fold__")
def join_begin(separator: Any) -> Any:
    return record("gather", new_list(0), separator)


@model("gather.__feed__")
def gather_feed(state: Any, item: Any) -> Any:
    append(fields(state)[0], item)
    return state


@model("gather.__result__")
def gather_result(state: Any) -> Any:
    items, finish = fields(state)
    if finish is None:
        return items
    return finish(items) if is_a(finish, "known") else finish.join(items)
