"""Subscripts of arrays, and loops over them."""

from typing import Any

from ..arithmetic import integer
from ..complex_numbers import is_complex
from ..constants import LONGEST
from ..primitives import (
    boxed,
    cursor,
    expect,
    fail,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_abs,
    is_a,
    is_named_tuple,
    is_record,
    iterator,
    may_be,
    model,
    pack,
    rarely,
    rising,
    stop,
    tuple_at,
    tuple_join,
    tuple_length,
    updated,
    with_members,
)
from ..subscripts import slice_span
from .fusion import assign_all
from .numbers import converted_number, load_element, python_dtype, store_element, weak_fits, weak_number
from .primitives import (
    axis_position,
    dtype_of,
    has_kind,
    is_ellipsis,
    modelled_builtin,
    ndim_of,
    typed_record,
    wrapping_add,
    wrapping_multiply,
)
from .scalars import is_any_scalar, is_numpy_integer, is_numpy_scalar, may_overflow, new_scalar, number_of
from .views import MOST_DIMENSIONS, array_by_numpy, inner_view, is_ndarray, shape_of, strides_of, user_view


def is_whole_number(value: Any) -> bool:
    """A bool is not: as a subscript it is a mask."""
    return is_a(value, "int") or (is_numpy_scalar(value) and is_numpy_integer(value))


def is_slice_part(part: Any) -> bool:
    return part is None or is_whole_number(part)


@model("numpy slice.__new__")
def new_slice(start: Any, end: Any, step: Any) -> Any:
    start, end, step = expect(start, "int"), expect(end, "int"), expect(step, "int")
    if is_slice_part(start) and is_slice_part(end) and is_slice_part(step):
        return typed_record("numpy slice", pack(), start, end, step)
    return fallback()


@model("numpy slice.__copy__")
def slice_to_object(key: Any) -> Any:
    start, end, step = fields(key)
    return boxed(slice)(start, end, step)


def is_slice_key(key: Any) -> bool:
    return is_record(key, "numpy slice")


def plain_keys(keys: Any, start: int) -> Any:
    if start == tuple_length(keys):
        return pack()
    key = tuple_at(keys, start)
    if not is_ellipsis(key):
        key = expect(key, "int")
        key = number_of(key) if is_whole_number(key) else key
    return tuple_join(pack(key), plain_keys(keys, start + 1))


def subscript_keys(key: Any) -> Any:
    return plain_keys(key if is_a(key, "tuple") and not is_named_tuple(key) else pack(key), 0)


def count_keys(keys: Any, start: int, wanted: Any) -> int:
    return (
        0
        if start == tuple_length(keys)
        else count_keys(keys, start + 1, wanted) + wanted(tuple_at(keys, start))
    )


def axes_taken(key: Any) -> int:
    if is_ndarray(key):
        return ndim_of(key) if dtype_of(key) == "bool" else 1
    return 0 if is_a(key, "none") or is_ellipsis(key) else 1


def axes_made(key: Any) -> int:
    return 1 if is_a(key, "none") or is_slice_key(key) else 0


def ellipses_in(key: Any) -> int:
    return 1 if is_ellipsis(key) else 0


def others_in(key: Any) -> int:
    """1 for a key that does not give a view."""
    return 0 if is_a(key, "int none") or is_slice_key(key) or is_ellipsis(key) else 1


def unknowns_in(key: Any) -> int:
    return 0 if is_ndarray(key) and has_kind(dtype_of(key), "biu") else others_in(key)


def rank_left(array: Any, keys: Any) -> int:
    """Leaving out what arrays among the keys add. -1 if NumPy rejects the keys, or gives 0 dimensions."""
    untouched = ndim_of(array) - count_keys(keys, 0, axes_taken)
    rank = untouched + count_keys(keys, 0, axes_made)
    ellipses = count_keys(keys, 0, ellipses_in)
    is_plain = untouched >= 0 and rank <= MOST_DIMENSIONS and (ellipses == 0 or (ellipses == 1 and rank > 0))
    return rank if is_plain else -1


