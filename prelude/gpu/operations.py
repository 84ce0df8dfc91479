"""What a device does, on plain numbers and addresses. Nothing here is checked."""

from typing import Any

from ..arithmetic import integer, is_finite
from ..dialect.primitives import refuse
from ..library_runtime import round_to_single
from ..ndarrays.numbers import LOW_WORD, highest_int, lowest_int
from ..ndarrays.primitives import has_kind, is_among
from ..primitives import confine, is_a, is_constant, pack, require
from ..standalone.rejection import require_as
from .programs import DONE_ONCE, is_tiled, on_each_thread, once_for_program

DEVICE_DTYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64"


def device_operation(name: str, details: Any, signature: str, *words: Any) -> Any:
    if is_among(name, DONE_ONCE) and is_tiled():
        return once_for_program(name, details, signature, words)
    return on_each_thread(name, details, signature, words)


def device_dtype(dtype: Any) -> Any:
    if not (is_a(dtype, "str") and is_constant(dtype) and is_among(dtype, DEVICE_DTYPES)):
        refuse("a GPU's memory holds only bools, ints, `f32` and `f64`")
    return dtype


def int_from_word(word: int, dtype: str) -> int:
    return word & LOW_WORD if dtype == "uint64" else confine(word, lowest_int(dtype), highest_int(dtype))


def load_from_device(dtype: str, address: int, index: int) -> Any:
    signature = "II:f" if has_kind(dtype, "f") else "II:b" if dtype == "bool" else "II:I"
    found = device_operation("load", pack(dtype), signature, address, index)
    return int_from_word(found, dtype) if has_kind(dtype, "iu") else found


def store_on_device(dtype: str, address: int, index: int, number: Any) -> None:
    signature = "IIf:n" if has_kind(dtype, "f") else "IIb:n" if dtype == "bool" else "III:n"
    device_operation("store", pack(dtype), signature, address, index, number)


def word_of_number(number: Any, dtype: str) -> Any:
    return (
        device_operation("to_bits", pack(dtype), "f:I", number) if is_a(number, "float") else integer(number)
    )


def number_of_word(word: int, dtype: str) -> Any:
    if has_kind(dtype, "f"):
        return device_operation("from_bits", pack(dtype), "I:f", word)
    return word != 0 if dtype == "bool" else int_from_word(word, dtype)


def require_within(n: int, dtype: str, error: str, message: str) -> None:
    require(n >= lowest_int(dtype), error, message)
    require(n <= highest_int(dtype), error, message)


def require_packable(x: float, dtype: str) -> None:
    """As `struct.pack` does, in the versions where it minds."""
    if dtype == "float32":
        is_lost = integer(is_finite(x)) > integer(is_finite(round_to_single(x)))
        require_as(not is_lost, "__import__('struct').pack('f', 1e300)")
