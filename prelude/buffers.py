"""An array, a bytearray or a memoryview that Python owns, once a test has shown its type code.

It stays an object. These operations read and write its numbers in place.
"""

from typing import Any

from .arithmetic import integer, real
from .arrays import holds_floats, int_limits
from .constants import LONGEST
from .mathematics import is_small_real
from .primitives import (
    buffer_code,
    char_to_int,
    confine,
    fail,
    fallback,
    fields,
    float_abs,
    is_a,
    iterator,
    model,
    pack,
    probe,
    rarely,
    rising,
    stop,
    updated,
)
from .runtime import buffer_float, buffer_int, buffer_length, object_length, set_buffer_float, set_buffer_int
from .subscripts import buffer_size

# What a larger number becomes depends on the version.
LARGEST_SINGLE = 3.4e38


def number_at(buffer: Any, index: int) -> Any:
    code = buffer_code(buffer)
    if holds_floats(code):
        return buffer_float(buffer, index, char_to_int(code))
    low, high = int_limits(code)
    return confine(buffer_int(buffer, index, char_to_int(code)), low, high)


def buffer_place(index: int, size: int) -> int:
    if index < 0:
        index += size
    if rarely(index < 0) or rarely(index >= size):
        fail()
    return index


@model("buffer.__getitem__")
def buffer_item(buffer: Any, index: Any) -> Any:
    index = probe(index, "int")
    if not is_a(index, "int"):
        return fallback()
    return number_at(buffer, buffer_place(index, buffer_length(buffer, False)))


@model("buffer.__setitem__")
def set_buffer_item(buffer: Any, index: Any, value: Any) -> None:
    code = buffer_code(buffer)
    index, value = probe(index, "int"), probe(value, "float" if holds_floats(code) else "int")
    if is_a(index, "int") and holds_floats(code):
        if is_small_real(value) and (code == "d" or not rarely(float_abs(real(value)) > LARGEST_SINGLE)):
            place = buffer_place(index, buffer_length(buffer, True))
            return set_buffer_float(buffer, place, char_to_int(code), real(value))
    elif is_a(index, "int") and is_a(value, "bool int"):
        low, high = int_limits(code)
        number = integer(value)
        if rarely(number < low) or rarely(number > high):
            fail()
        place = buffer_place(index, buffer_length(buffer, True))
        return set_buffer_int(buffer, place, char_to_int(code), number)
    fallback()


@model("buffer.__cursor__")
def buffer_begin(buffer: Any) -> Any:
    return iterator("buffer iterator", buffer, rising(0, 0, LONGEST), buffer_size(buffer))


@model("buffer iterator.__step__")
def buffer_step(state: Any) -> Any:
    buffer, index, first_size = fields(state)
    if index >= buffer_length(buffer, False):
        if rarely(index < first_size):
            object_length(buffer)
        stop()
    return pack(number_at(buffer, index), updated(state, buffer, index + 1, first_size))
