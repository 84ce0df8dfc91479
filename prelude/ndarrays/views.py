"""An ndarray, as a record of what it takes to reach its elements.

Its `owner` is the array itself or, for a view that Python never gets, the array that it views.
"""

from typing import Any

from ..constants import LONGEST
from ..primitives import (
    confine,
    fallback,
    fallback_on_deep_copies,
    fields,
    is_a,
    is_record,
    model,
    new_tuple,
    nothing,
    pack,
    rarely,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .numbers import component_dtype
from .primitives import (
    dtype_of,
    has_kind,
    item_size,
    modelled_name,
    ndim_of,
    new_region,
    type_number,
    typed_record,
    without_object,
    wrapping_add,
    wrapping_multiply,
)
from .runtime import (
    array_data,
    array_extent,
    array_is_writable,
    array_stride,
    is_array_object,
    make_view,
    note_axis,
    require_array,
)
from .scalars import new_dtype

# As in runtime/dtypes.h.
MOST_DIMENSIONS = 16
# The region of an array that may overlap any other.
ANYWHERE = 0


def is_ndarray(value: Any) -> bool:
    return is_record(value, "numpy array")


def region_of(array: Any) -> Any:
    return fields(array)[3]


def shape_of(array: Any) -> Any:
    return fields(array)[5]


def strides_of(array: Any) -> Any:
    """In elements."""
    return fields(array)[6]


def extents_from(source: Any, rank: int) -> Any:
    return (
        pack()
        if rank == 0
        else tuple_join(extents_from(source, rank - 1), pack(array_extent(source, rank - 1)))
    )


def strides_from(source: Any, rank: int, size: int) -> Any:
    if rank == 0:
        return pack()
    return tuple_join(strides_from(source, rank - 1, size), pack(array_stride(source, rank - 1, size)))


def array_from_object(source: Any, dtype: str, rank: int, region: int, is_dense: bool, is_new: bool) -> Any:
    """A dense array has a last stride of 1, and a new one is writable."""
    strides = strides_from(source, rank - 1 if is_dense else rank, item_size(dtype))
    return typed_record(
        "numpy array",
        pack(dtype, rank),
        source,
        True,
        is_new or array_is_writable(source),
        region,
        array_data(source),
        extents_from(source, rank),
        tuple_join(strides, pack(1)) if is_dense else strides,
    )


def fresh_array(result: Any, dtype: str, rank: int, is_dense: bool) -> Any:
    """For an array that NumPy has just made, in memory of its own."""
    if rank > MOST_DIMENSIONS:
        return result
    require_array(result, type_number(dtype), rank, is_dense)
    return array_from_object(result, dtype, rank, new_region(), is_dense, True)


def array_by_numpy(dtype: str, rank: int, is_dense: bool = False) -> Any:
    """`fallback()`, for a result of that sort."""
    return fresh_array(fallback_on_deep_copies(), dtype, rank, is_dense)


def relative_by_numpy(array: Any, dtype: str, rank: int) -> Any:
    """`fallback()`, for a result that may be a view of the array or a copy."""
    result = fallback_on_deep_copies()
    if rank > MOST_DIMENSIONS:
        return result
    require_array(result, type_number(dtype), rank, False)
    return array_from_object(result, dtype, rank, region_of(array), False, False)


def likely_array(result: Any, dtype: str, rank: int, region: int) -> Any:
    if rank > MOST_DIMENSIONS or rarely(not is_array_object(result, type_number(dtype), rank)):
        return result
    return array_from_object(result, dtype, rank, region, False, False)


@model("numpy array.__probe__")
def probe_array(value: Any, dtype: str, rank: int) -> Any:
    if not is_array_object(value, type_number(dtype), rank):
        return nothing()
    return array_from_object(value, dtype, rank, ANYWHERE, False, False)


@model("numpy array.__unbox__")
def ndarray_from_global(value: Any, sample: Any, is_sure: bool) -> Any:
    """Each `__unbox__` gets a record with no items, and gives the object back if that is of another type."""
    if is_sure:
        return array_from_object(value, dtype_of(sample), ndim_of(sample), ANYWHERE, False, False)
    return likely_array(value, dtype_of(sample), ndim_of(sample), ANYWHERE)


def note_axes(array: Any, count: int) -> None:
    if count > 0:
        note_axes(array, count - 1)
        note_axis(count - 1, tuple_at(shape_of(array), count - 1), tuple_at(strides_of(array), count - 1))


@model("numpy array.__copy__")
def ndarray_to_object(array: Any) -> Any:
    owner, is_owner, is_writable, _, data, _, _ = fields(array)
    if is_owner:
        return owner
    note_axes(array, ndim_of(array))
    return make_view(owner, type_number(dtype_of(array)), ndim_of(array), data, is_writable)


def inner_view(array: Any, dtype: str, offset: int, shape: Any, strides: Any) -> Any:
    """One that does not reach the user."""
    owner, _, is_writable, region, data, _, _ = fields(array)
    start = wrapping_add(data, wrapping_multiply(offset, item_size(dtype)))
    form = pack(dtype, tuple_length(shape))
    return typed_record("numpy array", form, owner, False, is_writable, region, start, shape, strides)


def user_view(view: Any) -> Any:
    unseen = without_object(view)
    if not is_a(unseen, "nothing"):
        return unseen
    _, _, is_writable, region, data, shape, strides = fields(view)
    form = pack(dtype_of(view), ndim_of(view))
    return typed_record(
        "numpy array", form, ndarray_to_object(view), True, is_writable, region, data, shape, strides
    )


def backward(items: Any, count: int) -> Any:
    return pack() if count == 0 else tuple_join(pack(tuple_at(items, count - 1)), backward(items, count - 1))


def doubled(strides: Any, count: int) -> Any:
    if count == 0:
        return pack()
    return tuple_join(doubled(strides, count - 1), pack(wrapping_multiply(tuple_at(strides, count - 1), 2)))


def transposed(array: Any) -> Any:
    rank = ndim_of(array)
    shape, strides = backward(shape_of(array), rank), backward(strides_of(array), rank)
    return user_view(inner_view(array, dtype_of(array), 0, shape, strides))


def element_count(shape: Any, count: int) -> int:
    if count == 1:
        return int(tuple_at(shape, 0))
    return confine(
        wrapping_multiply(element_count(shape, count - 1), tuple_at(shape, count - 1)), 0, 2**63 - 1
    )


@model("numpy array.__getattr__")
def ndarray_attribute(array: Any, name: str) -> Any:
    dtype, rank = dtype_of(array), ndim_of(array)
    if name == "shape":
        return new_tuple(shape_of(array))
    if name == "size":
        return element_count(shape_of(array), rank)
    if name == "ndim" or name == "itemsize":
        return rank if name == "ndim" else item_size(dtype)
    if name == "dtype":
        return new_dtype(dtype)
    if name == "T":
        return transposed(array)
    if has_kind(dtype, "c") and (name == "real" or name == "imag"):
        strides = doubled(strides_of(array), rank)
        offset = 0 if name == "real" else 1
        return user_view(inner_view(array, component_dtype(dtype), offset, shape_of(array), strides))
    return fallback()


@model("numpy array.__len__")
def ndarray_length(array: Any, /) -> int:
    return confine(tuple_at(shape_of(array), 0), 0, LONGEST)


@model("numpy.shape", "numpy.size", "numpy.ndim")
def numpy_dimensions(a: Any) -> Any:
    return ndarray_attribute(a, modelled_name()) if is_ndarray(a) else fallback()


# ---- For parallel loops


def span_of(array: Any, count: int) -> Any:
    """How far its first `count` axes reach below and above the first element, in elements."""
    if count == 0:
        return pack(0, 0)
    below, above = span_of(array, count - 1)
    reach = (tuple_at(shape_of(array), count - 1) - 1) * tuple_at(strides_of(array), count - 1)
    return pack(below + min(reach, 0), above + max(reach, 0))


def address_range(array: Any) -> Any:
    below, above = span_of(array, ndim_of(array))
    data, size = fields(array)[4], item_size(dtype_of(array))
    return pack(data + below * size, data + (above + 1) * size)


@model("numpy array.__apart__")
def arrays_are_apart(a: Any, b: Any) -> bool:
    (start, end), (other_start, other_end) = address_range(a), address_range(b)
    return bool(end <= other_start or other_end <= start)


def reach_of_finer_axes(array: Any, axis: int, count: int) -> int:
    if count == 0:
        return 0
    stride, other = abs(tuple_at(strides_of(array), axis)), abs(tuple_at(strides_of(array), count - 1))
    is_finer = other < stride or (other == stride and count - 1 < axis)
    own = (tuple_at(shape_of(array), count - 1) - 1) * other if is_finer else 0
    return own + reach_of_finer_axes(array, axis, count - 1)


def steps_over_finer_axes(array: Any, count: int) -> bool:
    if count == 0:
        return True
    axis = count - 1
    stride = abs(tuple_at(strides_of(array), axis))
    if tuple_at(shape_of(array), axis) > 1 and stride <= reach_of_finer_axes(array, axis, ndim_of(array)):
        return False
    return steps_over_finer_axes(array, axis)


@model("numpy array.__unaliased__")
def elements_are_apart(array: Any) -> bool:
    """False for the likes of a broadcast or a sliding window."""
    return steps_over_finer_axes(array, ndim_of(array))
