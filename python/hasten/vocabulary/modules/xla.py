"""Functions for XLA. Hasten has no such backend, so there is no device, and each runs as it is written."""

from typing import TypeVar

from ..directives import _Decorator

T = TypeVar("T")

jit = compile = _Decorator("xla.jit")


def devices() -> list[object]:
    return []


def default_device() -> None:
    return None


def device_put(value: T) -> T:
    return value
