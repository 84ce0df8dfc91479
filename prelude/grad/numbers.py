"""The operations on floats whose usual models are exact in value, but not in derivative.

Each takes its value from the usual model, given constants, and says what that depends on.
"""

from typing import Any

from ..accurate_sums import fsum_begin, fsum_feed, fsum_result, vector_length
from ..arithmetic import is_finite, real
from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.primitives import is_constant_equal
from ..primitives import (
    fields,
    float_divide,
    is_a,
    is_constant,
    model,
    not_negative,
    record,
    tuple_at,
    tuple_length,
    updated,
)
from ..runtime import c_pow
from ..standalone.mathematics import any_gamma
from .arrays import each_made
from .runtime import as_python_float, depending_on, give_up_unless, held_constant, not_differentiated


def real_number(x: Any) -> Any:
    if not is_a(x, NUMBERS):
        refuse("this needs a number")
    return real(x)


def finite_or_give_up(x: float) -> float:
    give_up_unless(is_finite(x))
    return x


def repeated_product(x: float, count: int) -> float:
    return x if count == 1 else x * repeated_product(x, count - 1)


def differentiable_power(base: Any, exponent: Any) -> float:
    """It is never a complex."""
    x = real(base)
    if is_constant_equal(exponent, 2):
        return depending_on(held_constant(x) ** 2, x, 2.0 * x)
    if is_constant_equal(exponent, 0.5):
        give_up_unless(x >= 0.0)
        root = not_negative(held_constant(x)) ** 0.5
        return depending_on(root, x, float_divide(0.5, root))
    value = finite_or_give_up(c_pow(x, real(exponent)))
    if is_a(exponent, "int") and is_constant(exponent) and 2 < exponent <= 8:
        return depending_on(held_constant(value), x, exponent * repeated_product(x, exponent - 1))
    return value


def whole_quotient(a: Any, b: Any) -> float:
    return held_constant(real(a)) // held_constant(real(b))


def differentiable_remainder(a: Any, b: Any) -> float:
    rest = held_constant(real(a)) % held_constant(real(b))
    return depending_on(depending_on(rest, real(a), 1.0), real(b), float_divide(rest - real(a), real(b)))


@model("grad.builtins.float")
def grad_float(x: Any = 0.0, /) -> float:
    return as_python_float(float(x))


@model("grad.math.pow")
def grad_math_pow(x: Any, y: Any, /) -> float:
    return as_python_float(finite_or_give_up(c_pow(real_number(x), real_number(y))))


@model("grad.math.fabs")
def grad_math_fabs(x: Any, /) -> float:
    return not_negative(as_python_float(abs(real_number(x))))


@model("grad.builtins.divmod")
def grad_divmod(a: Any, b: Any, /) -> Any:
    if is_a(a, "bool int") and is_a(b, "bool int"):
        return divmod(a, b)
    return whole_quotient(real_number(a), real_number(b)), differentiable_remainder(a, b)


def constant_coordinate(index: int, coordinates: Any) -> float:
    return held_constant(real_number(tuple_at(coordinates, index)))


def with_slope_of_length(size: float, value: float, x: float) -> float:
    return depending_on(value, x, float_divide(x, size))


def length_depending_on(size: float, coordinates: Any, count: int) -> float:
    if count == 0:
        return size
    x = real_number(tuple_at(coordinates, count - 1))
    return with_slope_of_length(size, length_depending_on(size, coordinates, count - 1), x)


@model("grad.math.hypot")
def grad_hypot(*coordinates: Any) -> float:
    count = tuple_length(coordinates)
    size = vector_length(each_made(constant_coordinate, count, coordinates), None)
    give_up_unless(size >= 0.0)
    return not_negative(as_python_float(length_depending_on(size, coordinates, count)))


@model("grad.math.dist")
def grad_dist(p: Any, q: Any, /) -> float:
    give_up_unless(len(p) == len(q))
    gaps = [real_number(p[index]) - real_number(q[index]) for index in range(len(p))]
    value = size = vector_length([held_constant(gap) for gap in gaps], None)
    give_up_unless(size >= 0.0)
    for gap in gaps:
        value = with_slope_of_length(size, value, gap)
    return not_negative(as_python_float(value))


@model("grad.math.gamma", "grad.math.lgamma")
def grad_gamma(x: Any, /) -> float:
    return any_gamma(as_python_float(not_differentiated(real_number(x))))


@model("grad.math.fsum.__fold__")
def grad_fsum_begin(_self: Any) -> Any:
    """The plain total is there only for its derivative."""
    return record("grad fsum", fsum_begin(None), 0.0)


@model("grad fsum.__feed__")
def grad_fsum_feed(state: Any, item: Any) -> Any:
    exact, total = fields(state)
    return updated(state, fsum_feed(exact, held_constant(real_number(item))), total + real(item))


@model("grad fsum.__result__")
def grad_fsum_result(state: Any) -> float:
    exact, total = fields(state)
    return as_python_float(depending_on(fsum_result(exact), total, 1.0))


@model("grad.math.fsum")
def grad_fsum(iterable: Any, /) -> float:
    state = grad_fsum_begin(None)
    for item in iterable:
        state = grad_fsum_feed(state, item)
    return grad_fsum_result(state)
