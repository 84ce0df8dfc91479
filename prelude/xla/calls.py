"""The function's arguments and result, and NumPy's functions."""

from typing import Any

from ..ndarrays.primitives import modelled_name
from ..primitives import (
    arguments_of,
    head_of,
    keyword_names,
    model,
    new_tuple,
    pack,
    tuple_at,
    tuple_join,
    tuple_length,
    with_members,
)
from .handles import xla_handle, xla_tuple, xla_value
from .runtime import xla_argument, xla_call, xla_item, xla_result, xla_to_bool, xla_to_float, xla_to_int


def xla_items_in_forms(handle: int, forms: Any, start: int) -> Any:
    if start == tuple_length(forms):
        return pack()
    item = xla_in_form(xla_item(handle, start), tuple_at(forms, start))
    return tuple_join(pack(item), xla_items_in_forms(handle, forms, start + 1))


def xla_in_form(handle: int, form: str) -> Any:
    head = head_of(form)
    if head == "bool" or head == "int":
        return xla_to_bool(handle) if head == "bool" else xla_to_int(handle)
    if head == "tuple":
        return new_tuple(xla_items_in_forms(handle, arguments_of(form), 0))
    return xla_to_float(handle) if head == "float" else None if head == "none" else xla_value(handle)


@model("xla.argument")
def xla_given_argument(index: int, form: str) -> Any:
    return xla_in_form(xla_argument(index), form)


@model("xla.result")
def xla_give_result(value: Any) -> None:
    xla_result(xla_handle(value))


@model("xla.__raises__")
def xla_leaves_type_errors_to_python() -> None:
    """So a total that starts as 0 may be used as the array that it becomes."""


@model("xla.hasten.xla.device_put")
def xla_already_on_device(value: Any, /) -> Any:
    return value


def xla_call_on_members(arguments: Any, name: str, keywords: Any) -> Any:
    return xla_value(xla_call(name, xla_tuple(arguments), xla_tuple(keywords)))


def xla_routine(name: str, arguments: Any, keywords: Any) -> Any:
    return with_members(xla_call_on_members, arguments, name, keywords)


@model("xla.numpy.add", "xla.numpy.subtract", "xla.numpy.multiply", "xla.numpy.divide")
@model("xla.numpy.floor_divide", "xla.numpy.remainder", "xla.numpy.fmod", "xla.numpy.power")
@model("xla.numpy.maximum", "xla.numpy.minimum", "xla.numpy.fmax", "xla.numpy.fmin", "xla.numpy.equal")
@model("xla.numpy.not_equal", "xla.numpy.less", "xla.numpy.less_equal", "xla.numpy.greater")
@model("xla.numpy.greater_equal", "xla.numpy.bitwise_and", "xla.numpy.bitwise_or", "xla.numpy.bitwise_xor")
@model("xla.numpy.logical_and", "xla.numpy.logical_or", "xla.numpy.logical_xor", "xla.numpy.left_shift")
@model("xla.numpy.right_shift", "xla.numpy.arctan2", "xla.numpy.hypot", "xla.numpy.copysign")
@model("xla.numpy.logaddexp", "xla.numpy.negative", "xla.numpy.positive", "xla.numpy.absolute")
@model("xla.numpy.sign", "xla.numpy.square", "xla.numpy.reciprocal", "xla.numpy.invert")
@model("xla.numpy.logical_not", "xla.numpy.isnan", "xla.numpy.isinf", "xla.numpy.isfinite")
@model("xla.numpy.signbit", "xla.numpy.floor", "xla.numpy.ceil", "xla.numpy.trunc", "xla.numpy.sqrt")
@model("xla.numpy.cbrt", "xla.numpy.exp", "xla.numpy.exp2", "xla.numpy.expm1", "xla.numpy.log")
@model("xla.numpy.log2", "xla.numpy.log10", "xla.numpy.log1p", "xla.numpy.sin", "xla.numpy.cos")
@model("xla.numpy.tan", "xla.numpy.arcsin", "xla.numpy.arccos", "xla.numpy.arctan", "xla.numpy.sinh")
@model("xla.numpy.cosh", "xla.numpy.tanh", "xla.numpy.arcsinh", "xla.numpy.arccosh", "xla.numpy.arctanh")
@model("xla.numpy.rint", "xla.numpy.fabs", "xla.numpy.deg2rad", "xla.numpy.rad2deg", "xla.numpy.radians")
@model("xla.numpy.degrees", "xla.numpy.where", "xla.numpy.clip", "xla.numpy.round", "xla.numpy.around")
@model("xla.numpy.sum", "xla.numpy.prod", "xla.numpy.cumsum", "xla.numpy.cumprod", "xla.numpy.min")
@model("xla.numpy.max", "xla.numpy.amin", "xla.numpy.amax", "xla.numpy.argmin", "xla.numpy.argmax")
@model("xla.numpy.any", "xla.numpy.all", "xla.numpy.count_nonzero", "xla.numpy.mean", "xla.numpy.var")
@model("xla.numpy.std", "xla.numpy.linalg.norm", "xla.numpy.dot", "xla.numpy.matmul", "xla.numpy.outer")
@model("xla.numpy.zeros", "xla.numpy.ones", "xla.numpy.empty", "xla.numpy.zeros_like", "xla.numpy.ones_like")
@model("xla.numpy.empty_like", "xla.numpy.full", "xla.numpy.full_like", "xla.numpy.arange")
@model("xla.numpy.linspace", "xla.numpy.eye", "xla.numpy.identity", "xla.numpy.array", "xla.numpy.asarray")
@model("xla.numpy.astype", "xla.numpy.copy", "xla.numpy.bool", "xla.numpy.int8", "xla.numpy.int16")
@model("xla.numpy.int32", "xla.numpy.int64", "xla.numpy.uint8", "xla.numpy.uint16", "xla.numpy.uint32")
@model("xla.numpy.uint64", "xla.numpy.float32", "xla.numpy.float64")
@model("xla.numpy.reshape", "xla.numpy.ravel", "xla.numpy.transpose", "xla.numpy.swapaxes")
@model("xla.numpy.expand_dims", "xla.numpy.squeeze", "xla.numpy.flip", "xla.numpy.broadcast_to")
@model("xla.numpy.concatenate", "xla.numpy.stack", "xla.numpy.vstack", "xla.numpy.hstack", "xla.numpy.roll")
@model("xla.numpy.diff")
@model("xla value.sum", "xla value.prod", "xla value.cumsum", "xla value.cumprod", "xla value.min")
@model("xla value.max", "xla value.argmin", "xla value.argmax", "xla value.any", "xla value.all")
@model("xla value.mean", "xla value.var", "xla value.std", "xla value.dot", "xla value.clip")
@model("xla value.round", "xla value.astype", "xla value.reshape", "xla value.ravel", "xla value.flatten")
@model("xla value.transpose", "xla value.swapaxes", "xla value.squeeze")
def xla_numpy_function(*arguments: Any, **options: Any) -> Any:
    """src/backend/stablehlo knows their parameters."""
    return xla_routine(modelled_name(), tuple_join(arguments, options), keyword_names())
