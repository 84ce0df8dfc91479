"""Reductions, and the functions that make arrays."""

from typing import Any

from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.primitives import dtype_of, ndim_of
from ..primitives import (
    fields,
    is_a,
    is_builtin,
    is_constant,
    may_be,
    model,
    pack,
    record,
    tuple_at,
    tuple_length,
    updated,
    with_members,
)
from ..reductions import sum_begin, sum_feed, sum_result
from ..standalone.runtime import replaced_name
from .arrays import (
    MOST_AXES,
    array_operand_of,
    axis_meant,
    by_numpy,
    count_of_elements,
    each_made,
    element_type_of,
    extents_of,
    is_grad_array,
    joined_by_numpy,
    operand_of,
    operand_rank,
)
from .elementwise import common_type, grad_ufunc, product_of_members
from .runtime import as_numpy_float, depending_on, give_up, give_up_unless, held_constant, is_numpy_float
from .views import (
    bits_of_axes,
    checked_size,
    grad_array_item,
    grad_broadcast,
    grad_ravel,
    listed_ints,
    new_grad_slice,
)

# ---- Python's `sum`


@model("grad.builtins.sum.__fold__")
def grad_sum_begin(_self: Any, start: Any = 0) -> Any:
    """The usual state is given constants. The plain total has their derivative, and the last sums arrays."""
    if is_grad_array(start):
        return record("grad sum", sum_begin(None), 0.0, start)
    exact = sum_begin(None, held_constant(start) if is_a(start, "float") else start)
    return record("grad sum", exact, start if is_a(start, "float") else 0.0, None)


def with_float_added(exact: Any, item: float) -> Any:
    """CPython compensates only for its own floats."""
    total, lost, lost_imaginary, is_plain = fields(exact)
    is_plain |= is_numpy_float(item) | (is_a(total, "float") and is_numpy_float(total))
    return sum_feed(updated(exact, total, lost, lost_imaginary, is_plain), held_constant(item))


def total_of_numbers(state: Any) -> Any:
    exact, plain, _ = fields(state)
    total = sum_result(exact)
    return depending_on(total, plain, 1.0) if is_a(total, "float") else total


@model("grad sum.__feed__")
def grad_sum_feed(state: Any, item: Any) -> Any:
    exact, plain, arrays = fields(state)
    if may_be(item, "record") or may_be(arrays, "record"):
        so_far = total_of_numbers(state) if arrays is None else arrays
        return updated(state, exact, plain, grad_ufunc("add", pack(so_far, item)))
    if is_a(item, "float"):
        return updated(state, with_float_added(exact, item), plain + item, None)
    return updated(state, sum_feed(exact, item), plain, None)


@model("grad sum.__result__")
def grad_sum_result(state: Any) -> Any:
    arrays = fields(state)[2]
    return total_of_numbers(state) if arrays is None else arrays


@model("grad.builtins.sum")
def grad_builtin_sum(iterable: Any, /, start: Any = 0) -> Any:
    state = grad_sum_begin(None, start)
    for item in iterable:
        state = grad_sum_feed(state, item)
    return grad_sum_result(state)


# ---- NumPy's reductions


def reduced_member(operands: Any, name: str, axis: Any, keepdims: Any) -> Any:
    array = tuple_at(operands, 0)
    if not is_grad_array(array):
        return as_numpy_float(array) if is_a(array, "float") and axis is None else give_up()
    if not is_a(keepdims, "bool") or not is_constant(keepdims):
        refuse("`keepdims` has to be a constant here")
    rank = ndim_of(array)
    bits = (1 << rank) - 1 if axis is None else bits_of_axes(listed_ints(axis), rank)
    left = rank if keepdims else 0 if axis is None else rank - tuple_length(listed_ints(axis))
    dtype = "int64" if name == "add.reduce" and dtype_of(array) == "bool" else dtype_of(array)
    if name == "logical_or.reduce" or name == "logical_and.reduce":
        dtype = "bool"
    return by_numpy(name, operands, dtype, left, bits | 1 << MOST_AXES if keepdims else bits)


def grad_reduced(name: str, a: Any, axis: Any, keepdims: Any) -> Any:
    return with_members(reduced_member, pack(operand_of(a)), name, axis, keepdims)


