"""`hasten.cpu`."""

from typing import Any

from ..ndarrays.primitives import item_size, typed_record, wrapping_add
from ..primitives import (
    boxed,
    fallback,
    fields,
    floor_divide,
    is_a,
    is_constant,
    model,
    pack,
    poll,
    runtime,
    trust,
    vocabulary_member,
)
from ..runtime import I64, Object
from .pointers import address_of_element, element_dtype, is_pointer


@runtime("hasten_prefetch")
def prefetch_address(address: I64, is_for_writing: bool, locality: I64) -> None: ...


@runtime("hasten_give_way")
def give_way(tries: I64) -> None: ...


@runtime("hasten_processor_has", "pure")
def processor_has(name: Object) -> bool: ...


@model("hasten.cpu.prefetch")
def prefetch_pointer(_form: str, pointer: Any, write: Any = False, locality: Any = 3) -> None:
    if (
        is_pointer(pointer)
        and is_a(write, "bool")
        and is_a(locality, "int")
        and is_constant(locality)
        and 0 <= locality <= 3
    ):
        prefetch_address(address_of_element(pointer, wrapping_add(fields(pointer)[4], 0)), write, locality)
    else:
        fallback()


@model("hasten.cpu.pause")
def pause_processor(_form: str, /) -> None:
    give_way(0)
    poll()


@model("hasten.cpu.vector_width")
def lanes_of_processor(form: str, /) -> Any:
    if element_dtype(form) == "":
        return trust(fallback(), "int")
    size = 64 if processor_has("avx512f") else 32 if processor_has("avx2") else 16
    return floor_divide(size, item_size(element_dtype(form)))


@model("hasten.cpu.features")
def features_of_processor(_form: str, /) -> Any:
    return typed_record("processor features", pack("bool"))


@model("processor features.__contains__")
def has_processor_feature(_features: Any, name: Any) -> Any:
    return processor_has(name) if is_a(name, "str") else fallback()


@model("processor features.__copy__")
def features_to_object(_features: Any, _deep: bool) -> Any:
    return boxed(vocabulary_member("cpu.features"))()
