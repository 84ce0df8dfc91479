"""`operator`."""

from typing import Any

from .constants import TEXT
from .iteration import MOST_SOURCES
from .primitives import (
    fallback,
    fields,
    is_a,
    is_constant,
    kept,
    mentions,
    model,
    named_attribute,
    new_tuple,
    pack,
    record,
    tuple_at,
    tuple_join,
    tuple_length,
)
from .ranges import as_index


@model("operator.add")
def operator_add(a: Any, b: Any, /) -> Any:
    return a + b


@model("operator.sub")
def operator_sub(a: Any, b: Any, /) -> Any:
    return a - b


@model("operator.mul")
def operator_mul(a: Any, b: Any, /) -> Any:
    return a * b


@model("operator.truediv")
def operator_truediv(a: Any, b: Any, /) -> Any:
    return a / b


@model("operator.floordiv")
def operator_floordiv(a: Any, b: Any, /) -> Any:
    return a // b


@model("operator.mod")
def operator_mod(a: Any, b: Any, /) -> Any:
    return a % b


@model("operator.pow")
def operator_pow(a: Any, b: Any, /) -> Any:
    return a**b


@model("operator.lshift")
def operator_lshift(a: Any, b: Any, /) -> Any:
    return a << b


@model("operator.rshift")
def operator_rshift(a: Any, b: Any, /) -> Any:
    return a >> b


@model("operator.and_")
def operator_and(a: Any, b: Any, /) -> Any:
    return a & b


@model("operator.or_")
def operator_or(a: Any, b: Any, /) -> Any:
    return a | b


@model("operator.xor")
def operator_xor(a: Any, b: Any, /) -> Any:
    return a ^ b


@model("operator.matmul")
def operator_matmul(a: Any, b: Any, /) -> Any:
    return a @ b


@model("operator.lt")
def operator_lt(a: Any, b: Any, /) -> Any:
    return a < b


@model("operator.le")
def operator_le(a: Any, b: Any, /) -> Any:
    return a <= b


@model("operator.eq")
def operator_eq(a: Any, b: Any, /) -> Any:
    return a == b


@model("operator.ne")
def operator_ne(a: Any, b: Any, /) -> Any:
    return a != b


@model("operator.gt")
def operator_gt(a: Any, b: Any, /) -> Any:
    return a > b


@model("operator.ge")
def operator_ge(a: Any, b: Any, /) -> Any:
    return a >= b


@model("operator.is_")
def operator_is(a: Any, b: Any, /) -> Any:
    return a is b


@model("operator.is_not")
def operator_is_not(a: Any, b: Any, /) -> Any:
    return a is not b


@model("operator.iadd")
def operator_iadd(a: Any, b: Any, /) -> Any:
    a += b
    return a


@model("operator.isub")
def operator_isub(a: Any, b: Any, /) -> Any:
    a -= b
    return a


@model("operator.imul")
def operator_imul(a: Any, b: Any, /) -> Any:
    a *= b
    return a


@model("operator.iand")
def operator_iand(a: Any, b: Any, /) -> Any:
    a &= b
    return a


@model("operator.ior")
def operator_ior(a: Any, b: Any, /) -> Any:
    a |= b
    return a


@model("operator.ixor")
def operator_ixor(a: Any, b: Any, /) -> Any:
    a ^= b
    return a


@model("operator.neg")
def operator_neg(a: Any, /) -> Any:
    return -a


@model("operator.pos")
def operator_pos(a: Any, /) -> Any:
    return +a


@model("operator.invert", "operator.inv")
def operator_invert(a: Any, /) -> Any:
    return ~a


@model("operator.abs")
def operator_abs(a: Any, /) -> Any:
    return abs(a)


@model("operator.not_")
def operator_not(a: Any, /) -> Any:
    return not a


@model("operator.truth")
def operator_truth(a: Any, /) -> Any:
    return bool(a)


@model("operator.index")
def operator_index(a: Any, /) -> Any:
    return as_index(a)


@model("operator.contains")
def operator_contains(container: Any, item: Any, /) -> Any:
    return item in container


@model("operator.getitem")
def operator_getitem(container: Any, key: Any, /) -> Any:
    return container[key]


@model("operator.setitem")
def operator_setitem(container: Any, key: Any, value: Any, /) -> None:
    container[key] = value


def each_kept(values: Any, start: int) -> Any:
    if start == tuple_length(values):
        return pack()
    return tuple_join(pack(kept(tuple_at(values, start))), each_kept(values, start + 1))


def fetch_each(source: Any, keys: Any, fetch: Any, start: int) -> Any:
    if start == tuple_length(keys):
        return pack()
    return tuple_join(pack(fetch(source, tuple_at(keys, start))), fetch_each(source, keys, fetch, start + 1))


def fetched(source: Any, keys: Any, fetch: Any) -> Any:
    found = fetch_each(source, keys, fetch, 0)
    return found[0] if tuple_length(keys) == 1 else new_tuple(found)


def item_of(container: Any, key: Any) -> Any:
    return container[key]


@model("operator.itemgetter")
def new_item_getter(*keys: Any) -> Any:
    return record("itemgetter", each_kept(keys, 0)) if 0 < tuple_length(keys) <= MOST_SOURCES else fallback()


@model("itemgetter.__call__")
def get_items(getter: Any, container: Any, /) -> Any:
    return fetched(container, fields(getter)[0], item_of)


def are_simple_names(names: Any, start: int) -> bool:
    if start == tuple_length(names):
        return True
    name = tuple_at(names, start)
    return (
        is_a(name, TEXT)
        and is_constant(name)
        and not mentions(name, ".")
        and are_simple_names(names, start + 1)
    )


@model("operator.attrgetter")
def new_attribute_getter(*names: Any) -> Any:
    if 0 < tuple_length(names) <= MOST_SOURCES and are_simple_names(names, 0):
        return record("attrgetter", names)
    return fallback()


def attribute_of(owner: Any, name: str) -> Any:
    return named_attribute(owner, name)


@model("attrgetter.__call__")
def get_attributes(getter: Any, owner: Any, /) -> Any:
    (names,) = fields(getter)
    # Names stop being constants where two getters meet. The prelude sees the fields of its own containers.
    if not are_simple_names(names, 0) or is_a(owner, "dict set handle"):
        return fallback()
    return fetched(owner, names, attribute_of)
