"""`print`, `input` and the standard streams. Each is a record of a descriptor and of empty text."""

from typing import Any

from ..constants import TEXT
from ..primitives import (
    boxed,
    fallback,
    fields,
    is_a,
    is_constant,
    is_record,
    iterator,
    model,
    pack,
    require,
    stop,
    trust,
    tuple_at,
    tuple_length,
    value_record,
)
from ..showing import str_of
from .runtime import flush_stream, read_standard_input, replaced_name, write_stream


def is_output(file: Any, like: str) -> bool:
    return is_record(file, "standard file") and fields(file)[0] != 0 and is_a(fields(file)[1], like)


def write_each(stream: int, values: Any, index: int, separator: Any) -> None:
    if index < tuple_length(values):
        if index > 0:
            write_stream(stream, boxed(separator))
        write_stream(stream, boxed(str_of(tuple_at(values, index))))
        write_each(stream, values, index + 1, separator)


def print_pieces(values: Any, sep: Any, end: Any, file: Any, flush: Any) -> None:
    if not (
        is_a(sep, "none char str") and is_a(end, "none char str") and (file is None or is_output(file, TEXT))
    ):
        fallback()
        return
    stream = 1 if file is None else fields(file)[0]
    if is_a(values, "tuple"):
        write_each(stream, values, 0, " " if sep is None else sep)
    else:
        for index, value in enumerate(values):
            write_each(stream, pack("" if index == 0 else " " if sep is None else sep, value), 0, "")
    write_stream(stream, boxed("\n" if end is None else end))
    if flush:
        flush_stream(stream)


@model("standalone.builtins.print")
def print_anything(
    *values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False
) -> None:
    print_pieces(values, sep, end, file, flush)


@model("standalone.builtins.print.__unpacked__")
def print_items(values: Any) -> None:
    print_pieces(values, None, None, None, False)


def read_input_like(like: Any, one_line: bool) -> Any:
    if is_a(like, "bytes"):
        return trust(read_standard_input(one_line, True), "bytes")
    return trust(read_standard_input(one_line, False), "str")


@model("standalone.builtins.input")
def prompted_line(prompt: Any = ..., /) -> str:
    if not is_a(prompt, "nothing"):
        write_stream(1, boxed(str_of(prompt)))
    flush_stream(1)
    line: str = read_input_like("", True)
    require(line != "", "EOFError", "EOF when reading a line")
    return line[:-1] if line[-1] == "\n" else line


def is_input(file: Any) -> bool:
    return is_constant(fields(file)[0]) and fields(file)[0] == 0


@model("standard file.__getattr__")
def attribute_of_file(file: Any, name: str) -> Any:
    if name == "buffer" and is_a(fields(file)[1], TEXT):
        return value_record("standard file", fields(file)[0], b"")
    if (name == "read" or name == "readline") and is_input(file):
        return value_record("standard reader", fields(file)[1], name == "readline")
    return value_record("standard writer", file) if name == "write" else fallback()


@model("standard file.read", "standard file.readline")
def read_file(file: Any, /) -> Any:
    return read_input_like(fields(file)[1], replaced_name() == "readline") if is_input(file) else fallback()


@model("standard reader.__call__")
def call_reader(reader: Any, /) -> Any:
    like, one_line = fields(reader)
    return read_input_like(like, one_line)


@model("standard file.readlines")
def read_file_lines(file: Any, /) -> Any:
    return list(file)


@model("standard file.__cursor__")
def file_begin(file: Any) -> Any:
    return iterator("standard lines", fields(file)[1]) if is_input(file) else fallback()


@model("standard lines.__cursor__")
def file_lines_begin(state: Any) -> Any:
    return state


@model("standard lines.__step__")
def file_step(state: Any) -> Any:
    line = read_input_like(fields(state)[0], True)
    if not line:
        stop()
    return pack(line, state)


@model("standard file.write")
def write_file(file: Any, text: Any, /) -> Any:
    if not (is_a(text, "char str bytes") and is_output(file, "bytes" if is_a(text, "bytes") else TEXT)):
        return fallback()
    write_stream(fields(file)[0], boxed(text))
    return len(text)


@model("standard writer.__call__")
def call_writer(writer: Any, text: Any, /) -> Any:
    return write_file(fields(writer)[0], text)


@model("standard file.flush")
def flush_file(file: Any, /) -> None:
    if fields(file)[0] != 0:
        flush_stream(fields(file)[0])
