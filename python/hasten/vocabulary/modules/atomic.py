"""Atomic operations through pointers. One lock covers them all, so every order is as strong as `seq_cst`."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable
from typing import Any

from . import memory
from .memory import Pointer, wrapped

__all__ = [
    "ORDERS", "compare_exchange", "exchange", "fence", "fetch_add", "fetch_and", "fetch_or", "fetch_sub",
    "fetch_xor", "load", "store",
]  # fmt: skip

ORDERS = ("relaxed", "acquire", "release", "acq_rel", "seq_cst")

_lock = threading.RLock()


def _locked(order: str) -> Any:
    if order not in ORDERS:
        raise ValueError(f"the order must be one of {', '.join(ORDERS)}, not {order!r}")
    return _lock


def load(pointer: Pointer, order: str = "seq_cst") -> Any:
    with _locked(order):
        return memory.load(pointer)


def store(pointer: Pointer, value: Any, order: str = "seq_cst") -> None:
    with _locked(order):
        memory.store(pointer, value)


def _fetcher(combine: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def fetch(pointer: Pointer, value: Any, order: str = "seq_cst") -> Any:
        """Gives the old value. Ints wrap."""
        with _locked(order):
            old = memory.load(pointer)
            memory.store(pointer, wrapped(pointer.code, combine(old, value)))
            return old

    return fetch


exchange = _fetcher(lambda _old, new: new)
fetch_add = _fetcher(operator.add)
fetch_sub = _fetcher(operator.sub)
fetch_and = _fetcher(operator.and_)
fetch_or = _fetcher(operator.or_)
fetch_xor = _fetcher(operator.xor)


def compare_exchange(
    pointer: Pointer, expected: Any, desired: Any, order: str = "seq_cst"
) -> tuple[Any, bool]:
    """Gives what it found, and whether it replaced that."""
    with _locked(order):
        found = memory.load(pointer)
        if found == expected:
            memory.store(pointer, desired)
        return found, bool(found == expected)


def fence(order: str = "seq_cst") -> None:
    with _locked(order):
        pass
