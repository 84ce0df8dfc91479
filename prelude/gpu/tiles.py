"""`hasten.tile`, but for its reductions.

A tile is a record of its size and of the lanes that this thread holds. Lane k * PROGRAM_THREADS + t is the
kth of thread t. Where there are more threads than lanes, the later threads hold copies.
"""

from typing import Any

from ..arithmetic import integer, real
from ..constants import NUMBERS
from ..dialect.primitives import refuse
from ..ndarrays.numbers import LOW_WORD, wrapped
from ..ndarrays.primitives import (
    dtype_of,
    has_kind,
    is_among,
    wrapping_add,
    wrapping_multiply,
    wrapping_subtract,
)
from ..primitives import (
    fields,
    floor_divide,
    is_a,
    is_constant,
    is_record,
    may_be,
    model,
    nothing,
    pack,
    require,
    shift_left,
    tuple_at,
    tuple_join,
    tuple_length,
    value_record,
    with_members,
)
from .grid import block_index, grid_extent
from .pointers import given_pointer, index_to_store, moved_by, packable, pointed_place, read_through
from .programs import PROGRAM_THREADS, is_tiled, on_each_thread, sync_program, thread_of_program

LARGEST_TILE = 4096
TILE_OPERATORS = "add sub mul truediv floordiv mod and or xor lshift rshift lt le gt ge eq ne neg invert"


def require_tile_kernel() -> None:
    if not is_tiled():
        refuse("`tile` works only in a function that is marked `tile.kernel`")


def is_tile(value: Any) -> bool:
    return is_record(value, "tile")


def size_of_tiles(operands: Any, start: int) -> int:
    """0 if they are all scalars."""
    if start == tuple_length(operands):
        return 0
    operand, others = tuple_at(operands, start), size_of_tiles(operands, start + 1)
    if not is_tile(operand):
        if not is_a(operand, NUMBERS):
            refuse("a tile goes only with another tile, or with a bool, an int or a float")
        return others
    size: int = fields(operand)[0]
    if not is_constant(size) or not is_constant(is_tile(operand)):
        refuse("a variable has to hold only tiles of one size, or only scalars")
    if others != 0 and others != size:
        refuse("tiles of ", size, " and of ", others, " lanes do not go together")
    return size


def given_size(operands: Any) -> int:
    size = size_of_tiles(operands, 0)
    if size == 0:
        refuse("this takes a tile, and is given only scalars")
    return size


def lanes_of_thread(size: int) -> int:
    return 1 if size <= PROGRAM_THREADS else floor_divide(size, PROGRAM_THREADS)


def lanes_at(operands: Any, start: int, row: int) -> Any:
    if start == tuple_length(operands):
        return pack()
    operand = tuple_at(operands, start)
    lane = tuple_at(fields(operand)[1], row) if is_tile(operand) else operand
    return tuple_join(pack(lane), lanes_at(operands, start + 1, row))


def for_each_row(function: Any, operands: Any, detail: Any, start: int, count: int) -> Any:
    """Packs what `function(lanes, detail)` gives. No lane is a union there."""
    if count == 1:
        return pack(with_members(function, lanes_at(operands, 0, start), detail))
    half = floor_divide(count, 2)
    first = for_each_row(function, operands, detail, start, half)
    return tuple_join(first, for_each_row(function, operands, detail, start + half, half))


def mapped_tile(function: Any, operands: Any, detail: Any) -> Any:
    size = given_size(operands)
    return value_record("tile", size, for_each_row(function, operands, detail, 0, lanes_of_thread(size)))


def is_sure_to_fit(n: int) -> bool:
    """Such an int is not wrapped, so it keeps its range."""
    return is_constant(n < 2**63) and is_constant(n >= -(2**63)) and -(2**63) <= n < 2**63


def as_lane(number: Any) -> Any:
    return wrapping_add(number, 0) if is_a(number, "int") and not is_sure_to_fit(number) else number


@model("gpu.hasten.tile.program_id")
def tile_program_id() -> int:
    require_tile_kernel()
    return block_index(0)


@model("gpu.hasten.tile.num_programs")
def tile_num_programs() -> int:
    require_tile_kernel()
    return grid_extent(0)


def lane_numbers(first: int, count: int) -> Any:
    if count == 1:
        return pack(first)
    half = floor_divide(count, 2)
    return tuple_join(lane_numbers(first, half), lane_numbers(first + half * PROGRAM_THREADS, half))


@model("gpu.hasten.tile.arange")
def tile_arange(block: Any) -> Any:
    require_tile_kernel()
    if not (is_a(block, "int") and is_constant(block)):
        refuse("the size of a tile has to be a constant int")
    if block < 32 or block & (block - 1) != 0:
        refuse("the size of a tile is a power of two from 32 on, unlike ", block)
    if block > LARGEST_TILE:
        refuse("a compiled tile has at most ", LARGEST_TILE, " lanes")
    first = thread_of_program() & (block - 1) if block < PROGRAM_THREADS else thread_of_program()
    return value_record("tile", block, lane_numbers(first, lanes_of_thread(block)))


