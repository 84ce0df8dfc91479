"""The operators, and NumPy's elementwise functions."""

from typing import Any

from ..arithmetic import real
from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..library_runtime import c_hypot
from ..ndarrays.primitives import dtype_of, is_among, is_constant_equal, ndim_of, promoted
from ..primitives import (
    float_abs,
    float_floor,
    float_sqrt,
    is_a,
    is_record,
    model,
    nothing,
    pack,
    tuple_at,
    tuple_length,
    with_members,
)
from ..runtime import c_atan2, c_exp, c_pow
from ..standalone.mathematics import c_function, chosen_by_name
from ..standalone.runtime import replaced_name
from .arrays import (
    by_numpy,
    each_made,
    element_type_of,
    is_grad_array,
    operand_of,
    operand_rank,
    overwrite_array,
)
from .numbers import differentiable_power, differentiable_remainder, finite_or_give_up, whole_quotient
from .runtime import as_numpy_float, depending_on, give_up, give_up_unless, held_constant, ufunc_of_floats

GIVING_BOOLS = (
    "less less_equal equal not_equal greater greater_equal logical_and logical_or logical_not "
    "isfinite isnan isinf"
)
KEEPING_INTS = (
    "add subtract multiply power ndarray.__pow__ floor_divide remainder maximum minimum negative "
    "positive absolute square sign bitwise_and bitwise_or bitwise_xor invert floor ceil trunc"
)


def widest_rank(operands: Any, count: int) -> int:
    if count == 0:
        return 0
    own, others = operand_rank(tuple_at(operands, count - 1)), widest_rank(operands, count - 1)
    return own if own > others else others


def common_type(a: Any, b: Any) -> str:
    return promoted(element_type_of(a), element_type_of(b))


def elementwise_by_numpy(name: str, operands: Any) -> Any:
    count = tuple_length(operands)
    dtype = common_type(tuple_at(operands, 0), tuple_at(operands, count - 1))
    dtype = "bool" if is_among(name, GIVING_BOOLS) else dtype if is_among(name, KEEPING_INTS) else "float64"
    return by_numpy(name, operands, dtype, widest_rank(operands, count))


def name_in_c(name: str) -> Any:
    pairs = pack(
        pack("arcsin", "asin"),
        pack("arccos", "acos"),
        pack("arctan", "atan"),
        pack("arcsinh", "asinh"),
        pack("arccosh", "acosh"),
        pack("arctanh", "atanh"),
        pack(name, name),
    )
    return chosen_by_name(name, pairs, 0)


def value_by_numpy(name: str, a: float, b: float) -> float:
    """NumPy's own functions can differ from the C library's in the last bit."""
    return finite_or_give_up(ufunc_of_floats(name, held_constant(a), held_constant(b)))


def ufunc_of_float(name: str, x: float) -> float:
    if name == "sqrt":
        give_up_unless(x >= 0.0)
        return float_sqrt(x)
    if is_among(name, "absolute fabs square"):
        return x * x if name == "square" else float_abs(x)
    if is_among(name, "positive negative reciprocal"):
        return x if name == "positive" else -x if name == "negative" else 1.0 / x
    if name == "floor":
        return float_floor(x)
    value = value_by_numpy(name, x, 0.0)
    if is_among(name, "ceil trunc rint sign"):
        return value
    if name == "exp" or name == "tanh":
        return depending_on(value, x, value if name == "exp" else 1.0 - value * value)
    return depending_on(value, c_function(name_in_c(name), x), 1.0)


def ufunc_of_two_floats(name: str, a: float, b: float) -> float:
    if is_among(name, "add subtract multiply divide"):
        return (
            a + b
            if name == "add"
            else a - b
            if name == "subtract"
            else a * b
            if name == "multiply"
            else a / b
        )
    if name == "maximum" or name == "minimum":
        if a == b:
            return depending_on(value_by_numpy(name, a, b), a + b, 0.5)
        give_up_unless(a == a and b == b)
        return a if (a > b) == (name == "maximum") else b
    value = value_by_numpy(name, a, b)
    if name == "logaddexp":
        return depending_on(depending_on(value, a, c_exp(a - value)), b, c_exp(b - value))
    return depending_on(
        value, c_pow(a, b) if name == "power" else c_hypot(a, b) if name == "hypot" else c_atan2(a, b), 1.0
    )


