"""What compiled code needs for regions, and the loop of a function that a plugin maps over a column."""

from typing import Any

from .primitives import (
    apply,
    boxed,
    confine,
    is_a,
    model,
    outline,
    pack,
    poll,
    probe,
    runtime,
    trust,
)
from .runtime import I64, Object

# A poll in each round would keep the loop from being vectorized.
MAPPED_PER_POLL = 4096
LEAST_MAPPED_INT = -0x8000000000000000
MOST_MAPPED_INT = 0x7FFFFFFFFFFFFFFF


@runtime("hasten_region_is_due", "native")
def region_is_due(region: Object) -> bool: ...


@runtime("hasten_run_region", "fails")
def run_region(region: Object, leaves: Object) -> Object: ...


@runtime("hasten_intercept", "fails")
def intercept_receiver(region: Object, receiver: Object) -> Object: ...


@runtime("hasten_mapped_int", "native")
def mapped_int(values: I64, index: I64) -> I64: ...


@runtime("hasten_mapped_float", "native")
def mapped_float(values: I64, index: I64) -> float: ...


@runtime("hasten_keep_mapped_float", "native")
def keep_mapped_float(values: I64, kinds: I64, index: I64, result: float) -> None: ...


@runtime("hasten_keep_mapped_int", "native")
def keep_mapped_int(values: I64, kinds: I64, index: I64, result: I64) -> None: ...


@runtime("hasten_keep_mapped_bool", "native")
def keep_mapped_bool(values: I64, kinds: I64, index: I64, result: bool) -> None: ...


@runtime("hasten_keep_mapped_object", "native", "fails")
def keep_mapped_object(values: I64, kinds: I64, index: I64, result: Object, others: Object) -> None: ...


def keep_mapped(values: int, kinds: int, index: int, result: Any, others: Any) -> None:
    if is_a(result, "float"):
        keep_mapped_float(values, kinds, index, result)
    elif is_a(result, "bool"):
        keep_mapped_bool(values, kinds, index, result)
    elif is_a(result, "int") and LEAST_MAPPED_INT <= result <= MOST_MAPPED_INT:
        keep_mapped_int(values, kinds, index, confine(result, LEAST_MAPPED_INT, MOST_MAPPED_INT))
    else:
        keep_mapped_object(values, kinds, index, boxed(result), others)


@outline
def map_in_place(function: Any, values: int, kinds: int, count: int, are_floats: bool, others: Any) -> None:
    for start in range(0, count, MAPPED_PER_POLL):
        poll()
        for index in range(start, min(start + MAPPED_PER_POLL, count)):
            element = mapped_float(values, index) if are_floats else mapped_int(values, index)
            keep_mapped(values, kinds, index, probe(apply(function, pack(element)), "float int bool"), others)


def mapped_operand(number: Any) -> int:
    return confine(trust(number, "int"), 0, 0x3FFFFFFFFFFFFFFF)


@model("region.__map__")
def map_over_column(function: Any, values: Any, kinds: Any, count: Any, are_floats: Any, others: Any) -> None:
    values, kinds, count = mapped_operand(values), mapped_operand(kinds), mapped_operand(count)
    if trust(are_floats, "bool"):
        map_in_place(function, values, kinds, count, True, others)
    else:
        map_in_place(function, values, kinds, count, False, others)
