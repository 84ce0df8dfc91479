"""Errors in CPython's words, and the operations that fail whatever their operands' values.

The compiler has CPython run a statement, and the program raises what that did.
"""

from typing import Any, NoReturn

from ..complex_numbers import is_complex
from ..constants import TEXT
from ..instances import type_name
from ..long_tuples import is_any_tuple
from ..primitives import (
    apply,
    fallback,
    goes_by_identity,
    is_a,
    is_function_value,
    is_named,
    is_named_tuple,
    is_record,
    model,
    pack,
    require,
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
    with_members,
)
from .runtime import error_of, replaced_name


def require_as(condition: bool, *statement: str) -> None:
    """Otherwise it raises what the statement does, unless this version of CPython allows that."""
    error, message = apply(error_of, statement)
    if error != "":
        require(condition, error, message)


def raise_as(*statement: str) -> NoReturn:
    apply(require_as, tuple_join(pack(False), statement))
    require(False, "NotImplementedError", "this operation needs CPython")
    unreachable()


def wording(*statement: str) -> Any:
    return apply(error_of, statement)[1]


def cpython_accepts(statement: str) -> bool:
    """A constant, for what has changed between two releases of one version."""
    return error_of(statement)[0] == ""


def name_in_errors(value: Any) -> Any:
    """A class that is written in C goes by its full name."""
    if is_named(value, "deque") or is_named(value, "defaultdict") or is_named(value, "OrderedDict"):
        return "collections." + type_name(value)
    return "array.array" if is_named(value, "array") else type_name(value)


def raise_as_for_none(statement: str, value: Any) -> NoReturn:
    """The statement's TypeError is about None, and this one is about the value."""
    raise TypeError(wording(statement).replace("NoneType", name_in_errors(value)))


def sample_of_table(table: Any) -> str:
    if is_named(table, "dict") or is_a(table, "set"):
        return "{}" if is_a(table, "dict") else "set()" if is_named(table, "set") else "frozenset()"
    if is_named(table, "defaultdict"):
        return "__import__('collections').defaultdict()"
    if is_named(table, "OrderedDict"):
        return "__import__('collections').OrderedDict()"
    return "__import__('collections').Counter()" if is_named(table, "Counter") else ""


@model("*.__sample__")
def sample_of(value: Any) -> str:
    """Some value of the same class, as constant source. Empty if none will do. It is no union."""
    if is_a(value, "none bool int float"):
        return (
            "None"
            if value is None
            else "True"
            if is_a(value, "bool")
            else "1"
            if is_a(value, "int")
            else "1.0"
        )
    if is_a(value, "char str bytes bytearray"):
        return "'1'" if is_a(value, TEXT) else "b'1'" if is_a(value, "bytes") else "bytearray(b'1')"
    if is_a(value, "list") or (is_any_tuple(value) and not is_named_tuple(value)):
        return "[]" if is_a(value, "list") else "()"
    if is_complex(value) or is_record(value, "range"):
        return "1j" if is_complex(value) else "range(1)"
    if is_named(value, "deque"):
        return "__import__('collections').deque()"
    if is_a(value, "generator"):
        return "(x for x in ())"
    if is_function_value(value) and goes_by_identity(value):
        return "(lambda *_, **__: 1)"
    return sample_of_table(value)


def samples_of(operands: Any, start: int) -> Any:
    """The pieces of a tuple's items, or None. An argument that is not given has none."""
    if start == tuple_length(operands):
        return pack()
    rest = samples_of(operands, start + 1)
    if rest is None or is_a(tuple_at(operands, start), "nothing"):
        return rest
    sample = sample_of(tuple_at(operands, start))
    return None if sample == "" else tuple_join(pack(sample, ", "), rest)


def raise_for_types(operands: Any, statement: Any) -> None:
    samples = samples_of(operands, 0)
    if samples is not None:
        error, message = apply(error_of, tuple_join(pack("a = ("), samples, pack("); "), statement))
        if error == "TypeError" or error == "AttributeError":
            require(False, error, message)


def rule_out(operands: Any, *statement: str) -> None:
    """Raises what the statement does to `a`, the packed operands, if their types alone make it."""
    with_members(raise_for_types, operands, statement)


def refuse_call(callee: str, *operands: Any) -> Any:
    """For a call that no model takes: its TypeError, or else the program is refused.

    `callee` is the source for the owner of the current model's name. The operands are all positional.
    """
    rule_out(operands, callee, ".", replaced_name(), "(*a)")
    return fallback()


def refuse_builtin(*operands: Any) -> Any:
    return apply(refuse_call, tuple_join(pack("__import__('builtins')"), operands))


def refuse_method(*operands: Any) -> Any:
    return apply(refuse_call, tuple_join(pack("type(a[0])"), operands))


@model("standalone.builtins.abs", "standalone.builtins.all", "standalone.builtins.any")
@model("standalone.builtins.max", "standalone.builtins.min")
@model("standalone.builtins.sorted", "standalone.builtins.dict")
def misused_builtin(*arguments: Any) -> Any:
    return apply(refuse_builtin, arguments)


@model("standalone.bisect.bisect", "standalone.bisect.bisect_left", "standalone.bisect.bisect_right")
@model("standalone.bisect.insort", "standalone.bisect.insort_left", "standalone.bisect.insort_right")
def misused_bisection(*arguments: Any) -> Any:
    return apply(refuse_call, tuple_join(pack("__import__('bisect')"), arguments))


@model("standalone.heapq.heappush", "standalone.heapq.heappop", "standalone.heapq.heapify")
@model("standalone.heapq.heapreplace", "standalone.heapq.heappushpop")
def misused_heap(*arguments: Any) -> Any:
    return apply(refuse_call, tuple_join(pack("__import__('heapq')"), arguments))


@model("standalone.list.__display_extend__")
def refuse_starred(_items: Any, source: Any) -> Any:
    rule_out(pack(source), "[*a[0]]")
    return fallback()


@model("standalone.dict.__display_update__")
def refuse_double_starred(_table: Any, source: Any) -> Any:
    rule_out(pack(source), "{**a[0]}")
    return fallback()


@model("standalone.list.__delitem__", "standalone.bytearray.__delitem__", "standalone.deque.__delitem__")
def refuse_deletion(items: Any, index: Any) -> Any:
    rule_out(pack(items, index), "del a[0][a[1]]")
    return fallback()
