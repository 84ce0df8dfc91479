"""Makes handles of Python's values, and records of handles."""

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
    tuple_at,
    tuple_length,
    value_record,
    with_members,
)
from .runtime import (
    xla_append,
    xla_empty,
    xla_of_bool,
    xla_of_dtype,
    xla_of_float,
    xla_of_int,
    xla_of_text,
)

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
        refuse("XLA has only numbers, arrays, lists, and tuples of up to 32 items in all, not this")
    handle = xla_empty("list" if is_a(value, "list") else "tuple")
    for item in contents(value):
        handle = xla_append(handle, xla_handle(item))
    return handle


def xla_handle(value: Any) -> Any:
    return xla_empty("ellipsis") if is_ellipsis(value) else with_members(xla_handle_of_member, pack(value))
