"""A handle is an int that stands for a value which only src/backend/stablehlo looks into.

It knows each array's dtype and shape, so none of that is in the types here. Whatever it may refuse is
declared to fail, which gives the call its line.
"""

from ..primitives import runtime
from ..runtime import I64


@runtime("hasten_xla_argument")
def xla_argument(index: I64) -> I64: ...


@runtime("hasten_xla_result")
def xla_result(value: I64) -> None: ...


@runtime("hasten_xla_of_bool")
def xla_of_bool(value: bool) -> I64: ...


@runtime("hasten_xla_of_int", "fails")
def xla_of_int(value: int) -> I64: ...


@runtime("hasten_xla_of_float")
def xla_of_float(value: float) -> I64: ...


@runtime("hasten_xla_of_text", "fails")
def xla_of_text(value: str) -> I64: ...


@runtime("hasten_xla_of_dtype")
def xla_of_dtype(name: str) -> I64: ...


@runtime("hasten_xla_empty")
def xla_empty(what: str) -> I64:
    """For "none" and "ellipsis", or a "tuple", "list" or "slice" to append to."""


@runtime("hasten_xla_append", "fails")
def xla_append(sequence: I64, item: I64) -> I64: ...


@runtime("hasten_xla_item")
def xla_item(sequence: I64, index: I64) -> I64: ...


@runtime("hasten_xla_to_bool", "fails")
def xla_to_bool(value: I64) -> bool: ...


@runtime("hasten_xla_to_int", "fails")
def xla_to_int(value: I64) -> I64: ...


@runtime("hasten_xla_to_float", "fails")
def xla_to_float(value: I64) -> float: ...


@runtime("hasten_xla_measure", "fails")
def xla_measure(what: str, value: I64, axis: I64) -> I64:
    """Its "ndim", "size", "extent", "itemsize" or "kind", whether it "is array", or it as an "index"."""


@runtime("hasten_xla_dtype", "fails")
def xla_dtype(value: I64) -> I64: ...


@runtime("hasten_xla_same_dtype", "fails")
def xla_same_dtype(a: I64, b: I64) -> bool: ...


@runtime("hasten_xla_call", "fails")
def xla_call(name: str, arguments: I64, keywords: I64) -> I64:
    """Calls one of NumPy's functions. The keywords name the last of the arguments."""


@runtime("hasten_xla_operate", "fails")
def xla_operate(name: str, is_in_place: bool, operands: I64) -> I64: ...


@runtime("hasten_xla_load", "fails")
def xla_load(array: I64, key: I64) -> I64: ...


@runtime("hasten_xla_store", "fails")
def xla_store(array: I64, key: I64, value: I64) -> None: ...


@runtime("hasten_xla_math")
def xla_math(name: str, x: float) -> float: ...


@runtime("hasten_xla_math_of_two")
def xla_math_of_two(name: str, x: float, y: float) -> float: ...
