"""`grad` and `value_and_grad`. They run a copy of the function in which `math` takes traced values."""

from __future__ import annotations

import functools
import math
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

from .tape import DERIVATIVES, Traced, applied, value_of


def _tracing(name: str) -> Callable[..., Any]:
    plain = getattr(math, name)
    return lambda *given: applied(name, *given) if isinstance(given[0], Traced) else plain(*given)


_MATH = SimpleNamespace(**vars(math) | {name: _tracing(name) for name in DERIVATIVES})
_MATH.pow = lambda x, y: x**y if isinstance(x, Traced) or isinstance(y, Traced) else math.pow(x, y)


def _codes_in(code: CodeType) -> list[CodeType]:
    return [
        code,
        *(inner for each in code.co_consts if isinstance(each, CodeType) for inner in _codes_in(each)),
    ]


@functools.cache
def _plain_code(code: CodeType) -> CodeType:
    """A compiled function enters native code through a constant, which has the real `math`."""
    if all(type(each).__module__ == "builtins" for inner in _codes_in(code) for each in inner.co_consts):
        return code
    with open(code.co_filename, "rb") as file:
        module = compile(file.read(), code.co_filename, "exec", dont_inherit=True)
    place = code.co_qualname, code.co_firstlineno
    return next(each for each in _codes_in(module) if (each.co_qualname, each.co_firstlineno) == place)


def _for_tracing(value: Any, copies: dict[object, Any]) -> Any:
    """What a copy sees in place of a global or a cell. The program's functions are copied too."""
    if value is math:
        return _MATH
    if isinstance(value, BuiltinFunctionType) and value.__self__ is math:
        return getattr(_MATH, value.__name__)
    if not isinstance(value, FunctionType) or value.__module__.partition(".")[0] in sys.stdlib_module_names:
        return value
    if value not in copies:
        code, names = _plain_code(value.__code__), dict(value.__globals__)
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = copies[value] = FunctionType(code, names, value.__name__, value.__defaults__, cells)
        copy.__kwdefaults__ = value.__kwdefaults__
        for name in {name for inner in _codes_in(code) for name in inner.co_names}.intersection(names):
            names[name] = _for_tracing(names[name], copies)
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = _for_tracing(original.cell_contents, copies)
    return copies[value]


def _gradient_of(argument: Traced) -> Any:
    gradient = 0.0 if argument.gradient is None else argument.gradient
    return float(gradient) if isinstance(argument.value, float) else argument.value * 0.0 + gradient


def value_and_grad(function: Callable[..., Any], argnums: int | tuple[int, ...] = 0) -> Callable[..., Any]:
    """A tuple of positions gives a tuple of gradients."""
    positions = argnums if isinstance(argnums, tuple) else (argnums,)

    def both(*given: Any, **keywords: Any) -> Any:
        tape: list[Traced] = []
        arguments = list(given)
        for position in positions:
            if not 0 <= position < len(given):
                raise TypeError(f"argnums names argument {position}, and the call has {len(given)}")
            if isinstance(given[position], Traced):
                raise TypeError("hasten.grad does not differentiate a gradient")
            arguments[position] = Traced(tape, given[position] * 1.0, [])
        result = _for_tracing(function, {})(*arguments, **keywords)
        if not isinstance(value_of(result), int | float):
            raise TypeError(
                f"hasten.grad needs a result that is a float, not {type(value_of(result)).__name__}"
            )
        if isinstance(result, Traced):
            result.propagate()
        gradients = tuple(_gradient_of(arguments[position]) for position in positions)
        return float(value_of(result)), gradients if isinstance(argnums, tuple) else gradients[0]

    return both


def grad(function: Callable[..., Any], argnums: int | tuple[int, ...] = 0) -> Callable[..., Any]:
    both = value_and_grad(function, argnums)
    return lambda *arguments, **keywords: both(*arguments, **keywords)[1]
