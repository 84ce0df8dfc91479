"""The tests of what kind of characters a str has. CPython's tables are needed only beyond ASCII."""

from typing import Any

from .primitives import fallback, model, rarely, trust
from .strings import code_point_at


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


def classify(text: Any, test: Any) -> Any:
    if len(text) == 1:
        code = code_point_at(text, 0)
        if not rarely(code > 0x7F):
            return test(code)
    return trust(fallback(), "bool")


@model("str.isdigit", "str.isdecimal", "str.isnumeric")
def text_is_digit(text: Any, /) -> Any:
    return classify(text, is_ascii_digit)


@model("str.islower")
def text_is_lower(text: Any, /) -> Any:
    return classify(text, is_ascii_lower)


@model("str.isupper")
def text_is_upper(text: Any, /) -> Any:
    return classify(text, is_ascii_upper)


@model("str.isalpha")
def text_is_letter(text: Any, /) -> Any:
    return classify(text, is_ascii_letter)


@model("str.isalnum")
def text_is_letter_or_digit(text: Any, /) -> Any:
    return classify(text, is_ascii_letter_or_digit)


@model("str.isspace")
def text_is_space(text: Any, /) -> Any:
    return classify(text, is_ascii_space)
