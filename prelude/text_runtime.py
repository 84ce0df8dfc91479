"""The C functions on text. runtime/text.h documents them. Where they say `str`, most take bytes too."""

from .primitives import runtime
from .runtime import I64, CodePoint, Length, Object

LEFT_SIDE = 1
RIGHT_SIDE = 2
BOTH_SIDES = 3

TO_LOWER = 0
TO_UPPER = 1
TO_CAPITALIZED = 2
TO_TITLE = 3
TO_SWAPPED = 4
TO_FOLDED = 5

TEST_SPACE = 0
TEST_DECIMAL = 1
TEST_DIGIT = 2
TEST_NUMERIC = 3
TEST_ALPHA = 4
TEST_ALNUM = 5
TEST_ASCII = 6
TEST_LOWER = 7
TEST_UPPER = 8

CODEC_UTF8 = 0
CODEC_ASCII = 1
CODEC_LATIN1 = 2


# ---- Making text


@runtime("hasten_text_slice", "pure", "fails")
def text_slice(text: str, start: I64, end: I64) -> Object: ...


@runtime("hasten_text_stepped", "pure", "fails")
def text_stepped(text: str, first: I64, stride: I64, count: I64) -> Object: ...


@runtime("hasten_text_repeat", "fails")
def text_repeat(text: str, times: I64) -> Object: ...


@runtime("hasten_bytes_append", "fails", "consumes")
def bytes_append(data: bytes, tail: bytes) -> bytes: ...


@runtime("hasten_str_padded", "fails")
def str_padded(text: str, before: I64, after: I64, fill: CodePoint) -> str: ...


@runtime("hasten_str_widest", "pure")
def str_widest(text: str) -> CodePoint: ...


@runtime("hasten_str_blank", "fails")
def str_blank(length: I64, widest: I64) -> str: ...


@runtime("hasten_bytes_blank", "fails")
def bytes_blank(length: I64) -> bytes: ...


@runtime("hasten_text_put")
def text_put(blank: str, at: I64, piece: str) -> None: ...


@runtime("hasten_str_put_char")
def str_put_char(blank: str, at: I64, code_point: CodePoint) -> None: ...


# ---- Searching


@runtime("hasten_text_find", "pure")
def text_find(text: str, part: str, start: I64, end: I64) -> I64: ...


@runtime("hasten_text_find_last", "pure")
def text_find_last(text: str, part: str, start: I64, end: I64) -> I64: ...


@runtime("hasten_text_count", "pure")
def text_count(text: str, part: str, start: I64, end: I64) -> I64: ...


@runtime("hasten_text_has_affix", "pure")
def text_has_affix(text: str, affix: str, start: I64, end: I64, side: I64) -> bool: ...


@runtime("hasten_text_next_space", "pure")
def text_next_space(text: str, start: I64) -> Length: ...


@runtime("hasten_text_next_nonspace", "pure")
def text_next_nonspace(text: str, start: I64) -> Length: ...


@runtime("hasten_text_next_line_break", "pure")
def text_next_line_break(text: str, start: I64) -> Length: ...


@runtime("hasten_text_passes", "pure")
def text_passes(text: str, test: I64) -> bool: ...


# ---- Changing text


@runtime("hasten_text_strip", "pure", "fails")
def text_strip(text: str, characters: Object, sides: I64) -> Object: ...


@runtime("hasten_text_in_case", "pure", "fails")
def text_in_case(text: str, wanted: I64) -> Object: ...


@runtime("hasten_str_replace", "fails")
def str_replace(text: str, old: str, new: str, most: I64) -> str: ...


@runtime("hasten_str_encode", "fails")
def str_encode(text: str, codec: I64) -> bytes: ...


@runtime("hasten_bytes_decode", "fails")
def bytes_decode(data: bytes, codec: I64) -> str: ...


# ---- Between numbers and text


@runtime("hasten_int_to_str", "fails")
def int_to_str(value: int) -> str: ...


@runtime("hasten_float_to_str", "pure", "fails")
def float_to_str(value: float) -> str: ...


@runtime("hasten_text_to_int", "fails")
def text_to_int(text: str, base: I64) -> int: ...


@runtime("hasten_text_to_float", "fails")
def text_to_float(text: str) -> float: ...


@runtime("hasten_format_int", "fails")
def format_int(value: int, spec: str, percent: bool) -> str: ...


@runtime("hasten_format_float", "fails")
def format_float(value: float, spec: str, percent: bool) -> str: ...


@runtime("hasten_format_str", "fails")
def format_str(value: str, spec: str, percent: bool) -> str: ...


# ---- Input


@runtime("hasten_standard_input", "fails")
def standard_input() -> Object: ...


@runtime("hasten_closer_of", "fails")
def closer_of(file: Object) -> Object: ...


@runtime("hasten_require_exact_text", "fails")
def require_exact_text(text: Object, binary: bool) -> Object: ...


# ---- print


@runtime("hasten_standard_output", "fails")
def standard_output() -> Object: ...


@runtime("hasten_print_int", "fails")
def print_int(file: Object, value: int, after: Object) -> None: ...


@runtime("hasten_print_float", "fails")
def print_float(file: Object, value: float, after: Object) -> None: ...


@runtime("hasten_print_str", "fails")
def print_str(file: Object, value: str, after: Object) -> None: ...