@model("grad.numpy.sum", "grad array.sum")
def grad_array_sum(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return grad_reduced("add.reduce", a, axis, keepdims)


@model("grad.numpy.max", "grad.numpy.amax", "grad array.max")
def grad_array_max(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return grad_reduced("maximum.reduce", a, axis, keepdims)


@model("grad.numpy.min", "grad.numpy.amin", "grad array.min")
def grad_array_min(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return grad_reduced("minimum.reduce", a, axis, keepdims)


@model("grad.numpy.any", "grad array.any", "grad.numpy.all", "grad array.all")
def grad_array_any(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    name = "logical_or.reduce" if replaced_name() == "any" else "logical_and.reduce"
    return grad_reduced(name, array_operand_of(a), axis, keepdims)


@model("grad.numpy.argmax", "grad array.argmax", "grad.numpy.argmin", "grad array.argmin")
def grad_array_argmax(a: Any, axis: Any = None) -> Any:
    array = array_operand_of(a)
    if axis is None:
        return by_numpy(replaced_name(), pack(array), "int64", 0)
    return by_numpy(replaced_name(), pack(array, axis), "int64", ndim_of(array) - 1)


def mean_of_floats(array: Any, axis: Any, keepdims: Any, fewer: Any) -> Any:
    total = grad_array_sum(array, axis, keepdims=keepdims)
    count = count_of_elements(extents_of(array))
    if is_grad_array(total):
        count //= count_of_elements(extents_of(total))
    give_up_unless(count > fewer)
    return grad_ufunc("divide", pack(total, count - fewer))


@model("grad.numpy.mean", "grad array.mean")
def grad_array_mean(a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    return mean_of_floats(with_dtype(array_operand_of(a), "float64"), axis, keepdims, 0)


@model("grad.numpy.var", "grad array.var", "grad.numpy.std", "grad array.std")
def grad_array_spread(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: Any = False) -> Any:
    array = with_dtype(array_operand_of(a), "float64")
    gaps = grad_ufunc("subtract", pack(array, mean_of_floats(array, axis, True, 0)))
    variance = mean_of_floats(grad_ufunc("square", pack(gaps)), axis, keepdims, ddof)
    return variance if replaced_name() == "var" else grad_ufunc("sqrt", pack(variance))


@model("grad.numpy.linalg.norm")
def grad_norm(x: Any, *, axis: Any = None, keepdims: Any = False) -> Any:
    array = with_dtype(array_operand_of(x), "float64")
    if axis is not None:
        return grad_ufunc(
            "sqrt", pack(grad_array_sum(grad_ufunc("square", pack(array)), axis, keepdims=keepdims))
        )
    give_up_unless(not keepdims)
    flat = grad_ravel(array)
    return grad_ufunc("sqrt", pack(product_of_members(pack(flat, flat), "dot")))


@model("grad.numpy.cumsum", "grad array.cumsum")
def grad_running_sum(a: Any, axis: Any = None) -> Any:
    array = grad_ravel(a) if axis is None else array_operand_of(a)
    rank = ndim_of(array)
    operands = pack(array, 0 if axis is None else axis_meant(axis, rank))
    return by_numpy("ndarray.cumsum", operands, common_type(array, 0), rank)


@model("grad.numpy.diff")
def grad_differences(a: Any, /) -> Any:
    array = array_operand_of(a)
    later = grad_array_item(array, pack(..., new_grad_slice(1, None, None)))
    return grad_ufunc(
        "subtract", pack(later, grad_array_item(array, pack(..., new_grad_slice(None, -1, None))))
    )


@model("grad.numpy.outer")
def grad_outer(a: Any, b: Any) -> Any:
    column = grad_array_item(grad_ravel(a), pack(new_grad_slice(None, None, None), None))
    return grad_ufunc("multiply", pack(column, grad_ravel(b)))


# ---- Making arrays


@model("grad.numpy.float64", "grad.numpy.int64")
def grad_numpy_number(x: Any, /) -> Any:
    return with_dtype(operand_of(x), replaced_name())


def dtype_named_by(dtype: Any, default: str) -> str:
    if dtype is None:
        return default
    if is_builtin(dtype, "builtins.float") or is_builtin(dtype, "grad.numpy.float64"):
        return "float64"
    if not (is_builtin(dtype, "builtins.int") or is_builtin(dtype, "grad.numpy.int64")):
        refuse("a dtype here is `float`, `int`, `numpy.float64` or `numpy.int64`")
    return "int64"


def with_dtype(value: Any, dtype: str) -> Any:
    if is_a(value, NUMBERS):
        return (
            as_numpy_float(float(value)) if dtype == "float64" else value if dtype == "bool" else int(value)
        )
    return (
        value if element_type_of(value) == dtype else by_numpy(dtype, pack(value), dtype, operand_rank(value))
    )


@model("grad.numpy.asarray")
def grad_as_array(given: Any, /, dtype: Any = None) -> Any:
    value = operand_of(given)
    return with_dtype(value, dtype_named_by(dtype, element_type_of(value)))


@model("grad.numpy.array", "grad array.astype")
def grad_new_array(given: Any, /, dtype: Any = None) -> Any:
    """Only an array of floats can change, so no other needs copying."""
    array = grad_as_array(given, dtype)
    is_shared = is_grad_array(given) and dtype_of(given) == "float64" and dtype_of(array) == "float64"
    return grad_ufunc("positive", pack(array)) if is_shared else array


@model("grad array.copy")
def grad_array_copy(array: Any, /) -> Any:
    return by_numpy("ndarray.copy", pack(array), dtype_of(array), ndim_of(array))


@model("grad.numpy.stack", "grad.numpy.concatenate")
def grad_joined(arrays: Any, /, axis: Any = 0) -> Any:
    return joined_by_numpy(replaced_name(), arrays, axis)


@model("grad.numpy.full")
def grad_full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return grad_array_copy(grad_broadcast(grad_as_array(fill_value, dtype), shape))


@model("grad.numpy.zeros", "grad.numpy.ones", "grad.numpy.empty")
def grad_filled(shape: Any, dtype: Any = None) -> Any:
    return grad_full(shape, 1.0 if replaced_name() == "ones" else 0.0, dtype)


@model("grad.numpy.zeros_like", "grad.numpy.ones_like", "grad.numpy.empty_like")
def grad_filled_like(a: Any, /) -> Any:
    array = array_operand_of(a)
    return grad_full(extents_of(array), with_dtype(replaced_name() == "ones_like", dtype_of(array)))


@model("grad.numpy.arange")
def grad_arange(*bounds: Any) -> Any:
    last = tuple_length(bounds) - 1
    return by_numpy("arange", bounds, common_type(tuple_at(bounds, 0), tuple_at(bounds, last)), 1)


@model("grad.numpy.linspace")
def grad_linspace(start: Any, stop: Any, num: Any = 50) -> Any:
    return by_numpy("linspace", pack(start, stop, num), "float64", 1)


@model("grad.numpy.eye", "grad.numpy.identity")
def grad_identity(size: Any, /) -> Any:
    return by_numpy("eye", each_made(checked_size, 1, pack(size)), "float64", 2)
