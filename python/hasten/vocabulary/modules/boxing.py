"""What compiled code calls to turn its pointers and vectors into objects, and back."""

from __future__ import annotations

from typing import Any

from .. import markers
from .memory import Pointer, code_of
from .simd import Vector

_ELEMENTS = {"bool": bool, "int64": int, "float64": float, "float32": markers.f32} | {
    f"{kind}{bits}": getattr(markers, f"{kind[0]}{bits}")
    for kind, sizes in (("int", (8, 16, 32)), ("uint", (8, 16, 32, 64)))
    for bits in sizes
}
_CODES = {dtype: code_of(element) for dtype, element in _ELEMENTS.items()}


def pointer_to(memory: Any, index: int, dtype: str, mutable: bool) -> Pointer:
    return Pointer(memory, index, _ELEMENTS[dtype], mutable=mutable)


def memory_of(value: Any, dtype: str) -> tuple[Any, memoryview, int, bool] | None:
    """The memory, a view that keeps it in place, the index, and whether it may be written."""
    if type(value) is not Pointer or value.code != _CODES.get(dtype) or type(value.index) is not int:
        return None
    try:
        view = memoryview(value.memory).cast("B")
    except (TypeError, ValueError):
        return None
    return None if value.mutable and view.readonly else (value.memory, view, value.index, bool(value.mutable))


def vector_of(dtype: str, lanes: tuple[Any, ...]) -> Vector:
    return Vector(_CODES[dtype], lanes)
