"""The primitives and C functions of a standalone program. runtime/standalone.h documents the latter."""

from typing import Any

from ..primitives import primitive, runtime
from ..runtime import I64, Length, Object


@primitive
def program_arguments() -> list[str]:
    """`sys.argv`"""


@primitive
def builtin_name(value: Any) -> str:
    """A constant: its name in `builtins`, or empty."""


@primitive
def replaced_name() -> str:
    """The last part of the current model's name."""


@primitive
def error_of(*statement: str) -> tuple[str, str]:
    """The class and message of what CPython raises for these constants, joined. It runs while compiling."""


@runtime("hasten_object_str", "fails")
def object_str(value: Object) -> str: ...


@runtime("hasten_object_repr", "fails")
def object_repr(value: Object) -> str: ...


@runtime("hasten_str_escaped", "fails")
def escaped_text(text: Object) -> str: ...


@runtime("hasten_object_format", "fails")
def object_format(value: Object, spec: str) -> str: ...


@runtime("hasten_new_token", "fails")
def new_token() -> Object: ...


@runtime("hasten_new_exception", "fails")
def new_exception(cls: Object, arguments: Object) -> Object: ...


@runtime("hasten_type_name", "fails")
def name_of_type(value: Object) -> str: ...


@runtime("hasten_divide_ints", "fails")
def exact_quotient(a: int, b: int) -> float: ...


@runtime("hasten_bit_length")
def count_bits(value: int) -> Length: ...


@runtime("hasten_round_float", "fails")
def round_float(value: float, places: I64) -> float: ...


@runtime("hasten_argument_count")
def argument_count() -> Length: ...


@runtime("hasten_argument_at", "fails")
def argument_at(index: I64) -> str: ...


@runtime("hasten_recursion_limit")
def recursion_limit() -> Length: ...


@runtime("hasten_set_recursion_limit")
def set_recursion_limit(limit: I64) -> None: ...


@runtime("hasten_read_clock")
def clock_nanoseconds(clock: I64) -> I64: ...


@runtime("hasten_write_stream", "fails")
def write_stream(stream: I64, text: Object) -> None: ...


@runtime("hasten_flush_stream", "fails")
def flush_stream(stream: I64) -> None: ...


@runtime("hasten_read_input", "fails")
def read_standard_input(one_line: bool, binary: bool) -> Object: ...


@runtime("hasten_random_new", "fails")
def random_new(seed: Object) -> Object: ...


@runtime("hasten_random_seed")
def random_seed(generator: Object, seed: Object) -> None: ...


@runtime("hasten_random_default")
def random_default() -> Object: ...
