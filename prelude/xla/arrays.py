"""The operators, subscripts and attributes of an array or of a scalar of NumPy's."""

from typing import Any

from ..dialect.primitives import refuse
from ..long_tuples import frozen
from ..ndarrays.primitives import modelled_name
from ..primitives import (
    confine,
    fallback,
    fields,
    is_a,
    is_record,
    iterator,
    model,
    nothing,
    pack,
    require,
    stop,
    updated,
    value_record,
    with_members,
)
from ..standalone.runtime import replaced_name
from .calls import xla_routine
from .handles import is_xla_value, xla_handle, xla_tuple, xla_value, xla_with_items
from .runtime import (
    xla_dtype,
    xla_empty,
    xla_load,
    xla_measure,
    xla_operate,
    xla_same_dtype,
    xla_store,
    xla_to_bool,
    xla_to_float,
    xla_to_int,
)


def xla_operation(name: str, is_in_place: bool, operands: Any) -> Any:
    return xla_value(xla_operate(name, is_in_place, xla_tuple(operands)))


@model("xla.__operator__")
def xla_operator(name: str, is_in_place: bool, a: Any, b: Any = ...) -> Any:
    if (name == "eq" or name == "ne") and (is_record(a, "xla dtype") or is_record(b, "xla dtype")):
        return xla_same_dtype(xla_handle(a), xla_handle(b)) == (name == "eq")
    if not is_xla_value(a) and not is_xla_value(b):
        return nothing()
    return xla_operation(name, is_in_place, pack(a) if is_a(b, "nothing") else pack(a, b))


def xla_operator_of_members(operands: Any, method: str) -> Any:
    a, b = operands
    if not is_xla_value(a) and not is_xla_value(b):
        return fallback()
    if method == "__add__" or method == "__mul__":
        return xla_operation("add" if method == "__add__" else "mul", False, operands)
    if method == "__lt__" or method == "__gt__":
        return xla_operation("lt" if method == "__lt__" else "gt", False, operands)
    return xla_operation("eq", False, operands)


@model("xla value.__eq__", "xla value.__add__", "standalone.int.__add__", "standalone.float.__add__")
@model("xla value.__mul__", "standalone.int.__mul__", "standalone.float.__mul__")
@model("xla value.__lt__", "xla value.__gt__", "standalone.*.__lt__", "standalone.*.__gt__")
def xla_operator_in_prelude(a: Any, b: Any) -> Any:
    """What `sum`, `min`, `max` and the like use."""
    return with_members(xla_operator_of_members, pack(a, b), replaced_name())


@model("xla value.__contains__")
def xla_contains(array: Any, item: Any) -> bool:
    require(xla_measure("is array", xla_handle(array), 0) != 0, "TypeError", "a scalar is no container")
    return xla_truth(xla_routine("any", pack(xla_routine("equal", pack(array, item), pack())), pack()))


@model("xla value.__bool__")
def xla_truth(value: Any) -> bool:
    return xla_to_bool(xla_handle(value))


@model("xla.__plain__")
def xla_as_index(value: Any) -> Any:
    return xla_measure("index", fields(value)[0], 0) if is_xla_value(value) else value


def xla_count(what: str, value: Any, axis: int) -> int:
    return confine(xla_measure(what, xla_handle(value), axis), 0, 2**48)


@model("xla value.__len__")
def xla_length(array: Any, /) -> int:
    return xla_count("extent", array, 0)


@model("xla.numpy.ndim", "xla.numpy.size")
def xla_ndim_or_size(array: Any, /) -> int:
    return xla_count(modelled_name(), array, 0)


@model("xla.numpy.shape")
def xla_shape(array: Any, /) -> Any:
    return frozen([xla_count("extent", array, axis) for axis in range(xla_count("ndim", array, 0))])


@model("xla value.__getattr__")
def xla_attribute(array: Any, name: str) -> Any:
    if name == "ndim" or name == "size" or name == "itemsize":
        return xla_count(name, array, 0)
    if name == "shape" or name == "T":
        return xla_shape(array) if name == "shape" else xla_routine("transpose", pack(array), pack())
    if name != "dtype":
        refuse("the attribute `", name, "` of an array is not translated for XLA")
    return value_record("xla dtype", xla_dtype(xla_handle(array)))


@model("xla value.copy")
def xla_copy(array: Any, /) -> Any:
    """Unlike the function, it gives C order."""
    return xla_routine("copy_method", pack(array), pack())


@model("xla value.fill")
def xla_fill(array: Any, value: Any, /) -> None:
    xla_routine("fill", pack(array, value), pack())


@model("xla value.item")
def xla_python_number(array: Any, /) -> Any:
    handle = xla_handle(xla_routine("reshape", pack(array, pack()), pack()))
    kind = xla_measure("kind", handle, 0)
    return (
        xla_to_float(handle)
        if kind == ord("f")
        else xla_to_bool(handle)
        if kind == ord("b")
        else xla_to_int(handle)
    )


@model("xla.slice.__new__")
def xla_slice(start: Any, end: Any, step: Any) -> Any:
    return value_record("xla slice", xla_with_items(xla_empty("slice"), pack(start, end, step), 0))


def xla_load_members(operands: Any) -> Any:
    array, key = operands
    return xla_value(xla_load(xla_handle(array), xla_handle(key)))


@model("xla value.__getitem__")
def xla_subscript(array: Any, key: Any) -> Any:
    return with_members(xla_load_members, pack(array, key))


@model("xla value.__getslice__")
def xla_sliced(array: Any, start: Any, end: Any, step: Any) -> Any:
    return xla_subscript(array, xla_slice(start, end, step))


def xla_store_members(operands: Any) -> None:
    array, key, value = operands
    xla_store(xla_handle(array), xla_handle(key), xla_handle(value))


@model("xla value.__setitem__")
def xla_set_subscript(array: Any, key: Any, value: Any) -> None:
    with_members(xla_store_members, pack(array, key, value))


@model("xla value.__setslice__")
def xla_set_slice(array: Any, start: Any, end: Any, step: Any, value: Any) -> None:
    xla_set_subscript(array, xla_slice(start, end, step), value)


@model("xla value.__cursor__")
def xla_rows_begin(array: Any) -> Any:
    return iterator("xla rows", array, 0, xla_length(array))


@model("xla rows.__step__")
def xla_rows_step(state: Any) -> Any:
    array, index, count = fields(state)
    if index >= count:
        stop()
    return pack(xla_subscript(array, index), updated(state, array, index + 1, count))
