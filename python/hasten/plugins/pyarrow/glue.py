"""What `hasten._columns` needs to know of PyArrow. The pandas plugin's glue describes these functions."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa

from ... import _columns

# As in src/columns/planner.h.
_ARROW_NUMBER, _ARROW_ARRAY, _ARROW_CHUNKS = 3, 8, 9

METHODS = frozenset(["fill_null", "is_nan", "is_null", "is_valid"])
_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "neg": "negate"}
OPERATORS = {sign: name + "_checked" for sign, name in _OPERATORS.items() if hasattr(pa.Array, "__add__")}
_ARRAYS = (pa.DoubleArray, pa.Int64Array, pa.BooleanArray, pa.FloatArray, pa.Int32Array)
_TYPES = {name: pa.type_for_alias(name) for name in ("bool", "int32", "int64", "float32", "float64")}
# Below this, exporting the operands costs more than the calls that it saves.
_LEAST_WORK = 40_000

allocate_bytes = pa.allocate_buffer


def prepare(nodes: tuple[Any, ...], outputs: tuple[int, ...]) -> Callable[..., Any]:
    return partial(_columns.evaluate, sys.modules[__name__], nodes)


def name_of_function(function: Any) -> str | None:
    if type(function) is not type(prepare) or function.__globals__.get("__name__") != "pyarrow.compute":
        return None
    # `and_` is called "and" in some versions.
    return {"and": "and_", "or": "or_"}.get(function.__name__, str(function.__name__))


def item(table: Any, key: object) -> Any:
    return (
        table.column(key) if type(table) in (pa.Table, pa.RecordBatch) and type(key) in (str, int) else None
    )


column = item


def member(owner: object, name: str) -> None:
    return None


def describe(value: Any) -> tuple[Any, ...] | None:
    if type(value) is pa.ChunkedArray:
        return _ARROW_CHUNKS, value
    if type(value) in _ARRAYS:
        return _ARROW_ARRAY, value
    if type(value) in (pa.DoubleScalar, pa.Int64Scalar) and value.is_valid:
        return _ARROW_NUMBER, value.as_py()
    return None


def is_worthwhile(flavor: int, length: int, weight: int, slow_calls: int) -> bool:
    return weight > 1 and length * weight >= _LEAST_WORK


def finish(flavor: int, dtype: str, length: int, values: Any, validity: Any, *labels: None) -> Any:
    array = pa.Array.from_buffers(_TYPES[dtype], length, [validity, values])
    return pa.chunked_array([array]) if flavor == _ARROW_CHUNKS else array
