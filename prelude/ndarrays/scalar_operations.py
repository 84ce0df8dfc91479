"""Operators and ufuncs on scalars. Whatever would warn or raise is left to NumPy."""

from typing import Any

from ..arithmetic import floor_divide_floats, integer, is_finite, modulo_floats
from ..complex_numbers import is_complex
from ..library_runtime import c_hypot
from ..powers import real_power
from ..primitives import (
    bool_to_int,
    fallback,
    fields,
    floor_divide,
    is_a,
    is_constant,
    modulo,
    pack,
    probe,
    rarely,
    shift_right,
    tuple_at,
    tuple_length,
)
from .elements import bitwise_result, compared_numbers, element_result, is_native_ufunc
from .numbers import converted_number, highest_int, lowest_int, weak_fits, weak_number
from .primitives import (
    dtype_of,
    has_constant_size,
    has_kind,
    is_among,
    item_size,
    operate,
    type_number,
    watch,
)
from .promotion import BITWISE, COMPARISONS, SHIFTS, loop_dtype, result_dtype
from .runtime import apply_ufunc, numpy_warn
from .scalars import comes_from_numpy, is_numpy_scalar, is_uncertain, new_scalar, number_of, scalar_by_numpy

ARITHMETIC = "add subtract multiply divide"
INT_OPERATORS = "add subtract multiply floor_divide remainder bitwise_and bitwise_or bitwise_xor right_shift"


def operand_fits(value: Any, dtype: str) -> bool:
    if is_uncertain(value) and has_kind(dtype, "iu"):
        return weak_fits(number_of(value), dtype)
    return is_numpy_scalar(value) or weak_fits(value, dtype)


def operand_number(value: Any, dtype: str) -> Any:
    if is_numpy_scalar(value):
        return converted_number(number_of(value), dtype_of(value), dtype)
    return weak_number(value, dtype)


def either_flag(a: bool, b: bool) -> bool:
    if is_constant(a) or is_constant(b):
        return (a or b) if is_constant(a) else (b or a)
    return bool_to_int(a) | bool_to_int(b) != 0


def type_code(value: Any) -> int:
    """As `hasten_numpy_warn` takes it."""
    if is_numpy_scalar(value):
        return (type_number(dtype_of(value)) + 1) * bool_to_int(comes_from_numpy(value))
    return 0 if is_a(value, "float") else -1


def is_like_python(name: str, dtype: str, value: Any) -> bool:
    """True if the operation gives the same number whether or not an uncertain scalar is NumPy's."""
    if dtype == "float64":
        if is_numpy_scalar(value) and dtype_of(value) != dtype:
            return has_kind(dtype_of(value), "biu") and not is_uncertain(value)
        return (
            is_among(name, ARITHMETIC) or is_among(name, COMPARISONS) or is_among(name, "negative absolute")
        )
    if not has_kind(dtype, "iu") or (is_numpy_scalar(value) and dtype_of(value) != dtype):
        return False
    return is_among(name, INT_OPERATORS) or is_among(name, COMPARISONS)


def exact_int_result(name: str, a: int, b: int) -> int:
    if is_among(name, "add subtract multiply"):
        return a + b if name == "add" else a - b if name == "subtract" else a * b
    if is_among(name, "floor_divide remainder"):
        return floor_divide(a, b) if name == "floor_divide" else modulo(a, b)
    if is_among(name, "negative absolute power"):
        return 0 - a if name == "negative" else abs(a) if name == "absolute" else a * a
    return shift_right(a, b) if name == "right_shift" else bitwise_result(name, a, b)


def int_operator(name: str, dtype: str, a: Any, b: Any, flag: bool) -> Any:
    x, y = integer(number_of(a)), integer(number_of(b))
    if is_among(name, COMPARISONS):
        return new_scalar("bool", compared_numbers(name, x, y), flag)
    if rarely(not weak_fits(x, dtype)) or rarely(not weak_fits(y, dtype)):
        return scalar_by_numpy(dtype, flag)
    if is_among(name, "left_shift invert positive"):
        return new_scalar(dtype, element_result(name, dtype, x, y))
    if name == "power" and not (is_constant(y) and y == 2):
        return scalar_by_numpy(dtype)
    if is_among(name, "floor_divide remainder") and rarely(y == 0):
        return scalar_by_numpy(dtype, flag)
    if is_among(name, SHIFTS) and (rarely(y < 0) or rarely(y >= 8 * item_size(dtype))):
        return scalar_by_numpy(dtype, flag)
    result = exact_int_result(name, x, y)
    if rarely(result < lowest_int(dtype)) or rarely(result > highest_int(dtype)):
        return scalar_by_numpy(dtype, flag)
    return new_scalar(dtype, result, flag)


def is_harmless(name: str, operand: Any) -> bool:
    """True for a constant with which no float32 or float64 overflows, and infinity does not become NaN."""
    if name == "multiply":
        return has_constant_size(operand, 1e-30, 1)
    return has_constant_size(operand, 1, 1e30) if name == "divide" else has_constant_size(operand, 0, 1e30)


