"""`complex`: infinities and NaNs, errors, any power, and text."""

from typing import Any

from ..arithmetic import is_finite
from ..complex_numbers import LARGEST_SIMPLE_POWER, is_complex, is_numeric, new_complex, parts_of, stays_real
from ..constants import INFINITY, TEXT
from ..library_runtime import c_hypot
from ..primitives import (
    fallback,
    fields,
    float_abs,
    float_divide,
    float_floor,
    is_a,
    keyword_names,
    model,
    outline,
    pack,
    python_version,
    tuple_length,
)
from ..runtime import c_atan2, c_copysign, c_cos, c_exp, c_log, c_pow, c_sin
from ..string_constants import ASCII_DIGITS
from ..text_runtime import text_to_float
from .percent import run_end
from .rejection import cpython_accepts, refuse_builtin, require_as

# It fails where CPython divides by an exponential instead, which rounds differently.
MULTIPLIES_BY_DECAY = "1 / all((1j ** (k * 1j)).real == math.exp(-math.pi / 2 * k) for k in range(1, 40))"


def size_of_complex(re: float, im: float) -> float:
    size = c_hypot(re, im)
    require_as(size != INFINITY or not (is_finite(re) and is_finite(im)), "abs(complex(1.7e308, 1.7e308))")
    return size


def has_infinity(re: float, im: float) -> bool:
    return float_abs(re) == INFINITY or float_abs(im) == INFINITY


def direction(x: float) -> float:
    """For a part of an infinite number: 1 if it is the infinite one, or else 0, with its sign."""
    return c_copysign(1.0 if float_abs(x) == INFINITY else 0.0, x)


def factor_part(x: float, is_infinite: bool) -> float:
    return direction(x) if is_infinite else c_copysign(0.0, x) if x != x else x


@outline
def any_product(a: float, b: float, c: float, d: float) -> Any:
    """From 3.14 on, as in Annex G of the C standard, an infinity is not lost in two NaNs."""
    re, im = a * c - b * d, a * d + b * c
    left, right = has_infinity(a, b), has_infinity(c, d)
    overflows = has_infinity(a * c, b * d) or has_infinity(a * d, b * c)
    if python_version() < 314 or re == re or im == im or not (left or right or overflows):
        return new_complex(re, im)
    a, b, c, d = factor_part(a, left), factor_part(b, left), factor_part(c, right), factor_part(d, right)
    return new_complex(INFINITY * (a * c - b * d), INFINITY * (a * d + b * c))


@outline
def quotient_of_parts(a: float, b: float, c: float, d: float, is_real: bool) -> Any:
    """The divisor is not zero. A dividend that `is_real` has no `b` to take part."""
    if float_abs(c) >= float_abs(d):
        ratio = float_divide(d, c)
        scale = c + d * ratio
        re, im = pack(a, -a * ratio) if is_real else pack(a + b * ratio, b - a * ratio)
    else:
        ratio = float_divide(c, d)
        scale = c * ratio + d
        re, im = pack(a * ratio, -a) if is_real else pack(a * ratio + b, b * ratio - a)
    re, im = float_divide(re, scale), float_divide(im, scale)
    if python_version() >= 314 and re != re and im != im:
        if has_infinity(a, b) and is_finite(c) and is_finite(d) and not is_real:
            x, y = direction(a), direction(b)
            return new_complex(INFINITY * (x * c + y * d), INFINITY * (y * c - x * d))
        if has_infinity(c, d) and is_finite(a) and is_finite(b):
            x, y = direction(c), direction(d)
            re, im = pack(a * x, -a * y) if is_real else pack(a * x + b * y, b * x - a * y)
            return new_complex(0.0 * re, 0.0 * im)
    return new_complex(re, im)


@model("standalone.complex.__truediv__")
def any_complex_quotient(dividend: Any, divisor: Any) -> Any:
    if not is_numeric(divisor):
        return fallback()
    (a, b), (c, d) = parts_of(dividend), parts_of(divisor)
    require_as(c != 0.0 or d != 0.0, "1j / 0j")
    if stays_real(divisor):
        return new_complex(float_divide(a, c), float_divide(b, c))
    return quotient_of_parts(a, b, c, d, stays_real(dividend))


def whole_complex_power(a: float, b: float, exponent: int) -> Any:
    result, bits = new_complex(1.0, 0.0), abs(exponent)
    while bits > 0:
        if bits & 1:
            result = any_product(fields(result)[0], fields(result)[1], a, b)
        a, b = fields(any_product(a, b, a, b))
        bits >>= 1
    re, im = fields(result)
    if exponent > 0:
        return result
    require_as(re != 0.0 or im != 0.0, "0j ** -1")
    return quotient_of_parts(1.0, 0.0, re, im, False)


def polar_power(a: float, b: float, c: float, d: float) -> Any:
    if a == 0.0 and b == 0.0:
        require_as(d == 0.0 and not c < 0.0, "0j ** -1")
        return new_complex(0.0, 0.0)
    size, angle = c_hypot(a, b), c_atan2(b, a)
    new_size, new_angle = c_pow(size, c), angle * c
    if d != 0.0:
        multiplies = cpython_accepts(MULTIPLIES_BY_DECAY)
        new_size = new_size * c_exp(-angle * d) if multiplies else float_divide(new_size, c_exp(angle * d))
        new_angle += d * c_log(size)
    # CPython takes the C library's complaint about an infinite angle for this.
    require_as(float_abs(new_angle) != INFINITY, "0j ** -1")
    return new_complex(new_size * c_cos(new_angle), new_size * c_sin(new_angle))


