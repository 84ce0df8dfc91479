"""An array is a record of a handle, an address, a shift from there, extents and strides.

So a view costs nothing, and its adjoints lie where its elements do.
"""

from typing import Any

from ..arithmetic import integer
from ..constants import LONGEST, NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.primitives import (
    dtype_of,
    load_number,
    ndim_of,
    type_number,
    typed_record,
    wrapping_add,
    wrapping_multiply,
)
from ..primitives import (
    apply,
    boxed,
    confine,
    fields,
    is_a,
    is_record,
    may_be,
    pack,
    rising,
    tuple_at,
    tuple_join,
    tuple_length,
    with_members,
)
from .runtime import (
    DATA_REGION,
    apply_numpy,
    as_numpy_float,
    begin_change,
    give_up,
    give_up_unless,
    integer_handle,
    number_handle,
    push_view,
    read_float,
)

# These follow HastenGradArray of runtime/gradients.h.
MOST_AXES = 4
FIRST_EXTENT = 1
FIRST_STRIDE = 5


def any_length(n: int) -> int:
    return rising(confine(n, 0, LONGEST), 0, LONGEST)


def any_word(n: int) -> int:
    return rising(n, -(2**63), 2**63 - 1)


def data_word(address: int, index: int) -> Any:
    return load_number("int64", DATA_REGION, boxed(None), address, index)


def index_of_key(key: Any) -> Any:
    if not may_be(key, "int"):
        refuse("an index or a size has to be an int here")
    if not is_a(key, "int"):
        give_up()
    give_up_unless(key >= -(2**63))
    give_up_unless(key < 2**63)
    return key


def some_items(items: Any, start: int, end: int) -> Any:
    return (
        pack()
        if start >= end
        else tuple_join(pack(tuple_at(items, start)), some_items(items, start + 1, end))
    )


def each_made(function: Any, count: int, *given: Any) -> Any:
    """What the function makes of each number below `count`."""
    if count == 0:
        return pack()
    return tuple_join(
        each_made(function, count - 1, *given), pack(apply(function, tuple_join(pack(count - 1), given)))
    )


# ---- The record


def is_grad_array(value: Any) -> bool:
    return is_record(value, "grad array")


def extents_of(array: Any) -> Any:
    return fields(array)[3]


def steps_of(array: Any) -> Any:
    return fields(array)[4]


def operand_rank(value: Any) -> int:
    return ndim_of(value) if is_grad_array(value) else 0


def element_type_of(value: Any) -> str:
    if is_grad_array(value):
        return dtype_of(value)
    return "float64" if may_be(value, "float") else "int64" if may_be(value, "int") else "bool"


def count_of_elements(extents: Any, start: int = 0) -> int:
    if start == tuple_length(extents):
        return 1
    return any_length(wrapping_multiply(tuple_at(extents, start), count_of_elements(extents, start + 1)))


def array_or_element(dtype: str, handle: int, address: int, shift: int, extents: Any, steps: Any) -> Any:
    rank = tuple_length(extents)
    if rank > MOST_AXES:
        refuse("an array here has at most ", MOST_AXES, " dimensions")
    if rank > 0:
        return typed_record("grad array", pack(dtype, rank), handle, address, any_word(shift), extents, steps)
    if dtype == "float64":
        return as_numpy_float(read_float(handle, address, shift))
    return load_number(dtype, DATA_REGION, boxed(None), address, shift)


def grad_view(array: Any, shift: int, extents: Any, steps: Any) -> Any:
    handle, address, own, _, _ = fields(array)
    return array_or_element(dtype_of(array), handle, address, wrapping_add(own, shift), extents, steps)


def extent_in_handle(axis: int, handle: int) -> int:
    return any_length(data_word(handle, FIRST_EXTENT + axis))


def step_in_handle(axis: int, handle: int) -> Any:
    return data_word(handle, FIRST_STRIDE + axis)


