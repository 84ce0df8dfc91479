"""The builtins and the functions of `math` that may be given a scalar of NumPy's."""

from typing import Any

from ..arithmetic import builtin_abs, builtin_round, is_finite, real
from ..constants import NUMBERS
from ..conversions import builtin_float, builtin_int
from ..dialect.primitives import refuse
from ..mathematics import math_ceil, math_floor, math_isfinite, math_isinf, math_isnan, math_trunc
from ..ndarrays.primitives import modelled_name
from ..primitives import (
    fields,
    float_abs,
    float_divide,
    float_sqrt,
    is_a,
    may_hold,
    model,
    not_negative,
    pack,
    require,
)
from ..ranges import builtin_range
from .arrays import xla_as_index, xla_operation
from .calls import xla_routine
from .handles import is_xla_value, xla_handle
from .runtime import xla_math, xla_math_of_two, xla_measure, xla_to_float, xla_to_int


@model("xla.builtins.float")
def xla_builtin_float(value: Any = 0.0, /) -> Any:
    if is_a(value, "str") and value == "nan":
        return float_divide(0.0, 0.0)
    return xla_to_float(fields(value)[0]) if is_xla_value(value) else builtin_float(value)


@model("xla.builtins.int")
def xla_builtin_int(value: Any = 0, /) -> Any:
    return xla_to_int(fields(value)[0]) if is_xla_value(value) else builtin_int(value)


@model("xla.builtins.abs")
def xla_builtin_abs(value: Any, /) -> Any:
    return xla_operation("abs", False, pack(value)) if is_xla_value(value) else builtin_abs(value)


@model("xla.builtins.round")
def xla_builtin_round(number: Any, ndigits: Any = None) -> Any:
    if not is_xla_value(number):
        return builtin_round(number, ndigits)
    require(xla_measure("is array", fields(number)[0], 0) == 0, "TypeError", "an array has no `__round__`")
    whole = xla_routine("round", pack(number, ndigits), pack())
    return xla_to_int(xla_handle(whole)) if ndigits is None else whole


@model("xla.builtins.range")
def xla_builtin_range(first: Any, second: Any = ..., step: Any = 1, /) -> Any:
    return builtin_range(xla_as_index(first), xla_as_index(second), xla_as_index(step))


@model("xla.builtins.isinstance", "xla.builtins.type")
def xla_class_test(value: Any, classes: Any = ..., /) -> Any:
    if may_hold(value, "record") or is_a(classes, "nothing"):
        refuse("`", modelled_name(), "` of this value is not translated for XLA")
    return isinstance(value, classes)


def xla_real(x: Any) -> Any:
    if is_xla_value(x):
        return xla_to_float(fields(x)[0])
    if not is_a(x, NUMBERS):
        refuse("`math` takes numbers")
    return real(x)


def xla_finite(result: float) -> float:
    """Python judges any other result."""
    require(is_finite(result), "ValueError", "math domain error")
    return result


@model("xla.math.sin", "xla.math.cos", "xla.math.tan", "xla.math.asin", "xla.math.acos", "xla.math.atan")
@model("xla.math.sinh", "xla.math.cosh", "xla.math.tanh", "xla.math.asinh", "xla.math.acosh")
@model("xla.math.atanh", "xla.math.expm1", "xla.math.exp2", "xla.math.log2", "xla.math.log10")
@model("xla.math.log1p", "xla.math.erf", "xla.math.erfc", "xla.math.cbrt", "xla.math.radians")
@model("xla.math.degrees")
def xla_math_function(x: Any, /) -> float:
    return xla_finite(xla_math(modelled_name(), xla_real(x)))


@model("xla.math.pow", "xla.math.fmod", "xla.math.atan2", "xla.math.copysign", "xla.math.hypot")
def xla_math_function_of_two(x: Any, y: Any, /) -> float:
    return xla_finite(xla_math_of_two(modelled_name(), xla_real(x), xla_real(y)))


@model("xla.math.exp")
def xla_math_exp(x: Any, /) -> float:
    return not_negative(xla_finite(xla_math("exp", xla_real(x))))


@model("xla.math.log")
def xla_math_log(x: Any, base: Any = ..., /) -> float:
    natural = xla_finite(xla_math("log", xla_real(x)))
    if is_a(base, "nothing"):
        return natural
    return xla_finite(float_divide(natural, xla_finite(xla_math("log", xla_real(base)))))


@model("xla.math.sqrt")
def xla_math_sqrt(x: Any, /) -> float:
    value = xla_real(x)
    require(not value < 0.0, "ValueError", "math domain error")
    return float_sqrt(value)


@model("xla.math.fabs")
def xla_math_fabs(x: Any, /) -> float:
    return float_abs(xla_real(x))


@model("xla.math.isnan", "xla.math.isinf", "xla.math.isfinite")
def xla_math_test(x: Any, /) -> Any:
    name, value = modelled_name(), xla_real(x)
    return (
        math_isnan(value)
        if name == "isnan"
        else math_isinf(value)
        if name == "isinf"
        else math_isfinite(value)
    )


@model("xla.math.floor", "xla.math.ceil", "xla.math.trunc")
def xla_math_whole(x: Any, /) -> Any:
    name = modelled_name()
    if is_xla_value(x):
        is_float64 = (
            xla_measure("kind", fields(x)[0], 0) == ord("f") and xla_measure("itemsize", fields(x)[0], 0) == 8
        )
        require(name != "trunc" or is_float64, "TypeError", "the type has no `__trunc__`")
        require(is_float64 or float_abs(xla_real(x)) < 2.0**53, "OverflowError", "a float may not hold it")
    number = x if is_a(x, "int") else xla_real(x)
    return (
        math_floor(number) if name == "floor" else math_ceil(number) if name == "ceil" else math_trunc(number)
    )