def index_rank(keys: Any, start: int) -> int:
    if start == tuple_length(keys):
        return 0
    key = tuple_at(keys, start)
    own = 0 if not is_ndarray(key) else 1 if dtype_of(key) == "bool" else ndim_of(key)
    return max(own, index_rank(keys, start + 1))


def check_keys(keys: Any, start: int) -> None:
    """NumPy looks at all the keys before it uses any."""
    if start < tuple_length(keys):
        key = tuple_at(keys, start)
        if is_a(key, "int") and (rarely(key < -(2**63)) or rarely(key >= 2**63)):
            fail()
        check_keys(keys, start + 1)


def sliced_axis(extent: int, key: Any) -> Any:
    start, end, step = fields(key)
    if start is None and end is None and step is None:
        return pack(0, 1, extent)
    first, stride, count = slice_span(extent, start, end, step)
    return pack(first if count > 0 else 0, stride if step is None or count > 0 else 1, count)


def selection(array: Any, keys: Any, start: int, axis: int, spare: int) -> Any:
    """The offset, shape and strides that the keys from `start` on give. `spare` axes have no key."""
    shape, strides = shape_of(array), strides_of(array)
    key: Any = ... if start == tuple_length(keys) else tuple_at(keys, start)
    if is_ellipsis(key):
        if spare == 0:
            return (
                pack(0, pack(), pack())
                if start == tuple_length(keys)
                else selection(array, keys, start + 1, axis, 0)
            )
        offset, extents, steps = selection(array, keys, start, axis + 1, spare - 1)
        return pack(
            offset,
            tuple_join(pack(tuple_at(shape, axis)), extents),
            tuple_join(pack(tuple_at(strides, axis)), steps),
        )
    if key is None:
        offset, extents, steps = selection(array, keys, start + 1, axis, spare)
        return pack(offset, tuple_join(pack(1), extents), tuple_join(pack(0), steps))
    extent, stride = tuple_at(shape, axis), tuple_at(strides, axis)
    if is_a(key, "int"):
        own = wrapping_multiply(axis_position(key, extent, axis), stride)
        offset, extents, steps = selection(array, keys, start + 1, axis + 1, spare)
        return pack(wrapping_add(own, offset), extents, steps)
    first, step, count = sliced_axis(extent, key)
    offset, extents, steps = selection(array, keys, start + 1, axis + 1, spare)
    return pack(
        wrapping_add(wrapping_multiply(first, stride), offset),
        tuple_join(pack(count), extents),
        tuple_join(pack(wrapping_multiply(stride, step)), steps),
    )


def select(array: Any, keys: Any) -> Any:
    check_keys(keys, 0)
    return selection(array, keys, 0, 0, ndim_of(array) - count_keys(keys, 0, axes_taken))


def selected_part(array: Any, offset: int, shape: Any, strides: Any) -> Any:
    dtype = dtype_of(array)
    if tuple_length(shape) > 0:
        return user_view(inner_view(array, dtype, offset, shape, strides))
    owner, _, _, region, data, _, _ = fields(array)
    return new_scalar(dtype, load_element(dtype, region, owner, data, offset))


def get_selected(keys: Any, array: Any) -> Any:
    rank = rank_left(array, keys)
    if rank < 0 or count_keys(keys, 0, unknowns_in) > 0:
        return fallback()
    if count_keys(keys, 0, others_in) > 0:
        return array_by_numpy(dtype_of(array), rank + index_rank(keys, 0))
    offset, shape, strides = select(array, keys)
    return selected_part(array, offset, shape, strides)


@model("numpy array.__getitem__")
def ndarray_item(array: Any, key: Any) -> Any:
    return (
        with_members(get_members, pack(key), array) if may_be(key, "tuple") else get_members(pack(key), array)
    )


def get_members(key: Any, array: Any) -> Any:
    return with_members(get_selected, subscript_keys(tuple_at(key, 0)), array)


