"""A kernel's numbers. An int32 is a plain int, and the other widths are records of one.

A *raw* is the bool, int or float that either holds.
"""

from typing import Any

from ..hashing import int_hash
from ..ndarrays.primitives import (
    dtype_of,
    has_kind,
    is_among,
    item_size,
    typed_record,
    wrapping_add,
    wrapping_multiply,
    wrapping_subtract,
)
from ..primitives import (
    bool_to_int,
    boxed,
    confine,
    fields,
    float_abs,
    float_divide,
    float_floor,
    float_negate,
    floor_divide,
    int_to_float,
    is_a,
    is_builtin,
    is_record,
    model,
    modulo,
    outline,
    pack,
    rarely,
    require,
    shift_left,
    shift_right,
)
from ..runtime import c_pow
from .runtime import truncate_float

COMPARISONS = "eq ne lt le gt ge"


def is_fixed_int(value: Any) -> bool:
    return is_record(value, "fixed int")


def kernel_dtype(value: Any) -> str:
    """Empty for what is no number."""
    if is_fixed_int(value):
        return dtype_of(value)
    return (
        "int32"
        if is_a(value, "int")
        else "float64"
        if is_a(value, "float")
        else "bool"
        if is_a(value, "bool")
        else ""
    )


def raw_number(value: Any) -> Any:
    return fields(value)[0] if is_fixed_int(value) else value


def kernel_number(dtype: str, raw: Any) -> Any:
    return typed_record("fixed int", pack(dtype), raw) if is_among(dtype, "int64 uint32 uint64") else raw


def dtype_named(cls: Any) -> str:
    if is_builtin(cls, "kernel.int32") or is_builtin(cls, "builtins.int"):
        return "int32"
    if is_builtin(cls, "kernel.int64") or is_builtin(cls, "kernel.uint64"):
        return "int64" if is_builtin(cls, "kernel.int64") else "uint64"
    if is_builtin(cls, "builtins.float") or is_builtin(cls, "builtins.bool"):
        return "float64" if is_builtin(cls, "builtins.float") else "bool"
    return "uint32" if is_builtin(cls, "kernel.uint32") else ""


