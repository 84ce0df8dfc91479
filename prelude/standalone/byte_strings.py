"""Making bytes, and between them and text or ints."""

from typing import Any

from ..arithmetic import integer
from ..complex_numbers import is_complex
from ..constants import TEXT
from ..iterator_tools import size_argument
from ..list_changes import append, extend_bytearray, list_repeat_in_place
from ..primitives import (
    fallback,
    is_a,
    is_named,
    keyword_names,
    model,
    new_bytearray,
    outline,
    python_version,
    tuple_length,
)
from ..ranges import as_index
from ..reductions import fits_long
from ..runtime import bytes_from_list
from ..string_constants import ASCII_WHITESPACE
from ..strings import matches_constant
from ..text_runtime import CODEC_ASCII, CODEC_LATIN1, CODEC_UTF8, bytes_decode, str_encode
from .rejection import (
    cpython_accepts,
    raise_as,
    refuse_builtin,
    refuse_call,
    refuse_method,
    require_as,
)
from .runtime import escaped_text, replaced_name
from .text_methods import frozen_bytes, sought_text, widened_text

UTF8_NAMES = "^([Uu][Tt][Ff][-_]?8)$"
ASCII_NAMES = "^((us-)?ascii|(US-)?ASCII)$"
LATIN1_NAMES = "^([Ll]atin[-_]?1|(iso|ISO)[-_]?8859[-_]1)$"
ERROR_HANDLERS = "^(strict|ignore|replace|backslashreplace|surrogateescape)$"


def codec_called(encoding: Any) -> Any:
    """None unless it is a constant that names one of the runtime's."""
    if not is_a(encoding, "str"):
        return None
    if matches_constant(encoding, UTF8_NAMES):
        return CODEC_UTF8
    return (
        CODEC_ASCII
        if matches_constant(encoding, ASCII_NAMES)
        else CODEC_LATIN1
        if matches_constant(encoding, LATIN1_NAMES)
        else None
    )


def is_error_handler(errors: Any) -> bool:
    return is_a(errors, "str") and matches_constant(errors, ERROR_HANDLERS)


def can_encode(code: int, codec: int) -> bool:
    return (
        not 0xD800 <= code < 0xE000
        if codec == CODEC_UTF8
        else code < (0x80 if codec == CODEC_ASCII else 0x100)
    )


@outline
def encoded_leniently(text: str, codec: int, errors: str) -> bytes:
    result = b""
    for at, char in enumerate(text):
        if can_encode(ord(char), codec):
            result += str_encode(char, codec)
        elif errors == "surrogateescape":
            # Any other character is an error at its own position.
            is_byte = 0xDC80 <= ord(char) < 0xDD00
            result += sought_text(ord(char) & 0xFF) if is_byte else str_encode(" " * at + text[at:], codec)
        elif errors != "ignore":
            result += b"?" if errors == "replace" else str_encode(escaped_text(char), codec)
    return result


