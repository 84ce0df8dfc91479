"""An array is a record of a list of raw numbers, an offset, extents, strides and whether it may be written.

Each of those ints is given its whole range, and all lists of one dtype are born in one place. So arrays of
one dtype and rank have one type, and an outlined routine is compiled once for them all.
"""

from typing import Any

from ...ndarrays.numbers import highest_int, lowest_int
from ...ndarrays.primitives import dtype_of, ndim_of, typed_record
from ...primitives import (
    confine,
    fields,
    init,
    int_to_float,
    is_record,
    length,
    load,
    new_list,
    outline,
    pack,
    require,
    rising,
    set_length,
    store,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..numbers import kernel_number

# Sizes and indexes are int32s.
MOST_ELEMENTS = 2**31 - 1


def carried_word(word: str) -> Any:
    """A constant that stays one in an outlined function, where `dtype_of` reads it."""
    return typed_record("kernel word", pack(word))


def items_between(items: Any, start: int, end: int) -> Any:
    if start >= end:
        return pack()
    return tuple_join(pack(tuple_at(items, start)), items_between(items, start + 1, end))


def item_repeated(item: Any, count: int) -> Any:
    return pack() if count <= 0 else tuple_join(pack(item), item_repeated(item, count - 1))


def as_extent(n: int) -> int:
    return rising(confine(n, 0, MOST_ELEMENTS), 0, MOST_ELEMENTS)


def as_stride(n: int) -> int:
    return rising(confine(n, -MOST_ELEMENTS, MOST_ELEMENTS), -MOST_ELEMENTS, MOST_ELEMENTS)


def any_raw(raw: Any, dtype: str) -> Any:
    """An int gets the whole range of its dtype."""
    return (
        raw if dtype == "bool" or dtype == "float64" else rising(raw, lowest_int(dtype), highest_int(dtype))
    )


# ---- The record


def is_kernel_array(value: Any) -> bool:
    return is_record(value, "kernel array")


def array_record(dtype: str, storage: Any, offset: int, shape: Any, strides: Any, writable: int) -> Any:
    form = pack(dtype, tuple_length(shape))
    return typed_record("kernel array", form, storage, as_extent(offset), shape, strides, writable)


def shape_of_array(array: Any) -> Any:
    return fields(array)[2]


def strides_of_array(array: Any) -> Any:
    """In elements."""
    return fields(array)[3]


def extent_along(array: Any, axis: int) -> Any:
    return tuple_at(tuple_at(fields(array), 2), axis)


def stride_along(array: Any, axis: int) -> Any:
    return tuple_at(tuple_at(fields(array), 3), axis)


def view_of_array(array: Any, shift: int, shape: Any, strides: Any) -> Any:
    storage, offset, _, _, writable = fields(array)
    return array_record(dtype_of(array), storage, offset + shift, shape, strides, writable)


def array_row(array: Any, index: int) -> Any:
    _, _, shape, strides, _ = fields(array)
    rank = ndim_of(array)
    shift = index * tuple_at(strides, 0)
    return view_of_array(array, shift, items_between(shape, 1, rank), items_between(strides, 1, rank))


def raw_at(array: Any, shift: int) -> Any:
    storage, offset, _, _, _ = fields(array)
    return load(storage, confine(offset + shift, 0, MOST_ELEMENTS))


def set_raw_at(array: Any, shift: int, raw: Any) -> None:
    storage, offset, _, _, _ = fields(array)
    store(storage, confine(offset + shift, 0, MOST_ELEMENTS), raw)


def set_flat_item(array: Any, index: int, raw: Any) -> None:
    """The array is contiguous."""
    set_raw_at(array, index, raw)


def vector_item(vector: Any, index: int) -> Any:
    return raw_at(vector, index * stride_along(vector, 0))


def set_vector_item(vector: Any, index: int, raw: Any) -> None:
    set_raw_at(vector, index * stride_along(vector, 0), raw)


def scalar_or_array(array: Any) -> Any:
    """NumPy gives a scalar for a result with no dimensions."""
    return kernel_number(dtype_of(array), raw_at(array, 0)) if ndim_of(array) == 0 else array


def require_writable(array: Any, message: str) -> None:
    require(fields(array)[4] != 0, "ValueError", message)


# ---- Shapes


def size_from_axis(shape: Any, axis: int) -> int:
    if axis >= tuple_length(shape):
        return 1
    return confine(tuple_at(shape, axis) * size_from_axis(shape, axis + 1), 0, MOST_ELEMENTS)


def size_of_array(array: Any) -> int:
    return size_from_axis(shape_of_array(array), 0)


def checked_extents(shape: Any, axis: int, size: int) -> Any:
    """An empty array is limited too, so that its strides are in range."""
    if axis == tuple_length(shape):
        return pack()
    extent = tuple_at(shape, axis)
    require(extent >= 0, "ValueError", "negative dimensions are not allowed")
    require(extent <= MOST_ELEMENTS, "ValueError", "array is too big")
    extent = as_extent(extent)
    size = size * extent if extent > 0 else size
    require(size <= MOST_ELEMENTS, "ValueError", "array is too big")
    return tuple_join(pack(extent), checked_extents(shape, axis + 1, as_extent(size)))


def dense_strides(shape: Any, axis: int) -> Any:
    if axis == tuple_length(shape):
        return pack()
    return tuple_join(pack(as_stride(size_from_axis(shape, axis + 1))), dense_strides(shape, axis + 1))


def is_dense_from(array: Any, axis: int) -> bool:
    """True if the elements of this axis and the later ones are adjacent, and in C order."""
    if axis == ndim_of(array):
        return True
    is_dense = stride_along(array, axis) == size_from_axis(shape_of_array(array), axis + 1)
    return (is_dense or extent_along(array, axis) == 1) and is_dense_from(array, axis + 1)


def extents_text(shape: Any, axis: int, separator: str) -> Any:
    if axis == tuple_length(shape):
        return ",)" if axis == 1 else ")" if axis > 0 else "()"
    return (
        f"{separator if axis > 0 else '('}{tuple_at(shape, axis)}{extents_text(shape, axis + 1, separator)}"
    )


@outline
def shape_text(shape: Any) -> Any:
    """As NumPy's errors write it."""
    return extents_text(shape, 0, ",")


# ---- New arrays


def zero_raw(dtype: str) -> Any:
    return False if dtype == "bool" else 0.0 if dtype == "float64" else any_raw(0, dtype)


@outline
def zeroed_storage(word: Any, count: int) -> Any:
    dtype = dtype_of(word)
    storage = new_list(count)
    # The compiler knows no more of this zero than its dtype, so no later store changes the list's type.
    if dtype == "bool":
        zero: Any = length(storage) != 0
    else:
        zero = int_to_float(rising(0, -1, 1)) if dtype == "float64" else zero_raw(dtype)
    for index in range(count):
        init(storage, index, zero)
    set_length(storage, count)
    return storage


def new_kernel_array(dtype: str, shape: Any) -> Any:
    extents = checked_extents(shape, 0, 1)
    storage = zeroed_storage(carried_word(dtype), as_extent(size_from_axis(extents, 0)))
    return array_record(dtype, storage, 0, extents, dense_strides(extents, 0), rising(1, 0, 1))