def wrapped_raw(n: int, dtype: str) -> int:
    """Unless it is a constant, it gets the dtype's whole range, so that a loop's types settle at once."""
    word = wrapping_add(n, 0)
    if dtype == "int64":
        return word
    if dtype == "int32":
        return ((wrapping_add(word, 0) & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000
    return word & (0xFFFFFFFF if dtype == "uint32" else 0xFFFFFFFFFFFFFFFF)


def whole_raw(x: float, dtype: str) -> int:
    if dtype == "uint64" and rarely(x >= 2.0**63):
        return wrapped_raw(truncate_float(x - 2.0**63) + 2**63, dtype)
    return wrapped_raw(truncate_float(x), dtype)


def cast_raw(raw: Any, source: str, target: str) -> Any:
    if target == "bool":
        return bool(raw)
    if source == "float64":
        return raw if target == "float64" else whole_raw(raw, target)
    n = bool_to_int(raw) if source == "bool" else raw
    return int_to_float(n) if target == "float64" else wrapped_raw(n, target)


def rounded_raw(x: float, how: str, dtype: str) -> int:
    if how == "floor":
        return whole_raw(float_floor(x), dtype)
    if how == "ceil":
        return whole_raw(float_negate(float_floor(float_negate(x))), dtype)
    # Just under a half, so that the sum cannot round up to the next whole number.
    return whole_raw(x + (-0.49999999999999994 if x < 0.0 else 0.49999999999999994), dtype)


@outline
def wrapping_power(base: int, exponent: int) -> int:
    result = 1
    while exponent != 0:
        if exponent & 1:
            result = wrapping_multiply(result, base)
        base = wrapping_multiply(base, base)
        exponent = shift_right(exponent, 1)
    return result


def shifted(name: str, dtype: str, a: int, count: int) -> int:
    if rarely(count < 0) or rarely(count >= 8 * item_size(dtype)):
        return -1 if name == "rshift" and a < 0 else 0
    count = confine(count, 0, 63)
    if name == "lshift":
        return wrapping_multiply(a, wrapping_add(shift_left(1, count), 0))
    return shift_right(a, count)


def compared(name: str, a: Any, b: Any) -> Any:
    if name == "eq" or name == "ne":
        return a == b if name == "eq" else a != b
    if name == "lt" or name == "le":
        return a < b if name == "lt" else a <= b
    return a > b if name == "gt" else a >= b


def float_operation(name: str, a: float, b: float) -> float:
    if name == "add" or name == "sub":
        return a + b if name == "add" else a - b
    if name == "mul" or name == "truediv":
        return a * b if name == "mul" else a / b
    return c_pow(a, b) if name == "pow" else a // b if name == "floordiv" else a % b


def int_operation(name: str, dtype: str, a: int, b: int) -> int:
    """Only the dtype's bits of the result are right."""
    if name == "add" or name == "sub":
        return wrapping_add(a, b) if name == "add" else wrapping_subtract(a, b)
    if name == "mul":
        return wrapping_multiply(a, b)
    if name == "lshift" or name == "rshift":
        return shifted(name, dtype, a, b)
    if name == "pow":
        require(b >= 0, "ValueError", "an integer cannot be raised to a negative power")
        return wrapping_power(wrapping_add(a, 0), confine(b, 0, 2**64 - 1))
    if name == "floordiv" or name == "mod":
        require(b != 0, "ZeroDivisionError", "integer division or modulo by zero")
        return floor_divide(a, b) if name == "floordiv" else modulo(a, b)
    return a & b if name == "and" else a | b if name == "or" else a ^ b


def has_operation(name: str, dtype: str) -> bool:
    if dtype == "bool":
        return is_among(name, "eq ne and or xor")
    return name != "matmul" and (dtype != "float64" or not is_among(name, "lshift rshift and or xor"))


def scalar_operation(name: str, dtype: str, a: Any, b: Any) -> Any:
    if is_among(name, COMPARISONS):
        return compared(name, a, b)
    if dtype == "float64":
        return float_operation(name, a, b)
    if dtype == "bool":
        return a & b if name == "and" else a | b if name == "or" else a ^ b
    if name == "truediv":
        require(b != 0, "ZeroDivisionError", "division by zero")
        return float_divide(int_to_float(a), int_to_float(b))
    return wrapped_raw(int_operation(name, dtype, a, b), dtype)


def scalar_unary(name: str, dtype: str, a: Any) -> Any:
    if name == "pos" or (name == "abs" and has_kind(dtype, "bu")):
        return a
    if dtype == "float64":
        return float_abs(a) if name == "abs" else float_negate(a)
    if dtype == "bool":
        return not a
    if name == "abs" and a >= 0:
        return a
    return wrapped_raw(wrapping_subtract(-1 if name == "invert" else 0, a), dtype)


# ---- For the containers, which compare, hash and show what they hold.


@model("fixed int.__copy__")
def fixed_int_object(number: Any, _deep: bool) -> Any:
    return boxed(raw_number(number))


@model("fixed int.__repr__")
def fixed_int_text(number: Any) -> str:
    return str(raw_number(number))


@model("fixed int.__bool__")
def fixed_int_is_true(number: Any) -> bool:
    return bool(raw_number(number))


@model("fixed int.__hash__")
def fixed_int_hash(number: Any) -> int:
    return int_hash(raw_number(number))


@model("fixed int.__eq__")
def fixed_int_eq(a: Any, b: Any) -> Any:
    return raw_number(a) == raw_number(b)


@model("fixed int.__ne__")
def fixed_int_ne(a: Any, b: Any) -> Any:
    return raw_number(a) != raw_number(b)


@model("fixed int.__lt__")
def fixed_int_lt(a: Any, b: Any) -> Any:
    return raw_number(a) < raw_number(b)


@model("fixed int.__le__")
def fixed_int_le(a: Any, b: Any) -> Any:
    return raw_number(a) <= raw_number(b)


@model("fixed int.__gt__")
def fixed_int_gt(a: Any, b: Any) -> Any:
    return raw_number(a) > raw_number(b)


@model("fixed int.__ge__")
def fixed_int_ge(a: Any, b: Any) -> Any:
    return raw_number(a) >= raw_number(b)
