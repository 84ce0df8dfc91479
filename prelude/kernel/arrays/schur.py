"""The Hessenberg form, and from it the real Schur form by Francis's double shifts.

Each step is a similarity of `h`, which is also applied to the columns of `z`.
"""

from typing import Any

from ...library_runtime import c_hypot
from ...primitives import float_abs, float_divide, float_sqrt, model, outline, pack, rarely, require
from ...runtime import c_copysign
from ..errors import raise_named
from .arguments import (
    constant_flag,
)
from .elementwise import assign_array
from .factorizations import finite_working_copy
from .matrices import (
    FLOAT_EPSILON,
    column_part,
    entry_at,
    make_reflection,
    matrix_block,
    normalize_entries,
    reflect_columns,
    reflect_rows,
    rotate_vectors,
    set_entry,
    shift_exponents,
    unit_matrix,
    vector_tail,
)
from .shaping import dense_as_vector
from .views import array_row, as_extent, extent_along, new_kernel_array, set_raw_at

# Beside an entry near 1.
NEGLIGIBLE_ENTRY = 1e-290


@outline
def reflect_both_sides(h: Any, z: Any, vector: Any, start: int, bottom: int) -> None:
    """Clears all of the vector but its first element. It stands for the rows from `start` on.

    Those rows of `h` have nothing else before column `start`, and those columns end at row `bottom`.
    """
    size, first, weight = extent_along(h, 0), as_extent(start), make_reflection(vector)
    end = first + extent_along(vector, 0)
    reflect_columns(matrix_block(h, first, end, first, size), vector, weight)
    reflect_rows(matrix_block(h, 0, as_extent(bottom), first, end), vector, weight)
    reflect_rows(matrix_block(z, 0, size, first, end), vector, weight)
    assign_array(vector_tail(vector), 0.0)


@outline
def reduce_to_hessenberg(h: Any) -> Any:
    size = extent_along(h, 0)
    require(size == extent_along(h, 1), "ValueError", "expected square matrix")
    z = unit_matrix(size, size)
    for at in range(size - 2):
        reflect_both_sides(h, z, column_part(h, at, at + 1, size), as_extent(at + 1), size)
    return z


@model("kernel.scipy_hessenberg")
def scipy_hessenberg(a: Any, calc_q: Any = False) -> Any:
    h = finite_working_copy(a)
    q = reduce_to_hessenberg(h)
    return (h, q) if constant_flag(calc_q, "calc_q") else h


@model("kernel.sp_linalg_hessenberg")
def kernel_hessenberg(a: Any, calc_q: Any = True) -> Any:
    return scipy_hessenberg(a, calc_q)


# ---- Blocks of two rows, which end at row `last`


@outline
def scaled_block(h: Any, last: int) -> Any:
    """Its entries over their scale, and then the scale. The block is not zero."""
    at = as_extent(last)
    a, b = entry_at(h, at - 1, at - 1), entry_at(h, at - 1, at)
    c, d = entry_at(h, at, at - 1), entry_at(h, at, at)
    scale = float_abs(a) + float_abs(b) + float_abs(c) + float_abs(d)
    a, b, c, d = (
        float_divide(a, scale),
        float_divide(b, scale),
        float_divide(c, scale),
        float_divide(d, scale),
    )
    return pack(a, b, c, d, scale)


def block_discriminant(a: float, b: float, c: float, d: float) -> float:
    return 0.25 * (a - d) * (a - d) + b * c


@outline
def rotate_block(h: Any, z: Any, last: int, x: float, y: float) -> None:
    """Makes (x, y) the first direction."""
    size, at = extent_along(h, 0), as_extent(last)
    cosine, sine = float_divide(x, c_hypot(x, y)), float_divide(y, c_hypot(x, y))
    rotate_vectors(array_row(h, at - 1), array_row(h, at), cosine, sine)
    rotate_vectors(column_part(h, at - 1, 0, at + 1), column_part(h, at, 0, at + 1), cosine, sine)
    rotate_vectors(column_part(z, at - 1, 0, size), column_part(z, at, 0, size), cosine, sine)