@outline
def power_of_parts(a: float, b: float, c: float, d: float) -> Any:
    is_simple = d == 0.0 and c == float_floor(c) and float_abs(c) <= LARGEST_SIMPLE_POWER
    result = whole_complex_power(a, b, int(c)) if is_simple else polar_power(a, b, c, d)
    require_as(not has_infinity(fields(result)[0], fields(result)[1]), "complex(1e300) ** 2.5")
    return result


@model("standalone.complex.__pow__")
def any_complex_power(base: Any, exponent: Any) -> Any:
    if not is_numeric(exponent):
        return fallback()
    (a, b), (c, d) = parts_of(base), parts_of(exponent)
    return power_of_parts(a, b, c, d)


# ---- Text


def float_prefix_end(text: str, start: int) -> int:
    """Where the longest float that starts there ends. The text is in lower case."""
    at = start + text.startswith(("+", "-"), start)
    for word in ("infinity", "inf", "nan"):
        if text.startswith(word, at):
            return at + len(word)
    point = run_end(text, at, ASCII_DIGITS)
    end = run_end(text, point + 1, ASCII_DIGITS) if text.startswith(".", point) else point
    if text[at:end] in ("", "."):
        return start
    digits = end + 1 + text.startswith(("+", "-"), end + 1)
    last = run_end(text, digits, ASCII_DIGITS)
    return last if text.startswith("e", end) and last > digits else end


def part_of_text(text: str) -> float:
    return text_to_float(text + "1" if text in ("", "+", "-") else text)


@outline
def complex_in_text(given: str) -> Any:
    for at, char in enumerate(given):
        if char == "_" and not (at > 0 and given[at - 1].isdecimal() and given[at + 1 : at + 2].isdecimal()):
            raise ValueError(f"could not convert string to complex: {given!r}")
    text = "".join(
        [str(int(c)) if c.isdecimal() else c.lower() if c.isascii() else c for c in given if c != "_"]
    ).strip()
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    middle = float_prefix_end(text, 0)
    if 0 < middle == len(text):
        return new_complex(text_to_float(text), 0.0)
    start = middle if text.startswith(("+", "-"), middle) else 0
    end = max(float_prefix_end(text, start), start + text.startswith(("+", "-"), start))
    require_as(text[end:] == "j", "complex('')")
    return new_complex(text_to_float(text[:start]) if start else 0.0, part_of_text(text[start:end]))


@model("standalone.builtins.complex")
def complex_of_anything(real: Any, imag: Any = ...) -> Any:
    if is_a(real, TEXT) and is_a(imag, "nothing"):
        return complex_in_text(real)
    if tuple_length(keyword_names()) != 0:
        return fallback()
    # From 3.14 on, a part that is itself complex is deprecated.
    if not (is_numeric(real) and is_numeric(imag)) or python_version() >= 314:
        return refuse_builtin(real, imag)
    (a, b), (c, d) = parts_of(real), parts_of(imag)
    return new_complex(a - d if is_complex(imag) else a, c + b if is_complex(real) else c)


def shortest_part(x: float, flags: str) -> str:
    text = format(x, flags)
    return text.removesuffix("0") if "#" in flags and text.endswith(".0") else text.removesuffix(".0")


@outline
def complex_as_text(re: float, im: float, spec: str) -> str:
    at = 2 if spec[1:2] in ("<", ">", "^", "=") else 1 if spec[:1] in ("<", ">", "^", "=") else 0
    alignment, start = spec[:at] or ">", at + spec.startswith(("+", "-", " "), at)
    digits = run_end(spec, start, "z#")
    end = run_end(spec, digits, ASCII_DIGITS)
    sign, flags, rest = spec[at:start], spec[start:digits], spec[end:]
    letter = rest.lstrip(",_.0123456789")
    if len(letter) > 1:
        raise ValueError(f"Invalid format specifier '{spec}' for object of type 'complex'")
    if letter not in "eEfFgGn":
        raise ValueError(f"Unknown format code '{letter}' for object of type 'complex'")
    require_as(alignment[:-1] != "0" and (at == 2 or not spec.startswith("0", digits)), "format(1j, '05')")
    require_as(alignment[-1] != "=", "format(1j, '=')")
    is_bare = letter == "" and re == 0.0 and c_copysign(1.0, re) > 0.0
    if letter == "" and "." not in rest:
        first, second = (
            shortest_part(re, sign + flags + rest),
            shortest_part(im, (sign if is_bare else "+") + flags + rest),
        )
    else:
        flags += rest if letter else rest + "g"
        first, second = format(re, sign + flags), format(im, (sign if is_bare else "+") + flags)
    text = second + "j" if is_bare else f"{first}{second}j" if letter else f"({first}{second}j)"
    return format(text, alignment + spec[digits:end].lstrip("0"))


@model("complex.__repr__")
def repr_of_complex(z: Any, /) -> str:
    re, im = fields(z)
    first, second = repr(re).removesuffix(".0"), repr(im).removesuffix(".0")
    return second + "j" if first == "0" else f"({first}{'' if second[0] == '-' else '+'}{second}j)"
