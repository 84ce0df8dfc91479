"""Operators on arrays. As with scalars, dtypes do not mix. Division is NumPy's, and never raises."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.primitives import dtype_of, has_kind, is_among, ndim_of
from ...primitives import float_divide, rarely, require
from ...runtime import c_fmod, c_pow
from ..forms import spelled_type
from ..numbers import cast_raw, raw_number, rounded_raw, scalar_operation, scalar_unary
from ..operators import operator_sign
from .arguments import (
    number_dtype,
    operand_dtype,
)
from .elementwise import assign_array, elementwise, new_operation, update_array
from .products import array_product
from .views import any_raw, extent_along, is_kernel_array, require_writable


def as_operand(value: Any) -> Any:
    return value if is_kernel_array(value) else any_raw(raw_number(value), number_dtype(value))


def quiet_float_operation(name: str, a: float, b: float) -> Any:
    if name == "pow":
        return c_pow(a, b)
    if name == "truediv":
        return float_divide(a, b)
    if rarely(b == 0.0):
        return c_fmod(a, b) if name == "mod" else float_divide(a, b)
    return a % b if name == "mod" else a // b


def operator_rule(name: str, dtype: str, a: Any, b: Any) -> Any:
    if dtype == "bool" and is_among(name, "add or mul and"):
        return (a or b) if is_among(name, "add or") else (a and b)
    if dtype == "bool":
        return scalar_operation("ne" if name == "xor" else name, "int32", 1 if a else 0, 1 if b else 0)
    if not is_among(name, "truediv floordiv mod pow"):
        return scalar_operation(name, dtype, a, b)
    if dtype == "float64":
        return quiet_float_operation(name, a, b)
    if name == "truediv":
        return float_divide(cast_raw(a, dtype, "float64"), cast_raw(b, dtype, "float64"))
    if name == "pow":
        require(b >= 0, "ValueError", "Integers to negative integer powers are not allowed.")
    return 0 if name != "pow" and rarely(b == 0) else scalar_operation(name, dtype, a, b)


def int_exponent_rule(_name: str, _dtype: str, a: float, b: int) -> Any:
    return c_pow(a, cast_raw(b, "int32", "float64"))


def rule_of_operator(name: str, a: Any, b: Any) -> Any:
    left, right = operand_dtype(a), operand_dtype(b)
    if name == "pow" and left == "float64" and right == "int32":
        return int_exponent_rule
    if is_among(name, "lshift rshift"):
        is_defined = has_kind(left, "iu") and has_kind(right, "iu")
    elif left == "bool":
        is_defined = right == left and is_among(name, "add mul and or xor eq ne lt le gt ge")
    else:
        is_defined = right == left and not (left == "float64" and is_among(name, "and or xor"))
    if not is_defined:
        refuse_operands(name, a, b)
    return operator_rule


def refuse_operands(name: str, a: Any, b: Any) -> None:
    refuse(
        "the operator `", operator_sign(name), "` does not take ", spelled_type(a), " and ", spelled_type(b)
    )


def dtype_of_result(name: str, dtype: str) -> str:
    return "bool" if is_among(name, "eq ne lt le gt ge") else "float64" if name == "truediv" else dtype


def array_binary(name: str, a: Any, b: Any) -> Any:
    if name == "matmul":
        return array_product(a, b)
    rule, dtype = rule_of_operator(name, a, b), operand_dtype(a)
    return elementwise(rule, name, dtype, dtype_of_result(name, dtype), as_operand(a), as_operand(b))


def array_in_place(name: str, a: Any, b: Any) -> Any:
    """Gives `a`, which is an array."""
    require_writable(a, "output array is read-only")
    if name == "matmul":
        product = array_product(a, b)
        if not is_kernel_array(product) or ndim_of(product) != ndim_of(a):
            refuse("`@=` would change the rank of ", spelled_type(a))
        last = ndim_of(a) - 1
        require(
            extent_along(product, last) == extent_along(a, last), "ValueError", "@= needs a square matrix"
        )
        assign_array(a, product)
        return a
    rule, dtype = rule_of_operator(name, a, b), dtype_of(a)
    if dtype_of_result(name, dtype) != dtype:
        refuse("`/=` would store floats in ", spelled_type(a))
    if is_kernel_array(b) and ndim_of(b) > ndim_of(a):
        refuse(spelled_type(b), " has too many dimensions to update ", spelled_type(a), " in place")
    update_array(new_operation(rule, name, dtype), a, as_operand(b))
    return a


def unary_rule(name: str, dtype: str, a: Any, _: None) -> Any:
    if dtype == "bool":
        return a if name == "abs" else not a
    return scalar_unary(name, dtype, a)


def array_unary(name: str, a: Any) -> Any:
    dtype = dtype_of(a)
    if (dtype == "bool" and is_among(name, "neg pos")) or (dtype == "float64" and name == "invert"):
        refuse("the operator `", operator_sign(name), "` does not take ", spelled_type(a))
    return elementwise(unary_rule, name, dtype, dtype, a, None)


def rounding_rule(how: str, dtype: str, x: float, _: None) -> Any:
    return rounded_raw(x, how, dtype)


def array_rounded(a: Any, how: str, dtype: str) -> Any:
    if dtype_of(a) != "float64":
        refuse("`", how, "` takes floats, and is given ", spelled_type(a))
    return elementwise(rounding_rule, how, dtype, dtype, a, None)
