"""The operators and functions on Python's numbers that would otherwise need the runtime."""

from typing import Any

from ..accurate_sums import scaled_length
from ..arithmetic import integer, is_finite, real
from ..constants import EXACT, INFINITY, NUMBERS
from ..dialect.primitives import refuse
from ..library_runtime import c_scalbln
from ..ndarrays.elements import compared_numbers
from ..ndarrays.primitives import is_among, is_constant_equal
from ..ndarrays.scalars import number_of
from ..primitives import (
    confine,
    float_abs,
    float_divide,
    float_floor,
    float_negate,
    float_sqrt,
    float_to_int,
    floor_divide,
    int_to_float,
    is_a,
    is_constant,
    model,
    modulo,
    not_negative,
    nothing,
    outline,
    pack,
    rarely,
    require,
    shift_right,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import c_pow, c_rint
from ..standalone.constants import not_a_number
from ..standalone.mathematics import c_function
from ..standalone.rejection import require_as
from ..standalone.runtime import replaced_name
from .grid import PAST_64_BITS
from .operations import word_of_number
from .scalars import device_index, device_number
from .tiles import is_tile, tile_operator

DOMAIN_ERROR = "math domain error"


@outline
def long_quotient(top: int, bottom: int) -> float:
    """For two positive words. It finds more bits than a float has, and whether any others are set."""
    quotient, rest, scale = floor_divide(top, bottom), modulo(top, bottom), 1.0
    while quotient < 2**55:
        carries = rest >= bottom - rest
        rest = confine(rest - (bottom - rest) if carries else rest + rest, 0, 2**64 - 1)
        quotient, scale = 2 * quotient + integer(carries), scale * 0.5
    return int_to_float(quotient | integer(rest != 0)) * scale


def word_size(n: int) -> int:
    size = abs(n)
    require(size < 2**64, "OverflowError", PAST_64_BITS)
    return size


def device_quotient(a: int, b: int) -> float:
    require(b != 0, "ZeroDivisionError", "division by zero")
    only_scales = is_constant(b) and b > 0 and b & (b - 1) == 0
    if only_scales or not rarely(a > EXACT or a < -EXACT or b > EXACT or b < -EXACT) or a == 0:
        return float_divide(int_to_float(a), int_to_float(b))
    size: float = long_quotient(confine(word_size(a), 1, 2**64 - 1), confine(word_size(b), 1, 2**64 - 1))
    return size if (a < 0) == (b < 0) else float_negate(size)


def int_against_float(name: str, n: int, x: float) -> Any:
    """Rounding keeps the order, so only an int that rounds to the float needs a closer look."""
    rounded = int_to_float(n)
    if not rarely(n > EXACT or n < -EXACT) or rounded != x:
        return compared_numbers(name, rounded, x)
    # The float may be just too large for a word, and is a multiple of 4 then.
    if float_abs(x) < 2.0**62:
        return compared_numbers(name, n, float_to_int(x))
    return compared_numbers(name, 2 * shift_right(n, 2) + integer(n & 3 != 0), 2 * float_to_int(x * 0.25))


def mixed_comparison(name: str, a: Any, b: Any) -> Any:
    if name == "eq" or name == "ne":
        relation = "equal" if name == "eq" else "not_equal"
    elif (name == "lt" or name == "le") == is_a(a, "int"):
        relation = "less" if name == "lt" or name == "gt" else "less_equal"
    else:
        relation = "greater" if name == "lt" or name == "gt" else "greater_equal"
    return int_against_float(relation, a, b) if is_a(a, "int") else int_against_float(relation, b, a)


def device_square(x: float) -> float:
    """A GPU multiplies."""
    square = c_pow(x, 2.0)
    require_as(integer(is_finite(x)) <= integer(is_finite(square)), "1e300 ** 2")
    return not_negative(square)


@model("gpu.__operator__")
def device_operator(name: str, _is_in_place: bool, a: Any, b: Any = ...) -> Any:
    if is_tile(a) or is_tile(b):
        return tile_operator(name, a, b, device_operator)
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)):
        return nothing()
    if name == "truediv" and is_a(a, "bool int") and is_a(b, "bool int"):
        return device_quotient(integer(a), integer(b))
    if name == "pow" and is_a(a, "float") and is_constant_equal(b, 2):
        return device_square(a)
    is_mixed = (is_a(a, "int") and is_a(b, "float")) or (is_a(a, "float") and is_a(b, "int"))
    return mixed_comparison(name, a, b) if is_mixed and is_among(name, "eq ne lt le gt ge") else nothing()