def ufunc_of_members(operands: Any, name: str) -> Any:
    count = tuple_length(operands)
    a, b = tuple_at(operands, 0), tuple_at(operands, count - 1)
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)) or is_among(name, GIVING_BOOLS):
        return elementwise_by_numpy(name, operands)
    if common_type(a, b) != "float64" and is_among(name, KEEPING_INTS):
        return elementwise_by_numpy(name, operands)
    return as_numpy_float(
        ufunc_of_float(name, real(a)) if count == 1 else ufunc_of_two_floats(name, real(a), real(b))
    )


def operand_at(index: int, given: Any) -> Any:
    return operand_of(tuple_at(given, index))


def grad_ufunc(name: str, given: Any) -> Any:
    return with_members(ufunc_of_members, each_made(operand_at, tuple_length(given), given), name)


@model(
    "grad.numpy.sin",
    "grad.numpy.cos",
    "grad.numpy.tan",
    "grad.numpy.sinh",
    "grad.numpy.cosh",
    "grad.numpy.tanh",
)
@model("grad.numpy.arcsin", "grad.numpy.arccos", "grad.numpy.arctan")
@model("grad.numpy.arcsinh", "grad.numpy.arccosh", "grad.numpy.arctanh")
@model("grad.numpy.exp", "grad.numpy.exp2", "grad.numpy.expm1", "grad.numpy.sqrt", "grad.numpy.cbrt")
@model("grad.numpy.log", "grad.numpy.log2", "grad.numpy.log10", "grad.numpy.log1p")
@model("grad.numpy.absolute", "grad.numpy.fabs", "grad.numpy.square", "grad.numpy.reciprocal")
@model("grad.numpy.negative", "grad.numpy.positive", "grad.numpy.sign")
@model("grad.numpy.floor", "grad.numpy.ceil", "grad.numpy.trunc", "grad.numpy.rint")
@model("grad.numpy.logical_not", "grad.numpy.isfinite", "grad.numpy.isnan", "grad.numpy.isinf")
def grad_unary_ufunc(x: Any, /) -> Any:
    return grad_ufunc(replaced_name(), pack(x))


@model(
    "grad.numpy.add", "grad.numpy.subtract", "grad.numpy.multiply", "grad.numpy.divide", "grad.numpy.power"
)
@model(
    "grad.numpy.maximum",
    "grad.numpy.minimum",
    "grad.numpy.hypot",
    "grad.numpy.arctan2",
    "grad.numpy.logaddexp",
)
@model("grad.numpy.logical_and", "grad.numpy.logical_or")
def grad_binary_ufunc(a: Any, b: Any, /) -> Any:
    return grad_ufunc(replaced_name(), pack(a, b))


@model("grad.numpy.clip", "grad array.clip")
def grad_clip(a: Any, /, low: Any, high: Any) -> Any:
    raised = a if low is None else grad_ufunc("maximum", pack(a, low))
    return raised if high is None else grad_ufunc("minimum", pack(raised, high))


def choice_of_members(operands: Any) -> Any:
    condition, a, b = operands
    rank = widest_rank(operands, 3)
    if rank == 0 and common_type(a, b) == "float64":
        return as_numpy_float(real(a) if condition else real(b))
    return by_numpy("where", operands, common_type(a, b), rank)


@model("grad.numpy.where")
def grad_where(condition: Any, a: Any, b: Any, /) -> Any:
    return with_members(choice_of_members, each_made(operand_at, 3, pack(condition, a, b)))


def size_of_member(operands: Any) -> Any:
    x = tuple_at(operands, 0)
    return elementwise_by_numpy("absolute", operands) if is_grad_array(x) else abs(x)


@model("grad.builtins.abs")
def grad_abs(x: Any, /) -> Any:
    return with_members(size_of_member, pack(x))


