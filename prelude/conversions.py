"""The builtins that convert or test a value."""

from typing import Any

from hasten.vocabulary.portable.zeros import names_collection

from .arithmetic import integer, real
from .complex_numbers import is_complex
from .constants import INFINITY, NUMBERS, OPAQUE, TEXT
from .dicts import dict_class, is_dict_subclass
from .instances import is_type
from .iteration import is_one_of
from .long_tuples import is_long_tuple
from .primitives import (
    address_of,
    boxed,
    char_to_int,
    class_of,
    fallback,
    fallback_on_deep_copies,
    fields,
    float_to_int,
    has_class,
    has_method,
    head_of,
    is_a,
    is_builtin,
    is_class,
    is_constant,
    is_enum,
    is_named,
    is_named_tuple,
    is_record,
    is_standalone,
    library_member,
    mentions,
    model,
    pack,
    probe,
    rarely,
    trust,
    tuple_at,
    tuple_length,
    vocabulary_form,
)
from .runtime import bytes_from_list
from .text_runtime import text_to_float, text_to_int
from .vocabulary.primitives import is_kind


@model("builtins.bool")
def builtin_bool(value: Any = False, /) -> bool:
    return not not value


@model("builtins.int")
def builtin_int(value: Any = 0, /, base: Any = ...) -> Any:
    if is_a(base, "nothing"):
        if is_a(value, "bool int"):
            return integer(value)
        if is_a(value, "float"):
            return float_to_int(value)
        if is_a(value, "char") and not rarely(value < "0") and not rarely(value > "9"):
            return char_to_int(value) - 48
        if is_a(value, "struct") and has_method(value, "__int__"):
            number = value.__int__()
            return number if is_a(number, "int") else trust(fallback(), "int")
        value = probe(value, "str")
        if is_a(value, "char str bytes"):
            return text_to_int(value, 10)
    elif is_a(value, TEXT) and is_a(base, "int") and not rarely(base < 2) and not rarely(base > 36):
        return text_to_int(value, base)
    return trust(fallback_on_deep_copies(), "int")


@model("builtins.float")
def builtin_float(value: Any = 0.0, /) -> Any:
    if is_a(value, NUMBERS):
        return real(value)
    if is_a(value, "struct") and has_method(value, "__float__"):
        number = value.__float__()
        return number if is_a(number, "float") else trust(fallback(), "float")
    if is_a(value, "str") and is_constant(value) and (value == "inf" or value == "-inf"):
        return INFINITY if value == "inf" else -INFINITY
    # A NaN that the program spells out stays an object, because containers go by its identity.
    if is_a(value, "known") or (is_a(value, "str") and mentions(value, "nan") and not is_standalone()):
        return fallback()
    value = probe(value, "str")
    return (
        text_to_float(value) if is_a(value, "char str bytes") else trust(fallback_on_deep_copies(), "float")
    )


@model("builtins.bytes")
def builtin_bytes(source: Any, /) -> Any:
    if is_a(source, "bytearray"):
        return bytes_from_list(source)
    return fallback() if is_a(source, OPAQUE) else trust(fallback_on_deep_copies(), "bytes")


@model("builtins.type")
def builtin_type(value: Any, /) -> Any:
    if is_a(value, "struct") or is_named_tuple(value):
        return class_of(value)
    if is_a(value, NUMBERS):
        return float if is_a(value, "float") else bool if is_a(value, "bool") else int
    if is_a(value, "char str bytes"):
        return bytes if is_a(value, "bytes") else str
    if is_a(value, "tuple list bytearray"):
        return list if is_a(value, "list") else tuple if is_a(value, "tuple") else bytearray
    if is_long_tuple(value) or is_complex(value):
        return complex if is_complex(value) else tuple
    if is_standalone() and is_record(value, "range"):
        return range
    if is_standalone() and (is_named(value, "deque") or is_named(value, "array")):
        return library_member("collections.deque" if is_named(value, "deque") else "array.array")
    if is_a(value, "dict set"):
        return dict_class(value) if is_a(value, "dict") else set if is_named(value, "set") else frozenset
    return fallback()


def is_instance_of_any(value: Any, classes: Any, start: int) -> bool:
    return start < tuple_length(classes) and (
        isinstance(value, tuple_at(classes, start)) or is_instance_of_any(value, classes, start + 1)
    )


def is_in_union(value: Any, classes: Any, start: int) -> bool:
    if start == tuple_length(classes):
        return False
    cls = tuple_at(classes, start)
    return (value is None if cls is None else isinstance(value, cls)) or is_in_union(
        value, classes, start + 1
    )


def names_vocabulary_class(cls: Any) -> bool:
    return vocabulary_form(cls) != "" and names_collection(head_of(vocabulary_form(cls)))


@model("builtins.isinstance")
def builtin_isinstance(value: Any, cls: Any, /) -> Any:
    if is_record(cls, "union"):
        return is_in_union(value, fields(cls)[0], 0)
    if is_class(cls):
        return (
            trust(boxed(isinstance)(value, address_of(cls)), "bool")
            if is_a(value, "object")
            else has_class(value, cls)
        )
    if is_complex(value) and is_a(cls, "known") and is_one_of(cls, pack(complex, int, float, str), 0):
        return cls is complex
    if is_record(value, "range") and is_a(cls, "known") and is_type(cls):
        return False
    if is_builtin(cls, "builtins.range") and not is_a(value, "object"):
        return is_record(value, "range")
    if is_long_tuple(value) and is_a(cls, "known tuple"):
        return isinstance(pack(), cls)
    if is_a(cls, "tuple") and not is_a(value, "object"):
        return is_instance_of_any(value, cls, 0)
    if (is_a(value, "object known record") and not is_enum(value)) or not is_a(cls, "known tuple"):
        return trust(fallback(), "bool")
    if cls is object:
        return True
    if cls is int or cls is bool or cls is float:
        return is_a(value, "bool int" if cls is int else "bool" if cls is bool else "float")
    if cls is str or cls is bytes:
        return is_a(value, TEXT if cls is str else "bytes")
    if cls is list or cls is tuple or cls is bytearray:
        return is_a(value, "list" if cls is list else "tuple" if cls is tuple else "bytearray")
    if cls is dict or cls is set or cls is frozenset:
        return is_a(value, "dict") if cls is dict else is_named(value, "set" if cls is set else "frozenset")
    if is_a(value, "dict") and is_dict_subclass(cls):
        return cls is dict_class(value)
    if is_builtin(cls, "collections.deque"):
        return is_named(value, "deque")
    if cls is complex:
        return False
    if names_vocabulary_class(cls):
        return is_kind(value, head_of(vocabulary_form(cls)))
    return trust(fallback(), "bool")


@model("sys.maxsize.__value__")
def sys_maxsize() -> int:
    return 2**63 - 1


@model("time.time", "time.perf_counter", "time.monotonic", "time.process_time", "time.thread_time")
@model("time.clock_gettime")
def read_clock(*_which: Any) -> Any:
    return trust(fallback(), "float")


@model("time.time_ns", "time.perf_counter_ns", "time.monotonic_ns", "time.process_time_ns")
@model("time.thread_time_ns", "time.clock_gettime_ns")
def read_clock_exactly(*_which: Any) -> Any:
    return trust(fallback(), "int")
