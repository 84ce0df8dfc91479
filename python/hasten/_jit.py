"""`@jit` and `@specialize`: compiles a function for the types that it is called with.

The function is given code with the prologue of runtime/abi.h, in which a switch stands for the entry. After a
miss the switch calls an `Observer`, which may compile the function again and give the switch a new entry.
"""

from __future__ import annotations

import _thread
import builtins
import os
import sys

from hasten import _driver, _libraries
from hasten._hook import finder
from hasten._live_code import (
    MODULE,
    by_place,
    comes_from,
    compile_again,
    find_live_code,
    instrumented,
    names_bound_elsewhere,
    place_of,
    plain_code,
)
from hasten.vocabulary.directives import Directive, _Decorator, _holder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from types import CodeType, FunctionType
    from typing import Any, TypeVar

    T = TypeVar("T")
else:
    from hasten._live_code import CodeType, FunctionType

DEFAULTS = {"threshold": 1, "max_specializations": 8}

_PLACEHOLDER = b"\0hasten-switch"
_PROLOGUE = f"try:\n if -{_PLACEHOLDER!r}: return +{_PLACEHOLDER!r}\nexcept:\n ~{_PLACEHOLDER!r}\n raise"
_GENERATOR_OR_COROUTINE = 0x20 | 0x80 | 0x200
_VARARGS, _VARKEYWORDS = 0x04, 0x08
# A miss with a signature that is compiled already, or that never will be, is not worth observing for long.
_MOST_FUTILE_MISSES = 1000
_SAMPLE = 8

_lock = _thread.RLock()
os.register_at_fork(after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]
# By the digest of a file: its functions, each with a prologue.
_templates: dict[str, dict[tuple[str, int], CodeType]] = {}
# By the id of a function's own code, which `instrumented` keeps alive. Closures share one.
_replacements: dict[int, CodeType] = {}


def annotation_of(value: Any, depth: int = 2) -> str:
    """It looks at only a few of a container's items, since native code tests them all anyway."""

    def union(items: Iterable[object]) -> str:
        sample = [item for _, item in zip(range(_SAMPLE), items, strict=False)]
        return " | ".join(sorted({annotation_of(item, depth - 1) for item in sample}))

    kind = type(value)
    if value is None:
        return "None"
    if depth > 0 and (kind is list or kind is set or kind is frozenset) and value:
        return f"{kind.__name__}[{union(value)}]"
    if depth > 0 and kind is dict and value:
        return f"dict[{union(value)}, {union(value.values())}]"
    if depth > 0 and kind is tuple and value:
        items = [annotation_of(item, depth - 1) for item in value] if len(value) <= _SAMPLE else []
        return f"tuple[{', '.join(items or [union(value), '...'])}]"
    name: str = type.__dict__["__name__"].__get__(kind)
    if name == "ndarray" and kind is getattr(sys.modules.get("numpy"), name, None):
        return f"ndarray[{value.dtype.name},{value.ndim}]"
    return name if name.isidentifier() and getattr(builtins, name, kind) is kind else "object"


class Observer:
    def __init__(self, code: CodeType, file: str, digest: str, settings: Mapping[str, Any]) -> None:
        self.code = code
        self.file = file
        self.digest = digest
        self.threshold: int = settings["threshold"]
        self.most: int = settings["max_specializations"]
        self.calls: dict[tuple[str, ...], int] = {}
        self.signatures: list[tuple[str, ...]] = []
        self.futile_misses = 0

    def __call__(self, switch: _driver.Switch) -> bool:
        # Other threads go on in bytecode while one compiles.
        if not _lock.acquire(blocking=False):
            return False
        try:
            switch.observes = False
            entry = self.observe(sys._getframe(1))
            switch.observes = len(self.signatures) < self.most and self.futile_misses < _MOST_FUTILE_MISSES
        except RuntimeError as problem:
            _libraries.note_failure(f"`{self.code.co_qualname}`", problem)
            return False
        finally:
            _lock.release()
        if entry is not None:
            switch.entry = entry
        return entry is not None

    def observe(self, frame: Any) -> object:
        code, variables = self.code, frame.f_locals
        named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        starred = bool(code.co_flags & _VARARGS) + bool(code.co_flags & _VARKEYWORDS)
        signature = tuple(annotation_of(variables[name]) for name in named) + ("",) * starred
        if signature in self.signatures:
            self.futile_misses += 1
            return None
        self.calls[signature] = self.calls.get(signature, 0) + 1
        if self.calls[signature] < self.threshold:
            return None
        self.signatures.append(signature)
        return self.compile(frame.f_globals, frame.f_code)

    def compile(self, namespace: dict[str, Any], running: CodeType) -> object:
        plain = plain_code(self.file, self.digest)
        live = find_live_code(self.file, namespace, self.digest) | by_place(running)
        elsewhere = names_bound_elsewhere(namespace, plain.values())
        for place in plain:
            value = namespace.get(place[0])
            if value is not None and (
                type(value) is not FunctionType or value.__code__ is not live.get(place)
            ):
                elsewhere |= set() if issubclass(type(value), type) else {place[0]}
        signatures = [(*place_of(self.code), signature) for signature in sorted(self.signatures)]
        source = self.file, sorted(elsewhere), signatures
        library = _libraries.load((MODULE, _project_of(self.code), source, finder.flags))
        if library is None or library.digests.get(self.file) != self.digest:
            raise RuntimeError(f"{self.file} has changed since it was imported")
        if MODULE not in library.modules:
            return None
        compiled = by_place(library.modules[MODULE][2])[place_of(self.code)]
        library.adopt(MODULE, namespace, live)
        return _entry_in(compiled)


