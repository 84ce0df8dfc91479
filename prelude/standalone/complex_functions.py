"""`cmath`, by the formulas that CPython uses. Infinities and NaNs go by a table that it fills."""

from typing import Any

from ..arithmetic import is_finite
from ..complex_numbers import is_complex, new_complex
from ..constants import INFINITY
from ..library_runtime import c_asinh, c_hypot, c_scalbln
from ..mathematics import PI
from ..primitives import apply, fields, float_abs, float_divide, float_sqrt, is_a, model, outline, pack
from ..runtime import c_atan2, c_copysign, c_cos, c_cosh, c_exp, c_log, c_log1p, c_sin, c_sinh, c_tan, c_tanh
from ..strings import matches_constant
from ..text_runtime import text_to_float
from .complex_numbers import has_infinity, quotient_of_parts
from .mathematics import SMALLEST_NORMAL, real_argument
from .rejection import cpython_accepts, raise_as, require_as, wording
from .runtime import replaced_name

# Above the one, a sum of two parts may overflow. Above the other, so may the exponential.
LARGE_PART = 1.7976931348623157e308 / 4.0
LARGE_EXPONENT = 708.3964185322641
LN2 = 0.6931471805599453
# A part of each class: the infinities, and between them the ordinary numbers and zeros, and then a NaN.
PART_SAMPLES = "(-math.inf, -1.0, -0.0, 0.0, 1.0, math.inf, math.nan)"


def class_of_part(x: float) -> int:
    distance = 0 if x == 0.0 else 1 if is_finite(x) else 2
    return 6 if x != x else 2 - distance if c_copysign(1.0, x) < 0.0 else 3 + distance


def special_values(name: str) -> Any:
    """For each class of each part, the two parts of the result, or `!` for an error."""
    return wording(
        "import cmath\ndef parts(x, y):\n try: z = cmath.",
        name,
        "(x, y)" if name == "rect" else "(complex(x, y))",
        "\n except ValueError: return '! !'\n return f'{z.real} {z.imag}'\nsamples = ",
        PART_SAMPLES,
        "\nraise Exception(' '.join(parts(x, y) for x in samples for y in samples))",
    )


@outline
def special_value(table: str, re: float, im: float) -> Any:
    words, at = table.split(), 2 * (7 * class_of_part(re) + class_of_part(im))
    require_as(words[at] != "!", "import cmath; cmath.log(0)")
    return new_complex(text_to_float(words[at]), text_to_float(words[at + 1]))


def complex_root(re: float, im: float) -> Any:
    x, y = float_abs(re), float_abs(im)
    if x == 0.0 and y == 0.0:
        return pack(0.0, im)
    if x < SMALLEST_NORMAL and y < SMALLEST_NORMAL:
        x = c_scalbln(x, 53)
        larger = c_scalbln(float_sqrt(x + c_hypot(x, c_scalbln(y, 53))), -27)
    else:
        larger = 2.0 * float_sqrt(x / 8.0 + c_hypot(x / 8.0, y / 8.0))
    smaller = float_divide(y, 2.0 * larger)
    return pack(larger, c_copysign(smaller, im)) if re >= 0.0 else pack(smaller, c_copysign(larger, im))


def is_large(re: float, im: float) -> bool:
    return float_abs(re) > LARGE_PART or float_abs(im) > LARGE_PART


def log_of_half_size(re: float, im: float) -> float:
    return c_log(c_hypot(re / 2.0, im / 2.0))


def log_of_size(re: float, im: float) -> float:
    high, low = max(float_abs(re), float_abs(im)), min(float_abs(re), float_abs(im))
    require_as(high != 0.0, "import cmath; cmath.log(0)")
    if is_large(re, im):
        return log_of_half_size(re, im) + LN2
    if high < SMALLEST_NORMAL:
        return c_log(c_hypot(c_scalbln(re, 53), c_scalbln(im, 53))) - 53.0 * LN2
    size = c_hypot(re, im)
    return c_log1p((high - 1.0) * (high + 1.0) + low * low) / 2.0 if 0.71 <= size <= 1.73 else c_log(size)


