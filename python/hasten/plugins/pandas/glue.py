"""Takes a Series apart for `hasten._columns`, and makes one of its result. None leaves it to pandas."""

import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import ArrowExtensionArray, BooleanArray, FloatingArray, IntegerArray
from pandas.core.computation import expressions

from ... import _columns

# As in src/columns/planner.h.
_NUMPY_NUMBER, _NUMPY_ARRAY, _NUMPY_SERIES, _MASKED_SERIES, _ARROW_SERIES, _ARROW_CHUNKS = 2, 4, 5, 6, 7, 9

METHODS = frozenset("abs astype between clip fillna isna isnull mask notna notnull where".split())
_FUNCTIONS = {
    id(abs): "abs",
    id(np.abs): "abs",
    id(np.sqrt): "sqrt",
    id(np.where): "np.where",
    id(pd.isna): "pd.isna",
    id(pd.notna): "pd.notna",
}
_MASKED: dict[str, Any] = {"b": BooleanArray, "i": IntegerArray, "f": FloatingArray}
_LEAST_ROWS_OF_QUICK_CALLS = 20_000
_PLAIN = (str, int, float, bool, type(None))
_WIDENED = {np.dtype(name): name[:-2] + "64" for name in ("float64", "float32", "int64", "int32")}


def prepare(nodes: tuple[Any, ...], outputs: tuple[int, ...]) -> Callable[..., Any]:
    return partial(_columns.evaluate, sys.modules[__name__], nodes)


def name_of_function(function: object) -> str | None:
    return _FUNCTIONS.get(id(function))


def item(frame: Any, key: object) -> Any:
    if type(frame) is not pd.DataFrame or type(key) not in (str, int) or frame.columns.nlevels != 1:
        return None
    return frame[key]


def member(frame: Any, name: str) -> Any:
    if type(frame) is not pd.DataFrame or hasattr(pd.DataFrame, name) or frame.columns.nlevels != 1:
        return None
    return getattr(frame, name)


def column(table: object, key: object) -> None:
    return None


def describe(value: Any) -> tuple[Any, ...] | None:
    """A flavor and a number; or a flavor, the values, the mask, the name, the attrs and the index."""
    if type(value) is np.float64 or type(value) is np.int64:
        return _NUMPY_NUMBER, value.item()
    if type(value) is not pd.Series or not value.flags.allows_duplicate_labels:
        return None
    name, attrs = value.name, value.attrs
    # Comparing or copying any other could run the program's code.
    if type(name) not in (str, int, type(None)) or any(type(each) not in _PLAIN for each in attrs.values()):
        return None
    values, labels = value._values, (name, attrs or None, value.index)
    if type(values) is np.ndarray:
        return _NUMPY_SERIES, values, None, *labels
    if pd.get_option("future.distinguish_nan_and_na"):
        return None
    if type(values) is ArrowExtensionArray:
        return _ARROW_SERIES, values.__arrow_array__(), None, *labels
    if type(values) not in _MASKED.values():
        return None
    return _MASKED_SERIES, values._data, values._mask if values._mask.any() else None, *labels


def are_aligned(first: Any, other: Any) -> bool:
    if first.is_(other):
        return True
    return bool(type(first) is type(other) and first.dtype == other.dtype != object and first.equals(other))


def is_worthwhile(flavor: int, length: int, weight: int, slow_calls: int) -> Any:
    """`weight` counts the loops that do more than logic. NotImplemented says that no length would gain."""
    # numexpr has rules of its own for dtypes, and threads.
    if expressions.USE_NUMEXPR and length > expressions._MIN_ELEMENTS:
        return False
    if (flavor == _ARROW_SERIES and weight == 0) or (slow_calls == 0 and weight <= 1):
        return NotImplemented
    return slow_calls > 0 or length >= _LEAST_ROWS_OF_QUICK_CALLS


def allocate_array(length: int, dtype: str) -> Any:
    return np.empty(length, dtype)


def allocate_bytes(size: int) -> Any:
    return sys.modules["pyarrow"].allocate_buffer(size)


def finish(
    flavor: int, dtype: str, length: int, values: Any, nulls: Any, name: Any, attrs: Any, index: Any
) -> Any:
    if flavor == _NUMPY_ARRAY:
        return values
    if flavor == _MASKED_SERIES:
        values = _MASKED[dtype[0]](values, np.zeros(length, bool) if nulls is None else nulls)
    elif flavor == _ARROW_SERIES:
        from ..pyarrow import glue

        values = ArrowExtensionArray(glue.finish(_ARROW_CHUNKS, dtype, length, values, nulls))
    series = pd.Series(values, index=index, name=name, copy=False)
    if attrs:
        series.attrs = attrs
    return series


def intercept(series: Any) -> Any:
    """What stands for the Series in `series.apply(function)` and `series.map(function)`."""
    if type(series) is not pd.Series or not _is_mappable(series) or {"apply", "map"} & vars(series).keys():
        return NotImplemented
    run = partial(_columns.map_series, sys.modules[__name__], series)
    return SimpleNamespace(apply=partial(run, "apply"), map=partial(run, "map"))


def _is_mappable(series: Any) -> bool:
    values = series._values
    return type(values) is np.ndarray and values.dtype in _WIDENED and len(values) > 0


def copy_of_elements(series: Any) -> Any:
    return series._values.astype(_WIDENED[series.dtype], order="C") if _is_mappable(series) else None


def finish_mapping(series: Any, results: Any, dtype: str) -> Any:
    if dtype == "object":
        values = np.fromiter(results, object, len(results))
    else:
        values = results.view("int64") != 0 if dtype == "bool" else results.view(dtype)
    return pd.Series(values, index=series.index, copy=False).__finalize__(series)
