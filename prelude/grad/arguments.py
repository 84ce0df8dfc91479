"""The function's arguments and result. src/driver/gradients/forms.h says how they are laid out."""

from typing import Any

from ..arithmetic import real
from ..constants import LONGEST, NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.primitives import dtype_of, typed_record
from ..primitives import (
    arguments_of,
    confine,
    fields,
    head_of,
    is_a,
    iterator,
    may_be,
    model,
    new_tuple,
    pack,
    position,
    stop,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
)
from ..subscripts import slice_span
from .arrays import any_length, array_with_handle, data_word, index_of_key
from .runtime import as_numpy_float, give_up, input_address, read_float, set_result, varied_handle


def input_word(index: int) -> Any:
    return data_word(input_address(), index)


def decoded_items(first: int, forms: Any, done: int = 0) -> Any:
    if done == tuple_length(forms):
        return pack()
    return tuple_join(
        pack(given_value(first + done, tuple_at(forms, done))), decoded_items(first, forms, done + 1)
    )


def given_value(index: int, form: str, is_varied: bool = False) -> Any:
    head = head_of(form)
    if head == "varied":
        return given_value(index, tuple_at(arguments_of(form), 0), True)
    if head == "float" or head == "float64":
        handle = varied_handle(input_word(0)) if is_varied else 0
        number = read_float(handle, input_address(), index)
        return number if head == "float" else as_numpy_float(number)
    word = input_word(index)
    if head == "array":
        dtype, rank = arguments_of(form)
        return array_with_handle(varied_handle(word) if is_varied else word, dtype, rank)
    if head == "tuple":
        return new_tuple(decoded_items(any_length(word), arguments_of(form)))
    if head == "list":
        return typed_record(
            "grad list", arguments_of(form), any_length(word + 1), any_length(input_word(word))
        )
    return None if head == "none" else word != 0 if head == "bool" else word


@model("grad.argument")
def grad_argument(index: int, form: str) -> Any:
    return given_value(index + 1, form)


@model("grad.result")
def grad_result(value: Any) -> None:
    if not may_be(value, NUMBERS):
        refuse("its result is not a float")
    set_result(real(value) if is_a(value, NUMBERS) else give_up())


# ---- A list of the caller's is read where it is. It has no model of anything that would change it.


def given_item(items: Any, index: int) -> Any:
    return given_value(any_length(fields(items)[0] + index), dtype_of(items))


@model("grad list.__len__")
def given_length(items: Any, /) -> Any:
    return fields(items)[1]


@model("grad list.__bool__")
def given_is_filled(items: Any) -> bool:
    return len(items) != 0


@model("grad list.__getitem__")
def given_subscript(items: Any, key: Any) -> Any:
    return given_item(items, position(index_of_key(key), len(items), ""))


@model("grad list.__getslice__")
def given_slice(items: Any, start: Any, end: Any, step: Any) -> Any:
    first, stride, count = slice_span(len(items), start, end, step)
    return [given_item(items, confine(first + done * stride, 0, LONGEST)) for done in range(count)]


@model("grad list.copy")
def given_copy(items: Any, /) -> Any:
    return list(items)


@model("grad list.__reversed__")
def given_reversed(items: Any, /) -> Any:
    return iter(items[::-1])


@model("grad list.__cursor__")
def given_begin(items: Any) -> Any:
    return iterator("grad list iterator", items, any_length(0))


@model("grad list iterator.__step__")
def given_step(state: Any) -> Any:
    items, index = fields(state)
    if index >= len(items):
        stop()
    return pack(given_item(items, index), updated(state, items, any_length(index + 1)))
