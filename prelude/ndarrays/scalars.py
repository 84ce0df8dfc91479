"""NumPy's scalars: records of a number and a flag.

Where the flag is false, the record stands for Python's own number. That lets `total = 0.0` and
`total += a[i]` share a register: see `absorbed` in src/specialize/numpy.cpp.
"""

from typing import Any

from ..arithmetic import integer, real
from ..complex_numbers import is_complex, new_complex, parts_of
from ..constants import NUMBERS
from ..primitives import (
    apply,
    boxed,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_abs,
    is_a,
    is_constant,
    is_record,
    model,
    pack,
    rarely,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
    with_members,
)
from .numbers import (
    component_dtype,
    converted_number,
    highest_int,
    is_native_cast,
    largest_float,
    load_element,
    lowest_int,
    weak_fits,
    weak_number,
)
from .primitives import (
    dtype_meant,
    dtype_of,
    has_kind,
    item_size,
    modelled_builtin,
    modelled_name,
    type_number,
    typed_record,
    wrapping_add,
)
from .runtime import box_numpy_float, box_numpy_int, dtype_object, is_scalar_object, scalar_data


def new_scalar(dtype: str, number: Any, is_from_numpy: bool = True) -> Any:
    return typed_record("numpy scalar", pack(dtype), number, is_from_numpy)


def is_numpy_scalar(value: Any) -> bool:
    return is_record(value, "numpy scalar")


def is_numpy_integer(scalar: Any) -> bool:
    return has_kind(dtype_of(scalar), "iu")


def is_python_number(value: Any) -> bool:
    return is_a(value, NUMBERS) or is_complex(value)


def is_any_scalar(value: Any) -> bool:
    return is_python_number(value) or is_numpy_scalar(value)


def number_of(value: Any) -> Any:
    return fields(value)[0] if is_numpy_scalar(value) else value


def comes_from_numpy(value: Any) -> Any:
    return fields(value)[1] if is_numpy_scalar(value) else False


def is_uncertain(value: Any) -> bool:
    """True if it may stand for Python's number. The answer is a constant."""
    return is_numpy_scalar(value) and not (is_constant(fields(value)[1]) and fields(value)[1])


@model("numpy scalar.__copy__")
def scalar_to_object(scalar: Any) -> Any:
    number, is_from_numpy = fields(scalar)
    dtype = dtype_of(scalar)
    if not is_from_numpy:
        return boxed(number)
    if has_kind(dtype, "biu"):
        return box_numpy_int(type_number(dtype), wrapping_add(integer(number), 0))
    re, im = parts_of(number)
    return box_numpy_float(type_number(dtype), re, im)


def scalar_from_object(result: Any, dtype: str) -> Any:
    return new_scalar(dtype, load_element(dtype, 0, result, scalar_data(result, type_number(dtype)), 0))


@model("numpy scalar.__unbox__")
def scalar_from_global(value: Any, sample: Any, is_sure: bool) -> Any:
    if not is_sure and rarely(not is_scalar_object(value, type_number(dtype_of(sample)))):
        return value
    return scalar_from_object(value, dtype_of(sample))


def scalar_by_numpy(dtype: str, is_from_numpy: bool = True) -> Any:
    """`fallback()`, where the result is sure to have this dtype, or with the flag to be Python's like it."""
    result = fallback_on_deep_copies()
    if (is_constant(is_from_numpy) and is_from_numpy) or is_scalar_object(result, type_number(dtype)):
        return scalar_from_object(result, dtype)
    return new_scalar(
        dtype, trust(result, "bool" if dtype == "bool" else "float" if has_kind(dtype, "f") else "int"), False
    )


def new_dtype(dtype: str) -> Any:
    return typed_record("numpy dtype", pack(dtype))


@model("numpy dtype.__copy__")
def dtype_to_object(dtype: Any) -> Any:
    return dtype_object(type_number(dtype_of(dtype)))


@model("numpy dtype.__unbox__")
def dtype_from_global(value: Any, sample: Any, is_sure: bool) -> Any:
    return sample if is_sure else value


@model("numpy.dtype")
def numpy_dtype(dtype: Any, /) -> Any:
    return fallback() if dtype_meant(dtype) == "" else new_dtype(dtype_meant(dtype))


@model("numpy scalar.__bool__")
def scalar_is_true(scalar: Any) -> bool:
    return bool(number_of(scalar))


@model("numpy scalar.item")
def scalar_item(scalar: Any, /) -> Any:
    if rarely(not comes_from_numpy(scalar)):
        fallback()
    return number_of(scalar)


@model("numpy scalar.__getattr__")
def scalar_attribute(scalar: Any, name: str) -> Any:
    dtype = dtype_of(scalar)
    if is_uncertain(scalar):
        return fallback()
    if has_kind(dtype, "c") and (name == "real" or name == "imag"):
        return new_scalar(component_dtype(dtype), fields(number_of(scalar))[0 if name == "real" else 1])
    return new_dtype(dtype) if name == "dtype" else fallback()


