"""`hasten.atomic`, and the mutexes, conditions and barriers of `hasten.concurrent`."""

from typing import Any

from ..arithmetic import integer, real
from ..ndarrays.numbers import weak_fits, wrapped
from ..ndarrays.primitives import dtype_of, has_kind, is_among, item_size, wrapping_add
from ..primitives import (
    expect,
    fallback,
    fields,
    is_a,
    is_constant,
    is_standalone,
    model,
    modulo,
    pack,
    poll,
    rarely,
    require,
    runtime,
    trust,
    with_members,
)
from ..runtime import I64, Object
from .pointers import address_of_element, checked_index, is_pointer, moved_pointer, store_members
from .processor import give_way

# HastenAtomic, of runtime/pointers.h.
ATOMIC_LOAD = 0
ATOMIC_EXCHANGE = 1
ATOMIC_ADD = 2
ATOMIC_SUBTRACT = 3


@runtime("hasten_atomic")
def atomic_operation(view: Object, address: I64, size: I64, operation: I64, value: I64) -> I64: ...


@runtime("hasten_atomic_swap")
def atomic_swap(view: Object, address: I64, size: I64, expected: I64, desired: I64) -> I64: ...


@runtime("hasten_atomic_fence")
def atomic_fence() -> None: ...


@runtime("hasten_float_from_bits", "pure")
def float_from_bits(bits: I64, size: I64) -> float: ...


@runtime("hasten_float_to_bits", "pure")
def bits_of_float(number: float, size: I64) -> I64: ...


def is_memory_order(order: Any) -> bool:
    return (
        is_a(order, "str")
        and is_constant(order)
        and is_among(order, "relaxed acquire release acq_rel seq_cst")
    )


def is_int_pointer(pointer: Any) -> bool:
    return is_pointer(pointer) and has_kind(dtype_of(pointer), "iu")


def is_aligned(pointer: Any) -> bool:
    """A cast can leave it otherwise."""
    if not rarely(modulo(fields(pointer)[2], item_size(dtype_of(pointer))) != 0):
        return True
    require(not is_standalone(), "ValueError", "the pointer is not aligned for that type")
    return False


def fits_atomically(value: Any, dtype: str) -> bool:
    """Python has rules for a float that is out of range. Without it, a store rounds as C's does."""
    return (is_standalone() and has_kind(dtype, "f")) or not rarely(not weak_fits(value, dtype))


def atomically(pointer: Any, operation: int, value: int) -> int:
    dtype = dtype_of(pointer)
    address = address_of_element(pointer, checked_index(pointer, 1, operation != ATOMIC_LOAD))
    return wrapped(
        atomic_operation(fields(pointer)[1], address, item_size(dtype), operation, wrapping_add(value, 0)),
        dtype,
    )


def is_float_access(pointer: Any, order: Any) -> bool:
    return (
        is_pointer(pointer)
        and has_kind(dtype_of(pointer), "f")
        and is_memory_order(order)
        and is_aligned(pointer)
    )


def is_plain_real(value: Any) -> bool:
    """An int that a float may not hold is left to Python."""
    return is_a(value, "bool int float") and fits_atomically(value, "float64")


def float_bits_at(pointer: Any) -> int:
    address = address_of_element(pointer, checked_index(pointer, 1, False))
    return atomic_operation(fields(pointer)[1], address, item_size(dtype_of(pointer)), ATOMIC_LOAD, 0)


def replace_float(pointer: Any, bits: int, number: float) -> bool:
    """False if another thread has changed those bits."""
    address, size = address_of_element(pointer, checked_index(pointer, 1, True)), item_size(dtype_of(pointer))
    return atomic_swap(fields(pointer)[1], address, size, bits, bits_of_float(number, size)) == bits


