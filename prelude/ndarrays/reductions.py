"""Sums and other reductions. One of an expression is fed block by block, so its operand is never made."""

from typing import Any

from ..primitives import fallback, fields, is_a, is_constant, model, pack, rarely, tuple_length, with_members
from .blocks import run_blocks
from .fusion import bind_tree, evaluated_by_numpy, is_arraylike, is_deferred, leaf_of
from .numbers import component_dtype, load_element
from .primitives import (
    dtype_of,
    fallback_given,
    fusing,
    has_kind,
    is_among,
    modelled_name,
    ndim_of,
    type_number,
)
from .promotion import summed_dtype
from .runtime import (
    fusion_finish,
    fusion_new,
    fusion_result,
    fusion_start_fold,
    fusion_start_sum,
    fusion_total,
)
from .scalars import new_scalar, scalar_by_numpy, scalar_from_object
from .views import ANYWHERE, array_by_numpy, fresh_array


def reduced_dtype(name: str, dtype: str) -> str:
    if is_among(name, "sum prod cumsum cumprod"):
        return summed_dtype(dtype)
    if is_among(name, "mean std var"):
        return "float64" if has_kind(dtype, "biu") else dtype if name == "mean" else component_dtype(dtype)
    return "bool" if is_among(name, "any all") else "int64" if is_among(name, "argmin argmax") else dtype


def reduced_rank(rank: int, axis: Any, keepdims: Any) -> int:
    """-1 if it is not known."""
    if not (is_a(keepdims, "bool") and is_constant(keepdims)) or not is_a(axis, "none int tuple"):
        return -1
    if keepdims:
        return rank
    return 0 if is_a(axis, "none") else rank - 1 if is_a(axis, "int") else rank - tuple_length(axis)


def fused_reduction(source: Any, dtype: str, rank: int, start: Any, detail: Any) -> Any:
    plan = fusion_new()
    tree = bind_tree(plan, fields(source)[0] if is_deferred(source) else leaf_of(source, dtype), 0)
    start(plan, dtype, detail)
    run_blocks(plan, tree if is_deferred(source) or dtype_of(source) != dtype else None, dtype)
    if rarely(not fusion_finish(plan)):
        result = fallback_given(evaluated_by_numpy(plan, tree))
        if rank == 0:
            return scalar_from_object(result, dtype)
    elif rank == 0:
        return new_scalar(dtype, load_element(dtype, ANYWHERE, plan, fusion_total(plan), 0))
    else:
        result = fusion_result(plan)
    return fresh_array(result, dtype, rank, rank == 1)


def start_sum(plan: Any, dtype: str, detail: Any) -> None:
    axis, keeps_axis, is_mean = detail
    fusion_start_sum(plan, type_number(dtype), axis, keeps_axis, is_mean)


def start_fold(plan: Any, dtype: str, ufunc: str) -> None:
    fusion_start_fold(plan, ufunc, type_number(dtype))


def reduce_members(values: Any, name: str) -> Any:
    source, axis, keepdims = values
    rank = reduced_rank(ndim_of(source), axis, keepdims) if is_arraylike(source) else -1
    if rank < 0:
        return fallback()
    dtype, source_rank = reduced_dtype(name, dtype_of(source)), ndim_of(source)
    is_one_axis = is_a(axis, "int") and is_constant(axis) and -source_rank <= axis < source_rank
    is_whole = rank == 0 and (is_a(axis, "none") or is_one_axis)
    is_summed = is_among(dtype, "float32 float64 int64 uint64") and (
        name == "sum" or (name == "mean" and dtype == dtype_of(source))
    )
    if is_summed and (is_whole or is_one_axis):
        place = -1 if is_whole else axis % source_rank
        return fused_reduction(source, dtype, rank, start_sum, pack(place, keepdims, name == "mean"))
    if (
        is_whole
        and is_among(name, "max amax min amin any all")
        and dtype != "float16"
        and not has_kind(dtype, "c")
    ):
        is_largest = is_among(name, "max amax")
        ufunc = (
            "logical_or"
            if name == "any"
            else "logical_and"
            if name == "all"
            else "maximum"
            if is_largest
            else "minimum"
        )
        return fused_reduction(source, dtype, 0, start_fold, ufunc)
    return scalar_by_numpy(dtype) if rank == 0 else array_by_numpy(dtype, rank, rank == 1)


@model(
    "numpy.sum", "numpy.prod", "numpy.mean", "numpy.std", "numpy.var", "numpy.max", "numpy.amax", "numpy.min"
)
@model("numpy.amin", "numpy.any", "numpy.all", "numpy.argmax", "numpy.argmin")
@model("numpy array.sum", "numpy array.prod", "numpy array.mean", "numpy array.std", "numpy array.var")
@model("numpy array.max", "numpy array.min", "numpy array.any", "numpy array.all", "numpy array.argmax")
@model("numpy array.argmin", "numpy expression.sum", "numpy expression.mean", "numpy expression.max")
@model("numpy expression.min", "numpy expression.any", "numpy expression.all")
@fusing
def numpy_reduction(source: Any, /, axis: Any = None, *, keepdims: Any = False) -> Any:
    return with_members(reduce_members, pack(source, axis, keepdims), modelled_name())


@model("numpy.cumsum", "numpy.cumprod", "numpy array.cumsum", "numpy array.cumprod")
def numpy_accumulation(source: Any, /, axis: Any = None) -> Any:
    if not is_arraylike(source) or not is_a(axis, "none int"):
        return fallback()
    rank = 1 if is_a(axis, "none") else ndim_of(source)
    return array_by_numpy(reduced_dtype(modelled_name(), dtype_of(source)), rank, rank == 1)
