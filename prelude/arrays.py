"""`array.array` of numbers: a type code, and a list that holds only what the code allows."""

from typing import Any

from .arithmetic import integer, real
from .comparisons import PLAIN
from .complex_numbers import is_complex
from .constants import LONGEST, NUMBERS
from .iteration import reversed_sequence
from .library_runtime import round_to_single
from .list_changes import (
    append,
    delete_list_slice,
    extend,
    insert,
    list_repeat_in_place,
    remove_at,
    reverse_in_place,
    set_list_slice,
    small_index,
)
from .lists import list_copy, list_slice
from .mathematics import is_small_real
from .primitives import (
    boxed,
    char_to_int,
    cursor,
    deep_copy,
    fail,
    fallback,
    fallback_on_deep_copies,
    fallback_on_shallow_copies,
    is_a,
    is_constant,
    is_named,
    is_standalone,
    length,
    library_member,
    load,
    mentions,
    model,
    new_list,
    new_native,
    pack,
    position,
    probe,
    rarely,
    require,
    rising,
    shift_left,
    store,
    trust,
)
from .ranges import as_index
from .runtime import list_address
from .searching import find_item, sequence_find
from .standalone.arrays import any_array_value, append_from_bytes, fill_any_array, size_of_code
from .subscripts import is_index, place, subscript


def int_limits(code: str) -> Any:
    """The lowest and highest value, for the code of an int."""
    if code == "b" or code == "B":
        bits = 8
    elif code == "h" or code == "H":
        bits = 16
    else:
        bits = 32 if code == "i" or code == "I" else 64
    half = shift_left(1, bits - 1)
    return pack(0 - half, half - 1) if char_to_int(code) >= 97 else pack(0, 2 * half - 1)


def holds_floats(code: str) -> bool:
    return code == "d" or code == "f"


def real_array(code: str, source: Any) -> Any:
    return boxed(library_member("array.array"))(code, source)


def from_real_array(code: str, item: Any) -> Any:
    if holds_floats(code):
        return trust(item, "float")
    low, high = int_limits(code)
    return rising(trust(item, "int"), low, high)


def array_value(code: str, value: Any) -> Any:
    """The value as the array would give it back."""
    if holds_floats(code):
        value = probe(value, "float")
        if is_small_real(value):
            return real(value) if code == "d" else round_to_single(real(value))
    else:
        value = probe(value, "int")
        low, high = int_limits(code)
        if is_a(value, "bool int"):
            number = integer(value)
            if not rarely(number < low) and not rarely(number > high):
                return number
    if is_standalone():
        return any_array_value(code, value)
    return from_real_array(code, real_array(code, deep_copy((value,)))[0])


def new_array(code: str, items: Any) -> Any:
    array = new_native("handle", "array")
    array.code = code
    array.items = items
    return array


@model("array.array")
def make_array(code: Any, source: Any = ..., /) -> Any:
    if (
        not (is_a(code, "char") and is_constant(code) and mentions("bhilqfd", code))
        or code == "F"
        or code == "D"
    ):
        return fallback_on_shallow_copies()
    items = new_list(0)
    if is_a(source, "tuple list generator") or (is_a(source, "record") and not is_complex(source)):
        for value in source:
            append(items, array_value(code, value))
    elif is_standalone() and not is_a(source, "nothing"):
        fill_any_array(code, items, source)
    elif not is_a(source, "nothing"):
        for item in fallback_on_shallow_copies():
            append(items, from_real_array(code, item))
    return new_array(code, items)


@model("array.__getattr__")
def array_attribute(array: Any, name: str) -> Any:
    if name == "itemsize":
        return (
            size_of_code(array.code) if is_standalone() else trust(real_array(array.code, ()).itemsize, "int")
        )
    return array.code if name == "typecode" else fallback()


@model("array.__len__")
def array_length(array: Any, /) -> int:
    return length(array.items)


@model("array.__bool__")
def array_is_filled(array: Any) -> bool:
    return length(array.items) != 0


@model("array.__is_sequence__")
def array_is_sequence(_array: Any) -> bool:
    return True


@model("array.__cursor__")
def array_cursor(array: Any) -> Any:
    return cursor(array.items)


@model("array.__reversed__")
def array_reversed(array: Any) -> Any:
    return reversed_sequence(array.items)


@model("array.__getitem__")
def array_item(array: Any, index: Any) -> Any:
    if not is_index(index):
        return fallback_on_deep_copies()
    index = subscript(index)
    items = array.items
    return load(items, position(index, length(items), "array index out of range"))


@model("array.__setitem__")
def set_array_item(array: Any, index: Any, value: Any) -> None:
    if not is_a(index, "bool int") and not is_a(value, NUMBERS):
        fallback()
        return
    if not is_index(index):
        fail()
    index = subscript(index)
    items = array.items
    at = position(index, length(items), "array assignment index out of range")
    value = array_value(array.code, value)
    store(items, at, value)


@model("array.__delitem__")
def delete_array_item(array: Any, index: Any) -> None:
    if is_a(index, "bool int"):
        remove_at(array.items, place(index, length(array.items), "array assignment index out of range"))
    else:
        fallback()


@model("array.__getslice__")
def array_slice(array: Any, start: Any, end: Any, step: Any) -> Any:
    return new_array(array.code, list_slice(array.items, start, end, step))