def update_float(pointer: Any, operation: int, value: float) -> Any:
    """Gives the old one, or None where the new one is too large, and so Python has to do it all."""
    while True:
        bits = float_bits_at(pointer)
        old = float_from_bits(bits, item_size(dtype_of(pointer)))
        new = (
            value if operation == ATOMIC_EXCHANGE else old + value if operation == ATOMIC_ADD else old - value
        )
        if not fits_atomically(new, dtype_of(pointer)):
            return None
        if replace_float(pointer, bits, new):
            return old


def swap_float(pointer: Any, expected: float, desired: float) -> Any:
    while True:
        bits = float_bits_at(pointer)
        found = float_from_bits(bits, item_size(dtype_of(pointer)))
        if found != expected or replace_float(pointer, bits, desired):
            return found, found == expected


def found_by_python(pointer: Any, found: Any) -> Any:
    if not is_pointer(pointer) or has_kind(dtype_of(pointer), "b"):
        return found
    return trust(found, "int") if is_int_pointer(pointer) else trust(found, "float")


@model("hasten.atomic.load")
def atomic_load(_form: str, pointer: Any, order: Any = "seq_cst") -> Any:
    if is_int_pointer(pointer) and is_memory_order(order) and is_aligned(pointer):
        return atomically(pointer, ATOMIC_LOAD, 0)
    if is_float_access(pointer, order):
        return float_from_bits(float_bits_at(pointer), item_size(dtype_of(pointer)))
    return found_by_python(pointer, fallback())


def is_storable_int(pointer: Any, value: Any) -> bool:
    return is_a(value, "bool int") and fits_atomically(value, dtype_of(pointer))


@model("hasten.atomic.store")
def atomic_store(_form: str, pointer: Any, value: Any, order: Any = "seq_cst") -> None:
    value = expect(value, "int float")
    if is_float_access(pointer, order) and is_plain_real(value):
        if update_float(pointer, ATOMIC_EXCHANGE, real(value)) is None:
            fallback()
    elif (
        is_int_pointer(pointer)
        and is_memory_order(order)
        and is_aligned(pointer)
        and is_storable_int(pointer, value)
    ):
        atomically(pointer, ATOMIC_EXCHANGE, integer(value))
    else:
        fallback()


def atomic_number(form: str) -> int:
    if is_among(form, "atomic.exchange atomic.fetch_add atomic.fetch_sub"):
        return (
            ATOMIC_EXCHANGE
            if form == "atomic.exchange"
            else ATOMIC_ADD
            if form == "atomic.fetch_add"
            else ATOMIC_SUBTRACT
        )
    return 4 if form == "atomic.fetch_and" else 5 if form == "atomic.fetch_or" else 6


@model("hasten.atomic.exchange", "hasten.atomic.fetch_add", "hasten.atomic.fetch_sub")
@model("hasten.atomic.fetch_and", "hasten.atomic.fetch_or", "hasten.atomic.fetch_xor")
def atomic_fetch(form: str, pointer: Any, value: Any, order: Any = "seq_cst") -> Any:
    value = expect(value, "int float")
    if atomic_number(form) <= ATOMIC_SUBTRACT and is_float_access(pointer, order) and is_plain_real(value):
        old = update_float(pointer, atomic_number(form), real(value))
        if old is not None:
            return old
    if is_int_pointer(pointer) and is_memory_order(order) and is_aligned(pointer) and is_a(value, "bool int"):
        return atomically(pointer, atomic_number(form), integer(value))
    return found_by_python(pointer, fallback())


