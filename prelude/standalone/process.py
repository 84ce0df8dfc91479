"""`sys` and `time`."""

from typing import Any

from ..primitives import (
    confine,
    fallback,
    is_a,
    is_builtin,
    model,
    require,
    value_record,
)
from .runtime import (
    argument_at,
    argument_count,
    builtin_name,
    clock_nanoseconds,
    new_token,
    program_arguments,
    recursion_limit,
    replaced_name,
    set_recursion_limit,
)

# Linux's numbers.
REAL_CLOCK = 0
MONOTONIC_CLOCK = 1
PROCESS_CLOCK = 2


@model("standalone.__arguments__")
def gather_arguments() -> list[str]:
    return [argument_at(index) for index in range(argument_count())]


def is_declarative(module: Any) -> bool:
    return (
        is_builtin(module, "typing")
        or is_builtin(module, "__future__")
        or is_builtin(module, "abc")
        or is_builtin(module, "collections.abc")
        or is_builtin(module, "dataclasses")
    )


@model("standalone.known.__getattr__")
def member_of_module(owner: Any, name: str) -> Any:
    if is_builtin(owner, "sys") and name == "argv":
        return program_arguments()
    if is_builtin(owner, "sys") and (name == "stdin" or name == "stdout" or name == "stderr"):
        return value_record("standard file", 0 if name == "stdin" else 1 if name == "stdout" else 2, "")
    if name == "__name__" and builtin_name(owner) != "":
        return builtin_name(owner)
    if is_builtin(owner, "typing") and name == "TYPE_CHECKING":
        return False
    return new_token() if is_declarative(owner) else fallback()


@model("standalone.sys.exit")
def exit_program(status: Any = None, /) -> None:
    if status is None:
        raise SystemExit
    raise SystemExit(status)


@model("standalone.sys.getrecursionlimit")
def get_recursion_limit() -> int:
    return recursion_limit()


@model("standalone.sys.setrecursionlimit")
def change_recursion_limit(limit: Any, /) -> Any:
    if not is_a(limit, "int"):
        return fallback()
    require(abs(limit) < 2**31, "OverflowError", "Python int too large to convert to C int")
    require(limit > 0, "ValueError", "recursion limit must be greater or equal than 1")
    set_recursion_limit(confine(limit, 1, 2**31))
    return None


@model("standalone.time.time_ns", "standalone.time.perf_counter_ns", "standalone.time.monotonic_ns")
@model("standalone.time.process_time_ns")
def nanoseconds_now() -> int:
    name = replaced_name()
    if name == "time" or name == "time_ns":
        return clock_nanoseconds(REAL_CLOCK)
    return clock_nanoseconds(
        PROCESS_CLOCK if name == "process_time" or name == "process_time_ns" else MONOTONIC_CLOCK
    )


@model("standalone.time.time", "standalone.time.perf_counter", "standalone.time.monotonic")
@model("standalone.time.process_time")
def seconds_now() -> float:
    return nanoseconds_now() / 1e9
