"""NumPy's routines whose results follow from the types of their arguments. NumPy itself runs them."""

from typing import Any

from ..primitives import (
    fallback,
    fallback_on_deep_copies,
    is_a,
    model,
    new_tuple,
    pack,
    tuple_join,
    tuple_length,
)
from .fusion import highest_rank, is_arraylike
from .numbers import component_dtype
from .primitives import (
    dtype_of,
    has_kind,
    is_among,
    literal_form,
    modelled_name,
    ndim_of,
    new_region,
    promoted,
    type_number,
)
from .promotion import common_dtype
from .reductions import reduced_rank
from .runtime import require_array
from .scalars import is_any_scalar, is_uncertain, scalar_by_numpy
from .views import array_by_numpy, array_from_object, is_ndarray, likely_array, relative_by_numpy


def result_by_numpy(dtype: str, rank: int) -> Any:
    return scalar_by_numpy(dtype) if rank == 0 else array_by_numpy(dtype, rank)


def matrix_product(a: Any, b: Any) -> Any:
    if not (is_arraylike(a) and is_arraylike(b)):
        return fallback()
    has_vector = ndim_of(a) == 1 or ndim_of(b) == 1
    rank = ndim_of(a) + ndim_of(b) - 2 if has_vector else max(ndim_of(a), ndim_of(b))
    return result_by_numpy(promoted(dtype_of(a), dtype_of(b)), rank)


@model("numpy.matmul")
def numpy_matmul(a: Any, b: Any, /) -> Any:
    return matrix_product(a, b)


@model("numpy.dot", "numpy array.dot", "numpy.inner", "numpy.outer", "numpy.kron", "numpy.convolve")
def numpy_product(a: Any, b: Any, /) -> Any:
    if not (is_ndarray(a) and is_ndarray(b)):
        return fallback()
    name, ranks = modelled_name(), ndim_of(a) + ndim_of(b)
    rank = 2 if name == "outer" else ranks - 2 if is_among(name, "dot inner") else max(ndim_of(a), ndim_of(b))
    return result_by_numpy(promoted(dtype_of(a), dtype_of(b)), rank)


@model("numpy.copy", "numpy.sort", "numpy.roll", "numpy.argsort", "numpy array.argsort")
def numpy_rearranged(array: Any, /, *rest: Any, axis: Any = -1) -> Any:
    name = modelled_name()
    is_plain = tuple_length(rest) == (1 if name == "roll" else 0) and (name == "roll" or is_a(axis, "int"))
    if not (is_ndarray(array) and is_plain):
        return fallback()
    return array_by_numpy("int64" if name == "argsort" else dtype_of(array), ndim_of(array))


@model("numpy.flip", "numpy.flipud", "numpy.fliplr", "numpy.swapaxes", "numpy array.swapaxes", "numpy.diff")
def numpy_turned(array: Any, /, *rest: Any, axis: Any = ...) -> Any:
    if not is_ndarray(array) or tuple_length(rest) > 2:
        return fallback()
    return relative_by_numpy(array, dtype_of(array), ndim_of(array))


@model("numpy.clip", "numpy array.clip")
def numpy_clip(array: Any, low: Any, high: Any, /) -> Any:
    if not (is_ndarray(array) and is_plain_bound(low) and is_plain_bound(high)):
        return fallback()
    operands = tuple_join(
        pack(array), pack() if is_a(low, "none") else pack(low), pack() if is_a(high, "none") else pack(high)
    )
    return array_by_numpy(common_dtype(operands), highest_rank(operands, 0))


def is_plain_bound(bound: Any) -> bool:
    return is_a(bound, "none") or is_ndarray(bound) or (is_any_scalar(bound) and not is_uncertain(bound))