def float_operator(name: str, dtype: str, a: Any, b: Any, flag: bool) -> Any:
    output = result_dtype(name, dtype)
    if rarely(not operand_fits(a, dtype)) or rarely(not operand_fits(b, dtype)):
        return scalar_by_numpy(output, flag)
    x, y = operand_number(a, dtype), operand_number(b, dtype)
    if name == "divide" and not (is_constant(flag) and flag) and rarely(y == 0.0):
        return scalar_by_numpy(dtype, flag)
    if is_among(name, "floor_divide remainder power"):
        if dtype != "float64" or not (is_plain_double(a) and is_plain_double(b)):
            return scalar_by_numpy(dtype)
        if name == "power":
            return new_scalar(dtype, real_power(x, y))
        if rarely(y == 0.0):
            return scalar_by_numpy(dtype)
        result = floor_divide_floats(x, y) if name == "floor_divide" else modulo_floats(x, y)
        return scalar_by_numpy(dtype) if rarely(not is_finite(result)) else new_scalar(dtype, result)
    result = element_result(name, dtype, x, y)
    if is_among(name, ARITHMETIC) and not (
        is_harmless(name, b) or (name != "divide" and is_harmless(name, a))
    ):
        symbol = "+" if name == "add" else "-" if name == "subtract" else "*" if name == "multiply" else "/"
        watch(numpy_warn, 1 if name == "divide" else 3, result, x, y, symbol, type_code(a), type_code(b))
    return new_scalar(output, result, flag)


def is_plain_double(value: Any) -> bool:
    return not is_numpy_scalar(value) or dtype_of(value) == "float64"


def complex_operator(name: str, a: Any, b: Any) -> Any:
    output = result_dtype(name, "complex128")
    if rarely(not operand_fits(a, "complex128")) or rarely(not operand_fits(b, "complex128")):
        return scalar_by_numpy(output)
    x, y = operand_number(a, "complex128"), operand_number(b, "complex128")
    if name == "absolute":
        size = c_hypot(x.real, x.imag)
        return scalar_by_numpy(output) if rarely(not is_finite(size)) else new_scalar(output, size)
    (p, q), (r, s) = fields(x), fields(y)
    z = complex(p * r - q * s, p * s + q * r) if name == "multiply" else x + y if name == "add" else x - y
    return scalar_by_numpy(output) if rarely(not is_finite(z.real + z.imag)) else new_scalar(output, z)


def is_scalar_product(a: Any, b: Any) -> bool:
    """Two scalars that both need converting are multiplied as arrays are."""
    return (is_numpy_scalar(a) and dtype_of(a) == "complex128") or (
        is_numpy_scalar(b) and dtype_of(b) == "complex128"
    )


def scalar_operator(name: str, operator: int, operands: Any) -> Any:
    a, b = tuple_at(operands, 0), tuple_at(operands, tuple_length(operands) - 1)
    dtype = loop_dtype(name, operands)
    is_mixed = is_uncertain(a) or is_uncertain(b)
    if is_mixed and (dtype == "" or not (is_like_python(name, dtype, a) and is_like_python(name, dtype, b))):
        a, b = probe(a, "bool int float"), probe(b, "bool int float")
        if tuple_length(operands) == 2:
            return operate(operator, a, b)
        return abs(a) if name == "absolute" else operate(operator, a)
    # A complex on the left takes a float64 for a float of Python's.
    if dtype == "" or (is_complex(a) and is_numpy_scalar(b) and dtype_of(b) == "float64"):
        return fallback()
    flag = either_flag(comes_from_numpy(a), comes_from_numpy(b))
    if has_kind(dtype, "iu"):
        return int_operator(name, dtype, a, b, flag)
    if is_among(dtype, "float32 float64"):
        return float_operator(name, dtype, a, b, flag)
    if dtype == "bool" and (is_among(name, BITWISE) or is_among(name, COMPARISONS)):
        return new_scalar(dtype, element_result(name, dtype, number_of(a), number_of(b)))
    if dtype == "complex128" and is_among(name, "add subtract multiply absolute") and is_scalar_product(a, b):
        return complex_operator(name, a, b)
    return scalar_by_numpy(result_dtype(name, dtype))


def scalar_ufunc(name: str, operands: Any) -> Any:
    a, b = tuple_at(operands, 0), tuple_at(operands, tuple_length(operands) - 1)
    dtype = loop_dtype(name, operands)
    # An int that no dtype holds makes an array of objects.
    if dtype == "" or rarely(not operand_fits(a, dtype)) or rarely(not operand_fits(b, dtype)):
        return fallback()
    output = result_dtype(name, dtype)
    x, y = operand_number(a, dtype), operand_number(b, dtype)
    is_float = is_among(dtype, "float32 float64")
    if is_native_ufunc(name, dtype) and not has_kind(dtype, "c"):
        result = element_result(name, dtype, x, y)
    elif is_float and name != "power":
        result = apply_ufunc(name, type_number(dtype), x, y)
    else:
        return scalar_by_numpy(output)
    if (
        is_float
        and output == dtype
        and not is_among(name, "negative absolute fabs floor ceil minimum maximum")
    ):
        code = type_number(dtype) + 1
        watch(numpy_warn, 1 if name == "sqrt" else 0, result, x, y, name, code, code)
    return new_scalar(output, result)


def scalar_absolute(value: Any) -> Any:
    return scalar_operator("absolute", 0, pack(value))
