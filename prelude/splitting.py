"""Taking str and bytes apart, and joining them. The pieces go straight to and from native lists."""

from typing import Any

from .constants import LONGEST
from .list_changes import append
from .long_tuples import contents
from .primitives import (
    char_to_int,
    confine,
    fallback,
    fallback_on_deep_copies,
    has_model,
    is_a,
    is_iterator,
    length,
    model,
    new_list,
    outline,
    probe,
    rarely,
    require,
    rising,
)
from .strings import is_same_kind, same_kind, text_between
from .text_methods import first_position, is_small_count, last_position, like_receiver, text_by_cpython
from .text_runtime import (
    LEFT_SIDE,
    bytes_blank,
    str_blank,
    str_put_char,
    str_widest,
    text_find,
    text_has_affix,
    text_next_line_break,
    text_next_nonspace,
    text_next_space,
    text_put,
)

# Room for the pieces of a usual line.
USUAL_PIECES = 8


@outline
def add_words(pieces: Any, text: Any, most: int) -> None:
    start = text_next_nonspace(text, 0)
    while start < len(text):
        end = len(text) if length(pieces) == most else text_next_space(text, start)
        append(pieces, text_between(text, start, end))
        start = text_next_nonspace(text, end)


@outline
def add_separated(pieces: Any, text: Any, separator: Any, most: int) -> None:
    start = rising(0, 0, LONGEST)
    while length(pieces) != most:
        end = text_find(text, separator, start, LONGEST)
        if end < 0:
            break
        append(pieces, text_between(text, start, end))
        start = confine(end + len(separator), 0, LONGEST)
    append(pieces, text_between(text, start, len(text)))


@outline
def add_lines(pieces: Any, text: Any, keep_ends: bool) -> None:
    pair: Any = b"\r\n" if is_a(text, "bytes") else "\r\n"
    start = rising(0, 0, LONGEST)
    while start < len(text):
        end = text_next_line_break(text, start)
        after = min(end + (2 if text_has_affix(text, pair, end, LONGEST, LEFT_SIDE) else 1), len(text))
        append(pieces, text_between(text, start, after if keep_ends else end))
        start = after


@model("str.rsplit", "bytes.rsplit", "bytearray.split", "bytearray.rsplit", "bytearray.splitlines")
def pieces_by_cpython(text: Any, /, *_arguments: Any, **_named: Any) -> Any:
    return add_by_cpython(new_list(0), text)


def add_by_cpython(pieces: Any, text: Any) -> Any:
    for piece in fallback_on_deep_copies():
        append(pieces, like_receiver(text, piece))
    return pieces


@model("str.split", "bytes.split")
def text_split(text: Any, /, sep: Any = None, maxsplit: Any = -1) -> Any:
    pieces = new_list(USUAL_PIECES)
    if not is_small_count(maxsplit) or not (sep is None or is_same_kind(text, sep)):
        return add_by_cpython(pieces, text)
    if sep is None:
        add_words(pieces, text, maxsplit)
    else:
        require(len(sep) != 0, "ValueError", "empty separator")
        add_separated(pieces, text, sep, maxsplit)
    return pieces


@model("str.splitlines", "bytes.splitlines")
def text_lines(text: Any, /, keepends: Any = False) -> Any:
    pieces = new_list(USUAL_PIECES)
    if not is_a(keepends, "bool"):
        return add_by_cpython(pieces, text)
    add_lines(pieces, text, keepends)
    return pieces


def partitioned(text: Any, separator: Any, from_right: bool) -> Any:
    if not is_same_kind(text, separator):
        return fallback()
    require(len(separator) != 0, "ValueError", "empty separator")
    start = last_position(text, separator) if from_right else first_position(text, separator)
    end = start + len(separator)
    if start < 0:
        start = end = 0 if from_right else len(text)
    return text_between(text, 0, start), text_between(text, start, end), text_between(text, end, len(text))


@model("str.partition", "bytes.partition")
def partition_at_first(text: Any, separator: Any, /) -> Any:
    return partitioned(text, separator, False)


@model("str.rpartition", "bytes.rpartition")
def partition_at_last(text: Any, separator: Any, /) -> Any:
    return partitioned(text, separator, True)


def widest_of(text: Any) -> int:
    return char_to_int(text) if is_a(text, "char") else str_widest(text) if is_a(text, "str") else 0


def put_piece(blank: Any, at: int, piece: Any) -> int:
    """Gives the position after it."""
    if is_a(piece, "char"):
        str_put_char(blank, at, char_to_int(piece))
    elif len(piece) != 0:
        text_put(blank, at, piece)
    return confine(at + len(piece), 0, LONGEST)


@outline
def join_exactly(separator: Any, parts: Any) -> Any:
    """None unless every part has exactly the separator's type."""
    size = rising(0, 0, 2**62)
    widest = widest_of(separator) if len(parts) > 1 else 0
    for part in parts:
        part = probe(part, "bytes" if is_a(separator, "bytes") else "str")
        if not is_same_kind(separator, part):
            return None
        size = rising(min(size + len(part) + len(separator), 2**62), 0, 2**62)
        widest |= widest_of(part)
    size = max(size - len(separator), 0)
    result = bytes_blank(size) if is_a(separator, "bytes") else str_blank(size, widest)
    at = rising(0, 0, LONGEST)
    for index, part in enumerate(parts):
        if index != 0:
            at = put_piece(result, at, separator)
        if is_a(part, "object"):
            at = put_piece(result, at, same_kind(separator, part))
        elif is_same_kind(separator, part):
            at = put_piece(result, at, part)
    return result


@model("str.join", "bytes.join")
def text_join(separator: Any, parts: Any, /) -> Any:
    parts = contents(parts)
    if is_a(parts, "record dict set handle generator") and (
        is_iterator(parts) or has_model(parts, "__cursor__")
    ):
        return separator.join(list(parts))
    if is_a(parts, "char str tuple list"):
        result = join_exactly(separator, parts)
        if not rarely(result is None):
            return result
    return text_by_cpython(separator)
