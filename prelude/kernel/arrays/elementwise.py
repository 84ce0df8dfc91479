"""Broadcasting, and the loop that every elementwise operation and assignment runs.

An *operand* is an array, a raw number or None. A *rule* is a function of a name, a dtype and two raws.
"""

from typing import Any

from ...ndarrays.primitives import dtype_of, ndim_of
from ...primitives import fields, length, outline, pack, rarely, tuple_at, tuple_join, tuple_length
from ..numbers import cast_raw, kernel_number
from .views import (
    any_raw,
    array_row,
    as_extent,
    as_stride,
    carried_word,
    extent_along,
    is_dense_from,
    is_kernel_array,
    item_repeated,
    new_kernel_array,
    raw_at,
    scalar_or_array,
    set_raw_at,
    shape_of_array,
    shape_text,
    size_of_array,
    stride_along,
    view_of_array,
)

# ---- Broadcasting


def operand_shape(operand: Any) -> Any:
    return shape_of_array(operand) if is_kernel_array(operand) else pack()


def padded_shape(shape: Any, rank: int) -> Any:
    return tuple_join(item_repeated(as_extent(1), rank - tuple_length(shape)), shape)


def wider_extents(first: Any, second: Any, axis: int) -> Any:
    if axis == tuple_length(first):
        return pack()
    extent = tuple_at(second, axis) if tuple_at(first, axis) == 1 else tuple_at(first, axis)
    return tuple_join(pack(as_extent(extent)), wider_extents(first, second, axis + 1))


def common_shape(first: Any, second: Any) -> Any:
    """What the two broadcast to, if the second stretches to it."""
    if tuple_length(second) == 0:
        return first
    rank = max(tuple_length(first), tuple_length(second))
    return wider_extents(padded_shape(first, rank), padded_shape(second, rank), 0)


def stretches_to(shape: Any, target: Any, axis: int = 0) -> bool:
    """Axes that the target lacks have to be of extent 1."""
    if axis == tuple_length(shape):
        return True
    extent, other = tuple_at(shape, axis), axis + tuple_length(target) - tuple_length(shape)
    fits = extent == 1 or (other >= 0 and extent == tuple_at(target, other))
    return fits and stretches_to(shape, target, axis + 1)


def stretched_strides(array: Any, axis: int) -> Any:
    if axis == ndim_of(array):
        return pack()
    stride = 0 if axis < 0 or extent_along(array, axis) == 1 else stride_along(array, axis)
    return tuple_join(pack(as_stride(stride)), stretched_strides(array, axis + 1))


def stretched(operand: Any, shape: Any) -> Any:
    if not is_kernel_array(operand):
        return operand
    return view_of_array(
        operand, 0, shape, stretched_strides(operand, ndim_of(operand) - tuple_length(shape))
    )


@outline
def raise_unbroadcastable(first: Any, second: Any) -> None:
    raise ValueError(
        f"operands could not be broadcast together with shapes {shape_text(first)} {shape_text(second)} "
    )


# ---- The loop


def operand_row(operand: Any, index: int) -> Any:
    return array_row(operand, index) if is_kernel_array(operand) else operand


def each_part(visit: Any, rank: int, extra: Any, out: Any, a: Any, b: Any) -> None:
    """Takes rows of all three together, and visits them once `out` is down to this rank."""
    if ndim_of(out) == rank:
        visit(extra, out, a, b)
        return
    for index in range(extent_along(out, 0)):
        each_part(visit, rank, extra, array_row(out, index), operand_row(a, index), operand_row(b, index))


def operand_raw(operand: Any) -> Any:
    return raw_at(operand, 0) if is_kernel_array(operand) else operand


def compute_element(operation: Any, out: Any, a: Any, b: Any) -> None:
    rule, name, dtype = operation
    set_raw_at(out, 0, rule(dtype_of(name), dtype_of(dtype), operand_raw(a), operand_raw(b)))


def compute_all(operation: Any, out: Any, a: Any, b: Any) -> None:
    shape = shape_of_array(out)
    each_part(compute_element, 0, operation, out, stretched(a, shape), stretched(b, shape))


def new_operation(rule: Any, name: str, dtype: str) -> Any:
    return pack(rule, carried_word(name), carried_word(dtype))


