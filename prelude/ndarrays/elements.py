"""The ufuncs that generated code computes itself, on numbers of one dtype. NumPy's loops do the rest."""

from typing import Any

from ..arithmetic import integer, is_finite
from ..constants import INFINITY
from ..primitives import (
    float_abs,
    float_divide,
    float_floor,
    float_negate,
    float_sqrt,
    shift_left,
    shift_right,
)
from .numbers import LOW_WORD, converted_number, rounded_to, wrapped
from .primitives import has_kind, is_among, item_size, wrapping_add, wrapping_multiply, wrapping_subtract
from .promotion import BITWISE, CLASSIFIERS, COMPARISONS, LOGICAL, SHIFTS


def is_native_ufunc(name: str, dtype: str) -> bool:
    # NumPy's product of complex arrays may be a fused multiply-add.
    if has_kind(dtype, "c"):
        return is_among(name, "add subtract")
    if dtype == "float16":
        return False
    if is_among(name, COMPARISONS) or is_among(name, BITWISE) or is_among(name, "add subtract multiply"):
        return True
    if dtype == "bool":
        return is_among(name, LOGICAL)
    if is_among(name, "negative positive absolute square"):
        return True
    if has_kind(dtype, "f"):
        return is_among(name, "divide sqrt fabs reciprocal floor ceil") or is_among(name, CLASSIFIERS)
    return is_among(name, "minimum maximum") or is_among(name, SHIFTS)


def compared_numbers(name: str, a: Any, b: Any) -> Any:
    if is_among(name, "less greater"):
        return a < b if name == "less" else a > b
    if is_among(name, "equal not_equal"):
        return a == b if name == "equal" else a != b
    return a <= b if name == "less_equal" else a >= b


def any_quotient(a: float, b: float) -> float:
    """The subtraction drops what is known of the sign, which a divisor of -0.0 would make untrue."""
    return float_divide(a, b) - 0.0


def float_result(name: str, a: float, b: float) -> float:
    """Rounding this to a float32 gives what computing in float32 does."""
    if is_among(name, "add subtract multiply"):
        return a + b if name == "add" else a - b if name == "subtract" else a * b
    if is_among(name, "divide reciprocal"):
        return any_quotient(a, b) if name == "divide" else any_quotient(1.0, a)
    if is_among(name, "square sqrt"):
        return a * a if name == "square" else float_sqrt(a)
    if is_among(name, "floor ceil"):
        return float_floor(a) if name == "floor" else float_negate(float_floor(float_negate(a)))
    return float_negate(a) if name == "negative" else a if name == "positive" else float_abs(a)


def bitwise_result(name: str, a: int, b: int) -> int:
    return a & b if name == "bitwise_and" else a | b if name == "bitwise_or" else a ^ b


def int_result(name: str, dtype: str, a: int, b: int) -> int:
    """Its low bits are right."""
    if is_among(name, "add subtract"):
        return wrapping_add(a, b) if name == "add" else wrapping_subtract(a, b)
    if is_among(name, "multiply square"):
        return wrapping_multiply(a, b if name == "multiply" else a)
    if is_among(name, BITWISE):
        return wrapping_subtract(-1, a) if name == "invert" else bitwise_result(name, a, b)
    if is_among(name, "minimum maximum"):
        return a if (a < b) == (name == "minimum") else b
    if is_among(name, SHIFTS):
        if 0 <= b < 8 * item_size(dtype):
            return wrapping_add(shift_left(a, b) & LOW_WORD if name == "left_shift" else shift_right(a, b), 0)
        return -1 if name == "right_shift" and a < 0 else 0
    return (
        wrapping_subtract(0, a)
        if name == "negative" or (name == "absolute" and a < 0)
        else wrapping_add(a, 0)
    )


def bool_result(name: str, a: bool, b: bool) -> Any:
    if is_among(name, "invert logical_not"):
        return not a
    if is_among(name, "multiply logical_and bitwise_and"):
        return integer(a) & integer(b) != 0
    return (
        integer(a) ^ integer(b) if is_among(name, "logical_xor bitwise_xor") else integer(a) | integer(b)
    ) != 0


def element_result(name: str, dtype: str, a: Any, b: Any) -> Any:
    if is_among(name, COMPARISONS):
        return compared_numbers(name, a, b)
    if has_kind(dtype, "iu"):
        return wrapped(int_result(name, dtype, a, b), dtype)
    if dtype == "bool":
        return bool_result(name, a, b)
    if has_kind(dtype, "c"):
        return converted_number(a + b if name == "add" else a - b, "complex128", dtype)
    if is_among(name, CLASSIFIERS):
        return a != a if name == "isnan" else float_abs(a) == INFINITY if name == "isinf" else is_finite(a)
    # Rounding the operands changes nothing, but shows LLVM that it may compute in float32.
    return rounded_to(float_result(name, rounded_to(a, dtype), rounded_to(b, dtype)), dtype)
