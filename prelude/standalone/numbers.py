"""The rare cases of arithmetic, and the conversions, methods and attributes of ints and floats."""

from typing import Any

from ..arithmetic import integer, is_finite, real
from ..complex_numbers import is_complex, is_numeric
from ..constants import INFINITY, NUMBERS, OPAQUE
from ..instances import type_name
from ..library_runtime import c_scalbln
from ..primitives import (
    class_has,
    confine,
    fallback,
    float_abs,
    float_floor,
    has_method,
    int_to_char,
    is_a,
    model,
    outline,
    pack,
    python_version,
)
from ..ranges import as_index
from ..runtime import (
    bytes_from_list,
    c_copysign,
    c_pow,
)
from ..text_runtime import text_to_int
from .complex_numbers import any_complex_power, any_complex_quotient
from .rejection import name_in_errors, raise_as, raise_as_for_none, refuse_builtin, require_as, wording
from .runtime import (
    bytearray_to_float,
    count_bits,
    enum_number,
    exact_quotient,
    float_exponent,
    replaced_name,
    round_float,
)
from .text import lookalike
from .text_methods import frozen_bytes


@model("standalone.int.__truediv__", "standalone.bool.__truediv__", "standalone.float.__truediv__")
def any_true_quotient(a: Any, b: Any) -> Any:
    if is_complex(b):
        return any_complex_quotient(a, b)
    return (
        exact_quotient(integer(a), integer(b)) if is_a(a, "bool int") and is_a(b, "bool int") else fallback()
    )


def compare_big_int(a: Any, b: Any, relation: Any) -> Any:
    """The other is a float, whose fraction cannot matter."""
    if is_a(a, "float"):
        return relation(int(a), b) if is_finite(a) else relation(a, 0.0)
    return relation(a, int(b)) if is_finite(b) else relation(0.0, b)


@model("standalone.float.__floordiv__", "standalone.int.__floordiv__", "standalone.bool.__floordiv__")
@model("standalone.float.__mod__", "standalone.int.__mod__", "standalone.bool.__mod__")
@model("standalone.builtins.divmod")
def refuse_zero_divisor(a: Any, b: Any, /) -> Any:
    name = replaced_name()
    if name == "divmod" and is_a(a, "struct") and has_method(a, "__divmod__") and not is_a(b, "struct"):
        result = a.__divmod__(b)
        return fallback() if is_a(result, OPAQUE) else result
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)):
        return fallback()
    raise_as("divmod(1.0, 0)" if name == "divmod" else "1.0 % 0" if name == "__mod__" else "1.0 // 0")


@model("standalone.builtins.chr")
def any_character(code_point: Any, /) -> Any:
    code = as_index(code_point)
    require_as(-(2**31) <= code < 2**31, "chr(2**40)")
    require_as(0 <= code <= 0x10FFFF, "chr(-1)")
    return int_to_char(code)


def float_power(base: float, exponent: float) -> float:
    require_as(not (base == 0.0 and -INFINITY < exponent < 0.0), "0.0 ** -1")
    if -INFINITY < base < 0.0 and is_finite(exponent) and exponent != float_floor(exponent):
        raise NotImplementedError("a negative number to a fractional power needs CPython")
    result = c_pow(base, exponent)
    if not is_finite(result) and is_finite(base) and is_finite(exponent):
        raise OverflowError(34, "Numerical result out of range")
    return result


def modular_inverse(number: int, modulus: int) -> int:
    inverse, following, rest = 1, 0, modulus
    while rest != 0:
        quotient = number // rest
        number, rest, inverse, following = (
            rest,
            number - quotient * rest,
            following,
            inverse - quotient * following,
        )
    require_as(number == 1, "pow(2, -1, 4)")
    return inverse


def whole_power(base: int, exponent: int, modulus: Any) -> int:
    result = 1
    while True:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if modulus is not None:
            result %= modulus
        if exponent == 0:
            return result
        base = base * base if modulus is None else base * base % modulus


@model(
    "standalone.int.__pow__", "standalone.bool.__pow__", "standalone.float.__pow__", "standalone.builtins.pow"
)
def any_power(base: Any, exp: Any, mod: Any = None) -> Any:
    if is_numeric(base) and is_complex(exp) and mod is None:
        return any_complex_power(base, exp)
    if not (is_a(base, NUMBERS) and is_a(exp, NUMBERS)):
        return fallback()
    are_whole = is_a(base, "bool int") and is_a(exp, "bool int")
    if mod is None:
        if are_whole and exp >= 0:
            return whole_power(integer(base), integer(exp), None)
        return float_power(real(base), real(exp))
    if not (are_whole and is_a(mod, "bool int")):
        return fallback()
    require_as(mod != 0, "pow(1, 1, 0)")
    size = abs(mod)
    number = modular_inverse(base % size, size) if exp < 0 else integer(base)
    return whole_power(number, abs(exp), size) % mod


