"""The dtypes in which NumPy 2 computes an operation, and of its result. Empty where that is not modelled."""

from typing import Any

from ..primitives import is_a, tuple_at, tuple_length
from .numbers import component_dtype, python_dtype
from .primitives import dtype_of, has_kind, is_among, item_size, promoted
from .scalars import is_python_number

COMPARISONS = "less less_equal equal not_equal greater greater_equal"
LOGICAL = "logical_and logical_or logical_xor logical_not"
BITWISE = "bitwise_and bitwise_or bitwise_xor invert"
SHIFTS = "left_shift right_shift"
CLASSIFIERS = "isnan isinf isfinite"
# These have loops only for floats, and the first list for complex numbers too.
ANALYTIC = (
    "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh "
    "arccosh arctanh"
)
REAL_ONLY = "cbrt fabs deg2rad rad2deg"
FLOATS_ONLY = "floor ceil trunc rint reciprocal arctan2 hypot copysign fmod logaddexp fmin fmax"


def strong_dtype(operands: Any, start: int) -> str:
    """Of the operands that are NumPy's."""
    if start == tuple_length(operands):
        return ""
    rest, operand = strong_dtype(operands, start + 1), tuple_at(operands, start)
    if is_python_number(operand):
        return rest
    return dtype_of(operand) if rest == "" else promoted(rest, dtype_of(operand))


def with_weak(dtype: str, operands: Any, start: int) -> str:
    """One of Python's numbers changes the dtype only if it is of a higher kind."""
    if start == tuple_length(operands):
        return dtype
    operand = tuple_at(operands, start)
    if is_python_number(operand):
        if dtype == "":
            dtype = python_dtype(operand)
        elif not is_a(operand, "bool int float") and has_kind(dtype, "fc"):
            dtype = promoted(dtype, "complex64")
        elif not (has_kind(dtype, "fc") or (is_a(operand, "bool int") and has_kind(dtype, "iu"))):
            dtype = promoted(dtype, python_dtype(operand))
    return with_weak(dtype, operands, start + 1)


def common_dtype(operands: Any) -> str:
    return with_weak(strong_dtype(operands, 0), operands, 0)


def has_float_operand(operands: Any, start: int) -> bool:
    if start == tuple_length(operands):
        return False
    operand = tuple_at(operands, start)
    dtype = python_dtype(operand) if is_python_number(operand) else dtype_of(operand)
    return has_kind(dtype, "fc") or has_float_operand(operands, start + 1)


def loop_dtype(name: str, operands: Any) -> str:
    dtype = common_dtype(operands)
    if is_among(name, "add multiply absolute maximum minimum"):
        return dtype
    if is_among(name, COMPARISONS):
        # An int64 and a uint64 are compared exactly.
        return dtype if has_kind(dtype, "biu") or has_float_operand(operands, 0) else ""
    if name == "divide":
        return dtype if has_kind(dtype, "fc") else "float64"
    if is_among(name, "subtract negative positive square power sign conjugate"):
        return "" if dtype == "bool" else dtype
    if is_among(name, "floor_divide remainder"):
        return dtype if has_kind(dtype, "iuf") else ""
    if is_among(name, BITWISE):
        return dtype if has_kind(dtype, "biu") else ""
    if is_among(name, SHIFTS):
        return dtype if has_kind(dtype, "iu") else ""
    if is_among(name, LOGICAL):
        return "bool"
    if is_among(name, ANALYTIC) or (is_among(name, REAL_ONLY) and not has_kind(dtype, "c")):
        return promoted(dtype, "float16")
    if is_among(name, CLASSIFIERS) or is_among(name, FLOATS_ONLY):
        return dtype if has_kind(dtype, "f") else ""
    return ""


def result_dtype(name: str, dtype: str) -> str:
    if is_among(name, COMPARISONS) or is_among(name, CLASSIFIERS):
        return "bool"
    return component_dtype(dtype) if name == "absolute" else dtype


def summed_dtype(dtype: str) -> str:
    if has_kind(dtype, "fc") or item_size(dtype) == 8:
        return dtype
    return "uint64" if has_kind(dtype, "u") else "int64"
