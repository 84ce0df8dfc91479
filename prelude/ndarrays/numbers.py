"""The number of an element: a bool, int, float or complex that has a value of its dtype."""

from typing import Any

from ..arithmetic import integer, is_finite, real
from ..complex_numbers import is_complex, new_complex, parts_of
from ..constants import EXACT
from ..library_runtime import round_to_single
from ..primitives import fields, float_abs, is_a, shift_left
from .primitives import has_kind, item_size, load_number, store_number, wrapping_add, wrapping_multiply
from .runtime import float_to_half, half_to_float, int_to_single

LOW_WORD = 2**64 - 1


def lowest_int(dtype: str) -> int:
    return 0 if has_kind(dtype, "u") else 0 - shift_left(1, 8 * item_size(dtype) - 1)


def highest_int(dtype: str) -> int:
    return lowest_int(dtype) + shift_left(1, 8 * item_size(dtype)) - 1


def wrapped(n: int, dtype: str) -> int:
    if dtype == "int64":
        return wrapping_add(n, 0)
    low = lowest_int(dtype)
    return (wrapping_add(n, 0 - low) & (highest_int(dtype) - low)) + low


def component_dtype(dtype: str) -> str:
    return "float32" if dtype == "complex64" else "float64" if dtype == "complex128" else dtype


def largest_float(dtype: str) -> float:
    """For the two narrow dtypes. A little more would still round to a finite number."""
    return 65504.0 if dtype == "float16" else 3.4028234e38


def rounded_to(x: float, dtype: str) -> float:
    if dtype == "float64":
        return x
    return round_to_single(x) if dtype == "float32" else half_to_float(float_to_half(x))


def converted_number(number: Any, source: str, target: str) -> Any:
    """As a cast does. It makes no int of a float, and no real of a complex."""
    if source == target:
        return number
    if target == "bool":
        return number != 0.0 if has_kind(source, "fc") else number != 0
    if has_kind(target, "iu"):
        return wrapped(integer(number), target)
    if has_kind(target, "c"):
        re, im = parts_of(number)
        return new_complex(rounded_to(re, component_dtype(target)), rounded_to(im, component_dtype(target)))
    if target == "float32" and has_kind(source, "iu"):
        return int_to_single(wrapping_add(number, 0), source == "uint64")
    return rounded_to(real(number), target)


def is_native_cast(source: str, target: str) -> bool:
    """True if `converted_number` gives NumPy's bits, and raises the processor's flags as NumPy does."""
    if has_kind(target, "biu"):
        return target == "bool" or has_kind(source, "biu")
    if target == "float16":
        return source == target or item_size(source) == 1
    if target == "complex64" and has_kind(source, "iu"):
        return item_size(source) < 8
    return has_kind(target, "c") or not has_kind(source, "c")


def weak_fits(number: Any, dtype: str) -> bool:
    """True if NumPy takes Python's number for one of this dtype with no warning or error."""
    if is_a(number, "bool") or dtype == "bool":
        return True
    if has_kind(dtype, "iu"):
        return bool(lowest_int(dtype) <= number <= highest_int(dtype))
    if is_a(number, "int"):
        return bool(-EXACT <= number <= EXACT) and (dtype != "float16" or -65504 <= number <= 65504)
    if is_complex(number):
        re, im = fields(number)
        return weak_fits(re, component_dtype(dtype)) and weak_fits(im, component_dtype(dtype))
    part = component_dtype(dtype)
    return part == "float64" or float_abs(number) <= largest_float(part) or not is_finite(number)


def weak_number(number: Any, dtype: str) -> Any:
    """What it then is. If it does not fit, any number of the dtype."""
    if is_a(number, "int") and dtype != "bool":
        return converted_number(wrapping_add(number, 0), "int64", dtype)
    return converted_number(number, python_dtype(number), dtype)


def python_dtype(number: Any) -> str:
    if is_a(number, "bool int"):
        return "bool" if is_a(number, "bool") else "int64"
    return "float64" if is_a(number, "float") else "complex128"


def load_element(dtype: str, region: int, owner: Any, address: int, index: int) -> Any:
    if dtype == "float16":
        return half_to_float(load_number("uint16", region, owner, address, index))
    if not has_kind(dtype, "c"):
        return load_number(dtype, region, owner, address, index)
    part, first = component_dtype(dtype), wrapping_multiply(index, 2)
    return new_complex(
        load_number(part, region, owner, address, first),
        load_number(part, region, owner, address, wrapping_add(first, 1)),
    )


def store_element(dtype: str, region: int, owner: Any, address: int, index: int, number: Any) -> None:
    if dtype == "float16":
        store_number("uint16", region, owner, address, index, float_to_half(number) & 0xFFFF)
    elif has_kind(dtype, "c"):
        part, first = component_dtype(dtype), wrapping_multiply(index, 2)
        re, im = fields(number)
        store_number(part, region, owner, address, first, re)
        store_number(part, region, owner, address, wrapping_add(first, 1), im)
    else:
        store_number(dtype, region, owner, address, index, number)