def exponential_parts(name: str, re: float, im: float) -> Any:
    """Of `exp`, `sinh` or `cosh`. A factor of e comes last where the whole would overflow too soon."""
    is_reduced = (re if name == "exp" else float_abs(re)) > LARGE_EXPONENT
    x, last = pack(re - c_copysign(1.0, re), 2.718281828459045) if is_reduced else pack(re, 1.0)
    first = c_exp(x) if name == "exp" else c_sinh(x) if name == "sinh" else c_cosh(x)
    second = first if name == "exp" else c_cosh(x) if name == "sinh" else c_sinh(x)
    a, b = first * c_cos(im) * last, second * c_sin(im) * last
    require_as(not has_infinity(a, b), "import cmath; cmath.exp(1e9)")
    return pack(a, b)


def tanh_parts(re: float, im: float) -> Any:
    if float_abs(re) > LARGE_EXPONENT:
        return pack(c_copysign(1.0, re), 4.0 * c_sin(im) * c_cos(im) * c_exp(-2.0 * float_abs(re)))
    x, y, secant = c_tanh(re), c_tan(im), 1.0 / c_cosh(re)
    divisor = 1.0 + (x * y) * (x * y)
    return pack(x * (1.0 + y * y) / divisor, y / divisor * secant * secant)


def inverse_parts(name: str, re: float, im: float) -> Any:
    """Of `acos`, `acosh` or `asinh`."""
    if is_large(re, im):
        size = log_of_half_size(re, im) + 2.0 * LN2
        if name == "acos":
            return pack(c_atan2(float_abs(im), re), c_copysign(size, -im))
        return (
            pack(size, c_atan2(im, re))
            if name == "acosh"
            else pack(c_copysign(size, re), c_atan2(im, float_abs(re)))
        )
    if name == "asinh":
        (a, b), (c, d) = complex_root(1.0 + im, -re), complex_root(1.0 - im, re)
        return pack(c_asinh(a * d - c * b), c_atan2(im, a * c - b * d))
    c, d = complex_root(1.0 + re, im)
    if name == "acos":
        a, b = complex_root(1.0 - re, -im)
        return pack(2.0 * c_atan2(a, c), c_asinh(c * b - d * a))
    a, b = complex_root(re - 1.0, im)
    return pack(c_asinh(a * c + b * d), 2.0 * c_atan2(b, c))


def atanh_parts(re: float, im: float) -> Any:
    """`re` is not negative."""
    y = float_abs(im)
    if re > float_sqrt(LARGE_PART) or y > float_sqrt(LARGE_PART):
        size = c_hypot(re / 2.0, im / 2.0)
        return pack(re / 4.0 / size / size, c_copysign(PI / 2.0, im))
    if re == 1.0 and y < float_sqrt(SMALLEST_NORMAL):
        require_as(y != 0.0, "import cmath; cmath.log(0)")
        return pack(
            -c_log(float_sqrt(y) / float_sqrt(c_hypot(y, 2.0))), c_copysign(c_atan2(2.0, -y) / 2.0, im)
        )
    a = c_log1p(4.0 * re / ((1.0 - re) * (1.0 - re) + y * y)) / 4.0
    return pack(a, -c_atan2(-2.0 * im, (1.0 - re) * (1.0 + re) - y * y) / 2.0)


def finite_parts(name: str, re: float, im: float) -> Any:
    if name == "sqrt" or name == "log":
        return complex_root(re, im) if name == "sqrt" else pack(log_of_size(re, im), c_atan2(im, re))
    if name == "atanh":
        sign = -1.0 if re < 0.0 else 1.0
        a, b = atanh_parts(sign * re, sign * im)
        return pack(sign * a, sign * b)
    if name == "tanh":
        return tanh_parts(re, im)
    return inverse_parts(name, re, im) if matches_constant(name, "^(a)") else exponential_parts(name, re, im)


def complex_function(name: str, re: float, im: float) -> Any:
    """The circular functions are the hyperbolic ones, a quarter turn away."""
    if name == "cos":
        return complex_function("cosh", -im, re)
    if matches_constant(name, "^a?(sin|tan)$"):
        hyperbolic = (
            "sinh" if name == "sin" else "tanh" if name == "tan" else "asinh" if name == "asin" else "atanh"
        )
        a, b = fields(complex_function(hyperbolic, -im, re))
        return new_complex(b, -a)
    if is_finite(re) and is_finite(im):
        a, b = finite_parts(name, re, im)
        return new_complex(a, b)
    if not (
        matches_constant(name, "^(exp|sinh|cosh|tanh|rect)$") and re == re and is_finite(im) and im != 0.0
    ):
        return special_value(special_values(name), re, im)
    # The angle decides the signs. In the table it is 1, which has no negative sine or cosine.
    a, b = fields(special_value(special_values(name), re, 1.0))
    cosine, sine = c_copysign(1.0, c_cos(im)), c_copysign(1.0, c_sin(im))
    return new_complex(a, b * sine * cosine) if name == "tanh" else new_complex(a * cosine, b * sine)