def cast_scalar(operands: Any, dtype: str) -> Any:
    value = tuple_at(operands, 0)
    if not is_any_scalar(value):
        return fallback()
    number = number_of(value)
    if has_kind(dtype, "iu") and is_a(number, "float") and not rarely(not float_abs(number) < 2.0**62):
        number = int(number)
        if not rarely(number < lowest_int(dtype)) and not rarely(number > highest_int(dtype)):
            return new_scalar(dtype, number)
    elif is_numpy_scalar(value):
        if has_kind(dtype, "iu") and has_kind(dtype_of(value), "iu") and rarely(not weak_fits(number, dtype)):
            return scalar_by_numpy(dtype)
        if is_native_cast(dtype_of(value), dtype) and not rarely(may_overflow(number, dtype)):
            return new_scalar(dtype, converted_number(number, dtype_of(value), dtype))
    elif holds_kind_of(number, dtype) and not rarely(not weak_fits(number, dtype)):
        return new_scalar(dtype, weak_number(number, dtype))
    return scalar_by_numpy(dtype)


def holds_kind_of(number: Any, dtype: str) -> bool:
    if is_a(number, "bool int") or has_kind(dtype, "bc"):
        return True
    return is_a(number, "float") and has_kind(dtype, "f")


def may_overflow(number: Any, dtype: str) -> bool:
    """For a cast to a narrow float."""
    part = component_dtype(dtype)
    if not has_kind(part, "f") or item_size(part) == 8:
        return False
    re, im = parts_of(number)
    return float_abs(re) > largest_float(part) or float_abs(im) > largest_float(part)


@model("numpy.bool", "numpy.bool_", "numpy.int8", "numpy.int16", "numpy.int32", "numpy.int64", "numpy.int_")
@model("numpy.intp", "numpy.uint8", "numpy.uint16", "numpy.uint32", "numpy.uint64", "numpy.float16")
@model("numpy.float32", "numpy.float64", "numpy.double", "numpy.complex64", "numpy.complex128")
def scalar_type(value: Any, /) -> Any:
    return with_members(cast_scalar, pack(value), dtype_meant(modelled_name()))


@model("numpy.pi.__value__")
def numpy_pi() -> float:
    return 3.141592653589793


@model("numpy.e.__value__")
def numpy_e() -> float:
    return 2.718281828459045


@model("numpy.inf.__value__")
def numpy_inf() -> float:
    return 1e999


@model("numpy.newaxis.__value__")
def numpy_newaxis() -> None:
    return None


# ---- Python's functions of numbers


def plain_reals(values: Any, start: int) -> Any:
    if start == tuple_length(values):
        return pack()
    value = tuple_at(values, start)
    if is_numpy_scalar(value) and not has_kind(dtype_of(value), "c"):
        value = number_of(value) if not comes_from_numpy(value) else real(number_of(value))
    elif is_a(value, "object"):
        value = boxed(value)
    return tuple_join(pack(value), plain_reals(values, start + 1))


@model("math.sqrt.__numpy__", "math.exp.__numpy__", "math.log.__numpy__", "math.log2.__numpy__")
@model("math.log10.__numpy__", "math.log1p.__numpy__", "math.expm1.__numpy__", "math.pow.__numpy__")
@model("math.sin.__numpy__", "math.cos.__numpy__", "math.tan.__numpy__", "math.asin.__numpy__")
@model("math.acos.__numpy__", "math.atan.__numpy__", "math.atan2.__numpy__", "math.sinh.__numpy__")
@model("math.cosh.__numpy__", "math.tanh.__numpy__", "math.erf.__numpy__", "math.erfc.__numpy__")
@model("math.fabs.__numpy__", "math.hypot.__numpy__", "math.copysign.__numpy__", "math.fmod.__numpy__")
@model("math.isnan.__numpy__", "math.isinf.__numpy__", "math.isfinite.__numpy__", "builtins.float.__numpy__")
def function_of_reals(*arguments: Any) -> Any:
    return apply(modelled_builtin(), plain_reals(arguments, 0))


@model("builtins.int.__numpy__")
def int_of_scalar(value: Any, /) -> Any:
    if is_numpy_scalar(value) and has_kind(dtype_of(value), "c"):
        return trust(fallback(), "int")
    if is_a(value, "object") and not is_numpy_scalar(value):
        return trust(fallback_on_deep_copies(), "int")
    return int(number_of(value))


@model("math.floor.__numpy__", "math.ceil.__numpy__", "math.trunc.__numpy__", "builtins.round.__numpy__")
def whole_of_scalar(value: Any, /) -> Any:
    if is_a(value, "object") and not (is_numpy_scalar(value) and dtype_of(value) == "float64"):
        return fallback()
    return modelled_builtin()(number_of(value))


@model("builtins.complex.__numpy__")
def complex_of_scalars(re: Any, im: Any, /) -> Any:
    re, im = plain_reals(pack(re, im), 0)
    return new_complex(real(re), real(im)) if is_a(re, NUMBERS) and is_a(im, NUMBERS) else fallback()
