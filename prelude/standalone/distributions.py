"""The distributions of `random`, for any arguments. Each takes the same draws as CPython's."""

from typing import Any

from ..arithmetic import real
from ..constants import NUMBERS
from ..library_runtime import random_gauss
from ..mathematics import PI, math_e, math_floor, math_tau
from ..primitives import fallback, float_abs, float_sqrt, is_a, model, outline, pack, python_version, require
from ..random_numbers import draw_exponential, draw_float, draw_standard_normal, real_generator
from ..runtime import c_cos, c_exp, c_log, c_log2
from .mathematics import any_logarithm, checked_function, log_gamma_of, real_argument
from .numbers import float_power
from .rejection import require_as


def natural_log(x: Any) -> float:
    return any_logarithm("log", x)


def exponential(x: Any) -> float:
    return checked_function("exp", x)


@model("standalone.Random.uniform")
def any_uniform(rng: Any, /, a: Any, b: Any) -> Any:
    return a + (b - a) * draw_float(rng)


@model("standalone.Random.expovariate")
def any_expovariate(rng: Any, /, lambd: Any = ...) -> Any:
    return fallback() if is_a(lambd, "nothing") else draw_exponential(rng) / lambd


@model("standalone.Random.gauss")
def any_gauss(rng: Any, /, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return mu + random_gauss(real_generator(rng)) * sigma


@model("standalone.Random.normalvariate")
def any_normalvariate(rng: Any, /, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return mu + draw_standard_normal(rng) * sigma


@model("standalone.Random.lognormvariate")
def any_lognormvariate(rng: Any, /, mu: Any, sigma: Any) -> float:
    return exponential(any_normalvariate(rng, mu, sigma))


@model("standalone.Random.paretovariate")
def any_paretovariate(rng: Any, /, alpha: Any) -> float:
    return float_power(1.0 - draw_float(rng), -1.0 / alpha)


@model("standalone.Random.weibullvariate")
def any_weibullvariate(rng: Any, /, alpha: Any, beta: Any) -> Any:
    return alpha * float_power(draw_exponential(rng), 1.0 / beta)


def draw_peaked_gamma(rng: Any, shape: float) -> float:
    """Cheng's method, for a shape above 1."""
    spread = float_sqrt(2.0 * shape - 1.0)
    while True:
        first = draw_float(rng)
        if 1e-7 < first < 0.9999999:
            bound = first * first * (1.0 - draw_float(rng))
            logit = c_log(first / (1.0 - first)) / spread
            value = shape * exponential(logit)
            score = (shape - c_log(4.0)) + (shape + spread) * logit - value
            if score + (1.0 + c_log(4.5)) - 4.5 * bound >= 0.0 or score >= c_log(bound):
                return value


def draw_falling_gamma(rng: Any, shape: float) -> float:
    """Ahrens and Dieter's method, for a shape below 1."""
    top = (math_e() + shape) / math_e()
    while True:
        point = top * draw_float(rng)
        value = float_power(point, 1.0 / shape) if point <= 1.0 else -natural_log((top - point) / shape)
        if draw_float(rng) <= (float_power(value, shape - 1.0) if point > 1.0 else c_exp(-value)):
            return value


@model("standalone.Random.gammavariate")
@outline
def any_gammavariate(rng: Any, /, alpha: Any, beta: Any) -> Any:
    require_as(not (alpha <= 0.0 or beta <= 0.0), "import random; random.gammavariate(0, 0)")
    if alpha == 1.0:
        return draw_exponential(rng) * beta
    shape = real_argument(alpha)
    return (draw_peaked_gamma(rng, shape) if shape > 1.0 else draw_falling_gamma(rng, shape)) * beta


@model("standalone.Random.betavariate")
def any_betavariate(rng: Any, /, alpha: Any, beta: Any) -> Any:
    share = any_gammavariate(rng, alpha, 1.0)
    return share / (share + any_gammavariate(rng, beta, 1.0)) if share else 0.0


@model("standalone.Random.vonmisesvariate")
@outline
def any_vonmisesvariate(rng: Any, /, mu: Any, kappa: Any) -> Any:
    """Best and Fisher's method."""
    if kappa <= 1e-6:
        return math_tau() * draw_float(rng)
    half = 0.5 / kappa
    radius = half + float_sqrt(1.0 + half * half)
    while True:
        cosine = c_cos(PI * draw_float(rng))
        ratio, test = cosine / (radius + cosine), draw_float(rng)
        if test < 1.0 - ratio * ratio or test <= (1.0 - ratio) * exponential(ratio):
            inverse = 1.0 / radius
            turn = checked_function("acos", (inverse + cosine) / (1.0 + inverse * cosine))
            return (mu + turn if draw_float(rng) > 0.5 else mu - turn) % math_tau()


def draw_rare_successes(rng: Any, n: int, p: float) -> int:
    """Devroye's method, which jumps from each success to the next."""
    rate, successes, trials = c_log2(1.0 - p), 0, 0
    while rate != 0.0:
        drawn = draw_float(rng)
        if drawn != 0.0:
            trials += math_floor(c_log2(drawn) / rate) + 1
            if trials > n:
                break
            successes += 1
    return successes


def log_of_factorials(n: int, k: int) -> Any:
    return pack(log_gamma_of(real(k + 1)), log_gamma_of(real(n - k + 1)))


def draw_many_successes(rng: Any, n: int, p: float) -> int:
    """Hörmann's transformed rejection."""
    deviation = float_sqrt(n * p * (1.0 - p))
    width = 1.15 + 2.53 * deviation
    tail = -0.0873 + 0.0248 * width + 0.01 * p
    while True:
        offset = draw_float(rng) - 0.5
        margin = 0.5 - float_abs(offset)
        count: int = math_floor((2.0 * tail / margin + width) * offset + (n * p + 0.5)) if margin else -1
        if not 0 <= count <= n:
            continue
        height = draw_float(rng)
        if margin >= 0.07 and height <= 0.92 - 4.2 / width:
            return count
        mode = math_floor((n + 1) * p)
        (a, b), (c, d) = log_of_factorials(n, mode), log_of_factorials(n, count)
        height *= (2.83 + 5.1 / width) * deviation / (tail / (margin * margin) + width)
        if natural_log(height) <= a + b - c - d + (count - mode) * c_log(p / (1.0 - p)):
            return count


@outline
def draw_successes(rng: Any, n: int, p: float) -> int:
    require_as(n >= 0, "import random; random.binomialvariate(-1)")
    require_as(not (p < 0.0 or p > 1.0), "import random; random.binomialvariate(1, 2)")
    if p == 0.0 or p == 1.0:
        return n if p else 0
    if n == 1:
        return int(draw_float(rng) < p)
    if p > 0.5:
        return n - draw_successes(rng, n, 1.0 - p)
    require(p == p, "AssertionError", "")
    return draw_rare_successes(rng, n, p) if n * p < 10.0 else draw_many_successes(rng, n, p)


@model("standalone.Random.binomialvariate")
def any_binomialvariate(rng: Any, /, n: Any = 1, p: Any = 0.5) -> Any:
    is_usual = python_version() >= 312 and is_a(n, "int") and is_a(p, NUMBERS)
    return draw_successes(rng, n, real(p)) if is_usual else fallback()


# ---- The functions of the module


@model("standalone.random.uniform")
def default_uniform(a: Any, b: Any) -> Any:
    return any_uniform(None, a, b)


@model("standalone.random.expovariate")
def default_expovariate(lambd: Any = ...) -> Any:
    return any_expovariate(None, lambd)


@model("standalone.random.gauss")
def default_gauss(mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return any_gauss(None, mu, sigma)


@model("standalone.random.normalvariate")
def default_normalvariate(mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return any_normalvariate(None, mu, sigma)


@model("standalone.random.lognormvariate")
def default_lognormvariate(mu: Any, sigma: Any) -> Any:
    return any_lognormvariate(None, mu, sigma)


@model("standalone.random.paretovariate")
def default_paretovariate(alpha: Any) -> Any:
    return any_paretovariate(None, alpha)


@model("standalone.random.weibullvariate")
def default_weibullvariate(alpha: Any, beta: Any) -> Any:
    return any_weibullvariate(None, alpha, beta)


@model("standalone.random.gammavariate")
def default_gammavariate(alpha: Any, beta: Any) -> Any:
    return any_gammavariate(None, alpha, beta)


@model("standalone.random.betavariate")
def default_betavariate(alpha: Any, beta: Any) -> Any:
    return any_betavariate(None, alpha, beta)


@model("standalone.random.vonmisesvariate")
def default_vonmisesvariate(mu: Any, kappa: Any) -> Any:
    return any_vonmisesvariate(None, mu, kappa)


@model("standalone.random.binomialvariate")
def default_binomialvariate(n: Any = 1, p: Any = 0.5) -> Any:
    return any_binomialvariate(None, n, p)
