"""The rare cases of arithmetic and of `math`."""

from typing import Any

from ..arithmetic import integer, is_finite, real
from ..constants import INFINITY, NUMBERS
from ..library_runtime import c_acosh, c_asinh, c_atanh, c_scalbln
from ..primitives import (
    confine,
    fallback,
    float_abs,
    float_floor,
    float_sqrt,
    is_a,
    model,
    python_version,
    require,
    unreachable,
)
from ..runtime import (
    c_acos,
    c_asin,
    c_atan,
    c_atan2,
    c_copysign,
    c_cos,
    c_cosh,
    c_exp,
    c_expm1,
    c_fmod,
    c_log,
    c_log1p,
    c_log2,
    c_log10,
    c_pow,
    c_sin,
    c_sinh,
    c_tan,
    c_tanh,
)
from .runtime import count_bits, error_of, exact_quotient, replaced_name, round_float


def require_as(condition: bool, statement: str) -> None:
    """Otherwise it raises what the statement does."""
    error, message = error_of(statement)
    require(condition, error, message)


@model("standalone.int.__truediv__", "standalone.bool.__truediv__")
def divide_big_ints(a: Any, b: Any) -> Any:
    return exact_quotient(integer(a), integer(b)) if is_a(b, "bool int") else fallback()


def compare_big_int(a: Any, b: Any, relation: Any) -> Any:
    """The other is a float, whose fraction cannot matter."""
    if is_a(a, "float"):
        return relation(int(a), b) if is_finite(a) else relation(a, 0.0)
    return relation(a, int(b)) if is_finite(b) else relation(0.0, b)


@model("standalone.float.__floordiv__", "standalone.int.__floordiv__", "standalone.bool.__floordiv__")
@model("standalone.float.__mod__", "standalone.int.__mod__", "standalone.bool.__mod__")
@model("standalone.builtins.divmod")
def refuse_zero_divisor(a: Any, b: Any, /) -> Any:
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)):
        return fallback()
    name = replaced_name()
    require_as(
        False, "divmod(1.0, 0)" if name == "divmod" else "1.0 % 0" if name == "__mod__" else "1.0 // 0"
    )
    return unreachable()


@model("standalone.builtins.chr")
def refuse_code_point(code_point: Any, /) -> Any:
    if not is_a(code_point, "int"):
        return fallback()
    require_as(-(2**31) <= code_point < 2**31, "chr(2**40)")
    require_as(False, "chr(-1)")
    return unreachable()


@model("standalone.builtins.bytearray")
def refuse_size(size: Any, /) -> Any:
    if not is_a(size, "int"):
        return fallback()
    require_as(-(2**63) <= size < 2**63, "bytearray(2**64)")
    require_as(False, "bytearray(-1)")
    return unreachable()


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
    if not (is_a(number, NUMBERS) and is_a(ndigits, "bool int")):
        return fallback()
    if is_a(number, "float"):
        return round_float(number, confine(max(-999, min(integer(ndigits), 999)), -999, 999))
    if ndigits >= 0:
        return integer(number)
    unit = whole_power(10, -ndigits, None)
    count, rest = divmod(integer(number), unit)
    return (count + 1 if 2 * rest > unit or (2 * rest == unit and count & 1) else count) * unit


@model("standalone.int.bit_length")
def length_of_big_int(n: int, /) -> int:
    return count_bits(n)


@model("standalone.int.bit_count")
def ones_of_big_int(n: int, /) -> int:
    return format(n, "b").count("1")


# ---- math


def raise_domain_error(name: str, x: Any) -> None:
    """From 3.14 on, the message depends on the function and has the number in it."""
    is_periodic = name == "sin" or name == "cos" or name == "tan"
    is_whole = is_a(x, "bool int") and (name == "log" or name == "log2" or name == "log10")
    _, message = error_of(
        "inf = math.inf; math.", name, "(inf)" if is_periodic else "(-7)" if is_whole else "(-7.25)"
    )
    if python_version() < 314 or is_whole:
        raise ValueError(message)
    raise ValueError(message.replace("inf" if is_periodic else "-7.25", repr(real(x))))