def put_scalar(array: Any, offset: int, value: Any) -> None:
    owner, _, _, region, data, _, _ = fields(array)
    dtype, number = dtype_of(array), number_of(value)
    source = dtype_of(value) if is_numpy_scalar(value) else python_dtype(value)
    if has_kind(dtype, "iu") and is_a(number, "float") and not rarely(not float_abs(number) < 2.0**62):
        number = int(number)
    if has_kind(dtype, "iu") and is_a(number, "bool int") and not rarely(not weak_fits(number, dtype)):
        store_element(dtype, region, owner, data, offset, integer(number))
    elif has_kind(dtype, "iu") or (is_complex(number) and not has_kind(dtype, "c")):
        fallback_on_deep_copies()
    elif is_a(number, "int") and not rarely(not weak_fits(number, dtype)):
        store_element(dtype, region, owner, data, offset, weak_number(number, dtype))
    elif not is_a(number, "int") and (source == dtype or not rarely(may_overflow(number, dtype))):
        store_element(dtype, region, owner, data, offset, converted_number(number, source, dtype))
    else:
        fallback_on_deep_copies()


def put_member(values: Any, array: Any, offset: int) -> None:
    value = tuple_at(values, 0)
    if is_any_scalar(value):
        put_scalar(array, offset, value)
    else:
        fallback_on_deep_copies()


def set_selected(keys: Any, array: Any, value: Any) -> None:
    if rank_left(array, keys) < 0 or count_keys(keys, 0, others_in) > 0:
        fallback_on_deep_copies()
        return
    if rarely(not fields(array)[2]):
        fail()
    offset, shape, strides = select(array, keys)
    if tuple_length(shape) > 0:
        with_members(assign_all, pack(value), inner_view(array, dtype_of(array), offset, shape, strides))
        return
    value = expect(value, "int float")
    if is_numpy_scalar(value):
        put_scalar(array, offset, value)
    else:
        with_members(put_member, pack(value), array, offset)


def set_members(key: Any, array: Any, value: Any) -> None:
    with_members(set_selected, subscript_keys(tuple_at(key, 0)), array, value)


@model("numpy array.__setitem__")
def set_ndarray_item(array: Any, key: Any, value: Any) -> None:
    if may_be(key, "tuple"):
        with_members(set_members, pack(key), array, value)
    else:
        set_members(pack(key), array, value)


@model("numpy array.__getslice__")
def ndarray_slice(array: Any, start: Any, end: Any, step: Any) -> Any:
    start, end, step = expect(start, "int"), expect(end, "int"), expect(step, "int")
    return get_selected(pack(typed_record("numpy slice", pack(), start, end, step)), array)


@model("numpy array.__setslice__")
def set_ndarray_slice(array: Any, start: Any, end: Any, step: Any, value: Any) -> None:
    start, end, step = expect(start, "int"), expect(end, "int"), expect(step, "int")
    if is_slice_part(start) and is_slice_part(end) and is_slice_part(step):
        set_selected(pack(typed_record("numpy slice", pack(), start, end, step)), array, value)
    else:
        fallback_on_deep_copies()


@model("numpy array.__cursor__")
def ndarray_begin(array: Any) -> Any:
    return iterator("ndarray iterator", array, rising(0, 0, LONGEST))


@model("ndarray iterator.__step__")
def ndarray_step(state: Any) -> Any:
    array, index = fields(state)
    if index >= tuple_at(shape_of(array), 0):
        stop()
    _, shape, strides = selection(array, pack(), 0, 1, ndim_of(array) - 1)
    item = selected_part(array, wrapping_multiply(index, tuple_at(strides_of(array), 0)), shape, strides)
    return pack(item, updated(state, array, index + 1))


@model(
    "builtins.sum.__numpy__", "builtins.min.__numpy__", "builtins.max.__numpy__", "builtins.list.__numpy__"
)
def consume_ndarray(iterable: Any, /) -> Any:
    return modelled_builtin()(cursor(iterable)) if is_ndarray(iterable) else fallback()
