"""`hasten.native`. Whatever would raise is left to their Python twins.

A pointer is a record of: the memory, a view that keeps it in place, its address, its size in bytes, the index
that is pointed at, and whether it may be written. runtime/pointers.h documents the C functions.
"""

from typing import Any, NoReturn

from ..constants import LONGEST
from ..ndarrays.numbers import load_element, store_element, weak_fits, weak_number
from ..ndarrays.primitives import (
    dtype_annotated,
    dtype_of,
    has_kind,
    item_size,
    typed_record,
    wrapping_add,
    wrapping_multiply,
)
from ..ndarrays.views import address_range
from ..primitives import (
    arguments_of,
    boxed,
    confine,
    expect,
    fail,
    fallback,
    fallback_on_deep_copies,
    fields,
    floor_divide,
    head_of,
    is_a,
    is_record,
    is_standalone,
    mentions,
    model,
    modulo,
    nothing,
    pack,
    rarely,
    require,
    runtime,
    sanitize,
    sanitizes,
    trust,
    vocabulary_member,
    with_members,
)
from ..ranges import as_index
from ..runtime import I64, Length, Object

# Memory that a pointer reaches may be any array's.
ANY_REGION = 0
# How far on each side of an address from C its memory may go.
REACH = 2**46
# A field of a struct at a null pointer has an address below this.
NULL_PAGE = 4096


@runtime("hasten_new_memory", "fails")
def new_memory(size: I64) -> Object: ...


@runtime("hasten_viewed_object")
def viewed_object(view: Object) -> Object: ...


@runtime("hasten_view_address", "pure")
def view_address(view: Object) -> I64: ...


@runtime("hasten_view_size", "pure")
def view_size(view: Object) -> Length: ...


@runtime("hasten_memory_to_read", "fails")
def memory_to_read(memory: Object, address: I64, size: I64) -> Object: ...


def is_pointer(value: Any) -> bool:
    return is_record(value, "pointer")


def element_dtype(form: str) -> str:
    """For the likes of "native.cast[int]". Empty unless it has the type of a number."""
    if not mentions(form, "[") or mentions(form, "@") or mentions(form, "?"):
        return ""
    element = arguments_of(form)[0]
    if element == "single":
        return "float32"
    return (
        ""
        if element == "complex"
        else dtype_annotated(arguments_of(element)[0] if head_of(element) == "width" else element)
    )


def new_pointer(dtype: str, memory: Any, view: Any, index: int, is_mutable: bool) -> Any:
    return typed_record(
        "pointer", pack(dtype), memory, view, view_address(view), view_size(view), index, is_mutable
    )


def unbounded_pointer(dtype: str, address: int, is_mutable: bool) -> Any:
    """For an address from C. Only a null one is known to have nothing behind it."""
    size = 0 if address == 0 else 2 * REACH
    start, index = wrapping_add(address, 0 - REACH), floor_divide(REACH, item_size(dtype))
    return typed_record("pointer", pack(dtype), boxed(None), boxed(None), start, size, index, is_mutable)


def moved_pointer(pointer: Any, dtype: str, index: int) -> Any:
    memory, view, address, size, _, is_mutable = fields(pointer)
    return typed_record("pointer", pack(dtype), memory, view, address, size, index, is_mutable)


@model("pointer.__copy__")
def pointer_to_object(pointer: Any, deep: bool) -> Any:
    memory, _, address, size, index, is_mutable = fields(pointer)
    # Such a callee only reads, so memory on the stack can stay there.
    if deep:
        memory = memory_to_read(memory, address, size)
    return vocabulary_member("_pointer_to")(memory, index, dtype_of(pointer), is_mutable)


@model("pointer.__probe__")
def probe_pointer(value: Any, dtype: str) -> Any:
    parts = vocabulary_member("_memory_of")(value, dtype)
    if rarely(parts is None):
        return nothing()
    memory, view, index, is_mutable = parts
    if rarely(modulo(view_address(view), item_size(dtype)) != 0):
        return nothing()
    return new_pointer(dtype, memory, view, trust(index, "int"), trust(is_mutable, "bool"))


@model("pointer.__apart__")
def pointer_is_apart(pointer: Any, array: Any) -> bool:
    _, _, address, size, _, _ = fields(pointer)
    start, end = address_range(array)
    return bool(end <= address or address + size <= start)


@model("hasten.native.Pointer")
def pointer_into(_form: str, _memory: Any, _index: Any, element: Any, /, *, mutable: Any = True) -> Any:
    made = fallback()
    if dtype_annotated(element) == "" or has_kind(dtype_annotated(element), "c"):
        return made
    pointer = probe_pointer(made, dtype_annotated(element))
    return pointer if is_pointer(pointer) else made


