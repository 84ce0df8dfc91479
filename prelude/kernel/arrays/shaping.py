"""An array's attributes, and the functions that give its elements another shape."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.numbers import wrapped
from ...ndarrays.primitives import dtype_of, item_size, modelled_name, ndim_of
from ...primitives import (
    fields,
    floor_divide,
    model,
    modulo,
    new_tuple,
    outline,
    pack,
    rarely,
    require,
    rising,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..forms import spelled_type
from .arguments import (
    dtype_argument,
    shape_argument,
)
from .creation import as_kernel_array
from .elementwise import array_cast, array_copy, dense_array, stretched, stretches_to
from .views import (
    MOST_ELEMENTS,
    array_record,
    as_extent,
    as_stride,
    checked_extents,
    dense_strides,
    extent_along,
    new_kernel_array,
    shape_of_array,
    shape_text,
    size_from_axis,
    size_of_array,
    stride_along,
    strides_of_array,
    view_of_array,
)


def strides_in_bytes(array: Any, axis: int) -> Any:
    if axis == ndim_of(array):
        return pack()
    stride = wrapped(stride_along(array, axis) * item_size(dtype_of(array)), "int32")
    return tuple_join(pack(stride), strides_in_bytes(array, axis + 1))


@model("kernel array.__getattr__")
def kernel_array_attribute(array: Any, name: str) -> Any:
    if name == "shape":
        return new_tuple(shape_of_array(array))
    if name == "strides":
        return new_tuple(strides_in_bytes(array, 0))
    if name == "size":
        return size_of_array(array)
    if name == "T":
        return kernel_transpose(array)
    if name != "ndim" and name != "itemsize":
        refuse(spelled_type(array), " has no attribute '", name, "'")
    return ndim_of(array) if name == "ndim" else item_size(dtype_of(array))


@model("kernel.np_shape", "kernel.np_size", "kernel.np_strides")
def kernel_dimensions(a: Any) -> Any:
    name = modelled_name()
    attribute = "shape" if name == "np_shape" else "size" if name == "np_size" else "strides"
    return kernel_array_attribute(as_kernel_array(a), attribute)


@model("kernel array.copy")
def copy_kernel_array(array: Any, /) -> Any:
    return array_copy(array)


@model("kernel array.astype")
def kernel_astype(array: Any, /, dtype: Any) -> Any:
    return array_cast(array, dtype_argument(dtype, "float64"))


@model("kernel.np_broadcast_to")
def kernel_broadcast_to(array: Any, shape: Any) -> Any:
    source, extents = as_kernel_array(array), checked_extents(shape_argument(shape), 0, 1)
    if ndim_of(source) > tuple_length(extents):
        refuse("cannot broadcast ", spelled_type(source), " to fewer dimensions")
    if rarely(not stretches_to(shape_of_array(source), extents)):
        raise ValueError(f"cannot broadcast {shape_text(shape_of_array(source))} to {shape_text(extents)}")
    storage, offset, _, strides, _ = fields(stretched(source, extents))
    return array_record(dtype_of(source), storage, offset, extents, strides, rising(0, 0, 1))


# ---- Transposing


def checked_axis(axis: int, rank: int) -> int:
    if rarely(axis < 0 - rank) or rarely(axis >= rank):
        raise ValueError(f"axis {axis} is out of bounds for array of dimension {rank}")
    return modulo(axis, rank)


def axes_in_order(axes: Any, start: int, seen: int) -> Any:
    if start == tuple_length(axes):
        return pack()
    axis = checked_axis(tuple_at(axes, start), tuple_length(axes))
    require(seen & (1 << axis) == 0, "ValueError", "repeated axis in transpose")
    return tuple_join(pack(axis), axes_in_order(axes, start + 1, seen | (1 << axis)))


def axes_backward(rank: int) -> Any:
    return pack() if rank == 0 else tuple_join(pack(rank - 1), axes_backward(rank - 1))


def items_at_axes(items: Any, axes: Any, start: int) -> Any:
    if start == tuple_length(axes):
        return pack()
    return tuple_join(pack(tuple_at(items, tuple_at(axes, start))), items_at_axes(items, axes, start + 1))


def with_axes(array: Any, axes: Any) -> Any:
    shape = items_at_axes(shape_of_array(array), axes, 0)
    return view_of_array(array, 0, shape, items_at_axes(strides_of_array(array), axes, 0))


@model("kernel.np_transpose")
def kernel_transpose(a: Any, axes: Any = None) -> Any:
    array = as_kernel_array(a)
    if axes is None:
        return with_axes(array, axes_backward(ndim_of(array)))
    given = shape_argument(axes)
    if tuple_length(given) != ndim_of(array):
        refuse("the axes do not match ", spelled_type(array))
    return with_axes(array, axes_in_order(given, 0, 0))


@model("kernel array.transpose")
def transpose_method(array: Any, /, *axes: Any) -> Any:
    if tuple_length(axes) == 0:
        return kernel_transpose(array)
    return kernel_transpose(array, axes[0] if tuple_length(axes) == 1 else axes)


# ---- Reshaping


def size_of_given(shape: Any, axis: int) -> Any:
    """The product of the extents that are given, up to MOST_ELEMENTS + 1, and how many are not."""
    if axis == tuple_length(shape):
        return pack(1, 0)
    extent = tuple_at(shape, axis)
    size, unknowns = size_of_given(shape, axis + 1)
    if extent < 0:
        return pack(size, unknowns + 1)
    return pack(min(size * min(extent, MOST_ELEMENTS + 1), MOST_ELEMENTS + 1), unknowns)


def filled_in(shape: Any, axis: int, missing: int) -> Any:
    if axis == tuple_length(shape):
        return pack()
    extent = tuple_at(shape, axis)
    return tuple_join(pack(missing if extent < 0 else extent), filled_in(shape, axis + 1, missing))


def resolved_shape(shape: Any, size: int) -> Any:
    known, unknowns = size_of_given(shape, 0)
    require(unknowns <= 1, "ValueError", "can only specify one unknown dimension")
    missing = floor_divide(size, known) if unknowns > 0 and known > 0 else 1
    if rarely(missing * known != size) or rarely(unknowns > 0 and known == 0):
        raise ValueError(f"cannot reshape array of size {size} into shape {shape_text(shape)}")
    return checked_extents(filled_in(shape, 0, missing), 0, 1)


def has_axis_of_unit(shape: Any, axis: int, unit: int) -> bool:
    """True if one step along some axis passes this many elements, in C order."""
    return axis < tuple_length(shape) and (
        size_from_axis(shape, axis + 1) == unit or has_axis_of_unit(shape, axis + 1, unit)
    )


def can_view_as(array: Any, shape: Any, count: int, expected: int) -> bool:
    """No new axis may run across two old ones, unless the outer of those goes on where the inner ends."""
    if count == 0:
        return True
    extent, stride = extent_along(array, count - 1), stride_along(array, count - 1)
    unit = size_from_axis(shape_of_array(array), count)
    if extent > 1 and stride != expected and not has_axis_of_unit(shape, 0, unit):
        return False
    return can_view_as(array, shape, count - 1, stride * extent if extent > 1 else expected)


def shift_of_element(array: Any, count: int, index: int) -> int:
    """The index is in C order. The array is not empty."""
    if count == 0:
        return 0
    extent = max(extent_along(array, count - 1), 1)
    own = modulo(index, extent) * stride_along(array, count - 1)
    return as_stride(own + shift_of_element(array, count - 1, floor_divide(index, extent)))


def strides_to_view_as(array: Any, shape: Any, axis: int) -> Any:
    if axis == tuple_length(shape):
        return pack()
    unit = size_from_axis(shape, axis + 1)
    stride = shift_of_element(array, ndim_of(array), unit) if tuple_at(shape, axis) > 1 else unit
    return tuple_join(pack(as_stride(stride)), strides_to_view_as(array, shape, axis + 1))


@outline
def reshaped(array: Any, wanted: Any) -> Any:
    size = size_of_array(array)
    shape = resolved_shape(wanted, size)
    if size == 0:
        return new_kernel_array(dtype_of(array), shape)
    if can_view_as(array, shape, ndim_of(array), 1):
        return view_of_array(array, 0, shape, strides_to_view_as(array, shape, 0))
    return view_of_array(array_copy(array), 0, shape, dense_strides(shape, 0))


@model("kernel.np_reshape")
def kernel_reshape(a: Any, /, shape: Any) -> Any:
    return reshaped(as_kernel_array(a), shape_argument(shape))


@model("kernel array.reshape")
def reshape_method(array: Any, first: Any, /, *more: Any) -> Any:
    return kernel_reshape(array, first if tuple_length(more) == 0 else tuple_join(pack(first), more))


def dense_as_vector(array: Any) -> Any:
    return view_of_array(array, 0, pack(as_extent(size_of_array(array))), pack(as_stride(1)))


@model("kernel array.ravel")
def kernel_ravel(array: Any, /) -> Any:
    return dense_as_vector(dense_array(array))


@model("kernel array.flatten")
def kernel_flatten(array: Any, /) -> Any:
    return dense_as_vector(array_copy(array))
