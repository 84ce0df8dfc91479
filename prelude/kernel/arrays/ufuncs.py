"""NumPy's and SciPy's functions of each element. Outside their domains they give NaN or infinity."""

from typing import Any

from ...arithmetic import is_finite
from ...constants import INFINITY
from ...dialect.primitives import refuse
from ...library_runtime import c_hypot, c_scalbln
from ...ndarrays.primitives import is_among, modelled_name
from ...primitives import confine, constant_groups, float_abs, float_floor, float_negate, model, tuple_at
from ...runtime import c_atan2, c_copysign, c_rint
from ...standalone.mathematics import c_function
from ...standalone.runtime import c_nextafter
from ..forms import spelled_type
from .arguments import (
    operand_dtype,
)
from .elementwise import cast_rule, elementwise
from .operators import as_operand
from .runtime import c_j0, c_j1, c_lgamma, c_tgamma


def bare_name() -> Any:
    """The innermost model's name, without its library's prefix."""
    return tuple_at(constant_groups(modelled_name(), "([a-z0-9]+)$"), 0)


def special_function(name: str, x: float) -> float:
    """SciPy differs from C at the infinities."""
    if name == "gamma":
        return c_tgamma(x)
    if name == "gammaln":
        return c_lgamma(x) if is_finite(x) else x
    return (c_j0(x) if name == "j0" else c_j1(x)) if is_finite(x) else x - x


def real_function_rule(name: str, dtype: str, raw: Any, _: None) -> Any:
    if dtype != "float64" and is_among(name, "floor ceil round"):
        return raw
    x = cast_rule("float64", dtype, raw, None)
    if name == "isnan" or name == "isinf":
        return x != x if name == "isnan" else float_abs(x) == INFINITY
    if name == "floor" or name == "ceil":
        return float_floor(x) if name == "floor" else float_negate(float_floor(float_negate(x)))
    if name == "round" or name == "rint":
        return c_rint(x)
    if is_among(name, "gamma gammaln j0 j1"):
        return special_function(name, x)
    if is_among(name, "arcsin arccos arctan"):
        return c_function("asin" if name == "arcsin" else "acos" if name == "arccos" else "atan", x)
    if is_among(name, "arcsinh arccosh arctanh"):
        return c_function("asinh" if name == "arcsinh" else "acosh" if name == "arccosh" else "atanh", x)
    return c_function(name, x)


def numeric_dtype(name: str, value: Any) -> Any:
    """NumPy would compute with a bool in half precision."""
    if operand_dtype(value) == "bool":
        refuse(name, " cannot take ", spelled_type(value))
    return operand_dtype(value)


@model(
    "kernel.np_sin", "kernel.np_cos", "kernel.np_tan", "kernel.np_sinh", "kernel.np_cosh", "kernel.np_tanh"
)
@model("kernel.np_arcsin", "kernel.np_arccos", "kernel.np_arctan")
@model("kernel.np_arcsinh", "kernel.np_arccosh", "kernel.np_arctanh")
@model("kernel.np_exp", "kernel.np_exp2", "kernel.np_expm1", "kernel.np_sqrt", "kernel.np_cbrt")
@model("kernel.np_log", "kernel.np_log2", "kernel.np_log10", "kernel.np_isnan", "kernel.np_isinf")
@model("kernel.np_fabs", "kernel.np_floor", "kernel.np_ceil", "kernel.np_round", "kernel.np_rint")
@model("kernel.sp_spec_erf", "kernel.sp_spec_erfc", "kernel.sp_spec_gamma", "kernel.sp_spec_gammaln")
@model("kernel.sp_spec_j0", "kernel.sp_spec_j1")
def kernel_function_of_one(x: Any, /) -> Any:
    name = bare_name()
    dtype = numeric_dtype(name, x)
    result = (
        "bool"
        if is_among(name, "isnan isinf")
        else dtype
        if is_among(name, "floor ceil round")
        else "float64"
    )
    return elementwise(real_function_rule, name, dtype, result, as_operand(x), None)


def pair_function_rule(name: str, dtype: str, a: Any, b: Any) -> Any:
    if is_among(name, "minimum maximum fmin fmax"):
        if a != a or b != b:
            return a if (a != a) == is_among(name, "minimum maximum") else b
        return a if (a < b if is_among(name, "minimum fmin") else a > b) else b
    x = cast_rule("float64", dtype, a, None)
    if name == "ldexp":
        return c_scalbln(x, confine(max(-9999, min(b, 9999)), -9999, 9999))
    y = cast_rule("float64", dtype, b, None)
    if name == "arctan2" or name == "hypot":
        return c_atan2(x, y) if name == "arctan2" else c_hypot(x, y)
    return c_copysign(x, y) if name == "copysign" else c_nextafter(x, y)


@model("kernel.np_minimum", "kernel.np_maximum", "kernel.np_fmin", "kernel.np_fmax", "kernel.np_ldexp")
@model("kernel.np_arctan2", "kernel.np_hypot", "kernel.np_copysign", "kernel.np_nextafter")
def kernel_function_of_two(a: Any, b: Any, /) -> Any:
    name = bare_name()
    chooses = is_among(name, "minimum maximum fmin fmax")
    dtype, other = operand_dtype(a) if chooses else numeric_dtype(name, a), operand_dtype(b)
    if not (is_among(other, "int32 int64") if name == "ldexp" else other == dtype):
        refuse(name, " cannot take ", spelled_type(a), " and ", spelled_type(b))
    result = dtype if chooses else "float64"
    return elementwise(pair_function_rule, name, dtype, result, as_operand(a), as_operand(b))
