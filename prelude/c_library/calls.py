"""The arguments and results of a call from C, and the loop of a ufunc. See also runtime/library.h."""

from typing import Any

from ..constants import LONGEST
from ..ndarrays.numbers import load_element, store_element
from ..ndarrays.primitives import item_size, load_number, wrapping_add, wrapping_multiply
from ..primitives import (
    apply,
    boxed,
    confine,
    is_a,
    model,
    pack,
    require,
    runtime,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import I64, Object
from ..vocabulary.foreign import C_BUFFER, C_CONST_POINTER, C_NUMBER, C_POINTER, C_TEXT, C_VOID
from ..vocabulary.pointers import ANY_REGION, unbounded_pointer
from .strided import new_strided, number_for_c


@runtime("hasten_previous_error")
def previous_error() -> I64: ...


@runtime("hasten_text_from_c", "fails")
def text_from_c(address: I64) -> str: ...


@runtime("hasten_text_for_c", "fails")
def text_for_c(text: Object) -> I64: ...


def word_at(address: int, index: int) -> Any:
    return load_number("int64", ANY_REGION, boxed(None), address, index)


def words_at(address: int, start: int, count: int) -> Any:
    return (
        pack()
        if count == 0
        else tuple_join(pack(word_at(address, start)), words_at(address, start + 1, count - 1))
    )


def extent_from_c(extent: int) -> int:
    require(0 <= extent <= LONGEST, "ValueError", "the length of an array is out of range")
    return confine(extent, 0, LONGEST)


def extents_of_view(name: str, shape: int, wanted: Any, axis: int) -> Any:
    """`wanted` has None for each that may be anything."""
    if axis == tuple_length(wanted):
        return pack()
    extent, size = extent_from_c(word_at(shape, axis)), tuple_at(wanted, axis)
    if size is not None and size != extent:
        raise ValueError(f"axis {axis} of `{name}` has {extent} items, but its core dimension is {size}")
    return tuple_join(pack(extent), extents_of_view(name, shape, wanted, axis + 1))


def array_from_c(dtype: str, name: str, view: int, sizes: Any) -> Any:
    """A `__pp_array` has: data, ndim, shape, strides and offset_bytes."""
    data, rank, shape, strides, offset = words_at(view, 0, 5)
    start = wrapping_add(data, offset)
    if tuple_length(sizes) == 0:
        return new_strided(dtype, start, pack(1), pack(0))
    if rank != tuple_length(sizes):
        raise ValueError(f"`{name}` has {rank} dimensions, and needs {tuple_length(sizes)}")
    return new_strided(
        dtype, start, extents_of_view(name, shape, sizes, 0), words_at(strides, 0, tuple_length(sizes))
    )


@model("c.__argument__")
def argument_from_c(kind: int, dtype: str, name: str, value: Any, sizes: Any) -> Any:
    if kind == C_NUMBER:
        return value
    if kind == C_POINTER or kind == C_CONST_POINTER:
        return unbounded_pointer(dtype, value, kind == C_POINTER)
    if value == 0 and not (kind == C_BUFFER and tuple_at(sizes, 0) == 0):
        raise ValueError(f"`{name}` is NULL")
    if kind == C_BUFFER:
        return new_strided(dtype, value, pack(extent_from_c(tuple_at(sizes, 0))), pack(item_size(dtype)))
    return text_from_c(value) if kind == C_TEXT else array_from_c(dtype, name, value, sizes)


@model("c.__result__")
def result_for_c(kind: int, dtype: str, value: Any) -> Any:
    if kind == C_TEXT:
        require(is_a(value, "char str"), "TypeError", "C needs a str here")
        return text_for_c(value)
    return None if kind == C_VOID else number_for_c(dtype, value)


def core_extents(dimensions: int, axes: Any, start: int) -> Any:
    if start == tuple_length(axes):
        return pack()
    extent = extent_from_c(word_at(dimensions, 1 + tuple_at(axes, start)))
    return tuple_join(pack(extent), core_extents(dimensions, axes, start + 1))


def loop_walks(operands: Any, index: int, args: int, dimensions: int, steps: int) -> Any:
    """Each operand's dtype, first address and step, and for an array its extents and strides."""
    if index == tuple_length(operands):
        return pack()
    dtype, is_array, axes, first_stride = tuple_at(operands, index)
    if not is_array:
        extents = strides = pack()
    elif tuple_length(axes) == 0:
        extents, strides = pack(1), pack(0)
    else:
        extents, strides = (
            core_extents(dimensions, axes, 0),
            words_at(steps, first_stride, tuple_length(axes)),
        )
    walk = pack(dtype, word_at(args, index), word_at(steps, index), extents, strides)
    return tuple_join(pack(walk), loop_walks(operands, index + 1, args, dimensions, steps))


def loop_arguments(walks: Any, index: int, round_number: int) -> Any:
    if index == tuple_length(walks):
        return pack()
    dtype, start, step, extents, strides = tuple_at(walks, index)
    address = wrapping_add(start, wrapping_multiply(round_number, step))
    if tuple_length(extents) == 0:
        argument = load_element(dtype, ANY_REGION, boxed(None), address, 0)
    else:
        argument = new_strided(dtype, address, extents, strides)
    return tuple_join(pack(argument), loop_arguments(walks, index + 1, round_number))


@model("c.__loop__")
def loop_from_c(
    kernel: Any, operands: Any, result_dtype: str, args: int, dimensions: int, steps: int
) -> None:
    walks = loop_walks(operands, 0, args, dimensions, steps)
    output = step = 0
    if result_dtype != "":
        output, step = word_at(args, tuple_length(operands)), word_at(steps, tuple_length(operands))
    for round_number in range(word_at(dimensions, 0)):
        result = apply(kernel, loop_arguments(walks, 0, round_number))
        if result_dtype != "":
            address = wrapping_add(output, wrapping_multiply(round_number, step))
            store_element(
                result_dtype, ANY_REGION, boxed(None), address, 0, number_for_c(result_dtype, result)
            )
