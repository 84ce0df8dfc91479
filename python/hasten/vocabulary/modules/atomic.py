"""Atomic operations through pointers. Every order is as strong as `seq_cst`."""

from __future__ import annotations

import operator
import struct
import sys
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


def _swap(view: memoryview, old: bytes, new: bytes) -> bool:
    """Compiled code takes no lock, so wherever there can be any, the processor has to do this."""
    for holder in sys.modules.get("hasten._driver"), *sys.meta_path:
        if swap := getattr(holder, "swap_bytes", None):
            return bool(swap(view, old, new))
    view[:] = new
    return True


def _update(pointer: Pointer, change: Callable[[Any], Any], order: str) -> Any:
    """Gives the old value. `change` gives the bytes of the new one, or None to leave it."""
    with _locked(order):
        while True:
            before = bytes(memory.as_pointer(pointer).view(struct.calcsize(pointer.code)))
            old = struct.unpack(pointer.code, before)[0]
            after = change(old)
            if after is None or _swap(pointer.view(len(before), writes=True), before, after):
                return old


def store(pointer: Pointer, value: Any, order: str = "seq_cst") -> None:
    _update(pointer, lambda _old: memory.packed(pointer.code, value), order)


def _fetcher(combine: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def fetch(pointer: Pointer, value: Any, order: str = "seq_cst") -> Any:
        """Gives the old value. Ints wrap."""
        return _update(
            pointer, lambda old: struct.pack(pointer.code, wrapped(pointer.code, combine(old, value))), order
        )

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
    found = _update(
        pointer, lambda old: memory.packed(pointer.code, desired) if old == expected else None, order
    )
    return found, bool(found == expected)


def fence(order: str = "seq_cst") -> None:
    with _locked(order):
        pass
