"""`hasten.simd`. A vector is a record of its lanes, which LLVM puts side by side in a register.

A lane of `f32` is a float until it is stored, as it is in python/hasten/vocabulary/modules/simd.py.
"""

from typing import Any

from ..arithmetic import integer, real
from ..ndarrays.numbers import weak_fits, wrapped
from ..ndarrays.primitives import (
    dtype_of,
    has_kind,
    operate,
    typed_record,
    wrapping_add,
    wrapping_multiply,
    wrapping_subtract,
)
from ..primitives import (
    apply,
    arguments_of,
    expect,
    fail,
    fallback,
    fields,
    is_a,
    is_record,
    model,
    pack,
    rarely,
    tuple_at,
    tuple_join,
    tuple_length,
    vocabulary_member,
    with_members,
)
from .pointers import checked_index, element_at, element_dtype, is_pointer, put_element

MOST_LANES = 64
# As in runtime/operators.def.
LESS = 0
LESS_EQUAL = 1
EQUAL = 2
NOT_EQUAL = 3
GREATER = 4
GREATER_EQUAL = 5
ADD = 6
SUBTRACT = 7
MULTIPLY = 8
TRUE_DIVIDE = 10
FLOOR_DIVIDE = 11
MODULO = 12
SHIFT_LEFT = 14
SHIFT_RIGHT = 15
AND = 16
OR = 17
XOR = 18


def is_vector(value: Any) -> bool:
    return is_record(value, "vector")


def lane_count(vector: Any) -> int:
    return tuple_length(fields(vector))


def lanes_from(make: Any, count: int, detail: Any) -> Any:
    return (
        pack()
        if count == 0
        else tuple_join(lanes_from(make, count - 1, detail), pack(make(count - 1, detail)))
    )


def new_vector(dtype: str, count: int, make: Any, detail: Any) -> Any:
    """`make(lane, detail)` gives each lane."""
    return apply(
        typed_record, tuple_join(pack("vector", pack(dtype, count)), lanes_from(make, count, detail))
    )


@model("vector.__copy__")
def vector_to_object(vector: Any, _deep: bool) -> Any:
    return vocabulary_member("_vector_of")(dtype_of(vector), fields(vector))


def is_lane_value(dtype: str, value: Any) -> bool:
    return is_a(value, "bool int") or (is_a(value, "float") and not has_kind(dtype, "iu"))


def as_lane(dtype: str, value: Any) -> Any:
    return (
        bool(value)
        if dtype == "bool"
        else real(value)
        if has_kind(dtype, "f")
        else wrapped(integer(value), dtype)
    )


def lanes_meant(form: str) -> int:
    """For the likes of "simd.splat[float,4]". 0 if it is not modelled."""
    if element_dtype(form) == "" or not is_a(arguments_of(form)[1], "int"):
        return 0
    count: int = arguments_of(form)[1]
    return count if 0 < count <= MOST_LANES else 0


def same_lane(_lane: int, value: Any) -> Any:
    return value


def splat_members(values: Any, form: str) -> Any:
    value = tuple_at(values, 0)
    if lanes_meant(form) == 0 or not is_lane_value(element_dtype(form), value):
        return fallback()
    return new_vector(element_dtype(form), lanes_meant(form), same_lane, as_lane(element_dtype(form), value))


@model("hasten.simd.splat")
def vector_splat(form: str, value: Any, /) -> Any:
    return with_members(splat_members, pack(expect(value, "int float")), form)


def loaded_lane(lane: int, detail: Any) -> Any:
    pointer, index, dtype = detail
    return as_lane(dtype, element_at(pointer, index + lane))


@model("hasten.simd.load")
def vector_load(form: str, pointer: Any, /) -> Any:
    dtype, count = element_dtype(form), lanes_meant(form)
    if count == 0 or not is_pointer(pointer) or (has_kind(dtype, "iu") and has_kind(dtype_of(pointer), "f")):
        return fallback()
    return new_vector(dtype, count, loaded_lane, pack(pointer, checked_index(pointer, count, False), dtype))


def lanes_fit(vector: Any, count: int) -> bool:
    """Only a float that is too large for `f32` does not."""
    if count == 0 or dtype_of(vector) != "float32":
        return True
    return lanes_fit(vector, count - 1) and not rarely(not weak_fits(fields(vector)[count - 1], "float32"))