def complex_argument(z: Any) -> Any:
    return fields(z) if is_complex(z) else pack(real_argument(z), 0.0)


@model("standalone.cmath.sqrt", "standalone.cmath.exp", "standalone.cmath.sin", "standalone.cmath.cos")
@model("standalone.cmath.tan", "standalone.cmath.sinh", "standalone.cmath.cosh", "standalone.cmath.tanh")
@model("standalone.cmath.asin", "standalone.cmath.acos", "standalone.cmath.atan", "standalone.cmath.asinh")
@model("standalone.cmath.acosh", "standalone.cmath.atanh")
def any_complex_function(z: Any, /) -> Any:
    name = replaced_name()
    re, im = complex_argument(z)
    return complex_function(name, re, im)


@outline
def complex_logarithm(re: float, im: float) -> Any:
    return complex_function("log", re, im)


@model("standalone.cmath.log10")
def common_complex_logarithm(z: Any, /) -> Any:
    re, im = fields(apply(complex_logarithm, complex_argument(z)))
    return new_complex(re / 2.302585092994046, im / 2.302585092994046)


@model("standalone.cmath.log")
def any_complex_logarithm(z: Any, base: Any = ..., /) -> Any:
    re, im = complex_argument(z)
    if is_a(base, "nothing"):
        return complex_logarithm(re, im)
    # CPython forgets the first logarithm's error once it has the second.
    a, b = pack(-INFINITY, c_atan2(im, re)) if re == 0.0 and im == 0.0 else fields(complex_logarithm(re, im))
    c, d = fields(apply(complex_logarithm, complex_argument(base)))
    require_as(c != 0.0 or d != 0.0, "import cmath; cmath.log(0)")
    return quotient_of_parts(a, b, c, d, False)


@model("standalone.cmath.rect")
def any_rectangular(size: Any, angle: Any, /) -> Any:
    r, phi = real_argument(size), real_argument(angle)
    if is_finite(r) and is_finite(phi):
        return new_complex(r * c_cos(phi), r * c_sin(phi))
    if r != r or not is_finite(phi) or phi == 0.0:
        return special_value(special_values("rect"), r, phi)
    return new_complex(c_copysign(INFINITY, r * c_cos(phi)), c_copysign(INFINITY, r * c_sin(phi)))


@model("standalone.cmath.phase")
def any_phase(z: Any, /) -> float:
    re, im = complex_argument(z)
    angle = c_atan2(im, re)
    if (
        angle == 0.0
        and im != 0.0
        and is_finite(re)
        and not cpython_accepts("import cmath; cmath.phase(1e300+1e-300j)")
    ):
        raise_as("import cmath; cmath.exp(1e9)")
    return angle


@model("standalone.cmath.polar")
def any_polar(z: Any, /) -> Any:
    re, im = complex_argument(z)
    size = c_hypot(re, im)
    require_as(size != INFINITY or has_infinity(re, im), "import cmath; cmath.exp(1e9)")
    return size, c_atan2(im, re)


@model("standalone.cmath.isfinite", "standalone.cmath.isinf", "standalone.cmath.isnan")
def class_of_complex(z: Any, /) -> bool:
    name = replaced_name()
    re, im = complex_argument(z)
    if name == "isfinite":
        return is_finite(re) and is_finite(im)
    return has_infinity(re, im) if name == "isinf" else bool(re != re or im != im)


@model("standalone.cmath.isclose")
def complex_closeness(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> Any:
    (p, q), (r, s) = complex_argument(a), complex_argument(b)
    relative, absolute = real_argument(rel_tol), real_argument(abs_tol)
    require_as(not (relative < 0.0 or absolute < 0.0), "import cmath; cmath.isclose(0, 0, abs_tol=-1)")
    if (p == r and q == s) or has_infinity(p, q) or has_infinity(r, s):
        return p == r and q == s
    gap = c_hypot(p - r, q - s)
    return gap <= relative * c_hypot(r, s) or gap <= relative * c_hypot(p, q) or gap <= absolute
