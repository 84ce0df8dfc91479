"""The singular value decomposition, by one-sided Jacobi rotations, and the pseudo-inverse."""

from typing import Any

from ...dialect.primitives import refuse
from ...library_runtime import c_hypot
from ...primitives import (
    float_abs,
    float_divide,
    float_sqrt,
    int_to_float,
    is_a,
    model,
    outline,
    pack,
    rarely,
)
from ...runtime import c_copysign
from ..errors import raise_named
from .arguments import (
    real_number,
)
from .elementwise import array_copy
from .matrices import (
    FLOAT_EPSILON,
    divide_vector,
    entry_at,
    euclidean_norm,
    has_finite_entries,
    matrix_block,
    normalize_entries,
    orthogonal_factor,
    rotate_vectors,
    shift_exponents,
    swap_vectors,
    unit_matrix,
    working_copy,
)
from .products import flipped, inner_product, multiply_matrices
from .reductions import index_of_extreme, vector_part
from .views import array_row, as_extent, extent_along, new_kernel_array, raw_at, set_raw_at

MOST_SWEEPS = 60
# Beside an entry near 1, a row with a smaller squared length is zero. Rotations would only shrink it.
NEGLIGIBLE_SQUARE = 1e-80


@outline
def orthogonalize_pair(work: Any, turns: Any, first: int, second: int) -> bool:
    """Rotates two rows of each matrix. False if those of `work` were orthogonal already."""
    x, y = array_row(work, as_extent(first)), array_row(work, as_extent(second))
    xx, yy, xy = inner_product(x, x), inner_product(y, y), inner_product(x, y)
    noise = FLOAT_EPSILON * float_sqrt(int_to_float(extent_along(x, 0)) * xx * yy)
    if xx < NEGLIGIBLE_SQUARE or yy < NEGLIGIBLE_SQUARE or float_abs(xy) <= noise:
        return False
    ratio = float_divide(xx - yy, 2.0 * xy)
    tangent = float_divide(1.0, ratio + c_copysign(c_hypot(1.0, ratio), ratio))
    cosine = float_divide(1.0, c_hypot(1.0, tangent))
    rotate_vectors(x, y, cosine, cosine * tangent)
    x, y = array_row(turns, as_extent(first)), array_row(turns, as_extent(second))
    rotate_vectors(x, y, cosine, cosine * tangent)
    return True


def orthogonalize_rows(work: Any, turns: Any) -> None:
    for _ in range(MOST_SWEEPS):
        has_changed = False
        for first in range(extent_along(work, 0)):
            for second in range(first + 1, extent_along(work, 0)):
                has_changed = (
                    orthogonalize_pair(work, turns, as_extent(first), as_extent(second)) or has_changed
                )
        if not has_changed:
            return
    raise_named("LinAlgError", "SVD did not converge")


def sort_rows_by_length(work: Any, turns: Any) -> Any:
    """The longest comes first. Gives the lengths."""
    count = extent_along(work, 0)
    lengths = new_kernel_array("float64", pack(count))
    for at in range(count):
        set_raw_at(lengths, at, euclidean_norm(array_row(work, at)))
    for at in range(count):
        best = as_extent(at + index_of_extreme(True, vector_part(lengths, at, count)))
        swap_vectors(vector_part(lengths, at, at + 1), vector_part(lengths, best, best + 1))
        swap_vectors(array_row(work, at), array_row(work, best))
        swap_vectors(array_row(turns, at), array_row(turns, best))
    return lengths


@outline
def singular_factors(matrix: Any, is_full: int) -> Any:
    if rarely(not has_finite_entries(matrix)):
        raise_named("LinAlgError", "SVD did not converge")
    is_tall = extent_along(matrix, 0) > extent_along(matrix, 1)
    work = array_copy(flipped(matrix)) if is_tall else matrix
    count, exponent = extent_along(work, 0), normalize_entries(work)
    turns = unit_matrix(count, count)
    orthogonalize_rows(work, turns)
    values = sort_rows_by_length(work, turns)
    shift_exponents(values, exponent)
    # Reflections normalize the rows, and find directions for those that are zero or missing.
    columns = array_copy(flipped(work))
    basis = orthogonal_factor(columns, extent_along(work, 1) if is_full else count)
    for at in range(count):
        divide_vector(array_row(turns, at), c_copysign(1.0, entry_at(columns, at, at)))
    if is_tall:
        return pack(basis, values, turns)
    return pack(array_copy(flipped(turns)), values, array_copy(flipped(basis)))


@model("kernel.np_linalg_svd")
def kernel_svd(a: Any, full_matrices: Any = True) -> Any:
    if not is_a(full_matrices, "bool"):
        refuse("full_matrices has to be a bool")
    u, values, vh = singular_factors(working_copy(a), 1 if full_matrices else 0)
    return u, values, vh


@outline
def pseudo_inverse_of(matrix: Any, cutoff: float) -> Any:
    u, values, vh = singular_factors(matrix, 0)
    rank = as_extent(0)
    for at in range(extent_along(values, 0)):
        if raw_at(values, at) > cutoff * raw_at(values, 0):
            divide_vector(array_row(vh, at), raw_at(values, at))
            rank = as_extent(at + 1)
    right = matrix_block(vh, 0, rank, 0, extent_along(vh, 1))
    return multiply_matrices(flipped(right), flipped(matrix_block(u, 0, extent_along(u, 0), 0, rank)))


@model("kernel.np_linalg_pinv")
def kernel_pseudo_inverse(a: Any, rcond: Any = 1e-15) -> Any:
    return pseudo_inverse_of(working_copy(a), real_number(rcond))
