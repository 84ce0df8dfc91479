"""`postpyc.math`: functions of floats, which raise as those of `math` do."""

import math
from math import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    copysign,
    cos,
    cosh,
    exp,
    expm1,
    fabs,
    fmod,
    hypot,
    isfinite,
    isinf,
    isnan,
    log,
    log1p,
    log2,
    log10,
    pow,
    sin,
    sinh,
    sqrt,
    tan,
    tanh,
)  # fmt: skip

__all__ = [
    "E", "EULER", "INF", "LOG2", "LOG_PI", "NAN", "PI", "SQRT2", "SQRT_PI", "acos", "acosh", "asin", "asinh",
    "atan", "atan2", "atanh", "cbrt", "ceil", "copysign", "cos", "cosh", "exp", "exp2", "expm1", "fabs",
    "floor", "fmod", "hypot", "isfinite", "isinf", "isnan", "log", "log1p", "log2", "log10", "pow", "sin",
    "sincos_cos", "sincos_sin", "sinh", "sqrt", "tan", "tanh",
]  # fmt: skip

PI = 3.141592653589793
E = 2.718281828459045
EULER = 0.5772156649015329
INF = 1e999
NAN = math.nan
LOG2 = 0.6931471805599453
LOG_PI = 1.1447298858494002
SQRT2 = 1.4142135623730951
SQRT_PI = 1.7724538509055159

sincos_sin = sin
sincos_cos = cos


def exp2(x: float) -> float:
    return math.pow(2.0, x)


def cbrt(x: float) -> float:
    return -math.pow(-x, 1 / 3) if x < 0 else math.pow(abs(x), 1 / 3)


def floor(x: float) -> float:
    return float(math.floor(x))


def ceil(x: float) -> float:
    return float(math.ceil(x))
