"""The primitives and C functions of a standalone program. runtime/standalone*.h document the latter."""

from typing import Any

from ..primitives import primitive, runtime
from ..runtime import I64, Length, Object, Size


@primitive
def program_arguments() -> list[str]:
    """`sys.argv`"""


@primitive
def builtin_name(value: Any) -> str:
    """A constant: its name in `builtins`, or empty."""


@primitive
def enum_number(value: Any) -> Any:
    """The int for what is sure to be a member of an IntEnum. Anything else is itself."""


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


@runtime("hasten_is_token", "pure")
def is_token(value: Object) -> bool: ...


@runtime("hasten_new_int_member", "fails")
def new_int_member(class_name: str, name: str, value: I64) -> Object: ...


@runtime("hasten_plain_object", "fails")
def plain_object(value: Object) -> Object: ...


@runtime("hasten_new_bare_exception", "fails")
def new_bare_exception(cls: Object, arguments: Object) -> Object: ...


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


@runtime("hasten_new_lookalike", "fails")
def new_lookalike(shown: str) -> Object: ...


@runtime("hasten_text_is_titled", "pure")
def text_is_titled(text: str) -> bool: ...


@runtime("hasten_str_is_printable", "pure")
def str_is_printable(text: str) -> bool: ...


@runtime("hasten_str_is_identifier", "pure")
def str_is_identifier(text: str) -> bool: ...


@runtime("hasten_random_state_at")
def random_state_at(generator: Object, index: I64) -> I64: ...


@runtime("hasten_random_set_state_at")
def set_random_state_at(generator: Object, index: I64, word: I64) -> None: ...


@runtime("hasten_random_swap_spare")
def swap_spare_gauss(generator: Object, spare: float) -> float: ...


@runtime("hasten_float_exponent", "pure")
def float_exponent(x: float) -> I64: ...


@runtime("nextafter", "pure")
def c_nextafter(x: float, y: float) -> float: ...


@runtime("remainder", "pure")
def c_remainder(x: float, y: float) -> float: ...


@runtime("fma", "pure")
def c_fma(x: float, y: float, z: float) -> float: ...


@runtime("hasten_object_as_real", "fails")
def object_as_real(value: Object) -> float: ...


@runtime("hasten_open_file", "fails")
def open_stream(name: Object, mode: str, codec: I64, lines: I64) -> Object: ...


@runtime("hasten_file_is_closed")
def stream_is_closed(stream: Object) -> bool: ...


@runtime("hasten_close_file", "fails")
def close_stream(stream: Object) -> None: ...


@runtime("hasten_flush_file", "fails")
def flush_opened_stream(stream: Object) -> None: ...


@runtime("hasten_seek_file", "fails")
def seek_stream(stream: Object, offset: I64, whence: I64) -> Size: ...


@runtime("hasten_read_file", "fails")
def read_stream_text(stream: Object, most: I64, one_line: bool, binary: bool) -> Object: ...


@runtime("hasten_write_file", "fails")
def write_to_stream(stream: Object, text: Object) -> None: ...


@runtime("hasten_sleep")
def sleep_for(seconds: float) -> None: ...


@runtime("hasten_digit_limit")
def digit_limit() -> Length: ...


@runtime("hasten_set_digit_limit")
def set_digit_limit(limit: I64) -> None: ...


@runtime("hasten_bytearray_to_float", "fails")
def bytearray_to_float(data: bytes, shown: Object) -> float: ...
