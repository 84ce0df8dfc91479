"""The functions of the `random` module, which are the methods of one hidden generator."""

from typing import Any

from .primitives import model
from .random_choices import draw_choice, draw_choices, draw_order, draw_sample
from .random_numbers import (
    draw_angle,
    draw_binomial,
    draw_bits,
    draw_float,
    draw_from_range,
    draw_gauss,
    draw_int,
    draw_interval,
    draw_lognormal,
    draw_normal,
    draw_pareto,
    draw_triangular,
    draw_uniform,
    draw_weibull,
    draw_with_shape,
)


@model("random.random")
def shared_random() -> Any:
    return draw_float(None)


@model("random.getrandbits")
def shared_getrandbits(count: Any, /) -> Any:
    return draw_bits(None, count)


@model("random.randrange")
def shared_randrange(start: Any, stop: Any = None, step: Any = 1) -> Any:
    return draw_from_range(None, start, stop, step)


@model("random.randint")
def shared_randint(a: Any, b: Any) -> Any:
    return draw_int(None, a, b)


@model("random.uniform")
def shared_uniform(a: Any, b: Any) -> Any:
    return draw_uniform(None, a, b)


@model("random.triangular")
def shared_triangular(low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
    return draw_triangular(None, low, high, mode)


@model("random.expovariate")
def shared_expovariate(lambd: Any = ...) -> Any:
    return draw_interval(None, lambd)


@model("random.gauss")
def shared_gauss(mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return draw_gauss(None, mu, sigma)


@model("random.normalvariate")
def shared_normalvariate(mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return draw_normal(None, mu, sigma)


@model("random.lognormvariate")
def shared_lognormvariate(mu: Any, sigma: Any) -> Any:
    return draw_lognormal(None, mu, sigma)


@model("random.paretovariate")
def shared_paretovariate(alpha: Any) -> Any:
    return draw_pareto(None, alpha)


@model("random.weibullvariate")
def shared_weibullvariate(alpha: Any, beta: Any) -> Any:
    return draw_weibull(None, alpha, beta)


@model("random.gammavariate", "random.betavariate")
def shared_gammavariate(alpha: Any, beta: Any) -> Any:
    return draw_with_shape(None, alpha, beta)


@model("random.vonmisesvariate")
def shared_vonmisesvariate(mu: Any, kappa: Any) -> Any:
    return draw_angle(None, mu, kappa)


@model("random.binomialvariate")
def shared_binomialvariate(n: Any = 1, p: Any = 0.5) -> Any:
    return draw_binomial(None, n, p)


@model("random.choice")
def shared_choice(seq: Any) -> Any:
    return draw_choice(None, seq)


@model("random.shuffle")
def shared_shuffle(x: Any) -> None:
    draw_order(None, x)


@model("random.sample")
def shared_sample(population: Any, k: Any, *, counts: Any = None) -> Any:
    return draw_sample(None, population, k, counts=counts)


@model("random.choices")
def shared_choices(population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1) -> Any:
    return draw_choices(None, population, weights, cum_weights=cum_weights, k=k)
