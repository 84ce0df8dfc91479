"""The sockets of `hasten.aio`. With CPython, its twin owns them and does the waiting."""

from typing import Any

from ..constants import LONGEST
from ..coroutines import await_value, is_awaited
from ..ndarrays.primitives import dtype_of, item_size, wrapping_add
from ..primitives import (
    boxed,
    confine,
    expect,
    fallback,
    fields,
    is_a,
    is_standalone,
    model,
    rarely,
    require,
    runtime,
    unreachable,
    value_record,
    vocabulary_member,
)
from ..runtime import I64, Object
from .foreign import keep_alive
from .pointers import address_of_element, is_pointer

# Linux's, on every processor.
BAD_DESCRIPTOR = -9
WOULD_BLOCK = -11
LARGEST_INT = 2**31 - 1


@runtime("hasten_socket_receive")
def socket_receive(socket: I64, address: I64, size: I64) -> I64: ...


@runtime("hasten_socket_send")
def socket_send(socket: I64, address: I64, size: I64) -> I64: ...


@runtime("hasten_socket_listen")
def socket_listen(host: Object, port: I64, backlog: I64) -> I64: ...


@runtime("hasten_socket_connect")
def socket_connect(host: Object, port: I64) -> I64: ...


@runtime("hasten_socket_accept")
def socket_accept(socket: I64) -> I64: ...


@runtime("hasten_socket_port")
def socket_port(socket: I64) -> I64: ...


@runtime("hasten_socket_outcome")
def socket_outcome(socket: I64) -> I64: ...


@runtime("hasten_socket_is_open")
def socket_is_open(socket: I64) -> bool: ...


@runtime("hasten_socket_close")
def socket_close(socket: I64) -> None: ...


@runtime("hasten_wait_for_socket", "fails", "native")
def wait_for_socket(socket: I64, writes: bool) -> bool: ...


@runtime("hasten_is_key")
def is_int_key(table: Object, key: I64) -> bool: ...


def is_open_socket(socket: int) -> bool:
    if rarely(socket < 0) or rarely(socket > LARGEST_INT):
        return False
    return (
        socket_is_open(socket) if is_standalone() else is_int_key(vocabulary_member("aio._sockets"), socket)
    )


def await_socket(socket: int, writes: bool) -> bool:
    """False if it has been closed meanwhile."""
    if is_standalone():
        return wait_for_socket(socket, writes)
    sockets = boxed(vocabulary_member("aio._sockets"))
    before = sockets.get(socket)
    await_value(vocabulary_member("aio._change_in")(socket, writes))
    return sockets.get(socket) is before


def fits_transfer(pointer: Any, count: int, writes: bool) -> bool:
    _, _, _, size, index, is_mutable = fields(pointer)
    return bool(
        (is_mutable or not writes)
        and index >= 0
        and 0 <= count <= size - index * item_size(dtype_of(pointer))
    )


@model("hasten.aio.read", "hasten.aio.write")
def start_transfer(form: str, socket: Any, pointer: Any, count: Any, /) -> Any:
    if not is_standalone() and not is_awaited():
        return fallback()
    socket, count = expect(socket, "int"), expect(count, "int")
    if not is_a(socket, "int") or not is_pointer(pointer) or not is_a(count, "int"):
        return fallback()
    return value_record("transfer", form == "aio.read", socket, pointer, count)


@model("transfer.__copy__")
def transfer_to_object(transfer: Any, _deep: bool) -> Any:
    reads, socket, pointer, count = fields(transfer)
    return boxed(vocabulary_member("aio.read") if reads else vocabulary_member("aio.write"))(
        socket, pointer, count
    )


@model("transfer.__await__")
def await_transfer(transfer: Any) -> int:
    reads, socket, pointer, count = fields(transfer)
    if rarely(not is_open_socket(socket)):
        return BAD_DESCRIPTOR
    if is_standalone():
        require(fields(pointer)[5] or not reads, "TypeError", "a const_ptr cannot be written through")
        require(fits_transfer(pointer, count, reads), "IndexError", "the pointer is outside its memory")
    elif rarely(not fits_transfer(pointer, count, reads)):
        # The twin raises what is wrong.
        await_value(transfer_to_object(transfer, False))
        unreachable()
    socket, count = confine(socket, 0, LARGEST_INT), confine(count, 0, LONGEST)
    address, done = address_of_element(pointer, fields(pointer)[4]), 0
    while True:
        if reads:
            moved = socket_receive(socket, address, count)
        else:
            moved = socket_send(socket, wrapping_add(address, done), confine(count - done, 0, LONGEST))
        keep_alive(fields(pointer)[1])
        # Waiting is common, but then the time goes elsewhere.
        if rarely(moved == WOULD_BLOCK):
            if not await_socket(socket, not reads):
                return BAD_DESCRIPTOR
        elif reads or moved < 0:
            return moved
        else:
            done = confine(done + moved, 0, LONGEST)
            if done == count:
                return count


@model("standalone.hasten.aio.listen")
def listen_on(_form: str, host: Any, port: Any, backlog: Any = 16) -> Any:
    if not is_a(host, "str char") or not is_a(port, "int") or not is_a(backlog, "int"):
        return fallback()
    require(0 <= port <= 65535, "OverflowError", "bind(): port must be 0-65535.")
    return socket_listen(host, confine(port, 0, 65535), min(max(backlog, 0), LARGEST_INT))


@model("standalone.hasten.aio.port")
def port_of(_form: str, fd: Any) -> Any:
    if not is_a(fd, "int"):
        return fallback()
    return socket_port(confine(fd, 0, LARGEST_INT)) if is_open_socket(fd) else BAD_DESCRIPTOR


@model("standalone.hasten.aio.close")
def close_socket(_form: str, fd: Any) -> None:
    if not is_a(fd, "int"):
        fallback()
    elif is_open_socket(fd):
        socket_close(confine(fd, 0, LARGEST_INT))


@model("standalone.hasten.aio.accept")
def start_accepting(_form: str, fd: Any) -> Any:
    return value_record("accepting", fd) if is_a(fd, "int") else fallback()


@model("accepting.__await__")
def await_accepting(accepting: Any) -> int:
    (listener,) = fields(accepting)
    is_open = is_open_socket(listener)
    while is_open:
        accepted = socket_accept(confine(listener, 0, LARGEST_INT))
        if accepted != WOULD_BLOCK:
            return accepted
        is_open = await_socket(confine(listener, 0, LARGEST_INT), False)
    return BAD_DESCRIPTOR


@model("standalone.hasten.aio.connect")
def start_connecting(_form: str, host: Any, port: Any) -> Any:
    return (
        value_record("connecting", host, port) if is_a(host, "str char") and is_a(port, "int") else fallback()
    )


@model("connecting.__await__")
def await_connecting(connecting: Any) -> int:
    host, port = fields(connecting)
    require(0 <= port <= 65535, "OverflowError", "connect(): port must be 0-65535.")
    socket = socket_connect(host, confine(port, 0, 65535))
    if socket < 0:
        return socket
    if not wait_for_socket(socket, True):
        return BAD_DESCRIPTOR
    outcome = socket_outcome(socket)
    if outcome == 0:
        return socket
    socket_close(socket)
    return outcome
