"""A NumPy array, or a row of one. Its elements are NumPy's scalars.

It is a record of: an address, the index there of its first element, its extents and its strides in elements,
both packed, and whether it may be written.
"""

from typing import Any

from ..constants import LONGEST
from ..dialect.primitives import refuse
from ..ndarrays.primitives import (
    dtype_of,
    has_kind,
    item_size,
    ndim_of,
    typed_record,
    wrapping_add,
    wrapping_multiply,
)
from ..ndarrays.scalars import is_numpy_scalar, new_scalar, number_of
from ..primitives import (
    confine,
    fields,
    is_a,
    is_constant,
    model,
    new_tuple,
    pack,
    position,
    require,
    tuple_at,
    tuple_join,
    tuple_length,
    with_members,
)
from .operations import load_from_device, store_on_device
from .scalars import cast_for_device, device_index, settled_scalar


def new_device_array(
    dtype: str, address: int, start: int, extents: Any, strides: Any, is_mutable: bool
) -> Any:
    form = pack(dtype, tuple_length(extents))
    return typed_record("gpu array", form, address, start, extents, strides, is_mutable)


def elements_from(extents: Any, axis: int) -> Any:
    if axis >= tuple_length(extents) - 1:
        return 1 if axis == tuple_length(extents) else tuple_at(extents, axis)
    return confine(wrapping_multiply(tuple_at(extents, axis), elements_from(extents, axis + 1)), 0, LONGEST)


def packed_strides(extents: Any, axis: int) -> Any:
    if axis == tuple_length(extents):
        return pack()
    return tuple_join(pack(elements_from(extents, axis + 1)), packed_strides(extents, axis + 1))


def axes_from(values: Any, axis: int) -> Any:
    if axis == tuple_length(values):
        return pack()
    return tuple_join(pack(tuple_at(values, axis)), axes_from(values, axis + 1))


def given_indexes(array: Any, index: Any) -> Any:
    indexes = index if is_a(index, "tuple") else pack(index)
    if tuple_length(indexes) > ndim_of(array):
        refuse("too many indices for an array of ", ndim_of(array), " axes")
    return indexes


def element_place(array: Any, indexes: Any, axis: int, start: int) -> int:
    if axis == tuple_length(indexes):
        return start
    _, _, extents, strides, _ = fields(array)
    index = tuple_at(indexes, axis)
    if is_a(index, "bool"):
        refuse("a GPU kernel cannot index an array with a bool")
    place = position(device_index(index), tuple_at(extents, axis), "an index is out of bounds for its axis")
    distance = wrapping_multiply(place, tuple_at(strides, axis))
    start = distance if is_constant(start) and start == 0 else wrapping_add(start, distance)
    return element_place(array, indexes, axis + 1, start)


@model("gpu array.__getitem__")
def device_array_item(array: Any, index: Any) -> Any:
    address, start, extents, strides, is_mutable = fields(array)
    indexes, dtype = given_indexes(array, index), dtype_of(array)
    place, count = element_place(array, indexes, 0, start), tuple_length(indexes)
    if count == ndim_of(array):
        return new_scalar(dtype, load_from_device(dtype, address, place))
    return new_device_array(
        dtype, address, place, axes_from(extents, count), axes_from(strides, count), is_mutable
    )


def element_member(operands: Any, dtype: str) -> Any:
    """NumPy casts its scalars to an unsigned element, and checks them for a signed one."""
    value = operands[0]
    return cast_for_device(
        number_of(value) if is_numpy_scalar(value) and has_kind(dtype, "i") else value, dtype
    )


@model("gpu array.__setitem__")
def set_device_array_item(array: Any, index: Any, value: Any) -> None:
    address, start, _, _, is_mutable = fields(array)
    indexes, dtype = given_indexes(array, index), dtype_of(array)
    if tuple_length(indexes) != ndim_of(array):
        refuse("a GPU kernel assigns to one element at a time")
    require(is_mutable, "ValueError", "assignment destination is read-only")
    place = element_place(array, indexes, 0, start)
    store_on_device(dtype, address, place, with_members(element_member, pack(settled_scalar(value)), dtype))


@model("gpu array.__len__")
def device_array_length(array: Any) -> Any:
    if ndim_of(array) == 0:
        refuse("len() of unsized object")
    return tuple_at(fields(array)[2], 0)


@model("gpu array.__getattr__")
def device_array_attribute(array: Any, name: str) -> Any:
    extents = fields(array)[2]
    if name == "shape" or name == "size":
        return new_tuple(extents) if name == "shape" else elements_from(extents, 0)
    if name != "ndim" and name != "itemsize":
        refuse("a GPU kernel cannot use the attribute `", name, "` of an array")
    return ndim_of(array) if name == "ndim" else item_size(dtype_of(array))
