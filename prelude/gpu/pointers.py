"""`hasten.native`, and the memory that a kernel makes for itself.

A pointer is a record of: its memory's address, that memory's count of elements and of bytes, the index that
is pointed at, and whether it may be written.
"""

from typing import Any

from ..arithmetic import integer, real
from ..dialect.primitives import refuse
from ..ndarrays.primitives import dtype_of, has_kind, item_size, typed_record
from ..ndarrays.scalars import is_numpy_integer, is_numpy_scalar, number_of
from ..primitives import (
    fields,
    floor_divide,
    is_a,
    is_constant,
    is_record,
    model,
    modulo,
    pack,
    require,
    unreachable,
    with_members,
)
from .operations import (
    device_dtype,
    device_operation,
    load_from_device,
    require_packable,
    require_within,
    store_on_device,
)
from .programs import is_tiled, require_threads
from .scalars import device_index, device_number

NOT_AN_INTEGER = "'float' object cannot be interpreted as an integer"
OUTSIDE_MEMORY = "the pointer is outside its memory"


def new_device_pointer(dtype: str, address: int, count: int, index: int, is_mutable: bool) -> Any:
    return typed_record(
        "gpu pointer", pack(dtype), address, count, count * item_size(dtype), index, is_mutable
    )


def is_device_pointer(value: Any) -> bool:
    return is_record(value, "gpu pointer")


def given_pointer(value: Any) -> Any:
    if not is_device_pointer(value):
        refuse("this takes a `native.ptr`, of one type of element")
    return value


def allocated_pointer(space: str, dtype: Any, count: Any) -> Any:
    if not (is_a(count, "int") and is_constant(count)):
        refuse("the size of ", space, " memory has to be a constant int")
    require(count >= 0, "ValueError", "the count of items cannot be negative")
    if count >= 2**31:
        refuse("a GPU does not have this much ", space, " memory")
    address = device_operation(space, pack(device_dtype(dtype)), "I:I", count)
    return new_device_pointer(dtype, address, count, 0, True)


@model("gpu.hasten.cuda.shared")
def shared_pointer(dtype: Any, count: Any, /) -> Any:
    require_threads()
    return allocated_pointer("shared", dtype, count)


@model("gpu.hasten.cuda.local", "gpu.hasten.native.stack_alloc")
def local_pointer(dtype: Any, count: Any, /) -> Any:
    return allocated_pointer("shared" if is_tiled() else "local", dtype, count)


@model("gpu.hasten.native.sizeof", "gpu.hasten.native.alignof")
def device_item_size(dtype: Any, /) -> int:
    return item_size(device_dtype(dtype))


@model("gpu.hasten.native.offset")
def moved_by(pointer: Any, count: Any) -> Any:
    pointer = given_pointer(pointer)
    address, items, size, index, is_mutable = fields(pointer)
    distance = device_index(count)
    index = distance if is_constant(index) and index == 0 else index + distance
    return typed_record("gpu pointer", pack(dtype_of(pointer)), address, items, size, index, is_mutable)


@model("gpu.hasten.native.cast")
def recast_pointer(dtype: Any, pointer: Any, /) -> Any:
    pointer, step = given_pointer(pointer), device_item_size(dtype)
    address, _, size, index, is_mutable = fields(pointer)
    start = index * item_size(dtype_of(pointer))
    require(modulo(start, step) == 0, "ValueError", "the pointer is not aligned for that type")
    count, index = floor_divide(size, step), floor_divide(start, step)
    return typed_record("gpu pointer", pack(dtype), address, count, size, index, is_mutable)


@model("gpu pointer.__eq__")
def same_device_pointer(a: Any, b: Any) -> Any:
    if not is_device_pointer(b):
        return False
    (p, _, _, i, _), (q, _, _, j, _) = fields(a), fields(b)
    is_same_memory = device_operation("same", pack("address"), "II:b", p, q)
    return is_same_memory and i * item_size(dtype_of(a)) == j * item_size(dtype_of(b))


@model("gpu pointer.__ne__")
def other_device_pointer(a: Any, b: Any) -> bool:
    return not same_device_pointer(a, b)


@model("gpu pointer.__bool__")
def device_pointer_is_true(_pointer: Any) -> bool:
    return True


@model("gpu pointer.__getitem__", "gpu pointer.__setitem__")
def subscript_of_pointer(*_operands: Any) -> Any:
    refuse("a pointer has no subscripts; use `native.offset` with `native.load` or `native.store`")


def pointed_place(pointer: Any, writes: bool) -> Any:
    """The address and the index, packed."""
    address, count, _, index, is_mutable = fields(pointer)
    if writes:
        require(is_mutable, "TypeError", "a const_ptr cannot be written through")
    require(index >= 0, "IndexError", OUTSIDE_MEMORY)
    require(index < count, "IndexError", OUTSIDE_MEMORY)
    return pack(address, index)


@model("gpu.hasten.native.load")
def read_through(pointer: Any) -> Any:
    pointer = given_pointer(pointer)
    address, index = pointed_place(pointer, False)
    return load_from_device(dtype_of(pointer), address, index)


def index_to_store(value: Any) -> Any:
    """`operator.index`, for a number that is no union."""
    if is_a(value, "bool int") or (is_numpy_scalar(value) and is_numpy_integer(value)):
        return integer(number_of(value))
    device_number(value)
    require(False, "TypeError", NOT_AN_INTEGER)
    return unreachable()


def packable_member(operands: Any, dtype: str) -> Any:
    value = operands[0]
    if dtype == "bool":
        return bool(device_number(value))
    if has_kind(dtype, "f"):
        number = real(device_number(value))
        require_packable(number, dtype)
        return number
    whole = index_to_store(value)
    require_within(whole, dtype, "OverflowError", "an int is beyond the range of what the pointer points to")
    return whole


def packable(value: Any, dtype: str) -> Any:
    return with_members(packable_member, pack(value), dtype)


@model("gpu.hasten.native.store")
def write_through(pointer: Any, value: Any) -> None:
    pointer = given_pointer(pointer)
    number = packable(value, dtype_of(pointer))
    address, index = pointed_place(pointer, True)
    store_on_device(dtype_of(pointer), address, index, number)
