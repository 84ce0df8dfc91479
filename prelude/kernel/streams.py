"""Values, to and from the stream of runtime/bare.h."""

from typing import Any

from ..ndarrays.primitives import item_size, wrapping_add
from ..primitives import (
    arguments_of,
    head_of,
    init,
    mentions,
    model,
    new_list,
    new_tuple,
    pack,
    set_length,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import list_address
from .arrays.elementwise import flat_items
from .arrays.views import new_kernel_array, set_flat_item, shape_of_array
from .forms import declared
from .numbers import kernel_number, raw_number, wrapped_raw
from .runtime import count_references, get_float, get_int, get_text, put_float, put_int, put_text


def put_raw(raw: Any, form: str) -> None:
    if form == "float":
        put_float(raw)
    elif form == "bool":
        put_int(int(raw), 1)
    else:
        put_int(wrapping_add(raw, 0), 4 if form == "receiver" else item_size(form))


def put_all(values: Any, forms: Any, start: int) -> None:
    if start < tuple_length(forms):
        put_value(values[start], tuple_at(forms, start))
        put_all(values, forms, start + 1)


def put_value(value: Any, form: str) -> None:
    head = head_of(form)
    if head == "str":
        put_text(value)
    elif head == "tuple":
        put_all(value, arguments_of(form), 0)
    elif head == "list":
        put_int(len(value), 4)
        for item in value:
            put_value(item, arguments_of(form)[0])
    elif head == "ndarray":
        for extent in shape_of_array(value):
            put_int(extent, 4)
        for raw in flat_items(value):
            put_raw(raw, arguments_of(form)[0])
    elif head != "None":
        put_raw(raw_number(value), form)


@model("kernel.put")
def put_declared(value: Any, form: str, what: str) -> None:
    put_value(declared(value, form, what), form)


def held_items(values: Any, forms: Any, addresses: Any, start: int) -> Any:
    if start == tuple_length(forms):
        return pack()
    first = held_lists(values[start], tuple_at(forms, start), addresses)
    return tuple_join(pack(first), held_items(values, forms, addresses, start + 1))


@model("kernel.note_lists")
def held_lists(value: Any, form: str, addresses: Any) -> Any:
    """Notes the address of each list in the value. While the result lives, no other list can get one."""
    if not mentions(form, "list"):
        return None
    if head_of(form) == "tuple":
        return new_tuple(held_items(value, arguments_of(form), addresses, 0))
    addresses.append(kernel_number("int64", list_address(value)))
    if not mentions(arguments_of(form)[0], "list"):
        return value
    held = new_list(len(value))
    for item in value:
        held.append(held_lists(item, arguments_of(form)[0], addresses))
    return value, held


@model("kernel.keep")
def keep_until_now(held: Any) -> None:
    count_references(held)


def get_raw(form: str) -> Any:
    if form == "float":
        return get_float()
    return get_int(1) != 0 if form == "bool" else wrapped_raw(get_int(item_size(form)), form)


def get_all(forms: Any, start: int) -> Any:
    if start == tuple_length(forms):
        return pack()
    first = get_value(tuple_at(forms, start))
    return tuple_join(pack(first), get_all(forms, start + 1))


def get_extents(rank: int) -> Any:
    if rank == 0:
        return pack()
    first = get_int(4) & 0x7FFFFFFF
    return tuple_join(pack(first), get_extents(rank - 1))


def get_array(element: str, rank: int) -> Any:
    shape = get_extents(rank)
    array = new_kernel_array("float64" if element == "float" else element, shape)
    for index in range(len(flat_items(array))):
        set_flat_item(array, index, get_raw(element))
    return array


def get_list(element: str) -> Any:
    count = get_raw("uint32")
    items = new_list(count)
    for index in range(count):
        init(items, index, get_value(element))
        set_length(items, index + 1)
    return items


@model("kernel.read")
def get_value(form: str) -> Any:
    head = head_of(form)
    if head == "None":
        return None
    if head == "str":
        return get_text()
    if head == "tuple":
        return new_tuple(get_all(arguments_of(form), 0))
    if head == "list":
        return get_list(arguments_of(form)[0])
    if head == "ndarray":
        return get_array(arguments_of(form)[0], arguments_of(form)[1])
    return kernel_number(form, get_raw(form))