def is_same_code(array: Any, other: Any) -> bool:
    """Another kind of array is an error in every operation that asks."""
    if not is_named(other, "array"):
        return False
    if rarely(array.code != other.code):
        fail()
    return True


@model("array.__setslice__")
def set_array_slice(array: Any, start: Any, end: Any, step: Any, other: Any) -> None:
    if not is_same_code(array, other):
        fallback()
    elif length(other.items) == 0:
        delete_list_slice(array.items, start, end, step)
    else:
        set_list_slice(array.items, start, end, step, other.items)


@model("array.__delslice__")
def delete_array_slice(array: Any, start: Any, end: Any, step: Any) -> None:
    delete_list_slice(array.items, start, end, step)


@model("array.append")
def array_append(array: Any, value: Any, /) -> None:
    append(array.items, array_value(array.code, value))


@model("array.extend")
def array_extend(array: Any, source: Any, /) -> None:
    if is_same_code(array, source):
        extend(array.items, source.items)
    elif is_a(source, "object"):
        fallback()
    else:
        for value in source:
            array_append(array, value)


@model("array.fromlist")
def array_from_list(array: Any, source: Any, /) -> None:
    if is_a(source, "list"):
        # Nothing is added unless every value fits.
        extend(array.items, [array_value(array.code, value) for value in source])
    else:
        fallback()


@model("array.insert")
def array_insert(array: Any, index: Any, value: Any, /) -> None:
    insert(array.items, small_index(index), array_value(array.code, value))


@model("array.pop")
def array_pop(array: Any, index: Any = -1, /) -> Any:
    index = small_index(index)
    items = array.items
    require(length(items) > 0, "IndexError", "pop from empty array")
    return remove_at(items, position(index, length(items), "pop index out of range"))


@model("array.reverse")
def array_reverse(array: Any, /) -> None:
    reverse_in_place(array.items)


@model("array.__contains__")
def array_contains(array: Any, value: Any) -> bool:
    return find_item(array.items, value, 0, LONGEST) >= 0


@model("array.count")
def array_count(array: Any, value: Any, /) -> Any:
    return array.items.count(value)


@model("array.index")
def array_index(array: Any, value: Any, start: Any = 0, end: Any = 2**63, /) -> int:
    found = sequence_find(array.items, value, as_index(start), as_index(end))
    require(found >= 0, "ValueError", "array.index(x): x not in array")
    return found


@model("array.remove")
def array_remove(array: Any, value: Any, /) -> None:
    found = find_item(array.items, value, 0, LONGEST)
    require(found >= 0, "ValueError", "array.remove(x): x not in array")
    if found < length(array.items):
        remove_at(array.items, found)


@model("array.tolist")
def array_to_list(array: Any, /) -> Any:
    return list_copy(array.items)


@model("array.tobytes")
def array_to_bytes(_array: Any, /) -> Any:
    return trust(fallback_on_deep_copies(), "bytes")


@model("array.tofile")
def array_to_file(_array: Any, _file: Any, /) -> None:
    fallback_on_deep_copies()


@model("array.frombytes")
def array_from_bytes(array: Any, data: Any, /) -> None:
    if is_standalone():
        append_from_bytes(array.code, array.items, data)
        return
    added = real_array(array.code, ())
    added.frombytes(deep_copy(data))
    for item in added:
        append(array.items, from_real_array(array.code, item))


@model("array.__add__")
def array_concatenate(array: Any, other: Any) -> Any:
    return new_array(array.code, array.items + other.items) if is_same_code(array, other) else fallback()


@model("array.__iadd__")
def array_add_in_place(array: Any, other: Any) -> Any:
    if not is_same_code(array, other):
        return fallback()
    extend(array.items, other.items)
    return array


@model("array.__mul__")
def array_repeated(array: Any, count: Any) -> Any:
    return new_array(array.code, array.items * count) if is_a(count, "bool int") else fallback()


@model("array.__imul__")
def array_repeat_in_place(array: Any, count: Any) -> Any:
    if not is_a(count, "bool int"):
        return fallback()
    list_repeat_in_place(array.items, count)
    return array


@model("array.__eq__")
def array_eq(array: Any, other: Any) -> Any:
    if is_named(other, "array"):
        return array.items == other.items
    return False if is_a(other, PLAIN) else fallback()


@model("array.__ne__")
def array_ne(array: Any, other: Any) -> Any:
    return not array_eq(array, other) if is_named(other, "array") or is_a(other, PLAIN) else fallback()


@model("array.__lt__")
def array_lt(array: Any, other: Any) -> Any:
    return array.items < other.items if is_named(other, "array") else fallback()


@model("array.__le__")
def array_le(array: Any, other: Any) -> Any:
    return array.items <= other.items if is_named(other, "array") else fallback()


@model("array.__gt__")
def array_gt(array: Any, other: Any) -> Any:
    return array.items > other.items if is_named(other, "array") else fallback()


@model("array.__ge__")
def array_ge(array: Any, other: Any) -> Any:
    return array.items >= other.items if is_named(other, "array") else fallback()


@model("array.__copy__")
def array_to_object(array: Any, _deep: bool) -> Any:
    return real_array(array.code, deep_copy(array.items))


@model("array.__export__")
def export_array(array: Any, memo: Any) -> Any:
    if memo is None:
        return array_to_object(array, True)
    if list_address(array) not in memo:
        memo[list_address(array)] = array_to_object(array, True)
    return memo[list_address(array)]