@model("standalone.str.encode")
def any_encoded(text: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    codec = codec_called(encoding)
    if codec is None or not is_error_handler(errors):
        return fallback()
    return str_encode(text, codec) if errors == "strict" else encoded_leniently(text, codec, errors)


def sequence_at(data: bytes, start: int, codec: int) -> int:
    """The size of the character there. It is negated if that many bytes are wrong."""
    lead = data[start]
    if lead < 0x80 or codec == CODEC_LATIN1:
        return 1
    if codec == CODEC_ASCII or not 0xC2 <= lead <= 0xF4:
        return -1
    lowest = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    highest = 0x9F if lead == 0xED else 0x8F if lead == 0xF4 else 0xBF
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    for taken in range(1, size):
        if start + taken == len(data) or not lowest <= data[start + taken] <= highest:
            return -taken
        lowest, highest = 0x80, 0xBF
    return size


@outline
def decoded_leniently(data: bytes, codec: int, errors: str) -> str:
    result, start, at = "", 0, 0
    while at < len(data):
        size = sequence_at(data, at, codec)
        if size < 0:
            result += bytes_decode(data[start:at], codec)
            start = at - size
            if errors == "replace":
                result += "\ufffd"
            elif errors != "ignore":
                for byte in data[at:start]:
                    result += chr(0xDC00 + byte) if errors == "surrogateescape" else f"\\x{byte:02x}"
        at += abs(size)
    return result + bytes_decode(data[start:], codec)


@model("standalone.bytes.decode", "standalone.bytearray.decode")
def any_decoded(data: Any, /, encoding: Any = "utf-8", errors: Any = "strict") -> Any:
    codec = codec_called(encoding)
    if codec is None or not is_error_handler(errors):
        return fallback()
    whole = frozen_bytes(data)
    return bytes_decode(whole, codec) if errors == "strict" else decoded_leniently(whole, codec, errors)


@model("standalone.builtins.bytes", "standalone.builtins.bytearray")
def bytes_of_anything(source: Any = b"", encoding: Any = ..., errors: Any = "strict") -> Any:
    is_frozen = replaced_name() == "bytes"
    if is_a(source, TEXT) and not is_a(encoding, "nothing"):
        data = any_encoded(source, encoding, errors)
        return data if is_frozen else bytearray(data)
    if tuple_length(keyword_names()) != 0 or is_a(source, "object known struct"):
        return fallback()
    if is_a(source, "none float char str") or is_complex(source) or not is_a(encoding, "nothing"):
        return refuse_builtin(source, encoding)
    result = new_bytearray(0)
    if is_a(source, "bool int"):
        require_as(fits_long(source), "bytes(2**64)")
        require_as(source >= 0, "bytes(-1)")
        append(result, 0)
        list_repeat_in_place(result, source)
    else:
        for value in source.tobytes() if is_named(source, "array") else source:
            byte = as_index(value)
            require_as(0 <= byte < 256, "bytes([256])" if is_frozen else "bytearray([256])")
            append(result, byte)
    return bytes_from_list(result) if is_frozen else result


@model("standalone.bytearray.extend")
def extend_with_anything(items: Any, source: Any, /) -> Any:
    if is_named(source, "array") or not is_a(source, "dict set handle generator"):
        return refuse_method(items, source)
    return extend_bytearray(items, list(source))


# ---- Hexadecimal


@outline
def hex_of(data: bytes) -> str:
    return "".join([("0123456789abcdef"[byte >> 4] + "0123456789abcdef"[byte & 15]) for byte in data])


@model("standalone.bytes.hex", "standalone.bytearray.hex")
def any_hex(data: Any, /, sep: Any = ..., bytes_per_sep: Any = 1) -> Any:
    digits = hex_of(frozen_bytes(data))
    if is_a(sep, "nothing"):
        return digits
    if not (is_a(sep, "char str bytes") and is_a(bytes_per_sep, "int")):
        return refuse_method(data, sep, bytes_per_sep)
    require_as(fits_long(bytes_per_sep), "b''.hex(' ', 2**63)")
    require_as(-(2**31) <= bytes_per_sep < 2**31, "b''.hex(' ', 2**31)")
    require_as(len(sep) == 1, "b''.hex('')")
    require_as(sep.isascii(), "b''.hex('\\xff')")
    size = 2 * abs(bytes_per_sep)
    if size == 0:
        return digits
    # A positive count groups from the right.
    first = 0 if bytes_per_sep < 0 else -(-len(digits) % size)
    return widened_text(sep).join([digits[max(at, 0) : at + size] for at in range(first, len(digits), size)])


def hex_digit_value(text: str, at: int) -> int:
    value = "0123456789abcdefABCDEF".find(text[at]) if at < len(text) else -1
    if value < 0:
        require_as(at < len(text) or python_version() < 314, "bytes.fromhex('1')")
        raise ValueError(f"non-hexadecimal number found in fromhex() arg at position {at}")
    return value if value < 16 else value - 6


@outline
def bytes_in_hex(text: str) -> bytes:
    for at, char in enumerate(text):
        if not char.isascii():
            hex_digit_value(text, at)
    result, at = new_bytearray(0), 0
    while at < len(text):
        if text[at] not in ASCII_WHITESPACE:
            append(result, hex_digit_value(text, at) << 4 | hex_digit_value(text, at + 1))
            at += 1
        at += 1
    return bytes_from_list(result)


@model("builtins.bytes.fromhex")
def bytes_from_hex(text: Any, /) -> Any:
    return bytes_in_hex(text) if is_a(text, TEXT) else fallback()


@model("builtins.bytearray.fromhex")
def bytearray_from_hex(text: Any, /) -> Any:
    return bytearray(bytes_from_hex(text))


# ---- Ints. Their hexadecimal digits take linear time.


def is_little_endian(order: Any) -> bool:
    require_as(order == "little" or order == "big", "int.from_bytes(b'', '')")
    return bool(order == "little")


@outline
def bytes_of_int(number: int, size: int, is_little: bool, is_signed: bool) -> bytes:
    require_as(size >= 0, "(1).to_bytes(-1)")
    require_as(is_signed or number >= 0, "(-1).to_bytes()")
    bits = (~number if number < 0 else number).bit_length() + (is_signed and number > 0 or number < -1)
    require_as(bits <= 8 * size, "(256).to_bytes()")
    if size == 0 and number < 0 and not cpython_accepts("(-1).to_bytes(0, signed=True)"):
        raise_as("(256).to_bytes()")
    data = bytes_in_hex(format(number % (1 << 8 * size), "x").rjust(2 * size, "0")) if size else b""
    return data[::-1] if is_little else data


@model("int.to_bytes", "bool.to_bytes")
def int_as_bytes(number: Any, /, length: Any = 1, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if not is_a(byteorder, TEXT):
        return refuse_method(number, length, byteorder)
    return bytes_of_int(integer(number), size_argument(length), is_little_endian(byteorder), bool(signed))


@outline
def int_of_bytes(data: bytes, is_little: bool, is_signed: bool) -> int:
    number = int("0" + hex_of(data[::-1] if is_little else data), 16)
    return number - (1 << 8 * len(data)) if is_signed and number.bit_length() == 8 * len(data) > 0 else number


@model("builtins.int.from_bytes")
def int_from_bytes(bytes: Any, byteorder: Any = "big", *, signed: Any = False) -> Any:
    if is_a(bytes, "none bool int float char str") or not is_a(byteorder, TEXT):
        return refuse_call("int", bytes, byteorder)
    is_little = is_little_endian(byteorder)
    return int_of_bytes(builtin_bytes_of(bytes), is_little, bool(signed))


def builtin_bytes_of(source: Any) -> Any:
    return source if is_a(source, "bytes") else bytes(source)
