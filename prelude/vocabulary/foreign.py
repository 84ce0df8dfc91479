"""Calls of C functions. runtime/foreign.h documents the runtime's part.

A parameter's type is its kind, its dtype, whether it may be None, and which parameter it is the length of.
"""

from typing import Any

from ..constants import LONGEST
from ..ndarrays.numbers import weak_fits, wrapped
from ..ndarrays.primitives import dtype_of, has_kind, item_size, wrapping_add
from ..primitives import (
    apply,
    confine,
    expect,
    fail,
    fallback,
    fields,
    is_a,
    is_standalone,
    model,
    pack,
    rarely,
    runtime,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..runtime import I64, Object, call_for_float, call_for_int
from ..standalone.runtime import new_token
from .pointers import address_of_element, checked_index, is_pointer, reject, view_address, view_size

# CType::Kind, of src/lower/c_library.h.
C_VOID = 0
C_NUMBER = 1
C_TEXT = 2
C_POINTER = 3
C_CONST_POINTER = 4
C_BUFFER = 5

INT_REGISTERS = 6
MOST_FOREIGN_INTS = 12
MOST_FOREIGN_FLOATS = 8


@runtime("hasten_single_to_register", "pure")
def single_to_register(number: float) -> float: ...


@runtime("hasten_single_from_register", "pure")
def single_from_register(word: float) -> float: ...


@runtime("hasten_bytes_address", "pure")
def bytes_address(data: Object) -> I64: ...


@runtime("hasten_keep_alive")
def keep_alive(owner: Object) -> None: ...


@runtime("hasten_address_behind_stub", "fails")
def address_behind_stub(wrapper: Object) -> I64: ...


@runtime("hasten_writable_view", "fails")
def writable_view(value: Object) -> Object: ...


@runtime("hasten_find_symbol", "fails")
def find_symbol(library: str, symbol: str) -> I64: ...


@model("hasten.ffi.library")
def foreign_library(_form: str, _name: Any, /) -> Any:
    return new_token() if is_standalone() else fallback()


def memory_for_c(kind: int, is_nullable: bool, value: Any) -> Any:
    """Its address, how many bytes follow, and its owner. The size is negative if ctypes has to see to it."""
    if value is None:
        return pack(0, 2**62 if is_nullable else -1, None)
    if is_pointer(value):
        index = checked_index(value, 0, kind == C_POINTER)
        _, view, _, size, _, is_mutable = fields(value)
        rest = confine(size - index * item_size(dtype_of(value)), 0, LONGEST)
        return pack(address_of_element(value, index), rest if kind != C_BUFFER or is_mutable else -1, view)
    if is_a(value, "bytes"):
        return pack(bytes_address(value), len(value) if kind == C_CONST_POINTER else -1, value)
    view = writable_view(value)
    return pack(0, -1, None) if view is None else pack(view_address(view), view_size(view), view)


def passed_to_c(types: Any, values: Any, index: int) -> Any:
    """For each argument from this one on: its word or float, and a size and owner as above."""
    if index == tuple_length(types):
        return pack()
    kind, dtype, is_nullable, _ = tuple_at(types, index)
    value = tuple_at(values, index)
    if kind != C_NUMBER:
        passed = memory_for_c(kind, is_nullable, value)
    elif has_kind(dtype, "f"):
        value = expect(value, "int float")
        is_real = is_a(value, "bool int float") and (is_standalone() or weak_fits(value, "float64"))
        number = float(value) if is_real else 0.0
        passed = pack(
            single_to_register(number) if dtype == "float32" else number, 0 if is_real else -1, None
        )
    else:
        value = expect(value, "int")
        passed = pack(word_for_c(dtype, value), 0, None) if is_a(value, "bool int") else pack(0, -1, None)
    return tuple_join(pack(passed), passed_to_c(types, values, index + 1))


def word_for_c(dtype: str, value: Any) -> int:
    if dtype == "bool":
        return int(value != 0)
    if rarely(not weak_fits(value, dtype)):
        reject("OverflowError", "the int is beyond the range of its type in C")
    # RISC-V extends the sign of 32 bits, whatever their type.
    return wrapped(int(value), "int32") if dtype == "uint32" else wrapping_add(int(value), 0)


def are_ready(passed: Any, index: int) -> bool:
    return index == tuple_length(passed) or (tuple_at(passed, index)[1] >= 0 and are_ready(passed, index + 1))


def check_lengths(types: Any, values: Any, passed: Any, index: int) -> None:
    if index == tuple_length(types):
        return
    counted = tuple_at(types, index)[3]
    if counted >= 0 and tuple_at(types, counted)[0] != C_BUFFER and tuple_at(values, counted) is not None:
        size = trust(tuple_at(values, index), "bool int") * item_size(tuple_at(types, counted)[1])
        if rarely(size < 0) or rarely(size > tuple_at(passed, counted)[1]):
            reject("IndexError", "the pointer is outside its memory")
    check_lengths(types, values, passed, index + 1)


def registers(passed: Any, index: int, kind: str) -> Any:
    if index == tuple_length(passed):
        return pack()
    word, rest = tuple_at(passed, index)[0], registers(passed, index + 1, kind)
    return tuple_join(pack(word), rest) if is_a(word, kind) else rest


def filled(words: Any, count: int, zero: Any) -> Any:
    return words if tuple_length(words) == count else filled(tuple_join(words, pack(zero)), count, zero)


def release_after_call(passed: Any, index: int) -> None:
    if index < tuple_length(passed):
        keep_alive(tuple_at(passed, index)[2])
        release_after_call(passed, index + 1)


def result_by_ctypes(dtype: str) -> Any:
    result = fallback()
    if dtype == "" or dtype == "bool":
        return None if dtype == "" else trust(result, "bool")
    return trust(result, "float") if has_kind(dtype, "f") else wrapped(trust(result, "int"), dtype)


@model("c.__call__")
def call_c_function(address: int, types: Any, values: Any, dtype: str, is_pure: bool) -> Any:
    if not is_standalone() and rarely(address == 0):
        fail()
    passed = passed_to_c(types, values, 0)
    ints, floats = registers(passed, 0, "int"), registers(passed, 0, "float")
    fits = tuple_length(ints) <= MOST_FOREIGN_INTS and tuple_length(floats) <= MOST_FOREIGN_FLOATS
    if not fits or rarely(not are_ready(passed, 0)):
        return result_by_ctypes(dtype)
    check_lengths(types, values, passed, 0)
    arguments = tuple_join(
        pack(address, not is_pure, tuple_length(ints) > INT_REGISTERS),
        filled(ints, MOST_FOREIGN_INTS, 0),
        filled(floats, MOST_FOREIGN_FLOATS, 0.0),
    )
    gives_float = dtype == "float32" or dtype == "float64"
    result = apply(call_for_float, arguments) if gives_float else apply(call_for_int, arguments)
    release_after_call(passed, 0)
    if gives_float:
        return single_from_register(result) if dtype == "float32" else result
    return None if dtype == "" else result & 0xFF != 0 if dtype == "bool" else wrapped(result, dtype)
