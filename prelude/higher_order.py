"""`reduce`, `partial` and `cmp_to_key` of `functools`."""

from typing import Any

from .comparisons import equal, greater, less
from .complex_numbers import is_complex
from .operator_functions import each_kept
from .primitives import (
    apply,
    fallback,
    fields,
    has_model,
    is_a,
    is_record,
    kept,
    model,
    poll,
    record,
    require,
    tuple_join,
)


@model("functools.reduce")
def reduce_items(function: Any, iterable: Any, total: Any = ..., /) -> Any:
    if is_a(iterable, "none bool int float object known struct") or is_complex(iterable):
        return fallback()
    total = kept(total)
    for item in iterable:
        poll()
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


@model("functools.cmp_to_key")
def new_key_maker(mycmp: Any) -> Any:
    return record("cmp_to_key", kept(mycmp))


@model("cmp_to_key.__call__")
def make_key(maker: Any, /, obj: Any) -> Any:
    return record("KeyWrapper", fields(maker)[0], kept(obj))


def compare_keys(a: Any, b: Any, relation: Any) -> Any:
    if not is_record(b, "KeyWrapper"):
        return fallback()
    function, item = fields(a)
    return relation(function(item, fields(b)[1]), 0)


@model("KeyWrapper.__lt__")
def key_lt(a: Any, b: Any) -> Any:
    return compare_keys(a, b, less)


@model("KeyWrapper.__gt__")
def key_gt(a: Any, b: Any) -> Any:
    return compare_keys(a, b, greater)


@model("KeyWrapper.__eq__")
def key_eq(a: Any, b: Any) -> Any:
    return compare_keys(a, b, equal)
