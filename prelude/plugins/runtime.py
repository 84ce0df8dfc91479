"""The C functions for plugins. runtime/plugins.h documents them."""

from ..primitives import runtime
from ..runtime import I64, Object


@runtime("hasten_run_ufunc_loop", "fails", "warns")
def run_ufunc_loop(ufunc: Object, index: I64, a: float, b: float, c: float, d: float) -> float: ...


@runtime("hasten_object_to_double", "fails")
def object_to_double(number: Object) -> float: ...


@runtime("hasten_bytes_address", "pure")
def address_of_bytes(data: Object) -> I64: ...


@runtime("hasten_keep_alive")
def hold_until_here(owner: Object) -> None: ...


@runtime("hasten_dict_attribute")
def own_attribute(owner: Object, name: Object) -> Object: ...


@runtime("hasten_begin_callback", "fails")
def begin_callback(runner: Object, arguments: Object, gives_float: bool, results: Object) -> None: ...


@runtime("hasten_current_callback")
def current_callback() -> I64: ...


@runtime("hasten_callback_int")
def callback_int(call: I64, index: I64) -> I64: ...


@runtime("hasten_callback_float")
def callback_float(call: I64, index: I64) -> float: ...


@runtime("hasten_callback_give")
def callback_give(call: I64, integer: I64, real: float) -> None: ...


@runtime("hasten_callback_array", "fails")
def callback_array(call: I64, address: I64, count: I64) -> Object: ...


# fmt: off
@runtime("hasten_call_for_int")
def c_call_for_int(
    address: I64, may_block: bool, is_long: bool, i0: I64, i1: I64, i2: I64, i3: I64, i4: I64, i5: I64,
    i6: I64, i7: I64, i8: I64, i9: I64, i10: I64, i11: I64,
    f0: float, f1: float, f2: float, f3: float, f4: float, f5: float, f6: float, f7: float,
) -> I64: ...


@runtime("hasten_call_for_float")
def c_call_for_float(
    address: I64, may_block: bool, is_long: bool, i0: I64, i1: I64, i2: I64, i3: I64, i4: I64, i5: I64,
    i6: I64, i7: I64, i8: I64, i9: I64, i10: I64, i11: I64,
    f0: float, f1: float, f2: float, f3: float, f4: float, f5: float, f6: float, f7: float,
) -> float: ...
# fmt: on
