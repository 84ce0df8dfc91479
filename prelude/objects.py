"""Values that CPython owns: what to test them for, and how to use them in place.

A model's arguments are tested for the kinds that its `__expects__` model names, or failing that its module's.
"""

from typing import Any

from .primitives import as_data, fallback, in_place, is_a, is_constant, model
from .runtime import (
    append_to_list,
    get_from_dict,
    get_item_at,
    is_list_object,
    set_float_at,
    set_float_attribute,
    set_item_at,
)
from .table_runtime import is_dict_object


@model("math.__expects__", "builtins.abs.__expects__", "builtins.round.__expects__")
@model("builtins.pow.__expects__", "builtins.divmod.__expects__", "random.uniform.__expects__")
@model("random.gauss.__expects__", "random.expovariate.__expects__", "Random.uniform.__expects__")
@model("Random.gauss.__expects__", "Random.expovariate.__expects__")
def expects_numbers() -> str:
    return "int float"


@model("builtins.chr.__expects__", "random.randrange.__expects__", "random.randint.__expects__")
@model("Random.randrange.__expects__", "Random.randint.__expects__", "math.gcd.__expects__")
@model("math.lcm.__expects__", "math.isqrt.__expects__", "list.__getitem__.__expects__")
def expects_ints() -> str:
    return "int"


@model("builtins.ord.__expects__")
def expects_text() -> str:
    return "str"


@model("builtins.int.__expects__", "builtins.float.__expects__")
def expects_numbers_or_text() -> str:
    return "int float str"


@model("math.prod.__expects__", "math.fsum.__expects__", "math.dist.__expects__", "math.sumprod.__expects__")
def expects_anything() -> str:
    return "object"


def is_position(key: Any) -> bool:
    """For a dict the key has to be boxed again, which for a large constant would be a loss."""
    return is_a(key, "int") and (not is_constant(key) or -5 <= key <= 256)


def is_computed_float(value: Any) -> bool:
    """Such a value can be written over the float that it replaces, if nothing else has that."""
    return is_a(value, "float") and not is_constant(value)


@model("object.__getitem__")
def object_item(container: Any, key: Any) -> Any:
    return get_item_at(container, key) if is_position(key) else fallback()


@model("object.__setitem__")
def set_object_item(container: Any, key: Any, value: Any) -> None:
    if not is_position(key):
        fallback()
    elif is_computed_float(value):
        set_float_at(container, key, value)
    else:
        set_item_at(container, key, value)


@model("object.__setattr__")
def set_object_attribute(owner: Any, name: str, value: Any) -> None:
    if is_computed_float(value):
        set_float_attribute(owner, name, value)
    else:
        fallback()


@model("object.append.__in_place__")
def append_to_object(items: Any, item: Any, /) -> Any:
    if not is_list_object(items):
        return fallback()
    in_place()
    return append_to_list(items, item)


@model("object.get.__in_place__")
def get_from_object(mapping: Any, key: Any, default: Any = None, /) -> Any:
    if not is_dict_object(mapping) or not is_a(default, "none bool int float char str bytes object"):
        return fallback()
    in_place()
    return get_from_dict(mapping, key, default)


@model("json.loads", "json.load")
def json_document(_source: Any, /) -> Any:
    return as_data(fallback())
