"""Threads, and the mutexes, conditions and barriers that live in zeroed int slots."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from .memory import Pointer, load, offset, store, wrapped

__all__ = ["barrier", "join", "lock", "notify", "spawn", "thread_id", "unlock", "wait"]

# Whoever changes a slot holds this, and wakes the others to look again.
_changes = threading.Condition()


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


def _publish(slot: Pointer, value: int) -> None:
    store(slot, wrapped(slot.code, value))
    _changes.notify_all()


def _await_change(slot: Pointer, old: int) -> None:
    _changes.wait_for(lambda: load(slot) != old)


def lock(mutex: Pointer) -> None:
    with _changes:
        _await_change(mutex, 1)
        store(mutex, 1)


def unlock(mutex: Pointer) -> None:
    with _changes:
        _publish(mutex, 0)


def wait(condition: Pointer, mutex: Pointer) -> None:
    """Lets go of the mutex until the next `notify`."""
    with _changes:
        unlock(mutex)
        _await_change(condition, load(condition))
        lock(mutex)


def notify(condition: Pointer) -> None:
    """Wakes every waiter."""
    with _changes:
        _publish(condition, load(condition) + 1)


def barrier(slots: Pointer, parties: int) -> None:
    """The first slot counts arrivals, and the second counts rounds."""
    rounds = offset(slots, 1)
    with _changes:
        current, arrived = load(rounds), load(slots) + 1
        store(slots, arrived if arrived < parties else 0)
        if arrived < parties:
            _await_change(rounds, current)
        else:
            _publish(rounds, current + 1)