def put_lanes(vector: Any, count: int, pointer: Any, index: int) -> None:
    if count > 0:
        put_lanes(vector, count - 1, pointer, index)
        put_element(pointer, index + count - 1, fields(vector)[count - 1])


@model("hasten.simd.store")
def vector_store(_form: str, vector: Any, pointer: Any, /) -> None:
    if (
        is_vector(vector)
        and is_pointer(pointer)
        and dtype_of(vector) == dtype_of(pointer)
        and lanes_fit(vector, lane_count(vector))
    ):
        put_lanes(vector, lane_count(vector), pointer, checked_index(pointer, lane_count(vector), True))
    else:
        fallback()


def checked_lane(index: int, count: int) -> int:
    if rarely(index < 0) or rarely(index >= count):
        fail()
    return index


@model("hasten.simd.extract")
def vector_extract(_form: str, vector: Any, index: Any, /) -> Any:
    if not is_vector(vector) or not is_a(index, "int"):
        return fallback()
    return tuple_at(fields(vector), checked_lane(index, lane_count(vector)))


def inserted_lane(lane: int, detail: Any) -> Any:
    vector, index, value = detail
    return value if lane == index else fields(vector)[lane]


def insert_members(values: Any) -> Any:
    vector, index, value = values
    if not is_vector(vector) or not is_a(index, "int") or not is_lane_value(dtype_of(vector), value):
        return fallback()
    dtype, count = dtype_of(vector), lane_count(vector)
    return new_vector(
        dtype, count, inserted_lane, pack(vector, checked_lane(index, count), as_lane(dtype, value))
    )


@model("hasten.simd.insert")
def vector_insert(_form: str, vector: Any, index: Any, value: Any, /) -> Any:
    return with_members(insert_members, pack(vector, index, value))


def are_alike_vectors(a: Any, b: Any) -> bool:
    return is_vector(a) and is_vector(b) and dtype_of(a) == dtype_of(b) and lane_count(a) == lane_count(b)


def are_lane_numbers(items: Any, count: int) -> bool:
    return count == 0 or (is_a(tuple_at(items, count - 1), "int") and are_lane_numbers(items, count - 1))


def shuffled_lane(lane: int, detail: Any) -> Any:
    lanes, mask = detail
    return tuple_at(lanes, checked_lane(tuple_at(mask, lane), tuple_length(lanes)))


@model("hasten.simd.shuffle")
def vector_shuffle(_form: str, a: Any, b: Any, mask: Any, /) -> Any:
    if (
        not are_alike_vectors(a, b)
        or not is_a(mask, "tuple")
        or not are_lane_numbers(mask, tuple_length(mask))
    ):
        return fallback()
    return new_vector(
        dtype_of(a), tuple_length(mask), shuffled_lane, pack(tuple_join(fields(a), fields(b)), mask)
    )


def selected_lane(lane: int, detail: Any) -> Any:
    mask, a, b = detail
    return fields(a)[lane] if fields(mask)[lane] else fields(b)[lane]


@model("hasten.simd.select")
def vector_select(_form: str, mask: Any, a: Any, b: Any, /) -> Any:
    if not is_vector(mask) or not are_alike_vectors(a, b) or lane_count(mask) != lane_count(a):
        return fallback()
    return new_vector(dtype_of(a), lane_count(a), selected_lane, pack(mask, a, b))


def reduced_lanes(form: str, vector: Any, count: int) -> Any:
    lane = fields(vector)[count - 1]
    if count == 1:
        return lane
    before = reduced_lanes(form, vector, count - 1)
    if form == "simd.reduce_add":
        return lane_result(ADD, dtype_of(vector), before, lane)
    return min(before, lane) if form == "simd.reduce_min" else max(before, lane)


@model("hasten.simd.reduce_add", "hasten.simd.reduce_min", "hasten.simd.reduce_max")
def vector_reduce(form: str, vector: Any, /) -> Any:
    return (
        reduced_lanes(form, vector, lane_count(vector))
        if is_vector(vector) and lane_count(vector) > 0
        else fallback()
    )


@model("vector.__len__")
def lanes_in_vector(vector: Any) -> int:
    return lane_count(vector)


