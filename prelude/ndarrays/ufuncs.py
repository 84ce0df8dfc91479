"""Operators, ufuncs, `where` and `astype`, on any mixture of arrays, expressions and scalars."""

from typing import Any

from ..primitives import (
    apply,
    boxed,
    fallback,
    fallback_on_deep_copies,
    fields,
    is_a,
    is_constant,
    model,
    nothing,
    pack,
    tuple_at,
    tuple_length,
    with_members,
)
from .fusion import (
    assign_all,
    deferred_or_evaluated,
    evaluated_by_numpy,
    highest_rank,
    is_arraylike,
    new_expression,
    objects_of,
    store_tree,
)
from .numbers import is_native_cast
from .primitives import (
    dtype_meant,
    dtype_of,
    fusing,
    has_kind,
    is_among,
    is_constant_equal,
    modelled_builtin,
    modelled_name,
    ndim_of,
    operate_in_place,
    operate_on_objects,
    promoted,
)
from .promotion import common_dtype, loop_dtype, result_dtype
from .routines import matrix_product, nonzero_places
from .runtime import fusion_operand
from .scalar_operations import scalar_absolute, scalar_operator, scalar_ufunc
from .scalars import is_any_scalar, is_numpy_scalar, new_dtype, new_scalar, number_of
from .views import array_by_numpy, is_ndarray, relative_by_numpy, transposed


def are_operands(values: Any, start: int) -> bool:
    if start == tuple_length(values):
        return True
    value = tuple_at(values, start)
    return (is_arraylike(value) or is_any_scalar(value)) and are_operands(values, start + 1)


def redo_operator(operator: int, operands: Any) -> Any:
    return operate_on_objects(operator, operands)


def redo_in_place(operator: int, operands: Any) -> Any:
    return operate_in_place(operator, tuple_at(operands, 0), tuple_at(operands, 1))


def redo_call(function: Any, operands: Any) -> Any:
    return apply(boxed(function), operands)


def redo_with_exponent(detail: Any, operands: Any) -> Any:
    (function, argument), exponent = detail
    return function(argument, pack(tuple_at(operands, 0), boxed(exponent)))


def power_expression(dtype: str, operands: Any, redo: Any) -> Any:
    """For some exponents NumPy computes something else than a power. Which ones depends on its version."""
    base, exponent = operands
    if not is_any_scalar(exponent):
        is_plain = is_any_scalar(base) and has_kind(dtype, "f")
        return new_expression("power", dtype, dtype, operands, redo, is_plain)
    number = number_of(exponent)
    is_literal = is_a(tuple_at(redo, 1), "int") and is_a(exponent, "int float") and is_constant(exponent)
    if is_literal and dtype != "float16" and has_kind(dtype, "iuf"):
        name = "square" if is_constant_equal(number, 2) else "sqrt" if is_constant_equal(number, 0.5) else ""
        if name == "square" or (name == "sqrt" and dtype_of(base) == dtype):
            return new_expression(
                name, dtype, dtype, pack(base), pack(redo_with_exponent, pack(redo, exponent)), True
            )
    is_special = number == 2 or number == 0.5 or number == -1 or number == 1 or number == 0
    return new_expression(
        "power", dtype, dtype, operands, redo, not is_special and (has_kind(dtype, "fc") or number > 0)
    )


def ufunc_expression(name: str, operands: Any, redo: Any) -> Any:
    """`nothing()` if it is not modelled."""
    dtype = loop_dtype(name, operands)
    if dtype == "":
        return nothing()
    # Before NumPy 2.3, the square of bools is of int8.
    if name == "power":
        is_bools = is_arraylike(tuple_at(operands, 0)) and dtype_of(tuple_at(operands, 0)) == "bool"
        return nothing() if is_bools else power_expression(dtype, operands, redo)
    return new_expression(name, result_dtype(name, dtype), dtype, operands, redo, True)


def operator_on_members(operands: Any, name: str, operator: int) -> Any:
    expression = ufunc_expression(name, operands, pack(redo_operator, operator))
    return fallback() if is_a(expression, "nothing") else deferred_or_evaluated(expression)


@model("numpy.__operator__")
def numpy_operator(name: str, operator: int, *operands: Any) -> Any:
    if not are_operands(operands, 0):
        return fallback()
    if name == "matmul":
        return matrix_product(tuple_at(operands, 0), tuple_at(operands, 1))
    if highest_rank(operands, 0) == 0:
        return scalar_operator(name, operator, operands)
    return with_members(operator_on_members, operands, name, operator)