def c_function(name: str, x: float) -> float:
    if name == "exp" or name == "expm1" or name == "sqrt" or name == "fabs":
        return (
            c_exp(x)
            if name == "exp"
            else c_expm1(x)
            if name == "expm1"
            else float_sqrt(x)
            if name == "sqrt"
            else float_abs(x)
        )
    if name == "log" or name == "log2" or name == "log10" or name == "log1p":
        return (
            c_log(x)
            if name == "log"
            else c_log2(x)
            if name == "log2"
            else c_log10(x)
            if name == "log10"
            else c_log1p(x)
        )
    if name == "sin" or name == "cos" or name == "tan":
        return c_sin(x) if name == "sin" else c_cos(x) if name == "cos" else c_tan(x)
    if name == "asin" or name == "acos" or name == "atan":
        return c_asin(x) if name == "asin" else c_acos(x) if name == "acos" else c_atan(x)
    if name == "sinh" or name == "cosh" or name == "tanh":
        return c_sinh(x) if name == "sinh" else c_cosh(x) if name == "cosh" else c_tanh(x)
    return c_asinh(x) if name == "asinh" else c_acosh(x) if name == "acosh" else c_atanh(x)


def checked_function(name: str, x: Any) -> float:
    value = real(x)
    result = c_function(name, value)
    if is_finite(result) or value != value or (result == result and not is_finite(value)):
        return result
    require_as(not (name == "exp" or name == "expm1" or name == "sinh" or name == "cosh"), "math.exp(1e9)")
    raise_domain_error(name, x)
    return result


@model(
    "standalone.math.exp",
    "standalone.math.expm1",
    "standalone.math.sqrt",
    "standalone.math.fabs",
    "standalone.math.log1p",
)
@model("standalone.math.sin", "standalone.math.cos", "standalone.math.tan", "standalone.math.asin")
@model("standalone.math.acos", "standalone.math.atan", "standalone.math.sinh", "standalone.math.cosh")
@model("standalone.math.tanh", "standalone.math.asinh", "standalone.math.acosh", "standalone.math.atanh")
def any_math_function(x: Any, /) -> Any:
    return checked_function(replaced_name(), x) if is_a(x, NUMBERS) else fallback()


def any_logarithm(name: str, x: Any) -> float:
    if is_a(x, "bool int") and x <= 0:
        raise_domain_error(name, x)
    if not is_a(x, "int") or x < 2**1024 - 2**970:
        return checked_function(name, x)
    bits = count_bits(x)
    fraction = exact_quotient(x, 1 << bits)
    if fraction == 1.0:
        fraction, bits = 0.5, bits + 1
    return c_function(name, fraction) + c_function(name, 2.0) * bits


@model("standalone.math.log", "standalone.math.log2", "standalone.math.log10")
def logarithm_in_any_base(x: Any, base: Any = ..., /) -> Any:
    if not is_a(x, NUMBERS) or not is_a(base, "nothing bool int float"):
        return fallback()
    top = any_logarithm(replaced_name(), x)
    return top if is_a(base, "nothing") else top / any_logarithm("log", base)


@model("standalone.math.pow", "standalone.math.atan2", "standalone.math.fmod", "standalone.math.copysign")
def any_binary_function(a: Any, b: Any, /) -> Any:
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)):
        return fallback()
    name, x, y = replaced_name(), real(a), real(b)
    if name == "copysign":
        return c_copysign(x, y)
    result = c_pow(x, y) if name == "pow" else c_atan2(x, y) if name == "atan2" else c_fmod(x, y)
    if is_finite(result) or x != x or y != y or (name == "pow" and not (is_finite(x) and is_finite(y))):
        return result
    require_as(result == result and x != 0.0, "math.fmod(1, 0)")
    require_as(False, "math.pow(1e300, 2)")
    return result


@model("standalone.math.ldexp")
def any_scaling(x: Any, exponent: Any, /) -> Any:
    if not (is_a(x, NUMBERS) and is_a(exponent, "int")):
        return fallback()
    result = c_scalbln(real(x), confine(max(-9999, min(exponent, 9999)), -9999, 9999))
    require_as(is_finite(result) or not is_finite(real(x)), "math.ldexp(1, 9999)")
    return result
