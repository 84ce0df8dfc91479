"""Coroutines on sockets, over `asyncio`. A socket is an int, and a failure is the negated `errno`."""

from __future__ import annotations

import errno
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, TypeVar

from .memory import Pointer, as_pointer, never_compiled

# Both are slow to import, and `from hasten import *` imports this module.
if TYPE_CHECKING:
    import asyncio
    import socket

T = TypeVar("T")
compiled = never_compiled

_sockets: dict[int, socket.socket] = {}


class NativeGuardFailed(RuntimeError):
    """For programs that catch it. Nothing raises it: Hasten's code goes on when a guard fails."""


def _loop() -> asyncio.AbstractEventLoop:
    import asyncio

    return asyncio.get_running_loop()


def _code(error: OSError) -> int:
    return -(error.errno if error.errno and error.errno > 0 else errno.EINVAL)


def _kept(opened: socket.socket) -> int:
    opened.setblocking(False)
    _sockets[opened.fileno()] = opened
    return opened.fileno()


def _socket(fd: int) -> socket.socket:
    if fd not in _sockets:
        raise OSError(errno.EBADF, "no such socket")
    return _sockets[fd]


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


async def sleep(seconds: float) -> None:
    import asyncio

    await asyncio.sleep(seconds)


async def accept(fd: int) -> int:
    try:
        return _kept((await _loop().sock_accept(_socket(fd)))[0])
    except OSError as error:
        return _code(error)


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
    try:
        return await _loop().sock_recv_into(_socket(fd), as_pointer(buffer).view(count, writes=True))
    except OSError as error:
        return _code(error)


async def write(fd: int, buffer: Pointer, count: int) -> int:
    try:
        await _loop().sock_sendall(_socket(fd), as_pointer(buffer).view(count))
    except OSError as error:
        return _code(error)
    return count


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

    return asyncio.run(_awaited(awaitable))
