"""`hasten.atomic`. What no one instruction computes as Python does is a loop of compare and exchange."""

from typing import Any

from ..arithmetic import both_bits, differing_bits, either_bits, integer, minus, plus, real
from ..dialect.primitives import refuse
from ..library_runtime import round_to_single
from ..ndarrays.numbers import wrapped
from ..ndarrays.primitives import dtype_of, has_kind, is_among, item_size, wrapping_subtract
from ..ndarrays.scalars import is_numpy_scalar
from ..primitives import float_negate, is_a, is_constant, model, pack, with_members
from ..standalone.runtime import replaced_name
from .operations import device_operation, int_from_word, number_of_word, require_packable, word_of_number
from .pointers import given_pointer, index_to_store, packable, pointed_place
from .scalars import device_number, settled_scalar


def given_order(order: Any) -> Any:
    names = "relaxed acquire release acq_rel seq_cst"
    if not (is_a(order, "str") and is_constant(order) and is_among(order, names)):
        refuse("the order has to be a constant, and one of: ", names)
    return order


def bits_dtype(dtype: str) -> str:
    if has_kind(dtype, "iu"):
        return dtype
    return "uint8" if dtype == "bool" else "int32" if item_size(dtype) == 4 else "int64"


def on_bits(name: str, pointer: Any, order: Any, signature: str, *words: Any) -> Any:
    address, index = pointed_place(pointer, name != "atomic_load")
    details = pack(bits_dtype(dtype_of(pointer)), given_order(order))
    if signature == "II:I":
        return device_operation(name, details, signature, address, index)
    if signature == "IIII:I":
        return device_operation(name, details, signature, address, index, words[0], words[1])
    return device_operation(name, details, signature, address, index, words[0])


def is_exchanged(pointer: Any, order: Any, old: int, number: Any) -> Any:
    new = word_of_number(number, dtype_of(pointer))
    return on_bits("compare_exchange", pointer, order, "IIII:I", old, new) == old


@model("gpu.hasten.atomic.load")
def device_atomic_load(pointer: Any, order: Any = "seq_cst") -> Any:
    pointer = given_pointer(pointer)
    return number_of_word(on_bits("atomic_load", pointer, order, "II:I"), dtype_of(pointer))


@model("gpu.hasten.atomic.store")
def device_atomic_store(pointer: Any, value: Any, order: Any = "seq_cst") -> None:
    pointer = given_pointer(pointer)
    word = word_of_number(packable(value, dtype_of(pointer)), dtype_of(pointer))
    on_bits("atomic_store", pointer, order, "III:n", word)


def wrapped_member(operands: Any, dtype: str) -> Any:
    if has_kind(dtype, "iu"):
        return wrapped(index_to_store(operands[0]), dtype)
    return packable(operands[0], dtype)


def combined_for(name: str, old: Any, value: Any) -> Any:
    if is_among(name, "fetch_add fetch_sub"):
        return (plus if name == "fetch_add" else minus)(old, value)
    return (both_bits if name == "fetch_and" else either_bits if name == "fetch_or" else differing_bits)(
        old, value
    )


def fetch_by_retrying(name: str, pointer: Any, value: Any, order: Any) -> Any:
    dtype = dtype_of(pointer)
    while True:
        bits = on_bits("atomic_load", pointer, "relaxed", "II:I")
        old = number_of_word(bits, dtype)
        new = with_members(wrapped_member, pack(combined_for(name, old, value)), dtype)
        if is_exchanged(pointer, order, bits, new):
            return old


def fetch_member(operands: Any, name: str, pointer: Any, order: Any) -> Any:
    value, dtype = operands[0], dtype_of(pointer)
    number = device_number(value)
    if name == "exchange":
        word = word_of_number(wrapped_member(operands, dtype), dtype)
        return number_of_word(on_bits(name, pointer, order, "III:I", word), dtype)
    # A NumPy scalar has the sum computed in its own dtype.
    is_direct = not is_numpy_scalar(value) or dtype_of(value) == dtype
    if is_direct and has_kind(dtype, "iu") and not is_a(number, "float"):
        word = wrapping_subtract(0, integer(number)) if name == "fetch_sub" else integer(number)
        old = on_bits("fetch_add" if name == "fetch_sub" else name, pointer, order, "III:I", word)
        return int_from_word(old, dtype)
    if is_direct and has_kind(dtype, "f") and is_among(name, "fetch_add fetch_sub"):
        term = real(number) if name == "fetch_add" else float_negate(real(number))
        if dtype == "float64" or is_numpy_scalar(value) or round_to_single(term) == term:
            address, index = pointed_place(pointer, True)
            old = device_operation(
                "fetch_add", pack(dtype, given_order(order)), "IIf:f", address, index, term
            )
            if not is_numpy_scalar(value):
                require_packable(old + term, dtype)
            return old
    return fetch_by_retrying(name, pointer, value, order)


@model("gpu.hasten.atomic.exchange", "gpu.hasten.atomic.fetch_add", "gpu.hasten.atomic.fetch_sub")
@model("gpu.hasten.atomic.fetch_and", "gpu.hasten.atomic.fetch_or", "gpu.hasten.atomic.fetch_xor")
def device_atomic_fetch(pointer: Any, value: Any, order: Any = "seq_cst") -> Any:
    operands = pack(settled_scalar(value))
    return with_members(fetch_member, operands, replaced_name(), given_pointer(pointer), order)


@model("gpu.hasten.atomic.compare_exchange")
def device_compare_exchange(pointer: Any, expected: Any, desired: Any, order: Any = "seq_cst") -> Any:
    """`desired` is looked at only if the comparison holds, and equal floats may differ in their bits."""
    pointer = given_pointer(pointer)
    dtype = dtype_of(pointer)
    while True:
        bits = on_bits("atomic_load", pointer, order, "II:I")
        found = number_of_word(bits, dtype)
        if not found == expected:
            return found, False
        if is_exchanged(pointer, order, bits, packable(desired, dtype)):
            return found, True


@model("gpu.hasten.atomic.fence")
def device_fence(order: Any = "seq_cst") -> None:
    device_operation("fence", pack(given_order(order)), ":n")
