"""Numbers and NumPy arrays that record how they were computed, for reverse-mode differentiation."""

from __future__ import annotations

import functools
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .derivatives import DERIVATIVES, PARTIALS, PARTIALS_OF_UFUNCS, UFUNCS_WITHOUT_DERIVATIVES
from .histories import Pullback, Recorded, frozen, unbroadcast

_OPERATORS_OF_UFUNCS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "power": "pow",
    "matmul": "matmul",
    "remainder": "mod",
}


class Blank:
    """An array that may yet be given a derivative."""

    value: Any


def value_of(operand: Any) -> Any:
    return operand.value if isinstance(operand, Traced | Blank) else operand


def _kept(operand: Any) -> Any:
    return operand.value if isinstance(operand, Traced) else frozen(value_of(operand))


def _numpy() -> Any:
    return sys.modules["numpy"]


def _library_for(value: Any) -> Any:
    return math if isinstance(value, int | float) else _numpy()


def gathered(operand: Any) -> Any:
    """One traced array for a list, a tuple or an array of objects that has traced values in it."""
    if isinstance(operand, Blank):
        return operand.value
    if not isinstance(operand, list | tuple) and getattr(operand, "dtype", None) != "O":
        return operand
    if getattr(operand, "ndim", 1) == 0:
        return operand.item()
    items = [gathered(item) for item in operand]
    return _joined("stack", items) if any(isinstance(item, Traced) for item in items) else operand


def combined(result: Any, operands: Iterable[Any], pullbacks: Iterable[Pullback]) -> Any:
    """The result, traced if any operand is."""
    sources = [pair for pair in zip(operands, pullbacks, strict=True) if isinstance(pair[0], Traced)]
    return Traced(sources[0][0].tape, result, sources) if sources else result


def with_partials(function: Any, library: Any, partials: Iterable[Callable[..., Any]], *operands: Any) -> Any:
    result = function(*map(value_of, operands))
    values = [_kept(operand) for operand in operands]

    def pullback(partial: Callable[..., Any]) -> Pullback:
        return lambda g: g * partial(library, *values, result)

    return combined(result, operands, map(pullback, partials))


def _matmul_pullbacks(a: Any, b: Any) -> tuple[Pullback, Pullback]:
    left, right = a[None, :] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b

    def as_matrix(g: Any) -> Any:
        g = _numpy().asarray(g)
        g = g[..., None] if b.ndim == 1 else g
        return g[..., None, :] if a.ndim == 1 else g

    return (
        lambda g: unbroadcast(as_matrix(g) @ right.swapaxes(-1, -2), left).reshape(a.shape),
        lambda g: unbroadcast(left.swapaxes(-1, -2) @ as_matrix(g), right).reshape(b.shape),
    )


def _log_of_base(base: Any, exponent: Any) -> Any:
    """`0 ** x` is flat where it is 0."""
    nonzero = base + ((base == 0) & (exponent > 0))
    return _library_for(nonzero).log(nonzero)


