"""A thread's place in its grid, and how it meets the others."""

from typing import Any

from ..dialect.primitives import ask, call_firmware, refuse
from ..ndarrays.primitives import dtype_of, item_size
from ..ndarrays.scalars import is_numpy_scalar, new_scalar, number_of
from ..primitives import (
    confine,
    is_a,
    is_constant,
    may_be,
    model,
    modulo,
    new_tuple,
    pack,
    require,
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
)
from .operations import device_operation, number_of_word, require_within, word_of_number
from .programs import require_threads
from .scalars import device_index, settled_scalar

# Those of src/backend/gpu/kernel.h.
MOST_THREADS = 1024
MOST_BLOCKS_ALONG_X = 2**31 - 1
MOST_BLOCKS_ACROSS = 65535
PAST_64_BITS = "an int needs more than 64 bits, which a GPU kernel does not have"


def along_axis(name: str, axis: int, low: int, high: int) -> int:
    letter = "x" if axis == 0 else "y" if axis == 1 else "z"
    return confine(device_operation(name, pack(letter), ":I"), low, high)


def thread_index(axis: int) -> int:
    return along_axis("thread_id", axis, 0, MOST_THREADS - 1)


def block_extent(axis: int) -> int:
    return along_axis("block_dim", axis, 1, MOST_THREADS)


def block_index(axis: int) -> int:
    return along_axis("block_id", axis, 0, (MOST_BLOCKS_ALONG_X if axis == 0 else MOST_BLOCKS_ACROSS) - 1)


def grid_extent(axis: int) -> int:
    return along_axis("grid_dim", axis, 1, MOST_BLOCKS_ALONG_X if axis == 0 else MOST_BLOCKS_ACROSS)


def global_index(axis: int) -> int:
    return block_index(axis) * block_extent(axis) + thread_index(axis)


def on_named_axis(function: Any, axis: Any) -> Any:
    require_threads()
    if is_a(axis, "char") and axis == "x":
        return function(0)
    if is_a(axis, "char") and axis == "y":
        return function(1)
    require(is_a(axis, "char") and axis == "z", "ValueError", "the axis must be 'x', 'y' or 'z'")
    return function(2)


@model("gpu.hasten.cuda.thread_id")
def grid_thread_id(axis: Any = "x") -> Any:
    return on_named_axis(thread_index, axis)


@model("gpu.hasten.cuda.block_id")
def grid_block_id(axis: Any = "x") -> Any:
    return on_named_axis(block_index, axis)


@model("gpu.hasten.cuda.block_dim")
def grid_block_dim(axis: Any = "x") -> Any:
    return on_named_axis(block_extent, axis)


@model("gpu.hasten.cuda.grid_dim")
def grid_grid_dim(axis: Any = "x") -> Any:
    return on_named_axis(grid_extent, axis)


@model("gpu.hasten.cuda.global_id")
def grid_global_id(axis: Any = "x") -> Any:
    return on_named_axis(global_index, axis)


@model("gpu.hasten.cuda.warp_size")
def warp_lanes() -> int:
    return 64 if ask("warp size") == "64" else 32


def lane_index() -> int:
    return confine(call_firmware("lane", ":I", pack()), 0, warp_lanes() - 1)


@model("gpu.hasten.cuda.syncthreads")
def sync_block() -> None:
    require_threads()
    call_firmware("sync_threads", ":n", pack())


@model("gpu.hasten.cuda.syncwarp")
def sync_lanes() -> None:
    require_threads()
    call_firmware("sync_warp", ":n", pack())


# ---- Shuffles. No branch on a value may have one inside it, since the lanes can disagree about the branch.


def word_from_lane(word: int, lane: int, dtype: str) -> Any:
    is_narrow = item_size(dtype) <= 4
    found = device_operation("shuffle", pack("int32" if is_narrow else "int64"), "II:I", word, lane)
    return found & 0xFFFFFFFF if dtype == "uint32" else found


def number_from_lane(number: Any, lane: int, dtype: str) -> Any:
    require_threads()
    if is_a(number, "float"):
        return device_operation("shuffle", pack(dtype), "fI:f", number, lane)
    return number_of_word(word_from_lane(word_of_number(number, dtype), lane, dtype), dtype)


def lane_dtype(value: Any) -> str:
    """For a value that is no union. An int that is sure to be a masked word may use all 64 bits."""
    if is_numpy_scalar(value):
        return dtype_of(value)
    if not is_a(value, "int"):
        return "bool" if is_a(value, "bool") else "float64"
    is_word = is_constant(value < 2**64) and is_constant(value >= 0) and not is_constant(value < 2**63)
    return "uint64" if is_word else "int64"


def lane_tag(value: Any) -> int:
    return 0 if is_a(value, "bool") else 1 if is_a(value, "int") else 2 if is_a(value, "float") else 3


def union_word(value: Any) -> Any:
    if is_numpy_scalar(value):
        return word_of_number(number_of(value), dtype_of(value))
    if is_a(value, "int"):
        require_within(value, "int64", "OverflowError", PAST_64_BITS)
    return word_of_number(value, "float64")


def union_from_lane(value: Any, lane: int) -> Any:
    tag = word_from_lane(lane_tag(value), lane, "int32")
    word = word_from_lane(union_word(value), lane, "int64")
    if may_be(value, "object") and tag == 3:
        return new_scalar(dtype_of(value), number_of_word(word, dtype_of(value)))
    if may_be(value, "float") and tag == 2:
        return number_of_word(word, "float64")
    if may_be(value, "bool") and tag == 0:
        return word != 0
    return word if may_be(value, "int") else unreachable()


def items_from_lane(items: Any, start: int, lane: int) -> Any:
    if start == tuple_length(items):
        return pack()
    first = from_lane(tuple_at(items, start), lane)
    return tuple_join(pack(first), items_from_lane(items, start + 1, lane))


def from_lane(value: Any, lane: int) -> Any:
    """The thread's own value if no thread has that lane."""
    if is_constant(is_a(value, "tuple")) and is_a(value, "tuple"):
        return new_tuple(items_from_lane(value, 0, lane))
    if not (is_a(value, "bool int float") or is_numpy_scalar(value)):
        refuse("a shuffle takes a number, or a tuple of numbers")
    value = settled_scalar(value)
    if not is_constant(lane_tag(value)):
        return union_from_lane(value, lane)
    dtype = lane_dtype(value)
    if is_a(value, "int"):
        require_within(value, dtype, "OverflowError", PAST_64_BITS)
    found = number_from_lane(number_of(value), lane, dtype)
    return new_scalar(dtype, found) if is_numpy_scalar(value) else found


@model("gpu.hasten.cuda.shfl")
def grid_shfl(value: Any, lane: Any) -> Any:
    return from_lane(value, modulo(device_index(lane), warp_lanes()))


@model("gpu.hasten.cuda.shfl_up")
def grid_shfl_up(value: Any, delta: Any) -> Any:
    return from_lane(value, lane_index() - device_index(delta))


@model("gpu.hasten.cuda.shfl_down")
def grid_shfl_down(value: Any, delta: Any) -> Any:
    return from_lane(value, lane_index() + device_index(delta))


@model("gpu.hasten.cuda.shfl_xor")
def grid_shfl_xor(value: Any, mask: Any) -> Any:
    return from_lane(value, lane_index() ^ device_index(mask))
