"""Calls of C functions, which an annotated stub declares. Here they go through `ctypes`."""

from __future__ import annotations

import functools
import typing
from collections.abc import Callable
from typing import Annotated, Any

from ..directives import Directive
from ..forms import form_of
from ..markers import Metadata
from .memory import Pointer, Subscriptable, code_of, pointer_marker, wrapped

__all__ = ["LengthOf", "Library", "bind", "library", "nullable"]

_C_TYPES = {
    "?": "c_bool", "b": "c_int8", "B": "c_uint8", "h": "c_int16", "H": "c_uint16", "i": "c_int32",
    "I": "c_uint32", "q": "c_int64", "Q": "c_uint64", "f": "c_float", "d": "c_double", "P": "c_void_p",
}  # fmt: skip


class Library(Metadata):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name


class LengthOf(Metadata):
    """Marks the count of the items that a pointer parameter points to. A call tests that they are there."""

    __slots__ = ("parameter",)

    def __init__(self, parameter: str) -> None:
        self.parameter = parameter


class Nullable(Metadata):
    __slots__ = ("pointer",)

    def __init__(self, pointer: object) -> None:
        self.pointer = pointer


library = Library
nullable = Subscriptable(lambda pointer: Annotated[Pointer | None, Nullable(pointer)])


def _marker(annotation: object, sort: type) -> Any:
    return next((item for item in getattr(annotation, "__metadata__", ()) if isinstance(item, sort)), None)


def _code(annotation: object) -> str:
    is_address = _marker(annotation, Nullable) or form_of(annotation).head == "Buffer"
    return "P" if is_address else code_of(annotation)


def _address(value: Any, annotation: object) -> Any:
    import ctypes

    optional = _marker(annotation, Nullable)
    if value is None and optional:
        return None
    wanted = pointer_marker(optional.pointer if optional else annotation)
    if isinstance(value, Pointer):
        view = memoryview(value.memory).cast("B")
        view = value.view(len(view) - value.start, writes=wanted is not None and wanted.mutable)
    else:
        view = memoryview(value).cast("B")
    if not view.readonly:
        return (ctypes.c_char * len(view)).from_buffer(view)
    if wanted is not None and wanted.mutable:
        raise TypeError("read-only memory cannot be passed as a native.ptr")
    return view.tobytes()


def _require_items(count: int, memory: Any, annotation: object) -> None:
    optional = _marker(annotation, Nullable)
    wanted = pointer_marker(optional.pointer if optional else annotation)
    if memory is not None and wanted is not None:
        pointer = memory if isinstance(memory, Pointer) else Pointer(memory, 0, wanted.element)
        pointer.view(Pointer(b"", count, wanted.element).start)


def _linked(stub: Any, symbol: str, library_name: str | None) -> Callable[..., Any]:
    import ctypes.util
    import inspect

    signature, hints = inspect.signature(stub), typing.get_type_hints(stub, include_extras=True)
    if missing := [name for name in (*signature.parameters, "return") if name not in hints]:
        raise TypeError(f"the stub {stub.__qualname__} needs an annotation for {missing[0]!r}")
    path = library_name and (ctypes.util.find_library(library_name) or library_name)
    function = ctypes.CDLL(path)[symbol]
    codes = {name: _code(hints[name]) for name in signature.parameters}
    result = "" if hints["return"] is type(None) else _code(hints["return"])
    function.argtypes = [getattr(ctypes, _C_TYPES[code]) for code in codes.values()]
    function.restype = getattr(ctypes, _C_TYPES[result]) if result else None
    if result == "P":
        raise TypeError(f"{stub.__qualname__} returns a pointer, whose extent is unknown here")

    def call(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        given, passed = bound.arguments, []
        for name, code in codes.items():
            if code not in "P?df" and wrapped(code, given[name]) != given[name]:
                raise OverflowError(f"{given[name]} is beyond the range of {name!r}")
            if length := _marker(hints[name], LengthOf):
                _require_items(given[name], given[length.parameter], hints[length.parameter])
            passed.append(_address(given[name], hints[name]) if code == "P" else given[name])
        return function(*passed)

    vars(call)["address"] = ctypes.cast(function, ctypes.c_void_p).value
    return call


def extern(
    symbol: str | None, library: str | None = None, pure: bool = False, convention: str = "c"
) -> Callable[[Any], Any]:
    """The library is opened at the first call. Without one, the symbol is looked for in the process."""
    if convention != "c":
        raise ValueError(f"the only calling convention is 'c', not {convention!r}")

    def declare(stub: Any) -> Any:
        name = symbol or stub.__name__
        linked = functools.cache(lambda: _linked(stub, name, library))

        @functools.wraps(stub)
        def function(*arguments: Any, **keywords: Any) -> Any:
            return linked()(*arguments, **keywords)

        # Compiled code calls the C function itself.
        vars(function)["_c_address"] = lambda: vars(linked())["address"]
        return Directive("native.extern", {"symbol": name, "library": library, "pure": pure})(function)

    return declare


def bind(
    lib: Library | None = None, *, symbol: str | None = None, pure: bool = False, convention: str = "c"
) -> Callable[[Any], Any]:
    return extern(symbol, lib.name if lib else None, pure, convention)
