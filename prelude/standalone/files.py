"""`print`, `input`, `open` and files.

A file is a record of a stream, and of empty text of the kind that it takes. A standard stream is its
descriptor, and any other is an object of the runtime's.
"""

from typing import Any

from ..constants import BYTES, TEXT
from ..iterator_tools import size_argument
from ..primitives import (
    boxed,
    fallback,
    fields,
    is_a,
    is_constant,
    is_named,
    is_record,
    iterator,
    mentions,
    model,
    outline,
    pack,
    rarely,
    require,
    stop,
    trust,
    tuple_at,
    tuple_length,
    value_record,
)
from ..showing import str_of
from ..strings import matches_constant
from ..text_runtime import CODEC_UTF8
from .byte_strings import codec_called
from .rejection import name_in_errors, raise_as, raise_as_for_none, require_as, rule_out
from .runtime import (
    close_stream,
    flush_opened_stream,
    flush_stream,
    open_stream,
    read_standard_input,
    read_stream_text,
    seek_stream,
    stream_is_closed,
    write_stream,
    write_to_stream,
)
from .text_methods import frozen_bytes

FILE_MODES = "^([rwax]([bt]?[+]?|[+][bt])|[bt][rwax][+]?)$"
# runtime/standalone_library.h has the same numbers.
TRANSLATED_LINES = 0
UNIVERSAL_LINES = 1
UNIX_LINES = 2


def standard_file(descriptor: int) -> Any:
    return value_record("file", descriptor, "")


def is_file(value: Any) -> bool:
    return is_record(value, "file")


def is_binary_file(file: Any) -> bool:
    return is_a(fields(file)[1], "bytes")


def stream_of(file: Any, use: str) -> Any:
    """It is open, or else this raises what such a use of it would."""
    stream = fields(file)[0]
    if not is_a(stream, "int") and rarely(stream_is_closed(stream)):
        if is_binary_file(file):
            raise_as("import io; f = io.BufferedRandom(io.BytesIO()); f.close(); ", use)
        raise_as("import io; f = io.TextIOWrapper(io.BytesIO()); f.close(); f.read()")
    return stream


@model("standalone.builtins.open")
def open_any_file(file: Any, mode: Any = "r", *, encoding: Any = None, newline: Any = None) -> Any:
    if not (is_a(file, "int char str bytes") and is_a(mode, TEXT) and is_a(newline, "none char str")):
        rule_out(pack(file), "__import__('os').fspath(a[0]) if a[0] != 1 else None")
        return fallback()
    codec = CODEC_UTF8 if encoding is None else codec_called(encoding)
    if codec is None or not (newline is None or matches_constant(newline, "^(\n?)$")):
        return fallback()
    if not matches_constant(mode, FILE_MODES):
        check_file_mode(mode)
    is_binary = mentions(mode, "b") if is_constant(mode) else "b" in mode
    require_as(not is_binary or encoding is None, "open('', 'rb', encoding='ascii')")
    require_as(not is_binary or newline is None, "open('', 'rb', newline='')")
    lines = (
        UNIX_LINES
        if is_binary or newline == "\n"
        else TRANSLATED_LINES
        if newline is None
        else UNIVERSAL_LINES
    )
    stream = open_stream(boxed(file), mode, codec, lines)
    return value_record("file", stream, b"" if is_binary else "")


@outline
def check_file_mode(mode: str) -> None:
    if any([letter not in "rwaxbt+" or mode.count(letter) > 1 for letter in mode]):
        raise ValueError(f"invalid mode: '{mode}'")
    require_as("b" not in mode or "t" not in mode, "open('', 'rbt')")
    require_as(len([letter for letter in mode if letter in "rwax"]) < 2, "open('', 'rw')")
    require_as(mode.strip("bt+") != "", "open('', 'b')")


@model("file.__getattr__")
def attribute_of_file(file: Any, name: str) -> Any:
    stream = fields(file)[0]
    if name == "buffer" and is_a(stream, "int") and not is_binary_file(file):
        return value_record("file", stream, b"")
    return not is_a(stream, "int") and stream_is_closed(stream) if name == "closed" else fallback()


@model("file.__bool__")
def file_is_true(_file: Any) -> bool:
    return True


@model("file.fileno")
def descriptor_of_file(file: Any, /) -> Any:
    return fields(file)[0] if is_a(fields(file)[0], "int") else fallback()


@model("file.close")
def close_file(file: Any, /) -> Any:
    return fallback() if is_a(fields(file)[0], "int") else close_stream(fields(file)[0])


@model("file.__context__", "file.__lasting_context__")
def file_context(file: Any) -> Any:
    """A generator that is dropped inside the `with` closes the file by releasing it."""
    return pack(value_record("file entrance", file), value_record("file exit", file))


@model("file entrance.__call__")
def enter_file(entrance: Any) -> Any:
    stream_of(fields(entrance)[0], "f.__enter__()")
    return fields(entrance)[0]


@model("file exit.__call__")
def leave_file(leaving: Any, _kind: Any, _error: Any, _traceback: Any) -> None:
    close_file(fields(leaving)[0])


