"""Numbers and NumPy arrays that record how they were computed, for reverse-mode differentiation."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from typing import Any

Pullback = Callable[[Any], Any]

# The derivative of each function of `math`, given a module of such functions, the argument and the result.
DERIVATIVES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "sin": lambda m, x, _: m.cos(x),
    "cos": lambda m, x, _: -m.sin(x),
    "tan": lambda _m, _x, y: 1.0 + y * y,
    "exp": lambda _m, _x, y: y,
    "exp2": lambda _m, _x, y: y * math.log(2.0),
    "log": lambda _m, x, _: 1.0 / x,
    "log2": lambda _m, x, _: 1.0 / (x * math.log(2.0)),
    "log10": lambda _m, x, _: 1.0 / (x * math.log(10.0)),
    "sqrt": lambda _m, _x, y: 0.5 / y,
    "fabs": lambda _m, x, _: (x > 0) * 1.0 - (x < 0) * 1.0,
    "erf": lambda m, x, _: 2.0 / math.sqrt(math.pi) * m.exp(-x * x),
    "erfc": lambda m, x, _: -2.0 / math.sqrt(math.pi) * m.exp(-x * x),
    **dict.fromkeys(("floor", "ceil", "trunc"), lambda _m, _x, _y: 0.0),
}
_OPERATORS_OF_UFUNCS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "power": "pow",
    "matmul": "matmul",
}


def value_of(operand: Any) -> Any:
    return operand.value if isinstance(operand, Traced) else operand


def _library_for(value: Any) -> Any:
    return math if isinstance(value, int | float) else sys.modules["numpy"]


def _unbroadcast(gradient: Any, like: Any) -> Any:
    """Sums over the axes along which an operand was repeated."""
    shape = getattr(like, "shape", ())
    while getattr(gradient, "ndim", 0) > len(shape):
        gradient = gradient.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1 and gradient.shape[axis] != 1:
            gradient = gradient.sum(axis=axis, keepdims=True)
    return gradient


def _matmul_pullbacks(a: Any, b: Any) -> tuple[Pullback, Pullback]:
    left, right = a[None, :] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b

    def as_matrix(g: Any) -> Any:
        g = sys.modules["numpy"].asarray(g)
        g = g[..., None] if b.ndim == 1 else g
        return g[..., None, :] if a.ndim == 1 else g

    return (
        lambda g: _unbroadcast(as_matrix(g) @ right.swapaxes(-1, -2), left).reshape(a.shape),
        lambda g: _unbroadcast(left.swapaxes(-1, -2) @ as_matrix(g), right).reshape(b.shape),
    )


def _binary(name: str, left: Any, right: Any) -> Traced:
    a, b = value_of(left), value_of(right)
    result = getattr(operator, name)(a, b)
    pullbacks: dict[str, tuple[Pullback, Pullback]] = {
        "add": (lambda g: g, lambda g: g),
        "sub": (lambda g: g, lambda g: -g),
        "mul": (lambda g: g * b, lambda g: g * a),
        "truediv": (lambda g: g / b, lambda g: -g * result / b),
        "pow": (lambda g: g * b * a ** (b - (b != 0)), lambda g: g * result * _library_for(a).log(a)),
    }
    pairs = zip((left, right), _matmul_pullbacks(a, b) if name == "matmul" else pullbacks[name], strict=True)
    sources = [(operand, pullback) for operand, pullback in pairs if isinstance(operand, Traced)]
    return Traced(sources[0][0].tape, result, sources)


def applied(name: str, x: Traced) -> Traced:
    """`name` is a key of DERIVATIVES."""
    library = _library_for(x.value)
    result = getattr(library, name)(x.value)
    return x.derived(result, lambda g: g * DERIVATIVES[name](library, x.value, result))


class Traced:
    tape: list[Traced]

    def __init__(self, tape: list[Traced], value: Any, sources: list[tuple[Traced, Pullback]]) -> None:
        if any(source.tape is not tape for source, _ in sources):
            raise TypeError("hasten.grad does not differentiate a gradient")
        self.tape, self.value, self.sources = tape, value, sources
        self.gradient: Any = None
        tape.append(self)

    def derived(self, value: Any, pullback: Pullback) -> Traced:
        return Traced(self.tape, value, [(self, pullback)])

    def propagate(self) -> None:
        """Gives each value on the tape that this one depends on its gradient."""
        self.gradient = 1.0
        for node in reversed(self.tape):
            for source, pullback in node.sources if node.gradient is not None else ():
                share = _unbroadcast(pullback(node.gradient), source.value)
                source.gradient = share if source.gradient is None else source.gradient + share

    def __float__(self) -> float:
        raise TypeError("hasten.grad has no derivative for this function")

    def __bool__(self) -> bool:
        return bool(self.value)

    def __neg__(self) -> Traced:
        return self.derived(-self.value, operator.neg)

    def __pos__(self) -> Traced:
        return self

    def __abs__(self) -> Traced:
        return applied("fabs", self)

    def __len__(self) -> int:
        return len(self.value)

    @property
    def shape(self) -> Any:
        return self.value.shape

    @property
    def T(self) -> Traced:
        return self.derived(self.value.T, lambda g: g.T)

    def reshape(self, *shape: Any) -> Traced:
        return self.derived(self.value.reshape(*shape), lambda g: g.reshape(self.shape))

    def broadcast_to(self, shape: Any) -> Traced:
        return self.derived(sys.modules["numpy"].broadcast_to(self.value, shape), lambda g: g)

    def sum(self, axis: Any = None, keepdims: bool = False) -> Traced:
        numpy = sys.modules["numpy"]
        kept = numpy.sum(self.value, axis=axis, keepdims=True).shape
        return self.derived(
            numpy.sum(self.value, axis=axis, keepdims=keepdims),
            lambda g: numpy.broadcast_to(numpy.reshape(g, kept), self.shape),
        )

    def mean(self, axis: Any = None, keepdims: bool = False) -> Traced:
        total = self.sum(axis, keepdims)
        return _binary("truediv", total, self.value.size // total.value.size)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        name = {"absolute": "fabs"}.get(ufunc.__name__, ufunc.__name__)
        if method != "__call__" or options:
            return NotImplemented
        if name in _OPERATORS_OF_UFUNCS:
            return _binary(_OPERATORS_OF_UFUNCS[name], *operands)
        return -self if name == "negative" else applied(name, self) if name in DERIVATIVES else NotImplemented

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        if function.__name__ not in ("sum", "mean", "reshape", "broadcast_to") or arguments[0] is not self:
            return NotImplemented
        return getattr(self, function.__name__)(*arguments[1:], **options)


def _define_operator(name: str) -> None:
    setattr(Traced, f"__{name}__", lambda self, other: _binary(name, self, other))
    setattr(Traced, f"__r{name}__", lambda self, other: _binary(name, other, self))


def _define_comparison(name: str) -> None:
    setattr(Traced, f"__{name}__", lambda self, other: getattr(operator, name)(self.value, value_of(other)))


for _name in _OPERATORS_OF_UFUNCS.values():
    _define_operator(_name)
for _name in "lt", "le", "gt", "ge", "eq", "ne":
    _define_comparison(_name)
