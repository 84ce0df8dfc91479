"""`input`, `scan`, `buffer`, `read_ints` and `read_token`."""

from __future__ import annotations

from typing import Any

from ..primitives import (
    Form,
    arguments_of,
    array,
    as_index,
    bounded,
    has_token,
    head_of,
    is_given,
    new_tuple,
    next_int,
    next_line,
    next_text,
    next_token,
    pack,
    parsed_document,
    rarely,
    require,
    tuple_join,
    type_code_of,
)
from .zeros import item_form_of, unrefined


def type_code_for(form: Form) -> str:
    """That of `array.array`."""
    head = head_of(form)
    name = arguments_of(form)[0] if head == "width" else head
    if name == "int" or name == "i64" or name == "u64":
        return "Q" if name == "u64" else "q"
    if name == "float" or name == "single":
        return "d" if name == "float" else "f"
    if name == "i8" or name == "u8":
        return "b" if name == "i8" else "B"
    if name == "i16" or name == "u16":
        return "h" if name == "i16" else "H"
    require(name == "i32" or name == "u32", "TypeError", "a buffer holds ints or floats")
    return "i" if name == "i32" else "I"


def zeroed_buffer(form: Form, count: int, /) -> Any:
    code = type_code_for(form)
    require(as_index(count) >= 0, "ValueError", "the length of a buffer cannot be negative")
    return array(code, (0,)) * as_index(count)


def is_one_token(form: Form) -> bool:
    head = head_of(form)
    return head == "int" or head == "width" or head == "float" or head == "single" or head == "str"


def are_tokens(forms: Any, start: int) -> bool:
    return start == len(forms) or (is_one_token(forms[start]) and are_tokens(forms, start + 1))


def row_form(form: Form) -> Form:
    """An array is read as a tuple. Any other refinement stays, and is refused: nothing here would test it."""
    is_array = head_of(form) == "length" and head_of(arguments_of(form)[0]) == "tuples"
    return unrefined(form) if is_array else form


def is_long_row(form: Form) -> bool:
    return (
        head_of(form) == "length"
        and head_of(arguments_of(form)[0]) == "tuples"
        and is_one_token(item_form_of(form))
    )


def require_field_count(texts: list[str], count: int) -> None:
    if rarely(len(texts) != count):
        raise ValueError(f"the line has {len(texts)} fields, and not {count}")


def is_document(form: Form) -> bool:
    head = head_of(form)
    if head == "class":
        return hasattr(arguments_of(form)[0], "model_validate")
    if head == "list":
        return is_document(arguments_of(form)[0])
    return head == "dataclass" or (head == "custom" and head_of(arguments_of(form)[0]) == "dict")


def within_width(form: Form, number: int) -> int:
    if head_of(form) == "width":
        name, low, high = arguments_of(form)
        if rarely(number < low) or rarely(number > high):
            raise OverflowError(f"{number} is beyond the range of {name}")
    return number


def field_as(form: Form, text: str) -> Any:
    head = head_of(form)
    if head == "str":
        return text
    return float(text) if head == "float" or head == "single" else within_width(form, int(text))


def fields_as(forms: Any, texts: list[str], start: int) -> Any:
    if start == len(forms):
        return pack()
    return tuple_join(pack(field_as(forms[start], texts[start])), fields_as(forms, texts, start + 1))


def line_as(wanted: Form, /) -> Any:
    form = row_form(wanted)
    if is_one_token(form):
        return field_as(form, next_line())
    if is_document(form):
        return parsed_document(form, next_line())
    head, arguments = head_of(form), arguments_of(form)
    is_row = (head == "tuple" or head == "list" or head == "Buffer") and are_tokens(arguments, 0)
    require(is_row or is_long_row(form), "TypeError", "hasten.input cannot read this type")
    texts = next_line().split()
    if head == "tuple":
        require_field_count(texts, len(arguments))
        return new_tuple(fields_as(arguments, texts, 0))
    if head == "length":
        require_field_count(texts, arguments[1])
        return tuple([field_as(item_form_of(form), text) for text in texts])
    values = [field_as(arguments[0], text) for text in texts]
    return values if head == "list" else array(type_code_for(arguments[0]), values)


def token_as(form: Form) -> Any:
    head = head_of(form)
    if head == "int" or head == "width":
        return within_width(form, next_int())
    return field_as(form, next_text())


def each_token_as(forms: Any, start: int) -> Any:
    if start == len(forms):
        return pack()
    return tuple_join(pack(token_as(forms[start])), each_token_as(forms, start + 1))


def tokens_as(wanted: Form, count: Any = ..., /) -> Any:
    form = row_form(wanted)
    head, arguments = head_of(form), arguments_of(form)
    require(is_given(count) == (head == "Buffer"), "TypeError", "hasten.scan takes a count for a Buffer only")
    if head == "Buffer":
        values = zeroed_buffer(arguments[0], count)
        for index in range(len(values)):
            values[index] = token_as(arguments[0])
        return values
    if head == "tuple" and are_tokens(arguments, 0):
        return new_tuple(each_token_as(arguments, 0))
    if is_long_row(form):
        return tuple([token_as(item_form_of(form)) for _ in range(arguments[1])])
    require(is_one_token(form), "TypeError", "hasten.scan cannot read this type")
    return token_as(form)


def read_ints(buffer: Any, /) -> int:
    """Fills the buffer from the front, or as far as the input goes. Gives the count."""
    count = bounded(0)
    while count < len(buffer) and has_token():
        buffer[count] = next_int()
        count = bounded(count + 1)
    return count


def read_token(buffer: Any, /) -> int:
    """Stores the bytes of the next token that fit, one to a slot. Gives their count: 0 at the end."""
    token = next_token() if has_token() else b""
    count = min(len(token), len(buffer))
    is_signed = type_code_of(buffer) == "b"
    for index in range(count):
        byte = token[index]
        buffer[index] = byte - 256 if is_signed and byte > 127 else byte
    return count