@model("file.seek")
def seek_file(file: Any, offset: Any, whence: Any = 0, /) -> Any:
    stream = stream_of(file, "f.seek(0)")
    if is_a(stream, "int") or not (is_constant(whence) and is_a(whence, "int") and 0 <= whence <= 2):
        return fallback()
    distance = size_argument(offset)
    if not is_binary_file(file):
        if whence != 0 and not (is_constant(distance) and distance == 0):
            return fallback()
        if distance < 0:
            raise ValueError(f"negative seek position {distance}")
    return seek_stream(stream, distance, whence)


@model("file.tell")
def position_in_file(file: Any, /) -> Any:
    stream = stream_of(file, "f.__enter__()")
    return fallback() if is_a(stream, "int") else seek_stream(stream, 0, 1)


# ---- Reading


def read_text_of(file: Any, size: Any, one_line: bool) -> Any:
    like = fields(file)[1]
    stream = stream_of(file, "f.readline()" if one_line else "f.read()")
    most = -1 if size is None else size_argument(size)
    if not is_a(stream, "int"):
        text = read_stream_text(stream, most, one_line, is_binary_file(file))
    elif stream == 0 and most < 0:
        text = read_standard_input(one_line, is_binary_file(file))
    else:
        text = read_stream_text(boxed(stream), most, one_line, is_binary_file(file))
    return trust(text, "bytes") if is_a(like, "bytes") else trust(text, "str")


@model("file.read")
def read_file(file: Any, size: Any = None, /) -> Any:
    return read_text_of(file, size, False)


@model("file.readline")
def read_file_line(file: Any, size: Any = -1, /) -> Any:
    return read_text_of(file, size, True)


@model("file.readlines")
def read_file_lines(file: Any, /) -> Any:
    return list(file)


@model("file.__cursor__")
def file_begin(file: Any) -> Any:
    stream_of(file, "iter(f)")
    return iterator("file lines", file)


@model("file lines.__cursor__")
def file_lines_begin(state: Any) -> Any:
    return state


@model("file lines.__step__")
def file_step(state: Any) -> Any:
    line = read_file_line(fields(state)[0])
    if not line:
        stop()
    return pack(line, state)


@model("standalone.builtins.input")
def prompted_line(prompt: Any = ..., /) -> str:
    if not is_a(prompt, "nothing"):
        write_stream(1, boxed(str_of(prompt)))
    flush_stream(1)
    line: str = read_file_line(standard_file(0))
    require(line != "", "EOFError", "EOF when reading a line")
    return line[:-1] if line[-1] == "\n" else line


# ---- Writing


@model("file.write")
def write_file(file: Any, text: Any, /) -> Any:
    if not (is_a(text, BYTES) if is_binary_file(file) else is_a(text, TEXT)):
        if is_a(text, "object") or is_named(text, "array"):
            return fallback()
        if is_binary_file(file):
            raise_as_for_none("import io; io.BytesIO().write(None)", text)
        raise TypeError(
            f"write() argument must be str, not {'None' if text is None else name_in_errors(text)}"
        )
    stream = stream_of(file, "f.write(b'')")
    if is_a(stream, "int") and stream != 0:
        write_stream(stream, boxed(frozen_bytes(text)))
    else:
        write_to_stream(boxed(stream), boxed(frozen_bytes(text)))
    return len(text)


@model("file.writelines")
def write_file_lines(file: Any, lines: Any, /) -> None:
    stream_of(file, "f.writelines([])")
    for line in lines:
        write_file(file, line)


@model("file.flush")
def flush_file(file: Any, /) -> None:
    stream = stream_of(file, "f.flush()")
    if not is_a(stream, "int"):
        flush_opened_stream(stream)
    elif stream != 0:
        flush_stream(stream)


def print_piece(value: Any, file: Any) -> None:
    if file is None:
        write_stream(1, boxed(str_of(value)))
    else:
        file.write(str_of(value))


def write_each(file: Any, values: Any, index: int, separator: Any) -> None:
    if index < tuple_length(values):
        if index > 0:
            print_piece(separator, file)
        print_piece(tuple_at(values, index), file)
        write_each(file, values, index + 1, separator)


@model("standalone.builtins.print.__unpacked__")
def print_items(
    values: Any, /, *, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False
) -> None:
    if not (is_a(sep, "none char str") and is_a(end, "none char str")):
        rule_out(pack(sep, end), "print(sep=a[0], end=a[1], file=__import__('io').StringIO())")
        fallback()
        return
    if is_a(values, "tuple"):
        write_each(file, values, 0, " " if sep is None else sep)
    else:
        for index, value in enumerate(values):
            if index > 0:
                print_piece(" " if sep is None else sep, file)
            print_piece(value, file)
    print_piece("\n" if end is None else end, file)
    if flush:
        if file is None:
            flush_stream(1)
        else:
            file.flush()


@model("standalone.builtins.print")
def print_anything(
    *values: Any, sep: Any = None, end: Any = None, file: Any = None, flush: Any = False
) -> None:
    print_items(values, sep=sep, end=end, file=file, flush=flush)