@outline
def computed_array(operation: Any, result: Any, a: Any, b: Any) -> Any:
    shape = common_shape(operand_shape(a), operand_shape(b))
    if is_kernel_array(a) and rarely(not stretches_to(operand_shape(b), shape)):
        raise_unbroadcastable(shape_of_array(a), operand_shape(b))
    out = new_kernel_array(dtype_of(result), shape)
    compute_all(operation, out, a, b)
    return out


def elementwise(rule: Any, name: str, dtype: str, result: str, a: Any, b: Any) -> Any:
    """A scalar or a new array, whose dtype is `result`."""
    if not is_kernel_array(a) and not is_kernel_array(b):
        return kernel_number(result, rule(name, dtype, a, b))
    return scalar_or_array(computed_array(new_operation(rule, name, dtype), carried_word(result), a, b))


# ---- Copies


def cast_rule(target: str, source: str, raw: Any, _: None) -> Any:
    return raw if source == target else cast_raw(raw, source, target)


def array_cast(array: Any, dtype: str) -> Any:
    """Always a new and contiguous array."""
    return computed_array(new_operation(cast_rule, dtype, dtype_of(array)), carried_word(dtype), array, None)


def array_copy(array: Any) -> Any:
    return array_cast(array, dtype_of(array))


def array_as(array: Any, dtype: str) -> Any:
    return array if dtype_of(array) == dtype else array_cast(array, dtype)


def dense_array(array: Any) -> Any:
    return array if is_dense_from(array, 0) else array_copy(array)


def flat_items(array: Any) -> Any:
    """Its raws in C order. The list may be its own storage."""
    storage = fields(array)[0]
    if is_dense_from(array, 0) and length(storage) == size_of_array(array):
        return storage
    return fields(array_copy(array))[0]


# ---- Changing an array


def reach_of_array(array: Any, count: int) -> Any:
    """The lowest and highest places that its first `count` axes lead to."""
    if count == 0:
        return pack(fields(array)[1], fields(array)[1])
    low, high = reach_of_array(array, count - 1)
    reach = as_stride(max(extent_along(array, count - 1) - 1, 0) * stride_along(array, count - 1))
    return pack(low + min(reach, 0), high + max(reach, 0))


def are_in_step(a: Any, b: Any, axis: int) -> bool:
    """True if two arrays of one shape have the same place for each index."""
    if axis == ndim_of(a):
        return bool(fields(a)[1] == fields(b)[1])
    is_alike = stride_along(a, axis) == stride_along(b, axis) or extent_along(a, axis) == 1
    return is_alike and are_in_step(a, b, axis + 1)


def unshared_operand(target: Any, source: Any) -> Any:
    """A copy, if writing the target could change an element of the source before that is read."""
    if not is_kernel_array(source) or fields(source)[0] is not fields(target)[0]:
        return source
    low, high = reach_of_array(target, ndim_of(target))
    first, last = reach_of_array(source, ndim_of(source))
    if high < first or last < low or are_in_step(target, stretched(source, shape_of_array(target)), 0):
        return source
    return array_copy(source)


@outline
def raise_unassignable(name: Any, target: Any, source: Any) -> None:
    if dtype_of(name) == "assign":
        raise ValueError(
            f"could not broadcast input array from shape {shape_text(source)} into shape {shape_text(target)}"
        )
    shape, own = common_shape(target, source), shape_text(target)
    if not stretches_to(source, shape):
        raise ValueError(
            f"operands could not be broadcast together with shapes {own} {shape_text(source)} {own} "
        )
    raise ValueError(
        f"non-broadcastable output operand with shape {own} "
        f"doesn't match the broadcast shape {shape_text(shape)}"
    )


@outline
def update_array(operation: Any, target: Any, source: Any) -> None:
    if rarely(not stretches_to(operand_shape(source), shape_of_array(target))):
        raise_unassignable(operation[1], shape_of_array(target), operand_shape(source))
    compute_all(operation, target, target, unshared_operand(target, source))


def assignment_rule(_name: str, _dtype: str, _old: Any, new: Any) -> Any:
    return new


def assign_array(target: Any, source: Any) -> None:
    """The source is an operand of the target's dtype."""
    dtype = dtype_of(target)
    operand = source if is_kernel_array(source) else any_raw(source, dtype)
    update_array(new_operation(assignment_rule, "assign", dtype), target, operand)
