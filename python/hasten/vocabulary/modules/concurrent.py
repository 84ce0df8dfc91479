"""Threads, and the mutexes, conditions and barriers that live in zeroed int slots.

prelude/vocabulary/atomics.py has their compiled twins, which other threads may be using on the same slots.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any

from . import atomic
from .memory import Pointer, offset

__all__ = ["barrier", "join", "lock", "notify", "spawn", "thread_id", "unlock", "wait"]


class Thread(threading.Thread):
    def __init__(self, function: Callable[..., object], arguments: tuple[Any, ...]) -> None:
        super().__init__()
        self._call: Callable[[], object] = lambda: function(*arguments)
        self.error: BaseException | None = None

    def run(self) -> None:
        try:
            self._call()
        except BaseException as error:
            self.error = error


def spawn(function: Callable[..., object], *arguments: Any) -> Thread:
    thread = Thread(function, arguments)
    thread.start()
    return thread


def join(handle: Thread) -> None:
    """Raises what the thread raised."""
    handle.join()
    if handle.error is not None:
        raise handle.error


def thread_id() -> int:
    return threading.get_ident()


def _await_change(slot: Pointer, old: int) -> None:
    pause = 0.0
    while atomic.load(slot) == old:
        time.sleep(pause)
        pause = min(pause + 1e-5, 1e-3)


def lock(mutex: Pointer) -> None:
    while atomic.exchange(mutex, 1) == 1:
        _await_change(mutex, 1)


def unlock(mutex: Pointer) -> None:
    atomic.store(mutex, 0)


def wait(condition: Pointer, mutex: Pointer) -> None:
    """Lets go of the mutex until the next `notify`."""
    seen = atomic.load(condition)
    unlock(mutex)
    _await_change(condition, seen)
    lock(mutex)


def notify(condition: Pointer) -> None:
    """Wakes every waiter."""
    atomic.fetch_add(condition, 1)


def barrier(slots: Pointer, parties: int) -> None:
    """The first slot counts arrivals, and the second counts rounds."""
    rounds = offset(slots, 1)
    current = atomic.load(rounds)
    if atomic.fetch_add(slots, 1) + 1 < parties:
        _await_change(rounds, current)
    else:
        atomic.store(slots, 0)
        notify(rounds)
