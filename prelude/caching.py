"""`functools.cache` and `functools.lru_cache`.

A cached function is a record of the function, `maxsize`, and a handle with the counts and the table. A
bounded cache's table is an OrderedDict, whose first key is the one used longest ago.
"""

from typing import Any

from .dict_table import add_entry, find_entry, new_dict, put_entry, remove_entry, value_at
from .hashing import hash_of
from .iteration import MOST_ROUNDS
from .operator_functions import each_kept
from .ordered_dicts import first_entry, move_to_back, new_ordered_dict
from .primitives import (
    apply,
    boxed,
    fallback,
    fields,
    is_a,
    is_constant,
    is_function_value,
    is_standalone,
    kept,
    library_member,
    may_be,
    model,
    new_native,
    new_tuple,
    probe,
    record,
    require,
    rising,
    tuple_length,
)

DEFAULT_CACHE_SIZE = 128


def is_cacheable(function: Any) -> bool:
    return is_a(function, "closure") or is_function_value(function)


def cached(function: Any, limit: Any) -> Any:
    state = new_native("handle", "cache")
    state.table = new_dict("dict") if not may_be(limit, "int") else new_ordered_dict()
    state.hits = state.misses = rising(0, 0, MOST_ROUNDS)
    return record("cached function", function, limit, state)


@model("functools.cache")
def make_cache(function: Any, /) -> Any:
    return cached(function, None) if is_cacheable(function) else fallback()


@model("functools.lru_cache")
def make_lru_cache(maxsize: Any = DEFAULT_CACHE_SIZE, typed: Any = False) -> Any:
    if not (is_a(typed, "bool") and is_constant(typed)) or typed or may_be(maxsize, "bool float object"):
        return fallback()
    if is_cacheable(maxsize):
        return cached(maxsize, DEFAULT_CACHE_SIZE)
    return record("cache decorator", maxsize) if is_a(maxsize, "none int") else fallback()


@model("cache decorator.__call__")
def apply_cache_decorator(decorator: Any, function: Any, /) -> Any:
    if not is_cacheable(function):
        return fallback()
    (size,) = fields(decorator)
    limit = None if size is None else max(size, 0)
    require(limit is None or limit < 2**63, "OverflowError", "cannot fit 'int' into an index-sized integer")
    return cached(function, limit)


def cache_key(arguments: Any) -> Any:
    """A lone int or str is its own key, so `f(1)` and `f(1.0)` are cached apart."""
    if tuple_length(arguments) != 1:
        return new_tuple(arguments)
    argument = probe(arguments[0], "int str")
    return argument if is_a(argument, "int char str") else (argument,)


@model("cached function.__call__")
def call_cached(wrapper: Any, /, *arguments: Any) -> Any:
    function, limit, state = fields(wrapper)
    arguments = each_kept(arguments, 0)
    if limit is not None and limit == 0:
        state.misses = rising(state.misses + 1, 0, MOST_ROUNDS)
        return apply(function, arguments)
    table = state.table
    if not is_a(table, "dict"):
        # The table has just escaped, so the cache has to follow, and this pass will be repeated.
        return fallback()
    key = cache_key(arguments)
    hashed = hash_of(key)
    position = find_entry(table, key, hashed)
    if position >= 0:
        state.hits = rising(state.hits + 1, 0, MOST_ROUNDS)
        result = value_at(table, position)
        if limit is not None:
            move_to_back(table, position)
        return result
    state.misses = rising(state.misses + 1, 0, MOST_ROUNDS)
    result = kept(apply(function, arguments))
    if limit is None:
        put_entry(table, key, result, hashed)
    elif find_entry(table, key, hashed) < 0:
        if table.used >= limit:
            remove_entry(table, first_entry(table))
        add_entry(table, key, result, hashed)
    return result


@model("cached function.cache_info")
def cache_info(wrapper: Any, /) -> Any:
    _, limit, state = fields(wrapper)
    if is_standalone():
        return record("CacheInfo", state.hits, state.misses, limit, len(state.table))
    info_class = boxed(library_member("functools.lru_cache")).__globals__["_CacheInfo"]
    return info_class(state.hits, state.misses, limit, len(state.table))


@model("cached function.cache_clear")
def cache_clear(wrapper: Any, /) -> None:
    _, _, state = fields(wrapper)
    state.hits = state.misses = rising(0, 0, MOST_ROUNDS)
    state.table.clear()