def product_of_members(operands: Any, name: str) -> Any:
    a, b = operands
    if name == "dot" and (operand_rank(a) == 0 or operand_rank(b) == 0):
        return ufunc_of_members(operands, "multiply")
    if operand_rank(a) == 0 or operand_rank(b) == 0:
        give_up()
    rank = widest_rank(operands, 2)
    if name == "dot" and rank > 2:
        refuse("`dot` here takes vectors and matrices")
    return by_numpy(
        name, operands, common_type(a, b), rank - 1 if ndim_of(a) == 1 or ndim_of(b) == 1 else rank
    )


@model("grad.numpy.dot", "grad.numpy.matmul", "grad array.dot")
def grad_product(a: Any, b: Any, /) -> Any:
    return with_members(product_of_members, each_made(operand_at, 2, pack(a, b)), replaced_name())


def ufunc_of_operator(name: str) -> Any:
    pairs = pack(
        pack("sub", "subtract"),
        pack("mul", "multiply"),
        pack("truediv", "divide"),
        pack("floordiv", "floor_divide"),
        pack("mod", "remainder"),
        pack("pow", "power"),
        pack("neg", "negative"),
        pack("pos", "positive"),
        pack("and", "bitwise_and"),
        pack("or", "bitwise_or"),
        pack("xor", "bitwise_xor"),
        pack("lt", "less"),
        pack("le", "less_equal"),
        pack("eq", "equal"),
        pack("ne", "not_equal"),
        pack("gt", "greater"),
        pack("ge", "greater_equal"),
        pack(name, name),
    )
    return chosen_by_name(name, pairs, 0)


def operator_on_arrays(name: str, a: Any, b: Any) -> Any:
    if name == "matmul":
        return product_of_members(pack(a, b), name)
    if is_among(name, "lshift rshift"):
        refuse("this operator on an array cannot be compiled here")
    if name == "pow" and is_grad_array(a) and is_a(b, NUMBERS):
        # NumPy's operator has shortcuts that its function lacks.
        if is_constant_equal(b, 2) and dtype_of(a) == "float64":
            return elementwise_by_numpy("square", pack(a))
        return elementwise_by_numpy("ndarray.__pow__", pack(a, b))
    return elementwise_by_numpy(ufunc_of_operator(name), pack(a, b))


def own_list(value: Any) -> Any:
    return list(value) if is_record(value, "grad list") else value


def operator_on_given_lists(name: str, is_in_place: bool, a: Any, b: Any) -> Any:
    if name != "add" and name != "mul":
        refuse("this operator on a list that is not the function's own cannot be compiled here")
    if is_in_place and name == "add":
        a += b
        return a
    return a + b if name == "add" else a * b


@model("grad.__operator__")
def grad_operator(name: str, is_in_place: bool, a: Any, b: Any = ...) -> Any:
    # A comparison may have given one of NumPy's bools, for which these two mean `not` and `or`.
    if name == "invert" and is_a(a, "bool"):
        refuse("`~` of a bool cannot be compiled here")
    if name == "add" and is_a(a, "bool") and is_a(b, "bool"):
        give_up_unless(not (a and b))
    if is_a(b, "nothing"):
        return elementwise_by_numpy(ufunc_of_operator(name), pack(a)) if is_grad_array(a) else nothing()
    if is_grad_array(a) or is_grad_array(b):
        result = operator_on_arrays(name, operand_of(a), operand_of(b))
        if not (is_in_place and is_grad_array(a)):
            return result
        if name == "matmul":
            refuse("`@=` cannot be compiled here")
        overwrite_array(a, result)
        return a
    if is_record(a, "grad list") and is_in_place:
        refuse("it changes a list that is not its own")
    if is_record(a, "grad list") or is_record(b, "grad list"):
        return operator_on_given_lists(name, is_in_place, own_list(a), own_list(b))
    if name == "matmul":
        give_up()
    if not (is_a(a, NUMBERS) and is_a(b, NUMBERS)) or common_type(a, b) != "float64":
        return nothing()
    if name == "pow":
        return differentiable_power(a, b)
    return (
        differentiable_remainder(a, b)
        if name == "mod"
        else whole_quotient(a, b)
        if name == "floordiv"
        else nothing()
    )
