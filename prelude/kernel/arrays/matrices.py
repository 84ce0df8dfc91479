"""What the factorizations share: parts of a float matrix, reflections and rotations."""

from typing import Any

from ...arithmetic import is_finite
from ...dialect.primitives import refuse
from ...library_runtime import c_hypot, c_scalbln
from ...ndarrays.primitives import ndim_of
from ...primitives import float_abs, float_divide, float_sqrt, outline, pack, rarely
from ...runtime import c_copysign
from ...standalone.runtime import float_exponent
from ..errors import raise_named
from ..forms import spelled_type
from .creation import as_kernel_array, eye_matrix
from .elementwise import array_cast
from .products import flipped, inner_product
from .reductions import vector_part
from .shaping import dense_as_vector
from .views import (
    array_row,
    as_extent,
    as_stride,
    extent_along,
    new_kernel_array,
    raw_at,
    set_raw_at,
    set_vector_item,
    stride_along,
    strides_of_array,
    vector_item,
    view_of_array,
)

FLOAT_EPSILON = 2.220446049250313e-16


def matrix_argument(value: Any) -> Any:
    matrix = as_kernel_array(value)
    if ndim_of(matrix) != 2:
        refuse("expected an ndarray of rank 2, and got ", spelled_type(value))
    return matrix


def working_copy(value: Any) -> Any:
    """Of floats, and contiguous."""
    return array_cast(matrix_argument(value), "float64")


def require_square(matrix: Any) -> None:
    if rarely(extent_along(matrix, 0) != extent_along(matrix, 1)):
        raise_named("LinAlgError", "Last 2 dimensions of the array must be square")


@outline
def unit_matrix(rows: int, columns: int) -> Any:
    return eye_matrix("float64", rows, columns, 0)


def entry_at(matrix: Any, row: int, column: int) -> Any:
    """The matrix is contiguous."""
    return raw_at(matrix, row * stride_along(matrix, 0) + column)


def set_entry(matrix: Any, row: int, column: int, x: float) -> None:
    set_raw_at(matrix, row * stride_along(matrix, 0) + column, x)


def matrix_block(matrix: Any, top: int, bottom: int, left: int, right: int) -> Any:
    shape = pack(as_extent(bottom - top), as_extent(right - left))
    return view_of_array(matrix, top * stride_along(matrix, 0) + left, shape, strides_of_array(matrix))


def column_part(matrix: Any, column: int, top: int, bottom: int) -> Any:
    stride = stride_along(matrix, 0)
    return view_of_array(matrix, top * stride + column, pack(as_extent(bottom - top)), pack(stride))


@outline
def upper_triangle(matrix: Any, rows: int) -> Any:
    """A copy of the first rows, with zeros under the diagonal."""
    upper = new_kernel_array("float64", pack(rows, extent_along(matrix, 1)))
    for row in range(extent_along(upper, 0)):
        for column in range(row, extent_along(upper, 1)):
            set_entry(upper, row, column, entry_at(matrix, row, column))
    return upper


# ---- Vectors


@outline
def largest_magnitude(vector: Any) -> float:
    """NaN if there is one."""
    largest = 0.0
    for index in range(extent_along(vector, 0)):
        size = float_abs(vector_item(vector, index))
        largest = size if size > largest or size != size else largest
    return largest


def has_finite_entries(matrix: Any) -> bool:
    return is_finite(largest_magnitude(dense_as_vector(matrix)))


@outline
def shift_exponents(vector: Any, exponent: int) -> None:
    for index in range(extent_along(vector, 0)):
        set_vector_item(vector, index, c_scalbln(vector_item(vector, index), exponent))


def normalize_entries(matrix: Any) -> int:
    """Scales them exactly to below 1, where no product overflows. Gives the power of 2 that undoes it."""
    exponent = as_stride(float_exponent(largest_magnitude(dense_as_vector(matrix))))
    shift_exponents(dense_as_vector(matrix), 0 - exponent)
    return exponent


@outline
def euclidean_norm(vector: Any) -> float:
    largest = largest_magnitude(vector)
    if largest == 0.0 or not is_finite(largest):
        return largest
    total = 0.0
    for index in range(extent_along(vector, 0)):
        share = float_divide(vector_item(vector, index), largest)
        total += share * share
    return largest * float_sqrt(total)


@outline
def divide_vector(vector: Any, divisor: float) -> None:
    for index in range(extent_along(vector, 0)):
        set_vector_item(vector, index, float_divide(vector_item(vector, index), divisor))


@outline
def subtract_multiple(target: Any, factor: float, source: Any) -> None:
    for index in range(extent_along(target, 0)):
        set_vector_item(target, index, vector_item(target, index) - factor * vector_item(source, index))


@outline
def swap_vectors(x: Any, y: Any) -> None:
    for index in range(extent_along(x, 0)):
        held = vector_item(x, index)
        set_vector_item(x, index, vector_item(y, index))
        set_vector_item(y, index, held)


@outline
def rotate_vectors(x: Any, y: Any, cosine: float, sine: float) -> None:
    for index in range(extent_along(x, 0)):
        a, b = vector_item(x, index), vector_item(y, index)
        set_vector_item(x, index, cosine * a + sine * b)
        set_vector_item(y, index, cosine * b - sine * a)


def vector_tail(vector: Any) -> Any:
    return vector_part(vector, 1, extent_along(vector, 0))


# ---- Householder's reflections, with LAPACK's signs: I - weight v v', where v starts with an implied 1


@outline
def make_reflection(vector: Any) -> float:
    """Gives the weight. The first element becomes all that is left of the vector, and the others become v."""
    first, rest = raw_at(vector, 0), euclidean_norm(vector_tail(vector))
    if rest == 0.0:
        return 0.0
    image = 0.0 - c_copysign(c_hypot(first, rest), first)
    divide_vector(vector_tail(vector), first - image)
    set_raw_at(vector, 0, image)
    return float_divide(image - first, image)


@outline
def reflect_rows(block: Any, vector: Any, weight: float) -> None:
    if weight == 0.0:
        return
    tail = vector_tail(vector)
    for index in range(extent_along(block, 0)):
        row = array_row(block, index)
        share = weight * (raw_at(row, 0) + inner_product(tail, vector_tail(row)))
        set_raw_at(row, 0, raw_at(row, 0) - share)
        subtract_multiple(vector_tail(row), share, tail)


def reflect_columns(block: Any, vector: Any, weight: float) -> None:
    reflect_rows(flipped(block), vector, weight)


@outline
def orthogonal_factor(work: Any, count: int) -> Any:
    """The first `count` columns of Q. `work` is left with R in its upper triangle."""
    rows, columns = extent_along(work, 0), extent_along(work, 1)
    weights = new_kernel_array("float64", pack(min(rows, columns)))
    for at in range(extent_along(weights, 0)):
        vector = column_part(work, at, at, rows)
        set_raw_at(weights, at, make_reflection(vector))
        reflect_columns(matrix_block(work, at, rows, at + 1, columns), vector, raw_at(weights, at))
    q = unit_matrix(rows, as_extent(count))
    for at in range(extent_along(weights, 0) - 1, -1, -1):
        block = matrix_block(q, at, rows, at, extent_along(q, 1))
        reflect_columns(block, column_part(work, at, at, rows), raw_at(weights, at))
    return q
