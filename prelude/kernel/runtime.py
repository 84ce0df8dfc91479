"""The bare host's functions, which runtime/bare.h documents."""

from ..primitives import runtime
from ..runtime import I64, Native, Object


@runtime("hasten_put_int")
def put_int(value: I64, size: I64) -> None: ...


@runtime("hasten_put_float")
def put_float(value: float) -> None: ...


@runtime("hasten_put_text")
def put_text(text: str) -> None: ...


@runtime("hasten_get_int")
def get_int(size: I64) -> I64: ...


@runtime("hasten_get_float")
def get_float() -> float: ...


@runtime("hasten_get_text", "fails")
def get_text() -> str: ...


@runtime("hasten_call_host", "fails")
def send_to_host(service: I64, tag: bytes, is_async: bool) -> None: ...


@runtime("hasten_lay_out", "fails")
def lay_out(tag: bytes) -> I64: ...


@runtime("hasten_room_for", "fails")
def room_for(tag: bytes) -> I64: ...


@runtime("hasten_read_back", "fails")
def read_back(tag: bytes, address: I64) -> None: ...


@runtime("hasten_word_at")
def word_at(address: I64, index: I64) -> I64: ...


@runtime("hasten_release_layouts")
def release_layouts() -> None: ...


@runtime("hasten_number_exception", "fails")
def give_exception_number(number: I64, cls: Object) -> None: ...


@runtime("hasten_check_device", "fails")
def check_device() -> None: ...


@runtime("hasten_set_status")
def set_status(status: I64) -> None: ...


@runtime("hasten_read_cursor")
def read_cursor() -> I64: ...


@runtime("hasten_write_cursor")
def write_cursor(time: I64) -> None: ...


@runtime("hasten_advance_cursor")
def advance_cursor(duration: I64) -> None: ...


@runtime("hasten_read_pinned_cursor")
def read_pinned_cursor(low_offset: I64) -> I64: ...


@runtime("hasten_write_pinned_cursor")
def write_pinned_cursor(low_offset: I64, time: I64) -> None: ...


@runtime("hasten_advance_pinned_cursor")
def advance_pinned_cursor(low_offset: I64, duration: I64) -> None: ...


@runtime("hasten_enter_critical", "fails")
def enter_critical(pages: I64) -> None: ...


@runtime("hasten_leave_critical")
def leave_critical() -> None: ...


@runtime("hasten_truncate_float", "pure")
def truncate_float(value: float) -> I64: ...


@runtime("hasten_count_references", "native")
def count_references(value: Native) -> I64: ...
