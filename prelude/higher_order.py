"""`functools.reduce` and `functools.partial`."""

from typing import Any

from .complex_numbers import is_complex
from .operator_functions import each_kept
from .primitives import apply, fallback, fields, has_model, is_a, kept, model, record, require, tuple_join


@model("functools.reduce")
def reduce_items(function: Any, iterable: Any, total: Any = ..., /) -> Any:
    if is_a(iterable, "none bool int float object known struct") or is_complex(iterable):
        return fallback()
    total = kept(total)
    for item in iterable:
        total = item if is_a(total, "nothing") else kept(function(total, item))
    require(not is_a(total, "nothing"), "TypeError", "reduce() of empty iterable with no initial value")
    return total


@model("functools.partial")
def new_partial(function: Any, /, *arguments: Any) -> Any:
    if not (is_a(function, "known closure") or has_model(function, "__call__")):
        return fallback()
    return record("partial", function, each_kept(arguments, 0))


@model("partial.__call__")
def call_partial(partial: Any, /, *more: Any) -> Any:
    function, arguments = fields(partial)
    return apply(function, tuple_join(arguments, more))
