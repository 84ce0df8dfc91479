"""The methods of str and bytes that search, strip, pad or recode. CPython does the rare ones."""

from typing import Any

from .constants import LONGEST, TEXT
from .primitives import (
    confine,
    fallback,
    fallback_on_deep_copies,
    is_a,
    is_named,
    model,
    pack,
    probe,
    rarely,
    require,
    rising,
    trust,
    tuple_at,
    tuple_length,
)
from .runtime import bytes_from_list
from .searching import sequence_count, sequence_find
from .strings import code_point_at, is_same_kind, matches_constant, same_kind, text_between
from .text_runtime import (
    BOTH_SIDES,
    CODEC_ASCII,
    CODEC_LATIN1,
    CODEC_UTF8,
    LEFT_SIDE,
    RIGHT_SIDE,
    TO_CAPITALIZED,
    TO_FOLDED,
    TO_LOWER,
    TO_SWAPPED,
    TO_TITLE,
    TO_UPPER,
    bytes_decode,
    str_encode,
    str_padded,
    str_replace,
    text_count,
    text_find,
    text_find_last,
    text_has_affix,
    text_in_case,
    text_strip,
)


def text_bound(n: Any, absent: int) -> int:
    """A position or count. No text is long enough to tell a huge one from this."""
    return absent if n is None else max(min(n, LONGEST), -LONGEST)


def is_plain_search(text: Any, part: Any, start: Any, end: Any) -> bool:
    return is_same_kind(text, part) and is_a(start, "none int") and is_a(end, "none int")


def position_by_cpython() -> int:
    return rising(trust(fallback_on_deep_copies(), "int"), -1, LONGEST)


def text_position(text: Any, part: Any, start: Any, end: Any, search: Any) -> int:
    if not is_plain_search(text, part, start, end):
        return position_by_cpython()
    return confine(search(text, part, text_bound(start, 0), text_bound(end, LONGEST)), -1, LONGEST)


def required_position(text: Any, found: int) -> int:
    require(
        found >= 0, "ValueError", "subsection not found" if is_a(text, "bytes") else "substring not found"
    )
    return found


@model("str.find", "bytes.find")
def first_position(text: Any, part: Any, start: Any = 0, end: Any = LONGEST, /) -> int:
    if is_a(text, "bytes") and is_a(part, "int"):
        return sequence_find(text, part, start, end)
    return text_position(text, part, start, end, text_find)


