"""The functions of SciPy that take a low-level callable, which gets the program's function as one.

When that raises, SciPy is called again with a stand-in that raises the same exception at once. The
traceback then has the frames that it would have had.
"""

from typing import Any

from prelude.arithmetic import real
from prelude.ndarrays.primitives import dtype_of, new_region, store_number
from prelude.ndarrays.scalars import is_numpy_scalar, number_of
from prelude.ndarrays.views import array_from_object
from prelude.plugins.calls import with_callback
from prelude.plugins.primitives import is_likely_function
from prelude.plugins.runtime import (
    callback_array,
    callback_float,
    callback_give,
    callback_int,
    object_to_double,
)
from prelude.primitives import (
    apply,
    boxed,
    fallback,
    fallback_on_shallow_copies,
    is_a,
    model,
    new_tuple,
    not_implemented,
    pack,
    probe,
    rarely,
    trust,
    tuple_join,
)

from . import glue


def can_be_called_back(function: Any, extra: Any) -> bool:
    return is_a(extra, "tuple") and (is_a(function, "known closure") or is_likely_function(function))


def hand_over(runner: Any, settings: Any, gives_float: bool, caller: Any, function: Any, extra: Any) -> Any:
    # What has taken a function's place may be a low-level callable, which Python cannot call.
    if is_likely_function(function) and rarely(isinstance(function, tuple)):
        return pack(boxed(not_implemented()), boxed(None))
    return with_callback(runner, settings, gives_float, caller, function, tuple_join(extra))


def as_double(result: Any) -> float:
    value = probe(result, "float")
    if is_numpy_scalar(value) and dtype_of(value) == "float64":
        return real(number_of(value))  # type: ignore[no-any-return]
    return real(value) if is_a(value, "bool int float") else object_to_double(value)


def call_integrand(call: int, function: Any, extra: Any) -> None:
    callback_give(call, 0, as_double(apply(function, tuple_join(pack(callback_float(call, 0)), extra))))


def pair_of_floats(pair: Any) -> Any:
    return new_tuple(pack(trust(pair[0], "float"), trust(pair[1], "float")))


@model("scipy.integrate.quad")
def quad(
    func: Any,
    a: Any,
    b: Any,
    args: Any = (),
    *,
    epsabs: Any = 1.49e-8,
    epsrel: Any = 1.49e-8,
    limit: Any = 50,
    points: Any = None,
) -> Any:
    extra = pack(args) if is_a(args, "bool int float") else args
    if not can_be_called_back(func, extra):
        return pair_of_floats(fallback())
    settings = pack(a, b, epsabs, epsrel, limit, points)
    outcome, raiser = hand_over(glue.quad, settings, True, call_integrand, func, extra)
    if rarely(raiser is not None):
        apply(glue.quad_again, settings)(raiser)
        raiser()
    if rarely(outcome is not_implemented()):
        return pair_of_floats(fallback_on_shallow_copies())
    if rarely(len(outcome) > 2):
        outcome[2]()
    return pair_of_floats(outcome)


def call_filter(call: int, function: Any, extra: Any) -> None:
    window = callback_array(call, callback_int(call, 0), callback_int(call, 1))
    values = array_from_object(window, "float64", 1, new_region(), True, True)
    result = as_double(apply(function, tuple_join(pack(values), extra)))
    store_number("float64", 0, window, callback_int(call, 2), 0, result)
    callback_give(call, 1, 0.0)


@model("scipy.ndimage.generic_filter")
def generic_filter(
    input: Any,
    function: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    extra_arguments: Any = (),
) -> Any:
    if not can_be_called_back(function, extra_arguments):
        return fallback()
    settings = pack(input, size, footprint, output, mode, cval, origin)
    outcome, raiser = hand_over(glue.generic_filter, settings, False, call_filter, function, extra_arguments)
    if rarely(raiser is not None):
        apply(glue.generic_filter_again, settings)(raiser)
        raiser()
    return fallback_on_shallow_copies() if rarely(outcome is not_implemented()) else outcome
