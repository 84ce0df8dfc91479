"""Pointers: the members of `hasten.native`. Here one is a buffer and an index, so a stray access raises."""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import Annotated, Any

from ..forms import form_of
from ..markers import Metadata
from ..portable.scanning import type_code_for


class Subscriptable:
    """Makes `name[A, B]` of a function of A and B."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.__doc__ = function.__doc__

    def __getitem__(self, arguments: Any) -> Any:
        return self._function(*arguments) if isinstance(arguments, tuple) else self._function(arguments)


class PointsTo(Metadata):
    __slots__ = ("element", "mutable")

    def __init__(self, element: object, mutable: bool) -> None:
        self.element = element
        self.mutable = mutable


def pointer_marker(annotation: object) -> PointsTo | None:
    return next(
        (item for item in getattr(annotation, "__metadata__", ()) if isinstance(item, PointsTo)), None
    )


def code_of(element: object) -> str:
    """That of `struct`."""
    if element is bool:
        return "?"
    return "P" if pointer_marker(element) else type_code_for(form_of(element))


def wrapped(code: str, value: Any) -> Any:
    """What machine arithmetic of this type leaves of the value."""
    if code in "?df":
        return bool(value) if code == "?" else float(value)
    bits = 8 * struct.calcsize(code)
    half = 1 << (bits - 1) if code.islower() else 0
    return (operator.index(value) + half) % (1 << bits) - half


class Pointer:
    __slots__ = ("code", "element", "index", "memory", "mutable")

    def __init__(self, memory: Any, index: int, element: object, *, mutable: bool = True) -> None:
        self.memory = memory
        self.index = index
        self.element = element
        self.mutable = mutable
        self.code = code_of(element)

    def __repr__(self) -> str:
        return f"<pointer to item {self.index} of {self.code!r}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pointer) and other.memory is self.memory and other.start == self.start

    def __hash__(self) -> int:
        return hash((id(self.memory), self.start))

    @property
    def start(self) -> int:
        """In bytes."""
        return self.index * struct.calcsize(self.code)

    def view(self, size: int, *, writes: bool = False) -> memoryview:
        """So many bytes from here on."""
        if writes and not self.mutable:
            raise TypeError("a const_ptr cannot be written through")
        return self._part(memoryview(self.memory), size)

    def _part(self, memory: memoryview, size: int) -> memoryview:
        whole = memory.cast("B")
        if self.index < 0 or size < 0 or self.start + size > len(whole):
            raise IndexError("the pointer is outside its memory")
        return whole[self.start : self.start + size]


def as_pointer(value: object) -> Pointer:
    if not isinstance(value, Pointer):
        raise TypeError(f"expected a native.ptr, not {type(value).__name__}")
    return value


def load(pointer: Pointer) -> Any:
    # A GPU keeps its copy of memory that the host only reads.
    to_read = getattr(type(as_pointer(pointer).memory), "view_to_read", memoryview)
    content = pointer._part(to_read(pointer.memory), struct.calcsize(pointer.code))
    return struct.unpack(pointer.code, content)[0]


def packed(code: str, value: Any) -> bytes:
    if code not in "?df" and wrapped(code, value) != value:
        raise OverflowError(f"{value} is beyond the range of what the pointer points to")
    return struct.pack(code, value)


def store(pointer: Pointer, value: Any) -> None:
    content = packed(as_pointer(pointer).code, value)
    pointer.view(len(content), writes=True)[:] = content


def offset(pointer: Pointer, count: int) -> Pointer:
    moved = Pointer.__new__(Pointer)
    moved.memory, moved.element, moved.mutable = as_pointer(pointer).memory, pointer.element, pointer.mutable
    moved.code, moved.index = pointer.code, pointer.index + operator.index(count)
    return moved


def allocated(element: object, count: int, new_memory: Callable[[int], Any] = bytearray) -> Pointer:
    if count < 0:
        raise ValueError("the count of items cannot be negative")
    return Pointer(new_memory(count * struct.calcsize(code_of(element))), 0, element)


def _cast(element: object, pointer: Pointer) -> Pointer:
    index, excess = divmod(as_pointer(pointer).start, struct.calcsize(code_of(element)))
    if excess:
        raise ValueError("the pointer is not aligned for that type")
    return Pointer(pointer.memory, index, element, mutable=pointer.mutable)


def compiled(function: object) -> bool:
    """Whether a call of it from Python tries native code."""
    constants = getattr(getattr(function, "__code__", None), "co_consts", ())
    return any(type(constant).__module__ == "hasten" for constant in constants)


ptr = Subscriptable(lambda element: Annotated[Pointer, PointsTo(element, True)])
const_ptr = Subscriptable(lambda element: Annotated[Pointer, PointsTo(element, False)])
cast = Subscriptable(lambda element: lambda pointer: _cast(element, pointer))
sizeof = alignof = Subscriptable(lambda element: lambda: struct.calcsize(code_of(element)))
stack_alloc = Subscriptable(lambda element: lambda count: allocated(element, count))
