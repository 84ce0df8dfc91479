"""Making a collection, and the hooks that all of them share."""

from typing import Any

from hasten.vocabulary.portable.zeros import new_collection

from ..primitives import (
    arguments_of,
    boxed,
    cursor,
    deep_copy,
    exported,
    fallback,
    fields,
    handle_name,
    has_model,
    head_of,
    is_a,
    may_be,
    mentions,
    model,
    outline,
    vocabulary_member,
)
from ..runtime import list_address
from .primitives import converted_to, is_count


@model("hasten.Vec", "hasten.Deque", "hasten.Heap", "hasten.MaxHeap", "hasten.LinkedList")
@model("hasten.HashMap", "hasten.HashSet", "hasten.TreeMap", "hasten.TreeSet")
def make_collection(form: Any, source: Any = ..., /) -> Any:
    kind, arguments = head_of(form), arguments_of(form)
    if (
        kind == "Vec"
        and mentions(form, "?")
        and (may_be(source, "bool int object known") or is_count(source))
    ):
        return fallback()
    item_form: Any = arguments[-1] if len(arguments) > 0 else "object"
    return new_collection(kind, item_form, source)


def set_real_fields(real: Any, parts: Any, start: int, convert: Any, how: Any) -> Any:
    if start == len(parts):
        return real
    boxed(setattr)(real, parts[start], convert(parts[start + 1], how))
    return set_real_fields(real, parts, start + 2, convert, how)


def copied_field(value: Any, deep: bool) -> Any:
    return value.__copy__(False) if not deep and is_a(value, "list dict handle") else deep_copy(value)


def exported_field(value: Any, memo: Any) -> Any:
    return exported(value, memo)


def empty_real_collection(collection: Any) -> Any:
    return boxed(vocabulary_member(handle_name(collection)))()


# A heap has none, so that CPython words each refusal to iterate over one.
@model("Vec.__cursor__", "Deque.__cursor__", "LinkedList.__cursor__", "HashMap.__cursor__")
@model("HashSet.__cursor__", "TreeMap.__cursor__", "TreeSet.__cursor__")
def collection_cursor(collection: Any) -> Any:
    return cursor(collection.__iter__())


class Collection:
    def _convert(self, value: Any) -> Any:
        return converted_to(arguments_of(handle_name(self))[0], value)

    def __bool__(self: Any) -> bool:
        return len(self) != 0

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __getslice__(self: Any, start: Any, end: Any, step: Any) -> Any:
        return self._sliced(start, end, step) if has_model(self, "_sliced") else fallback()

    def __setslice__(self: Any, start: Any, end: Any, step: Any, values: Any) -> None:
        if has_model(self, "_set_slice"):
            self._set_slice(start, end, step, values)
        else:
            fallback()

    def __delslice__(self: Any, start: Any, end: Any, step: Any) -> None:
        if has_model(self, "_delete_slice"):
            self._delete_slice(start, end, step)
        else:
            fallback()

    @outline
    def __copy__(self: Any, deep: bool) -> Any:
        return set_real_fields(empty_real_collection(self), self._fields(), 0, copied_field, deep)

    @outline
    def __export__(self: Any, memo: Any) -> Any:
        if memo is not None and list_address(self) in memo:
            return memo[list_address(self)]
        real = empty_real_collection(self)
        if memo is not None:
            memo[list_address(self)] = real
        return set_real_fields(real, self._fields(), 0, exported_field, memo)


class MapView:
    """A record of its map."""

    def _viewed(self) -> Any:
        return fields(self)[0]

    def __bool__(self) -> bool:
        return len(self._viewed()) != 0

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __cursor__(self: Any) -> Any:
        return cursor(self.__iter__())

    def __copy__(self: Any, deep: bool) -> Any:
        return self._of(self._viewed().__copy__(deep))
