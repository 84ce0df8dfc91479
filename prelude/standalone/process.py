"""`sys` and `time`."""

from typing import Any

from ..arithmetic import real
from ..constants import NUMBERS, TEXT
from ..dicts import is_dict_subclass
from ..primitives import (
    confine,
    fallback,
    is_a,
    is_builtin,
    model,
    record,
    require,
)
from ..ranges import as_index
from .files import standard_file
from .mathematics import SMALLEST_NORMAL
from .rejection import require_as
from .runtime import (
    argument_at,
    argument_count,
    builtin_name,
    clock_nanoseconds,
    digit_limit,
    new_token,
    program_arguments,
    recursion_limit,
    replaced_name,
    set_digit_limit,
    set_recursion_limit,
    sleep_for,
)
from .text_methods import method_of_text_class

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


def library_class_name(cls: Any) -> str:
    if is_dict_subclass(cls) and not is_builtin(cls, "collections.Counter"):
        return "defaultdict" if is_builtin(cls, "collections.defaultdict") else "OrderedDict"
    if is_builtin(cls, "collections.Counter") or is_builtin(cls, "collections.deque"):
        return "deque" if is_builtin(cls, "collections.deque") else "Counter"
    return "array" if is_builtin(cls, "array.array") else ""


@model("standalone.known.__getattr__")
def member_of_module(owner: Any, name: str) -> Any:
    if is_builtin(owner, "sys") and name == "argv":
        return program_arguments()
    if is_builtin(owner, "sys") and (name == "stdin" or name == "stdout" or name == "stderr"):
        return standard_file(0 if name == "stdin" else 1 if name == "stdout" else 2)
    if name == "__name__" and builtin_name(owner) != "":
        return builtin_name(owner)
    if name == "__name__" and library_class_name(owner) != "":
        return library_class_name(owner)
    if is_builtin(owner, "sys") and name == "float_info":
        return record("float_info")
    if is_builtin(owner, "builtins.str") or is_builtin(owner, "builtins.bytes"):
        return method_of_text_class(is_builtin(owner, "builtins.str"), name)
    if is_builtin(owner, "typing") and name == "TYPE_CHECKING":
        return False
    return new_token() if is_declarative(owner) else fallback()


@model("float_info.__getattr__")
def limit_of_floats(_info: Any, name: str) -> Any:
    if name == "max" or name == "min" or name == "epsilon":
        return 1.7976931348623157e308 if name == "max" else SMALLEST_NORMAL if name == "min" else 2.0**-52
    return 15 if name == "dig" else 53 if name == "mant_dig" else fallback()


@model("sys.maxunicode.__value__")
def largest_code_point() -> int:
    return 0x10FFFF


@model("standalone.sys.intern")
def interned(text: Any, /) -> Any:
    return text if is_a(text, TEXT) else fallback()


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


@model("standalone.sys.get_int_max_str_digits")
def get_digit_limit() -> int:
    return digit_limit()


@model("standalone.sys.set_int_max_str_digits")
def change_digit_limit(maxdigits: Any) -> None:
    limit = as_index(maxdigits)
    require_as(-(2**31) <= limit < 2**31, "import sys; sys.set_int_max_str_digits(2**31)")
    require_as(limit == 0 or limit >= 640, "import sys; sys.set_int_max_str_digits(1)")
    set_digit_limit(limit)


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


@model("standalone.time.sleep")
def sleep_seconds(seconds: Any, /) -> None:
    if not is_a(seconds, NUMBERS):
        fallback()
        return
    require_as(seconds == seconds, "import time; time.sleep(math.nan)")
    require_as(abs(seconds) < 2**63 / 10**9, "import time; time.sleep(1e300)")
    require_as(seconds >= 0, "import time; time.sleep(-1)")
    sleep_for(real(seconds))
