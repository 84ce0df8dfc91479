"""`==` and `<`, and their relatives, for every kind."""

from typing import Any

from .arithmetic import integer, real
from .complex_numbers import is_complex
from .constants import BYTES, EXACT, LONGEST, NUMBERS, OPAQUE, TEXT
from .instances import comparison_symbol, raise_unsupported
from .lists import element
from .long_tuples import compare_long_tuple, is_long_tuple
from .primitives import (
    char_to_int,
    fail,
    fallback,
    goes_by_identity,
    is_a,
    is_standalone,
    model,
    outline,
    rarely,
    trust,
    tuple_at,
    tuple_length,
)
from .runtime import str_compare, str_equal
from .standalone.numbers import compare_big_int
from .strings import code_point_at

PLAIN = "none bool int float char str tuple list dict set"


def equal(a: Any, b: Any) -> Any:
    return a == b


def unequal(a: Any, b: Any) -> Any:
    return a != b


def less(a: Any, b: Any) -> Any:
    return a < b


def at_most(a: Any, b: Any) -> Any:
    return a <= b


def greater(a: Any, b: Any) -> Any:
    return a > b


def at_least(a: Any, b: Any) -> Any:
    return a >= b


def matches(a: Any, b: Any) -> bool:
    """How a container compares its elements: identity comes first, which matters for a NaN."""
    if is_a(a, OPAQUE) and is_a(b, OPAQUE) and a is b:
        return True
    if is_a(a, "struct list dict set") and a is b:
        return True
    return bool(a == b)


def compare_numbers(a: Any, b: Any, relation: Any) -> Any:
    if is_a(a, "bool int") and is_a(b, "bool int"):
        return relation(integer(a), integer(b))
    if is_a(a, "int") and (rarely(a > EXACT) or rarely(a < -EXACT)):
        return compare_big_int(a, b, relation) if is_standalone() else trust(fallback(), "bool")
    if is_a(b, "int") and (rarely(b > EXACT) or rarely(b < -EXACT)):
        return compare_big_int(a, b, relation) if is_standalone() else trust(fallback(), "bool")
    return relation(real(a), real(b))


def texts_equal(a: Any, b: Any) -> bool:
    if is_a(a, "char"):
        return len(b) == 1 and ord(a) == code_point_at(b, 0)
    return texts_equal(b, a) if is_a(b, "char") else str_equal(a, b)


def compare_tuples(a: Any, b: Any, start: int, relation: Any) -> Any:
    if start == tuple_length(a) or start == tuple_length(b):
        return relation(tuple_length(a), tuple_length(b))
    x, y = tuple_at(a, start), tuple_at(b, start)
    return compare_tuples(a, b, start + 1, relation) if matches(x, y) else compare_unequal(x, y, relation)


@outline
def compare_sequences(a: Any, b: Any, relation: Any) -> Any:
    # An instance's `__eq__` can change either list, so the lengths and the elements are read afresh.
    for i in range(LONGEST):
        if i >= len(a) or i >= len(b):
            break
        if not matches(element(a, i), element(b, i)):
            if i >= len(a) or i >= len(b):
                break
            return compare_unequal(element(a, i), element(b, i), relation)
    return relation(len(a), len(b))


def is_equality(relation: Any) -> bool:
    """Asks the relation itself, with constants, so the answer is one too."""
    return bool(relation(0, 1) == relation(1, 0))


def compare_unequal(a: Any, b: Any, relation: Any) -> Any:
    return relation(0, 1) if is_equality(relation) else relation(a, b)


def compare(a: Any, b: Any, relation: Any) -> Any:
    if is_complex(b) and is_a(a, PLAIN) and is_equality(relation):
        return relation(b, a)
    if is_long_tuple(a) or is_long_tuple(b):
        return compare_long_tuple(a, b, relation)
    if is_a(a, NUMBERS):
        if is_a(b, NUMBERS):
            return compare_numbers(a, b, relation)
    elif is_a(a, TEXT) and is_a(b, TEXT):
        if is_a(a, "char") and is_a(b, "char"):
            return relation(char_to_int(a), char_to_int(b))
        if is_equality(relation):
            return texts_equal(a, b) if relation(0, 0) else not texts_equal(a, b)
        return relation(str_compare(a, b), 0)
    elif is_a(a, "tuple") and is_a(b, "tuple"):
        return compare_tuples(a, b, 0, relation)
    elif (is_a(a, "list") and is_a(b, "list")) or (is_a(a, BYTES) and is_a(b, BYTES)):
        if is_equality(relation) and len(a) != len(b):
            return relation(0, 1)
        return compare_sequences(a, b, relation)
    if (is_a(a, BYTES) and b is None) or (a is None and is_a(b, BYTES)):
        return relation(0, 1) if is_equality(relation) else fail()
    if is_a(a, "closure generator") and goes_by_identity(a) and goes_by_identity(b):
        if not is_equality(relation):
            raise_unsupported(a, b, comparison_symbol(relation), True)
        return relation(0, 0 if a is b else 1)
    if not is_a(a, PLAIN) or not is_a(b, PLAIN):
        return fallback()
    if not is_equality(relation):
        fail()
    return relation(0, 0 if a is None and b is None else 1)


@model("*.__eq__")
def compare_eq(a: Any, b: Any) -> Any:
    return compare(a, b, equal)


@model("*.__ne__")
def compare_ne(a: Any, b: Any) -> Any:
    return compare(a, b, unequal)


@model("*.__lt__")
def compare_lt(a: Any, b: Any) -> Any:
    return compare(a, b, less)


@model("*.__le__")
def compare_le(a: Any, b: Any) -> Any:
    return compare(a, b, at_most)


@model("*.__gt__")
def compare_gt(a: Any, b: Any) -> Any:
    return compare(a, b, greater)


@model("*.__ge__")
def compare_ge(a: Any, b: Any) -> Any:
    return compare(a, b, at_least)
