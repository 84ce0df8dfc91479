"""`random`: generators, and the numbers that they give. Each draw comes from the real generator's own state.

A function's `rng` is a "Random" record, or None for the generator behind the module's functions.
Arguments that CPython would reject are found before the first draw, and then it words the error.
"""

from typing import Any

from .arithmetic import real
from .constants import NUMBERS
from .library_runtime import random_below, random_float, random_gauss, random_owner, random_word
from .mathematics import is_small_real, natural
from .primitives import (
    boxed,
    fail,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_divide,
    float_sqrt,
    is_a,
    is_standalone,
    library_member,
    model,
    not_negative,
    outline,
    python_version,
    rarely,
    record,
    rising,
    trust,
)
from .ranges import range_size
from .runtime import c_exp, c_log, c_pow
from .standalone.runtime import random_default

# 4 / sqrt(2 * e), as CPython rounds it.
NORMAL_RATIO = 1.7155277699214135


@model("random.Random")
def new_generator(x: Any = None) -> Any:
    # Held as bytes are, it counts as free of finalizers, and so a native global can keep it.
    return record("Random", trust(fallback_on_deep_copies(), "bytes"))


@model("Random.__copy__")
def real_generator(rng: Any, _deep: bool = False) -> Any:
    if rng is not None:
        return boxed(fields(rng)[0])
    return random_default() if is_standalone() else random_owner(library_member("random.random"))


@model("Random.__bool__")
def generator_is_true(_rng: Any) -> bool:
    return True


@model("random.seed", "random.setstate", "Random.seed", "Random.setstate")
def reseed(*_arguments: Any, **_keywords: Any) -> None:
    fallback_on_deep_copies()


@model("Random.getstate", "Random.randbytes")
def ask_generator(*_arguments: Any, **_keywords: Any) -> Any:
    return fallback_on_deep_copies()


@model("Random.random")
def draw_float(rng: Any, /) -> float:
    return not_negative(random_float(real_generator(rng)))


@model("Random.__getattr__")
def generator_attribute(rng: Any, name: str) -> Any:
    """Hot loops often keep `rng.random` in a variable."""
    return record("Random.random", rng) if name == "random" else fallback()


@model("Random.random.__call__")
def call_kept_method(method: Any, /) -> float:
    return draw_float(fields(method)[0])


def draw_word(rng: Any) -> int:
    return rising(random_word(real_generator(rng)), 0, 2**32 - 1)


@outline
def draw_many_bits(rng: Any, count: int) -> int:
    bits = 0
    for done in range(0, count, 32):
        bits |= draw_word(rng) >> max(32 - (count - done), 0) << done
    return bits


@outline
def draw_below_big(rng: Any, bound: int) -> int:
    while True:
        drawn = draw_many_bits(rng, bound.bit_length())
        if drawn < bound:
            return drawn


def draw_below(rng: Any, bound: int) -> int:
    if rarely(bound >= 2**63):
        drawn = (
            draw_below_big(rng, bound)
            if is_standalone()
            else trust(real_generator(rng)._randbelow(bound), "int")
        )
        return rising(drawn, 0, bound - 1)
    return rising(random_below(real_generator(rng), rising(bound, 0, 2**63 - 1)), 0, min(bound, 2**63) - 1)


@model("Random.getrandbits")
def draw_bits(rng: Any, count: Any, /) -> Any:
    if not is_a(count, "int") or rarely(count <= 0) or rarely(count > 64):
        return natural(fallback_on_deep_copies())
    low = draw_word(rng)
    return low >> (32 - count) if count <= 32 else low | (draw_word(rng) >> (64 - count)) << 32


@model("Random.randrange")
def draw_from_range(rng: Any, /, start: Any, stop: Any = None, step: Any = 1) -> Any:
    if not (is_a(start, "int") and is_a(stop, "none int") and is_a(step, "int")):
        return trust(fallback_on_deep_copies(), "int")
    if stop is None:
        if rarely(start <= 0) or rarely(step != 1):
            fail()
        return draw_below(rng, start)
    if rarely(step == 0):
        fail()
    count = stop - start if step == 1 else range_size(start, stop, step)
    if rarely(count <= 0):
        fail()
    return start + step * draw_below(rng, count)


