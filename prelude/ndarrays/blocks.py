"""The code for each block of an expression that fusion.py has bound to a plan."""

from typing import Any

from ..primitives import pack, poll, tuple_at, tuple_join, tuple_length
from ..team_runtime import configured_threads, on_team, team_begin, team_member, team_seat, wants_team
from .elements import element_result, is_native_ufunc
from .numbers import converted_number, load_element, store_element
from .primitives import is_among
from .runtime import (
    fusion_block,
    fusion_cursor,
    fusion_divide,
    fusion_next,
    fusion_output,
    fusion_run_loop,
    fusion_spare,
)

# The regions of the blocks that a loop reads and writes. The runtime sees to it that they are apart.
READ = 1
WRITTEN = 2


def is_computed_here(name: str, source: str) -> bool:
    return is_among(name, "scalar where astype") or is_native_ufunc(name, source)


def block_node(dtype: str, address: int) -> Any:
    return pack("block", dtype, "", address, pack(), 0)


def element_of(plan: Any, node: Any, index: int, wanted: str) -> Any:
    name, dtype, source, detail, operands, _ = node
    if name == "block":
        number = load_element(dtype, READ, plan, detail, index)
    elif name == "scalar":
        number = tuple_at(detail, 0)
    elif name == "astype":
        number = element_of(plan, tuple_at(operands, 0), index, dtype)
    elif name == "where":
        condition = element_of(plan, tuple_at(operands, 0), index, "bool")
        a = kept_element(plan, tuple_at(operands, 1), index, dtype, tuple_at(detail, 0))
        b = kept_element(plan, tuple_at(operands, 2), index, dtype, tuple_at(detail, 1))
        number = a if condition else b
    else:
        a = element_of(plan, tuple_at(operands, 0), index, source)
        b = a if tuple_length(operands) == 1 else element_of(plan, tuple_at(operands, 1), index, source)
        number = element_result(name, source, a, b)
    return converted_number(number, dtype, wanted)


def kept_element(plan: Any, node: Any, index: int, dtype: str, room: Any) -> Any:
    """Storing it makes sure that it is computed, and raises its flags, even if it is not chosen."""
    number = element_of(plan, node, index, dtype)
    if room is not None:
        store_element(dtype, WRITTEN, plan, room, index, number)
    return number


def room_for(cursor: int, node: Any) -> Any:
    name, _, _, _, _, slot = node
    return None if is_among(name, "block scalar") else fusion_spare(cursor, slot)


def fill_block(plan: Any, node: Any, count: int, dtype: str, address: int) -> None:
    for index in range(count):
        store_element(dtype, WRITTEN, plan, address, index, element_of(plan, node, index, dtype))


def loop_input(plan: Any, cursor: int, node: Any, count: int, dtype: str) -> Any:
    """The address and step of the node's values, as NumPy's loop takes them."""
    name, own, _, _, _, slot = node
    ready = prepared_tree(plan, cursor, node, count)
    if tuple_at(ready, 0) == "block" and own == dtype:
        return pack(tuple_at(ready, 3), 1)
    address = fusion_spare(cursor, slot)
    fill_block(plan, ready, 1 if name == "scalar" else count, dtype, address)
    return pack(address, 0 if name == "scalar" else 1)


def run_numpy_loop(plan: Any, cursor: int, node: Any, count: int, output: int) -> None:
    _, _, source, _, operands, slot = node
    a, step_of_a = b, step_of_b = loop_input(plan, cursor, tuple_at(operands, 0), count, source)
    if tuple_length(operands) == 2:
        b, step_of_b = loop_input(plan, cursor, tuple_at(operands, 1), count, source)
    fusion_run_loop(cursor, slot, a, step_of_a, b, step_of_b, output)


def prepared_each(plan: Any, cursor: int, nodes: Any, start: int, count: int) -> Any:
    if start == tuple_length(nodes):
        return pack()
    node = prepared_tree(plan, cursor, tuple_at(nodes, start), count)
    return tuple_join(pack(node), prepared_each(plan, cursor, nodes, start + 1, count))


def prepared_tree(plan: Any, cursor: int, node: Any, count: int) -> Any:
    """Runs NumPy's loops. What is left has blocks and scalars for its leaves."""
    name, dtype, source, detail, operands, slot = node
    if name == "scalar":
        return pack(name, dtype, source, pack(tuple_at(detail, 0)), operands, slot)
    if name != "array" and is_computed_here(name, source):
        operands = prepared_each(plan, cursor, operands, 0, count)
        rooms = None
        if name == "where":
            rooms = pack(room_for(cursor, tuple_at(operands, 1)), room_for(cursor, tuple_at(operands, 2)))
        return pack(name, dtype, source, rooms, operands, slot)
    address = fusion_block(cursor, slot)
    if name != "array":
        run_numpy_loop(plan, cursor, node, count, address)
    return block_node(dtype, address)


def compute_blocks(plan: Any, seat: int, node: Any, dtype: str) -> None:
    """With no node, the runtime reads the one array itself."""
    cursor = fusion_cursor(plan, seat)
    while (count := fusion_next(cursor)) > 0:
        if node is None:
            continue
        name, own, source, _, _, _ = node
        if name != "array" and own == dtype and not is_computed_here(name, source):
            run_numpy_loop(plan, cursor, node, count, fusion_output(cursor))
        else:
            fill_block(plan, prepared_tree(plan, cursor, node, count), count, dtype, fusion_output(cursor))


def compute_share(plan: Any, node: Any, dtype: str) -> None:
    poll()
    compute_blocks(plan, team_seat(team_member()), node, dtype)


def run_blocks(plan: Any, node: Any, dtype: str) -> None:
    if wants_team():
        team_begin(fusion_divide(plan, configured_threads()), True, configured_threads(), 0)
        on_team(compute_share, plan, node, dtype)
    else:
        compute_blocks(plan, 0, node, dtype)
