"""`hash`, exactly as CPython computes it, and what dicts and sets ask of their keys."""

from typing import Any, NoReturn

from .arithmetic import integer
from .comparisons import matches
from .instances import address_hash, full_type_name, instance_hash, known_hash, snapshot
from .primitives import (
    char_to_int,
    deep_copy,
    expect,
    goes_by_identity,
    has_model,
    is_a,
    is_named,
    is_standalone,
    may_hold,
    model,
    modulo,
    on_type_error,
    python_version,
    rarely,
    tuple_at,
    tuple_length,
    unreachable,
)
from .runtime import str_equal
from .standalone.rejection import name_in_errors
from .standalone.runtime import enum_number
from .table_runtime import (
    builtin_object_hash,
    char_hash,
    float_hash,
    object_hash,
    set_key_error,
    set_unpacked_key_error,
    str_hash,
    tuple_hash_end,
    tuple_hash_step,
)

HASH_MODULUS = 2**61 - 1
TUPLE_HASH_SEED = 2870177450012600261
# Hashing or comparing a value of these kinds can run the program's code.
CUSTOM = "object known struct"


def int_hash(n: int) -> int:
    if rarely(n >= HASH_MODULUS) or rarely(n <= -HASH_MODULUS):
        n = modulo(n, HASH_MODULUS) if n > 0 else 0 - modulo(0 - n, HASH_MODULUS)
    return -2 if n == -1 else n


def hash_items(items: Any, start: int, state: int) -> int:
    if start == tuple_length(items):
        return tuple_hash_end(state, start)
    return hash_items(items, start + 1, tuple_hash_step(state, hash_of(tuple_at(items, start))))


@model("builtins.hash")
def hash_of(value: Any, /) -> Any:
    value = enum_number(value) if is_standalone() else expect(value, "int str")
    if is_a(value, "bool int"):
        return int_hash(integer(value))
    if is_a(value, "str"):
        return str_hash(value)
    if is_a(value, "char"):
        return char_hash(char_to_int(value))
    if is_a(value, "tuple"):
        return hash_items(value, 0, TUPLE_HASH_SEED)
    if is_a(value, "float"):
        return float_hash(value)
    if is_a(value, "none bytes"):
        return builtin_object_hash(value)
    if is_a(value, "struct"):
        return instance_hash(value)
    if is_a(value, "closure") and goes_by_identity(value):
        return address_hash(value)
    if is_a(value, "generator"):
        return address_hash(value)
    if is_a(value, "known"):
        return known_hash(value)
    if has_model(value, "__hash__"):
        return value.__hash__()
    if is_standalone() and is_unhashable(value):
        raise TypeError(f"unhashable type: '{name_in_errors(value)}'")
    # These either have no hash or one that goes by their contents, so a copy does as well.
    return object_hash(deep_copy(value) if is_a(value, "list bytearray dict set record") else value)


def is_unhashable(value: Any) -> bool:
    """For one that has no model of `__hash__`."""
    return is_a(value, "list bytearray dict set") or is_named(value, "deque") or is_named(value, "array")


def is_simple_key(key: Any) -> bool:
    """True if hashing it can neither fail nor be noticed."""
    return not may_hold(key, "object known struct record list bytearray dict set handle")


def reject_key(key: Any, error: Any) -> NoReturn:
    raise TypeError(f"cannot use '{full_type_name(key)}' as a dict key ({error})")


def reject_member(key: Any, error: Any) -> NoReturn:
    raise TypeError(f"cannot use '{full_type_name(key)}' as a set element ({error})")


def hash_or_reject(key: Any, hasher: Any, reject: Any) -> Any:
    """From 3.14 on, most operations of dicts and sets reword the error."""
    return hasher(key) if python_version() < 314 or is_simple_key(key) else on_type_error(hasher, key, reject)


def key_hash(key: Any) -> Any:
    return hash_or_reject(key, hash_of, reject_key)


def member_hash(key: Any) -> Any:
    return hash_or_reject(key, hash_of, reject_member)


def same_key(stored: Any, key: Any) -> bool:
    """For two keys whose hashes agree."""
    if is_a(stored, "int") and is_a(key, "int"):
        return bool(stored == key)
    return str_equal(stored, key) if is_a(stored, "str") and is_a(key, "str") else matches(stored, key)


def key_error_argument(key: Any) -> Any:
    return snapshot(key)


def raise_key_error(key: Any) -> NoReturn:
    set_key_error(key_error_argument(key))
    unreachable()


def raise_unpacked_key_error(key: Any) -> NoReturn:
    """As the methods of OrderedDict's own do: a key that is a tuple becomes the error's arguments."""
    set_unpacked_key_error(key_error_argument(key))
    unreachable()
