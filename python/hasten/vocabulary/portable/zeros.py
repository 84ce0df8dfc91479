"""The values that `Vec[T](n)` starts with."""

from __future__ import annotations

from typing import Any

from ..primitives import (
    Form,
    arguments_of,
    blank_collection,
    head_of,
    made_from_fields,
    new_tuple,
    pack,
    repeated_form,
    require,
    tuple_join,
)

# Compiled code holds a longer array as a list, and has a loop over it.
LONGEST_FLAT_ARRAY = 16


def names_collection(head: str) -> bool:
    return (
        head == "Vec"
        or head == "Deque"
        or head == "Heap"
        or head == "MaxHeap"
        or head == "LinkedList"
        or head == "HashSet"
        or head == "TreeSet"
        or head == "HashMap"
        or head == "TreeMap"
    )


def unrefined(form: Form) -> Form:
    """An `Array[T, N]` becomes a tuple of N, unless it is long or empty. Only then is the head "length"."""
    head, arguments = head_of(form), arguments_of(form)
    if head == "length" and head_of(arguments[0]) == "tuples" and isinstance(arguments[1], int):
        return (
            repeated_form(item_form_of(form), arguments[1])
            if 0 < arguments[1] <= LONGEST_FLAT_ARRAY
            else form
        )
    return unrefined(arguments[0]) if head == "range" or head == "length" else form


def item_form_of(form: Form) -> Form:
    item: Form = arguments_of(arguments_of(form)[0])[0]
    return item


def zeros_of(forms: Any, start: int, stride: int) -> Any:
    if start >= len(forms):
        return pack()
    return tuple_join(pack(zero_of(forms[start])), zeros_of(forms, start + stride, stride))


def admits_none(forms: Any, start: int) -> bool:
    return start < len(forms) and (head_of(forms[start]) == "None" or admits_none(forms, start + 1))


def zero_of(refined: Form) -> Any:
    form = unrefined(refined)
    head, arguments = head_of(form), arguments_of(form)
    if head == "int" or head == "width" or head == "object":
        return 0
    if head == "float" or head == "single":
        return 0.0
    if head == "bool":
        return False
    if head == "str" or head == "bytes":
        return "" if head == "str" else b""
    if head == "list":
        return []
    if head == "dict":
        return {}
    if head == "set":
        return set()
    if head == "tuple":
        return new_tuple(zeros_of(arguments, 0, 1))
    if head == "length":
        return tuple([zero_of(item_form_of(form)) for _ in range(arguments[1])])
    if head == "dataclass":
        return made_from_fields(arguments[0], zeros_of(arguments, 2, 2))
    if names_collection(head):
        return new_collection(head, arguments[-1])
    is_optional = head == "None" or (head == "union" and admits_none(arguments, 0))
    require(is_optional, "TypeError", "this type has no zero to fill a Vec with")
    return None


def new_collection(kind: str, form: Form, source: Any = ...) -> Any:
    made = blank_collection(kind, form)
    made._begin(form, source)
    return made
