"""`math.fsum`, `math.hypot` and `math.dist`, which keep track of what each addition rounds away."""

from typing import Any

from .arithmetic import is_finite, real
from .constants import INFINITY, NUMBERS, OPAQUE
from .iteration import MOST_SOURCES
from .library_runtime import unit_scale
from .list_changes import append
from .lists import element
from .long_tuples import contents
from .mathematics import is_small_real
from .powers import square_error
from .primitives import (
    deep_copy,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_abs,
    float_divide,
    float_sqrt,
    is_a,
    is_standalone,
    length,
    library_member,
    load,
    may_hold_objects,
    model,
    new_list,
    not_negative,
    outline,
    pack,
    python_version,
    rarely,
    record,
    require,
    set_length,
    store,
    trust,
    tuple_length,
    updated,
)
from .sorting import bounded
from .standalone.mathematics import real_argument


def rounded_sum(large: float, small: float) -> Any:
    """The sum, and what it lacks."""
    total = large + small
    return pack(total, small - (total - large))


@outline
def add_to_partials(partials: Any, x: float) -> float:
    """The partials do not overlap, and grow in size. Returns their new top, which may not be finite."""
    count = bounded(0)
    for i in range(length(partials)):
        y = load(partials, i)
        x, lost = rounded_sum(y, x) if float_abs(x) < float_abs(y) else rounded_sum(x, y)
        if lost != 0.0:
            store(partials, count, lost)
            count = bounded(count + 1)
    set_length(partials, count if is_finite(x) else 0)
    if x != 0.0 and is_finite(x):
        append(partials, x)
    return x


@outline
def sum_of_partials(partials: Any) -> Any:
    total = 0.0
    for i in range(length(partials) - 1, -1, -1):
        total, lost = rounded_sum(total, load(partials, i))
        if lost != 0.0:
            # What looked like a tie is none if the next partial pulls the same way.
            breaks_tie = i > 0 and (lost < 0.0) == (load(partials, i - 1) < 0.0)
            beyond = total + 2.0 * lost
            return beyond if breaks_tie and beyond - total == 2.0 * lost else total
    return total


@model("math.fsum.__fold__")
def fsum_begin(_self: Any) -> Any:
    """Beside the partials, it sums the terms that are not finite, and the infinite ones."""
    return record("fsum", new_list(8), 0.0, 0.0)


@model("fsum.__feed__")
def fsum_feed(state: Any, item: Any) -> Any:
    partials, special, infinite = fields(state)
    if is_standalone():
        x = real_argument(item)
    else:
        x = real(item) if is_a(item, NUMBERS) else library_member("math.ldexp")(deep_copy(item), 0)
    if rarely(not is_finite(add_to_partials(partials, x))):
        require(not is_finite(x), "OverflowError", "intermediate overflow in fsum")
        return updated(state, partials, special + x, infinite + x if x == x else infinite)
    return state


@model("fsum.__result__")
def fsum_result(state: Any) -> Any:
    partials, special, infinite = fields(state)
    require(infinite == infinite, "ValueError", "-inf + inf in fsum")
    return special if special != 0.0 else sum_of_partials(partials)


@model("math.fsum")
def math_fsum(iterable: Any, /) -> Any:
    if is_a(iterable, OPAQUE):
        return trust(fallback(), "float")
    state = fsum_begin(None)
    for item in iterable:
        state = fsum_feed(state, item)
    return fsum_result(state)


def with_square(sums: Any, x: float, sign: float) -> Any:
    """Adds or subtracts a square. The first sum starts at 1, and the others hold the errors."""
    total, first, second, third = sums
    if python_version() >= 312:
        square = x * x
        total, lost = rounded_sum(total, sign * square)
        return pack(total, first + sign * square_error(x, square), second + lost, third)
    scaled = x * (2.0**27 + 1.0)
    high = scaled - (scaled - x)
    low = x - high
    total, lost_high = rounded_sum(total, sign * high * high)
    total, lost_middle = rounded_sum(total, sign * 2.0 * high * low)
    total, lost_low = pack(total, low * low) if sign > 0.0 else rounded_sum(total, -low * low)
    return pack(total, first + lost_high, second + lost_middle, third + lost_low)


def sum_of_squares(sums: Any) -> Any:
    total, first, second, third = sums
    return total - 1.0 + (first + second + third)


def coordinate(p: Any, q: Any, i: int) -> float:
    """A NaN for anything but an ordinary number."""
    a, b = element(p, i), 0.0 if q is None else element(q, i)
    return float_abs(real(a) - real(b)) if is_small_real(a) and is_small_real(b) else INFINITY - INFINITY


@outline
def vector_length(p: Any, q: Any) -> float:
    """Of `p - q`, or of `p` if `q` is None. It is negative where CPython has to decide."""
    largest = 0.0
    for i in range(len(p)):
        x = coordinate(p, q, i)
        if rarely(not x < 1e300):
            return -1.0
        largest = max(largest, x)
    if largest == 0.0 or len(p) == 1:
        return largest
    if rarely(largest < 1e-300):
        return -1.0
    return scaled_length(p, q, unit_scale(largest))


def scaled_length(p: Any, q: Any, scale: float) -> float:
    """The scale is a power of two that takes the largest coordinate to just below 1."""
    sums = pack(1.0, 0.0, 0.0, 0.0)
    for i in range(len(p)):
        sums = with_square(sums, coordinate(p, q, i) * scale, 1.0)
    root = float_sqrt(sum_of_squares(sums))
    # One step of Newton's method.
    root += float_divide(sum_of_squares(with_square(sums, root, -1.0)), 2.0 * root)
    return float_divide(root, scale)


def distance_or_fallback(distance: float) -> float:
    return not_negative(trust(fallback_on_deep_copies(), "float") if rarely(distance < 0.0) else distance)


@model("math.hypot")
def math_hypot(*coordinates: Any) -> float:
    if may_hold_objects(coordinates) or tuple_length(coordinates) > MOST_SOURCES:
        return not_negative(trust(fallback_on_deep_copies(), "float"))
    return distance_or_fallback(vector_length(coordinates, None))


@model("math.dist")
def math_dist(p: Any, q: Any, /) -> float:
    p, q = contents(p), contents(q)
    if not (is_a(p, "tuple list") and is_a(q, "tuple list")) or may_hold_objects(pack(p, q)):
        return not_negative(trust(fallback_on_deep_copies(), "float"))
    return distance_or_fallback(-1.0 if rarely(len(p) != len(q)) else vector_length(p, q))
