"""`@` and `dot`."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.primitives import dtype_of, ndim_of
from ...primitives import model, outline, pack, rarely, tuple_join
from ..forms import spelled_type
from ..numbers import kernel_number, scalar_operation
from .arguments import (
    require_one_type,
)
from .elementwise import common_shape, each_part, raise_unbroadcastable, stretched, stretches_to
from .operators import array_binary, refuse_operands
from .views import (
    array_row,
    as_extent,
    as_stride,
    extent_along,
    is_kernel_array,
    items_between,
    new_kernel_array,
    set_vector_item,
    shape_of_array,
    shape_text,
    stride_along,
    strides_of_array,
    vector_item,
    view_of_array,
    zero_raw,
)


@outline
def inner_product(x: Any, y: Any) -> Any:
    dtype = dtype_of(x)
    total = zero_raw(dtype)
    for index in range(extent_along(x, 0)):
        a, b = vector_item(x, index), vector_item(y, index)
        if dtype == "bool":
            total = total or (a and b)
        else:
            total = scalar_operation("add", dtype, total, scalar_operation("mul", dtype, a, b))
    return total


def flipped(matrix: Any) -> Any:
    shape = pack(extent_along(matrix, 1), extent_along(matrix, 0))
    return view_of_array(matrix, 0, shape, pack(stride_along(matrix, 1), stride_along(matrix, 0)))


def multiply_pair(_: None, out: Any, a: Any, b: Any) -> None:
    columns = flipped(b)
    for i in range(extent_along(out, 0)):
        row, target = array_row(a, i), array_row(out, i)
        for j in range(extent_along(out, 1)):
            set_vector_item(target, j, inner_product(row, array_row(columns, j)))


@outline
def raise_unaligned(first: Any, second: Any) -> None:
    raise ValueError(f"shapes {shape_text(first)} and {shape_text(second)} not aligned")


def stack_shape(matrices: Any) -> Any:
    return items_between(shape_of_array(matrices), 0, ndim_of(matrices) - 2)


def stretched_stack(matrices: Any, stack: Any) -> Any:
    rank = ndim_of(matrices)
    return stretched(matrices, tuple_join(stack, items_between(shape_of_array(matrices), rank - 2, rank)))


@outline
def multiply_matrices(a: Any, b: Any) -> Any:
    """Each is a matrix or a stack of them, and their inner extents agree."""
    stack = common_shape(stack_shape(a), stack_shape(b))
    if rarely(not stretches_to(stack_shape(b), stack)):
        raise_unbroadcastable(shape_of_array(a), shape_of_array(b))
    extents = pack(extent_along(a, ndim_of(a) - 2), extent_along(b, ndim_of(b) - 1))
    out = new_kernel_array(dtype_of(a), tuple_join(stack, extents))
    each_part(multiply_pair, 2, None, out, stretched_stack(a, stack), stretched_stack(b, stack))
    return out


def as_single_row(vector: Any) -> Any:
    shape = pack(as_extent(1), extent_along(vector, 0))
    return view_of_array(vector, 0, shape, pack(as_stride(0), stride_along(vector, 0)))


def without_item(items: Any, index: int, count: int) -> Any:
    return tuple_join(items_between(items, 0, index), items_between(items, index + 1, count))


def without_axis(array: Any, axis: int) -> Any:
    rank = ndim_of(array)
    shape = without_item(shape_of_array(array), axis, rank)
    return view_of_array(array, 0, shape, without_item(strides_of_array(array), axis, rank))


def has_dimensions(value: Any) -> bool:
    require_one_type(value)
    return is_kernel_array(value) and ndim_of(value) > 0


def array_product(a: Any, b: Any) -> Any:
    if not has_dimensions(a) or not has_dimensions(b) or dtype_of(a) != dtype_of(b):
        refuse_operands("matmul", a, b)
    if rarely(extent_along(a, ndim_of(a) - 1) != extent_along(b, max(ndim_of(b) - 2, 0))):
        raise_unaligned(shape_of_array(a), shape_of_array(b))
    if ndim_of(a) == 1 and ndim_of(b) == 1:
        return kernel_number(dtype_of(a), inner_product(a, b))
    if ndim_of(a) == 1:
        return without_axis(multiply_matrices(as_single_row(a), b), ndim_of(b) - 2)
    if ndim_of(b) == 1:
        return without_axis(multiply_matrices(a, flipped(as_single_row(b))), ndim_of(a) - 1)
    return multiply_matrices(a, b)


@model("kernel.np_dot", "kernel array.dot")
def kernel_dot(a: Any, b: Any) -> Any:
    if not has_dimensions(a) or not has_dimensions(b):
        return array_binary("mul", a, b)
    if ndim_of(a) > 1 and ndim_of(b) > 2:
        refuse("dot cannot take ", spelled_type(b), " as its second operand: use @ for stacks of matrices")
    return array_product(a, b)