def _binary(name: str, left: Any, right: Any, function: Any = None) -> Any:
    left, right = gathered(left), gathered(right)
    result = (function or getattr(operator, name))(value_of(left), value_of(right))
    a, b = _kept(left), _kept(right)
    a, b = (_numpy().asarray(each) if isinstance(each, list | tuple) else each for each in (a, b))
    pullbacks: dict[str, tuple[Pullback, Pullback]] = {
        "add": (lambda g: g, lambda g: g),
        "sub": (lambda g: g, lambda g: -g),
        "mul": (lambda g: g * b, lambda g: g * a),
        "truediv": (lambda g: g / b, lambda g: -g * result / b),
        "mod": (lambda g: g, lambda g: -g * (a // b)),
        "pow": (lambda g: g * b * a ** (b - (b != 0)), lambda g: g * result * _log_of_base(a, b)),
    }
    return combined(result, (left, right), _matmul_pullbacks(a, b) if name == "matmul" else pullbacks[name])


def applied(name: str, x: Traced) -> Any:
    """`name` is a key of DERIVATIVES."""
    library = _library_for(x.value)
    return with_partials(getattr(library, name), library, [DERIVATIVES[name]], x)


def _dot(a: Any, b: Any) -> Any:
    ranks = [_numpy().ndim(value_of(gathered(each))) for each in (a, b)]
    if max(ranks) > 2:
        raise TypeError("hasten.grad has no derivative for `dot` with more than two dimensions")
    return _binary("mul" if 0 in ranks else "matmul", a, b, _numpy().dot)


def _where(condition: Any, a: Any, b: Any) -> Any:
    where, chosen, a, b = _numpy().where, _kept(condition), gathered(a), gathered(b)
    pullbacks = (lambda g: where(chosen, g, 0.0), lambda g: where(chosen, 0.0, g))
    return combined(where(chosen, value_of(a), value_of(b))[()], (a, b), pullbacks)


def _joined(name: str, items: Iterable[Any], axis: int = 0) -> Any:
    numpy, parts = _numpy(), [gathered(item) for item in items]
    values = [value_of(part) for part in parts]
    result = getattr(numpy, name)(values, axis)
    pullbacks: list[Pullback] = []
    end = 0
    for value in values:
        start, end = end, end + (1 if name == "stack" else numpy.shape(value)[axis])
        key = start if name == "stack" else slice(start, end)
        pullbacks.append(operator.itemgetter((*[slice(None)] * (axis % result.ndim), key)))
    return combined(result, parts, pullbacks)


def _clip(a: Any, low: Any, high: Any) -> Any:
    raised = a if low is None else _numpy().maximum(a, low)
    return raised if high is None else _numpy().minimum(raised, high)


def _norm(x: Any, *, axis: Any = None, keepdims: bool = False) -> Any:
    is_whole = axis is None and not keepdims
    return _numpy().sqrt(_dot(x.ravel(), x.ravel()) if is_whole else (x * x).sum(axis, keepdims))


_ARRAY_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "dot": _dot,
    "where": _where,
    "clip": _clip,
    "norm": _norm,
    "diff": lambda a: a[..., 1:] - a[..., :-1],
    "stack": lambda items, axis=0: _joined("stack", items, axis),
    "concatenate": lambda items, axis=0: _joined("concatenate", items, axis),
    "outer": lambda a, b: _numpy().ravel(gathered(a))[:, None] * _numpy().ravel(gathered(b)),
    "reshape": lambda a, shape: a.reshape(shape),
    "transpose": lambda a, axes=None: a.transpose(axes),
}
_CANNOT_HOLD = "hasten.grad cannot give this array a derivative: make it with `numpy.zeros` in this function"
_METHODS = "sum mean max min var std cumsum ravel broadcast_to".split()
_FUNCTIONS_WITHOUT_DERIVATIVES = "argmax argmin any all zeros_like ones_like shape ndim size".split()


class Traced(Recorded):
    def __float__(self) -> float:
        raise TypeError("hasten.grad has no derivative for this function")

    def __int__(self) -> int:
        return int(self.value)

    def __round__(self, places: int | None = None) -> Any:
        return round(self.value, places)

    def __floordiv__(self, other: Any) -> Any:
        return self.value // value_of(other)

    def __rfloordiv__(self, other: Any) -> Any:
        return other // self.value

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, _binary("mod", self, other)

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self.value, _binary("mod", other, self)

    def __bool__(self) -> bool:
        return bool(self.value)

    def __neg__(self) -> Traced:
        return self.derived(-self.value, operator.neg)

    def __pos__(self) -> Traced:
        return self.derived(+self.value, operator.pos)

    def __abs__(self) -> Any:
        return applied("fabs", self)

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, key: Any) -> Traced:
        key = frozen(key)

        def pullback(g: Any) -> Any:
            whole = _numpy().zeros(self.shape)
            _numpy().add.at(whole, key, g)
            return whole

        return self.derived(self.value[key], pullback, operator.itemgetter(key))

    def __setitem__(self, key: Any, source: Any) -> None:
        self.assign(key, gathered(source))

    def __iter__(self) -> Iterator[Traced]:
        return map(self.__getitem__, range(len(self)))

    @property
    def shape(self) -> Any:
        return _numpy().shape(self.value)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> Traced:
        return self.transpose()

    def transpose(self, *axes: Any) -> Traced:
        order = axes[0] if len(axes) == 1 else axes or None
        inverse = None if order is None else _numpy().argsort([axis % self.ndim for axis in order])
        viewer = operator.methodcaller("transpose", order)
        return self.derived(viewer(self.value), lambda g: _numpy().transpose(g, inverse), viewer)

    def reshape(self, *shape: Any) -> Traced:
        viewer = operator.methodcaller("reshape", *shape)
        return self.derived(viewer(self.value), lambda g: _numpy().reshape(g, self.shape), viewer)

    def ravel(self) -> Traced:
        viewer = operator.methodcaller("ravel")
        return self.derived(viewer(self.value), lambda g: _numpy().reshape(g, self.shape), viewer)

    def flatten(self) -> Traced:
        return self.copy().ravel()

    dot, clip = _dot, _clip

    def copy(self) -> Traced:
        return self.derived(self.value.copy(), lambda g: g)

    def astype(self, dtype: Any) -> Any:
        result = self.value.astype(dtype)
        return self.derived(result, lambda g: g) if result.dtype.kind == "f" else result

    def argmax(self, axis: Any = None) -> Any:
        return self.value.argmax(axis)

    def argmin(self, axis: Any = None) -> Any:
        return self.value.argmin(axis)

    def broadcast_to(self, shape: Any) -> Traced:
        viewer = functools.partial(_numpy().broadcast_to, shape=shape)
        return self.derived(viewer(self.value), lambda g: g, viewer)

    def sum(self, axis: Any = None, keepdims: bool = False) -> Traced:
        numpy = _numpy()
        kept = numpy.sum(self.value, axis=axis, keepdims=True).shape
        return self.derived(
            numpy.sum(self.value, axis=axis, keepdims=keepdims),
            lambda g: numpy.broadcast_to(numpy.reshape(g, kept), self.shape),
        )

    def mean(self, axis: Any = None, keepdims: bool = False) -> Any:
        total = self.sum(axis, keepdims)
        return _binary("truediv", total, self.size // total.size)

    def var(self, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
        total = _numpy().square(_binary("sub", self, self.mean(axis, True))).sum(axis, keepdims)
        return total / max(self.size // total.size - ddof, 0)

    def std(self, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
        return _numpy().sqrt(self.var(axis, ddof=ddof, keepdims=keepdims))

    def cumsum(self, axis: int | None = None) -> Traced:
        if axis is None:
            return self.ravel().cumsum(0)
        flip = _numpy().flip
        return self.derived(self.value.cumsum(axis), lambda g: flip(flip(g, axis).cumsum(axis), axis))

    def _extreme(self, reduce: Any, axis: Any, keepdims: bool) -> Traced:
        """The elements that tie have equal shares."""
        kept = reduce(self.value, axis=axis, keepdims=True)
        ties = self.value == kept
        return self.derived(
            reduce(self.value, axis=axis, keepdims=keepdims),
            lambda g: _numpy().reshape(g, kept.shape) * ties / ties.sum(axis=axis, keepdims=True),
        )

    def max(self, axis: Any = None, keepdims: bool = False) -> Traced:
        return self._extreme(_numpy().max, axis, keepdims)

    def min(self, axis: Any = None, keepdims: bool = False) -> Traced:
        return self._extreme(_numpy().min, axis, keepdims)

    def __array_ufunc__(self, ufunc: Any, method: str, *given: Any, **options: Any) -> Any:
        name = {"absolute": "fabs"}.get(ufunc.__name__, ufunc.__name__.replace("arc", "a"))
        if any(isinstance(each, _numpy().ndarray) for each in options.get("out", ())):
            raise TypeError(_CANNOT_HOLD)
        if method != "__call__" or options:
            return NotImplemented
        if name in _OPERATORS_OF_UFUNCS:
            return _binary(_OPERATORS_OF_UFUNCS[name], *given)
        if name in UFUNCS_WITHOUT_DERIVATIVES:
            return ufunc(*map(value_of, given))
        partials = (DERIVATIVES[name],) if name in DERIVATIVES else PARTIALS_OF_UFUNCS.get(name)
        partials = PARTIALS[name] if name == "atan2" else partials
        return with_partials(ufunc, _numpy(), partials, *map(gathered, given)) if partials else NotImplemented

    def __array_function__(self, function: Any, _types: Any, arguments: Any, options: Any) -> Any:
        name = {"amax": "max", "amin": "min"}.get(function.__name__, function.__name__)
        if name in _ARRAY_FUNCTIONS:
            return _ARRAY_FUNCTIONS[name](*arguments, **options)
        if name in _FUNCTIONS_WITHOUT_DERIVATIVES:
            return function(*map(value_of, arguments), **options)
        if name not in _METHODS or arguments[0] is not self:
            return NotImplemented
        return getattr(self, name)(*arguments[1:], **options)


def _define_operator(name: str) -> None:
    def in_place(self: Traced, other: Any) -> Any:
        result = _binary(name, self, other)
        if not getattr(self.value, "ndim", 0):
            return result
        self[...] = result
        return self

    setattr(Traced, f"__i{name}__", in_place)
    setattr(Traced, f"__{name}__", lambda self, other: _binary(name, self, other))
    setattr(Traced, f"__r{name}__", lambda self, other: _binary(name, other, self))


def _define_comparison(name: str) -> None:
    setattr(Traced, f"__{name}__", lambda self, other: getattr(operator, name)(self.value, value_of(other)))


for _name in _OPERATORS_OF_UFUNCS.values():
    _define_operator(_name)
for _name in "lt", "le", "gt", "ge", "eq", "ne":
    _define_comparison(_name)


def _define_ufunc_method(name: str) -> None:
    """For an array of objects, such as `numpy.array` makes of traced numbers, a ufunc calls their method."""
    setattr(Traced, name, lambda self: getattr(_numpy(), name)(self))


for _name in DERIVATIVES:
    _define_ufunc_method("arc" + _name[1:] if _name.startswith("a") else _name)
