"""Reductions of a whole array, or along one axis."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.primitives import dtype_of, has_kind, is_among, modelled_name, ndim_of
from ...primitives import constant_groups, model, outline, pack, rarely, tuple_at, tuple_join
from ..forms import spelled_type
from ..numbers import kernel_number, scalar_operation
from .arguments import (
    integer_argument,
    require_one_type,
)
from .creation import as_kernel_array
from .elementwise import cast_rule, each_part
from .shaping import checked_axis, kernel_ravel, with_axes
from .views import (
    as_extent,
    carried_word,
    extent_along,
    items_between,
    new_kernel_array,
    scalar_or_array,
    set_raw_at,
    shape_of_array,
    stride_along,
    strides_of_array,
    vector_item,
    view_of_array,
    zero_raw,
)


def vector_part(vector: Any, start: int, end: int) -> Any:
    shift = start * stride_along(vector, 0)
    return view_of_array(vector, shift, pack(as_extent(end - start)), strides_of_array(vector))


@outline
def index_of_extreme(is_highest: bool, vector: Any) -> int:
    """The first NaN wins. The vector is not empty."""
    found, best = as_extent(0), vector_item(vector, 0)
    for index in range(extent_along(vector, 0)):
        raw = vector_item(vector, index)
        if raw != raw:
            return as_extent(index)
        if raw > best if is_highest else raw < best:
            found, best = as_extent(index), raw
    return found


@outline
def has_item_that_is(truth: bool, vector: Any) -> bool:
    for index in range(extent_along(vector, 0)):
        if bool(vector_item(vector, index)) == truth:
            return True
    return False


@outline
def sum_of_lane(vector: Any, lane: int, end: int) -> Any:
    total = vector_item(vector, lane)
    for index in range(lane + 8, end, 8):
        total += vector_item(vector, as_extent(index))
    return total


def sum_of_lanes(vector: Any, first: int, count: int, end: int) -> Any:
    if count == 1:
        return sum_of_lane(vector, as_extent(first), as_extent(end))
    half = count // 2
    return sum_of_lanes(vector, first, half, end) + sum_of_lanes(vector, first + half, half, end)


@outline
def sum_by_halves(vector: Any) -> Any:
    """Floats are added in the order that NumPy has for a vector."""
    size = extent_along(vector, 0)
    if size > 128:
        half = (size >> 1) & -8
        return sum_by_halves(vector_part(vector, 0, half)) + sum_by_halves(vector_part(vector, half, size))
    whole = size & -8
    total = sum_of_lanes(vector, 0, 8, whole) if whole > 0 else 0.0
    for index in range(whole, size):
        total += vector_item(vector, index)
    return total


def dtype_of_reduction(name: str, dtype: str) -> str:
    if name == "sum":
        return dtype if dtype == "float64" else "uint64" if has_kind(dtype, "u") else "int64"
    if is_among(name, "min max"):
        return dtype
    return "bool" if is_among(name, "any all") else "int64"


@outline
def sum_of_integers(vector: Any) -> Any:
    dtype = dtype_of_reduction("sum", dtype_of(vector))
    total = zero_raw(dtype)
    for index in range(extent_along(vector, 0)):
        raw = cast_rule(dtype, dtype_of(vector), vector_item(vector, index), None)
        total = scalar_operation("add", dtype, total, raw)
    return total


def reduced_vector(name: str, vector: Any) -> Any:
    if name == "any" or name == "all":
        return has_item_that_is(True, vector) if name == "any" else not has_item_that_is(False, vector)
    if name == "sum":
        return 0.0 + sum_by_halves(vector) if dtype_of(vector) == "float64" else sum_of_integers(vector)
    index = index_of_extreme(is_among(name, "max argmax"), vector)
    return vector_item(vector, index) if is_among(name, "min max") else index


def require_elements(name: str, count: int) -> None:
    if is_among(name, "argmin argmax") and rarely(count == 0):
        raise ValueError(f"attempt to get {name} of an empty sequence")
    if is_among(name, "min max") and rarely(count == 0):
        raise ValueError(f"zero-size array to reduction operation {name}imum which has no identity")


def reduce_element(name: Any, out: Any, vector: Any, _: None) -> None:
    set_raw_at(out, 0, reduced_vector(dtype_of(name), vector))


@outline
def reduced_last_axis(name: Any, array: Any) -> Any:
    last = ndim_of(array) - 1
    require_elements(dtype_of(name), extent_along(array, last))
    dtype = dtype_of_reduction(dtype_of(name), dtype_of(array))
    out = new_kernel_array(dtype, items_between(shape_of_array(array), 0, last))
    each_part(reduce_element, 0, name, out, array, None)
    return out


def axes_ending_with(axis: int, start: int, rank: int) -> Any:
    if start == rank - 1:
        return pack(axis)
    return tuple_join(pack(start if start < axis else start + 1), axes_ending_with(axis, start + 1, rank))


@model("kernel.np_min", "kernel.np_max", "kernel.np_argmin", "kernel.np_argmax")
@model("kernel.np_any", "kernel.np_all", "kernel.np_sum")
@model("kernel array.min", "kernel array.max", "kernel array.argmin", "kernel array.argmax")
@model("kernel array.any", "kernel array.all", "kernel array.sum")
def kernel_reduction(a: Any, axis: Any = None) -> Any:
    name, array = tuple_at(constant_groups(modelled_name(), "([a-z]+)$"), 0), as_kernel_array(a)
    rank = ndim_of(array)
    require_one_type(axis)
    if axis is None:
        vector = array if rank == 1 else kernel_ravel(array)
        require_elements(name, extent_along(vector, 0))
        return kernel_number(dtype_of_reduction(name, dtype_of(array)), reduced_vector(name, vector))
    if rank == 0:
        refuse(spelled_type(array), " has no axis")
    axes = axes_ending_with(checked_axis(integer_argument(axis, "an axis"), rank), 0, rank)
    return scalar_or_array(reduced_last_axis(carried_word(name), with_axes(array, axes)))
