"""Text that comes from CPython: input, files and matches.

What is known to come from a real file or the standard input is a str or bytes. Elsewhere a test gives it its
type back. A "stream" is a file and an empty text of the kind that it gives. The file None stands for
the standard input, so that a global can hold that, or one of its methods, without holding an object.
"""

from typing import Any

from .constants import TEXT
from .list_changes import append
from .primitives import (
    advance,
    boxed,
    cursor,
    fallback,
    fallback_on_deep_copies,
    fields,
    is_a,
    is_builtin,
    is_never_assigned,
    is_standalone,
    iterator,
    model,
    new_list,
    pack,
    probe,
    rarely,
    require,
    trust,
    updated,
    value_record,
)
from .strings import matches_constant
from .text_runtime import closer_of, require_exact_text, standard_input


def exact_text(text: Any, like: Any) -> Any:
    if is_a(like, "bytes"):
        data = probe(text, "none bytes")
        return trust(require_exact_text(data, True), "bytes") if rarely(is_a(data, "object")) else data
    text = probe(text, "str")
    return trust(require_exact_text(text, False), "str") if rarely(is_a(text, "object")) else text


def files_are_ordinary() -> bool:
    return is_never_assigned("read") and is_never_assigned("readline") and is_never_assigned("readlines")


def input_is_ordinary() -> bool:
    return (
        not is_standalone()
        and is_never_assigned("stdin")
        and is_never_assigned("buffer")
        and files_are_ordinary()
    )


@model("builtins.input")
def builtin_input(*_prompt: Any) -> Any:
    line = fallback_on_deep_copies()
    return exact_text(line, "") if input_is_ordinary() else probe(line, "str")


@model("known.__getattr__")
def known_attribute(owner: Any, name: str) -> Any:
    found = fallback()
    if not (name == "stdin" and is_builtin(owner, "sys") and input_is_ordinary()):
        return found
    return None if rarely(found is None) else value_record("stream", None, "")


@model("builtins.open")
def builtin_open(_file: Any, mode: Any = "r", *_rest: Any, **_named: Any) -> Any:
    file = fallback()
    if is_standalone():
        return file
    if is_a(mode, TEXT) and matches_constant(mode, "^(r|rt|rb)$") and files_are_ordinary():
        return value_record("stream", file, b"" if mode == "rb" else "")
    return file


@model("stream.__copy__")
def stream_to_object(stream: Any, _deep: bool) -> Any:
    file, like = fields(stream)
    if not is_a(file, "none"):
        return file
    return standard_input().buffer if is_a(like, "bytes") else standard_input()


@model("stream.__getattr__")
def stream_attribute(stream: Any, name: str) -> Any:
    found = fallback()
    if name == "buffer" and is_a(fields(stream)[0], "none"):
        return value_record("stream", None, b"")
    return value_record("stream_method", stream, name) if name == "read" or name == "readline" else found


@model("stream.__context__")
def stream_context(stream: Any) -> Any:
    """The `__enter__` and `__exit__` of a `with`."""
    return pack(value_record("stream_entrance", stream), boxed(stream).__exit__)


@model("stream.__lasting_context__")
def lasting_stream_context(stream: Any) -> Any:
    """For a generator that may be dropped inside the `with`."""
    enter, leave = stream_context(stream)
    return pack(enter, value_record("stream_exit", leave, closer_of(boxed(stream))))


@model("stream_exit.__call__")
def leave_stream(leaving: Any, kind: Any, error: Any, traceback: Any) -> None:
    fields(leaving)[0](kind, error, traceback)


@model("stream_entrance.__call__")
def enter_stream(entrance: Any) -> Any:
    (stream,) = fields(entrance)
    boxed(stream).__enter__()
    return stream


@model("stream.read", "stream.readline")
def read_stream(stream: Any, /, *_size: Any) -> Any:
    return exact_text(fallback(), fields(stream)[1])


@model("stream_method.__call__")
def call_stream_method(method: Any, /, *_size: Any) -> Any:
    return read_stream(fields(method)[0])


@model("stream_method.__copy__")
def stream_method_to_object(method: Any, _deep: bool) -> Any:
    stream, name = fields(method)
    return boxed(stream).read if name == "read" else boxed(stream).readline


def exact_line(line: Any, like: Any) -> Any:
    line = exact_text(line, like)
    require(line is not None, "TypeError", "a line of the standard input is None")
    return line


@model("stream.readlines")
def read_lines(stream: Any, /, *_hint: Any) -> Any:
    lines = new_list(0)
    for line in fallback():
        append(lines, exact_line(line, fields(stream)[1]))
    return lines


@model("stream.__cursor__")
def stream_begin(stream: Any) -> Any:
    return iterator("stream_lines", cursor(boxed(stream)), fields(stream)[1])


@model("stream_lines.__cursor__")
def stream_lines_begin(state: Any) -> Any:
    return state


@model("stream_lines.__step__")
def stream_step(state: Any) -> Any:
    source, like = fields(state)
    line, source = advance(source)
    return pack(exact_line(line, like), updated(state, source, like))


@model("object.read.__returned__", "object.readline.__returned__", "object.read_text.__returned__")
@model("object.getvalue.__returned__", "object.group.__returned__", "object.sub.__returned__")
@model("object.decode.__returned__")
def likely_text(result: Any) -> Any:
    return probe(result, "str")
