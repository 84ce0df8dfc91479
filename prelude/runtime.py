"""The C functions that compiled code calls. runtime/runtime.h documents those that are Hasten's."""

from typing import Any

from .primitives import runtime

# An annotation chooses how a value is passed. A plain `int` is tagged, and these five are int64_t.
I64 = int
Size = int
Length = int
CodePoint = int
Byte = int
Object = Any
Native = Any


# ---- Entries from Python


@runtime("hasten_peek_argument", "thread")
def peek_argument(index: I64) -> Object: ...


@runtime("hasten_drop_argument", "thread")
def drop_argument(index: I64) -> None: ...


@runtime("hasten_is_ufunc_loop", "thread")
def is_ufunc_loop() -> bool: ...


@runtime("hasten_current_function", "thread")
def current_function() -> Object: ...


@runtime("hasten_closure_cell")
def closure_cell(function: Object, index: I64) -> Object: ...


@runtime("hasten_function_default", "fails")
def function_default(function: Object, from_end: I64) -> Object: ...


@runtime("hasten_function_keyword_default", "fails")
def function_keyword_default(function: Object, name: Object) -> Object: ...


@runtime("hasten_is_function")
def is_function(value: Object, code: Object, namespace: Object) -> bool: ...


@runtime("hasten_has_code", "pure")
def has_code(function: Object, code: Object) -> bool: ...


@runtime("hasten_object_address", "pure")
def object_address(value: Object) -> I64: ...


@runtime("hasten_is_same_global")
def is_same_global(namespace: Object, name: Object, memo: I64, expected: Object) -> bool: ...


@runtime("hasten_verify_global")
def verify_global(namespace: Object, name: Object, expected: Object) -> I64: ...


@runtime("hasten_is_same_class")
def is_same_class(namespace: Object, name: Object, memo: I64) -> bool: ...


@runtime("hasten_verify_class")
def verify_class(namespace: Object, name: Object, memo: I64, number: I64) -> I64: ...


@runtime("hasten_is_module")
def is_module(value: Object, namespace: Object) -> bool: ...


@runtime("hasten_gather_object")
def gather_object(found: Object, value: Object) -> None: ...


@runtime("hasten_gather_native", "native")
def gather_native(found: Object, value: Native) -> None: ...


# ---- Exceptions


@runtime("hasten_raise_builtin", "fails")
def raise_builtin(cls: Object, message: Object) -> None: ...


@runtime("hasten_catch_stop_iteration")
def catch_stop_iteration() -> bool: ...


@runtime("hasten_is_type_error_pending")
def is_type_error_pending() -> bool: ...


# ---- Between scalars and objects


@runtime("hasten_box_int", "fails")
def box_int(value: int) -> Object: ...


@runtime("hasten_box_float", "fails")
def box_float(value: float) -> Object: ...


@runtime("hasten_box_char", "fails")
def box_char(value: CodePoint) -> Object: ...


@runtime("hasten_unbox_int")
def unbox_int(value: Object) -> int: ...


@runtime("hasten_unbox_float", "pure")
def unbox_float(value: Object) -> float: ...


@runtime("hasten_unbox_char", "pure")
def unbox_char(value: Object) -> CodePoint: ...


@runtime("hasten_is_bool", "pure")
def is_exact_bool(value: Object) -> bool: ...


@runtime("hasten_is_int", "pure")
def is_exact_int(value: Object) -> bool: ...


@runtime("hasten_is_float", "pure")
def is_exact_float(value: Object) -> bool: ...


@runtime("hasten_is_char", "pure")
def is_exact_char(value: Object) -> bool: ...


@runtime("hasten_is_str", "pure")
def is_exact_str(value: Object) -> bool: ...


@runtime("hasten_is_bytes", "pure")
def is_exact_bytes(value: Object) -> bool: ...


# ---- Any object


@runtime("hasten_has_index")
def has_index(value: Object) -> bool: ...


@runtime("hasten_index", "fails")
def object_index(value: Object) -> int: ...


@runtime("hasten_length", "fails")
def object_length(value: Object) -> Size: ...


@runtime("hasten_is_list", "pure")
def is_list_object(value: Object) -> bool: ...


@runtime("hasten_append_to_list", "fails")
def append_to_list(items: Object, item: Object) -> None: ...


@runtime("hasten_get_from_dict", "fails")
def get_from_dict(mapping: Object, key: Object, default: Object) -> Object: ...


@runtime("hasten_set_float_at", "fails")
def set_float_at(container: Object, index: int, value: float) -> None: ...


@runtime("hasten_set_float_attribute", "fails")
def set_float_attribute(owner: Object, name: Object, value: float) -> None: ...


@runtime("hasten_as_method")
def as_method(function: Object, receiver: Object) -> Object: ...


@runtime("hasten_property_function")
def property_function(owner: Object, name: Object, sets: bool) -> Object: ...


@runtime("hasten_has_only_fields")
def has_only_fields(value: Object, cls: Object, count: I64) -> bool: ...


@runtime("hasten_stored_field")
def stored_field(owner: Object, name: Object) -> Object: ...


@runtime("hasten_buffer_code")
def buffer_code_of(value: Object) -> Byte: ...


