"""The operators of int, bool and float."""

from typing import Any

from .complex_numbers import complex_abs, is_complex, real_minus_complex, real_over_complex
from .constants import EXACT, NUMBERS, SEQUENCES, TEXT
from .long_tuples import is_long_tuple
from .primitives import (
    bool_to_int,
    expect,
    fail,
    fallback,
    float_abs,
    float_divide,
    float_floor,
    float_negate,
    float_to_int,
    floor_divide,
    has_method,
    in_loop,
    int_to_float,
    is_a,
    is_named_tuple,
    may_be,
    model,
    modulo,
    probe,
    python_version,
    rarely,
    require,
    rising,
    shift_left,
    shift_right,
    trust,
)
from .runtime import c_copysign, c_fmod, c_rint


def integer(n: Any) -> Any:
    """An int or a bool, as an int."""
    return bool_to_int(n) if is_a(n, "bool") else n


def real(x: Any) -> Any:
    """An int, bool or float, as a float."""
    return x if is_a(x, "float") else int_to_float(integer(x))


def arithmetic(a: Any, b: Any, on_ints: Any, on_floats: Any) -> Any:
    if is_a(a, "bool int") and is_a(b, "bool int"):
        return on_ints(integer(a), integer(b))
    if is_a(a, NUMBERS) and is_a(b, NUMBERS) and on_floats is not None:
        return on_floats(real(a), real(b))
    return fallback()


def plus(a: Any, b: Any) -> Any:
    return a + b


def minus(a: Any, b: Any) -> Any:
    return a - b


def times(a: Any, b: Any) -> Any:
    return a * b


@model("int.__add__", "bool.__add__", "float.__add__", "object.__add__")
def add(a: Any, b: Any) -> Any:
    if is_a(a, "object") and is_a(b, TEXT) and in_loop():
        # From here on `text += piece` extends a str that the loop alone holds.
        a = probe(a, "str")
        return fallback() if is_a(a, "object") else a + b
    if is_a(a, NUMBERS) and is_complex(b):
        return b + a
    return arithmetic(a, b, plus, plus)


@model("int.__sub__", "bool.__sub__", "float.__sub__", "object.__sub__")
def subtract(a: Any, b: Any) -> Any:
    if is_a(a, NUMBERS) and is_complex(b):
        return real_minus_complex(real(a), b)
    return arithmetic(a, b, minus, minus)


@model("int.__mul__", "bool.__mul__", "float.__mul__", "object.__mul__")
def multiply(a: Any, b: Any) -> Any:
    if is_a(a, "bool int") and (is_a(b, SEQUENCES) or is_long_tuple(b)):
        # A named tuple may have a `__mul__` of its own, which is not the one to ask.
        return fallback() if is_a(b, "tuple") and is_named_tuple(b) else b * a
    if is_a(a, NUMBERS) and is_complex(b):
        return b * a
    return arithmetic(a, b, times, times)


def require_divisor(is_nonzero: bool, older_message: str) -> None:
    require(is_nonzero, "ZeroDivisionError", "division by zero" if python_version() >= 314 else older_message)


def divide_ints(a: int, b: int) -> Any:
    require(b != 0, "ZeroDivisionError", "division by zero")
    if rarely(a > EXACT) or rarely(a < -EXACT) or rarely(b > EXACT) or rarely(b < -EXACT):
        return trust(fallback(), "float")
    return float_divide(int_to_float(a), int_to_float(b))


def divide_floats(a: float, b: float) -> float:
    require_divisor(b != 0.0, "float division by zero")
    return float_divide(a, b)


@model("int.__truediv__", "bool.__truediv__", "float.__truediv__", "object.__truediv__")
def true_divide(a: Any, b: Any) -> Any:
    if is_a(a, NUMBERS) and is_complex(b):
        return real_over_complex(real(a), b)
    return arithmetic(a, b, divide_ints, divide_floats)


def floor_divide_ints(a: int, b: int) -> int:
    require_divisor(b != 0, "integer division or modulo by zero")
    return floor_divide(a, b)


def floor_divide_floats(a: float, b: float) -> float:
    if rarely(b == 0.0):
        fail()
    rest = c_fmod(a, b)
    quotient = float_divide(a - rest, b)
    if rest != 0.0 and (b < 0.0) != (rest < 0.0):
        quotient -= 1.0
    if quotient == 0.0:
        return c_copysign(0.0, float_divide(a, b))
    # The division was of an exact multiple, so the quotient is at most a rounding away from a whole number.
    whole = float_floor(quotient)
    return whole + 1.0 if quotient - whole > 0.5 else whole


@model("int.__floordiv__", "bool.__floordiv__", "float.__floordiv__", "object.__floordiv__")
def floor_division(a: Any, b: Any) -> Any:
    return arithmetic(a, b, floor_divide_ints, floor_divide_floats)


def modulo_ints(a: int, b: int) -> int:
    require_divisor(b != 0, "integer modulo by zero")
    return modulo(a, b)


def modulo_floats(a: float, b: float) -> float:
    if rarely(b == 0.0):
        fail()
    rest = c_fmod(a, b)
    if rest == 0.0:
        return c_copysign(0.0, b)
    return rest + b if (b < 0.0) != (rest < 0.0) else rest


