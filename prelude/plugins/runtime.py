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
