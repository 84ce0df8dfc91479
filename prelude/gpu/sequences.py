"""An `array.array`, `memoryview`, `bytearray` or `bytes`: an address, a length, and whether it is mutable."""

from typing import Any

from ..arithmetic import real
from ..constants import LONGEST
from ..dialect.primitives import refuse
from ..ndarrays.primitives import dtype_of, has_kind, item_size, typed_record
from ..primitives import (
    fields,
    is_record,
    iterator,
    model,
    pack,
    position,
    require,
    rising,
    stop,
    updated,
    with_members,
)
from .operations import load_from_device, require_within, store_on_device
from .pointers import index_to_store
from .scalars import device_index, device_number


def new_device_sequence(head: str, dtype: str, address: int, size: int, is_mutable: bool) -> Any:
    name = "gpu buffer" if head == "buffer" else "gpu view" if head == "view" else "gpu bytes"
    return typed_record(name, pack(dtype), address, size, is_mutable)


def sequence_place(items: Any, index: Any, writes: bool) -> int:
    if is_record(items, "gpu buffer"):
        message = "array assignment index out of range" if writes else "array index out of range"
    elif is_record(items, "gpu view"):
        message = "index out of bounds on dimension 1"
    else:
        message = "bytearray index out of range"
    return position(device_index(index), fields(items)[1], message)


@model("gpu buffer.__len__", "gpu view.__len__", "gpu bytes.__len__")
def device_sequence_length(items: Any) -> Any:
    return fields(items)[1]


@model("gpu buffer.__bool__", "gpu view.__bool__", "gpu bytes.__bool__")
def device_sequence_is_filled(items: Any) -> Any:
    return fields(items)[1] != 0


@model("gpu buffer.__getattr__", "gpu view.__getattr__")
def device_sequence_attribute(items: Any, name: str) -> Any:
    if name == "shape" and is_record(items, "gpu view"):
        return (fields(items)[1],)
    if name != "itemsize":
        refuse("a GPU kernel cannot use the attribute `", name, "` of a buffer")
    return item_size(dtype_of(items))


@model("gpu buffer.__getitem__", "gpu view.__getitem__", "gpu bytes.__getitem__")
def device_sequence_item(items: Any, index: Any) -> Any:
    return load_from_device(dtype_of(items), fields(items)[0], sequence_place(items, index, False))


def sequence_member(operands: Any, items: Any) -> Any:
    value, dtype = operands[0], dtype_of(items)
    if not has_kind(dtype, "iu"):
        return bool(device_number(value)) if dtype == "bool" else real(device_number(value))
    whole = index_to_store(value)
    error = "OverflowError" if is_record(items, "gpu buffer") else "ValueError"
    require_within(whole, dtype, error, "an int is beyond the range of the buffer's items")
    return whole


@model("gpu buffer.__setitem__", "gpu view.__setitem__", "gpu bytes.__setitem__")
def set_device_sequence_item(items: Any, index: Any, value: Any) -> None:
    address, _, is_mutable = fields(items)
    require(is_mutable, "TypeError", "cannot modify read-only memory")
    place = sequence_place(items, index, True)
    store_on_device(dtype_of(items), address, place, with_members(sequence_member, pack(value), items))


@model("gpu buffer.__cursor__", "gpu view.__cursor__", "gpu bytes.__cursor__", "gpu array.__cursor__")
def device_items_begin(items: Any) -> Any:
    return iterator("gpu items", items, rising(0, 0, LONGEST))


@model("gpu items.__step__")
def device_items_step(state: Any) -> Any:
    items, index = fields(state)
    if index >= len(items):
        stop()
    return pack(items[index], updated(state, items, index + 1))
