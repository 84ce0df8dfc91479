"""`numpy.random`. NumPy draws the numbers, and these models say what type they have."""

from typing import Any

from ..primitives import (
    fallback,
    fallback_on_deep_copies,
    fields,
    is_a,
    model,
    pack,
    trust,
    tuple_length,
)
from .creation import rank_meant
from .indexing import is_whole_number
from .primitives import dtype_meant, typed_record
from .scalars import is_any_scalar, scalar_by_numpy
from .views import array_by_numpy


@model("numpy.random.default_rng")
def default_rng(seed: Any = None) -> Any:
    return (
        typed_record("numpy generator", pack(), fallback())
        if is_a(seed, "none") or is_whole_number(seed)
        else fallback()
    )


@model("numpy generator.__copy__")
def generator_to_object(generator: Any) -> Any:
    return fields(generator)[0]


@model("numpy generator.__unbox__")
def generator_from_global(value: Any, _sample: Any, is_sure: bool) -> Any:
    return typed_record("numpy generator", pack(), value) if is_sure else value


def drawn_floats(size: Any, dtype: str) -> Any:
    if is_a(size, "none"):
        return trust(fallback_on_deep_copies(), "float") if dtype != "" else fallback()
    return (
        fallback() if rank_meant(size) == 0 or dtype == "" else array_by_numpy(dtype, rank_meant(size), True)
    )


@model("numpy.random.rand", "numpy.random.randn")
def legacy_uniform(*shape: Any) -> Any:
    return drawn_floats(None if tuple_length(shape) == 0 else shape, "float64")


@model("numpy.random.random", "numpy.random.random_sample", "numpy.random.standard_normal")
def legacy_random(size: Any = None) -> Any:
    return drawn_floats(size, "float64")


@model("numpy generator.random", "numpy generator.standard_normal")
def generator_random(_generator: Any, /, size: Any = None, dtype: Any = None) -> Any:
    return drawn_floats(size, dtype_meant(dtype, "float64"))


def drawn_from_two(a: Any, b: Any, size: Any) -> Any:
    """With no size, arrays for the parameters would give one."""
    return drawn_floats(
        size, "float64" if not is_a(size, "none") or (is_any_scalar(a) and is_any_scalar(b)) else ""
    )


@model("numpy.random.uniform")
def legacy_between(low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return drawn_from_two(low, high, size)


@model("numpy generator.uniform")
def generator_between(_generator: Any, /, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    return drawn_from_two(low, high, size)


@model("numpy.random.normal")
def legacy_normal(loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return drawn_from_two(loc, scale, size)


@model("numpy generator.normal")
def generator_normal(_generator: Any, /, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    return drawn_from_two(loc, scale, size)


def drawn_ints(size: Any, given: Any) -> Any:
    dtype = dtype_meant(given, "int64")
    return (
        fallback() if rank_meant(size) == 0 or dtype == "" else array_by_numpy(dtype, rank_meant(size), True)
    )


def is_one_int(low: Any, high: Any, size: Any, dtype: Any) -> bool:
    return (
        is_a(size, "none")
        and is_a(dtype, "none")
        and is_whole_number(low)
        and (is_a(high, "none") or is_whole_number(high))
    )


@model("numpy.random.randint")
def legacy_integers(low: Any, high: Any = None, size: Any = None, dtype: Any = None) -> Any:
    return trust(fallback(), "int") if is_one_int(low, high, size, dtype) else drawn_ints(size, dtype)


@model("numpy generator.integers")
def generator_integers(
    _generator: Any, /, low: Any, high: Any = None, size: Any = None, dtype: Any = None
) -> Any:
    return scalar_by_numpy("int64") if is_one_int(low, high, size, dtype) else drawn_ints(size, dtype)


@model("numpy.random.permutation")
def legacy_permutation(count: Any, /) -> Any:
    return array_by_numpy("int64", 1, True) if is_a(count, "int") else fallback()


@model("numpy generator.permutation")
def generator_permutation(_generator: Any, count: Any, /) -> Any:
    return legacy_permutation(count)