def array_with_handle(handle: int, dtype: str, rank: int) -> Any:
    extents, steps = each_made(extent_in_handle, rank, handle), each_made(step_in_handle, rank, handle)
    return array_or_element(dtype, handle, data_word(handle, 0), 0, extents, steps)


# ---- Having NumPy compute


def item_or_zero(index: int, items: Any) -> Any:
    return tuple_at(items, index) if index < tuple_length(items) else 0


def pushed_view(count: int, handle: int, shift: int, extents: Any, steps: Any) -> Any:
    axes = tuple_join(each_made(item_or_zero, MOST_AXES, extents), each_made(item_or_zero, MOST_AXES, steps))
    return apply(push_view, tuple_join(pack(count, handle, shift, tuple_length(extents)), axes))


def pushed_member(operands: Any, count: int) -> Any:
    value = tuple_at(operands, 0)
    if is_grad_array(value):
        handle, _, shift, extents, steps = fields(value)
        return pushed_view(count, handle, shift, extents, steps)
    if not is_a(value, NUMBERS):
        refuse("NumPy is given something that is neither a number nor an array")
    handle = number_handle(value) if is_a(value, "float") else integer_handle(index_of_key(integer(value)))
    return pushed_view(count, handle, 0, pack(), pack())


def pushed(count: int, value: Any) -> Any:
    """Gives one more than `count`."""
    return with_members(pushed_member, pack(value), count)


def all_pushed(operands: Any, count: int) -> Any:
    return 0 if count == 0 else pushed(all_pushed(operands, count - 1), tuple_at(operands, count - 1))


def result_of_pushed(count: int, name: str, dtype: str, rank: int, parameter: int) -> Any:
    return array_with_handle(apply_numpy(count, name, parameter, type_number(dtype), rank, 0), dtype, rank)


def by_numpy(name: str, operands: Any, dtype: str, rank: int, parameter: int = 0) -> Any:
    """src/driver/gradients/operations.h explains the parameter. Any other dtype or rank gives up."""
    return result_of_pushed(all_pushed(operands, tuple_length(operands)), name, dtype, rank, parameter)


def require_own_elements(axis: int, array: Any) -> None:
    """What `broadcast_to` gives is read-only."""
    give_up_unless((tuple_at(steps_of(array), axis) != 0) | (tuple_at(extents_of(array), axis) < 2))


def begin_changing(array: Any) -> Any:
    if dtype_of(array) != "float64":
        refuse("it changes an array that is not of floats")
    each_made(require_own_elements, ndim_of(array), array)
    return begin_change(fields(array)[0])


def overwrite_array(array: Any, source: Any) -> None:
    begin_changing(array)
    by_numpy("copyto", pack(array, source), "float64", ndim_of(array))


def axis_meant(axis: Any, rank: int) -> Any:
    index = index_of_key(axis)
    give_up_unless(index >= 0 - rank)
    give_up_unless(index < rank)
    return confine(index + rank if index < 0 else index, 0, MOST_AXES)


def joined_by_numpy(name: str, items: Any, axis: Any) -> Any:
    """The first item decides the dtype."""
    first = operand_of(items[0])
    count = pushed(0, first)
    for index in range(1, len(items)):
        count = pushed(count, operand_of(items[index]))
    rank = operand_rank(first) + (1 if name == "stack" else 0)
    return result_of_pushed(count, name, element_type_of(first), rank, axis_meant(axis, rank))


def operand_of(value: Any) -> Any:
    """A number or an array."""
    is_sequence = is_a(value, "list tuple") or is_record(value, "grad list")
    return joined_by_numpy("stack", value, 0) if is_sequence else value


def array_operand_of(value: Any) -> Any:
    array = operand_of(value)
    if not may_be(array, "record"):
        refuse("this needs an array")
    if not is_a(array, "record") or not is_grad_array(array):
        give_up()
    return array
