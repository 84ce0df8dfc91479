"""The `math` module. A finite result is the C library's, as in CPython; CPython judges any other."""

from typing import Any

from .arithmetic import is_finite, real
from .constants import INFINITY, NUMBERS, OPAQUE
from .library_runtime import c_acosh, c_asinh, c_atanh, c_cbrt, c_exp2, c_scalbln
from .primitives import (
    fail,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_abs,
    float_divide,
    float_floor,
    float_sqrt,
    float_to_int,
    is_a,
    model,
    not_negative,
    python_version,
    rarely,
    record,
    require,
    rising,
    trust,
    unreachable,
    updated,
)
from .runtime import (
    c_acos,
    c_asin,
    c_atan,
    c_atan2,
    c_copysign,
    c_cos,
    c_cosh,
    c_erf,
    c_erfc,
    c_exp,
    c_expm1,
    c_fmod,
    c_log,
    c_log1p,
    c_log2,
    c_log10,
    c_pow,
    c_sin,
    c_sinh,
    c_tan,
    c_tanh,
)

PI = 3.141592653589793


def checked(result: float) -> Any:
    return trust(fallback(), "float") if rarely(not is_finite(result)) else result


def is_small_real(x: Any) -> bool:
    """A big int has rules of its own in some functions, such as `log`."""
    return is_a(x, "bool float") or (is_a(x, "int") and not rarely(x >= 2**63) and not rarely(x < -(2**63)))


def unary(function: Any, x: Any) -> Any:
    return checked(function(real(x))) if is_small_real(x) else trust(fallback(), "float")


def binary(function: Any, x: Any, y: Any) -> Any:
    if is_small_real(x) and is_small_real(y):
        return checked(function(real(x), real(y)))
    return trust(fallback(), "float")


@model("math.sqrt")
def math_sqrt(x: Any, /) -> Any:
    if not is_a(x, NUMBERS):
        return not_negative(trust(fallback(), "float"))
    value = real(x)
    if python_version() < 314:
        require(not value < 0.0, "ValueError", "math domain error")
    elif rarely(value < 0.0):
        fail()
    return float_sqrt(value)


@model("math.exp")
def math_exp(x: Any, /) -> float:
    return not_negative(unary(c_exp, x))


def log_in_base(x: float, base: float) -> float:
    top, bottom = c_log(x), c_log(base)
    # Dividing by an infinite logarithm would hide the error in it.
    return float_divide(top, bottom) if is_finite(bottom) else bottom


@model("math.log")
def math_log(x: Any, base: Any = ..., /) -> Any:
    return unary(c_log, x) if is_a(base, "nothing") else binary(log_in_base, x, base)


@model("math.fabs")
def math_fabs(x: Any, /) -> float:
    return not_negative(unary(float_abs, x))


@model("math.radians")
def math_radians(x: Any, /) -> Any:
    return real(x) * (PI / 180.0) if is_a(x, NUMBERS) else trust(fallback(), "float")


@model("math.degrees")
def math_degrees(x: Any, /) -> Any:
    return real(x) * (180.0 / PI) if is_a(x, NUMBERS) else trust(fallback(), "float")


@model("math.floor")
def math_floor(x: Any, /) -> Any:
    if is_a(x, "float"):
        return float_to_int(float_floor(x))
    return x if is_a(x, "int") else fallback()


@model("math.ceil")
def math_ceil(x: Any, /) -> Any:
    if is_a(x, "float"):
        return float_to_int(-float_floor(-x))
    return x if is_a(x, "int") else fallback()


@model("math.trunc")
def math_trunc(x: Any, /) -> Any:
    return int(x) if is_a(x, "int float") else fallback()


@model("math.isfinite")
def math_isfinite(x: Any, /) -> Any:
    return is_finite(real(x)) if is_a(x, NUMBERS) else trust(fallback(), "bool")


@model("math.isinf")
def math_isinf(x: Any, /) -> Any:
    return float_abs(real(x)) == INFINITY if is_a(x, NUMBERS) else trust(fallback(), "bool")


@model("math.isnan")
def math_isnan(x: Any, /) -> Any:
    return real(x) != real(x) if is_a(x, NUMBERS) else trust(fallback(), "bool")


def natural(result: Any) -> Any:
    n = trust(result, "int")
    return n if n >= 0 else unreachable()


@model("math.gamma", "math.lgamma", "math.remainder", "math.nextafter", "math.ulp", "math.fma")
def function_giving_float(*_arguments: Any) -> Any:
    return trust(fallback_on_deep_copies(), "float")