def is_same_kind_cast(source: str, target: str) -> bool:
    """For the casts that a ufunc makes into its output without being asked."""
    is_narrowing = (source == "float64" and target == "float32") or (
        has_kind(source, "i") and has_kind(target, "i")
    )
    return (is_narrowing or promoted(source, target) == target) and is_native_cast(source, target)


def update_by_numpy(plan: Any, tree: Any, _slot: int) -> Any:
    return evaluated_by_numpy(plan, tree)


def update_with_members(operands: Any, name: str, operator: int) -> None:
    target = tuple_at(operands, 0)
    expression = ufunc_expression(name, operands, pack(redo_in_place, operator))
    if is_a(expression, "nothing") or not is_same_kind_cast(dtype_of(expression), dtype_of(target)):
        fallback_on_deep_copies()
    else:
        store_tree(target, fields(expression)[0], update_by_numpy)


@model("numpy.__in_place__")
def numpy_in_place(name: str, operator: int, target: Any, operand: Any) -> Any:
    if not is_ndarray(target):
        return numpy_operator(name, operator, target, operand)
    if not are_operands(pack(operand), 0):
        return fallback()
    with_members(update_with_members, pack(target, operand), name, operator)
    return target


def canonical_ufunc(name: str) -> str:
    if is_among(name, "abs true_divide mod pow"):
        return (
            "absolute"
            if name == "abs"
            else "remainder"
            if name == "mod"
            else "power"
            if name == "pow"
            else "divide"
        )
    if is_among(name, "asin acos atan atan2"):
        return (
            "arcsin"
            if name == "asin"
            else "arccos"
            if name == "acos"
            else "arctan"
            if name == "atan"
            else "arctan2"
        )
    return (
        "deg2rad"
        if name == "radians"
        else "rad2deg"
        if name == "degrees"
        else "conjugate"
        if name == "conj"
        else name
    )


def output_by_numpy(plan: Any, tree: Any, slot: int) -> Any:
    _, _, _, (_, (_, ufunc)), nodes, _ = tree
    operands, target = objects_of(plan, nodes, 0), fusion_operand(plan, slot)
    if tuple_length(operands) == 1:
        return boxed(ufunc)(tuple_at(operands, 0), out=target)
    return boxed(ufunc)(tuple_at(operands, 0), tuple_at(operands, 1), out=target)


def ufunc_on_members(operands: Any, name: str, ufunc: Any, out: Any) -> Any:
    if not are_operands(operands, 0) or not (is_a(out, "none") or is_ndarray(out)):
        return fallback()
    if highest_rank(operands, 0) == 0:
        return scalar_ufunc(name, operands) if is_a(out, "none") else fallback()
    expression = ufunc_expression(name, operands, pack(redo_call, ufunc))
    if is_a(expression, "nothing"):
        return fallback()
    if is_a(out, "none"):
        return deferred_or_evaluated(expression)
    if is_same_kind_cast(dtype_of(expression), dtype_of(out)):
        store_tree(out, fields(expression)[0], output_by_numpy)
    else:
        fallback_on_deep_copies()
    return out


def call_ufunc(operands: Any, out: Any) -> Any:
    return with_members(ufunc_on_members, operands, canonical_ufunc(modelled_name()), modelled_builtin(), out)


@model("numpy.negative", "numpy.positive", "numpy.absolute", "numpy.abs", "numpy.fabs", "numpy.square")
@model("numpy.sqrt", "numpy.cbrt", "numpy.reciprocal", "numpy.sign", "numpy.conjugate", "numpy.conj")
@model("numpy.exp", "numpy.exp2", "numpy.expm1", "numpy.log", "numpy.log2", "numpy.log10", "numpy.log1p")
@model("numpy.sin", "numpy.cos", "numpy.tan", "numpy.arcsin", "numpy.arccos", "numpy.arctan", "numpy.asin")
@model("numpy.acos", "numpy.atan", "numpy.sinh", "numpy.cosh", "numpy.tanh", "numpy.arcsinh", "numpy.arccosh")
@model("numpy.arctanh", "numpy.deg2rad", "numpy.rad2deg", "numpy.radians", "numpy.degrees", "numpy.floor")
@model("numpy.ceil", "numpy.trunc", "numpy.rint", "numpy.invert", "numpy.logical_not", "numpy.isnan")
@model("numpy.isinf", "numpy.isfinite")
@fusing
def unary_ufunc(x: Any, /, out: Any = None) -> Any:
    # For these, Python's float and NumPy's are one.
    if is_numpy_scalar(x) and dtype_of(x) == "float64" and is_a(out, "none"):
        return call_ufunc(pack(new_scalar("float64", number_of(x))), out)
    return call_ufunc(pack(x), out)


