"""Expressions of arrays, which are evaluated by one loop over blocks: see runtime/numpy/fusion.cpp.

An expression is a record of a tree and its size. A node is packed from these:
  name      "array", "scalar", "where", "astype" or a ufunc's
  dtype     of its values
  source    the dtype that its operands are converted to
  detail    the array; the scalar's number and itself; or the operation's origin and how NumPy does it
  operands  packed
  state     whether generated code can compute it; once it is bound to a plan, its slot
"""

from typing import Any

from ..primitives import (
    boxed,
    fallback_on_deep_copies,
    fields,
    is_a,
    is_constant,
    is_record,
    model,
    pack,
    rarely,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .blocks import is_computed_here, run_blocks
from .numbers import is_native_cast, weak_fits
from .primitives import (
    at_origin,
    current_origin,
    dtype_of,
    has_kind,
    may_defer,
    ndim_of,
    new_region,
    type_number,
    typed_record,
)
from .runtime import (
    fusion_add_array,
    fusion_add_loop,
    fusion_add_node,
    fusion_finish,
    fusion_finish_store,
    fusion_new,
    fusion_operand,
    fusion_result,
    fusion_start_new,
    fusion_start_store,
    require_array,
)
from .scalar_operations import operand_number
from .scalars import holds_kind_of, is_any_scalar, is_numpy_scalar, may_overflow, number_of
from .views import array_from_object, is_ndarray, note_axes, strides_of

# An operand with more nodes is evaluated first, which keeps a plan within its slots.
LARGEST_OPERAND = 20


def is_deferred(value: Any) -> bool:
    return is_record(value, "numpy expression")


def is_arraylike(value: Any) -> bool:
    return is_ndarray(value) or is_deferred(value)


# ---- Building


def leaf_of(value: Any, dtype: str) -> Any:
    if is_ndarray(value):
        return pack("array", dtype_of(value), "", value, pack(), True)
    fits = is_numpy_scalar(value) or weak_fits(value, dtype)
    return pack("scalar", dtype, "", pack(operand_number(value, dtype), value), pack(), fits)


def tree_of(value: Any, dtype: str, rank: int) -> Any:
    """The tree and its size. An operand of a lower rank would be computed again for each row."""
    if is_deferred(value):
        if ndim_of(value) == rank and fields(value)[1] <= LARGEST_OPERAND:
            return fields(value)
        value = evaluate_expression(value)
    return pack(leaf_of(value, dtype), 1)


def trees_of(operands: Any, start: int, dtype: str, rank: int, first_dtype: str) -> Any:
    if start == tuple_length(operands):
        return pack(pack(), 0)
    tree, size = tree_of(tuple_at(operands, start), first_dtype if start == 0 else dtype, rank)
    rest, more = trees_of(operands, start + 1, dtype, rank, first_dtype)
    return pack(tuple_join(pack(tree), rest), size + more)


def highest_rank(operands: Any, start: int) -> int:
    if start == tuple_length(operands):
        return 0
    operand = tuple_at(operands, start)
    return max(ndim_of(operand) if is_arraylike(operand) else 0, highest_rank(operands, start + 1))


def new_expression(name: str, dtype: str, source: str, operands: Any, redo: Any, is_possible: bool) -> Any:
    """`redo` is a function and its first argument. The second is the operands as objects."""
    rank = highest_rank(operands, 0)
    trees, size = trees_of(operands, 0, source, rank, "bool" if name == "where" else source)
    node = pack(name, dtype, source, pack(current_origin(), redo), trees, is_possible)
    return typed_record("numpy expression", pack(dtype, rank), node, size + 1)


def deferred_or_evaluated(expression: Any) -> Any:
    return expression if may_defer() else evaluate_expression(expression)


# ---- Binding to a plan


def add_array(plan: Any, array: Any) -> None:
    owner, is_owner, is_writable, _, data, _, _ = fields(array)
    note_axes(array, ndim_of(array))
    fusion_add_array(plan, owner, is_owner, type_number(dtype_of(array)), ndim_of(array), data, is_writable)


def bind_each(plan: Any, nodes: Any, start: int, first: int) -> Any:
    if start == tuple_length(nodes):
        return pack(pack(), first)
    node = bind_tree(plan, tuple_at(nodes, start), first)
    rest, end = bind_each(plan, nodes, start + 1, tuple_at(node, 5) + 1)
    return pack(tuple_join(pack(node), rest), end)


def bind_tree(plan: Any, node: Any, first: int) -> Any:
    """Gives the nodes the slots from `first` on, each after its operands. The plan now has the arrays."""
    name, dtype, source, detail, operands, is_possible = node
    if name == "array":
        add_array(plan, detail)
        return pack(name, dtype, source, None, operands, first)
    operands, slot = bind_each(plan, operands, 0, first)
    if is_computed_here(name, source) or not is_possible:
        fusion_add_node(plan, is_possible)
    else:
        fusion_add_loop(plan, name, type_number(source), type_number(dtype), first)
    return pack(name, dtype, source, detail, operands, slot)


# ---- Leaving it to NumPy


def objects_of(plan: Any, nodes: Any, start: int) -> Any:
    if start == tuple_length(nodes):
        return pack()
    first = evaluated_by_numpy(plan, tuple_at(nodes, start))
    return tuple_join(pack(first), objects_of(plan, nodes, start + 1))


def evaluated_by_numpy(plan: Any, node: Any) -> Any:
    name, _, _, detail, operands, slot = node
    if name == "array":
        return fusion_operand(plan, slot)
    if name == "scalar":
        return boxed(tuple_at(detail, 1))
    origin, (function, argument) = detail
    return at_origin(origin, function, argument, objects_of(plan, operands, 0))


# ---- Where the results go


def has_dense_leaves(nodes: Any, start: int) -> bool:
    """If so, the result's last axis has a stride of 1 too."""
    if start == tuple_length(nodes):
        return True
    name, _, _, detail, operands, _ = tuple_at(nodes, start)
    if name == "array":
        stride = tuple_at(strides_of(detail), ndim_of(detail) - 1)
        if not (is_constant(stride) and stride == 1):
            return False
    return has_dense_leaves(operands, 0) and has_dense_leaves(nodes, start + 1)


@model("numpy expression.__evaluate__")
def evaluate_expression(expression: Any) -> Any:
    dtype, rank, tree = dtype_of(expression), ndim_of(expression), fields(expression)[0]
    is_dense = rank == 1 or (rank == 2 and has_dense_leaves(pack(tree), 0))
    plan = fusion_new()
    tree = bind_tree(plan, tree, 0)
    fusion_start_new(plan, type_number(dtype))
    run_blocks(plan, tree, dtype)
    if rarely(not fusion_finish(plan)):
        result = evaluated_by_numpy(plan, tree)
        require_array(result, type_number(dtype), rank, is_dense)
    else:
        result = fusion_result(plan)
    return array_from_object(result, dtype, rank, new_region(), is_dense, True)


@model("numpy expression.__copy__")
def expression_to_object(expression: Any) -> Any:
    return fields(evaluate_expression(expression))[0]


def store_tree(target: Any, tree: Any, by_numpy: Any) -> None:
    """`by_numpy` takes the plan, the tree and the target's slot, and gives the array it has stored into."""
    plan = fusion_new()
    tree = bind_tree(plan, tree, 0)
    add_array(plan, target)
    fusion_start_store(plan)
    run_blocks(plan, tree, dtype_of(target))
    if rarely(not fusion_finish(plan)):
        fusion_finish_store(plan, by_numpy(plan, tree, tuple_at(tree, 5) + 1))


def assign_by_numpy(plan: Any, tree: Any, slot: int) -> Any:
    value = evaluated_by_numpy(plan, tree)
    target = fusion_operand(plan, slot)
    target[:] = value
    return target


def is_storable(value: Any, dtype: str) -> bool:
    number = number_of(value)
    if not holds_kind_of(number, dtype) or (dtype == "bool" and not is_a(number, "bool int float")):
        return False
    if is_a(number, "int"):
        return not rarely(not weak_fits(number, dtype))
    return not has_kind(dtype, "fc") or not rarely(may_overflow(number, dtype))


def assign_all(values: Any, target: Any) -> None:
    value, dtype, rank = tuple_at(values, 0), dtype_of(target), ndim_of(target)
    if is_arraylike(value) and ndim_of(value) <= rank and is_native_cast(dtype_of(value), dtype):
        tree = (
            fields(value)[0]
            if is_deferred(value) and ndim_of(value) == rank
            else tree_of(value, dtype, rank)[0]
        )
        store_tree(target, tree, assign_by_numpy)
    elif is_any_scalar(value) and is_storable(value, dtype):
        store_tree(target, leaf_of(number_of(value), dtype), assign_by_numpy)
    else:
        fallback_on_deep_copies()
