"""Compiles what `grad` and `value_and_grad` are given. src/driver/gradients calls the result."""

from __future__ import annotations

import functools
import sys
from types import CellType, FunctionType

from hasten import _driver, _extracted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Past this many, what a function is bound to keeps changing, and compiling costs more than it saves.
_MOST_VARIANTS = 32
_FUNCTIONS_REMEMBERED = 256
_TAKES = "numbers, NumPy's arrays of float64, int64 or bool, and short tuples and uniform lists of those"


@functools.lru_cache(_FUNCTIONS_REMEMBERED)
def _variants(*_identity: object) -> list[object]:
    return []


def _compile(function: FunctionType, variants: list[object], forms: list[str], processor: str) -> object:
    """The library, its bindings, its captures with their forms, and what to tell if it cannot be loaded.

    None if it is refused.
    """
    code, cells = function.__code__, [id(cell) for cell in function.__closure__ or ()]

    def note(problem: object) -> object:
        _extracted.note_refusal(function, _extracted.Refused(problem))
        return None

    def place(holder: object, name: str) -> tuple[object, str]:
        return cells.index(id(holder)) if type(holder) is CellType and id(
            holder
        ) in cells else holder, sys.intern(name)

    where = f"{code.co_filename}:{code.co_firstlineno}"
    if "" in forms:
        return note(
            f"{where}: a compiled gradient takes only {_TAKES}, and argument {forms.index('')} is not one"
        )
    if len(variants) >= _MOST_VARIANTS:
        return note(f"{where}: its gradient has been compiled {_MOST_VARIANTS} times already")
    try:
        compiled = _extracted.Compiled(
            "grad", "library", function, forms, _driver.gradient_form, processor=processor
        )
    except (_extracted.Refused, RuntimeError) as problem:
        return note(str(problem).partition("\n")[0])
    bindings = [(*place(holder, name), value) for holder, name, value in compiled.bindings]
    captures = [
        (*place(holder, name), _driver.gradient_form(value) or "")
        for (holder, name), value in zip(compiled.captures, compiled.captured(), strict=True)
    ]
    return compiled.content, bindings, captures, note


def _by_position(
    function: FunctionType, given: tuple[object, ...], keywords: dict[str, object]
) -> list[object] | None:
    """The arguments, if each keyword names a parameter that can also be given by position."""
    code, defaults = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[len(given) : code.co_argcount]
    known = dict(zip(reversed(names), reversed(defaults), strict=False)) | keywords
    fits = known.keys() == set(names) and len(given) >= code.co_posonlyargcount
    return [*given, *(known[name] for name in names)] if fits else None


def compiled_gradient(
    function: object, argnums: int | tuple[int, ...], gives_value: bool, reference: Callable[..., Any]
) -> Callable[..., Any] | None:
    positions = argnums if isinstance(argnums, tuple) else (argnums,)
    is_valid = all(type(position) is int and 0 <= position < 2**16 for position in positions)
    if type(function) is not FunctionType or not is_valid or not _extracted.is_enabled():
        return None
    code, defaults = function.__code__, function.__defaults__ or ()
    # Closures of one `def` share their code, unless it has defaults compiled into it.
    passes_defaults = all(map(_driver.gradient_form, defaults))
    owner = None if passes_defaults and not function.__kwdefaults__ else function
    variants = _variants(code, code.co_filename, id(function.__globals__), owner, frozenset(positions))

    def otherwise(gradient: Callable[..., Any], /, *given: object, **keywords: object) -> Any:
        may_move = keywords and max(positions, default=0) < len(given)
        arguments = _by_position(function, given, keywords) if may_move else None
        return reference(*given, **keywords) if arguments is None else gradient(*arguments)

    made: Callable[..., Any] = _driver.make_gradient(
        argnums,
        gives_value,
        defaults if passes_defaults else (),
        code.co_argcount,
        function.__closure__ or (),
        variants,
        functools.partial(_compile, function, variants),
        otherwise,
    )
    for name in "__name__", "__qualname__":
        setattr(made, name, getattr(reference, name))
    return made
