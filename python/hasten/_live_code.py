"""Finds the code objects of a module that has already run, and tests that they come from its present source.

Native code recognizes a function by its code object, and may have inlined what it read in the file.
"""

from __future__ import annotations

import builtins
import sys

from hasten import _driver

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import CodeType, FrameType, FunctionType
    from typing import Any

    Place = tuple[str, int]
else:
    FunctionType = type(lambda: None)
    CodeType = type((lambda: None).__code__)

# What a process that `multiprocessing` spawns calls its parent's main module.
MAIN_IN_CHILD = "__mp_main__"
# The name under which a file is compiled alone, whatever its module is called.
MODULE = "__hasten_source__"

# By file: its digest, and the code that the hook last served for it.
served: dict[str, tuple[str, CodeType]] = {}
# By id: code that `@jit` has made, and what it was made from.
instrumented: dict[int, tuple[CodeType, CodeType]] = {}
_compiled: dict[str, tuple[str, dict[Place, CodeType]]] = {}


def place_of(code: CodeType) -> Place:
    return code.co_qualname, code.co_firstlineno


def walk(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield from walk(constant)


def by_place(code: CodeType) -> dict[Place, CodeType]:
    """It leaves out lambdas that share a line."""
    found: dict[Place, list[CodeType]] = {}
    for each in walk(code):
        found.setdefault(place_of(each), []).append(each)
    return {place: codes[0] for place, codes in found.items() if len(codes) == 1}


def compile_again(source: Any, file: str, flags: int = 0) -> Any:
    """Python has given its warnings about this source before."""
    import warnings

    with warnings.catch_warnings(action="ignore"):
        return compile(source, file, "exec", flags, dont_inherit=True)


def plain_code(file: str, digest: str) -> dict[Place, CodeType]:
    """What the file compiles to; nothing if it does not, or no longer has that digest."""
    if file not in _compiled or _compiled[file][0] != digest:
        try:
            with open(file, "rb") as stream:
                found = by_place(compile_again(stream.read(), file))
        except (OSError, SyntaxError, ValueError, RecursionError):
            found = {}
        _compiled[file] = digest, found if _driver.digest(file) == digest else {}
    return _compiled[file][1]


def comes_from(code: CodeType, file: str, digest: str) -> bool:
    code = instrumented.get(id(code), (code, code))[1]
    if plain_code(file, digest).get(place_of(code)) == code:
        return True
    served_digest, module = served.get(file, ("", None))
    modules = [module if served_digest == digest else None, _driver.code_of_program(file)]
    return any(code is each for module in modules if module is not None for each in walk(module))


def functions_in(namespace: dict[str, Any]) -> Iterator[FunctionType]:
    """A module's own functions and methods. It asks no object for anything, which could run its code."""
    name, waiting, seen = namespace.get("__name__"), list(namespace.values()), set()
    while waiting:
        value = waiting.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        kind = type(value)
        if kind is FunctionType:
            waiting.append(vars(value).get("__wrapped__"))
            if value.__globals__.get("__name__") is name:
                yield value
        elif kind is staticmethod or kind is classmethod:
            waiting.append(value.__func__)
        elif kind is property:
            waiting += value.fget, value.fset, value.fdel
        elif issubclass(kind, type):
            members = type.__dict__["__dict__"].__get__(value)
            if members.get("__module__") is name:
                waiting += members.values()


def find_live_code(file: str, namespace: dict[str, Any], digest: str) -> dict[Place, CodeType]:
    # A body that is still running holds the code of the functions that it has yet to define.
    roots = []
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if frame.f_globals is namespace:
            roots.append(frame.f_code)
        frame = frame.f_back
    roots += [function.__code__ for function in functions_in(namespace) if function.__globals__ is namespace]
    live: dict[Place, CodeType] = {}
    for root in roots:
        if root.co_name == "<module>" or comes_from(root, file, digest):
            inner = by_place(root)
            live |= {place: code for place, code in inner.items() if comes_from(code, file, digest)}
    return live


def names_bound_elsewhere(namespace: dict[str, Any], codes: Iterable[CodeType]) -> set[str]:
    """The builtins that the namespace hides, among those that the code may use."""
    used = {name for code in codes for name in code.co_names if not name.startswith("__")}
    return {name for name in used if name in namespace and name in vars(builtins)}
