"""The functions that make arrays. NumPy does the work, and these say what it gives."""

from typing import Any

from ..primitives import (
    boxed,
    expect,
    fallback,
    fallback_on_deep_copies,
    is_a,
    model,
    pack,
    rarely,
    tuple_at,
    tuple_length,
    with_members,
)
from .indexing import is_whole_number
from .numbers import python_dtype
from .primitives import (
    dtype_meant,
    dtype_of,
    literal_form,
    modelled_name,
    ndim_of,
    new_region,
)
from .scalars import is_any_scalar, is_numpy_scalar, number_of
from .views import array_by_numpy, is_ndarray, likely_array, relative_by_numpy


def rank_meant(shape: Any) -> int:
    """Of an array of this shape. 0 if that is not known."""
    return 1 if is_whole_number(shape) else tuple_length(shape) if is_a(shape, "tuple") else 0


def shaped_members(values: Any, default: str) -> Any:
    shape, given = values
    dtype, rank = dtype_meant(given, default), rank_meant(shape)
    return fallback() if dtype == "" or rank == 0 else array_by_numpy(dtype, rank, True)


def shaped_array(shape: Any, dtype: Any, default: str) -> Any:
    return with_members(shaped_members, pack(expect(shape, "int"), dtype), default)


@model("numpy.zeros", "numpy.ones", "numpy.empty")
def numpy_zeros(shape: Any, dtype: Any = None) -> Any:
    return shaped_array(shape, dtype, "float64")


def full_members(values: Any, shape: Any, dtype: Any) -> Any:
    value = tuple_at(values, 0)
    if not is_any_scalar(value) or (
        is_a(value, "int") and (rarely(value < -(2**63)) or rarely(value >= 2**63))
    ):
        return shaped_array(shape, dtype, "")
    return shaped_array(shape, dtype, dtype_of(value) if is_numpy_scalar(value) else python_dtype(value))


@model("numpy.full")
def numpy_full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    if not is_a(dtype, "none"):
        return shaped_array(shape, dtype, "")
    return with_members(full_members, pack(fill_value), shape, dtype)


def array_like(model_array: Any, given: Any) -> Any:
    if not is_ndarray(model_array) or dtype_meant(given, dtype_of(model_array)) == "":
        return fallback()
    return array_by_numpy(
        dtype_meant(given, dtype_of(model_array)), ndim_of(model_array), ndim_of(model_array) == 1
    )


@model("numpy.zeros_like", "numpy.ones_like", "numpy.empty_like")
def numpy_zeros_like(prototype: Any, /, dtype: Any = None) -> Any:
    return array_like(prototype, dtype)


@model("numpy.full_like")
def numpy_full_like(prototype: Any, /, fill_value: Any, dtype: Any = None) -> Any:
    return array_like(prototype, dtype)


@model("numpy.eye", "numpy.identity")
def numpy_eye(_rows: Any, _columns: Any = ..., /, *, k: Any = 0, dtype: Any = None) -> Any:
    chosen = dtype_meant(dtype, "float64")
    is_dtype_second = modelled_name() == "identity" and not is_a(_columns, "nothing")
    return fallback() if chosen == "" or is_dtype_second else array_by_numpy(chosen, 2, True)


def range_dtype(bounds: Any, start: int) -> str:
    if start == tuple_length(bounds):
        return "int64"
    bound, rest = tuple_at(bounds, start), range_dtype(bounds, start + 1)
    if is_numpy_scalar(bound) and not (dtype_of(bound) == "int64" or dtype_of(bound) == "float64"):
        return ""
    return (
        ""
        if rest == "" or not is_a(number_of(bound), "int float")
        else rest
        if is_whole_number(bound)
        else "float64"
    )


def are_words(bounds: Any, start: int) -> bool:
    if start == tuple_length(bounds):
        return True
    bound = tuple_at(bounds, start)
    return not (is_a(bound, "int") and (rarely(bound < -(2**63)) or rarely(bound >= 2**63))) and are_words(
        bounds, start + 1
    )


def arange_members(bounds: Any, given: Any) -> Any:
    dtype = dtype_meant(given, range_dtype(bounds, 0))
    if dtype == "" or (is_a(given, "none") and not are_words(bounds, 0)):
        return fallback()
    return array_by_numpy(dtype, 1, True)


@model("numpy.arange")
def numpy_arange(*bounds: Any, dtype: Any = None) -> Any:
    return fallback() if tuple_length(bounds) > 3 else with_members(arange_members, bounds, dtype)


@model("numpy.linspace")
def numpy_linspace(start: Any, stop: Any, num: Any = 50, endpoint: Any = True, *, dtype: Any = None) -> Any:
    chosen = dtype_meant(dtype, "float64")
    if chosen == "" or range_dtype(pack(start, stop), 0) == "":
        return fallback()
    return array_by_numpy(chosen, 1)


def array_from_literal(source: Any, given: Any) -> Any:
    found, rank, is_dtype_sure, is_rank_sure = literal_form(source)
    dtype = dtype_meant(given, found)
    if found == "" or dtype == "" or rank == 0:
        return fallback()
    if is_rank_sure and (is_dtype_sure or not is_a(given, "none")):
        return array_by_numpy(dtype, rank, rank == 1 or not is_ndarray(source))
    # Only ints too large for any dtype make an array of objects, and those have no identity to keep.
    return likely_array(fallback_on_deep_copies(), dtype, rank, new_region())


@model("numpy.array")
def numpy_array(source: Any, /, dtype: Any = None) -> Any:
    return array_from_literal(source, dtype)


@model("numpy.asarray", "numpy.asanyarray", "numpy.ascontiguousarray")
def numpy_asarray(source: Any, /, dtype: Any = None) -> Any:
    if not is_ndarray(source):
        return array_from_literal(source, dtype)
    chosen = dtype_meant(dtype, dtype_of(source))
    if chosen == dtype_of(source) and modelled_name() != "ascontiguousarray":
        return source
    # The result may be this very array.
    boxed(source)
    return fallback() if chosen == "" else relative_by_numpy(source, chosen, ndim_of(source))


@model("numpy array.copy")
def ndarray_copy(array: Any, /) -> Any:
    return array_by_numpy(dtype_of(array), ndim_of(array), True)


@model("numpy array.flatten")
def ndarray_flatten(array: Any, /) -> Any:
    return array_by_numpy(dtype_of(array), 1, True)


@model("numpy array.ravel", "numpy.ravel")
def ndarray_ravel(array: Any, /) -> Any:
    return relative_by_numpy(array, dtype_of(array), 1) if is_ndarray(array) else fallback()


@model("numpy array.reshape")
def ndarray_reshape(array: Any, /, *shape: Any) -> Any:
    rank = rank_meant(tuple_at(shape, 0)) if tuple_length(shape) == 1 else tuple_length(shape)
    return fallback() if rank == 0 else relative_by_numpy(array, dtype_of(array), rank)


@model("numpy.reshape")
def numpy_reshape(array: Any, shape: Any, /) -> Any:
    return ndarray_reshape(array, shape) if is_ndarray(array) else fallback()