@model("hasten.atomic.compare_exchange")
def atomic_compare_exchange(
    _form: str, pointer: Any, expected: Any, desired: Any, order: Any = "seq_cst"
) -> Any:
    if not is_pointer(pointer):
        return fallback()
    expected, desired = expect(expected, "int float"), expect(desired, "int float")
    is_plain = is_memory_order(order) and is_aligned(pointer) and not rarely(not fields(pointer)[5])
    if is_plain and has_kind(dtype_of(pointer), "f") and is_plain_real(expected) and is_plain_real(desired):
        if fits_atomically(desired, dtype_of(pointer)):
            return swap_float(pointer, real(expected), real(desired))
    if not (
        is_plain
        and is_int_pointer(pointer)
        and is_storable_int(pointer, expected)
        and is_storable_int(pointer, desired)
    ):
        found, is_swapped = fallback()
        return found_by_python(pointer, found), trust(is_swapped, "bool")
    dtype, address = dtype_of(pointer), address_of_element(pointer, checked_index(pointer, 1, True))
    old, new = wrapping_add(integer(expected), 0), wrapping_add(integer(desired), 0)
    found = wrapped(atomic_swap(fields(pointer)[1], address, item_size(dtype), old, new), dtype)
    return found, found == expected


@model("standalone.hasten.atomic.store")
def reject_atomic_store(_form: str, pointer: Any, value: Any, order: Any = "seq_cst") -> None:
    """The int is out of range or the pointer is const, which a plain store raises too."""
    if is_int_pointer(pointer) and is_memory_order(order):
        with_members(store_members, pack(pointer, value))
    else:
        fallback()


@model("standalone.hasten.atomic.compare_exchange")
def fail_to_exchange(form: str, pointer: Any, expected: Any, desired: Any, order: Any = "seq_cst") -> Any:
    """For the same cases, in which nothing can be replaced."""
    if not (is_a(expected, "bool int float") and is_a(desired, "bool int float")):
        return fallback()
    if is_int_pointer(pointer) and is_a(expected, "float"):
        return fallback()
    found = atomic_load(form, pointer, order)
    if found == expected:
        with_members(store_members, pack(pointer, desired))
    return found, False


@model("hasten.atomic.fence")
def memory_fence(_form: str, order: Any = "seq_cst") -> Any:
    return atomic_fence() if is_memory_order(order) else fallback()


# ---- `hasten.concurrent`


def is_slot(pointer: Any) -> bool:
    """Python repeats what leads to an error, so nothing may be done before all is known to be well."""
    if not is_int_pointer(pointer) or not is_aligned(pointer):
        return False
    checked_index(pointer, 1, True)
    return True


def await_change(slot: Any, old: int) -> None:
    tries = 0
    while atomically(slot, ATOMIC_LOAD, 0) == old:
        give_way(tries)
        poll()
        tries = (tries + 1) & 0xFFFFFFFF


def take_mutex(mutex: Any) -> None:
    while atomically(mutex, ATOMIC_EXCHANGE, 1) == 1:
        await_change(mutex, 1)


@model("hasten.concurrent.lock", "hasten.concurrent.unlock", "hasten.concurrent.notify")
def change_slot(form: str, slot: Any, /) -> None:
    if not is_slot(slot):
        fallback()
    elif form == "concurrent.lock":
        take_mutex(slot)
    elif form == "concurrent.unlock":
        atomically(slot, ATOMIC_EXCHANGE, 0)
    else:
        atomically(slot, ATOMIC_ADD, 1)


@model("hasten.concurrent.wait")
def wait_on_condition(_form: str, condition: Any, mutex: Any, /) -> None:
    if not (is_slot(condition) and is_slot(mutex)):
        fallback()
        return
    seen = atomically(condition, ATOMIC_LOAD, 0)
    atomically(mutex, ATOMIC_EXCHANGE, 0)
    await_change(condition, seen)
    take_mutex(mutex)


@model("hasten.concurrent.barrier")
def wait_at_barrier(_form: str, slots: Any, parties: Any, /) -> None:
    parties = expect(parties, "int")
    if not (is_a(parties, "int") and is_slot(slots)):
        fallback()
        return
    rounds = moved_pointer(slots, dtype_of(slots), fields(slots)[4] + 1)
    current = atomically(rounds, ATOMIC_LOAD, 0)
    if atomically(slots, ATOMIC_ADD, 1) + 1 < parties:
        await_change(rounds, current)
    else:
        atomically(slots, ATOMIC_EXCHANGE, 0)
        atomically(rounds, ATOMIC_ADD, 1)
