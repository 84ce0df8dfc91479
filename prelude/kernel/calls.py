"""Calls that leave the kernel: of the host, and of the firmware."""

from typing import Any

from ..dialect.primitives import ask, ask_for_bytes, call_firmware, refuse
from ..ndarrays.primitives import is_among, wrapping_add
from ..primitives import (
    arguments_of,
    composed_form,
    head_of,
    is_a,
    joined,
    model,
    pack,
    then_always,
    tuple_at,
    tuple_join,
    tuple_length,
)
from ..standalone.runtime import replaced_name
from .forms import declared, spelled_type
from .numbers import kernel_number, raw_number, wrapped_raw
from .operators import plain_value
from .runtime import (
    check_device,
    count_references,
    lay_out,
    read_back,
    release_layouts,
    room_for,
    send_to_host,
    set_status,
    word_at,
)
from .streams import get_value, put_all, put_value

SCALAR_FORMS = "int32 int64 uint32 uint64 float bool"


@model("kernel.call_host")
def call_host(service: int, is_async: bool, declared_forms: str, result: str, *arguments: Any) -> Any:
    forms = ask("forms", declared_forms, arguments)
    tag = ask_for_bytes("call tag", forms, result)
    put_all(arguments, arguments_of(forms), 0)
    send_to_host(service, tag, is_async)
    return get_value(result)


@model("kernel.write_back")
def write_back(forms: str) -> None:
    """Sends what has been put."""
    send_to_host(0, ask_for_bytes("call tag", forms, "None"), True)


def laid_out(value: Any, form: str) -> int:
    put_value(value, form)
    return lay_out(ask_for_bytes("tag", form))


def words_of(value: Any, form: str) -> Any:
    if is_among(form, SCALAR_FORMS):
        return pack(raw_number(value))
    if form == "range":
        return pack(laid_out(pack(value.start, value.stop, value.step), "tuple[int32,int32,int32]"))
    address = laid_out(value, form)
    if form == "str":
        return pack(word_at(address, 0), word_at(address, 1))
    return pack(word_at(address, 0) if head_of(form) == "list" else address)


def firmware_words(values: Any, forms: Any, start: int) -> Any:
    if start == tuple_length(values):
        return pack()
    first = words_of(tuple_at(values, start), tuple_at(forms, start))
    return tuple_join(first, firmware_words(values, forms, start + 1))


@model("kernel.call_extern")
def call_extern(symbol: str, declared_forms: str, result: str, *arguments: Any) -> Any:
    forms = ask("forms", declared_forms, arguments)
    signature = ask("signature", forms, result)
    words = firmware_words(arguments, arguments_of(forms), 0)
    if result == "None" or is_among(result, SCALAR_FORMS):
        raw = call_firmware(symbol, signature, words)
        if ask("lays out", forms) != "":
            release_layouts()
        check_device()
        return kernel_number(result, wrapped_raw(raw, result) if result == "uint64" else raw)
    room = room_for(ask_for_bytes("tag", result))
    call_firmware(symbol, signature, tuple_join(pack(room), words))
    then_always(read_result, release_result, result, room)
    return get_value(result)


def read_result(form: str, room: int) -> None:
    check_device()
    read_back(ask_for_bytes("tag", form), room)


def release_result(_form: str, _room: int) -> None:
    release_layouts()


def line_of(values: Any, separator: str, start: int) -> str:
    if start == tuple_length(values):
        return ""
    text = str(plain_value(tuple_at(values, start)))
    return joined(pack(separator if start > 0 else "", text, line_of(values, separator, start + 1)))


@model("kernel.core_log")
def core_log(*values: Any) -> None:
    call_extern("core_log", "tuple", "None", line_of(values, " ", 0))


@model("kernel.rtio_log")
def rtio_log(channel: Any, *values: Any) -> None:
    name = declared(channel, "str", "the channel of `rtio_log`")
    call_extern("rtio_log", "tuple", "None", name, line_of(values, " ", 0))


@model("kernel.builtins.print")
def kernel_print(*values: Any, sep: str = " ", end: str = "\n") -> None:
    call_extern("output_str", "tuple", "None", joined(pack(line_of(values, sep, 0), end)))


# ---- The standalone form


def form_of_output(name: str) -> str:
    if is_among(name, "output_int32 output_asciiart print_int32"):
        return "int32"
    if is_among(name, "output_int64 print_int64"):
        return "int64"
    if is_among(name, "output_uint32 output_uint64"):
        return "uint32" if name == "output_uint32" else "uint64"
    if is_among(name, "output_bool output_float64"):
        return "bool" if name == "output_bool" else "float"
    return "range" if name == "output_range" else "list[int32]" if name == "output_int32_list" else "str"


@model("kernel.output_int32", "kernel.output_int64", "kernel.output_uint32", "kernel.output_uint64")
@model("kernel.output_bool", "kernel.output_float64", "kernel.output_str", "kernel.output_strln")
@model("kernel.output_range", "kernel.output_int32_list", "kernel.output_asciiart")
@model("kernel.print_int32", "kernel.print_int64")
def output_value(value: Any, /) -> None:
    name = replaced_name()
    form = form_of_output(name)
    call_extern(name, composed_form("tuple", pack(form)), "None", declared(value, form, "the argument"))


@model("kernel.output_refcount")
def output_refcount(value: Any, /) -> None:
    if not is_a(value, "list dict set struct"):
        refuse(spelled_type(value), " has no count of references")
    call_extern("output_int32", "tuple[int32]", "None", count_references(value))


@model("kernel.dbl_nan", "kernel.dbl_inf")
def special_float() -> Any:
    return call_extern(replaced_name(), "tuple", "float")


@model("kernel.dbg_stack_address")
def stack_address() -> Any:
    return kernel_number("uint64", wrapped_raw(call_firmware("dbg_stack_address", ":p", pack()), "uint64"))


@model("kernel.finish")
def finish_run(status: Any) -> None:
    if status is not None:
        set_status(wrapping_add(declared(status, "int32", "the result of `run`"), 0))