@runtime("hasten_buffer_length", "pure")
def buffer_length(buffer: Object, to_write: bool) -> Length: ...


@runtime("hasten_buffer_float", "pure")
def buffer_float(buffer: Object, index: I64, code: Byte) -> float: ...


@runtime("hasten_buffer_int", "pure")
def buffer_int(buffer: Object, index: I64, code: Byte) -> I64: ...


@runtime("hasten_set_buffer_float")
def set_buffer_float(buffer: Object, index: I64, code: Byte, value: float) -> None: ...


@runtime("hasten_set_buffer_int")
def set_buffer_int(buffer: Object, index: I64, code: Byte, value: I64) -> None: ...


@runtime("hasten_get_item_at", "fails")
def get_item_at(container: Object, index: int) -> Object: ...


@runtime("hasten_set_item_at", "fails")
def set_item_at(container: Object, index: int, value: Object) -> None: ...


# ---- Strings


@runtime("hasten_str_length", "pure")
def str_length(text: str) -> Length: ...


@runtime("hasten_str_at", "pure")
def str_at(text: str, index: I64) -> CodePoint: ...


@runtime("hasten_str_equal", "pure")
def str_equal(a: str, b: str) -> bool: ...


@runtime("hasten_str_compare", "pure")
def str_compare(a: str, b: str) -> I64: ...


@runtime("hasten_str_has_char", "pure")
def str_has_char(text: str, code_point: CodePoint) -> bool: ...


@runtime("hasten_str_append", "fails", "consumes")
def str_append(text: str, tail: str) -> str: ...


@runtime("hasten_bytes_length", "pure")
def bytes_length(data: bytes) -> Length: ...


@runtime("hasten_bytes_at", "pure")
def bytes_at(data: bytes, index: I64) -> Byte: ...


# ---- Native lists


@runtime("hasten_list_repeat", "native", "fails")
def list_repeat(items: Native, times: I64) -> None: ...


@runtime("hasten_list_address", "native")
def list_address(items: Native) -> I64: ...


@runtime("hasten_collect_cycles", "native")
def collect_cycles() -> None: ...


@runtime("hasten_enter_repr", "native", "fails")
def enter_repr(value: Native) -> bool: ...


@runtime("hasten_leave_repr", "native")
def leave_repr(value: Native) -> None: ...


@runtime("hasten_bytes_from_list", "native", "fails")
def bytes_from_list(items: Native) -> bytes: ...


@runtime("hasten_bytearray_from_list", "native", "fails")
def bytearray_from_list(items: Native) -> Object: ...


# ---- The C library's mathematics


@runtime("sin", "pure")
def c_sin(x: float) -> float: ...


@runtime("cos", "pure")
def c_cos(x: float) -> float: ...


@runtime("tan", "pure")
def c_tan(x: float) -> float: ...


@runtime("asin", "pure")
def c_asin(x: float) -> float: ...


@runtime("acos", "pure")
def c_acos(x: float) -> float: ...


@runtime("atan", "pure")
def c_atan(x: float) -> float: ...


@runtime("sinh", "pure")
def c_sinh(x: float) -> float: ...


@runtime("cosh", "pure")
def c_cosh(x: float) -> float: ...


@runtime("tanh", "pure")
def c_tanh(x: float) -> float: ...


@runtime("exp", "pure")
def c_exp(x: float) -> float: ...


@runtime("expm1", "pure")
def c_expm1(x: float) -> float: ...


@runtime("log", "pure")
def c_log(x: float) -> float: ...


@runtime("log2", "pure")
def c_log2(x: float) -> float: ...


@runtime("log10", "pure")
def c_log10(x: float) -> float: ...


@runtime("log1p", "pure")
def c_log1p(x: float) -> float: ...


@runtime("erf", "pure")
def c_erf(x: float) -> float: ...


@runtime("erfc", "pure")
def c_erfc(x: float) -> float: ...


@runtime("rint", "pure")
def c_rint(x: float) -> float: ...


@runtime("pow", "pure")
def c_pow(x: float, y: float) -> float: ...


@runtime("atan2", "pure")
def c_atan2(x: float, y: float) -> float: ...


@runtime("fmod", "pure")
def c_fmod(x: float, y: float) -> float: ...


@runtime("copysign", "pure")
def c_copysign(x: float, y: float) -> float: ...


# ---- Calls of C by address, for the vocabulary and for plugins


# fmt: off
@runtime("hasten_call_for_int")
def call_for_int(
    address: I64, may_block: bool, is_long: bool, i0: I64, i1: I64, i2: I64, i3: I64, i4: I64, i5: I64,
    i6: I64, i7: I64, i8: I64, i9: I64, i10: I64, i11: I64,
    f0: float, f1: float, f2: float, f3: float, f4: float, f5: float, f6: float, f7: float,
) -> I64: ...


@runtime("hasten_call_for_float")
def call_for_float(
    address: I64, may_block: bool, is_long: bool, i0: I64, i1: I64, i2: I64, i3: I64, i4: I64, i5: I64,
    i6: I64, i7: I64, i8: I64, i9: I64, i10: I64, i11: I64,
    f0: float, f1: float, f2: float, f3: float, f4: float, f5: float, f6: float, f7: float,
) -> float: ...
# fmt: on
