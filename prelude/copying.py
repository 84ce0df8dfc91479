"""`copy.copy` and `copy.deepcopy`. The runtime clones native values by their layouts."""

from typing import Any

from .complex_numbers import is_complex
from .library_runtime import copy_elements
from .long_tuples import contents, is_any_tuple, is_long_tuple
from .primitives import (
    fallback,
    has_copy_hook,
    has_model,
    is_a,
    is_named,
    is_plain_data,
    is_record,
    load,
    may_hold,
    model,
    outline,
    tuple_at,
    tuple_length,
)
from .runtime import list_address
from .set_table import clear_set
from .sets import set_add

IMMUTABLE = "none bool int float char str bytes"


def cloned(value: Any, deep: bool) -> Any:
    holder = [value]
    copy_elements(holder, deep)
    return load(holder, 0)


@model("copy.copy")
def shallow_copy(x: Any) -> Any:
    if is_a(x, IMMUTABLE) or is_any_tuple(x) or is_complex(x) or is_record(x, "range"):
        return x
    if is_a(x, "list bytearray dict") or is_named(x, "deque"):
        return x.copy()
    if is_a(x, "set"):
        return x if is_named(x, "frozenset") else x.copy()
    if is_a(x, "handle") and has_model(x, "_fields"):
        return x.copy()
    if is_named(x, "array"):
        return x[:]
    return cloned(x, False) if is_a(x, "struct") and not has_copy_hook(x) else fallback()


def refill_items(items: Any, start: int, seen: Any) -> None:
    if start < tuple_length(items):
        refill_sets(tuple_at(items, start), seen)
        refill_items(items, start + 1, seen)


@outline
def refill_sets(value: Any, seen: Any) -> None:
    """CPython adds the members to a new set one at a time, which can give them another order."""
    if not may_hold(value, "set"):
        return
    if is_a(value, "tuple"):
        refill_items(value, 0, seen)
    elif is_long_tuple(value):
        refill_container(contents(value), seen)
    elif is_a(value, "list"):
        refill_container(value, seen)
    elif is_a(value, "dict"):
        refill_container(value, seen)
    elif is_a(value, "set"):
        refill_container(value, seen)
    elif is_a(value, "handle"):
        refill_container(value, seen)


def refill_container(container: Any, seen: Any) -> None:
    if list_address(container) in seen:
        return
    seen.add(list_address(container))
    for item in container.items() if is_a(container, "dict") else container:
        refill_sets(item, seen)
    if is_a(container, "set"):
        keys = list(container)
        clear_set(container)
        for key in keys:
            set_add(container, key)


@model("copy.deepcopy")
def deepest_copy(x: Any) -> Any:
    if is_a(x, IMMUTABLE):
        return x
    if not is_plain_data(x):
        return fallback()
    result = cloned(x, True)
    if may_hold(result, "set"):
        refill_sets(result, set())
    return result
