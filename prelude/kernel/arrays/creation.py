"""The functions that make arrays."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.numbers import highest_int, lowest_int
from ...ndarrays.primitives import dtype_of, ndim_of
from ...primitives import (
    confine,
    fields,
    float_divide,
    float_floor,
    float_to_int,
    int_to_float,
    is_a,
    is_constant,
    is_record,
    length,
    load,
    model,
    pack,
    require,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ...ranges import range_size
from ..forms import spelled_type
from ..numbers import raw_number
from .arguments import (
    dtype_argument,
    integer_argument,
    number_dtype,
    operand_dtype,
    real_number,
    require_one_type,
    shape_argument,
)
from .elementwise import array_as, array_cast, assign_array, cast_rule, padded_shape, stretched
from .primitives import display_length, element_sample
from .views import (
    MOST_ELEMENTS,
    array_row,
    as_extent,
    extent_along,
    is_kernel_array,
    item_repeated,
    new_kernel_array,
    set_raw_at,
    shape_of_array,
)

RAGGED = "setting an array element with a sequence. The requested array has an inhomogeneous shape"


@model("kernel.np_ndarray", "kernel.np_empty", "kernel.np_zeros")
def kernel_zeros(shape: Any, dtype: Any = None) -> Any:
    return new_kernel_array(dtype_argument(dtype, "float64"), shape_argument(shape))


def one_raw(dtype: str) -> Any:
    return True if dtype == "bool" else 1.0 if dtype == "float64" else 1


@model("kernel.np_ones")
def kernel_ones(shape: Any, dtype: Any = None) -> Any:
    array = kernel_zeros(shape, dtype)
    assign_array(array, one_raw(dtype_of(array)))
    return array


@model("kernel.np_full")
def kernel_full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    if number_dtype(fill_value) != "":
        own = number_dtype(fill_value)
        array = new_kernel_array(dtype_argument(dtype, own), shape_argument(shape))
        assign_array(array, cast_rule(dtype_of(array), own, raw_number(fill_value), None))
        return array
    source = kernel_array(fill_value, dtype, copy=False)
    array = new_kernel_array(dtype_of(source), shape_argument(shape))
    assign_array(array, source)
    return array


def eye_matrix(dtype: str, rows: int, columns: int, diagonal: int) -> Any:
    matrix = new_kernel_array(dtype, pack(rows, columns))
    for row in range(extent_along(matrix, 0)):
        if 0 <= row + diagonal < extent_along(matrix, 1):
            set_raw_at(array_row(matrix, row), row + diagonal, one_raw(dtype))
    return matrix


@model("kernel.np_eye")
def kernel_eye(N: Any, M: Any = None, k: Any = 0, dtype: Any = None) -> Any:
    rows = integer_argument(N, "an extent")
    columns = rows if M is None else integer_argument(M, "an extent")
    return eye_matrix(dtype_argument(dtype, "float64"), rows, columns, integer_argument(k, "a diagonal"))


@model("kernel.np_identity")
def kernel_identity(n: Any, dtype: Any = None) -> Any:
    return kernel_eye(n, None, 0, dtype)


# ---- From nested sequences


def nested_form(source: Any) -> Any:
    """Its dtype and rank, from its type alone."""
    require_one_type(source)
    if is_kernel_array(source):
        return pack(dtype_of(source), ndim_of(source))
    if is_record(source, "range"):
        return pack("int32", 1)
    if is_a(source, "tuple"):
        return (
            pack("float64", 1) if tuple_length(source) == 0 else form_of_items(source, tuple_length(source))
        )
    if not is_a(source, "list"):
        return pack(operand_dtype(source), 0)
    sample = element_sample(source)
    if not is_a(sample, "nothing"):
        return form_of_items(pack(sample), 1)
    if display_length(source) != 0:
        refuse("nothing is ever put in this list, so an ndarray of it has no dtype")
    return pack("float64", 1)


def form_of_items(items: Any, count: int) -> Any:
    dtype, rank = nested_form(tuple_at(items, count - 1))
    if count > 1:
        earlier = form_of_items(items, count - 1)
        if tuple_at(earlier, 0) != dtype or tuple_at(earlier, 1) != rank + 1:
            refuse("an ndarray needs items of one type, and got ", spelled_type(items))
    return pack(dtype, rank + 1)


def nested_shape(source: Any, rank: int) -> Any:
    """It follows the first items."""
    if is_kernel_array(source):
        return shape_of_array(source)
    if rank <= 1:
        return pack() if rank == 0 else pack(len(source))
    if is_a(source, "tuple"):
        return tuple_join(pack(tuple_length(source)), nested_shape(tuple_at(source, 0), rank - 1))
    if length(source) == 0:
        return item_repeated(0, rank)
    return tuple_join(pack(length(source)), nested_shape(load(source, 0), rank - 1))


def has_extents_of(a: Any, b: Any, count: int) -> bool:
    return count == 0 or (
        extent_along(a, count - 1) == extent_along(b, count - 1) and has_extents_of(a, b, count - 1)
    )


def copy_tuple_items(target: Any, items: Any, count: int) -> None:
    if count > 0:
        copy_tuple_items(target, items, count - 1)
        copy_nested(array_row(target, count - 1), tuple_at(items, count - 1))


def copy_nested(target: Any, source: Any) -> None:
    if is_kernel_array(source):
        require(has_extents_of(target, source, ndim_of(source)), "ValueError", RAGGED)
        assign_array(target, source)
        return
    if ndim_of(target) == 0:
        set_raw_at(target, 0, raw_number(source))
        return
    require(len(source) == extent_along(target, 0), "ValueError", RAGGED)
    if is_a(source, "tuple"):
        copy_tuple_items(target, source, tuple_length(source))
        return
    for index in range(extent_along(target, 0)):
        if is_a(source, "list"):
            copy_nested(array_row(target, index), load(source, index))
        else:
            start, _, step = fields(source)
            set_raw_at(target, index, confine(start + index * step, -(2**31), 2**31 - 1))


def as_kernel_array(source: Any) -> Any:
    require_one_type(source)
    if is_kernel_array(source):
        return source
    dtype, rank = nested_form(source)
    array = new_kernel_array(dtype, nested_shape(source, rank))
    copy_nested(array, source)
    return array


@model("kernel.np_array")
def kernel_array(source: Any, /, dtype: Any = None, *, copy: Any = True, ndmin: Any = 0) -> Any:
    if not is_a(ndmin, "int") or not is_constant(ndmin) or not is_a(copy, "bool"):
        refuse("array needs a bool for copy, and a constant int32 for ndmin")
    array = as_kernel_array(source)
    wanted = dtype_argument(dtype, dtype_of(array))
    if wanted != dtype_of(array) or (is_kernel_array(source) and copy):
        array = array_cast(array, wanted)
    return stretched(array, padded_shape(shape_of_array(array), ndmin)) if ndmin > ndim_of(array) else array


# ---- Evenly spaced numbers


def integers_between(dtype: str, start: int, end: int, step: int) -> Any:
    require(step != 0, "ZeroDivisionError", "division by zero")
    array = new_kernel_array(dtype, pack(range_size(start, end, step)))
    for index in range(extent_along(array, 0)):
        set_raw_at(array, index, confine(start + index * step, lowest_int(dtype), highest_int(dtype)))
    return array


def floats_between(start: float, end: float, step: float) -> Any:
    require(step != 0.0, "ZeroDivisionError", "float division by zero")
    count = 0.0 - float_floor(float_divide(start - end, step))
    require(count == count, "ValueError", "arange: cannot compute length")
    require(count <= int_to_float(MOST_ELEMENTS), "ValueError", "array is too big")
    array = new_kernel_array("float64", pack(as_extent(float_to_int(count if count > 0.0 else 0.0))))
    # NumPy takes the step from the first two elements.
    second = start + step
    for index in range(extent_along(array, 0)):
        set_raw_at(array, index, second if index == 1 else start + int_to_float(index) * (second - start))
    return array


@model("kernel.np_arange")
def kernel_arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Any:
    own = number_dtype(start)
    if own == "" or own == "bool" or not is_absent_or(stop, own) or not is_absent_or(step, own):
        refuse("arange needs numbers of one type")
    first: Any = raw_number(start) if stop is not None else 0.0 if own == "float64" else 0
    end = raw_number(start if stop is None else stop)
    every = one_raw(own) if step is None else raw_number(step)
    array = (
        floats_between(first, end, every) if own == "float64" else integers_between(own, first, end, every)
    )
    return array_as(array, dtype_argument(dtype, own))


def is_absent_or(value: Any, dtype: str) -> bool:
    require_one_type(value)
    return value is None or number_dtype(value) == dtype


@model("kernel.np_linspace")
def kernel_linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True) -> Any:
    first, last, count = real_number(start), real_number(stop), integer_argument(num, "the number of samples")
    require(count >= 0, "ValueError", "Number of samples must be non-negative.")
    array = new_kernel_array("float64", pack(count))
    gaps = extent_along(array, 0) - 1 if endpoint else extent_along(array, 0)
    step = float_divide(last - first, int_to_float(gaps)) if gaps > 0 else last - first
    for index in range(extent_along(array, 0)):
        set_raw_at(array, index, last if 0 < gaps == index else int_to_float(index) * step + first)
    return array