@model("gpu.__plain__")
def device_plain_value(value: Any) -> Any:
    return number_of(value)


@model("gpu.slice.__new__")
def device_slice(_start: Any, _stop: Any, _step: Any) -> Any:
    refuse("a GPU kernel cannot slice")


@model("gpu.math.sin", "gpu.math.cos", "gpu.math.tan", "gpu.math.asin", "gpu.math.acos", "gpu.math.atan")
@model("gpu.math.sinh", "gpu.math.cosh", "gpu.math.tanh", "gpu.math.asinh", "gpu.math.acosh")
@model("gpu.math.exp", "gpu.math.exp2", "gpu.math.expm1", "gpu.math.log2", "gpu.math.log10", "gpu.math.log1p")
@model("gpu.math.erf", "gpu.math.erfc", "gpu.math.cbrt", "gpu.math.sqrt", "gpu.math.atanh")
def device_math_function(x: Any, /) -> float:
    return guarded_function(replaced_name(), real(device_number(x)))


def guarded_function(name: str, x: float) -> float:
    """Each test is a `require`, which an unsafe kernel does without."""
    result = c_function(name, x)
    if is_among(name, "exp exp2 expm1 sinh cosh"):
        require(integer(is_finite(x)) <= integer(is_finite(result)), "OverflowError", "math range error")
    elif is_among(name, "log log2 log10 log1p"):
        require(not x <= (-1.0 if name == "log1p" else 0.0), "ValueError", DOMAIN_ERROR)
    elif is_among(name, "sin cos tan"):
        require(float_abs(x) != INFINITY, "ValueError", DOMAIN_ERROR)
    elif is_among(name, "asin acos atanh"):
        require(
            not (float_abs(x) >= 1.0 if name == "atanh" else float_abs(x) > 1.0), "ValueError", DOMAIN_ERROR
        )
    elif is_among(name, "acosh sqrt"):
        require(not x < (1.0 if name == "acosh" else 0.0), "ValueError", DOMAIN_ERROR)
    return result


@model("gpu.math.log")
def device_log(x: Any, base: Any = ..., /) -> float:
    top = guarded_function("log", real(device_number(x)))
    return top if is_a(base, "nothing") else top / guarded_function("log", real(device_number(base)))


@model("gpu.math.floor", "gpu.math.ceil")
def device_whole_part(value: Any, /) -> Any:
    number = device_number(value)
    if is_a(value, "bool int"):
        return integer(value)
    x = real(number)
    return float_to_int(float_floor(x) if replaced_name() == "floor" else float_negate(float_floor(-x)))


@model("gpu.math.isqrt")
def device_whole_root(number: Any, /) -> Any:
    n = device_index(number)
    require_as(n >= 0, "math.isqrt(-1)")
    require(n < 2**63, "OverflowError", PAST_64_BITS)
    root = confine(float_to_int(float_sqrt(int_to_float(n))), 0, 2**32)
    # Rounding can take the root of a large non-square up to the next whole number.
    return root if n < 2**52 or root * root <= n else confine(root - 1, 0, 2**32)


@model("gpu.builtins.float")
def device_float(value: Any = 0.0, /) -> Any:
    return not_a_number() if is_a(value, "str") and is_constant(value) and value == "nan" else float(value)


@model("gpu.builtins.divmod")
def device_divmod(a: Any, b: Any, /) -> Any:
    return a // b, a % b


@model("gpu.builtins.pow")
def device_pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else pow(base, exp, mod)


@model("gpu.builtins.round")
def device_round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is not None:
        refuse("a GPU kernel cannot round to a number of digits")
    value = device_number(number)
    return float_to_int(c_rint(value)) if is_a(value, "float") else integer(value)


def sizes_of_coordinates(coordinates: Any, start: int) -> Any:
    if start == tuple_length(coordinates):
        return pack()
    size = float_abs(real(device_number(tuple_at(coordinates, start))))
    return tuple_join(pack(size), sizes_of_coordinates(coordinates, start + 1))


@model("gpu.math.hypot")
def device_hypot(*coordinates: Any) -> float:
    sizes, largest = sizes_of_coordinates(coordinates, 0), 0.0
    for size in sizes:
        if size == INFINITY:
            return INFINITY
        largest = size if size > largest or size != size else largest
    if largest != largest or largest == 0.0 or tuple_length(sizes) == 1:
        return largest
    exponent = shift_right(word_of_number(largest, "float64"), 52) - 1022
    return not_negative(scaled_length(sizes, None, c_scalbln(1.0, 0 - exponent)))
