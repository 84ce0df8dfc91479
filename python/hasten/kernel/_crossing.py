"""Exceptions on their way between the host and a kernel."""

import re
import struct
import sys
import traceback
from collections.abc import Iterable, Sequence
from types import TracebackType
from typing import NamedTuple

from hasten.kernel._wire import Reader, encode


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Record(NamedTuple):
    """`HastenDeviceException` of runtime/device.h."""

    id: int
    origin: Frame
    message: str
    parameters: tuple[int, ...]

    @classmethod
    def read(cls, reader: Reader) -> "Record":
        return cls(reader.unpack("I")[0], read_frame(reader), reader.text(), reader.unpack("3q"))

    def encode(self) -> bytes:
        content = encode(b"t\3ut\3suss", (self.id, self.origin, self.message))
        return content + struct.pack("<3q", *self.parameters)


def read_frame(reader: Reader) -> Frame:
    return Frame(reader.text(), reader.unpack("I")[0], reader.text())


def record_of(error: Exception, classes: Sequence[type]) -> Record:
    """It has the id of the nearest class that the kernel knows."""
    known = next((cls for cls in type(error).__mro__ if cls in classes), RuntimeError)
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    origin = Frame(frame.f_code.co_filename, line or 0, frame.f_code.co_name)
    message, *numbers = error.args or ("",)
    if not isinstance(message, str) or len(numbers) > 3 or not all(map(_is_parameter, numbers)):
        message, numbers = str(error), []
    # It has to be recognized when it comes back, and a kernel escapes surrogates then.
    message = message.encode("utf-8", "backslashreplace").decode()
    return Record(classes.index(known), origin, message, (*map(int, numbers), 0, 0, 0)[:3])


def _is_parameter(value: object) -> bool:
    try:
        return bool(encode(b"I", value))
    except (TypeError, ValueError):
        return False


def exception_of(record: Record, classes: Sequence[type[BaseException]]) -> BaseException:
    cls = classes[record.id] if record.id < len(classes) else RuntimeError
    # The message is the user's text, in which other braces mean nothing.
    message = re.sub(r"\{([012])\}", lambda found: str(record.parameters[int(found[1])]), record.message)
    # A subclass's `__init__` may expect other arguments.
    error = cls.__new__(cls)
    error.args = (message,) if message else ()
    return error


def with_frames(error: BaseException, innermost_first: Iterable[Frame]) -> BaseException:
    """Puts a kernel's frames around the traceback that the exception has."""
    entry = error.__traceback__
    for file, line, function in innermost_first:
        code = compile("here()", "", "eval").replace(
            co_filename=file, co_firstlineno=line, co_name=function, co_qualname=function
        )
        # With no instruction, no columns are marked.
        entry = TracebackType(entry, eval(code, {"here": sys._getframe}), -1, line)
    return error.with_traceback(entry)