def entry_for(function: FunctionType, signature: tuple[str, ...]) -> object:
    """Compiles the function of a ufunc. None if it has to run as Python."""
    code = function.__code__
    _driver.counters()
    with _lock:
        try:
            if not _libraries.is_native(_project_of(code)):
                return None
            observer = Observer(code, *_source_of(code), DEFAULTS)
            observer.signatures.append(signature)
            return observer.compile(function.__globals__, code)
        except (RuntimeError, OSError) as problem:
            _libraries.note_failure(f"`{code.co_qualname}`", problem)
            return None


def _source_of(code: CodeType) -> tuple[str, str]:
    """Its file, and the digest of that."""
    file = _file_of(code)
    digest = _driver.digest(file)
    if not comes_from(code, file, digest):
        raise RuntimeError(f"its code is not what {code.co_filename} now compiles to")
    return file, digest


def _entry_in(code: CodeType) -> object:
    return next((constant for constant in code.co_consts if type(constant).__module__ == "hasten"), None)


def _project_of(code: CodeType) -> str:
    return (
        os.path.dirname(os.path.abspath(code.co_filename))
        if os.path.isfile(code.co_filename)
        else os.getcwd()
    )


def _file_of(code: CodeType) -> str:
    if os.path.isfile(code.co_filename):
        return os.path.abspath(code.co_filename)
    import linecache

    # IPython and doctest keep their source here.
    lines = linecache.getlines(code.co_filename)
    if not lines:
        raise RuntimeError(f"there is no source for {code.co_filename}")
    return _driver.keep_source("".join(lines).encode(errors="replace"))


def _add_prologues(file: str) -> dict[tuple[str, int], CodeType]:
    import ast

    with open(file, "rb") as stream:
        tree = compile_again(stream.read(), file, ast.PyCF_ONLY_AST)
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        start = int(ast.get_docstring(function, clean=False) is not None)
        # On the line that runs first anyway, it is no stop of its own for a debugger.
        running = [node for node in function.body[start:] if not isinstance(node, ast.Global | ast.Nonlocal)]
        line = (running[0] if running else function).lineno
        prologue = ast.parse(_PROLOGUE).body[0]
        for node in ast.walk(prologue):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        function.body.insert(start, prologue)
    return by_place(compile_again(tree, file))


def _instrument(code: CodeType, settings: Mapping[str, Any]) -> CodeType:
    if code.co_flags & _GENERATOR_OR_COROUTINE or code.co_name == "<lambda>":
        raise RuntimeError("`@jit` enters native code only through a `def` that does not suspend")
    try:
        file, digest = _source_of(code)
    except RuntimeError:
        # An extension's function is compiled already.
        if _entry_in(code) is not None:
            return code
        raise
    if digest not in _templates:
        _templates[digest] = _add_prologues(file)
    template = _templates[digest][place_of(code)]
    switch = _driver.make_switch(Observer(code, file, digest, settings))
    inner = (constant for constant in code.co_consts if type(constant) is CodeType)

    def replace(constant: object) -> object:
        if type(constant) is CodeType:
            return next(inner)
        return switch if type(constant) is bytes and constant == _PLACEHOLDER else constant

    made = template.replace(co_consts=tuple(map(replace, template.co_consts)), co_filename=code.co_filename)
    instrumented[id(made)] = made, code
    return made


def watch(function: FunctionType, settings: Mapping[str, Any]) -> None:
    code = function.__code__
    _driver.counters()
    if id(code) in instrumented or settings["max_specializations"] == 0:
        return
    with _lock:
        if id(code) not in _replacements:
            try:
                if not _libraries.is_native(_project_of(code)):
                    return
                _replacements[id(code)] = _instrument(code, settings)
            except (RuntimeError, OSError) as problem:
                _libraries.note_failure(f"`{code.co_qualname}`", problem)
                return
        function.__code__ = _replacements[id(code)]


class _Jit(Directive):
    __slots__ = ()

    def __call__(self, target: T) -> T:
        super().__call__(target)
        settings = DEFAULTS | {key: value for key, value in self.options.items() if value is not None}
        for member in vars(target).values() if isinstance(target, type) else [target]:
            # Under another decorator, it is the wrapped function that does the work.
            function: Any = _holder(member)
            while "__wrapped__" in getattr(function, "__dict__", ()):
                function = function.__wrapped__
            if type(function) is FunctionType and (member is target or _is_written_in(target, function)):
                watch(function, settings)
        return target


def _is_written_in(cls: Any, function: FunctionType) -> bool:
    """A dataclass's generated methods are not, and a method that suspends cannot be entered."""
    code = function.__code__
    is_own = code.co_qualname == f"{cls.__qualname__}.{code.co_name}" and code.co_name.isidentifier()
    return is_own and not code.co_flags & _GENERATOR_OR_COROUTINE


class _Active(_Decorator):
    def _directive(self, options: Mapping[str, Any]) -> Directive:
        directive = super()._directive(options)
        for key, value in options.items():
            if value is not None and value < 0:
                raise ValueError(f"{key!r} of {self!r} must not be negative")
        return _Jit(directive.name, directive.options)


def activated(decorator: _Decorator) -> _Decorator:
    """The vocabulary's decorator only records itself. This one also takes effect."""
    return _Active(decorator._name, **decorator._accepted)