def standardize_block(h: Any, z: Any, last: int) -> None:
    """Complex eigenvalues get equal entries on the diagonal, and real ones a zero under it."""
    a, b, c, d, _ = scaled_block(h, last)
    if a != d and block_discriminant(a, b, c, d) < 0.0:
        rotate_block(h, z, last, b + c + c_copysign(c_hypot(b + c, a - d), b + c), d - a)
        mean = 0.5 * (entry_at(h, last - 1, last - 1) + entry_at(h, last, last))
        set_entry(h, last - 1, last - 1, mean)
        set_entry(h, last, last, mean)
        a, b, c, d, _ = scaled_block(h, last)
    square = block_discriminant(a, b, c, d)
    if square >= 0.0:
        if c != 0.0:
            rotate_block(h, z, last, 0.5 * (a - d) + c_copysign(float_sqrt(square), a - d), c)
        set_entry(h, last, last - 1, 0.0)


# ---- The iteration, on the rows from `first` to `last`


def start_of_unreduced(h: Any, last: int) -> int:
    for at in range(last, 0, -1):
        near = float_abs(entry_at(h, at - 1, at - 1)) + float_abs(entry_at(h, at, at))
        if near == 0.0 and at > 1:
            near = float_abs(entry_at(h, at - 1, at - 2))
        if float_abs(entry_at(h, at, at - 1)) <= FLOAT_EPSILON * near + NEGLIGIBLE_ENTRY:
            set_entry(h, at, at - 1, 0.0)
            return as_extent(at)
    return as_extent(0)


def double_shift(h: Any, last: int, is_stuck: bool) -> Any:
    """The real and imaginary parts of a conjugate pair."""
    if is_stuck:
        # Any shift of about this size breaks the symmetry that holds the iteration still.
        size = float_abs(entry_at(h, last, last - 1)) + float_abs(entry_at(h, last - 1, last - 2))
        return pack(entry_at(h, last, last) + 0.75 * size, 0.66 * size)
    a, b, c, d, scale = scaled_block(h, last)
    square = block_discriminant(a, b, c, d)
    if square < 0.0:
        return pack(0.5 * (a + d) * scale, float_sqrt(0.0 - square) * scale)
    return pack((0.5 * (a + d) + c_copysign(float_sqrt(square), d - a)) * scale, 0.0)


def chase_bulge(h: Any, z: Any, bulge: Any, first: int, last: int, is_stuck: bool) -> None:
    re, im = double_shift(h, last, is_stuck)
    gap, below = entry_at(h, first, first) - re, entry_at(h, first + 1, first)
    scale = float_abs(gap) + im + float_abs(below)
    share = float_divide(below, scale)
    # The first column of the product of the two shifted matrices.
    squares = gap * float_divide(gap, scale) + im * float_divide(im, scale)
    set_raw_at(bulge, 0, share * entry_at(h, first, first + 1) + squares)
    set_raw_at(bulge, 1, share * (gap + entry_at(h, first + 1, first + 1) - re))
    set_raw_at(bulge, 2, share * entry_at(h, first + 2, first + 1))
    for at in range(first, last):
        vector = bulge if at == first else column_part(h, at - 1, at, min(at + 2, last) + 1)
        reflect_both_sides(h, z, vector, as_extent(at), as_extent(min(at + 3, last) + 1))


@outline
def reduce_to_schur(h: Any) -> Any:
    exponent = normalize_entries(h)
    z, bulge = reduce_to_hessenberg(h), new_kernel_array("float64", pack(3))
    end, tries = extent_along(h, 0), as_extent(0)
    while end > 0:
        last = as_extent(end - 1)
        first = start_of_unreduced(h, last)
        if first == last - 1:
            standardize_block(h, z, last)
        if first >= last - 1:
            end, tries = first, as_extent(0)
            continue
        if rarely(tries > 30 * max(extent_along(h, 0), 10)):
            raise_named("LinAlgError", "Schur form not found. Possibly ill-conditioned.")
        tries = as_extent(tries + 1)
        chase_bulge(h, z, bulge, first, last, tries % 10 == 0)
    shift_exponents(dense_as_vector(h), exponent)
    return z


@model("kernel.sp_linalg_schur")
def kernel_schur(a: Any) -> Any:
    t = finite_working_copy(a)
    return t, reduce_to_schur(t)
