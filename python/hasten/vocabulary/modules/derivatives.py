"""The derivatives of the functions of `math`, and of NumPy's ufuncs."""

import math
from collections.abc import Callable
from typing import Any

# The derivative of each function of `math`, given a module of such functions, the argument and the result.
DERIVATIVES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "sin": lambda m, x, _: m.cos(x),
    "cos": lambda m, x, _: -m.sin(x),
    "tan": lambda _m, _x, y: 1.0 + y * y,
    "exp": lambda _m, _x, y: y,
    "exp2": lambda _m, _x, y: y * math.log(2.0),
    "log": lambda _m, x, _: 1.0 / x,
    "log2": lambda _m, x, _: 1.0 / (x * math.log(2.0)),
    "log10": lambda _m, x, _: 1.0 / (x * math.log(10.0)),
    "sqrt": lambda _m, _x, y: 0.5 / y,
    "fabs": lambda _m, x, _: (x > 0) * 1.0 - (x < 0) * 1.0,
    "erf": lambda m, x, _: 2.0 / math.sqrt(math.pi) * m.exp(-x * x),
    "erfc": lambda m, x, _: -2.0 / math.sqrt(math.pi) * m.exp(-x * x),
    "asin": lambda m, x, _: 1.0 / m.sqrt((1.0 - x) * (1.0 + x)),
    "acos": lambda m, x, _: -1.0 / m.sqrt((1.0 - x) * (1.0 + x)),
    "atan": lambda _m, x, _: 1.0 / (1.0 + x * x),
    "sinh": lambda m, x, _: m.cosh(x),
    "cosh": lambda m, x, _: m.sinh(x),
    "tanh": lambda _m, _x, y: 1.0 - y * y,
    "asinh": lambda m, x, _: 1.0 / m.sqrt(x * x + 1.0),
    "acosh": lambda m, x, _: 1.0 / m.sqrt((x - 1.0) * (x + 1.0)),
    "atanh": lambda _m, x, _: 1.0 / ((1.0 - x) * (1.0 + x)),
    "expm1": lambda _m, _x, y: y + 1.0,
    "log1p": lambda _m, x, _: 1.0 / (1.0 + x),
    "cbrt": lambda _m, _x, y: 1.0 / (3.0 * y * y),
    "radians": lambda _m, _x, _y: math.pi / 180.0,
    "degrees": lambda _m, _x, _y: 180.0 / math.pi,
    **dict.fromkeys(("floor", "ceil", "trunc"), lambda _m, _x, _y: 0.0),
}
# The same for those of two arguments, by each of them.
PARTIALS: dict[str, tuple[Callable[[Any, Any, Any, Any], Any], ...]] = {
    "atan2": (lambda _m, a, b, _: b / (a * a + b * b), lambda _m, a, b, _: -a / (a * a + b * b)),
    "copysign": (lambda _m, a, _b, y: y / a if a else 0.0, lambda _m, _a, _b, _y: 0.0),
    "ldexp": (lambda m, _a, b, _: m.ldexp(1.0, b), lambda _m, _a, _b, _y: 0.0),
    "fmod": (lambda _m, _a, _b, _y: 1.0, lambda _m, a, b, y: (y - a) / b),
    "remainder": (lambda _m, _a, _b, _y: 1.0, lambda _m, a, b, y: (y - a) / b),
}
# And for the ufuncs that `math` lacks. A tie gives each operand half.
PARTIALS_OF_UFUNCS: dict[str, tuple[Callable[..., Any], ...]] = {
    "square": (lambda _m, x, _: 2.0 * x,),
    "reciprocal": (lambda _m, _x, y: -y * y,),
    "positive": (lambda _m, _x, _y: 1.0,),
    "negative": (lambda _m, _x, _y: -1.0,),
    "maximum": (lambda _m, a, b, _: (a > b) + 0.5 * (a == b), lambda _m, a, b, _: (a < b) + 0.5 * (a == b)),
    "minimum": (lambda _m, a, b, _: (a < b) + 0.5 * (a == b), lambda _m, a, b, _: (a > b) + 0.5 * (a == b)),
    "hypot": (lambda _m, a, _b, y: a / y, lambda _m, _a, b, y: b / y),
    "logaddexp": (lambda m, a, _b, y: m.exp(a - y), lambda m, _a, b, y: m.exp(b - y)),
}
UFUNCS_WITHOUT_DERIVATIVES = [
    *"less less_equal equal not_equal greater greater_equal".split(),
    *"isfinite isnan isinf sign rint floor_divide".split(),
]
