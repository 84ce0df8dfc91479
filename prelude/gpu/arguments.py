"""A kernel's arguments, from their words. src/backend/gpu/forms.h lists the forms."""

from typing import Any

from ..constants import LONGEST
from ..dialect.primitives import call_firmware
from ..ndarrays.primitives import has_kind
from ..ndarrays.scalars import new_scalar
from ..primitives import (
    arguments_of,
    confine,
    head_of,
    mentions,
    model,
    new_tuple,
    pack,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .arrays import new_device_array, packed_strides
from .operations import int_from_word
from .pointers import new_device_pointer
from .sequences import new_device_sequence


def argument_number(place: int, word: int, dtype: str) -> Any:
    signature = "II:f" if has_kind(dtype, "f") else "II:b" if dtype == "bool" else "II:I"
    number = call_firmware("argument", signature, pack(place, word))
    return int_from_word(number, dtype) if has_kind(dtype, "iu") else number


def argument_numbers(place: int, word: int, count: int, least: int) -> Any:
    if count == 0:
        return pack()
    first = confine(argument_number(place, word, "int64"), least, LONGEST)
    return tuple_join(pack(first), argument_numbers(place, word + 1, count - 1, least))


def argument_items(place: int, word: int, forms: Any, start: int) -> Any:
    if start == tuple_length(forms):
        return pack(pack(), word)
    item, word = argument_from(place, word, tuple_at(forms, start))
    rest, word = argument_items(place, word, forms, start + 1)
    return pack(tuple_join(pack(item), rest), word)


def memory_argument(place: int, word: int, form: str) -> Any:
    head, dtype, is_mutable = head_of(form), arguments_of(form)[0], not mentions(form, "const")
    address = argument_number(place, word, "int64")
    rank = arguments_of(form)[1] if head == "array" else 1
    extents = argument_numbers(place, word + 1, rank, 0)
    word += 1 + rank
    if head == "array":
        is_strided = mentions(form, "strided")
        strides = argument_numbers(place, word, rank, -LONGEST) if is_strided else packed_strides(extents, 0)
        made = new_device_array(dtype, address, 0, extents, strides, is_mutable)
        return pack(made, word + rank if is_strided else word)
    if head != "ptr":
        return pack(new_device_sequence(head, dtype, address, extents[0], is_mutable), word)
    if not mentions(form, "offset"):
        return pack(new_device_pointer(dtype, address, extents[0], 0, is_mutable), word)
    index = argument_number(place, word, "int64")
    return pack(new_device_pointer(dtype, address, extents[0], index, is_mutable), word + 1)


def argument_from(place: int, word: int, form: str) -> Any:
    """The value, and the next word, packed."""
    head = head_of(form)
    if head == "none":
        return pack(None, word)
    if head == "tuple":
        items, word = argument_items(place, word, arguments_of(form), 0)
        return pack(new_tuple(items), word)
    if head == "scalar":
        dtype = arguments_of(form)[0]
        return pack(new_scalar(dtype, argument_number(place, word, dtype)), word + 1)
    if mentions(form, "["):
        return memory_argument(place, word, form)
    return pack(argument_number(place, word, "float64" if form == "float" else form), word + 1)


@model("gpu.argument")
def kernel_argument(place: int, form: str, /) -> Any:
    return argument_from(place, 0, form)[0]


@model("gpu.result")
def kernel_result(_value: Any, /) -> None:
    """A launch drops it."""
