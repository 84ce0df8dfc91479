"""NumPy's scalars in a kernel. They give NumPy's results, and none of its warnings."""

from typing import Any

from ..arithmetic import integer, is_finite, real
from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.elements import any_quotient, compared_numbers, element_result
from ..ndarrays.numbers import converted_number, rounded_to, wrapped
from ..ndarrays.primitives import (
    dtype_meant,
    dtype_of,
    has_kind,
    is_among,
    is_constant_equal,
    operate,
    wrapping_add,
    wrapping_multiply,
)
from ..ndarrays.promotion import COMPARISONS, common_dtype, has_float_operand, loop_dtype, result_dtype
from ..ndarrays.scalars import (
    comes_from_numpy,
    is_numpy_integer,
    is_numpy_scalar,
    is_uncertain,
    new_scalar,
    number_of,
)
from ..primitives import (
    float_floor,
    floor_divide,
    is_a,
    model,
    modulo,
    pack,
    require,
    shift_right,
    tuple_at,
    tuple_length,
    with_members,
)
from ..runtime import c_copysign, c_fmod, c_pow
from ..standalone.runtime import replaced_name
from .operations import device_operation, require_within


def device_number(value: Any) -> Any:
    if not (is_a(value, NUMBERS) or is_numpy_scalar(value)):
        refuse("this takes a number")
    return number_of(value)


def device_index(value: Any) -> Any:
    if not (is_a(value, "bool int") or (is_numpy_scalar(value) and is_numpy_integer(value))):
        refuse("this takes an int, and may be given something else")
    return integer(number_of(value))


def settled_scalar(value: Any) -> Any:
    """Python's number, or a scalar that is sure to be NumPy's."""
    if not is_uncertain(value):
        return value
    return new_scalar(dtype_of(value), number_of(value)) if comes_from_numpy(value) else number_of(value)


def cast_for_device(value: Any, dtype: str) -> Any:
    """The number of `dtype(value)`, for a value that is settled and no union."""
    number = device_number(value)
    if dtype == "bool":
        return bool(number)
    if dtype == "float32" and is_numpy_scalar(value) and is_numpy_integer(value):
        width = "uint64" if dtype_of(value) == "uint64" else "int64"
        return device_operation("int_to_single", pack(width), "I:f", number)
    if is_numpy_scalar(value) and not (is_a(number, "float") and has_kind(dtype, "iu")):
        return converted_number(number, dtype_of(value), dtype)
    if has_kind(dtype, "f"):
        return rounded_to(real(number), dtype)
    if is_numpy_scalar(value):
        # NumPy leaves to the processor what a float that is out of range becomes.
        return wrapped(whole_word(number), dtype) if is_finite(number) else 0
    whole = whole_word(number) if is_a(number, "float") and dtype == "uint64" else int(number)
    require_within(whole, dtype, "OverflowError", "a Python integer is out of bounds for the dtype")
    return whole


def whole_word(x: float) -> int:
    """`int(x)`, which may need all of an unsigned word."""
    return (int(x - 2.0**63) & (2**63 - 1)) + 2**63 if 2.0**63 <= x < 2.0**64 else wrapping_add(int(x), 0)


def cast_scalar_member(operands: Any, dtype: str) -> Any:
    return new_scalar(dtype, cast_for_device(operands[0], dtype))


@model("gpu.numpy.bool", "gpu.numpy.bool_", "gpu.numpy.float32", "gpu.numpy.float64", "gpu.numpy.intp")
@model("gpu.numpy.int8", "gpu.numpy.int16", "gpu.numpy.int32", "gpu.numpy.int64")
@model("gpu.numpy.uint8", "gpu.numpy.uint16", "gpu.numpy.uint32", "gpu.numpy.uint64")
def device_scalar_type(value: Any = 0, /) -> Any:
    return with_members(cast_scalar_member, pack(settled_scalar(value)), dtype_meant(replaced_name()))


def wrapped_power(base: int, exponent: int) -> int:
    require(exponent >= 0, "ValueError", "Integers to negative integer powers are not allowed.")
    if is_constant_equal(exponent, 2):
        return wrapping_multiply(base, base)
    result = 1
    while exponent > 0:
        if exponent & 1:
            result = wrapping_multiply(result, base)
        base, exponent = wrapping_multiply(base, base), shift_right(exponent, 1)
    return result


