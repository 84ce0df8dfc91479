"""`grad` and `value_and_grad`.

Where Hasten is there, it compiles them. This is the reference, which runs whatever that cannot: a copy of the
function in which `math` takes traced values.
"""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Callable, Iterable
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any, Protocol

from .blanks import MAKERS, NumpyOfBlanks, making_blanks
from .derivatives import DERIVATIVES, PARTIALS
from .histories import Step
from .tape import Traced, applied, combined, value_of, with_partials


class Gradient(Protocol):
    @property
    def compiled(self) -> bool:
        """Whether the latest call ran as compiled code."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...


def _tracing(name: str, traced: Callable[..., Any]) -> None:
    plain = getattr(math, name)
    setattr(
        _MATH, name, lambda *given: (traced if any(isinstance(x, Traced) for x in given) else plain)(*given)
    )


def _scaled_by(factors: Iterable[float]) -> list[Callable[[Any], Any]]:
    return [functools.partial(operator.mul, factor) for factor in factors]


def _hypot(*coordinates: Any) -> Any:
    size = math.hypot(*map(value_of, coordinates))
    return combined(size, coordinates, _scaled_by(value_of(x) / size if size else 0.0 for x in coordinates))


def _fsum(iterable: Iterable[Any]) -> Any:
    terms = list(iterable)
    return combined(math.fsum(map(value_of, terms)), terms, _scaled_by([1.0] * len(terms)))


def _of_values(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given, **options: function(*map(value_of, given), **options)


_MATH = SimpleNamespace(**vars(math))
for _name in DERIVATIVES:
    _tracing(_name, functools.partial(applied, _name))
for _name, _partials in PARTIALS.items():
    _tracing(_name, functools.partial(with_partials, getattr(math, _name), math, _partials))
for _name in "isfinite", "isinf", "isnan", "isclose":
    setattr(_MATH, _name, _of_values(getattr(math, _name)))
_tracing("log", lambda x, base=None: applied("log", x) if base is None else _MATH.log(x) / _MATH.log(base))
_tracing("pow", operator.pow)
_MATH.hypot, _MATH.fsum = _hypot, _fsum
_MATH.dist = lambda p, q: _hypot(*(a - b for a, b in zip(p, q, strict=True)))


def _float(x: Any = 0.0) -> Any:
    return x if isinstance(x, Traced) and isinstance(x.value, float) else float(x)


@functools.cache
def _only_calls_float(code: CodeType) -> bool:
    """Then `_float` can stand for it. The low bit of a load's argument says that a call follows."""
    import dis

    steps = (step for inner in _codes_in(code) for step in dis.get_instructions(inner))
    return all(
        (step.arg or 0) & 1 for step in steps if (step.opname, step.argval) == ("LOAD_GLOBAL", "float")
    )


@functools.cache
def _may_fill_arrays(code: CodeType) -> bool:
    """An installed library is left alone, since its C code needs real arrays."""
    import dis

    return "-packages/" not in code.co_filename and any(
        step.opname in ("STORE_SUBSCR", "STORE_SLICE") or (step.opname == "BINARY_OP" and "=" in step.argrepr)
        for inner in _codes_in(code)
        for step in dis.get_instructions(inner)
    )


def _for_filling(value: Any) -> Any:
    numpy = sys.modules["numpy"]
    if any(value is getattr(numpy, name) for name in MAKERS):
        return making_blanks(value)
    return NumpyOfBlanks() if value is numpy else None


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
        used = {name for inner in _codes_in(code) for name in inner.co_names}
        for name in used.intersection(names):
            filling = "numpy" in sys.modules and _may_fill_arrays(code) and _for_filling(names[name])
            names[name] = filling or _for_tracing(names[name], copies)
        if "float" in used and _only_calls_float(code):
            names.setdefault("float", _float)
        for cell, original in zip(cells, value.__closure__ or (), strict=True):
            cell.cell_contents = _for_tracing(original.cell_contents, copies)
    return copies[value]


def _traced(argument: Any, tape: list[Step]) -> Any:
    if type(argument) in (list, tuple):
        return type(argument)(_traced(item, tape) for item in argument)
    if isinstance(argument, Traced):
        raise TypeError("hasten.grad does not differentiate a gradient")
    return Traced(tape, argument * 1.0, [])


def _gradient_of(argument: Any) -> Any:
    if not isinstance(argument, Step):
        return type(argument)(map(_gradient_of, argument))
    gradient = 0.0 if argument.gradient is None else argument.gradient
    return float(gradient) if isinstance(argument.value, float) else argument.value * 0.0 + gradient


def _differentiated(function: Callable[..., Any], argnums: int | tuple[int, ...], gives_value: bool) -> Any:
    positions = argnums if isinstance(argnums, tuple) else (argnums,)

    def gradient(*given: Any, **keywords: Any) -> Any:
        tape: list[Step] = []
        arguments = list(given)
        for position in positions:
            if not 0 <= position < len(given):
                raise TypeError(f"argnums names argument {position}, and the call has {len(given)}")
            arguments[position] = _traced(given[position], tape)
        # The function may change a list or an array that it is given.
        inputs = [_steps_of(arguments[position]) for position in positions]
        result = _for_tracing(function, {})(*arguments, **keywords)
        if not isinstance(value_of(result), int | float):
            raise TypeError(
                f"hasten.grad needs a result that is a float, not {type(value_of(result)).__name__}"
            )
        if isinstance(result, Traced):
            result.propagate()
        gradients = (
            tuple(map(_gradient_of, inputs)) if isinstance(argnums, tuple) else _gradient_of(inputs[0])
        )
        return (float(value_of(result)), gradients) if gives_value else gradients

    gradient.compiled = False  # type: ignore[attr-defined]
    if "hasten._driver" not in sys.modules:
        return gradient
    from hasten._gradients import compiled_gradient

    return compiled_gradient(function, argnums, gives_value, gradient) or gradient


def _steps_of(traced: Any) -> Any:
    return traced.step if isinstance(traced, Traced) else type(traced)(map(_steps_of, traced))


def value_and_grad(function: Callable[..., Any], argnums: int | tuple[int, ...] = 0) -> Gradient:
    """A tuple of positions gives a tuple of gradients."""
    return _differentiated(function, argnums, True)  # type: ignore[no-any-return]


def grad(function: Callable[..., Any], argnums: int | tuple[int, ...] = 0) -> Gradient:
    return _differentiated(function, argnums, False)  # type: ignore[no-any-return]
