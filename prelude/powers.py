"""`**` and `pow`."""

from typing import Any

from .arithmetic import arithmetic, is_finite, real
from .complex_numbers import complex_by_cpython, is_complex
from .constants import NUMBERS
from .primitives import (
    fallback,
    float_divide,
    float_sqrt,
    is_a,
    is_constant,
    is_whole,
    model,
    modulo,
    not_negative,
    rarely,
    shift_left,
    trust,
)
from .runtime import c_pow


def power_ints(base: int, exponent: int) -> Any:
    if rarely(exponent < 0):
        return trust(fallback(), "float")
    if is_constant(exponent) and exponent <= 4:
        if exponent <= 1:
            return base if exponent else 1
        return base * power_ints(base, exponent - 1)
    if rarely(exponent > 4096):
        return trust(fallback(), "int")
    if is_constant(base) and base == 2:
        return shift_left(1, exponent)
    result = 1
    while exponent > 1:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result * base if exponent else result


def square_error(x: float, near: float) -> float:
    """`x * x - near` without the rounding of the product. Splitting `x` in halves makes each term exact."""
    scaled = x * (2.0**27 + 1.0)
    high = scaled - (scaled - x)
    low = x - high
    return ((high * high - near) + 2.0 * high * low) + low * low


def is_clear_rounding(rounded: float, error: float) -> bool:
    """True if `pow` is sure to round the same way: at these sizes it is off by less than 0.52 ulp."""
    return not rarely(rounded < 1e-60) and not rarely(rounded > 1e60) and rounded + error * 1.05 == rounded


def real_power(base: float, exponent: float) -> Any:
    # `x * x` and `sqrt(x)` are much faster than `pow`, but about one result in a thousand differs.
    if is_constant(exponent) and exponent == 2.0:
        square = base * base
        if is_clear_rounding(square, square_error(base, square)):
            return square
    elif is_constant(exponent) and exponent == 0.5 and base > 0.0:
        root = float_sqrt(base)
        if is_clear_rounding(root, float_divide(square_error(root, base), -2.0 * root)):
            return root
    result = c_pow(base, exponent)
    return trust(fallback(), "float") if rarely(not is_finite(result)) else result


def power_floats(base: float, exponent: float) -> Any:
    if is_whole(exponent):
        result = real_power(base, exponent)
        return result if base < 0.0 else not_negative(result)
    # The result may be a complex.
    return fallback() if rarely(base < 0.0) else not_negative(real_power(base, exponent))


@model("int.__pow__", "bool.__pow__", "float.__pow__", "object.__pow__")
def power(a: Any, b: Any) -> Any:
    if is_a(a, "float") and is_a(b, "bool int"):
        result = real_power(a, real(b))
        return result if a < 0.0 and (not is_constant(b) or b & 1) else not_negative(result)
    if is_a(a, NUMBERS) and is_complex(b):
        return complex_by_cpython()
    return arithmetic(a, b, power_ints, power_floats)


@model("builtins.pow")
def builtin_pow(base: Any, exp: Any, mod: Any = None) -> Any:
    if is_complex(base) and mod is None:
        return base**exp
    if not is_a(base, NUMBERS) or not is_a(exp, NUMBERS):
        return fallback()
    if mod is None:
        return power(base, exp)
    if not (is_a(base, "int") and is_a(exp, "int") and is_a(mod, "int")):
        return fallback()
    if rarely(exp < 0) or rarely(exp >= 2**62) or rarely(mod <= 0) or rarely(mod >= 2**62):
        return trust(fallback(), "int")
    result = modulo(1, mod)
    base = modulo(base, mod)
    while exp > 0:
        if exp & 1:
            result = modulo(result * base, mod)
        base = modulo(base * base, mod)
        exp >>= 1
    return result