@model("hasten.native.stack_alloc")
def allocate_memory(form: str, count: Any, /) -> Any:
    dtype, count = element_dtype(form), expect(count, "int")
    if is_standalone() and is_a(count, "int"):
        require(count >= 0, "ValueError", "the count of items cannot be negative")
        require(count <= LONGEST, "MemoryError", "")
    if dtype == "" or not is_a(count, "int") or rarely(count < 0) or rarely(count > LONGEST):
        return fallback() if dtype == "" else allocated_by_python(fallback(), dtype)
    view = new_memory(count * item_size(dtype))
    return new_pointer(dtype, viewed_object(view), view, 0, True)


def allocated_by_python(made: Any, dtype: str) -> Any:
    """For a pointer that Python has just allocated."""
    memory, view, _, _ = vocabulary_member("_memory_of")(made, dtype)
    return new_pointer(dtype, memory, view, 0, True)


@model("hasten.native.sizeof", "hasten.native.alignof")
def element_size(form: str, /) -> Any:
    return fallback() if element_dtype(form) == "" else item_size(element_dtype(form))


@model("hasten.native.offset")
def pointer_offset(_form: str, pointer: Any, count: Any, /) -> Any:
    if not is_pointer(pointer):
        return fallback()
    return moved_pointer(pointer, dtype_of(pointer), fields(pointer)[4] + as_index(count))


@model("hasten.native.cast")
def pointer_cast(form: str, pointer: Any, /) -> Any:
    dtype = element_dtype(form)
    if dtype == "" or not is_pointer(pointer):
        return fallback()
    start = fields(pointer)[4] * item_size(dtype_of(pointer))
    if rarely(modulo(start, item_size(dtype)) != 0):
        reject("ValueError", "the pointer is not aligned for that type")
    return moved_pointer(pointer, dtype, floor_divide(start, item_size(dtype)))


def reject(error: str, message: str) -> NoReturn:
    """Where there is a Python twin, it raises the same error with its own frames."""
    require(not is_standalone(), error, message)
    fail()


def checked_index(pointer: Any, count: int, writes: bool) -> int:
    """That of the first of so many elements."""
    _, _, _, size, index, is_mutable = fields(pointer)
    if sanitizes("pointer"):
        address = address_of_element(pointer, index)
        sanitize("pointer", size == 0 and 0 <= address < NULL_PAGE, "a null pointer is used")
    if sanitizes("alignment"):
        offset = modulo(address_of_element(pointer, index), item_size(dtype_of(pointer)))
        sanitize("alignment", offset != 0, "a pointer is not aligned for its type")
    if writes and rarely(not is_mutable):
        reject("TypeError", "a const_ptr cannot be written through")
    if rarely(index < 0) or rarely(index + count > floor_divide(size, item_size(dtype_of(pointer)))):
        reject("IndexError", "the pointer is outside its memory")
    return confine(index, 0, LONGEST)


def element_at(pointer: Any, index: int) -> Any:
    _, view, address, _, _, _ = fields(pointer)
    return load_element(dtype_of(pointer), ANY_REGION, view, address, index)


def put_element(pointer: Any, index: int, number: Any) -> None:
    _, view, address, _, _, _ = fields(pointer)
    store_element(dtype_of(pointer), ANY_REGION, view, address, index, number)


def address_of_element(pointer: Any, index: int) -> int:
    return wrapping_add(fields(pointer)[2], wrapping_multiply(index, item_size(dtype_of(pointer))))


@model("hasten.native.load")
def pointer_load(_form: str, pointer: Any, /) -> Any:
    return element_at(pointer, checked_index(pointer, 1, False)) if is_pointer(pointer) else fallback()


def store_members(values: Any) -> None:
    pointer, value = values
    if not is_pointer(pointer) or not is_a(value, "bool int float"):
        fallback()
        return
    dtype = dtype_of(pointer)
    if not has_kind(dtype, "iu"):
        # Whether a float that is too large raises depends on the version of `struct`.
        if not is_standalone() and rarely(not weak_fits(value, dtype)):
            fallback_on_deep_copies()
        number = value != 0 if dtype == "bool" else float(value)
    elif is_a(value, "float"):
        reject("TypeError", "'float' object cannot be interpreted as an integer")
    elif rarely(not weak_fits(value, dtype)):
        if is_standalone():
            raise OverflowError(f"{value} is beyond the range of what the pointer points to")
        fail()
    else:
        number = weak_number(value, dtype)
    put_element(pointer, checked_index(pointer, 1, True), number)


@model("hasten.native.store")
def pointer_store(_form: str, pointer: Any, value: Any, /) -> None:
    with_members(store_members, pack(pointer, expect(value, "int float")))
