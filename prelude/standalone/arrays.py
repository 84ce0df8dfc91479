"""`array.array`: its errors, and its bytes."""

from typing import Any

from ..arithmetic import is_finite, real
from ..arrays import array_value, holds_floats, int_limits
from ..constants import BYTES, INFINITY, TEXT
from ..library_runtime import c_scalbln, round_to_single
from ..list_changes import append
from ..primitives import (
    confine,
    constant_groups,
    fallback,
    float_abs,
    is_a,
    is_named,
    model,
    new_bytearray,
    outline,
    pack,
    require,
    rising,
    unreachable,
)
from ..ranges import as_index
from ..runtime import bytes_from_list, c_copysign
from ..subscripts import slice_span
from .mathematics import real_argument
from .rejection import raise_as, raise_as_for_none, require_as
from .runtime import error_of, float_exponent, replaced_name

INT_CODES = "bBhHiIlLqQ"


def refuse_for_code(code: str, codes: str, value: str) -> None:
    """Raises what the array would for the value, which is source. `codes` are those that are left to try."""
    first, rest = constant_groups(codes, "^(.?)(.*)$")
    if first != "":
        if code == first:
            error, message = error_of("import array; array.array('", first, "', [", value, "])")
            require(error == "", "OverflowError", message)
        refuse_for_code(code, rest, value)


@outline
def refuse_array_int(code: str, number: int) -> None:
    """CPython narrows it in steps, each with its own message."""
    if number >= 2**64:
        refuse_for_code(code, INT_CODES, "2**64")
    elif number >= 2**63:
        refuse_for_code(code, INT_CODES, "2**63")
    elif number >= 2**31:
        refuse_for_code(code, "bBhHiI", "2**32")
    elif number >= 2**15:
        refuse_for_code(code, "bBhH", "2**16")
    elif number > 0:
        refuse_for_code(code, "bB", "256")
    elif number >= -(2**15):
        refuse_for_code(code, INT_CODES, "-256")
    elif number >= -(2**31):
        refuse_for_code(code, INT_CODES, "-2**16")
    elif number >= -(2**63):
        refuse_for_code(code, INT_CODES, "-2**32")
    else:
        refuse_for_code(code, INT_CODES, "-2**64")


def any_array_value(code: str, value: Any) -> Any:
    """For one that is no ordinary number of the array's sort."""
    if holds_floats(code):
        return real_argument(value) if code == "d" else round_to_single(real_argument(value))
    number = as_index(value)
    low, high = int_limits(code)
    if number < low or number > high:
        refuse_array_int(code, number)
        unreachable()
    return number


def size_of_code(code: str) -> int:
    return 1 if code in "bB" else 2 if code in "hH" else 4 if code in "iIf" else 8


def encoding_of_float(x: float, size: int) -> Any:
    """As IEEE 754 lays it out, for a value that the format has. A NaN is the usual quiet one."""
    digits, bias = pack(52, 1023) if size == 8 else pack(23, 127)
    sign = (c_copysign(1.0, x) < 0.0) << (8 * size - 1)
    if not is_finite(x):
        return sign | (2 * bias + 1) << digits | (x != x) << (digits - 1)
    exponent = max(float_exponent(x) - 1, 1 - bias) if x else 1 - bias
    return sign | ((exponent + bias - 1) << digits) + int(
        c_scalbln(float_abs(x), confine(digits - exponent, -9999, 9999))
    )


def float_of_encoding(bits: int, size: int) -> float:
    digits, bias = pack(52, 1023) if size == 8 else pack(23, 127)
    exponent, fraction = bits >> digits & (2 * bias + 1), bits & ((1 << digits) - 1)
    if exponent == 2 * bias + 1:
        value = INFINITY - INFINITY if fraction else INFINITY
    else:
        value = c_scalbln(
            real(fraction | (exponent > 0) << digits), confine(max(exponent, 1) - bias - digits, -9999, 9999)
        )
    return c_copysign(value, -1.0 if bits >> (8 * size - 1) else 1.0)


@model("standalone.array.tobytes")
def bytes_of_array(array: Any, /) -> Any:
    size, data = size_of_code(array.code), new_bytearray(0)
    for item in array.items:
        bits = encoding_of_float(item, size) if is_a(item, "float") else item
        for place in range(size):
            append(data, bits >> 8 * place & 255)
    return bytes_from_list(data)


def append_from_bytes(code: str, items: Any, data: Any) -> None:
    if not is_a(data, BYTES):
        raise_as_for_none("import array; array.array('b').frombytes(None)", data)
    size = size_of_code(code)
    require_as(len(data) % size == 0, "import array; array.array('h', b'1')")
    for start in range(0, len(data), size):
        bits = 0
        for place in range(size):
            bits |= data[start + place] << 8 * place
        if holds_floats(code):
            append(items, float_of_encoding(bits, size))
        else:
            low, high = int_limits(code)
            append(items, rising(bits if bits <= high else bits + 2 * low, low, high))


def fill_any_array(code: str, items: Any, source: Any) -> None:
    if is_a(source, BYTES):
        append_from_bytes(code, items, source)
    elif is_a(source, TEXT):
        raise_as("import array; array.array('", code, "', 'a')")
    else:
        for value in source:
            append(items, array_value(code, value))


@model("standalone.array.extend", "standalone.array.__iadd__", "standalone.array.__add__")
def refuse_other_code(_array: Any, other: Any, /) -> Any:
    if not is_named(other, "array"):
        return fallback()
    raise_as("from array import array; array('b').", replaced_name(), "(array('h'))")


@model("standalone.array.__setslice__")
def refuse_array_slice(array: Any, start: Any, end: Any, step: Any, other: Any) -> Any:
    if not is_named(other, "array"):
        return fallback()
    require_as(array.code == other.code, "from array import array; array('b')[:] = array('h')")
    count = slice_span(len(array), start, end, step)[2]
    raise ValueError(f"attempt to assign array of size {len(other)} to extended slice of size {count}")