@model("str.rfind", "bytes.rfind")
def last_position(text: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
    return text_position(text, part, start, end, text_find_last)


@model("str.index", "bytes.index")
def first_index(text: Any, part: Any, start: Any = 0, end: Any = LONGEST, /) -> int:
    return required_position(text, first_position(text, part, start, end))


@model("str.rindex", "bytes.rindex")
def last_index(text: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
    return required_position(text, last_position(text, part, start, end))


@model("str.count", "bytes.count")
def occurrences(text: Any, part: Any, start: Any = None, end: Any = None, /) -> int:
    if is_a(text, "bytes") and is_a(part, "int") and start is None and end is None:
        return sequence_count(text, part)
    return confine(text_position(text, part, start, end, text_count), 0, LONGEST)


def has_any_affix(text: Any, affixes: Any, index: int, start: Any, end: Any, side: int) -> Any:
    if index == tuple_length(affixes):
        return False
    affix = tuple_at(affixes, index)
    if not is_plain_search(text, affix, start, end):
        return trust(fallback_on_deep_copies(), "bool")
    if is_a(affix, "char") and start is None and end is None:
        found = len(text) != 0 and code_point_at(text, 0 if side == LEFT_SIDE else len(text) - 1) == ord(
            affix
        )
    else:
        found = text_has_affix(text, affix, text_bound(start, 0), text_bound(end, LONGEST), side)
    return found or has_any_affix(text, affixes, index + 1, start, end, side)


def has_affix(text: Any, affixes: Any, start: Any, end: Any, side: int) -> Any:
    if not is_a(affixes, "tuple"):
        return has_any_affix(text, pack(affixes), 0, start, end, side)
    if tuple_length(affixes) == 0:
        return trust(fallback_on_deep_copies(), "bool")
    return has_any_affix(text, affixes, 0, start, end, side)


@model("str.startswith", "bytes.startswith")
def starts_with(text: Any, prefixes: Any, start: Any = None, end: Any = None, /) -> Any:
    return has_affix(text, prefixes, start, end, LEFT_SIDE)


@model("str.endswith", "bytes.endswith")
def ends_with(text: Any, suffixes: Any, start: Any = None, end: Any = None, /) -> Any:
    return has_affix(text, suffixes, start, end, RIGHT_SIDE)


def text_by_cpython(text: Any) -> Any:
    return same_kind(text, fallback_on_deep_copies())


@model("str.removeprefix", "bytes.removeprefix")
def without_prefix(text: Any, prefix: Any, /) -> Any:
    if not is_same_kind(text, prefix):
        return text_by_cpython(text)
    return text_between(text, len(prefix) if starts_with(text, prefix) else 0, len(text))


@model("str.removesuffix", "bytes.removesuffix")
def without_suffix(text: Any, suffix: Any, /) -> Any:
    if not is_same_kind(text, suffix):
        return text_by_cpython(text)
    return text_between(text, 0, len(text) - (len(suffix) if ends_with(text, suffix) else 0))


def stripped(text: Any, characters: Any, sides: int) -> Any:
    if characters is not None and not is_same_kind(text, characters):
        return text_by_cpython(text)
    return same_kind(text, text_strip(text, characters, sides))


@model("str.strip", "bytes.strip")
def strip_both(text: Any, characters: Any = None, /) -> Any:
    return stripped(text, characters, BOTH_SIDES)


@model("str.lstrip", "bytes.lstrip")
def strip_left(text: Any, characters: Any = None, /) -> Any:
    return stripped(text, characters, LEFT_SIDE)


@model("str.rstrip", "bytes.rstrip")
def strip_right(text: Any, characters: Any = None, /) -> Any:
    return stripped(text, characters, RIGHT_SIDE)


@model("str.lower", "bytes.lower")
def in_lower_case(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_LOWER))


@model("str.upper", "bytes.upper")
def in_upper_case(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_UPPER))


@model("str.capitalize", "bytes.capitalize")
def capitalized(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_CAPITALIZED))


@model("str.title", "bytes.title")
def in_title_case(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_TITLE))


@model("str.swapcase", "bytes.swapcase")
def in_swapped_case(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_SWAPPED))


@model("str.casefold")
def in_folded_case(text: Any, /) -> Any:
    return same_kind(text, text_in_case(text, TO_FOLDED))


def is_small_count(count: Any) -> bool:
    return is_a(count, "int") and not rarely(count > LONGEST) and not rarely(count < -LONGEST)


@model("str.replace")
def with_replacements(text: Any, old: Any, new: Any, count: Any = -1, /) -> Any:
    if is_a(old, TEXT) and is_a(new, TEXT) and is_small_count(count):
        return str_replace(text, old, new, count)
    return text_by_cpython(text)


def justified(text: Any, width: Any, fill: Any, side: int) -> Any:
    if not is_small_count(width) or not is_a(fill, TEXT) or rarely(len(fill) != 1):
        return text_by_cpython(text)
    padding = max(width - len(text), 0)
    # Of an odd padding, the larger half goes first only if the width is odd too.
    half = (padding >> 1) + (padding & width & 1)
    before = half if side == BOTH_SIDES else padding if side == RIGHT_SIDE else 0
    return str_padded(text, before, padding - before, code_point_at(fill, 0))


@model("str.ljust")
def justified_left(text: Any, width: Any, fill: Any = " ", /) -> Any:
    return justified(text, width, fill, LEFT_SIDE)


