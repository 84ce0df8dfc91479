"""`cmath`. The common functions are native for ordinary arguments, and the rest keep their result's type."""

from typing import Any

from .arithmetic import is_finite, real
from .complex_numbers import complex_by_cpython, is_complex, new_complex, parts_of, unless_special
from .constants import INFINITY
from .library_runtime import c_hypot
from .mathematics import is_small_real
from .primitives import fallback, float_abs, float_divide, float_sqrt, model, not_negative, rarely, trust
from .runtime import c_atan2, c_copysign, c_cos, c_exp, c_sin

# CPython rescales beyond these sizes.
SMALLEST_ORDINARY = 1e-300
LARGEST_EXPONENT = 708.0


def is_ordinary(number: Any) -> bool:
    return is_small_real(number) or is_complex(number)


@model("cmath.exp")
def cmath_exp(z: Any, /) -> Any:
    if not is_ordinary(z):
        return complex_by_cpython()
    re, im = parts_of(z)
    if rarely(not float_abs(re) < LARGEST_EXPONENT):
        return complex_by_cpython()
    size = c_exp(re)
    return unless_special(size * c_cos(im), size * c_sin(im))


@model("cmath.sqrt")
def cmath_sqrt(z: Any, /) -> Any:
    if not is_ordinary(z):
        return complex_by_cpython()
    re, im = parts_of(z)
    x, y = float_abs(re), float_abs(im)
    if rarely(not SMALLEST_ORDINARY < x + y < INFINITY):
        return complex_by_cpython()
    larger = 2.0 * float_sqrt(x / 8.0 + c_hypot(x / 8.0, y / 8.0))
    smaller = float_divide(y, 2.0 * larger)
    if re >= 0.0:
        return new_complex(larger, c_copysign(smaller, im))
    return new_complex(smaller, c_copysign(larger, im))


@model("cmath.rect")
def cmath_rect(size: Any, angle: Any, /) -> Any:
    if not (is_small_real(size) and is_small_real(angle)):
        return complex_by_cpython()
    return unless_special(real(size) * c_cos(real(angle)), real(size) * c_sin(real(angle)))


def ordinary_angle(re: float, im: float) -> Any:
    """None where CPython has rules of its own."""
    angle = c_atan2(im, re)
    is_special = not is_finite(re + im) or (im != 0.0 and float_abs(angle) < SMALLEST_ORDINARY)
    return None if rarely(is_special) else angle


@model("cmath.phase")
def cmath_phase(z: Any, /) -> Any:
    if is_ordinary(z):
        re, im = parts_of(z)
        angle = ordinary_angle(re, im)
        if not rarely(angle is None):
            return angle
    return trust(fallback(), "float")


@model("cmath.polar")
def cmath_polar(z: Any, /) -> Any:
    if is_ordinary(z):
        re, im = parts_of(z)
        size, angle = c_hypot(re, im), ordinary_angle(re, im)
        if not rarely(angle is None) and not rarely(size == INFINITY):
            return not_negative(size), angle
    size, angle = fallback()
    return not_negative(trust(size, "float")), trust(angle, "float")


@model("cmath.log", "cmath.log10", "cmath.sin", "cmath.cos", "cmath.tan", "cmath.sinh", "cmath.cosh")
@model("cmath.tanh", "cmath.asin", "cmath.acos", "cmath.atan", "cmath.asinh", "cmath.acosh", "cmath.atanh")
def function_giving_complex(*_arguments: Any) -> Any:
    return complex_by_cpython()


@model("cmath.isclose", "cmath.isfinite", "cmath.isinf", "cmath.isnan")
def function_giving_bool(*_arguments: Any, **_tolerances: Any) -> Any:
    return trust(fallback(), "bool")
