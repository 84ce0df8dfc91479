"""How values go to XLA, as the forms of src/pipeline/xla.cpp, and come back by a module's layout."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

_DTYPES = {
    np.dtype(name): name
    for name in "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()
}


class NoForm(Exception):
    """XLA cannot take such a value."""


def form_of(value: Any, leaves: list[object], is_fixed: bool = False) -> str:
    """Adds its numbers and arrays to `leaves`. If it `is_fixed`, the form has the values of its ints."""
    cls = type(value)
    if value is None:
        return "none"
    if cls is tuple:
        items = ",".join(form_of(item, leaves, is_fixed) for item in value)
        return f"tuple[{items}]" if items else "tuple"
    leaves.append(value)
    if cls is float:
        return "float"
    if cls is int or cls is bool:
        if not -(2**63) <= value < 2**63:
            raise OverflowError
        return f"{cls.__name__}[{value:d}]" if is_fixed else str(cls.__name__)
    if cls is not np.ndarray and not isinstance(value, np.generic):
        raise NoForm(f"a `{cls.__qualname__}`")
    dtype = _DTYPES.get(value.dtype)
    if dtype is None:
        raise NoForm(f"the dtype `{value.dtype}`")
    return f"array[{','.join([dtype, *map(str, value.shape)])}]" if cls is np.ndarray else f"scalar[{dtype}]"


def form_of_capture(value: object) -> str | None:
    """An array outside the function is passed at each call, since its contents may change."""
    leaves: list[object] = []
    try:
        form = form_of(value, leaves)
    except (NoForm, OverflowError):
        return None
    return form if any(isinstance(each, np.ndarray | np.generic) for each in leaves) else None


def assemble(words: Iterator[str], results: Iterator[Any], leaves: list[object], arrays: list[object]) -> Any:
    """Takes the words of one value. `arrays` gets those that it makes."""
    word = next(words)
    if word == "none":
        return None
    if word == "tuple" or word == "list":
        items = [assemble(words, results, leaves, arrays) for _ in range(int(next(words)))]
        return items if word == "list" else tuple(items)
    if word == "argument" or word == "again":
        return (leaves if word == "argument" else arrays)[int(next(words))]
    result = next(results)
    if word == "either":
        first, second = (assemble(words, results, leaves, arrays) for _ in range(2))
        return first if result else second
    if word == "array":
        arrays.append(result.copy())
        return arrays[-1]
    return result.item() if word == "number" else result[()]
