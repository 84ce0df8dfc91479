"""`complex`: a record of two floats."""

from typing import Any

from .arithmetic import is_finite, real
from .comparisons import PLAIN
from .constants import NUMBERS
from .library_runtime import box_complex, c_hypot, complex_imaginary, complex_real
from .mathematics import checked
from .primitives import (
    fallback,
    fallback_on_deep_copies,
    fields,
    float_abs,
    float_divide,
    is_a,
    is_record,
    is_standalone,
    model,
    not_negative,
    pack,
    python_version,
    rarely,
    rising,
    value_record,
)
from .standalone.complex_numbers import any_product, size_of_complex
from .standalone.text import lookalike

# CPython multiplies out a whole exponent up to this size.
LARGEST_SIMPLE_POWER = 100


@model("complex.__constant__")
def new_complex(re: float, im: float) -> Any:
    return value_record("complex", re, im)


@model("complex.__copy__")
def complex_to_object(z: Any, deep: bool) -> Any:
    re, im = fields(z)
    return lookalike(z) if is_standalone() and deep else box_complex(re, im)


def complex_by_cpython() -> Any:
    """`fallback()`, where the result is sure to be exactly a complex."""
    result = fallback_on_deep_copies()
    return result if is_complex(result) else new_complex(complex_real(result), complex_imaginary(result))


def is_complex(value: Any) -> bool:
    return is_record(value, "complex")


def is_numeric(value: Any) -> bool:
    return is_a(value, NUMBERS) or is_complex(value)


def parts_of(number: Any) -> Any:
    return fields(number) if is_complex(number) else pack(real(number), 0.0)


def stays_real(operand: Any) -> bool:
    """Before 3.14 a real operand is given an imaginary part, which shows in signed zeros and infinities."""
    return python_version() >= 314 and not is_complex(operand)


def as_complex(number: Any) -> Any:
    re, im = parts_of(number)
    return new_complex(re, im)


def unless_special(re: float, im: float) -> Any:
    return new_complex(re, im) if not rarely(not is_finite(re + im)) else complex_by_cpython()


@model("builtins.complex")
def builtin_complex(real: Any = 0.0, imag: Any = ...) -> Any:
    if is_a(imag, "nothing"):
        return as_complex(real) if is_numeric(real) else fallback()
    if is_a(real, NUMBERS) and is_a(imag, NUMBERS):
        return new_complex(float(real), float(imag))
    return complex_by_cpython() if is_numeric(real) and is_numeric(imag) else fallback()


@model("complex.__getattr__")
def complex_attribute(z: Any, name: str) -> Any:
    re, im = fields(z)
    return re if name == "real" else im if name == "imag" else fallback()


@model("complex.conjugate")
def complex_conjugate(z: Any, /) -> Any:
    re, im = fields(z)
    return new_complex(re, -im)


@model("complex.__neg__")
def complex_negative(z: Any) -> Any:
    re, im = fields(z)
    return new_complex(-re, -im)


@model("complex.__pos__")
def complex_positive(z: Any) -> Any:
    return z


@model("complex.__bool__")
def complex_is_nonzero(z: Any) -> Any:
    re, im = fields(z)
    return re != 0.0 or im != 0.0


def complex_abs(z: Any) -> float:
    re, im = fields(z)
    return not_negative(size_of_complex(re, im) if is_standalone() else checked(c_hypot(re, im)))


@model("complex.__add__")
def complex_add(z: Any, other: Any) -> Any:
    if not is_numeric(other):
        return fallback()
    (a, b), (c, d) = fields(z), parts_of(other)
    return new_complex(a + c, b if stays_real(other) else b + d)


@model("complex.__sub__")
def complex_subtract(z: Any, other: Any) -> Any:
    if not is_numeric(other):
        return fallback()
    (a, b), (c, d) = fields(z), parts_of(other)
    return new_complex(a - c, b - d)


def real_minus_complex(x: float, z: Any) -> Any:
    re, im = fields(z)
    return new_complex(x - re, -im if stays_real(x) else 0.0 - im)


@model("complex.__mul__")
def complex_multiply(z: Any, other: Any) -> Any:
    if not is_numeric(other):
        return fallback()
    (a, b), (c, d) = fields(z), parts_of(other)
    if stays_real(other):
        return new_complex(a * c, b * c)
    re = a * c - b * d
    # From 3.14 on, a product of two NaNs may be turned back into infinities.
    if python_version() >= 314 and rarely(re != re):
        return any_product(a, b, c, d) if is_standalone() else complex_by_cpython()
    return new_complex(re, a * d + b * c)


def smith_quotient(a: float, b: float, c: float, d: float) -> Any:
    """Scales by the divisor's larger part. For a zero divisor it gives NaNs."""
    if float_abs(c) >= float_abs(d):
        ratio = float_divide(d, c)
        scale = c + d * ratio
        return unless_special(float_divide(a + b * ratio, scale), float_divide(b - a * ratio, scale))
    ratio = float_divide(c, d)
    scale = c * ratio + d
    return unless_special(float_divide(a * ratio + b, scale), float_divide(b * ratio - a, scale))


@model("complex.__truediv__")
def complex_divide(z: Any, other: Any) -> Any:
    if not is_numeric(other):
        return fallback()
    (a, b), (c, d) = fields(z), parts_of(other)
    if stays_real(other):
        return unless_special(float_divide(a, c), float_divide(b, c))
    return smith_quotient(a, b, c, d)


def real_over_complex(x: float, z: Any) -> Any:
    re, im = fields(z)
    if not stays_real(x):
        return smith_quotient(x, 0.0, re, im)
    if float_abs(re) >= float_abs(im):
        ratio = float_divide(im, re)
        scale = re + im * ratio
        return unless_special(float_divide(x, scale), float_divide(-x * ratio, scale))
    ratio = float_divide(re, im)
    scale = re * ratio + im
    return unless_special(float_divide(x * ratio, scale), float_divide(-x, scale))


@model("complex.__pow__")
def complex_power(z: Any, exponent: Any) -> Any:
    if not is_numeric(exponent):
        return fallback()
    if not is_a(exponent, "int") or rarely(abs(exponent) > LARGEST_SIMPLE_POWER):
        return complex_by_cpython()
    result = new_complex(1.0, 0.0)
    bits = rising(abs(exponent), 0, LARGEST_SIMPLE_POWER)
    while bits > 0:
        if bits & 1:
            result *= z
        z *= z
        bits >>= 1
    re, im = fields(result)
    return unless_special(re, im) if exponent > 0 else smith_quotient(1.0, 0.0, re, im)


@model("complex.__eq__")
def complex_eq(z: Any, other: Any) -> Any:
    re, im = fields(z)
    if is_complex(other):
        c, d = fields(other)
        return re == c and im == d
    if is_a(other, NUMBERS):
        return im == 0.0 and re == other
    return False if is_a(other, PLAIN) else fallback()


@model("complex.__ne__")
def complex_ne(z: Any, other: Any) -> Any:
    return not complex_eq(z, other) if is_complex(other) or is_a(other, PLAIN) else fallback()


@model("complex.__hash__")
def complex_hash(z: Any) -> Any:
    re, im = fields(z)
    mixed = ((hash(re) + 1000003 * hash(im) + 2**63) & (2**64 - 1)) - 2**63
    return -2 if mixed == -1 else mixed
