"""The tests of what kind of characters a text has. One ASCII character needs no call."""

from typing import Any

from .primitives import char_to_int, is_a, model, rarely
from .splitting import widest_of
from .text_runtime import (
    TEST_ALNUM,
    TEST_ALPHA,
    TEST_ASCII,
    TEST_DECIMAL,
    TEST_DIGIT,
    TEST_LOWER,
    TEST_NUMERIC,
    TEST_SPACE,
    TEST_UPPER,
    text_passes,
)


def is_within(code: int, low: str, high: str) -> bool:
    return (code >= ord(low)) & (code <= ord(high))


def is_ascii_digit(code: int) -> bool:
    return is_within(code, "0", "9")


def is_ascii_lower(code: int) -> bool:
    return is_within(code, "a", "z")


def is_ascii_upper(code: int) -> bool:
    return is_within(code, "A", "Z")


def is_ascii_letter(code: int) -> bool:
    return is_ascii_lower(code | 0x20)


def is_ascii_letter_or_digit(code: int) -> bool:
    return is_ascii_letter(code) | is_ascii_digit(code)


def is_ascii_space(code: int) -> bool:
    return is_within(code, "\t", "\r") | is_within(code, "\x1c", " ")


def classify(text: Any, test: int, on_ascii: Any) -> Any:
    if is_a(text, "char") and not rarely(char_to_int(text) > 0x7F):
        return on_ascii(char_to_int(text))
    return text_passes(text, test)


@model("str.isdigit", "bytes.isdigit")
def text_is_digit(text: Any, /) -> Any:
    return classify(text, TEST_DIGIT, is_ascii_digit)


@model("str.isdecimal")
def text_is_decimal(text: Any, /) -> Any:
    return classify(text, TEST_DECIMAL, is_ascii_digit)


@model("str.isnumeric")
def text_is_numeric(text: Any, /) -> Any:
    return classify(text, TEST_NUMERIC, is_ascii_digit)


@model("str.islower", "bytes.islower")
def text_is_lower(text: Any, /) -> Any:
    return classify(text, TEST_LOWER, is_ascii_lower)


@model("str.isupper", "bytes.isupper")
def text_is_upper(text: Any, /) -> Any:
    return classify(text, TEST_UPPER, is_ascii_upper)


@model("str.isalpha", "bytes.isalpha")
def text_is_letter(text: Any, /) -> Any:
    return classify(text, TEST_ALPHA, is_ascii_letter)


@model("str.isalnum", "bytes.isalnum")
def text_is_letter_or_digit(text: Any, /) -> Any:
    return classify(text, TEST_ALNUM, is_ascii_letter_or_digit)


@model("str.isspace", "bytes.isspace")
def text_is_space(text: Any, /) -> Any:
    return classify(text, TEST_SPACE, is_ascii_space)


@model("str.isascii", "bytes.isascii")
def text_is_ascii(text: Any, /) -> Any:
    return text_passes(text, TEST_ASCII) if is_a(text, "bytes") else widest_of(text) <= 0x7F