@model("tile.__len__")
def tile_length(tile: Any) -> Any:
    return fields(tile)[0]


@model("tile.__bool__")
def tile_truth(_tile: Any) -> bool:
    refuse("lanes have no single truth value; use `tile.where`, or `&` and `|`")


@model("tile.__cursor__", "tile.__iter__")
def tile_iteration(_tile: Any) -> Any:
    refuse("a compiled kernel cannot iterate over a tile")


# ---- Operators


def lane_comparison(name: str, a: Any, b: Any) -> Any:
    if name == "eq" or name == "ne":
        return a == b if name == "eq" else a != b
    return a < b if name == "lt" else a <= b if name == "le" else a > b if name == "gt" else a >= b


def lane_bits(name: str, a: Any, b: Any) -> Any:
    if is_a(a, "float") or is_a(b, "float"):
        require(False, "TypeError", "the bits of a tile of floats cannot be operated on")
        return 0
    if name == "invert":
        return not a if is_a(a, "bool") else ~a
    if name == "lshift":
        require(b >= 0, "ValueError", "negative shift count")
        # The mask is what lets the shift wrap.
        return 0 if b >= 64 else shift_left(integer(a), integer(b)) & LOW_WORD
    if name == "rshift":
        return a >> b
    return a & b if name == "and" else a | b if name == "or" else a ^ b


def lane_arithmetic(name: str, a: Any, b: Any) -> Any:
    if is_among(name, "truediv floordiv mod"):
        return a / b if name == "truediv" else a // b if name == "floordiv" else a % b
    exact = -a if name == "neg" else a + b if name == "add" else a - b if name == "sub" else a * b
    if is_a(exact, "float") or is_sure_to_fit(exact):
        return exact
    if name == "neg":
        return wrapping_subtract(0, integer(a))
    combine = wrapping_add if name == "add" else wrapping_subtract if name == "sub" else wrapping_multiply
    return combine(integer(a), integer(b))


def lane_result(lanes: Any, detail: Any) -> Any:
    (a, b), (name, on_device) = lanes, detail
    result = on_device(name, False, a, b)
    if not is_a(result, "nothing"):
        return result
    if is_among(name, "lt le gt ge eq ne"):
        return lane_comparison(name, a, b)
    is_bitwise = is_among(name, "and or xor lshift rshift invert")
    return as_lane(lane_bits(name, a, b) if is_bitwise else lane_arithmetic(name, a, b))


def tile_operator(name: str, a: Any, b: Any, on_device: Any) -> Any:
    """`on_device` is the dialect's operator on scalars."""
    if not is_among(name, TILE_OPERATORS):
        refuse("a tile has no operator `__", name, "__`")
    return mapped_tile(lane_result, pack(a, a if is_a(b, "nothing") else b), pack(name, on_device))


def chosen_lane(lanes: Any, _detail: Any) -> Any:
    """A tile has one kind of lane, which is the wider of the two."""
    is_first, a, b = lanes
    if may_be(a, "float") or may_be(b, "float"):
        return real(a) if is_first else real(b)
    if may_be(a, "int") or may_be(b, "int"):
        return as_lane(integer(a)) if is_first else as_lane(integer(b))
    return a if is_first else b


@model("gpu.hasten.tile.where")
def tile_where(mask: Any, a: Any, b: Any) -> Any:
    return mapped_tile(chosen_lane, pack(mask, a, b), nothing())


# ---- Memory


def lane_as_element(lane: Any, dtype: str) -> Any:
    if dtype == "bool":
        return bool(lane)
    return real(lane) if has_kind(dtype, "f") else wrapped(index_to_store(lane), dtype)


def loaded_lane(lanes: Any, pointer: Any) -> Any:
    offset, is_wanted, other = lanes
    if is_wanted:
        return as_lane(read_through(moved_by(pointer, offset)))
    return as_lane(lane_as_element(other, dtype_of(pointer)))


@model("gpu.hasten.tile.load")
def tile_load(pointer: Any, offsets: Any, mask: Any = None, other: Any = 0) -> Any:
    return mapped_tile(
        loaded_lane, pack(offsets, True if mask is None else mask, other), given_pointer(pointer)
    )


def store_lane(lanes: Any, pointer: Any) -> None:
    offset, lane, is_wanted = lanes
    if is_wanted:
        dtype = dtype_of(pointer)
        number = packable(lane_as_element(lane, dtype), dtype)
        address, index = pointed_place(moved_by(pointer, offset), True)
        signature = "IIf:n" if has_kind(dtype, "f") else "IIb:n" if dtype == "bool" else "III:n"
        on_each_thread("store", pack(dtype), signature, pack(address, index, number))


@model("gpu.hasten.tile.store")
def tile_store(pointer: Any, offsets: Any, value: Any, mask: Any = None) -> None:
    operands = pack(offsets, value, True if mask is None else mask)
    size = given_size(operands)
    sync_program()
    if thread_of_program() < size:
        for_each_row(store_lane, operands, given_pointer(pointer), 0, lanes_of_thread(size))
    sync_program()