@model("math.isclose")
def math_isclose(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> Any:
    if not (is_small_real(a) and is_small_real(b) and is_small_real(rel_tol) and is_small_real(abs_tol)):
        return trust(fallback(), "bool")
    x, y, relative, absolute = real(a), real(b), real(rel_tol), real(abs_tol)
    require(not (relative < 0.0 or absolute < 0.0), "ValueError", "tolerances must be non-negative")
    if float_abs(x) == INFINITY or float_abs(y) == INFINITY or x == y:
        return x == y
    gap = float_abs(y - x)
    return gap <= float_abs(relative * y) or gap <= float_abs(relative * x) or gap <= absolute


@model("math.ldexp")
def math_ldexp(x: Any, exponent: Any, /) -> Any:
    if is_small_real(x) and is_a(exponent, "int") and not rarely(abs(exponent) > 9999):
        return checked(c_scalbln(real(x), exponent))
    return trust(fallback(), "float")


@model("math.modf")
def math_modf(x: Any, /) -> Any:
    if is_small_real(x) and not rarely(not is_finite(real(x))):
        whole = c_copysign(float_floor(float_abs(real(x))), real(x))
        return c_copysign(real(x) - whole, whole), whole
    fraction, whole = fallback()
    return trust(fraction, "float"), trust(whole, "float")


@model("math.frexp")
def math_frexp(_x: Any, /) -> Any:
    fraction, exponent = fallback()
    return trust(fraction, "float"), rising(trust(exponent, "int"), -1100, 1100)


@model("math.prod")
def math_prod(iterable: Any, /, *, start: Any = 1) -> Any:
    if is_a(iterable, OPAQUE):
        return fallback()
    for item in iterable:
        start = start * item
    return start


@model("math.prod.__fold__")
def product_begin(_self: Any) -> Any:
    return record("product", 1)


@model("product.__feed__")
def product_feed(state: Any, item: Any) -> Any:
    return updated(state, fields(state)[0] * item)


@model("math.pi.__value__", "cmath.pi.__value__")
def math_pi() -> float:
    return PI


@model("math.tau.__value__", "cmath.tau.__value__")
def math_tau() -> float:
    return 2 * PI


@model("math.e.__value__", "cmath.e.__value__")
def math_e() -> float:
    return 2.718281828459045


@model("math.inf.__value__", "cmath.inf.__value__")
def math_inf() -> float:
    return INFINITY


@model("math.sin")
def math_sin(x: Any, /) -> Any:
    return unary(c_sin, x)


@model("math.cos")
def math_cos(x: Any, /) -> Any:
    return unary(c_cos, x)


@model("math.tan")
def math_tan(x: Any, /) -> Any:
    return unary(c_tan, x)


@model("math.asin")
def math_asin(x: Any, /) -> Any:
    return unary(c_asin, x)


@model("math.acos")
def math_acos(x: Any, /) -> Any:
    return unary(c_acos, x)


@model("math.atan")
def math_atan(x: Any, /) -> Any:
    return unary(c_atan, x)


@model("math.sinh")
def math_sinh(x: Any, /) -> Any:
    return unary(c_sinh, x)


@model("math.cosh")
def math_cosh(x: Any, /) -> Any:
    return unary(c_cosh, x)


@model("math.tanh")
def math_tanh(x: Any, /) -> Any:
    return unary(c_tanh, x)


@model("math.expm1")
def math_expm1(x: Any, /) -> Any:
    return unary(c_expm1, x)


@model("math.log2")
def math_log2(x: Any, /) -> Any:
    return unary(c_log2, x)


@model("math.log10")
def math_log10(x: Any, /) -> Any:
    return unary(c_log10, x)


@model("math.log1p")
def math_log1p(x: Any, /) -> Any:
    return unary(c_log1p, x)


@model("math.erf")
def math_erf(x: Any, /) -> Any:
    return unary(c_erf, x)


@model("math.erfc")
def math_erfc(x: Any, /) -> Any:
    return unary(c_erfc, x)


@model("math.cbrt")
def math_cbrt(x: Any, /) -> Any:
    return unary(c_cbrt, x)


@model("math.exp2")
def math_exp2(x: Any, /) -> Any:
    return unary(c_exp2, x)


@model("math.asinh")
def math_asinh(x: Any, /) -> Any:
    return unary(c_asinh, x)


@model("math.acosh")
def math_acosh(x: Any, /) -> Any:
    return unary(c_acosh, x)


@model("math.atanh")
def math_atanh(x: Any, /) -> Any:
    return unary(c_atanh, x)


@model("math.pow")
def math_pow(x: Any, y: Any, /) -> Any:
    return binary(c_pow, x, y)


@model("math.atan2")
def math_atan2(x: Any, y: Any, /) -> Any:
    return binary(c_atan2, x, y)


@model("math.fmod")
def math_fmod(x: Any, y: Any, /) -> Any:
    return binary(c_fmod, x, y)


@model("math.copysign")
def math_copysign(x: Any, y: Any, /) -> Any:
    return binary(c_copysign, x, y)