def rounded_division(name: str, dtype: str, a: float, b: float) -> float:
    """Python's `//` or `%`, with each step rounded to the dtype. `b` is not zero."""
    rest = c_fmod(a, b)
    is_short = rest != 0.0 and (b < 0.0) != (rest < 0.0)
    if name == "remainder":
        return rest + b if is_short else rest if rest != 0.0 else c_copysign(0.0, b)
    quotient = rounded_to(any_quotient(rounded_to(a - rest, dtype), b), dtype)
    quotient = rounded_to(quotient - 1.0, dtype) if is_short else quotient
    if quotient == 0.0:
        return c_copysign(0.0, any_quotient(a, b))
    whole = float_floor(quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


def scalar_division(name: str, dtype: str, a: Any, b: Any) -> Any:
    if not has_kind(dtype, "f"):
        return 0 if b == 0 else wrapped(floor_divide(a, b) if name == "floor_divide" else modulo(a, b), dtype)
    if b == 0.0:
        return any_quotient(a, b) if name == "floor_divide" else c_fmod(a, b)
    return rounded_to(rounded_division(name, dtype, a, b), dtype)


def scalar_result(name: str, dtype: str, a: Any, b: Any) -> Any:
    if is_among(name, "floor_divide remainder"):
        return scalar_division(name, dtype, a, b)
    if name != "power":
        return element_result(name, dtype, a, b)
    return rounded_to(c_pow(a, b), dtype) if has_kind(dtype, "f") else wrapped(wrapped_power(a, b), dtype)


def is_certainly(dtype: str, value: Any) -> bool:
    return is_numpy_scalar(value) and not is_uncertain(value) and dtype_of(value) == dtype


def is_indifferent(name: str, value: Any, other: Any) -> bool:
    """A constant: the number is the same whether or not the uncertain value is NumPy's."""
    if is_certainly(dtype_of(value), other):
        return dtype_of(value) != "bool"
    if dtype_of(value) != "float64" or not is_among(name, "add subtract multiply negative absolute"):
        return False
    return not is_numpy_scalar(other) or dtype_of(other) == "float64"


def operand_of_scalar_operator(value: Any, dtype: str) -> Any:
    return cast_for_device(number_of(value) if is_uncertain(value) else value, dtype)


def is_either_numpys(a: Any, b: Any) -> Any:
    if not is_numpy_scalar(a) or (is_numpy_scalar(b) and not is_uncertain(b)):
        return comes_from_numpy(b)
    if not is_numpy_scalar(b) or not is_uncertain(a):
        return comes_from_numpy(a)
    return integer(comes_from_numpy(a)) | integer(comes_from_numpy(b)) != 0


def device_scalar_result(name: str, operands: Any) -> Any:
    a, b = tuple_at(operands, 0), tuple_at(operands, tuple_length(operands) - 1)
    if is_among(name, COMPARISONS) and not has_float_operand(operands, 0):
        return new_scalar("bool", compared_numbers(name, integer(number_of(a)), integer(number_of(b))))
    dtype = loop_dtype(name, operands)
    if dtype == "" and common_dtype(operands) == "bool" and not is_among(name, "subtract negative positive"):
        dtype = "int8"
    if dtype == "":
        refuse("NumPy's `", name, "` does not take ", common_dtype(operands))
    x, y = operand_of_scalar_operator(a, dtype), operand_of_scalar_operator(b, dtype)
    return new_scalar(result_dtype(name, dtype), scalar_result(name, dtype, x, y), is_either_numpys(a, b))


@model("numpy.__operator__", "numpy.__in_place__")
def device_scalar_operator(name: str, operator: int, *operands: Any) -> Any:
    a, b = tuple_at(operands, 0), tuple_at(operands, tuple_length(operands) - 1)
    device_number(a)
    device_number(b)
    if (is_uncertain(a) and not is_indifferent(name, a, b)) or (
        is_uncertain(b) and not is_indifferent(name, b, a)
    ):
        if tuple_length(operands) == 1:
            return operate(operator, settled_scalar(a))
        return operate(operator, settled_scalar(a), settled_scalar(b))
    return device_scalar_result(name, operands)


def absolute_on_device(operands: Any) -> Any:
    return device_scalar_result("absolute", operands) if is_numpy_scalar(operands[0]) else abs(operands[0])


@model("gpu.builtins.abs")
def device_abs(value: Any, /) -> Any:
    return with_members(absolute_on_device, pack(settled_scalar(value)))


def exact_ufunc_member(operands: Any, name: str) -> Any:
    dtype = loop_dtype(name, operands)
    if not is_among(dtype, "float32 float64"):
        refuse("a GPU kernel can give `numpy.", name, "` only a float32 or a float64")
    number = cast_for_device(operands[0], dtype)
    return new_scalar(result_dtype(name, dtype), element_result(name, dtype, number, number))


@model("gpu.numpy.sqrt", "gpu.numpy.fabs", "gpu.numpy.floor", "gpu.numpy.ceil")
@model("gpu.numpy.isnan", "gpu.numpy.isinf", "gpu.numpy.isfinite")
def device_ufunc(value: Any, /) -> Any:
    """Those whose results do not depend on which of its loops NumPy picks."""
    device_number(value)
    return with_members(exact_ufunc_member, pack(settled_scalar(value)), replaced_name())
