"""Runs one compiled kernel, and answers its calls."""

import signal
import struct
from collections.abc import Callable, Mapping
from typing import Any

from hasten import _driver
from hasten.kernel._crossing import Frame, Record, exception_of, read_frame, record_of, with_frames
from hasten.kernel._errors import DeviceError
from hasten.kernel._externs import math_function
from hasten.kernel._link import ToDevice, ToHost
from hasten.kernel._simulator import Simulator
from hasten.kernel._wire import Reader, Shape, encode_as, parse_call
from hasten.kernel._writeback import Writeback


class Run:
    """`compiled` is what the driver gave."""

    def __init__(self, simulator: Simulator, compiled: Mapping[str, Any]) -> None:
        self.result: Any = None
        self.exception: BaseException | None = None
        self._simulator = simulator
        self._compiled = compiled
        self._frames: list[Frame] = []
        self._sent_exceptions: dict[Record, Exception] = {}
        self._places = Writeback(compiled["writeback"])
        self._writeback: tuple[tuple[Shape, ...], list[Any]] | None = None

    def finish(self) -> int:
        """Gives what `__modinit__` returned, and leaves the kernel's result or exception."""
        handlers: dict[int, Callable[[Reader], None]] = {
            ToHost.RESOLVE: self._resolve,
            ToHost.EXTERN: self._call_extern,
            ToHost.MATH: self._call_math,
            ToHost.RPC: self._call_service,
            ToHost.FRAME: lambda reader: self._frames.append(read_frame(reader)),
            ToHost.RAISED: self._note_exception,
            ToHost.FAULT: self._raise_fault,
            ToHost.ERROR: self._raise_error,
        }
        with self._simulator.running(self._compiled["image"]):
            kind, content = self._simulator.receive()
            while kind != ToHost.FINISHED:
                handlers[kind](Reader(content, typed=kind == ToHost.RPC))
                kind, content = self._simulator.receive()
        if self._writeback and not self.exception:
            shapes, values = self._writeback
            if self._compiled["has_result"]:
                shapes, self.result = shapes[1:], values.pop(0)
            self._places.apply(shapes, values)
        return int.from_bytes(content, "little", signed=True)

    def _resolve(self, reader: Reader) -> None:
        found = self._simulator.externs.get(reader.text())
        self._simulator.send(ToDevice.VALUE, bytes([found.is_awaited]) + found.tag if found else b"")

    def _call_extern(self, reader: Reader) -> None:
        name = reader.text()
        tag, function, is_awaited = self._simulator.externs[name]
        shapes, result = parse_call(tag)
        arguments = list(map(reader.value, shapes))
        if is_awaited:
            self._answer(name, function, arguments, result)
        else:
            function(*arguments)

    def _call_math(self, reader: Reader) -> None:
        name, (count,) = reader.text(), reader.unpack("B")
        result = math_function(name, count)(*reader.unpack(f"{count}d"))
        self._simulator.send(ToDevice.VALUE, struct.pack("<d", result))

    def _call_service(self, reader: Reader) -> None:
        service, is_async = reader.unpack("i?")
        shapes, result = parse_call(reader.sized())
        objects = self._compiled["objects"]
        arguments = [objects[reader.value(x)] if x.letter == "O" else reader.value(x) for x in shapes]
        if service == 0:
            self._writeback = shapes, arguments
            return
        function = self._compiled["services"][service]
        if is_async:
            function(*arguments)
        else:
            self._answer(function.__qualname__, function, arguments, result)

    def _answer(self, name: str, function: Callable[..., Any], arguments: list[Any], shape: Shape) -> None:
        try:
            result = function(*arguments)
            try:
                answer = ToDevice.VALUE, b"" if shape.letter == "n" else encode_as(shape, result)
            except (TypeError, ValueError) as error:
                raise type(error)(f"the result of {name}: {error}") from None
        except Exception as error:
            record = record_of(error, self._compiled["exceptions"])
            assert error.__traceback__
            self._sent_exceptions[record] = error.with_traceback(error.__traceback__.tb_next)
            answer = ToDevice.RAISE, record.encode()
        self._simulator.send(*answer)

    def _note_exception(self, reader: Reader) -> None:
        record = Record.read(reader)
        if record in self._sent_exceptions:
            error: BaseException = self._sent_exceptions[record]
            frames = [frame for frame in self._frames if frame != record.origin]
        else:
            error = exception_of(record, self._compiled["exceptions"])
            frames = self._frames or [record.origin]
        self.exception = with_frames(error, [frame for frame in frames if frame.file])

    def _raise_fault(self, reader: Reader) -> None:
        number, offset = reader.unpack("Iq")
        lines = _driver.symbolize_kernel(self._compiled["image"], offset) if offset >= 0 else []
        place = f" at {lines[0][0]}:{lines[0][1]}" if lines else ""
        address = f" (address {offset:#x})" if offset >= 0 else " in the firmware"
        error = DeviceError(f"the kernel crashed{place}{address}: {signal.strsignal(number)}")
        raise with_frames(error, [Frame(*line) for line in lines])

    def _raise_error(self, reader: Reader) -> None:
        raise DeviceError(reader.text())


def run_kernel(simulator: Simulator, compiled: Mapping[str, Any]) -> Any:
    run = Run(simulator, compiled)
    run.finish()
    if run.exception:
        raise run.exception
    return run.result
