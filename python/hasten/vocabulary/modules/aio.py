"""Coroutines on sockets, over `asyncio`. A socket is an int, and a failure is the negated `errno`."""

from __future__ import annotations

import errno
import select
import sys
import weakref
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, TypeVar

from .memory import Pointer, as_pointer
from .memory import compiled as compiled

# Both are slow to import, and `from hasten import *` imports this module.
if TYPE_CHECKING:
    import asyncio
    import socket

T = TypeVar("T")

# Compiled code uses this and `_change_in`.
_sockets: dict[int, socket.socket] = {}


class NativeGuardFailed(RuntimeError):
    """For programs that catch it. Nothing raises it: Hasten's code goes on when a guard fails."""


def _loop() -> asyncio.AbstractEventLoop:
    loop: asyncio.AbstractEventLoop = (sys.modules.get("asyncio") or __import__("asyncio")).get_running_loop()
    return loop


class _Watcher:
    """One epoll for a loop's sockets. The loop's own would be told of each wait and of its end."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.poller = select.epoll()
        # By socket: the futures of its readers, and of its writers.
        self.waiting: dict[int, tuple[list[asyncio.Future[None]], list[asyncio.Future[None]]]] = {}
        loop.add_reader(self.poller.fileno(), self._poll)

    def _poll(self) -> None:
        for fd, events in self.poller.poll(0):
            readers, writers = self.waiting.get(fd) or ([], [])
            if readers and events != select.EPOLLOUT:
                _wake(readers)
            if writers and events != select.EPOLLIN:
                _wake(writers)


_watchers: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, _Watcher] = weakref.WeakKeyDictionary()


def _wake(futures: list[asyncio.Future[None]]) -> None:
    for future in futures:
        if not future.done():
            future.set_result(None)
    futures.clear()


def _change_in(fd: int, writes: bool) -> asyncio.Future[None]:
    """For an operation that has just said that it would block."""
    loop = _loop()
    watcher = _watchers.get(loop) or _watchers.setdefault(loop, _Watcher(loop))
    if fd not in watcher.waiting:
        watcher.poller.register(fd, select.EPOLLIN | select.EPOLLOUT | select.EPOLLET)
        watcher.waiting[fd] = [], []
    futures = watcher.waiting[fd][writes]
    if futures:
        futures[:] = [each for each in futures if not each.cancelled()]
    futures.append(loop.create_future())
    return futures[-1]


def _code(error: OSError) -> int:
    return -(error.errno if error.errno and error.errno > 0 else errno.EINVAL)


def _kept(opened: socket.socket) -> int:
    opened.setblocking(False)
    _sockets[opened.fileno()] = opened
    return opened.fileno()


def listen(host: str, port: int, backlog: int = 16) -> int:
    import socket

    try:
        return _kept(socket.create_server((host, port), backlog=backlog))
    except OSError as error:
        return _code(error)


def port(fd: int) -> int:
    return int(_sockets[fd].getsockname()[1]) if fd in _sockets else -errno.EBADF


def close(fd: int) -> None:
    if fd in _sockets:
        _sockets.pop(fd).close()
        for loop, watcher in list(_watchers.items()):
            for futures in watcher.waiting.pop(fd, ()):
                if not loop.is_closed():
                    _wake(futures)


async def sleep(seconds: float) -> None:
    import asyncio

    await asyncio.sleep(seconds)


async def accept(fd: int) -> int:
    opened = _sockets.get(fd)
    while opened:
        try:
            return _kept(opened.accept()[0])
        except BlockingIOError:
            pass
        except OSError as error:
            return _code(error)
        await _change_in(fd, False)
    return -errno.EBADF


async def connect(host: str, port: int) -> int:
    import socket

    fd = _kept(socket.socket())
    try:
        await _loop().sock_connect(_sockets[fd], (host, port))
    except BaseException as error:
        close(fd)
        if isinstance(error, OSError):
            return _code(error)
        raise
    return fd


async def read(fd: int, buffer: Pointer, count: int) -> int:
    """At most `count` bytes. 0 once the peer has closed."""
    opened = _sockets.get(fd)
    while opened:
        try:
            return opened.recv_into(as_pointer(buffer).view(count, writes=True))
        except BlockingIOError:
            pass
        except OSError as error:
            return _code(error)
        await _change_in(fd, False)
    return -errno.EBADF


async def write(fd: int, buffer: Pointer, count: int) -> int:
    opened, done = _sockets.get(fd), 0
    while opened:
        try:
            done += opened.send(as_pointer(buffer).view(count)[done:])
            if done == count:
                return count
            continue
        except BlockingIOError:
            pass
        except OSError as error:
            return _code(error)
        await _change_in(fd, True)
    return -errno.EBADF


async def _awaited(awaitable: Awaitable[T]) -> T:
    return await awaitable


def spawn(awaitable: Awaitable[T]) -> asyncio.Task[T]:
    task = _loop().create_task(_awaited(awaitable))
    # The loop holds its tasks only weakly.
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)
    return task


_tasks: set[Any] = set()


def run(awaitable: Awaitable[T]) -> T:
    import asyncio

    try:
        return asyncio.run(_awaited(awaitable))
    finally:
        # A cancelled future would keep its loop here.
        for loop in [each for each in _watchers if each.is_closed()]:
            _watchers.pop(loop).poller.close()
