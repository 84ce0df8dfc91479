"""What the builtins, `@dataclass` and `@total_ordering` do with the instances of the program's classes."""

from typing import Any, NoReturn

from .comparisons import at_least, at_most, compare, equal, greater, is_equality, less, unequal
from .constants import CALLABLE, OPAQUE, TEXT
from .hashing import int_hash
from .iteration import is_one_of
from .long_tuples import is_long_tuple
from .primitives import (
    address_of,
    boxed,
    class_has,
    cursor,
    deep_copy,
    enum_members,
    exported,
    fallback,
    field_names,
    field_values,
    fields,
    for_class,
    for_each_field,
    goes_by_identity,
    has_identity,
    has_method,
    has_real_instances,
    in_annotation,
    is_a,
    is_class,
    is_enum,
    is_function_value,
    is_named,
    is_named_tuple,
    is_record,
    is_standalone,
    joined,
    may_hold,
    model,
    named_attribute,
    not_implemented,
    object_dict,
    optional_attribute,
    outline,
    pack,
    python_version,
    rarely,
    record,
    same_class,
    trust,
    tuple_at,
    tuple_join,
    tuple_length,
    unreachable,
)
from .runtime import list_address, object_address
from .showing import guarded_repr, repr_of
from .standalone.rejection import name_in_errors
from .standalone.text import is_view, lookalike, view_name
from .strings import matches_constant
from .table_runtime import object_hash

COMPOSITE = "record list bytearray dict set handle struct"


def type_name(value: Any) -> Any:
    if is_a(value, "generator") or (is_a(value, "closure") and goes_by_identity(value)):
        return "generator" if is_a(value, "generator") else "function"
    if is_standalone() and is_view(value):
        return view_name(value)
    return "NoneType" if value is None else type(value).__name__


def full_class_name(cls: Any) -> Any:
    module, name = cls.__module__, cls.__qualname__
    return name if not isinstance(module, str) or module in ("builtins", "__main__") else f"{module}.{name}"


def full_name_of_instance(instance: Any) -> Any:
    return full_class_name(address_of(type(instance)))


def full_type_name(value: Any) -> Any:
    """As the messages of 3.14 and later have it. The value does not escape."""
    if is_standalone():
        return "collections.Counter" if is_named(value, "Counter") else name_in_errors(value)
    if is_a(value, "struct") or is_named_tuple(value):
        return for_class(value, full_name_of_instance)
    if is_a(value, "none generator") or (is_a(value, "closure") and goes_by_identity(value)):
        return type_name(value)
    if is_a(value, "tuple") or is_long_tuple(value):
        return "tuple"
    return full_class_name(boxed(type)(address_of(value) if is_a(value, "known") else snapshot(value)))


@model("*.__unsupported__")
def raise_unsupported(a: Any, b: Any, symbol: str, compares: bool) -> NoReturn:
    left, right = type_name(a), type_name(b)
    if compares:
        raise TypeError(f"'{symbol}' not supported between instances of '{left}' and '{right}'")
    shown_symbol = "** or pow()" if symbol == "**" else symbol
    raise TypeError(f"unsupported operand type(s) for {shown_symbol}: '{left}' and '{right}'")


def instance_hash(instance: Any) -> Any:
    if has_method(instance, "__hash__"):
        code = instance.__hash__()
        if not is_a(code, "int"):
            return object_hash(instance)
        if rarely(code >= 2**63) or rarely(code < -(2**63)):
            return int_hash(code)
        return -2 if code == -1 else code
    if class_has(instance, "__hash__"):
        if instance.__hash__ is None:
            raise TypeError(f"unhashable type: '{type_name(instance)}'")
        return object_hash(instance)
    return address_hash(instance)


def address_hash(value: Any) -> int:
    return list_address(value) >> 4


def known_hash(value: Any) -> Any:
    if is_enum(value):
        return hash(value._name_)
    if is_standalone() and goes_by_identity(value):
        return object_address(address_of(value)) >> 4
    return object_hash(address_of(value))


@model("*.__snapshot__")
def snapshot(value: Any) -> Any:
    """An object that looks like the value now, for an error or a message. An instance does not escape."""
    if is_standalone() and not is_a(value, "none bool int float char str bytes object"):
        return lookalike(value) if may_hold(value, COMPOSITE) or is_named_tuple(value) else deep_copy(value)
    return exported(value, object_dict()) if may_hold(value, "struct") else deep_copy(value)


@model("struct.__export__")
@outline
def export_instance(instance: Any, memo: Any) -> Any:
    if is_a(memo, "none"):
        return boxed(instance)
    if has_identity(instance) and list_address(instance) in memo:
        return memo[list_address(instance)]
    result = boxed(object).__new__(type(instance))
    if has_identity(instance):
        memo[list_address(instance)] = result
    for_each_field(instance, export_field, result, memo)
    return result


def export_field(name: str, value: Any, result: Any, memo: Any) -> None:
    boxed(object).__setattr__(result, name, exported(value, memo))


# ---- Dataclasses. One can hold its own kind, so each method is outlined.


def all_equal(left: Any, right: Any, start: int) -> Any:
    same = tuple_at(left, start) == tuple_at(right, start)
    return same if start + 1 == tuple_length(left) else same and all_equal(left, right, start + 1)


def comparison_name(relation: Any) -> str:
    if is_equality(relation):
        return "__eq__"
    if relation(0, 1):
        return "__le__" if relation(0, 0) else "__lt__"
    return "__ge__" if relation(0, 0) else "__gt__"


def comparison_symbol(relation: Any) -> str:
    if relation(0, 1):
        return "<=" if relation(0, 0) else "<"
    return ">=" if relation(0, 0) else ">"


