"""The C functions of profiles and sanitizers, which runtime/instruments.h documents."""

from .primitives import runtime
from .runtime import I64, Object


@runtime("hasten_count_event")
def count_event(name: str) -> None: ...


@runtime("hasten_count_argument")
def count_argument(name: str, value: Object) -> None: ...


@runtime("hasten_is_outside")
def is_outside_bounds(index: I64, size: I64) -> bool: ...


@runtime("hasten_is_wrong_result", "fails")
def is_wrong_result(operator: I64, a: int, b: int, result: int) -> bool: ...


@runtime("hasten_sanitizer_check", "fails")
def sanitizer_check(is_wrong: bool, message: str) -> None: ...