@model("numpy.concatenate", "numpy.stack", "numpy.vstack", "numpy.hstack", "numpy.column_stack")
def numpy_joined(arrays: Any, /, axis: Any = 0) -> Any:
    dtype, outer_rank, _, _ = literal_form(arrays)
    if dtype == "" or outer_rank < 2 or not is_a(axis, "int"):
        return fallback()
    name = modelled_name()
    rank = outer_rank if name == "stack" else outer_rank - 1
    least = 2 if is_among(name, "vstack column_stack") else 1
    return likely_array(fallback_on_deep_copies(), dtype, max(rank, least), new_region())


@model("numpy.bincount")
def numpy_bincount(array: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    if not is_ndarray(array):
        return fallback()
    if is_a(weights, "none"):
        return array_by_numpy("int64", 1, True)
    return likely_array(fallback_on_deep_copies(), "float64", 1, new_region())


@model("numpy.searchsorted", "numpy array.searchsorted")
def numpy_searchsorted(array: Any, wanted: Any, /, side: Any = "left") -> Any:
    if not is_ndarray(array) or not (is_ndarray(wanted) or is_any_scalar(wanted)):
        return fallback()
    return result_by_numpy("int64", ndim_of(wanted) if is_ndarray(wanted) else 0)


@model("numpy.repeat", "numpy array.repeat", "numpy.unique")
def numpy_flat(array: Any, /, *counts: Any) -> Any:
    is_plain = is_ndarray(array) and tuple_length(counts) == (0 if modelled_name() == "unique" else 1)
    return array_by_numpy(dtype_of(array), 1) if is_plain else fallback()


def index_arrays(found: Any, count: int, region: int) -> Any:
    if count == 0:
        return pack()
    places = found[count - 1]
    require_array(places, type_number("int64"), 1, False)
    return tuple_join(
        index_arrays(found, count - 1, region),
        pack(array_from_object(places, "int64", 1, region, False, False)),
    )


@model("numpy.nonzero", "numpy array.nonzero")
def nonzero_places(array: Any, /) -> Any:
    if not is_arraylike(array):
        return fallback()
    return new_tuple(index_arrays(fallback_on_deep_copies(), ndim_of(array), new_region()))


def inexact_dtype(array: Any) -> str:
    """What `numpy.linalg` computes in. Empty for anything else."""
    if not is_ndarray(array) or dtype_of(array) == "float16":
        return ""
    return dtype_of(array) if has_kind(dtype_of(array), "fc") else "float64"


@model("numpy.linalg.norm")
def linalg_norm(array: Any, /, *, axis: Any = None, keepdims: Any = False) -> Any:
    rank = -1 if inexact_dtype(array) == "" else reduced_rank(ndim_of(array), axis, keepdims)
    return fallback() if rank < 0 else result_by_numpy(component_dtype(inexact_dtype(array)), rank)


@model("numpy.linalg.inv", "numpy.linalg.cholesky", "numpy.linalg.det")
def linalg_of_matrix(array: Any, /) -> Any:
    if inexact_dtype(array) == "" or ndim_of(array) < 2:
        return fallback()
    return result_by_numpy(inexact_dtype(array), ndim_of(array) - (2 if modelled_name() == "det" else 0))


@model("numpy.linalg.solve")
def linalg_solve(a: Any, b: Any, /) -> Any:
    if inexact_dtype(a) == "" or inexact_dtype(b) == "" or ndim_of(a) != 2:
        return fallback()
    return array_by_numpy(promoted(inexact_dtype(a), inexact_dtype(b)), ndim_of(b))


@model("numpy.fft.fft", "numpy.fft.ifft", "numpy.fft.rfft", "numpy.fft.irfft", "numpy.fft.fft2")
@model("numpy.fft.ifft2", "numpy.fft.rfft2", "numpy.fft.irfft2")
def numpy_fourier(array: Any, /, n: Any = None, *, axis: Any = -1) -> Any:
    if inexact_dtype(array) == "":
        return fallback()
    dtype = promoted(inexact_dtype(array), "complex64")
    is_real = is_among(modelled_name(), "irfft irfft2")
    return array_by_numpy(component_dtype(dtype) if is_real else dtype, ndim_of(array))
