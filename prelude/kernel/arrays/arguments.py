"""Checks of the arguments that many functions take. Each decides a dtype or rank, so none may be a union."""

from typing import Any

from ...dialect.primitives import refuse
from ...ndarrays.primitives import dtype_of, has_kind
from ...primitives import is_a, is_constant, load, may_be, pack, tuple_at, tuple_join, tuple_length
from ..forms import spelled_type
from ..numbers import cast_raw, dtype_named, kernel_dtype, raw_number
from .primitives import display_length
from .views import is_kernel_array


def kinds_among(value: Any, kinds: Any, start: int) -> int:
    if start == tuple_length(kinds):
        return 0
    return kinds_among(value, kinds, start + 1) + (1 if may_be(value, tuple_at(kinds, start)) else 0)


def require_one_type(value: Any) -> None:
    others = "char str bytes object known bytearray dict set handle struct closure generator"
    if kinds_among(value, pack("none", "bool", "int", "float", "record", "tuple", "list", others), 0) > 1:
        refuse("an operation on ndarrays needs a value of one type, and got ", spelled_type(value))


def number_dtype(value: Any) -> Any:
    """Empty for what is no number."""
    require_one_type(value)
    return kernel_dtype(value)


def operand_dtype(value: Any) -> Any:
    require_one_type(value)
    dtype = dtype_of(value) if is_kernel_array(value) else number_dtype(value)
    if dtype == "":
        refuse("expected a number or an ndarray, and got ", spelled_type(value))
    return dtype


def is_kernel_integer(value: Any) -> bool:
    return number_dtype(value) != "" and has_kind(number_dtype(value), "iu")


def integer_argument(value: Any, what: str) -> Any:
    if not is_kernel_integer(value):
        refuse(what, " has to be an integer, and not ", spelled_type(value))
    return raw_number(value)


def real_number(value: Any) -> Any:
    if number_dtype(value) == "":
        refuse("expected a number, and got ", spelled_type(value))
    return cast_raw(raw_number(value), number_dtype(value), "float64")


def constant_flag(flag: Any, name: str) -> Any:
    """The type of the result depends on it."""
    if not is_a(flag, "bool") or not is_constant(flag):
        refuse(name, " has to be True or False, as a constant")
    return flag


def dtype_argument(dtype: Any, default: str) -> Any:
    require_one_type(dtype)
    if dtype is None:
        return default
    if dtype_named(dtype) == "":
        refuse("a dtype has to be bool, int32, int64, uint32, uint64 or float")
    return dtype_named(dtype)


def listed_extents(shape: Any, start: int, count: int) -> Any:
    if start == count:
        return pack()
    extent = load(shape, start) if is_a(shape, "list") else tuple_at(shape, start)
    return tuple_join(pack(integer_argument(extent, "an extent")), listed_extents(shape, start + 1, count))


def shape_argument(shape: Any) -> Any:
    """Packed ints, which have not been checked."""
    require_one_type(shape)
    if is_a(shape, "tuple"):
        return listed_extents(shape, 0, tuple_length(shape))
    if not is_a(shape, "list"):
        return pack(integer_argument(shape, "an extent"))
    if display_length(shape) < 0:
        refuse("an ndarray's rank has to be known, so its shape cannot be a computed list: use a tuple")
    return listed_extents(shape, 0, display_length(shape))
