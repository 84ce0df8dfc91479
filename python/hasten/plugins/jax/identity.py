"""An export is found by a digest of all that tracing its function would read. So it cannot be stale."""

from __future__ import annotations

import builtins
import dis
import hashlib
import os
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

import jax
import jaxlib.version
import numpy as np

from hasten import _driver
from hasten._live_code import walk
from hasten.vocabulary.modules.cpu import features

from .running import stem_of

FORMAT = 1
# Calling these has no effect, and gives the same each time, but for the names below.
_LIBRARIES = ("builtins", "functools", "itertools", "jax", "jaxlib", "math", "numpy", "operator")
_UNSURE = frozenset(
    "print input open exec eval globals vars getattr setattr id hash breakpoint __import__ load loadtxt "
    "genfromtxt fromfile memmap save savetxt savez tofile empty empty_like config debug devices device_count "
    "process_index".split()
)
_CONSTANTS = (type(None), type(...), bool, int, float, complex, str, bytes, range)


class Unsure(Exception):
    """The function may give something else when it is traced again. The message says why."""


def machine_suffix() -> str:
    """What follows an export's name in that of its machine code. Empty unless JAX has just one CPU."""
    if jax.default_backend() != "cpu" or jax.device_count() != 1 or not features():
        return ""
    return (
        "."
        + hashlib.blake2b(repr((features(), os.environ.get("XLA_FLAGS"))).encode(), digest_size=8).hexdigest()
    )


def _is_librarys(value: object) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return (
        isinstance(home, str) and home.partition(".")[0] in _LIBRARIES and not home.startswith("numpy.random")
    )


def _exported_name(value: object) -> str:
    """Empty unless a library has this very object, so that it holds nothing of the program's."""
    name, home = getattr(value, "__name__", None), getattr(value, "__module__", None)
    if not isinstance(name, str) or not _is_librarys(value):
        return ""
    places = str(home), "jax", "jax.numpy", "jax.nn", "jax.lax", "numpy"
    return next(
        (f"{place}.{name}" for place in places if getattr(sys.modules.get(place), name, None) is value), ""
    )


class Identity:
    """Raises Unsure."""

    def __init__(self, function: FunctionType) -> None:
        self._hash = hashlib.blake2b(digest_size=20)
        self._seen: dict[object, int] = {}
        # Each is a function that gives a variable's value, and the value that it had.
        self._bindings: list[tuple[Any, object]] = []
        self._holds_changing = False
        self._add(
            FORMAT,
            jax.__version__,
            jaxlib.version.__version__,
            np.__version__,
            sys.version,
            jax.default_backend(),
        )
        self._add(sorted(jax.config.values.items()))
        self._function(function)
        self.file_name = f"{stem_of(function)}-{self._hash.hexdigest()}"

    def still_holds(self) -> bool:
        """For a function that Python would run again at each call."""
        return not self._holds_changing and all(read() is value for read, value in self._bindings)

    def _add(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode(errors="backslashreplace"))

    def _variable(self, name: str, read: Any, names: set[str]) -> None:
        value = read()
        self._bindings.append((read, value))
        self._add(name)
        self._value(name, value, names)

    def _function(self, function: FunctionType) -> None:
        is_new = function not in self._seen
        self._add(self._seen.setdefault(function, len(self._seen)))
        if not is_new:
            return
        code = function.__code__
        source = _driver.digest(code.co_filename)
        if not source:
            raise Unsure(f"`{function.__name__}` has no source file")
        self._add(source, code.co_qualname, code.co_firstlineno, code.co_argcount)
        globals_read, names = _names_in(code)
        for name in sorted(globals_read):
            space = function.__globals__ if name in function.__globals__ else vars(builtins)
            self._variable(name, lambda space=space, name=name: space.get(name), names)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            self._variable(name, lambda cell=cell: cell.cell_contents, names)
        self._value("a default", (function.__defaults__, *(function.__kwdefaults__ or {}).values()), names)

    def _value(self, name: str, value: Any, names: set[str]) -> None:
        """`names` are the attributes that the code may read of it."""
        if type(value) in _CONSTANTS or isinstance(value, np.dtype):
            self._add(value)
        elif type(value) is tuple:
            self._add(len(value))
            for item in value:
                self._value(name, item, names)
        elif isinstance(value, np.ndarray | np.generic | jax.Array) and value.dtype.kind in "biufc":
            self._holds_changing |= isinstance(value, np.ndarray)
            self._add(type(value), value.dtype, value.shape, getattr(value, "weak_type", False))
            self._hash.update(np.asarray(value).tobytes())
        elif isinstance(value, ModuleType):
            self._module(value, names)
        elif exported := _exported_name(value):
            self._add(exported)
        elif (inner := _jitted_function(value)) is not None:
            self._add("jit")
            self._function(inner)
        elif type(value) is FunctionType and not _is_librarys(value):
            self._function(value)
        else:
            raise Unsure(f"`{name}` is a `{type(value).__name__}`, which may differ when the program runs")

    def _module(self, module: ModuleType, names: set[str]) -> None:
        self._add(module.__name__)
        if _is_librarys(module):
            if module.__name__ == "numpy" and "random" in names:
                raise Unsure("it may use `numpy.random`")
        elif module.__name__.partition(".")[0] in sys.stdlib_module_names:
            raise Unsure(f"it uses `{module.__name__}`")
        elif (key := (module, frozenset(names))) not in self._seen:
            self._seen[key] = len(self._seen)
            for name in sorted(names & vars(module).keys()):
                self._variable(name, lambda name=name: vars(module).get(name), names)


def _jitted_function(value: Any) -> FunctionType | None:
    """What `jax.jit` or this plugin has made it of."""
    is_ours = type(value) is FunctionType and value.__globals__.get("__package__") == __package__
    inner = getattr(value, "__wrapped__", None) if is_ours or type(value).__name__ == "PjitFunction" else None
    return _jitted_function(inner) or inner if type(inner) is FunctionType else None


def _names_in(code: CodeType) -> tuple[set[str], set[str]]:
    """The globals that it reads, and all of its names."""
    globals_read: set[str] = set()
    names: set[str] = set()
    for each in walk(code):
        names.update(each.co_names)
        for instruction in dis.get_instructions(each):
            if instruction.opname == "LOAD_GLOBAL":
                globals_read.add(instruction.argval)
            changes_cell = instruction.opname == "STORE_DEREF" and instruction.argval in code.co_freevars
            if changes_cell or instruction.opname in ("STORE_GLOBAL", "STORE_ATTR", "IMPORT_NAME"):
                raise Unsure(f"`{code.co_name}` imports, or assigns something outside itself")
    if unsure := names & _UNSURE:
        raise Unsure(f"`{code.co_name}` uses `{min(unsure)}`")
    return globals_read, names