# ---- Operators


def lane_result(operator: int, dtype: str, a: Any, b: Any) -> Any:
    if operator < ADD:
        return operate(operator, a, b)
    if has_kind(dtype, "iu") and operator <= MULTIPLY:
        low = (
            wrapping_add(a, b)
            if operator == ADD
            else wrapping_subtract(a, b)
            if operator == SUBTRACT
            else wrapping_multiply(a, b)
        )
        return wrapped(low, dtype)
    return as_lane(dtype, operate(operator, a, b))


def combined_lane(lane: int, detail: Any) -> Any:
    operator, a, b = detail
    return lane_result(operator, dtype_of(a), fields(a)[lane], fields(b)[lane])


def combined_vector(operator: int, a: Any, b: Any) -> Any:
    is_float = has_kind(dtype_of(a), "f")
    if not are_alike_vectors(a, b) or (operator >= SHIFT_LEFT if is_float else operator == TRUE_DIVIDE):
        return fallback()
    return new_vector(
        "bool" if operator < ADD else dtype_of(a), lane_count(a), combined_lane, pack(operator, a, b)
    )


def negated_lane(lane: int, vector: Any) -> Any:
    return as_lane(dtype_of(vector), -fields(vector)[lane])


@model("vector.__neg__")
def vector_negative(vector: Any) -> Any:
    return new_vector(dtype_of(vector), lane_count(vector), negated_lane, vector)


def inverted_lane(lane: int, vector: Any) -> Any:
    value = fields(vector)[lane]
    return not value if dtype_of(vector) == "bool" else as_lane(dtype_of(vector), ~value)


@model("vector.__invert__")
def vector_inverse(vector: Any) -> Any:
    if has_kind(dtype_of(vector), "f"):
        return fallback()
    return new_vector(dtype_of(vector), lane_count(vector), inverted_lane, vector)


@model("vector.__lt__")
def vector_lt(a: Any, b: Any) -> Any:
    return combined_vector(LESS, a, b)


@model("vector.__le__")
def vector_le(a: Any, b: Any) -> Any:
    return combined_vector(LESS_EQUAL, a, b)


@model("vector.__eq__")
def vector_eq(a: Any, b: Any) -> Any:
    return combined_vector(EQUAL, a, b)


@model("vector.__ne__")
def vector_ne(a: Any, b: Any) -> Any:
    return combined_vector(NOT_EQUAL, a, b)


@model("vector.__gt__")
def vector_gt(a: Any, b: Any) -> Any:
    return combined_vector(GREATER, a, b)


@model("vector.__ge__")
def vector_ge(a: Any, b: Any) -> Any:
    return combined_vector(GREATER_EQUAL, a, b)


@model("vector.__add__")
def vector_add(a: Any, b: Any) -> Any:
    return combined_vector(ADD, a, b)


@model("vector.__sub__")
def vector_sub(a: Any, b: Any) -> Any:
    return combined_vector(SUBTRACT, a, b)


@model("vector.__mul__")
def vector_mul(a: Any, b: Any) -> Any:
    return combined_vector(MULTIPLY, a, b)


@model("vector.__truediv__")
def vector_truediv(a: Any, b: Any) -> Any:
    return combined_vector(TRUE_DIVIDE, a, b)


@model("vector.__floordiv__")
def vector_floordiv(a: Any, b: Any) -> Any:
    return combined_vector(FLOOR_DIVIDE, a, b)


@model("vector.__mod__")
def vector_mod(a: Any, b: Any) -> Any:
    return combined_vector(MODULO, a, b)


@model("vector.__lshift__")
def vector_lshift(a: Any, b: Any) -> Any:
    return combined_vector(SHIFT_LEFT, a, b)


@model("vector.__rshift__")
def vector_rshift(a: Any, b: Any) -> Any:
    return combined_vector(SHIFT_RIGHT, a, b)


@model("vector.__and__")
def vector_and(a: Any, b: Any) -> Any:
    return combined_vector(AND, a, b)


@model("vector.__or__")
def vector_or(a: Any, b: Any) -> Any:
    return combined_vector(OR, a, b)


@model("vector.__xor__")
def vector_xor(a: Any, b: Any) -> Any:
    return combined_vector(XOR, a, b)
