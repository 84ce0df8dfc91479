"""The constants of the `string` module."""

from .primitives import model

ASCII_LOWERCASE = "abcdefghijklmnopqrstuvwxyz"
ASCII_UPPERCASE = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
ASCII_DIGITS = "0123456789"
ASCII_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
ASCII_WHITESPACE = " \t\n\r\v\f"


@model("string.ascii_lowercase.__value__")
def string_ascii_lowercase() -> str:
    return ASCII_LOWERCASE


@model("string.ascii_uppercase.__value__")
def string_ascii_uppercase() -> str:
    return ASCII_UPPERCASE


@model("string.ascii_letters.__value__")
def string_ascii_letters() -> str:
    return ASCII_LOWERCASE + ASCII_UPPERCASE


@model("string.digits.__value__")
def string_digits() -> str:
    return ASCII_DIGITS


@model("string.hexdigits.__value__")
def string_hexdigits() -> str:
    return "0123456789abcdefABCDEF"


@model("string.octdigits.__value__")
def string_octdigits() -> str:
    return "01234567"


@model("string.punctuation.__value__")
def string_punctuation() -> str:
    return ASCII_PUNCTUATION


@model("string.whitespace.__value__")
def string_whitespace() -> str:
    return ASCII_WHITESPACE


@model("string.printable.__value__")
def string_printable() -> str:
    return ASCII_DIGITS + ASCII_LOWERCASE + ASCII_UPPERCASE + ASCII_PUNCTUATION + ASCII_WHITESPACE
