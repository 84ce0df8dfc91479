"""The rare operands and the errors of lists, tuples, ranges and deques."""

from typing import Any, NoReturn

from ..arithmetic import float_is_integer, integer
from ..comparisons import PLAIN
from ..constants import BYTES, LONGEST, NUMBERS, TEXT
from ..dict_table import new_dict
from ..dicts import set_dict_item
from ..list_changes import replace_span
from ..long_tuples import is_any_tuple, is_long_tuple, long_tuple_index, long_tuple_of
from ..primitives import (
    cursor,
    fallback,
    field_names,
    fields,
    goes_by_identity,
    is_a,
    is_named,
    is_named_tuple,
    is_record,
    length,
    mentions,
    model,
    pack,
    probe,
    require,
    tuple_at,
    tuple_length,
)
from ..ranges import range_contains, range_item, range_size
from ..runtime import list_address
from ..searching import iterator_contains
from ..showing import repr_of
from ..subscripts import slice_span
from .rejection import raise_as, refuse_method, require_as, rule_out, wording
from .runtime import builtin_name, is_token, plain_object, replaced_name

SCALARS = "none bool int float char str bytes"


def raise_missing_item(value: Any, statement: str) -> NoReturn:
    """The statement looks for '@' in vain."""
    message = wording(statement)
    raise ValueError(message.replace("'@'", repr_of(value)) if mentions(message, "'@'") else message)


@model(
    "standalone.list.index", "standalone.tuple.index", "standalone.long_tuple.index", "standalone.deque.index"
)
def index_within(items: Any, value: Any, start: Any = 0, end: Any = LONGEST, /) -> Any:
    if not (is_a(start, "bool int") and is_a(end, "bool int")):
        return refuse_method(items, value, start, end)
    if is_any_tuple(items):
        return long_tuple_index(long_tuple_of(items), value, integer(start), integer(end))
    return items.index(value, integer(start), integer(end))


@model("standalone.list.__setslice__", "standalone.bytearray.__setslice__")
def set_any_slice(items: Any, start: Any, end: Any, step: Any, source: Any) -> Any:
    if is_a(source, "none bool int float object known") or (is_a(items, "bytearray") and is_a(source, TEXT)):
        rule_out(pack(items, step, source), "a[0][::a[1]] = a[2]")
        return fallback()
    new = list(source) if is_a(items, "list") else bytearray(source)
    first, stride, count = slice_span(length(items), start, end, step)
    if not replace_span(items, first, stride, count, new):
        kind = "sequence" if is_a(items, "list") else "bytes"
        raise ValueError(f"attempt to assign {kind} of size {length(new)} to extended slice of size {count}")
    return None


@model("tuple._asdict")
def named_items(items: Any, /) -> Any:
    if not is_named_tuple(items):
        return fallback()
    table = new_dict("dict")
    add_named_items(table, field_names(items, "__repr__"), items, 0)
    return table


def add_named_items(table: Any, names: Any, items: Any, start: int) -> None:
    if start < tuple_length(names):
        set_dict_item(table, tuple_at(names, start), tuple_at(items, start))
        add_named_items(table, names, items, start + 1)


# ---- Ranges


@model("range.__getattr__")
def attribute_of_range(span: Any, name: str) -> Any:
    start, end, step = fields(span)
    return start if name == "start" else end if name == "stop" else step if name == "step" else fallback()


@model("standalone.range.__len__")
def refuse_long_range(_span: Any) -> Any:
    raise_as("len(range(2**63))")


@model("standalone.range.__getitem__")
def any_range_item(span: Any, index: Any) -> Any:
    return range_item(span, integer(index)) if is_a(index, "bool") else refuse_method(span, index)


@model("standalone.range.__contains__")
def range_has_anything(span: Any, value: Any) -> Any:
    if is_a(value, NUMBERS):
        return (not is_a(value, "float") or float_is_integer(value)) and range_contains(span, int(value))
    return False if is_a(value, PLAIN) or is_a(value, BYTES) else iterator_contains(cursor(span), value)


@model("range.count")
def range_count(span: Any, value: Any, /) -> Any:
    return int(value in span) if is_a(value, PLAIN) else fallback()


@model("range.index")
def range_index(span: Any, value: Any, /) -> Any:
    if not is_a(value, "bool int"):
        return fallback()
    if integer(value) not in span:
        raise ValueError(wording("range(0).index(77)").replace("77", repr(value)))
    return (value - fields(span)[0]) // fields(span)[2]


def essence_of_range(span: Any) -> Any:
    """What two equal ranges share."""
    start, end, step = fields(span)
    size = range_size(start, end, step)
    return pack(size, start if size else None, step if size > 1 else None)


@model("range.__eq__", "range.__ne__")
def compare_ranges(span: Any, other: Any) -> Any:
    if not (is_record(other, "range") or is_a(other, PLAIN)):
        return fallback()
    is_same = is_record(other, "range") and essence_of_range(span) == essence_of_range(other)
    return is_same if replaced_name() == "__eq__" else not is_same


@model("range.__hash__")
def hash_of_range(span: Any) -> Any:
    return hash(essence_of_range(span))


@model("builtins.range.__unpacked__")
def range_of_items(arguments: Any) -> Any:
    count = len(arguments)
    require_as(count > 0, "range()")
    if count > 3:
        raise TypeError(f"range expected at most 3 arguments, got {count}")
    return range(
        arguments[0] if count > 1 else 0, arguments[min(count, 2) - 1], arguments[2] if count > 2 else 1
    )


# ---- Comparisons of unlike things


def goes_by_its_class(value: Any) -> bool:
    """It equals nothing of another builtin class, unless `compare` has already seen to that."""
    if is_a(value, "record handle"):
        return (
            is_long_tuple(value)
            or is_record(value, "range")
            or is_named(value, "deque")
            or is_named(value, "array")
        )
    return is_a(value, PLAIN) or is_a(value, BYTES) or is_a(value, "generator") or goes_by_identity(value)


def object_equals(value: Any, scalar: Any) -> Any:
    """The object is an exception's argument, or the like."""
    require(not is_token(value), "NotImplementedError", "comparing this object needs CPython")
    opened = probe(plain_object(value), "none bool int float str bytes")
    return not is_a(opened, "object") and opened == scalar


@model("standalone.*.__eq__", "standalone.*.__ne__", "standalone.known.__eq__", "standalone.known.__ne__")
@model("standalone.dict.__eq__", "standalone.dict.__ne__", "standalone.set.__eq__", "standalone.set.__ne__")
def compare_unlike(a: Any, b: Any) -> Any:
    if is_record(a, "class of") and is_a(b, "known") and builtin_name(b) != "":
        return (a.__name__ == builtin_name(b)) == (replaced_name() == "__eq__")
    if is_a(a, "object") and is_a(b, SCALARS):
        return object_equals(a, b) == (replaced_name() == "__eq__")
    if is_a(b, "object") and is_a(a, SCALARS):
        return object_equals(b, a) == (replaced_name() == "__eq__")
    is_unlike = goes_by_its_class(a) and goes_by_its_class(b)
    return replaced_name() == "__ne__" if is_unlike else fallback()


@model("standalone.builtins.id")
def address_of_container(value: Any, /) -> Any:
    return list_address(value) if is_a(value, "list bytearray dict set handle struct") else fallback()