def compare_fields(a: Any, b: Any, relation: Any) -> Any:
    if not same_class(a, b):
        unreachable()
    by_item = is_equality(relation) and python_version() >= 313
    if by_item and a is b:
        return True
    left, right = field_values(a, comparison_name(relation)), field_values(b, comparison_name(relation))
    return all_equal(left, right, 0) if by_item and tuple_length(left) > 0 else relation(left, right)


@outline
def compare_instances(a: Any, b: Any, relation: Any) -> Any:
    return for_class(a, compare_fields, b, relation)


def compare_dataclass(a: Any, b: Any, relation: Any) -> Any:
    if is_a(b, "object") and has_real_instances(a):
        return boxed(a)
    return compare_instances(a, b, relation) if is_a(b, "struct") and same_class(a, b) else not_implemented()


@model("dataclass.__eq__")
def dataclass_eq(a: Any, b: Any) -> Any:
    return compare_dataclass(a, b, equal)


@model("dataclass.__lt__")
def dataclass_lt(a: Any, b: Any) -> Any:
    return compare_dataclass(a, b, less)


@model("dataclass.__le__")
def dataclass_le(a: Any, b: Any) -> Any:
    return compare_dataclass(a, b, at_most)


@model("dataclass.__gt__")
def dataclass_gt(a: Any, b: Any) -> Any:
    return compare_dataclass(a, b, greater)


@model("dataclass.__ge__")
def dataclass_ge(a: Any, b: Any) -> Any:
    return compare_dataclass(a, b, at_least)


def hash_fields(instance: Any) -> Any:
    return hash(field_values(instance, "__hash__"))


@model("dataclass.__hash__")
@outline
def dataclass_hash(instance: Any) -> Any:
    return for_class(instance, hash_fields)


def shown_fields(names: Any, values: Any, start: int) -> Any:
    if start == tuple_length(names):
        return pack(")")
    piece = pack(", " if start else "(", tuple_at(names, start), "=", repr_of(tuple_at(values, start)))
    return tuple_join(piece, shown_fields(names, values, start + 1))


def show_fields(instance: Any) -> Any:
    names = field_names(instance, "__repr__")
    if tuple_length(names) == 0:
        return type_name(instance) + "()"
    return type_name(instance) + joined(shown_fields(names, field_values(instance, "__repr__"), 0))


def show_dataclass(instance: Any) -> Any:
    return for_class(instance, show_fields)


@model("dataclass.__repr__")
@outline
def dataclass_repr(instance: Any) -> Any:
    return guarded_repr(instance, show_dataclass, "...")


@model("total_ordering.__derive__")
def derive_comparison(a: Any, b: Any, result: Any, root: str, wanted: str) -> Any:
    """`result` is what the class's own comparison gave."""
    if is_a(result, OPAQUE) and result is not_implemented():
        return result
    is_strict = root == "__lt__" or root == "__gt__"
    if (root == "__lt__" or root == "__le__") == (wanted == "__lt__" or wanted == "__le__"):
        return (result or a == b) if is_strict else (result and a != b)
    if is_strict != (wanted == "__lt__" or wanted == "__gt__"):
        return not result
    return (not result and a != b) if is_strict else (not result or a == b)


# ---- Classes as values


@model("known.__eq__")
def known_equal(a: Any, b: Any) -> Any:
    return a is b if goes_by_identity(a) and goes_by_identity(b) else compare(a, b, equal)


@model("known.__ne__")
def known_unequal(a: Any, b: Any) -> Any:
    return a is not b if goes_by_identity(a) and goes_by_identity(b) else compare(a, b, unequal)


@model("known.__bool__")
def known_is_true(value: Any) -> Any:
    return True if is_enum(value) or is_function_value(value) else fallback()


def is_type(value: Any) -> bool:
    if value is None or is_record(value, "union") or is_class(value):
        return True
    builtins = pack(int, float, str, bool, bytes, list, tuple, dict, set, frozenset, complex)
    return is_a(value, "known") and is_one_of(value, builtins, 0)


@model("known.__or__", "union.__or__")
def union_of_types(a: Any, b: Any) -> Any:
    if in_annotation() or not (is_type(a) and is_type(b)):
        return fallback()
    return record(
        "union",
        tuple_join(
            fields(a)[0] if is_a(a, "record") else pack(a), fields(b)[0] if is_a(b, "record") else pack(b)
        ),
    )


@model("known.__cursor__")
def enum_begin(cls: Any) -> Any:
    members = enum_members(cls)
    return cursor(members) if 0 < tuple_length(members) <= 32 else fallback()


# ---- Attributes by name


def is_plain_name(owner: Any, name: Any) -> bool:
    return is_a(owner, "struct") and is_a(name, TEXT) and matches_constant(name, "^(_?[^_].*)$")


@model("builtins.getattr")
def builtin_getattr(owner: Any, name: Any, default: Any = ..., /) -> Any:
    if not is_plain_name(owner, name):
        return fallback()
    if is_a(default, "nothing"):
        return named_attribute(owner, name)
    found = optional_attribute(owner, name)
    return default if is_a(found, "nothing") else found


@model("builtins.hasattr")
def builtin_hasattr(owner: Any, name: Any, /) -> Any:
    if not is_plain_name(owner, name):
        return trust(fallback(), "bool")
    return not is_a(optional_attribute(owner, name), "nothing")


@model("builtins.callable")
def builtin_callable(value: Any, /) -> Any:
    if is_a(value, "struct"):
        return class_has(value, "__call__")
    if is_a(value, "closure") or is_function_value(value):
        return True
    return trust(fallback(), "bool") if is_a(value, CALLABLE) else False
