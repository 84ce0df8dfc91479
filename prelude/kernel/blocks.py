"""The timeline's cursor, and `with`. src/kernel/timeline.cpp lowers the parallel blocks."""

from typing import Any

from ..dialect.primitives import ask, refuse
from ..primitives import fields, is_a, is_record, model, value_record
from .forms import declared, spelled_type
from .numbers import kernel_number, raw_number
from .runtime import (
    advance_cursor,
    advance_pinned_cursor,
    enter_critical,
    leave_critical,
    read_cursor,
    read_pinned_cursor,
    write_cursor,
    write_pinned_cursor,
)


def low_word_offset() -> int:
    """0 where the cursor is no register."""
    offset = ask("pinned")
    return 0 if offset == "" else ord(offset) - ord("0")


@model("kernel.now_mu")
def now_mu() -> Any:
    offset = low_word_offset()
    return kernel_number("int64", read_cursor() if offset == 0 else read_pinned_cursor(offset))


@model("kernel.at_mu")
def at_mu(time: Any, /) -> None:
    raw, offset = raw_number(declared(time, "int64", "the argument of `at_mu`")), low_word_offset()
    write_cursor(raw) if offset == 0 else write_pinned_cursor(offset, raw)


@model("kernel.delay_mu")
def delay_mu(duration: Any, /) -> None:
    raw, offset = raw_number(declared(duration, "int64", "the argument of `delay_mu`")), low_word_offset()
    advance_cursor(raw) if offset == 0 else advance_pinned_cursor(offset, raw)


@model("kernel.__latest__")
def latest_end(end: Any) -> Any:
    now = now_mu()
    return now if raw_number(now) > raw_number(end) else end


@model("kernel.critical")
def critical_block(pages: Any = 16, *, num_free_pages: Any = ...) -> Any:
    count = pages if is_a(num_free_pages, "nothing") else num_free_pages
    return value_record("critical", declared(count, "int32", "the number of pages"))


@model("kernel.__enter__")
def enter_block(manager: Any) -> Any:
    if is_record(manager, "critical"):
        return enter_critical(fields(manager)[0])
    if not is_a(manager, "struct"):
        refuse(spelled_type(manager), " is no context manager")
    return manager.__enter__()


@model("kernel.__exit__")
def leave_block(manager: Any) -> None:
    leave_critical() if is_record(manager, "critical") else manager.__exit__()
