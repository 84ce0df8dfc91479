"""The arrays and buffers that C passes. Each is a record of an address, packed extents and packed strides."""

from typing import Any

from ..constants import LONGEST
from ..ndarrays.numbers import load_element, store_element, weak_fits, weak_number
from ..ndarrays.primitives import dtype_of, has_kind, typed_record, wrapping_add, wrapping_multiply
from ..primitives import (
    boxed,
    fallback,
    fields,
    is_a,
    iterator,
    model,
    new_tuple,
    pack,
    position,
    require,
    rising,
    stop,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from ..ranges import as_index
from ..vocabulary.pointers import ANY_REGION


def new_strided(dtype: str, address: int, extents: Any, strides: Any) -> Any:
    return typed_record("strided", pack(dtype, tuple_length(extents)), address, extents, strides)


def items_after(items: Any, start: int) -> Any:
    if start == tuple_length(items):
        return pack()
    return tuple_join(pack(tuple_at(items, start)), items_after(items, start + 1))


def address_in_strided(array: Any, place: int) -> int:
    address, _, strides = fields(array)
    return wrapping_add(address, wrapping_multiply(place, tuple_at(strides, 0)))


def place_in_strided(array: Any, index: Any) -> int:
    return position(as_index(index), strided_length(array), "index out of range")


def item_of_strided(array: Any, place: int) -> Any:
    _, extents, strides = fields(array)
    address = address_in_strided(array, place)
    if tuple_length(extents) == 1:
        return load_element(dtype_of(array), ANY_REGION, boxed(None), address, 0)
    return new_strided(dtype_of(array), address, items_after(extents, 1), items_after(strides, 1))


def is_strided_key(array: Any, key: Any) -> bool:
    return is_a(key, "tuple") and 0 < tuple_length(key) <= tuple_length(fields(array)[1])


def number_for_c(dtype: str, value: Any) -> Any:
    """A float is rounded as it is stored or returned."""
    if dtype == "bool":
        require(is_a(value, "bool int"), "TypeError", "C needs a bool here")
        return value != 0
    if has_kind(dtype, "iu"):
        require(is_a(value, "bool int"), "TypeError", "C needs an int here")
        require(weak_fits(value, dtype), "OverflowError", "the int is beyond the range of its type in C")
        return weak_number(value, dtype)
    if has_kind(dtype, "c"):
        return complex(value)
    require(is_a(value, "bool int float"), "TypeError", "C needs a real number here")
    return float(value)


@model("strided.__len__")
def strided_length(array: Any) -> Any:
    return tuple_at(fields(array)[1], 0)


@model("strided.__getitem__")
def strided_item(array: Any, key: Any) -> Any:
    if is_a(key, "bool int"):
        return item_of_strided(array, place_in_strided(array, key))
    if not is_strided_key(array, key):
        return fallback()
    item = strided_item(array, tuple_at(key, 0))
    return item if tuple_length(key) == 1 else strided_item(item, items_after(key, 1))


@model("strided.__setitem__")
def set_strided_item(array: Any, key: Any, value: Any) -> None:
    if is_strided_key(array, key):
        if tuple_length(key) == 1:
            set_strided_item(array, tuple_at(key, 0), value)
        else:
            set_strided_item(strided_item(array, tuple_at(key, 0)), items_after(key, 1), value)
    elif is_a(key, "bool int") and tuple_length(fields(array)[1]) == 1:
        address = address_in_strided(array, place_in_strided(array, key))
        store_element(
            dtype_of(array), ANY_REGION, boxed(None), address, 0, number_for_c(dtype_of(array), value)
        )
    else:
        fallback()


@model("strided.__getattr__")
def strided_attribute(array: Any, name: str) -> Any:
    if name == "shape":
        return new_tuple(fields(array)[1])
    return tuple_length(fields(array)[1]) if name == "ndim" else fallback()


@model("strided.__cursor__")
def strided_begin(array: Any) -> Any:
    return iterator("strided iterator", array, rising(0, 0, LONGEST))


@model("strided iterator.__step__")
def strided_step(state: Any) -> Any:
    array, place = fields(state)
    if place >= strided_length(array):
        stop()
    return pack(item_of_strided(array, place), updated(state, array, place + 1))
