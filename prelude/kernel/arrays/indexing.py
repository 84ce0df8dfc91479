"""Subscripts of arrays, and loops over them."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.primitives import dtype_of, is_ellipsis, ndim_of, typed_record
from ...primitives import (
    fields,
    is_a,
    is_record,
    iterator,
    model,
    outline,
    pack,
    rarely,
    require,
    stop,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from ...subscripts import slice_span
from ..forms import spelled_type
from ..numbers import raw_number
from .arguments import (
    integer_argument,
    number_dtype,
    require_one_type,
)
from .creation import as_kernel_array
from .elementwise import assign_array
from .views import (
    array_row,
    as_extent,
    as_stride,
    extent_along,
    is_kernel_array,
    raw_at,
    require_writable,
    scalar_or_array,
    set_raw_at,
    size_of_array,
    stride_along,
    view_of_array,
)


def bound_of_slice(bound: Any) -> Any:
    return None if bound is None else integer_argument(bound, "a slice's bound")


@model("kernel.slice.__new__")
def new_kernel_slice(start: Any, end: Any, step: Any) -> Any:
    return typed_record(
        "kernel slice", pack(), bound_of_slice(start), bound_of_slice(end), bound_of_slice(step)
    )


def is_position_key(key: Any) -> bool:
    return not (key is None or is_ellipsis(key) or is_record(key, "kernel slice"))


def takes_axis(key: Any) -> bool:
    require_one_type(key)
    return not (key is None or is_ellipsis(key))


def is_ellipsis_key(key: Any) -> bool:
    return is_ellipsis(key)


def keys_that(test: Any, keys: Any, start: int = 0) -> int:
    if start == tuple_length(keys):
        return 0
    return keys_that(test, keys, start + 1) + (1 if test(tuple_at(keys, start)) else 0)


@outline
def raise_out_of_bounds(index: int, axis: int, extent: int) -> None:
    raise IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")


def position_along(array: Any, axis: int, key: Any) -> int:
    index, extent = integer_argument(key, "an ndarray's index"), extent_along(array, axis)
    if rarely(index >= extent) or (index < 0 and rarely(index < 0 - extent)):
        raise_out_of_bounds(index, as_extent(axis), extent)
    return as_extent(index + extent if index < 0 else index)


def slice_along(array: Any, axis: int, key: Any) -> Any:
    """The shift, extent and stride."""
    start, end, step = fields(key)
    extent, stride = extent_along(array, axis), stride_along(array, axis)
    if start is None and end is None and step is None:
        return pack(0, extent, stride)
    first, every, count = slice_span(extent, start, end, step)
    # Where they lead to no element, these two could be out of range.
    shift = as_extent(first if count > 0 else 0) * stride
    return pack(shift, as_extent(count), as_stride(as_stride(every if count > 1 else 1) * stride))


def keyed_axes(array: Any, keys: Any, start: int, axis: int, spare: int) -> Any:
    """The shift, shape and strides that the keys from `start` on give. `spare` axes have no key."""
    if start == tuple_length(keys) and spare == 0:
        return pack(0, pack(), pack())
    key: Any = ... if start == tuple_length(keys) else tuple_at(keys, start)
    if is_ellipsis(key) and spare == 0:
        return keyed_axes(array, keys, start + 1, axis, 0)
    if is_position_key(key):
        own = position_along(array, axis, key) * stride_along(array, axis)
        shift, shape, strides = keyed_axes(array, keys, start + 1, axis + 1, spare)
        return pack(as_stride(own + shift), shape, strides)
    if is_ellipsis(key):
        own, extent, stride = pack(0, extent_along(array, axis), stride_along(array, axis))
        shift, shape, strides = keyed_axes(array, keys, start, axis + 1, spare - 1)
    elif key is None:
        own, extent, stride = pack(0, as_extent(1), as_stride(0))
        shift, shape, strides = keyed_axes(array, keys, start + 1, axis, spare)
    else:
        own, extent, stride = slice_along(array, axis, key)
        shift, shape, strides = keyed_axes(array, keys, start + 1, axis + 1, spare)
    return pack(as_stride(own + shift), tuple_join(pack(extent), shape), tuple_join(pack(stride), strides))


def keys_of_subscript(key: Any) -> Any:
    require_one_type(key)
    return key if is_a(key, "tuple") else pack(key)


def keyed_view(array: Any, keys: Any) -> Any:
    spare = ndim_of(array) - keys_that(takes_axis, keys)
    if spare < 0:
        refuse("too many indices for ", spelled_type(array))
    if keys_that(is_ellipsis_key, keys) > 1:
        refuse("an index can only have a single ellipsis")
    shift, shape, strides = keyed_axes(array, keys, 0, 0, spare)
    return view_of_array(array, shift, shape, strides)


@model("kernel array.__getitem__")
def kernel_array_item(array: Any, key: Any) -> Any:
    keys = keys_of_subscript(key)
    view = keyed_view(array, keys)
    return scalar_or_array(view) if ndim_of(view) == 0 and keys_that(is_ellipsis_key, keys) == 0 else view


@model("kernel array.__getslice__")
def kernel_array_slice(array: Any, start: Any, end: Any, step: Any) -> Any:
    return keyed_view(array, pack(new_kernel_slice(start, end, step)))


def store_in_view(view: Any, value: Any, array: Any) -> None:
    is_scalar = number_dtype(value) != ""
    source = raw_number(value) if is_scalar else as_kernel_array(value)
    if (number_dtype(value) if is_scalar else dtype_of(source)) != dtype_of(array):
        refuse("cannot store ", spelled_type(value), " in ", spelled_type(array))
    if is_scalar and ndim_of(view) == 0:
        set_raw_at(view, 0, source)
    elif ndim_of(view) == 0 and ndim_of(source) > 0:
        refuse("cannot store ", spelled_type(value), " in one element of ", spelled_type(array))
    else:
        assign_array(view, source)


@model("kernel array.__setitem__")
def set_kernel_array_item(array: Any, key: Any, value: Any) -> None:
    require_writable(array, "assignment destination is read-only")
    store_in_view(keyed_view(array, keys_of_subscript(key)), value, array)


@model("kernel array.__setslice__")
def set_kernel_array_slice(array: Any, start: Any, end: Any, step: Any, value: Any) -> None:
    set_kernel_array_item(array, new_kernel_slice(start, end, step), value)


@model("kernel array.fill")
def fill_kernel_array(array: Any, value: Any, /) -> None:
    if is_kernel_array(value) or number_dtype(value) == "":
        refuse("fill needs a number, and got ", spelled_type(value))
    set_kernel_array_item(array, pack(), value)


@model("kernel array.__len__")
def kernel_array_length(array: Any, /) -> Any:
    if ndim_of(array) == 0:
        refuse(spelled_type(array), " has no length")
    return extent_along(array, 0)


@model("kernel array.__bool__")
def kernel_array_truth(array: Any) -> bool:
    size = size_of_array(array)
    require(size > 0, "ValueError", "The truth value of an empty array is ambiguous.")
    require(
        size == 1,
        "ValueError",
        "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()",
    )
    return bool(raw_at(array, 0))


@model("kernel array.__cursor__")
def kernel_array_begin(array: Any) -> Any:
    if ndim_of(array) == 0:
        refuse("cannot iterate over ", spelled_type(array))
    return iterator("kernel array iterator", array, as_extent(0))


@model("kernel array iterator.__step__")
def kernel_array_step(state: Any) -> Any:
    array, index = fields(state)
    if index >= extent_along(array, 0):
        stop()
    return pack(scalar_or_array(array_row(array, index)), updated(state, array, as_extent(index + 1)))
