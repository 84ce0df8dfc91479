"""Compiles one function and all that it reaches, for a GPU, for XLA or as a derivative.

The second half answers the questions of src/extract about live objects.
"""

from __future__ import annotations
import __future__

import _ast
import builtins
import importlib
import os
import sys
from types import CellType, CodeType, FunctionType

from hasten import _driver, _libraries, vocabulary
from hasten._live_code import comes_from, compile_again, walk
from hasten.vocabulary.directives import Directive
from hasten.vocabulary.directives import directives_of as directives_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_UNBOUND = object()
# A file that is never run still imports these.
_LIBRARIES = ("hasten", "ppy", "math", "numpy", "typing")
# `hip` has `cuda`'s members, and `native` is a directive with members.
_VOCABULARY = {
    "cuda": "cuda", "hip": "cuda", "tile": "tile", "atomic": "atomic", "memory": "native", "xla": "xla",
    "simd": "simd", "cpu": "cpu", "concurrent": "concurrent",
}  # fmt: skip
_DTYPES = dict(
    zip(
        "?bBhHiIqQfd",
        "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64".split(),
        strict=True,
    )
)


class Refused(Exception):
    """The function cannot be compiled. The message has the file, the line and the cause."""


def held_by(holder: Any, name: str) -> object:
    if type(holder) is dict:
        return holder.get(name, _UNBOUND)
    if type(holder) is FunctionType:
        return getattr(holder, name)
    try:
        return holder.cell_contents
    except ValueError:
        return _UNBOUND


class Compiled:
    """`function` may be the path of a file, whose marked functions are then compiled without running it."""

    def __init__(
        self,
        dialect: str,
        product: str,
        function: object,
        forms: Iterable[str] = (),
        form_of_capture: Callable[[object], str | None] | None = None,
        **options: str,
    ) -> None:
        self.content, self.facts, self.bindings, self.captures = _driver.compile_function(
            dialect, product, function, tuple(forms), form_of_capture, tuple(options.items())
        )

    def is_current(self) -> bool:
        """False once a variable whose value is in the code has been rebound."""
        return all(held_by(holder, name) is value for holder, name, value in self.bindings)

    def captured(self) -> list[object]:
        """The present values of the captures, which follow the arguments. Their forms may have changed."""
        return [held_by(holder, name) for holder, name in self.captures]


def is_enabled() -> bool:
    return _libraries.is_native(os.getcwd())


def note_refusal(function: object, problem: Exception) -> None:
    """Says once that the function runs as plain Python."""
    _libraries.note_failure(f"`{getattr(function, '__qualname__', function)}`", problem)


def _name_within(namespace: dict[str, Any], value: object) -> str:
    return next((name for name, member in namespace.items() if member is value and name[0] != "_"), "")


def library_name(value: object) -> str:
    """As in "math.sin", "numpy" or "hasten.cuda.thread_id". Empty for anything of the program's."""
    own = getattr(value, "__name__", None) if callable(value) else None
    for name in "builtins", "math", "numpy", "numpy.linalg", "typing", "hasten":
        module = sys.modules.get(name)
        if module is not None and module is value:
            return name
        if module is not None and type(own) is str and vars(module).get(own) is value:
            return f"{name}.{own}"
    for file, name in _VOCABULARY.items():
        if (module := sys.modules.get(f"{vocabulary.__name__}.modules.{file}")) is value and module:
            return f"hasten.{name}"
        member = _name_within(vars(module), value) if module else ""
        # A module also has what it imports from the others.
        if member and _is_member(file, value):
            return f"hasten.{name}.{member}"
    for file in "directives", "markers":
        module = sys.modules.get(f"{vocabulary.__name__}.{file}")
        if module and (member := _name_within(vars(module), value)) in vocabulary.HOMES:
            return f"hasten.{member}"
    return ""


def _is_member(file: str, value: object) -> bool:
    home = getattr(value, "__module__", None) if isinstance(value, FunctionType | type) else None
    if home is None:
        return type(value).__module__.startswith(vocabulary.__name__)
    return home.startswith("hasten.") and (
        home.rpartition(".")[2] == file or home.rpartition(".")[2] not in _VOCABULARY
    )


def dtype_name(element: object) -> str | None:
    """For the T of `shared[T, N]`."""
    from hasten.vocabulary.modules.memory import code_of

    try:
        return _DTYPES.get(code_of(element)) if callable(element) else None
    except (TypeError, ValueError):
        return None


def as_written(value: Any) -> object:
    """The function that one of `@xla.jit`'s stands in for. Anything else is itself."""
    home = value.__globals__.get("__name__") if type(value) is FunctionType else None
    return getattr(value, "__wrapped__", value) if home == f"{vocabulary.__name__}.modules.xla" else value


def is_programs(function: FunctionType) -> bool:
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    return package not in _LIBRARIES


def tree_of(function: FunctionType) -> object:
    """A new tree of its file or cell. None unless that still compiles to the function's code."""
    import linecache

    code = function.__code__
    file = code.co_filename
    linecache.checkcache(file)
    text = "".join(linecache.getlines(file, function.__globals__))
    try:
        is_served = os.path.isfile(file) and comes_from(code, file, _driver.digest(file))
        flags = code.co_flags & __future__.annotations.compiler_flag
        if is_served or code in walk(compile_again(text, file, flags)):
            return compile_again(text, file, _ast.PyCF_ONLY_AST)
    except (SyntaxError, ValueError, RecursionError):
        pass
    return None


def import_library(name: str) -> object:
    package, dot, rest = name.partition(".")
    try:
        return (
            importlib.import_module("hasten" + dot + rest if package == "ppy" else name)
            if package in _LIBRARIES
            else None
        )
    except ImportError:
        return None


def public_names(module: object) -> list[str]:
    return list(getattr(module, "__all__", None) or (name for name in vars(module) if name[0] != "_"))


def unrun_function(code: CodeType, name: str, line: int, module: object) -> FunctionType | None:
    """What a top-level `def` would make, without its defaults and decorators. None in dead code."""
    own = next((each for each in walk(code) if (each.co_name, each.co_firstlineno) == (name, line)), None)
    return own and FunctionType(own, vars(module), None, None, tuple(CellType() for _ in own.co_freevars))


def add_directive(function: FunctionType, decorator: Any, options: dict[str, object]) -> None:
    Directive(getattr(decorator, "_name", library_name(decorator).removeprefix("hasten.")), options)(function)


def syntax_error_of(source: bytes, file: str) -> str:
    try:
        builtins.compile(source, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        return f"{file}:{error.lineno}: {error.msg}"
    except (ValueError, RecursionError, MemoryError) as error:
        return f"{file}: {error}"
    return f"{file} does not compile"
