"""The errors of `%` on text. From 3.15 on they say where the fault is.

A `culprit` is what follows "format argument" there: a space and the value's number or key, or nothing.
"""

from typing import Any, NoReturn

from ..constants import TEXT
from ..instances import full_type_name
from ..primitives import is_a, python_version
from .rejection import name_in_errors, wording


def blamed(message: str, culprit: str) -> str:
    return message.replace("format argument", "format argument" + culprit)


def percent_type_name(value: Any) -> Any:
    return full_type_name(value) if python_version() >= 315 else name_in_errors(value)


def raise_percent_type(statement: str, value: Any, culprit: str, letter: str = "z") -> NoReturn:
    """The statement's error is about None, and its `%o`, `%u` or `%G` stands for the letter."""
    message = (
        wording(statement).replace("%o", "%" + letter).replace("%u", "%" + letter).replace("%G", "%" + letter)
    )
    raise TypeError(blamed(message.replace("NoneType", percent_type_name(value)), culprit))


def raise_not_a_number(value: Any, letter: str, culprit: str, of_bytes: bool) -> NoReturn:
    if letter in "eEfFgG":
        raise_percent_type("b'%G' % None" if of_bytes else "'%G' % None", value, culprit, letter)
    if letter in "oxX":
        raise_percent_type("'%o' % None", value, culprit, letter)
    is_renamed = of_bytes and letter == "i" and python_version() < 314
    raise_percent_type("'%u' % None", value, culprit, "d" if is_renamed else letter)


def raise_not_one_character(value: Any, culprit: str) -> NoReturn:
    message = wording(
        "'%c' % ('@' * 77)"
        if is_a(value, TEXT)
        else "b'%c' % bytes(77)"
        if is_a(value, "bytes")
        else "b'%c' % bytearray(77)"
    )
    raise TypeError(blamed(message.replace("77", str(len(value))), culprit))


def require_percent_value(is_there: bool, count: int) -> None:
    if not is_there:
        raise TypeError(wording("'%s' % ()").replace("0", str(count)))


def raise_unused_values(used: int, count: int, of_bytes: bool) -> NoReturn:
    message = wording("b'' % 0" if of_bytes else "'' % 0")
    raise TypeError(message.replace("required 0, got 1", f"required {used}, got {count}"))


def raise_template_error(statement: str, start: int) -> NoReturn:
    """The statement's template has the fault at its start."""
    raise ValueError(wording(statement).replace("position 0", f"position {start}"))


def raise_unknown_conversion(letter: str, start: int, at: int, of_bytes: bool) -> NoReturn:
    code = ord(letter)
    if python_version() < 315:
        shown_letter = letter if of_bytes or "\x1f" <= letter <= "~" else "?"
        raise ValueError(f"unsupported format character '{shown_letter}' ({code:#x}) at index {at}")
    if letter.isascii() and letter.isalpha():
        raise ValueError(f"unsupported format %{letter} at position {start}")
    if " " <= letter <= "~":
        described = '"\'"' if letter == "'" else f"'{letter}'"
    elif of_bytes:
        described = f"with code {code:#04x}"
    else:
        described = f"'{letter}' (U+{code:04X})" if letter.isprintable() else f"U+{code:04X}"
    raise ValueError(
        f"stray % at position {start} or unexpected format character {described} at position {at}"
    )