@model("str.rjust")
def justified_right(text: Any, width: Any, fill: Any = " ", /) -> Any:
    return justified(text, width, fill, RIGHT_SIDE)


@model("str.center")
def centered(text: Any, width: Any, fill: Any = " ", /) -> Any:
    return justified(text, width, fill, BOTH_SIDES)


@model("str.zfill")
def zero_filled(text: Any, width: Any, /) -> Any:
    if rarely(len(text) != 0 and text[0] in "+-"):
        return text_by_cpython(text)
    return justified(text, width, "0", RIGHT_SIDE)


def codec_named(encoding: Any, errors: Any) -> Any:
    """None unless the compiler can see that it is a codec that CPython itself does not look up."""
    if not is_a(encoding, "str") or not is_a(errors, "nothing"):
        return None
    if matches_constant(encoding, "^(utf|UTF)-?8$"):
        return CODEC_UTF8
    if matches_constant(encoding, "^(ascii)$"):
        return CODEC_ASCII
    return CODEC_LATIN1 if matches_constant(encoding, "^(latin)-?1$") else None


@model("str.encode")
def encoded(text: Any, /, encoding: Any = "utf-8", errors: Any = ...) -> Any:
    codec = codec_named(encoding, errors)
    # A codec of the program's may give a subclass.
    return probe(fallback(), "bytes") if codec is None else str_encode(text, codec)


@model("bytes.decode", "bytearray.decode")
def decoded(data: Any, /, encoding: Any = "utf-8", errors: Any = ...) -> Any:
    codec = codec_named(encoding, errors)
    if codec is None:
        return trust(fallback_on_deep_copies(), "str")
    return bytes_decode(data if is_a(data, "bytes") else bytes_from_list(data), codec)


def like_receiver(receiver: Any, result: Any) -> Any:
    """An object that is sure to have the receiver's type, as that kind."""
    if is_a(receiver, "bytearray"):
        return bytearray(trust(bytes(result), "bytes"))
    return same_kind(receiver, result)


@model("str.translate")
def translated(text: Any, table: Any, /) -> Any:
    # Looking in a defaultdict changes it.
    return same_kind(text, fallback()) if is_named(table, "defaultdict") else text_by_cpython(text)


@model("str.expandtabs", "bytes.expandtabs", "bytes.translate", "bytes.replace")
@model("bytes.center", "bytes.ljust", "bytes.rjust", "bytes.zfill")
@model("bytearray.lower", "bytearray.upper", "bytearray.capitalize", "bytearray.title", "bytearray.swapcase")
@model("bytearray.strip", "bytearray.lstrip", "bytearray.rstrip", "bytearray.replace", "bytearray.translate")
@model("bytearray.center", "bytearray.ljust", "bytearray.rjust", "bytearray.zfill", "bytearray.expandtabs")
@model("bytearray.removeprefix", "bytearray.removesuffix", "bytearray.join")
def method_giving_text(text: Any, /, *_arguments: Any, **_named: Any) -> Any:
    return like_receiver(text, fallback_on_deep_copies())


@model("bytes.hex", "bytearray.hex")
def method_giving_str(_data: Any, /, *_arguments: Any, **_named: Any) -> Any:
    return trust(fallback_on_deep_copies(), "str")


@model("str.istitle", "str.isidentifier", "str.isprintable", "bytes.istitle", "bytearray.istitle")
@model("bytearray.startswith", "bytearray.endswith", "bytearray.isascii", "bytearray.isspace")
@model(
    "bytearray.isalpha", "bytearray.isalnum", "bytearray.isdigit", "bytearray.islower", "bytearray.isupper"
)
def method_giving_bool(_text: Any, /, *_arguments: Any) -> Any:
    return trust(fallback_on_deep_copies(), "bool")


@model("bytearray.rfind", "bytearray.rindex")
def method_giving_position(_data: Any, /, *_arguments: Any) -> int:
    return position_by_cpython()