@model("standalone.builtins.round")
def round_to_places(number: Any, ndigits: Any = None) -> Any:
    if is_a(number, "struct") and has_method(number, "__round__"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if not (is_a(number, NUMBERS) and is_a(ndigits, "bool int")):
        return fallback()
    if is_a(number, "float"):
        return round_float(number, confine(max(-999, min(integer(ndigits), 999)), -999, 999))
    if ndigits >= 0:
        return integer(number)
    unit = whole_power(10, -ndigits, None)
    count, rest = divmod(integer(number), unit)
    return (count + 1 if 2 * rest > unit or (2 * rest == unit and count & 1) else count) * unit


@model("standalone.int.bit_length", "bool.bit_length")
def length_of_big_int(n: Any, /) -> int:
    return count_bits(integer(n))


@model("standalone.int.bit_count", "bool.bit_count")
def ones_of_big_int(n: Any, /) -> int:
    return format(integer(n), "b").count("1")


@model("int.__getattr__", "bool.__getattr__", "float.__getattr__")
def attribute_of_number(number: Any, name: str) -> Any:
    if name == "real" or name == "imag":
        return integer(number) if name == "real" else 0.0 if is_a(number, "float") else 0
    if (name == "numerator" or name == "denominator") and not is_a(number, "float"):
        return integer(number) if name == "numerator" else 1
    return fallback()


@model("int.conjugate", "bool.conjugate", "float.conjugate")
def conjugate_of_real(number: Any, /) -> Any:
    return integer(number)


@model("int.is_integer", "bool.is_integer")
def int_is_integer(_number: Any, /) -> Any:
    return True if python_version() >= 312 else fallback()


def whole_mantissa(x: float) -> Any:
    """An int of at most 53 bits, and the power of two that makes a finite `x` of it."""
    exponent = max(float_exponent(x), -1021) - 53
    return pack(int(c_scalbln(x, -exponent)), exponent)


@model("int.as_integer_ratio", "bool.as_integer_ratio", "float.as_integer_ratio")
def integer_ratio(number: Any, /) -> Any:
    if not is_a(number, "float"):
        return integer(number), 1
    require_as(number == number, "math.nan.as_integer_ratio()")
    require_as(is_finite(number), "math.inf.as_integer_ratio()")
    top, exponent = whole_mantissa(number)
    while exponent < 0 and top & 1 == 0:
        top, exponent = top >> 1, exponent + 1
    return top << max(exponent, 0), 1 << max(-exponent, 0)


@model("float.hex")
def float_in_hex(x: float, /) -> str:
    if not is_finite(x):
        return repr(x)
    sign = "-" if c_copysign(1.0, x) < 0.0 else ""
    digits, exponent = whole_mantissa(float_abs(x))
    return (
        f"{sign}0x{digits >> 52}.{digits & (2**52 - 1):013x}p{exponent + 52:+}"
        if digits
        else sign + "0x0.0p+0"
    )


# ---- Conversions


def index_of_instance(value: Any) -> Any:
    """`operator.index` of what is neither an int nor an object."""
    if not (is_a(value, "struct") and class_has(value, "__index__")):
        raise_as_for_none("range(None)", value)
    number = value.__index__()
    if not is_a(number, "bool int"):
        message = wording("range(type('@', (), {'__module__': 'builtins', '__index__': lambda _: None})())")
        raise TypeError(message.replace("@", type_name(value)).replace("NoneType", name_in_errors(number)))
    return integer(number)


@outline
def int_in_any_base(text: Any, base: int) -> int:
    require_as(base == 0 or 2 <= base <= 36, "int('', 1)")
    return text_to_int(text, base)


@model("standalone.builtins.int")
def int_of_anything(value: Any = ..., /, base: Any = ...) -> Any:
    if is_a(value, "object") and is_a(base, "nothing") and is_a(enum_number(value), "int"):
        return enum_number(value)
    if is_a(value, "char str bytes bytearray"):
        return int_in_any_base(frozen_bytes(value), 10 if is_a(base, "nothing") else as_index(base))
    if is_a(value, "struct") and is_a(base, "nothing") and not class_has(value, "__int__"):
        if has_method(value, "__index__"):
            return as_index(value)
        if not class_has(value, "__index__") and not class_has(value, "__trunc__"):
            raise_as_for_none("int(None)", value)
    return fallback() if is_a(value, "nothing") else refuse_builtin(value, base)


@model("standalone.builtins.float")
def float_of_anything(value: Any, /) -> Any:
    if is_a(value, "object") and is_a(enum_number(value), "int"):
        return real(enum_number(value))
    if is_a(value, "bytearray"):
        return bytearray_to_float(bytes_from_list(value), lookalike(value))
    if is_a(value, "struct") and not class_has(value, "__float__"):
        if class_has(value, "__index__"):
            return real(as_index(value))
        raise_as_for_none("float(None)", value)
    return refuse_builtin(value)