@model("numpy.add", "numpy.subtract", "numpy.multiply", "numpy.divide", "numpy.true_divide", "numpy.power")
@model("numpy.pow", "numpy.floor_divide", "numpy.remainder", "numpy.mod", "numpy.fmod", "numpy.less")
@model("numpy.less_equal", "numpy.equal", "numpy.not_equal", "numpy.greater", "numpy.greater_equal")
@model("numpy.bitwise_and", "numpy.bitwise_or", "numpy.bitwise_xor", "numpy.left_shift", "numpy.right_shift")
@model("numpy.logical_and", "numpy.logical_or", "numpy.logical_xor", "numpy.arctan2", "numpy.atan2")
@model("numpy.hypot", "numpy.copysign", "numpy.logaddexp", "numpy.fmin", "numpy.fmax")
@fusing
def binary_ufunc(a: Any, b: Any, /, out: Any = None) -> Any:
    return call_ufunc(pack(a, b), out)


@model("numpy.minimum", "numpy.maximum")
@fusing
def extreme_ufunc(a: Any, b: Any, /, *, out: Any = None) -> Any:
    """NumPy warns of a third positional argument."""
    return call_ufunc(pack(a, b), out)


def absolute_of_member(operands: Any) -> Any:
    value = tuple_at(operands, 0)
    if is_numpy_scalar(value):
        return scalar_absolute(value)
    return ufunc_on_members(operands, "absolute", abs, None) if is_arraylike(value) else abs(value)


@model("builtins.abs.__numpy__")
@fusing
def numpy_builtin_abs(value: Any, /) -> Any:
    if is_numpy_scalar(value) and dtype_of(value) == "float64":
        return scalar_absolute(value)
    if is_a(value, "object") and not (is_numpy_scalar(value) or is_arraylike(value)):
        return fallback()
    return with_members(absolute_of_member, pack(value))


def where_on_members(operands: Any, function: Any) -> Any:
    if not are_operands(operands, 0) or highest_rank(operands, 0) == 0:
        return fallback()
    dtype = common_dtype(pack(tuple_at(operands, 1), tuple_at(operands, 2)))
    return deferred_or_evaluated(
        new_expression("where", dtype, dtype, operands, pack(redo_call, function), True)
    )


@model("numpy.where")
@fusing
def numpy_where(condition: Any, a: Any = ..., b: Any = ..., /) -> Any:
    if is_a(a, "nothing"):
        return nonzero_places(condition)
    return (
        fallback()
        if is_a(b, "nothing")
        else with_members(where_on_members, pack(condition, a, b), modelled_builtin())
    )


def redo_cast(dtype: Any, operands: Any) -> Any:
    return tuple_at(operands, 0).astype(dtype)


@model("numpy array.astype", "numpy expression.astype")
@fusing
def ndarray_astype(array: Any, /, dtype: Any) -> Any:
    target = dtype_meant(dtype)
    if target == "":
        return fallback()
    if not is_native_cast(dtype_of(array), target):
        return array_by_numpy(target, ndim_of(array), ndim_of(array) == 1)
    redo = pack(redo_cast, new_dtype(target))
    return deferred_or_evaluated(new_expression("astype", target, target, pack(array), redo, True))


@model("numpy array.fill")
def ndarray_fill(array: Any, value: Any, /) -> None:
    # Its errors are its own.
    if is_a(value, "bool float") and dtype_of(array) == "float64" and fields(array)[2]:
        with_members(assign_all, pack(value), array)
    else:
        fallback_on_deep_copies()


@model("numpy array.transpose", "numpy.transpose")
def ndarray_transpose(array: Any, /, *axes: Any) -> Any:
    if not is_ndarray(array):
        return fallback()
    return (
        transposed(array)
        if tuple_length(axes) == 0
        else relative_by_numpy(array, dtype_of(array), ndim_of(array))
    )
