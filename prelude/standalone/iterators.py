"""The rare operands and the errors of what makes or consumes an iterator."""

from typing import Any

from ..arithmetic import integer
from ..combinatorics import pools_of
from ..comparisons import greater, less, matches
from ..complex_numbers import is_complex
from ..constants import OPAQUE
from ..counters import entry_items
from ..generators import builtin_next
from ..heaps import best_of
from ..higher_order import reduce_items
from ..instances import shown_fields, type_name
from ..iteration import apply_in_step
from ..iterator_tools import is_outside, size_argument
from ..long_tuples import append_each
from ..primitives import (
    address_of,
    boxed,
    class_has,
    cursor,
    fallback,
    fields,
    has_method,
    is_a,
    iterator,
    joined,
    kept,
    model,
    new_list,
    new_tuple,
    nothing,
    pack,
    require,
    stop,
)
from ..reductions import extreme, fits_long
from ..set_algebra import add_others, intersection_of
from ..sets import copy_of_set
from ..unpacked_calls import product_of_rows
from .exceptions import exception_class_number, is_exception_class, is_exception_of
from .files import is_file
from .rejection import raise_as, raise_as_for_none, refuse_builtin, require_as
from .runtime import new_exception, replaced_name


def is_never_iterable(value: Any) -> bool:
    return is_a(value, "none bool int float closure") or is_complex(value)


@model("standalone.builtins.iter")
def calls_until(function: Any, sentinel: Any, /) -> Any:
    # Any record that is worth calling is a bound method, or has a model.
    if not is_a(function, "record known") and not callable(function):
        return refuse_builtin(function, sentinel)
    return iterator("callable_iterator", kept(function), kept(sentinel))


@model("callable_iterator.__step__")
def call_until_step(state: Any) -> Any:
    function, sentinel = fields(state)
    item = apply_in_step(function, pack())
    if matches(sentinel, item):
        stop()
    return pack(item, state)


@model("standalone.builtins.next")
def next_of_anything(source: Any, default: Any = ..., /) -> Any:
    return builtin_next(cursor(source), default) if is_file(source) else refuse_builtin(source, default)


def exception_to_throw(given: Any) -> Any:
    if is_a(given, "known"):
        return given() if is_exception_class(given) else fallback()
    if is_a(given, "object") and is_exception_of(given, address_of(BaseException)):
        return given
    name = type_name(given)
    if is_a(given, "object") and name == "type":
        made = new_exception(given, boxed(pack()))
        # Only generated code could run the `__init__` of one of the program's.
        require(exception_class_number(made) == 0, "NotImplementedError", "throwing this class needs CPython")
        return made
    raise TypeError(f"exceptions must be classes or instances deriving from BaseException, not {name}")


@model("standalone.builtins.reversed")
def reversed_anything(items: Any, /) -> Any:
    if not is_a(items, "struct"):
        return refuse_builtin(items)
    if has_method(items, "__reversed__"):
        return items.__reversed__()
    if class_has(items, "__reversed__") or class_has(items, "__getitem__"):
        return fallback()
    raise_as_for_none("reversed(None)", items)


@model("standalone.builtins.sum")
def sum_from_anything(iterable: Any, /, start: Any = 0) -> Any:
    if is_a(start, "char str bytes bytearray"):
        return refuse_builtin(iterable, start)
    # Any other total than an int or a float takes CPython's plain loop.
    for item in iterable:
        start = start + item
    return start


@model("builtins.max.__unpacked__")
def largest_of_arguments(arguments: Any, /, *, key: Any = None) -> Any:
    return extreme_of_arguments(arguments, key, greater, "max()")


@model("builtins.min.__unpacked__")
def smallest_of_arguments(arguments: Any, /, *, key: Any = None) -> Any:
    return extreme_of_arguments(arguments, key, less, "min()")


def extreme_of_arguments(arguments: Any, key: Any, beats: Any, empty_call: str) -> Any:
    require_as(len(arguments) > 0, empty_call)
    if len(arguments) == 1:
        return extreme(pack(arguments[0]), key, nothing(), beats)
    return extreme(pack(arguments), key, nothing(), beats)


@model("set.union.__unpacked__")
def union_of_all(s: Any, sources: Any) -> Any:
    result = copy_of_set(s)
    for source in sources:
        add_others(result, s, pack(source), 0)
    return result


@model("set.intersection.__unpacked__")
def intersection_with_all(s: Any, others: Any) -> Any:
    result = s if others else copy_of_set(s)
    for other in others:
        result = intersection_of(result, other)
    return result


@model("standalone.functools.reduce")
def reduce_anything(function: Any, iterable: Any, total: Any = ..., /) -> Any:
    if is_never_iterable(iterable):
        raise_as("import functools; functools.reduce(max, None)")
    return reduce_items(function, cursor(iterable), total) if is_a(iterable, "struct") else fallback()


@model("standalone.heapq.nsmallest", "standalone.heapq.nlargest")
def best_of_anything(n: Any, iterable: Any, key: Any = None) -> Any:
    if not is_a(n, "bool int") or is_a(iterable, OPAQUE):
        return fallback()
    return best_of(integer(n), list(iterable), key, replaced_name() == "nlargest") if n > 0 else new_list(0)


@model("standalone.Counter.most_common")
def commonest_of_anything(counter: Any, n: Any = None) -> Any:
    return (
        best_of(integer(n), list(entry_items(counter)), count_of_entry, True)
        if is_a(n, "bool int")
        else fallback()
    )


def count_of_entry(entry: Any) -> Any:
    return entry[1]


@model("standalone.itertools.product")
def any_product_of(*iterables: Any, repeat: Any = 1) -> Any:
    count = size_argument(repeat)
    require_as(count >= 0, "import itertools; itertools.product(repeat=-1)")
    pools = new_list(0)
    if count > 0:
        append_each(pools, pools_of(iterables, 0), 0)
    return product_of_rows(pools * count)


def check_islice_bounds(start: Any, end: Any, step: Any) -> None:
    require_as(end is None or (end != -1 and fits_long(end)), "import itertools; itertools.islice('', -1)")
    require_as(
        not is_outside(start, 0) and not is_outside(end, 0), "import itertools; itertools.islice('', -1, 0)"
    )
    require_as(not is_outside(step, 1), "import itertools; itertools.islice('', 0, 0, 0)")


# ---- What `cache_info` gives


@model("CacheInfo.__getattr__")
def attribute_of_cache_info(info: Any, name: str) -> Any:
    hits, misses, limit, size = fields(info)
    if name == "hits" or name == "misses":
        return hits if name == "hits" else misses
    return limit if name == "maxsize" else size if name == "currsize" else fallback()


@model("CacheInfo.__cursor__")
def cache_info_begin(info: Any) -> Any:
    return cursor(new_tuple(fields(info)))


@model("CacheInfo.__getitem__")
def cache_info_item(info: Any, index: Any) -> Any:
    return new_tuple(fields(info))[index]


@model("CacheInfo.__repr__")
def repr_of_cache_info(info: Any, /) -> str:
    return "CacheInfo" + joined(shown_fields(pack("hits", "misses", "maxsize", "currsize"), fields(info), 0))
