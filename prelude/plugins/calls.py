"""Calls from native code into a library's C, and back."""

from typing import Any

from ..primitives import (
    apply,
    boxed,
    confine,
    is_a,
    model,
    new_tuple,
    object_list,
    outline,
    pack,
    probe,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import call_for_float, call_for_int
from .primitives import callback
from .runtime import (
    begin_callback,
    current_callback,
)


@model("plugin.__word__")
def word_to_remember(given: Any) -> int:
    value = probe(given, "int")
    return confine(value, -(2**63), 2**63 - 1) if is_a(value, "int") and -(2**63) <= value < 2**63 else -1


def numbers_of_kind(numbers: Any, index: int, kind: str, count: int, zero: Any) -> Any:
    """Those from `index` on, and then zeros up to `count`."""
    if index == tuple_length(numbers):
        return pack() if count == 0 else numbers_of_kind(pack(zero), 0, kind, count, zero)
    number = tuple_at(numbers, index)
    if not is_a(number, kind):
        return numbers_of_kind(numbers, index + 1, kind, count, zero)
    return tuple_join(pack(number), numbers_of_kind(numbers, index + 1, kind, count - 1, zero))


def c_call_arguments(address: int, numbers: Any) -> Any:
    ints, floats = numbers_of_kind(numbers, 0, "int", 12, 0), numbers_of_kind(numbers, 0, "float", 8, 0.0)
    return tuple_join(pack(address, False, tuple_length(numbers) > 6), ints, floats)


def call_c(address: int, *numbers: Any) -> Any:
    """Calls a C function that gives a double, with the GIL. Each number is a float, or an int of 64 bits."""
    return apply(call_for_float, c_call_arguments(address, numbers))


def call_c_for_int(address: int, *numbers: Any) -> Any:
    """The same, for one that gives an int of 64 bits."""
    return apply(call_for_int, c_call_arguments(address, numbers))


@callback
@outline
def serve_callback(function: Any, operands: Any) -> None:
    call = current_callback()
    # The caller goes on even if the function is sure to raise.
    if call != 0:
        apply(function, tuple_join(pack(call), operands))


def with_callback(runner: Any, arguments: Any, gives_float: bool, function: Any, *operands: Any) -> Any:
    """Calls `runner(address, *arguments)`, which may call the C function at that address, with the GIL.

    That runs `function(call, *operands)`. It reads up to six ints or pointers with `callback_int` and four
    doubles with `callback_float`, and answers with `callback_give`. Once it has raised, C gets only zeros.
    The result is packed: what the runner gave and None, or None and a function that raises that exception.
    """
    results = object_list()
    begin_callback(runner, boxed(new_tuple(arguments)), gives_float, results)
    serve_callback(function, operands)
    return pack(results[0], results[1])
