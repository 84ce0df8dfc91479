"""Subscripts, loops, and the other ways to see an array's elements in a new order."""

from typing import Any

from ..arithmetic import real
from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.primitives import (
    dtype_of,
    is_ellipsis,
    ndim_of,
    typed_record,
    wrapping_add,
    wrapping_multiply,
)
from ..primitives import (
    fields,
    is_a,
    is_record,
    iterator,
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
from .arrays import (
    any_length,
    any_word,
    array_operand_of,
    axis_meant,
    begin_changing,
    by_numpy,
    count_of_elements,
    each_made,
    extents_of,
    grad_view,
    index_of_key,
    is_grad_array,
    operand_of,
    operand_rank,
    overwrite_array,
    some_items,
    steps_of,
)
from .runtime import give_up, give_up_unless, held_constant, read_float, write_float


@model("grad.slice.__new__")
def new_grad_slice(start: Any, end: Any, step: Any) -> Any:
    return typed_record("grad slice", pack(), start, end, step)


def is_whole_slice(key: Any) -> bool:
    return (
        is_record(key, "grad slice")
        and fields(key)[0] is None
        and fields(key)[1] is None
        and fields(key)[2] is None
    )


def axis_after_slice(array: Any, axis: int, key: Any) -> Any:
    """The shift, extent and stride."""
    extent, stride = tuple_at(extents_of(array), axis), tuple_at(steps_of(array), axis)
    if is_ellipsis(key) or is_whole_slice(key):
        return pack(0, extent, stride)
    start, end, step = fields(key)
    first, every, count = slice_span(extent, start, end, step)
    shift = wrapping_multiply(first if count > 0 else 0, stride)
    return pack(shift, any_length(count), any_word(wrapping_multiply(every if count > 1 else 1, stride)))


def axes_after_keys(array: Any, keys: Any, start: int, axis: int, spare: int) -> Any:
    """The shift, extents and strides that the keys from `start` on give. `spare` axes have no key."""
    if start == tuple_length(keys) and spare == 0:
        return pack(0, pack(), pack())
    key: Any = ... if start == tuple_length(keys) else tuple_at(keys, start)
    if is_ellipsis(key) and spare == 0:
        return axes_after_keys(array, keys, start + 1, axis, 0)
    if is_ellipsis(key):
        own, extent, stride = axis_after_slice(array, axis, key)
        shift, extents, steps = axes_after_keys(array, keys, start, axis + 1, spare - 1)
    elif key is None:
        own, extent, stride = pack(0, any_length(1), any_word(0))
        shift, extents, steps = axes_after_keys(array, keys, start + 1, axis, spare)
    elif is_record(key, "grad slice"):
        own, extent, stride = axis_after_slice(array, axis, key)
        shift, extents, steps = axes_after_keys(array, keys, start + 1, axis + 1, spare)
    else:
        index = position(index_of_key(key), tuple_at(extents_of(array), axis), "")
        shift, extents, steps = axes_after_keys(array, keys, start + 1, axis + 1, spare)
        return pack(
            wrapping_add(wrapping_multiply(index, tuple_at(steps_of(array), axis)), shift), extents, steps
        )
    return pack(wrapping_add(own, shift), tuple_join(pack(extent), extents), tuple_join(pack(stride), steps))


def total_over_keys(measure: Any, keys: Any, start: int = 0) -> Any:
    if start == tuple_length(keys):
        return 0
    return measure(tuple_at(keys, start)) + total_over_keys(measure, keys, start + 1)


def axes_taken_by(key: Any) -> int:
    return 0 if is_ellipsis(key) or key is None else 1


def count_as_ellipsis(key: Any) -> int:
    return 1 if is_ellipsis(key) else 0


def arrays_in(key: Any) -> int:
    return 1 if is_grad_array(key) or is_a(key, "list") or is_record(key, "grad list") else 0


def gathered(array: Any, keys: Any, start: int, operands: Any, slices: int, kept: int, widest: int) -> Any:
    """For keys that are arrays. The result has the `kept` axes, and those of the widest key."""
    if start == tuple_length(keys):
        return by_numpy("ndarray.__getitem__", operands, dtype_of(array), kept + widest, slices)
    key = tuple_at(keys, start)
    if is_whole_slice(key):
        return gathered(array, keys, start + 1, operands, slices | 1 << start, kept, widest)
    key = operand_of(key)
    is_mask = is_grad_array(key) and dtype_of(key) == "bool"
    taken, given = pack(operand_rank(key), 1) if is_mask else pack(1, operand_rank(key))
    operands = tuple_join(operands, pack(key if is_grad_array(key) else index_of_key(key)))
    return gathered(
        array, keys, start + 1, operands, slices, kept - taken, given if given > widest else widest
    )


def axes_without_keys(array: Any, keys: Any) -> Any:
    spare = ndim_of(array) - total_over_keys(axes_taken_by, keys)
    if spare < 0 or total_over_keys(count_as_ellipsis, keys) > 1:
        refuse("an array has too many indices")
    return spare


@model("grad array.__getitem__")
def grad_array_item(array: Any, key: Any) -> Any:
    keys = key if is_a(key, "tuple") else pack(key)
    spare = axes_without_keys(array, keys)
    if total_over_keys(arrays_in, keys) > 0:
        return gathered(array, keys, 0, pack(array), 0, ndim_of(array), 0)
    shift, extents, steps = axes_after_keys(array, keys, 0, 0, spare)
    return grad_view(array, shift, extents, steps)


@model("grad array.__getslice__")
def grad_array_slice(array: Any, start: Any, end: Any, step: Any) -> Any:
    return grad_array_item(array, new_grad_slice(start, end, step))


@model("grad array.__setitem__")
def set_grad_array_item(array: Any, key: Any, value: Any) -> None:
    keys = key if is_a(key, "tuple") else pack(key)
    if total_over_keys(arrays_in, keys) > 0:
        refuse("an assignment by a mask or an array of ints cannot be compiled here")
    shift, extents, steps = axes_after_keys(array, keys, 0, 0, axes_without_keys(array, keys))
    if tuple_length(extents) > 0:
        overwrite_array(grad_view(array, shift, extents, steps), operand_of(value))
    elif is_a(value, NUMBERS):
        handle, address, own, _, _ = fields(array)
        number, newest, index = real(value), begin_changing(array), wrapping_add(own, shift)
        write_float(handle, address, index, number, held_constant(read_float(handle, address, index)), newest)
    else:
        give_up()


@model("grad array.__setslice__")
def set_grad_array_slice(array: Any, start: Any, end: Any, step: Any, value: Any) -> None:
    set_grad_array_item(array, new_grad_slice(start, end, step), value)


@model("grad list.__setitem__", "grad list.__setslice__")
def refuse_to_change(*_operands: Any) -> None:
    refuse("it changes a list that is not its own")


@model("grad array.__len__")
def grad_array_length(array: Any, /) -> Any:
    return tuple_at(extents_of(array), 0)


@model("grad array.__cursor__")
def grad_array_begin(array: Any) -> Any:
    return iterator("grad array iterator", array, any_length(0))


@model("grad array iterator.__step__")
def grad_array_step(state: Any) -> Any:
    array, index = fields(state)
    if index >= len(array):
        stop()
    rank, extents, steps = ndim_of(array), extents_of(array), steps_of(array)
    shift = wrapping_multiply(index, tuple_at(steps, 0))
    row = grad_view(array, shift, some_items(extents, 1, rank), some_items(steps, 1, rank))
    return pack(row, updated(state, array, any_length(index + 1)))


@model("grad array.__getattr__")
def grad_array_attribute(array: Any, name: str) -> Any:
    if name == "shape":
        return new_tuple(extents_of(array))
    if name == "size":
        return count_of_elements(extents_of(array))
    if name != "ndim" and name != "T":
        refuse("an array's `", name, "` cannot be compiled here")
    return ndim_of(array) if name == "ndim" else grad_transpose(array)


def listed_ints(given: Any) -> Any:
    return given if is_a(given, "tuple") else pack(given)


def item_in_order(place: int, items: Any, axes: Any) -> Any:
    rank = tuple_length(items)
    return tuple_at(items, rank - 1 - place if axes is None else axis_meant(tuple_at(axes, place), rank))


def bit_of_axis(place: int, axes: Any, rank: int) -> Any:
    return 1 << axis_meant(tuple_at(axes, place), rank)


def bits_of_axes(axes: Any, rank: int) -> Any:
    bits = 0
    for bit in each_made(bit_of_axis, tuple_length(axes), axes, rank):
        give_up_unless(bits & bit == 0)
        bits |= bit
    return bits


@model("grad.numpy.transpose")
def grad_transpose(a: Any, axes: Any = None) -> Any:
    array = array_operand_of(a)
    rank = ndim_of(array)
    if axes is not None:
        if not is_a(axes, "tuple") or tuple_length(axes) != rank:
            refuse("the axes have to be a tuple, with one for each dimension")
        bits_of_axes(axes, rank)
    extents = each_made(item_in_order, rank, extents_of(array), axes)
    return grad_view(array, 0, extents, each_made(item_in_order, rank, steps_of(array), axes))


@model("grad array.transpose")
def grad_transpose_method(array: Any, /, *axes: Any) -> Any:
    count = tuple_length(axes)
    return grad_transpose(array, None if count == 0 else tuple_at(axes, 0) if count == 1 else axes)


def checked_size(axis: int, shape: Any) -> Any:
    return index_of_key(tuple_at(shape, axis))


@model("grad.numpy.reshape")
def grad_reshape(a: Any, /, shape: Any) -> Any:
    array, rank = array_operand_of(a), tuple_length(listed_ints(shape))
    sizes = each_made(checked_size, rank, listed_ints(shape))
    return by_numpy("ndarray.reshape", tuple_join(pack(array), sizes), dtype_of(array), rank)


@model("grad array.reshape")
def grad_reshape_method(array: Any, first: Any, /, *more: Any) -> Any:
    return grad_reshape(array, first if tuple_length(more) == 0 else tuple_join(pack(first), more))


@model("grad.numpy.ravel", "grad array.ravel")
def grad_ravel(a: Any, /) -> Any:
    array = array_operand_of(a)
    return by_numpy("ndarray.ravel", pack(array), dtype_of(array), 1)


@model("grad array.flatten")
def grad_flatten(array: Any, /) -> Any:
    return by_numpy("ndarray.flatten", pack(array), dtype_of(array), 1)


def wanted_extent(axis: int, shape: Any) -> int:
    extent = checked_size(axis, shape)
    give_up_unless(extent >= 0)
    give_up_unless(extent < 2**31)
    return any_length(extent)


def stretched_step(axis: int, array: Any, extents: Any) -> int:
    own = axis - (tuple_length(extents) - ndim_of(array))
    if own < 0 or tuple_at(extents_of(array), own) == 1:
        return any_word(0)
    give_up_unless(tuple_at(extents_of(array), own) == tuple_at(extents, axis))
    return any_word(tuple_at(steps_of(array), own))


@model("grad.numpy.broadcast_to")
def grad_broadcast(array: Any, shape: Any) -> Any:
    source, rank = operand_of(array), tuple_length(listed_ints(shape))
    if rank < operand_rank(source) or rank == 0:
        refuse("an array cannot be broadcast to fewer dimensions")
    source = source if is_grad_array(source) else operand_of(pack(source))
    extents = each_made(wanted_extent, rank, listed_ints(shape))
    return grad_view(source, 0, extents, each_made(stretched_step, rank, source, extents))
