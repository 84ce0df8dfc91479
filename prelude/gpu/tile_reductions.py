"""`tile.sum`, `tile.max` and `tile.min`. The threads meet in shared memory, and each gets the result."""

from typing import Any

from ..arithmetic import integer, real
from ..constants import INFINITY
from ..dialect.primitives import ask
from ..ndarrays.primitives import wrapping_add
from ..primitives import fields, floor_divide, is_a, model, pack, tuple_at, tuple_length
from ..standalone.runtime import replaced_name
from .programs import PROGRAM_THREADS, post_to_scratch, read_from_scratch, sync_program, thread_of_program
from .tiles import for_each_row, given_size

# How many threads do the middle step of a reduction in any order.
REDUCING_THREADS = 16


def reduced_pair(name: str, a: Any, b: Any) -> Any:
    if name == "sum":
        return a + b if is_a(a, "float") else wrapping_add(a, b)
    return b if (b > a if name == "max" else b < a) else a


def threads_with_lanes(size: int) -> int:
    return size if size < PROGRAM_THREADS else PROGRAM_THREADS


def reduced_rows(name: str, lanes: Any, start: int, count: int) -> Any:
    if count == 1:
        return tuple_at(lanes, start)
    half = floor_divide(count, 2)
    return reduced_pair(
        name, reduced_rows(name, lanes, start, half), reduced_rows(name, lanes, start + half, half)
    )


def reduced_in_any_order(name: str, size: int, lanes: Any) -> Any:
    """The first lane is always on the left."""
    thread, result = thread_of_program(), reduced_rows(name, lanes, 0, tuple_length(lanes))
    sync_program()
    post_to_scratch(thread, result)
    sync_program()
    if thread < REDUCING_THREADS:
        for step in range(1, floor_divide(threads_with_lanes(size), REDUCING_THREADS)):
            result = reduced_pair(name, result, read_from_scratch(thread + step * REDUCING_THREADS, result))
        post_to_scratch(thread, result)
    sync_program()
    result = read_from_scratch(0, result)
    for place in range(1, REDUCING_THREADS):
        result = reduced_pair(name, result, read_from_scratch(place, result))
    return result


def reduced_in_lane_order(name: str, size: int, lanes: Any, result: float) -> Any:
    """`result` starts as what changes no lane."""
    thread = thread_of_program()
    for lane in lanes:
        sync_program()
        post_to_scratch(thread, lane)
        sync_program()
        if thread == 0:
            for place in range(threads_with_lanes(size)):
                result = reduced_pair(name, result, read_from_scratch(place, result))
            post_to_scratch(0, result)
    sync_program()
    return read_from_scratch(0, result)


def float_lane(lanes: Any, _detail: None) -> Any:
    return real(lanes[0])


def int_lane(lanes: Any, _detail: None) -> Any:
    # A variable can hold a tile of either kind, and then only one kind of lane gets here.
    return 0 if is_a(lanes[0], "float") else integer(lanes[0])


def lane_unless_nan(lanes: Any, loser: float) -> Any:
    lane = real(lanes[0])
    return lane if lane == lane else loser


def extreme_float(name: str, tile: Any) -> Any:
    """As in Python, a NaN counts only if it comes first, and of two zeros the earlier is kept."""
    size, given = fields(tile)
    loser = 0.0 - INFINITY if name == "max" else INFINITY
    lanes = for_each_row(lane_unless_nan, pack(tile), loser, 0, tuple_length(given))
    first = real(tuple_at(given, 0))
    own = reduced_rows(name, lanes, 0, tuple_length(lanes))
    result = reduced_in_any_order(
        name, size, pack(first if first != first and thread_of_program() == 0 else own)
    )
    if ask("fastmath") == "1" or result != 0.0:
        return result
    return reduced_in_lane_order(name, size, lanes, loser)


@model("gpu.hasten.tile.sum", "gpu.hasten.tile.max", "gpu.hasten.tile.min")
def tile_reduction(value: Any) -> Any:
    name, size = replaced_name(), given_size(pack(value))
    first, rows = tuple_at(fields(value)[1], 0), tuple_length(fields(value)[1])
    if not is_a(first, "float"):
        result = reduced_in_any_order(name, size, for_each_row(int_lane, pack(value), None, 0, rows))
        return result != 0 if is_a(first, "bool") and name != "sum" else result
    if name != "sum":
        return extreme_float(name, value)
    lanes = for_each_row(float_lane, pack(value), None, 0, rows)
    if ask("fastmath") == "1":
        return reduced_in_any_order(name, size, lanes)
    return reduced_in_lane_order(name, size, lanes, -0.0)
