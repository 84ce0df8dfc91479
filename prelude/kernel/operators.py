"""The operators and builtins whose meaning differs from Python's."""

from typing import Any

from ..dialect.primitives import ask, refuse
from ..ndarrays.primitives import has_kind, is_among
from ..primitives import fallback, is_a, model, nothing, pack, tuple_at, with_members
from ..standalone.runtime import replaced_name
from .arrays.elementwise import array_cast
from .arrays.operators import array_binary, array_in_place, array_rounded, array_unary
from .arrays.views import is_kernel_array
from .forms import spelled_type
from .numbers import (
    COMPARISONS,
    cast_raw,
    has_operation,
    is_fixed_int,
    kernel_dtype,
    kernel_number,
    raw_number,
    rounded_raw,
    scalar_operation,
    scalar_unary,
)


def operator_sign(name: str) -> str:
    return ask("sign", name)


def unary_operator(name: str, a: Any) -> Any:
    if is_kernel_array(a):
        return array_unary(name, a)
    dtype = kernel_dtype(a)
    if dtype == "":
        return nothing()
    if (dtype == "float64" and name == "invert") or (dtype == "bool" and name == "neg"):
        refuse("the operator `", operator_sign(name), "` does not take ", spelled_type(a))
    return kernel_number(dtype, scalar_unary(name, dtype, raw_number(a)))


def binary_operator(name: str, is_in_place: bool, a: Any, b: Any) -> Any:
    if name == "mod" and is_a(a, "char str"):
        return a % plain_value(b) if is_kernel_array(b) or is_fixed_int(b) else nothing()
    if is_kernel_array(a) and is_in_place:
        return array_in_place(name, a, b)
    if is_kernel_array(a) or is_kernel_array(b):
        return array_binary(name, a, b)
    dtype, other = kernel_dtype(a), kernel_dtype(b)
    if dtype == "" or other == "":
        return nothing()
    if dtype == "float64" and other == "int32" and name == "pow":
        return scalar_operation(name, dtype, a, float(b))
    if dtype != other and not (is_among(name, "lshift rshift") and has_kind(other, "iu")):
        refuse(
            "the operator `", operator_sign(name), "` cannot mix ", spelled_type(a), " and ", spelled_type(b),
            "; convert one of them",
        )  # fmt: skip
    if not has_operation(name, dtype):
        refuse("the operator `", operator_sign(name), "` does not take ", spelled_type(a))
    result = scalar_operation(name, dtype, raw_number(a), raw_number(b))
    return result if name == "truediv" or is_among(name, COMPARISONS) else kernel_number(dtype, result)


@model("kernel.__operator__")
def kernel_operator(name: str, is_in_place: bool, a: Any, b: Any = ...) -> Any:
    return unary_operator(name, a) if is_a(b, "nothing") else binary_operator(name, is_in_place, a, b)


@model("kernel.__plain__")
def plain_value(value: Any) -> Any:
    return str(value) if is_kernel_array(value) else raw_number(value)


def cast_member(operands: Any, dtype: str) -> Any:
    value = tuple_at(operands, 0)
    if is_kernel_array(value):
        return array_cast(value, dtype)
    if kernel_dtype(value) != "":
        return kernel_number(dtype, cast_raw(raw_number(value), kernel_dtype(value), dtype))
    if dtype == "bool":
        return bool(value)
    if not is_a(value, "char str"):
        refuse(spelled_type(value), " cannot be converted to a number")
    return float(value) if dtype == "float64" else kernel_number(dtype, cast_raw(int(value), "int64", dtype))


@model("kernel.int32", "kernel.int64", "kernel.uint32", "kernel.uint64")
@model("kernel.builtins.int", "kernel.builtins.float", "kernel.builtins.bool")
def kernel_cast(value: Any = 0, /) -> Any:
    name = replaced_name()
    return with_members(
        cast_member, pack(value), "int32" if name == "int" else "float64" if name == "float" else name
    )


def rounded_member(operands: Any, how: str, dtype: str) -> Any:
    value = tuple_at(operands, 0)
    if is_kernel_array(value):
        return array_rounded(value, how, dtype)
    if not is_a(value, "float"):
        refuse("`", how, "` takes a float, and is given ", spelled_type(value))
    return kernel_number(dtype, rounded_raw(value, how, dtype))


@model("kernel.floor", "kernel.ceil")
def whole_int32(value: Any, /) -> Any:
    return with_members(rounded_member, pack(value), replaced_name(), "int32")


@model("kernel.round64", "kernel.floor64", "kernel.ceil64")
def whole_int64(value: Any, /) -> Any:
    name = replaced_name()
    how = "round" if name == "round64" else "floor" if name == "floor64" else "ceil"
    return with_members(rounded_member, pack(value), how, "int64")


@model("kernel.builtins.round")
def kernel_round(value: Any, places: Any = ..., /) -> Any:
    if is_a(places, "nothing"):
        return with_members(rounded_member, pack(value), "round", "int32")
    return round(value, places) if is_a(value, "float") else fallback()


def absolute_member(operands: Any) -> Any:
    result = unary_operator("abs", tuple_at(operands, 0))
    return abs(tuple_at(operands, 0)) if is_a(result, "nothing") else result


@model("kernel.builtins.abs")
def kernel_abs(value: Any, /) -> Any:
    return with_members(absolute_member, pack(value))


def arithmetic_of_members(operands: Any, name: str) -> Any:
    a, b = operands
    result = binary_operator(name, False, a, b)
    if is_a(result, "nothing"):
        refuse(
            "the operator `",
            operator_sign(name),
            "` does not take ",
            spelled_type(a),
            " and ",
            spelled_type(b),
        )
    return result


def kernel_arithmetic(name: str, a: Any, b: Any) -> Any:
    return with_members(arithmetic_of_members, pack(a, b), name)


@model("kernel.builtins.pow")
def kernel_pow(base: Any, exponent: Any, /) -> Any:
    return kernel_arithmetic("pow", base, exponent)


@model("kernel.builtins.divmod")
def kernel_divmod(a: Any, b: Any, /) -> Any:
    return kernel_arithmetic("floordiv", a, b), kernel_arithmetic("mod", a, b)


@model("kernel.builtins.sum")
def kernel_sum(iterable: Any, /, start: Any = ...) -> Any:
    items = iterable if is_a(iterable, "list") else list(iterable)
    total = start
    if is_a(start, "nothing"):
        dtype = ask("element dtype", items)
        total = kernel_number(dtype, 0.0 if dtype == "float64" else 0)
    for item in items:
        total = kernel_arithmetic("add", total, int(item) if is_a(item, "bool") else item)
    return total