@model("Random.randint")
def draw_int(rng: Any, /, a: Any, b: Any) -> Any:
    if not (is_a(a, "int") and is_a(b, "int")):
        return trust(fallback_on_deep_copies(), "int")
    count = b - a + 1
    if rarely(count <= 0):
        fail()
    return a + draw_below(rng, count)


def draw_by_cpython(a: Any, b: Any) -> Any:
    result = fallback_on_deep_copies()
    return trust(result, "float") if is_a(a, NUMBERS) and is_a(b, NUMBERS) else result


@model("Random.uniform")
def draw_uniform(rng: Any, /, a: Any, b: Any) -> Any:
    if is_small_real(a) and is_small_real(b):
        return a + (b - a) * draw_float(rng)
    return draw_by_cpython(a, b)


@model("Random.triangular")
def draw_triangular(rng: Any, /, low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
    if not (is_a(low, NUMBERS) and is_a(high, NUMBERS) and is_a(mode, "none bool int float")):
        return fallback_on_deep_copies()
    u = draw_float(rng)
    if mode is not None and rarely(high - low == 0):
        return low
    peak = 0.5 if mode is None else (mode - low) / (high - low)
    if u > peak:
        return high + (low - high) * float_sqrt((1.0 - u) * (1.0 - peak))
    return low + (high - low) * float_sqrt(u * peak)


def draw_exponential(rng: Any) -> float:
    return -c_log(1.0 - draw_float(rng))


@model("Random.expovariate")
def draw_interval(rng: Any, /, lambd: Any = ...) -> Any:
    if is_a(lambd, "nothing"):
        return draw_exponential(rng) if python_version() >= 312 else fail()
    if not is_small_real(lambd) or rarely(lambd == 0):
        return draw_by_cpython(lambd, 0)
    return float_divide(draw_exponential(rng), real(lambd))


@model("Random.gauss")
def draw_gauss(rng: Any, /, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    if not (is_small_real(mu) and is_small_real(sigma)):
        return draw_by_cpython(mu, sigma)
    return mu + random_gauss(real_generator(rng)) * sigma


@model("Random.normalvariate")
def draw_normal(rng: Any, /, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    if not (is_small_real(mu) and is_small_real(sigma)):
        return draw_by_cpython(mu, sigma)
    return mu + draw_standard_normal(rng) * sigma


def draw_standard_normal(rng: Any) -> float:
    """Kinderman and Monahan's ratio of uniforms."""
    while True:
        top = NORMAL_RATIO * (draw_float(rng) - 0.5)
        bottom = 1.0 - draw_float(rng)
        z = float_divide(top, bottom)
        if z * z / 4.0 <= -c_log(bottom):
            return z


def is_moderate(x: Any, low: float, high: float) -> bool:
    """Within such limits no step of a draw can raise."""
    return is_a(x, NUMBERS) and not rarely(not low <= x <= high)


@model("Random.lognormvariate")
def draw_lognormal(rng: Any, /, mu: Any, sigma: Any) -> Any:
    # A normal draw is never 13 deviations from the mean.
    if is_moderate(mu, -1e9, 300.0) and is_moderate(sigma, -30.0, 30.0):
        return not_negative(c_exp(draw_normal(rng, real(mu), real(sigma))))
    return trust(fallback_on_deep_copies(), "float")


@model("Random.paretovariate")
def draw_pareto(rng: Any, /, alpha: Any) -> Any:
    if not is_moderate(alpha, 0.1, 1e9):
        return draw_by_cpython(alpha, 0)
    return c_pow(1.0 - draw_float(rng), -1.0 / alpha)


@model("Random.weibullvariate")
def draw_weibull(rng: Any, /, alpha: Any, beta: Any) -> Any:
    if not (is_small_real(alpha) and is_moderate(beta, 0.1, 1e9)):
        return draw_by_cpython(alpha, beta)
    return alpha * c_pow(draw_exponential(rng), 1.0 / beta)


@model("Random.gammavariate", "Random.betavariate")
def draw_with_shape(_rng: Any, /, alpha: Any, beta: Any) -> Any:
    return draw_by_cpython(alpha, beta)


@model("Random.vonmisesvariate")
def draw_angle(_rng: Any, /, mu: Any, kappa: Any) -> Any:
    return draw_by_cpython(mu, kappa)


@model("Random.binomialvariate")
def draw_binomial(_rng: Any, /, n: Any = 1, p: Any = 0.5) -> Any:
    result = fallback_on_deep_copies()
    return trust(result, "int") if is_a(n, "int") else result
