"""Cholesky's, QR and LU, and what follows from LU: inverses, determinants and powers."""

from typing import Any

from ...ndarrays.primitives import dtype_of
from ...primitives import (
    float_abs,
    float_divide,
    float_sqrt,
    model,
    outline,
    pack,
    rarely,
    require,
)
from ...runtime import c_exp, c_log
from ..errors import raise_named
from .arguments import (
    constant_flag,
    integer_argument,
)
from .creation import eye_matrix
from .elementwise import array_copy
from .matrices import (
    divide_vector,
    entry_at,
    has_finite_entries,
    matrix_argument,
    orthogonal_factor,
    require_square,
    set_entry,
    subtract_multiple,
    swap_vectors,
    unit_matrix,
    upper_triangle,
    working_copy,
)
from .products import flipped, inner_product, multiply_matrices
from .reductions import vector_part
from .views import (
    array_row,
    as_extent,
    extent_along,
    new_kernel_array,
    raw_at,
    set_raw_at,
    shape_of_array,
    size_of_array,
)


@outline
def lower_root(matrix: Any) -> Any:
    require_square(matrix)
    lower = new_kernel_array("float64", shape_of_array(matrix))
    for row in range(extent_along(matrix, 0)):
        for column in range(row + 1):
            known = vector_part(array_row(lower, row), 0, column)
            rest = entry_at(matrix, row, column) - inner_product(known, array_row(lower, column))
            if column < row:
                set_entry(lower, row, column, float_divide(rest, entry_at(lower, column, column)))
            elif rarely(rest <= 0.0):
                raise_named("LinAlgError", "Matrix is not positive definite")
            else:
                set_entry(lower, row, row, float_sqrt(rest))
    return lower


@model("kernel.np_linalg_cholesky")
def kernel_cholesky(a: Any, /) -> Any:
    return lower_root(working_copy(a))


@model("kernel.np_linalg_qr")
def kernel_qr(a: Any) -> Any:
    work = working_copy(a)
    count = as_extent(min(extent_along(work, 0), extent_along(work, 1)))
    q = orthogonal_factor(work, count)
    return q, upper_triangle(work, count)


# ---- Elimination


@outline
def eliminate_rows(work: Any) -> Any:
    """Leaves L and U in `work`. Gives the row that was swapped with each one in turn."""
    rows, columns = extent_along(work, 0), extent_along(work, 1)
    pivots = new_kernel_array("int32", pack(min(rows, columns)))
    for at in range(extent_along(pivots, 0)):
        best = as_extent(at)
        for row in range(at + 1, rows):
            if float_abs(entry_at(work, row, at)) > float_abs(entry_at(work, best, at)):
                best = as_extent(row)
        set_raw_at(pivots, at, best)
        swap_vectors(array_row(work, at), array_row(work, best))
        pivot, rest = entry_at(work, at, at), vector_part(array_row(work, at), at + 1, columns)
        if pivot == 0.0:
            continue
        for row in range(at + 1, rows):
            factor = float_divide(entry_at(work, row, at), pivot)
            set_entry(work, row, at, factor)
            subtract_multiple(vector_part(array_row(work, row), at + 1, columns), factor, rest)
    return pivots


@outline
def undo_swaps(matrix: Any, pivots: Any) -> None:
    """Multiplies it by P from the left."""
    for at in range(extent_along(pivots, 0) - 1, -1, -1):
        swap_vectors(array_row(matrix, at), array_row(matrix, raw_at(pivots, at)))


@outline
def unit_lower_triangle(work: Any, columns: int) -> Any:
    lower = unit_matrix(extent_along(work, 0), as_extent(columns))
    for column in range(extent_along(lower, 1)):
        for row in range(column + 1, extent_along(lower, 0)):
            set_entry(lower, row, column, entry_at(work, row, column))
    return lower


def finite_working_copy(value: Any) -> Any:
    work = working_copy(value)
    require(has_finite_entries(work), "ValueError", "array must not contain infs or NaNs")
    return work


@model("kernel.scipy_lu")
def scipy_lu(a: Any, permute_l: Any = False) -> Any:
    work = finite_working_copy(a)
    pivots = eliminate_rows(work)
    lower = unit_lower_triangle(work, extent_along(pivots, 0))
    upper = upper_triangle(work, extent_along(pivots, 0))
    if constant_flag(permute_l, "permute_l"):
        undo_swaps(lower, pivots)
        return lower, upper
    rows = extent_along(work, 0) if size_of_array(work) > 0 else 0
    permutation = unit_matrix(rows, rows)
    undo_swaps(permutation, pivots)
    return permutation, lower, upper


@model("kernel.sp_linalg_lu")
def kernel_lu(a: Any, permute_l: Any = True) -> Any:
    return scipy_lu(a, permute_l)


@outline
def determinant_of(work: Any) -> float:
    """By logarithms, as NumPy does, so that no partial product overflows."""
    require_square(work)
    pivots, sign, logarithm = eliminate_rows(work), 1.0, 0.0
    for at in range(extent_along(pivots, 0)):
        pivot = entry_at(work, at, at)
        if pivot == 0.0:
            return 0.0
        if (pivot < 0.0) != (raw_at(pivots, at) != at):
            sign = 0.0 - sign
        logarithm += c_log(float_abs(pivot))
    return sign * c_exp(logarithm)


@model("kernel.np_linalg_det")
def kernel_determinant(a: Any) -> Any:
    return determinant_of(working_copy(a))


@outline
def inverse_of(work: Any) -> Any:
    require_square(work)
    size, pivots = extent_along(work, 0), eliminate_rows(work)
    inverse = unit_matrix(size, size)
    undo_swaps(flipped(inverse), pivots)
    for row in range(size):
        for other in range(row):
            subtract_multiple(array_row(inverse, row), entry_at(work, row, other), array_row(inverse, other))
    for row in range(size - 1, -1, -1):
        if rarely(entry_at(work, row, row) == 0.0):
            raise_named("LinAlgError", "Singular matrix")
        for other in range(row + 1, size):
            subtract_multiple(array_row(inverse, row), entry_at(work, row, other), array_row(inverse, other))
        divide_vector(array_row(inverse, row), entry_at(work, row, row))
    return inverse


@model("kernel.np_linalg_inv")
def kernel_inverse(a: Any) -> Any:
    return inverse_of(working_copy(a))


@outline
def power_of_matrix(matrix: Any, exponent: int) -> Any:
    """The exponent is not negative. It may give the matrix itself."""
    if exponent == 0:
        return eye_matrix(dtype_of(matrix), extent_along(matrix, 0), extent_along(matrix, 0), 0)
    if exponent == 1:
        return matrix
    half = power_of_matrix(matrix, exponent >> 1)
    square = multiply_matrices(half, half)
    return multiply_matrices(square, matrix) if exponent & 1 else square


@model("kernel.np_linalg_matrix_power")
def kernel_matrix_power(a: Any, n: Any) -> Any:
    matrix, exponent = array_copy(matrix_argument(a)), integer_argument(n, "the exponent")
    require_square(matrix)
    if dtype_of(matrix) != "float64":
        require(exponent >= 0, "ValueError", "only a matrix of floats has negative powers")
    elif exponent < 0:
        matrix = inverse_of(matrix)
    return power_of_matrix(matrix, abs(exponent))
