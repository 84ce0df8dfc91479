"""A handle is an int that stands for a value which only src/backend/stablehlo looks into.

It knows each array's dtype and shape, so none of that is in the types here. Whatever it may refuse is
declared to fail, which gives the call its line.
"""

from typing import Any

from ..dialect.primitives import refuse
from ..long_tuples import contents, is_long_tuple
from ..ndarrays.primitives import is_ellipsis
from ..primitives import (
    fields,
    is_a,
    is_builtin,
    is_named_tuple,
    is_record,
    pack,
    runtime,
    tuple_at,
    tuple_length,
    value_record,
    with_members,
)
from ..runtime import I64

XLA_DTYPES = (
    ("builtins.bool", "bool"),
    ("builtins.int", "int64"),
    ("builtins.float", "float64"),
    ("xla.numpy.bool", "bool"),
    ("xla.numpy.int8", "int8"),
    ("xla.numpy.int16", "int16"),
    ("xla.numpy.int32", "int32"),
    ("xla.numpy.int64", "int64"),
    ("xla.numpy.uint8", "uint8"),
    ("xla.numpy.uint16", "uint16"),
    ("xla.numpy.uint32", "uint32"),
    ("xla.numpy.uint64", "uint64"),
    ("xla.numpy.float32", "float32"),
    ("xla.numpy.float64", "float64"),
)


@runtime("hasten_xla_argument")
def xla_argument(index: I64) -> I64: ...


@runtime("hasten_xla_result")
def xla_result(value: I64) -> None: ...


@runtime("hasten_xla_of_bool")
def xla_of_bool(value: bool) -> I64: ...


@runtime("hasten_xla_of_int", "fails")
def xla_of_int(value: int) -> I64: ...


@runtime("hasten_xla_of_float")
def xla_of_float(value: float) -> I64: ...


@runtime("hasten_xla_of_text", "fails")
def xla_of_text(value: str) -> I64: ...


@runtime("hasten_xla_of_dtype")
def xla_of_dtype(name: str) -> I64: ...


@runtime("hasten_xla_empty")
def xla_empty(what: str) -> I64:
    """For "none" and "ellipsis", or a "tuple", "list" or "slice" to append to."""


@runtime("hasten_xla_append", "fails")
def xla_append(sequence: I64, item: I64) -> I64: ...


@runtime("hasten_xla_item")
def xla_item(sequence: I64, index: I64) -> I64: ...


@runtime("hasten_xla_to_bool", "fails")
def xla_to_bool(value: I64) -> bool: ...


@runtime("hasten_xla_to_int", "fails")
def xla_to_int(value: I64) -> I64: ...


@runtime("hasten_xla_to_float", "fails")
def xla_to_float(value: I64) -> float: ...


@runtime("hasten_xla_measure", "fails")
def xla_measure(what: str, value: I64, axis: I64) -> I64:
    """Its "ndim", "size", "extent", "itemsize" or "kind", whether it "is array", or its value as an "index"."""


@runtime("hasten_xla_dtype", "fails")
def xla_dtype(value: I64) -> I64: ...


@runtime("hasten_xla_same_dtype", "fails")
def xla_same_dtype(a: I64, b: I64) -> bool: ...


@runtime("hasten_xla_call", "fails")
def xla_call(name: str, arguments: I64, keywords: I64) -> I64:
    """Calls one of NumPy's functions. The keywords name the last of the arguments."""


@runtime("hasten_xla_operate", "fails")
def xla_operate(name: str, is_in_place: bool, operands: I64) -> I64: ...


@runtime("hasten_xla_load", "fails")
def xla_load(array: I64, key: I64) -> I64: ...


@runtime("hasten_xla_store", "fails")
def xla_store(array: I64, key: I64, value: I64) -> None: ...


@runtime("hasten_xla_math")
def xla_math(name: str, x: float) -> float: ...


@runtime("hasten_xla_math_of_two")
def xla_math_of_two(name: str, x: float, y: float) -> float: ...


def xla_value(handle: int) -> Any:
    """An array, or a scalar of NumPy's."""
    return value_record("xla value", handle)


def is_xla_value(value: Any) -> bool:
    return is_record(value, "xla value")


def xla_dtype_named(cls: Any, start: int) -> str:
    if start == tuple_length(XLA_DTYPES):
        refuse("XLA cannot take a function or a class here, unless it is a dtype")
    key, name = tuple_at(XLA_DTYPES, start)
    return name if is_builtin(cls, key) else xla_dtype_named(cls, start + 1)


def xla_with_items(handle: int, items: Any, start: int) -> int:
    if start == tuple_length(items):
        return handle
    return xla_with_items(xla_append(handle, xla_handle(tuple_at(items, start))), items, start + 1)


def xla_tuple(items: Any) -> int:
    return xla_with_items(xla_empty("tuple"), items, 0)


def xla_handle_of_member(operands: Any) -> Any:
    (value,) = operands
    if is_xla_value(value) or is_record(value, "xla dtype") or is_record(value, "xla slice"):
        return fields(value)[0]
    if is_a(value, "bool"):
        return xla_of_bool(value)
    if is_a(value, "int float"):
        return xla_of_int(value) if is_a(value, "int") else xla_of_float(value)
    if value is None:
        return xla_empty("none")
    if is_a(value, "str"):
        return xla_of_text(value)
    if is_a(value, "tuple") and not is_named_tuple(value):
        return xla_tuple(value)
    if is_a(value, "known"):
        return xla_of_dtype(xla_dtype_named(value, 0))
    if not is_a(value, "list") and not is_long_tuple(value):
        refuse("XLA has only numbers, arrays, lists, and tuples of up to 32 items in all; this may be something else")
    handle = xla_empty("list" if is_a(value, "list") else "tuple")
    for item in contents(value):
        handle = xla_append(handle, xla_handle(item))
    return handle


def xla_handle(value: Any) -> Any:
    return xla_empty("ellipsis") if is_ellipsis(value) else with_members(xla_handle_of_member, pack(value))
