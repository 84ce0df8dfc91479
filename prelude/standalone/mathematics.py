"""`math` on floats: the errors, and the functions that are elsewhere left to CPython."""

from typing import Any

from ..accurate_sums import rounded_sum, scaled_length
from ..arithmetic import integer, is_finite, real
from ..constants import INFINITY, NUMBERS
from ..integer_mathematics import falling_product
from ..library_runtime import c_acosh, c_asinh, c_atanh, c_cbrt, c_exp2, c_scalbln
from ..mathematics import PI, math_degrees, math_isclose, math_isfinite, math_isinf, math_isnan, math_radians
from ..primitives import (
    class_has,
    confine,
    fallback,
    float_abs,
    float_divide,
    float_floor,
    float_sqrt,
    has_method,
    int_to_float,
    is_a,
    length,
    model,
    not_negative,
    outline,
    pack,
    python_version,
    tuple_at,
)
from ..runtime import (
    c_acos,
    c_asin,
    c_atan,
    c_atan2,
    c_copysign,
    c_cos,
    c_cosh,
    c_erf,
    c_erfc,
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
from ..strings import matches_constant
from .rejection import raise_as, raise_as_for_none, require_as, wording
from .runtime import (
    c_fma,
    c_nextafter,
    c_remainder,
    count_bits,
    exact_quotient,
    float_exponent,
    object_as_real,
    replaced_name,
)

SMALLEST_NORMAL = 2.2250738585072014e-308


def number_argument(x: Any) -> Any:
    """An int, bool or float."""
    if is_a(x, NUMBERS):
        return x
    if is_a(x, "object"):
        return object_as_real(x)
    if not is_a(x, "struct") or not (class_has(x, "__float__") or class_has(x, "__index__")):
        raise_as_for_none("math.sin(None)", x)
    return float(x)


def real_argument(x: Any) -> Any:
    return real(number_argument(x))


def raise_domain_error(name: str, x: Any) -> None:
    """From 3.14 on, the message depends on the function and has the number in it."""
    if is_a(x, "bool int") and matches_constant(name, "^log(2|10)?$"):
        raise_as("math.", name, "(-7)")
    is_periodic = name == "sin" or name == "cos" or name == "tan"
    message = wording("math.", name, "(math.inf)" if is_periodic else "(-7.25)")
    if python_version() < 314:
        raise ValueError(message)
    raise ValueError(message.replace("inf" if is_periodic else "-7.25", repr(real(x))))


def chosen_by_name(name: str, pairs: Any, start: int) -> Any:
    key, function = tuple_at(pairs, start)
    return function if key == name else chosen_by_name(name, pairs, start + 1)


def c_function(name: str, x: float) -> Any:
    """The name is a constant, so this compiles to one call."""
    pairs = pack(
        pack("acos", c_acos),
        pack("acosh", c_acosh),
        pack("asin", c_asin),
        pack("asinh", c_asinh),
        pack("atan", c_atan),
        pack("atanh", c_atanh),
        pack("cbrt", c_cbrt),
        pack("cos", c_cos),
        pack("cosh", c_cosh),
        pack("erf", c_erf),
        pack("erfc", c_erfc),
        pack("exp", c_exp),
        pack("exp2", c_exp2),
        pack("expm1", c_expm1),
        pack("fabs", float_abs),
        pack("log", c_log),
        pack("log10", c_log10),
        pack("log1p", c_log1p),
        pack("log2", c_log2),
        pack("sin", c_sin),
        pack("sinh", c_sinh),
        pack("sqrt", float_sqrt),
        pack("tan", c_tan),
        pack("tanh", c_tanh),
    )
    return chosen_by_name(name, pairs, 0)(x)


def checked_function(name: str, x: Any) -> float:
    value = real(x)
    result = c_function(name, value)
    if is_finite(result) or value != value or (result == result and not is_finite(value)):
        return result
    require_as(not matches_constant(name, "^(exp.*|sinh|cosh)$"), "math.exp(1e9)")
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
@model("standalone.math.erf", "standalone.math.erfc", "standalone.math.exp2", "standalone.math.cbrt")
def any_math_function(x: Any, /) -> Any:
    return checked_function(replaced_name(), real_argument(x))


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
    if replaced_name() != "log" and not is_a(base, "nothing"):
        return fallback()
    top = any_logarithm(replaced_name(), number_argument(x))
    return top if is_a(base, "nothing") else top / any_logarithm("log", number_argument(base))


@model("standalone.math.pow", "standalone.math.atan2", "standalone.math.fmod", "standalone.math.copysign")
@model("standalone.math.remainder")
def any_binary_function(a: Any, b: Any, /) -> Any:
    name, x, y = replaced_name(), real_argument(a), real_argument(b)
    if name == "copysign" or name == "atan2":
        return c_copysign(x, y) if name == "copysign" else c_atan2(x, y)
    result = c_pow(x, y) if name == "pow" else c_remainder(x, y) if name == "remainder" else c_fmod(x, y)
    if is_finite(result) or x != x or y != y or (name == "pow" and not (is_finite(x) and is_finite(y))):
        return result
    require_as(result == result and x != 0.0, "math.fmod(1, 0)")
    require_as(False, "math.pow(1e300, 2)")
    return result


@model("standalone.math.ldexp")
def any_scaling(x: Any, exponent: Any, /) -> Any:
    if not (is_a(x, NUMBERS) and is_a(exponent, "bool int")):
        return fallback()
    result = c_scalbln(real(x), confine(max(-9999, min(integer(exponent), 9999)), -9999, 9999))
    require_as(is_finite(result) or not is_finite(real(x)), "math.ldexp(1, 9999)")
    return result


@model("standalone.math.radians", "standalone.math.degrees")
def any_angle(x: Any, /) -> Any:
    return (math_radians if replaced_name() == "radians" else math_degrees)(real_argument(x))


@model("standalone.math.isfinite", "standalone.math.isinf", "standalone.math.isnan")
def any_class_of_float(x: Any, /) -> Any:
    name = replaced_name()
    return (math_isnan if name == "isnan" else math_isinf if name == "isinf" else math_isfinite)(
        real_argument(x)
    )


@model("standalone.math.isclose")
def any_closeness(a: Any, b: Any, *, rel_tol: Any = 1e-09, abs_tol: Any = 0.0) -> Any:
    x, y = real_argument(a), real_argument(b)
    return math_isclose(x, y, rel_tol=real_argument(rel_tol), abs_tol=real_argument(abs_tol))


@model("standalone.math.floor", "standalone.math.ceil", "standalone.math.trunc")
def any_whole_part(x: Any, /) -> Any:
    name = replaced_name()
    if is_a(x, "struct") and name == "floor" and has_method(x, "__floor__"):
        return x.__floor__()
    if is_a(x, "struct") and name == "ceil" and has_method(x, "__ceil__"):
        return x.__ceil__()
    if is_a(x, "struct") and name == "trunc" and has_method(x, "__trunc__"):
        return x.__trunc__()
    return integer(x) if is_a(x, "bool") else fallback()


@model("standalone.math.modf")
def any_fraction_and_whole(x: Any, /) -> Any:
    value = real_argument(x)
    whole = c_copysign(float_floor(float_abs(value)), value)
    return c_copysign(0.0 if float_abs(value) == INFINITY else value - whole, value), whole


@model("standalone.math.frexp")
def fraction_and_exponent(x: Any, /) -> Any:
    value = real_argument(x)
    exponent = float_exponent(value)
    return c_scalbln(value, -exponent), exponent


@model("standalone.math.nextafter")
def next_float(x: Any, y: Any, /) -> Any:
    return c_nextafter(real_argument(x), real_argument(y))


@model("standalone.math.ulp")
def unit_in_last_place(x: Any, /) -> Any:
    size = float_abs(real_argument(x))
    return c_scalbln(1.0, max(float_exponent(size) - 53, -1074)) if 0.0 < size < INFINITY else size or 5e-324


@model("standalone.math.fma")
def fused_multiply_add(a: Any, b: Any, c: Any, /) -> Any:
    x, y, z = real_argument(a), real_argument(b), real_argument(c)
    result = c_fma(x, y, z)
    require_as(result == result or x != x or y != y or z != z, "math.fma(math.inf, 0, 0)")
    require_as(
        is_finite(result) or not (is_finite(x) and is_finite(y) and is_finite(z)), "math.fma(1e300, 1e300, 0)"
    )
    return result


# ---- Lengths


@outline
def length_of_any_vector(sizes: Any) -> float:
    """They are floats, none of them negative."""
    largest = 0.0
    for size in sizes:
        if size == INFINITY:
            return INFINITY
        largest = size if size > largest or size != size else largest
    if largest != largest or largest == 0.0 or length(sizes) == 1:
        return largest
    if float_exponent(largest) >= -1023:
        return scaled_length(sizes, None, c_scalbln(1.0, -float_exponent(largest)))
    if python_version() >= 312:
        scale = c_scalbln(1.0, -float_exponent(largest / SMALLEST_NORMAL))
        return SMALLEST_NORMAL * scaled_length([size / SMALLEST_NORMAL for size in sizes], None, scale)
    total, lost = 1.0, 0.0
    for size in sizes:
        total, more = rounded_sum(total, (size / largest) * (size / largest))
        lost += more
    return largest * float_sqrt(total - 1.0 + lost)


@model("standalone.math.hypot")
def any_hypotenuse(*coordinates: Any) -> float:
    return hypotenuse_of_all(coordinates)


@model("math.hypot.__unpacked__")
def hypotenuse_of_all(coordinates: Any) -> float:
    return not_negative(length_of_any_vector([float_abs(real_argument(x)) for x in coordinates]))


@model("standalone.math.dist")
def any_distance(p: Any, q: Any, /) -> float:
    first, second = list(p), list(q)
    require_as(len(first) == len(second), "math.dist([], [0])")
    return hypotenuse_of_all([real_argument(x) - real_argument(second[at]) for at, x in enumerate(first)])


# ---- The gamma function, by Lanczos's approximation with the coefficients that CPython has

LANCZOS_SHIFT = 6.024680040776729583740234375


@outline
def lanczos_sum(x: float) -> float:
    """A ratio of two polynomials. Where `x` is large they are in its inverse, which cannot overflow."""
    above = [
        23531376880.410759688572007674451636754734846804940,
        42919803642.649098768957899047001988850926355848959,
        35711959237.355668049440185451547166705960488635843,
        17921034426.037209699919755754458931112671403265390,
        6039542586.3520280050642916443072979210699388420708,
        1439720407.3117216736632230727949123939715485786772,
        248874557.86205415651146038641322942321632125127801,
        31426415.585400194380614231628318205362874684987640,
        2876370.6289353724412254090516208496135991145378768,
        186056.26539522349504029498971604569928220784236328,
        8071.6720023658162106380029022722506138218516325024,
        210.82427775157934587250973392071336271166969580291,
        2.5066282746310002701649081771338373386264310793408,
    ]
    # The coefficients of x (x + 1) ... (x + 11).
    below = [
        0,
        39916800,
        120543840,
        150917976,
        105258076,
        45995730,
        13339535,
        2637558,
        357423,
        32670,
        1925,
        66,
        1,
    ]
    top = bottom = 0.0
    for at in range(13):
        if x < 5.0:
            top, bottom = top * x + above[12 - at], bottom * x + below[12 - at]
        else:
            top, bottom = top / x + above[at], bottom / x + below[at]
    return float_divide(top, bottom)


def sine_of_half_turns(x: float) -> float:
    """`sin(pi * x)`, for an `x` that is positive."""
    y = c_fmod(x, 2.0)
    quarter = float_floor(2.0 * y + 0.5) if y >= 0.25 else 0.0
    if quarter == 1.0 or quarter == 3.0:
        return (2.0 - quarter) * c_cos(PI * (y - 0.5 * quarter))
    return c_sin(PI * (1.0 - y if quarter == 2.0 else y - 0.5 * quarter))


def is_pole(x: float) -> bool:
    return x <= 0.0 and float_floor(x) == x


@outline
def gamma_of(x: float) -> float:
    """`x` is finite, and no pole."""
    size = float_abs(x)
    if float_floor(x) == x and x <= 23.0:
        return int_to_float(falling_product(int(x) - 1, int(x) - 1))
    if size < 1e-20:
        return float_divide(1.0, x)
    if size > 200.0:
        return INFINITY if x > 0.0 else float_divide(0.0, -sine_of_half_turns(size))
    shift = LANCZOS_SHIFT - 0.5
    y = size + shift
    # What that sum has rounded away, as a share of the result.
    drift = ((y - size) - shift if size > shift else (y - shift) - size) * LANCZOS_SHIFT / y
    # The whole power may overflow though the result does not.
    factor = c_pow(y, size - 0.5 if size < 140.0 else size / 2.0 - 0.25)
    if x < 0.0:
        result = -PI / sine_of_half_turns(size) / size * c_exp(y) / lanczos_sum(size)
        result = (result - drift * result) / factor
        return result if size < 140.0 else result / factor
    result = lanczos_sum(size) / c_exp(y)
    result = (result + drift * result) * factor
    return result if size < 140.0 else result * factor


@outline
def log_gamma_of(x: float) -> float:
    """`x` is finite, and no pole."""
    size = float_abs(x)
    if x == 1.0 or x == 2.0:
        return 0.0
    if size < 1e-20:
        return -c_log(size)
    result = c_log(lanczos_sum(size)) - LANCZOS_SHIFT
    result += (size - 0.5) * (c_log(size + LANCZOS_SHIFT - 0.5) - 1.0)
    return (
        result if x > 0.0 else c_log(PI) - c_log(float_abs(sine_of_half_turns(size))) - c_log(size) - result
    )


@model("standalone.math.gamma", "standalone.math.lgamma")
def any_gamma(number: Any, /) -> float:
    x, name = real_argument(number), replaced_name()
    if not is_finite(x) and (name == "lgamma" or not x < 0.0):
        return float_abs(x)
    if is_pole(x):
        raise ValueError(wording("math.", name, "(-7.0)").replace("-7.0", repr(x)))
    result: float = gamma_of(x) if name == "gamma" else log_gamma_of(x)
    require_as(is_finite(result), "math.gamma(1e9)")
    return result
