"""Decorators that tell the compiler something. Each notes itself on its target, and returns the target."""

from __future__ import annotations

# `typing` takes longer to import than Hasten takes to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, TypeVar, overload

    T = TypeVar("T")

_ATTRIBUTE = "__hasten_directives__"
_POINTER_NAMES = "Pointer alignof cast compiled const_ptr load offset ptr sizeof stack_alloc store"


class Directive:
    """One use of a directive: `native(require=True)` has the name "native" and one option."""

    __slots__ = ("name", "options")

    def __init__(self, name: str, options: Mapping[str, object]) -> None:
        self.name = name
        self.options = dict(options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Directive):
            return NotImplemented
        return self.name == other.name and self.options == other.options

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        options = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        return f"hasten.{self.name}({options})" if options else f"hasten.{self.name}"

    def __call__(self, target: T) -> T:
        holder = _holder(target)
        if not callable(holder) or not hasattr(holder, "__dict__"):
            raise TypeError(f"{self!r} decorates a function or a class, not {type(target).__name__}")
        setattr(holder, _ATTRIBUTE, (self, *directives_of(holder)))
        return target


def _holder(target: object) -> object:
    if isinstance(target, property):
        return target.fget
    return getattr(target, "__func__", target)


def directives_of(target: object) -> tuple[Directive, ...]:
    """The directives on a function or class, as written. A class does not inherit its bases'."""
    found: tuple[Directive, ...] = getattr(_holder(target), "__dict__", {}).get(_ATTRIBUTE, ())
    return found


class _Decorator:
    """A directive that is used bare, or called with keywords of the given types."""

    def __init__(self, name: str, /, **accepted: type) -> None:
        self._name = name
        self._accepted = accepted

    def __repr__(self) -> str:
        return f"hasten.{self._name}"

    if TYPE_CHECKING:

        @overload
        def __call__(self, target: T, /, **options: object) -> T: ...
        @overload
        def __call__(self, /, **options: object) -> Callable[[T], T]: ...
        def __call__(self, target: Any = ..., /, **options: object) -> Any: ...

    else:

        def __call__(self, target=..., /, **options):
            directive = self._directive(options)
            return directive if target is ... else directive(target)

    def _directive(self, options: Mapping[str, object]) -> Directive:
        for key, value in options.items():
            if key not in self._accepted:
                raise TypeError(f"{self!r} has no option {key!r}")
            if value is not None and not isinstance(value, self._accepted[key]):
                wanted = self._accepted[key].__name__
                raise TypeError(f"{key!r} of {self!r} must be {wanted}, not {type(value).__name__}")
        return Directive(self._name, options)


class _Boundary(Directive):
    """What `dynamic()` gives: a decorator that can also head a `with`."""

    __slots__ = ()

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_exception: object) -> None:
        return None


class _Dynamic(_Decorator):
    def __enter__(self) -> None:
        return None

    def __exit__(self, *_exception: object) -> None:
        return None

    def _directive(self, options: Mapping[str, object]) -> Directive:
        return _Boundary(self._name, super()._directive(options).options)


class _Native(_Decorator):
    """It also has the members of a module: pointers, and `extern`."""

    __all__ = ("export", "extern", *_POINTER_NAMES.split())

    export = _Decorator("native.export", name=str)

    def __getattr__(self, name: str) -> Any:
        if name == "extern":
            from .modules.ffi import extern

            return extern
        if name not in _POINTER_NAMES.split():
            raise AttributeError(f"hasten.native has no attribute {name!r}")
        from .modules import memory

        return getattr(memory, name)


class _Parallel(_Decorator):
    __all__ = ("range",)

    # The compiler knows a loop over it by the name.
    range = range


def opt(level: int) -> Callable[[T], T]:
    """Sets the function's optimization level, whatever `-O` says."""
    if type(level) is not int or not 0 <= level <= 3:
        raise ValueError(f"the level of hasten.opt must be 0, 1, 2 or 3, not {level!r}")
    return Directive("opt", {"level": level})


pure = _Decorator("pure")
native = _Native("native", require=bool)
jit = _Decorator("jit", threshold=int, max_specializations=int)
specialize = _Decorator("specialize")
parallel = _Parallel("parallel", require=bool)
inline = _Decorator("inline")
noinline = _Decorator("noinline")
fastmath = _Decorator("fastmath")
dynamic = _Dynamic("dynamic")
jax = _Decorator("jax")
reflective = _Decorator("reflective")
