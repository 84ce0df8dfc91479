"""Functions for XLA. Without jaxlib, or without the rest of Hasten, each runs as it is written."""

from __future__ import annotations

import functools
import importlib.util
from types import FunctionType
from typing import Any, TypeVar, cast

from ..directives import Directive, _Decorator

__all__ = ["compile", "compiled", "default_device", "device_put", "devices", "jit"]

T = TypeVar("T")

# The flags of a generator's, a coroutine's and an async generator's code.
_SUSPENDS = 0x20 | 0x80 | 0x200


@functools.cache
def _is_available() -> bool:
    try:
        return __name__.startswith("hasten.") and all(
            map(importlib.util.find_spec, ("hasten._xla", "jaxlib"))
        )
    except (ImportError, ValueError):
        return False


def _device() -> Any:
    if not _is_available():
        return None
    from hasten._extracted import is_enabled
    from hasten._xla.pjrt import device

    return device() if is_enabled() else None


class _Calls:
    """What the stand-in for one function keeps. Nothing is loaded before the first call."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.ran_on_xla = False

    @functools.cached_property
    def programs(self) -> Any:
        from hasten._xla.functions import Programs

        return Programs(self.function)


def _standing_in(function: FunctionType) -> Any:
    calls = _Calls(function)

    @functools.wraps(function)
    def through_xla(*arguments: object, **keywords: object) -> object:
        result = calls.programs.call(arguments, keywords)
        calls.ran_on_xla = result is not NotImplemented
        return function(*arguments, **keywords) if result is NotImplemented else result

    vars(through_xla)["__hasten_xla__"] = calls
    return through_xla


class _Marking(Directive):
    __slots__ = ()

    def __call__(self, target: T) -> T:
        super().__call__(target)
        if (
            not isinstance(target, FunctionType)
            or target.__code__.co_flags & _SUSPENDS
            or not _is_available()
        ):
            return target
        return cast("T", _standing_in(target))


class _Jit(_Decorator):
    def _directive(self, options: Any) -> Directive:
        return _Marking(self._name, super()._directive(options).options)


jit = compile = _Jit("xla.jit")


def compiled(function: object) -> bool:
    """True if XLA gave the result of the function's last call."""
    return bool(getattr(getattr(function, "__hasten_xla__", None), "ran_on_xla", False))


def devices() -> list[object]:
    device = _device()
    return [] if device is None else list(device.client.local_devices())


def default_device() -> object | None:
    device = _device()
    return None if device is None else device.first


def device_put(value: T) -> T:
    """For an array of numbers, a copy that calls need not copy again. Anything else is itself."""
    is_array = type(value).__module__ == "numpy" and type(value).__name__ == "ndarray"
    device = _device() if is_array and cast("Any", value).dtype.kind in "biuf" else None
    return value if device is None else cast("T", device.put(value))
