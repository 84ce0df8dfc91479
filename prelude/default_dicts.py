"""`collections.defaultdict`."""

from typing import Any

from .dict_table import find_key, new_dict, value_at
from .dicts import UNKNOWN_MAPPING, add_all, add_keywords, set_dict_item
from .hashing import raise_key_error
from .primitives import boxed, fallback, is_a, kept, model, require


def new_default_dict(factory: Any) -> Any:
    d = new_dict("defaultdict")
    d.factory = kept(factory)
    return d


@model("collections.defaultdict")
def builtin_defaultdict(factory: Any = None, source: Any = ..., /, **named: Any) -> Any:
    if is_a(source, UNKNOWN_MAPPING) or not is_a(factory, "none known closure object"):
        return fallback()
    if is_a(factory, "object"):
        is_valid = factory is None or bool(boxed(callable)(factory))
        require(is_valid, "TypeError", "first argument must be callable or None")
    d = new_default_dict(factory)
    add_all(d, source)
    add_keywords(d, named)
    return d


@model("defaultdict.__getitem__")
def default_dict_item(d: Any, key: Any) -> Any:
    position = find_key(d, key)
    if position >= 0:
        return value_at(d, position)
    factory = d.factory
    if factory is None:
        raise_key_error(key)
    value = kept(factory())
    set_dict_item(d, key, value)
    return value
