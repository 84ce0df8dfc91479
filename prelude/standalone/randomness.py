"""Seeds of `random`, and the arguments that its models leave to CPython."""

from typing import Any

from ..constants import NUMBERS
from ..library_runtime import random_gauss
from ..primitives import (
    apply,
    boxed,
    fallback,
    is_a,
    is_record,
    model,
    pack,
    python_version,
    tuple_join,
)
from ..random_numbers import draw_exponential, draw_float, draw_many_bits, real_generator
from .numbers import require_as
from .runtime import random_new, random_seed, replaced_name


@model("standalone.random.Random")
def seeded_generator(x: Any = None) -> Any:
    return random_new(boxed(x)) if is_a(x, "none int") else fallback()


@model("standalone.Random.seed")
def seed_generator(rng: Any, a: Any = None) -> Any:
    return random_seed(real_generator(rng), boxed(a)) if is_a(a, "none int") else fallback()


@model("standalone.Random.getrandbits")
def any_count_of_bits(rng: Any, count: Any, /) -> Any:
    if not is_a(count, "int"):
        return fallback()
    require_as(count >= 0, "import random; random.getrandbits(-1)")
    return draw_many_bits(rng, count)


@model("standalone.Random.randrange")
def refuse_range(_rng: Any, /, start: Any, stop: Any = None, step: Any = 1) -> Any:
    if not (is_a(start, "int") and is_a(stop, "none int") and is_a(step, "int")):
        return fallback()
    if stop is None:
        require_as(step == 1, "import random; random.randrange(1, step=2)")
        raise ValueError("empty range for randrange()")
    require_as(step != 0, "import random; random.randrange(0, 1, 0)")
    if python_version() >= 312:
        raise ValueError(f"empty range in randrange({start}, {stop}{'' if step == 1 else f', {step}'})")
    raise ValueError(
        "empty range for randrange()" + (f" ({start}, {stop}, {stop - start})" if step == 1 else "")
    )


@model("standalone.Random.randint")
def refuse_bounds(rng: Any, /, a: Any, b: Any) -> Any:
    if not (is_a(a, "int") and is_a(b, "int")):
        return fallback()
    if python_version() >= 314:
        raise ValueError(f"empty range in randint({a}, {b})")
    return refuse_range(rng, a, b + 1)


@model("standalone.Random.choice")
def refuse_choice(_rng: Any, /, seq: Any) -> Any:
    if not is_a(seq, "list tuple char str bytes") and not is_record(seq, "range"):
        return fallback()
    len(seq)
    raise IndexError("Cannot choose from an empty sequence")


@model("standalone.Random.uniform")
def any_uniform(rng: Any, /, a: Any, b: Any) -> Any:
    return a + (b - a) * draw_float(rng) if is_a(a, NUMBERS) and is_a(b, NUMBERS) else fallback()


@model("standalone.Random.expovariate")
def any_interval(rng: Any, /, lambd: Any) -> Any:
    return draw_exponential(rng) / lambd if is_a(lambd, NUMBERS) else fallback()


@model("standalone.Random.gauss")
def any_gauss(rng: Any, /, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    return (
        mu + random_gauss(real_generator(rng)) * sigma
        if is_a(mu, NUMBERS) and is_a(sigma, NUMBERS)
        else fallback()
    )


@model("standalone.random.seed", "standalone.random.getrandbits", "standalone.random.randrange")
@model("standalone.random.randint", "standalone.random.choice", "standalone.random.uniform")
@model("standalone.random.expovariate", "standalone.random.gauss")
def on_default_generator(*arguments: Any) -> Any:
    name, given = replaced_name(), tuple_join(pack(None), arguments)
    if name == "seed" or name == "getrandbits":
        return apply(seed_generator, given) if name == "seed" else apply(any_count_of_bits, given)
    if name == "randrange" or name == "randint":
        return apply(refuse_range, given) if name == "randrange" else apply(refuse_bounds, given)
    if name == "choice" or name == "uniform":
        return apply(refuse_choice, given) if name == "choice" else apply(any_uniform, given)
    return apply(any_interval, given) if name == "expovariate" else apply(any_gauss, given)