@model("int.__mod__", "bool.__mod__", "float.__mod__", "object.__mod__")
def remainder(a: Any, b: Any) -> Any:
    return arithmetic(a, b, modulo_ints, modulo_floats)


def divmod_ints(a: int, b: int) -> Any:
    return floor_divide_ints(a, b), modulo(a, b)


def divmod_floats(a: float, b: float) -> Any:
    return floor_divide_floats(a, b), modulo_floats(a, b)


@model("builtins.divmod")
def builtin_divmod(a: Any, b: Any, /) -> Any:
    if may_be(a, "object") or may_be(b, "object"):
        return fallback()
    return arithmetic(a, b, divmod_ints, divmod_floats)


def is_finite(x: float) -> bool:
    return float_abs(x) <= 1.7976931348623157e308


def shift_left_ints(a: int, count: int) -> int:
    require(count >= 0, "ValueError", "negative shift count")
    return shift_left(a, count)


def shift_right_ints(a: int, count: int) -> int:
    require(count >= 0, "ValueError", "negative shift count")
    return shift_right(a, count)


@model("int.__lshift__", "bool.__lshift__", "object.__lshift__")
def left_shift(a: Any, b: Any) -> Any:
    return arithmetic(a, b, shift_left_ints, None)


@model("int.__rshift__", "bool.__rshift__", "object.__rshift__")
def right_shift(a: Any, b: Any) -> Any:
    return arithmetic(a, b, shift_right_ints, None)


def both_bits(a: int, b: int) -> int:
    return a & b


def either_bits(a: int, b: int) -> int:
    return a | b


def differing_bits(a: int, b: int) -> int:
    return a ^ b


def bitwise(a: Any, b: Any, operation: Any) -> Any:
    if is_a(a, "bool") and is_a(b, "bool"):
        return operation(integer(a), integer(b)) != 0
    return arithmetic(a, b, operation, None)


@model("int.__and__", "bool.__and__", "object.__and__")
def bit_and(a: Any, b: Any) -> Any:
    return bitwise(a, b, both_bits)


@model("int.__or__", "bool.__or__", "object.__or__")
def bit_or(a: Any, b: Any) -> Any:
    return bitwise(a, b, either_bits)


@model("int.__xor__", "bool.__xor__", "object.__xor__")
def bit_xor(a: Any, b: Any) -> Any:
    return bitwise(a, b, differing_bits)


@model("object.__neg__")
def negative_object(x: Any) -> Any:
    x = expect(x, "int float")
    return fallback() if is_a(x, "object") else -x


@model("int.__neg__", "bool.__neg__", "float.__neg__")
def negative(x: Any) -> Any:
    return float_negate(x) if is_a(x, "float") else 0 - integer(x)


@model("int.__pos__", "bool.__pos__", "float.__pos__")
def positive(x: Any) -> Any:
    return integer(x)


@model("int.__invert__")
def invert(n: int) -> int:
    return -1 - n


@model("int.__bool__", "bool.__bool__", "float.__bool__")
def is_nonzero(x: Any) -> Any:
    return x != 0


@model("none.__bool__")
def none_is_false(_: None) -> bool:
    return False


@model("builtins.abs")
def builtin_abs(x: Any, /) -> Any:
    if is_a(x, "struct") and has_method(x, "__abs__"):
        return x.__abs__()
    if is_a(x, "float"):
        return float_abs(x)
    if not is_a(x, "bool int"):
        return complex_abs(x) if is_complex(x) else fallback()
    n = integer(x)
    return 0 - n if n < 0 else n


@model("builtins.round")
def builtin_round(number: Any, ndigits: Any = None) -> Any:
    if not is_a(number, NUMBERS):
        return fallback()
    if ndigits is None:
        return float_to_int(c_rint(number)) if is_a(number, "float") else integer(number)
    if not is_a(ndigits, "bool int"):
        return fallback()
    return trust(fallback(), "float") if is_a(number, "float") else trust(fallback(), "int")


def count_ones(word: int) -> int:
    """For a word below 2**62. Each line adds up neighbouring fields, and the product sums the bytes."""
    word = (word & 0x1555555555555555) + ((word >> 1) & 0x1555555555555555)
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    return ((word * 0x0101010101010101) & (2**63 - 1)) >> 56


def smeared(word: int, distance: int) -> int:
    """Sets every bit below the highest one."""
    return word if distance == 64 else smeared(word | word >> distance, distance * 2)


@model("int.bit_count")
def bit_count(n: int, /) -> int:
    n = abs(n)
    return rising(trust(fallback(), "int"), 0, 2**56) if rarely(n >= 2**62) else count_ones(n)


@model("int.bit_length")
def bit_length(n: int, /) -> int:
    n = abs(n)
    return rising(trust(fallback(), "int"), 0, 2**56) if rarely(n >= 2**62) else count_ones(smeared(n, 1))


@model("float.is_integer")
def float_is_integer(x: float, /) -> bool:
    return is_finite(x) and float_floor(x) == x
