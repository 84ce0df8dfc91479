"""The C functions that the host carries out for the simulator."""

import functools
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any, NamedTuple

from hasten.kernel._marks import builtin_name
from hasten.kernel._roles import role_of

# What the firmware's stand-in for such a function can take.
_MOST_PARAMETERS = 8
_TAGS_BY_NAME = {"int32": b"i", "int64": b"I", "uint32": b"u", "uint64": b"U", "float": b"f"}
_TAGS_BY_TYPE = {float: b"f", bool: b"b", str: b"s", type(None): b"n"}


class HostFunction(NamedTuple):
    tag: bytes
    call: Callable[..., Any]
    is_awaited: bool = False


def _output_ascii_art(shade: int) -> None:
    shades = " .,-:;i+hHM$*#@  "
    sys.stdout.write("\n" if shade < 0 else shades[min(shade, len(shades) - 1)])


STANDARD_EXTERNS = {
    "core_log": HostFunction(b"s:n", print),
    "print_int32": HostFunction(b"i:n", lambda x: print(f"print_int32: {x}")),
    "print_int64": HostFunction(b"I:n", lambda x: print(f"print_int64: {x}")),
    "output_int32": HostFunction(b"i:n", print),
    "output_int64": HostFunction(b"I:n", print),
    "output_uint32": HostFunction(b"u:n", print),
    "output_uint64": HostFunction(b"U:n", print),
    "output_bool": HostFunction(b"b:n", print),
    "output_float64": HostFunction(b"f:n", lambda x: print(f"{x:f}")),
    "output_str": HostFunction(b"s:n", lambda x: print(x, end="")),
    "output_strln": HostFunction(b"s:n", print),
    "output_range": HostFunction(b"t\3iii:n", lambda x: print(range(*x))),
    "output_int32_list": HostFunction(b"li:n", print),
    "output_asciiart": HostFunction(b"i:n", _output_ascii_art),
}


def _tag_of(annotation: Any) -> bytes:
    origin, parts = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is list:
        return b"l" + _tag_of(parts[0])
    if origin is tuple:
        return b"t" + bytes([len(parts)]) + b"".join(map(_tag_of, parts))
    if tag := _TAGS_BY_TYPE.get(annotation) or _TAGS_BY_NAME.get(builtin_name(annotation) or ""):
        return tag
    raise TypeError(f"{inspect.formatannotation(annotation)} cannot cross to the host in an extern")


def tag_of_extern(declaration: Callable[..., Any]) -> bytes:
    if role_of(declaration) != "extern":
        raise TypeError(f"{declaration!r} is not an @extern function")
    name, hints = declaration.__name__, typing.get_type_hints(declaration)
    parameters = inspect.signature(declaration).parameters
    if missing := [parameter for parameter in parameters if parameter not in hints]:
        raise TypeError(f"the parameter `{missing[0]}` of {name} has no annotation")
    if len(parameters) > _MOST_PARAMETERS:
        raise TypeError(f"{name} has over {_MOST_PARAMETERS} parameters, so the host cannot provide it")
    result = _tag_of(hints.get("return", type(None)))
    if result.startswith((b"s", b"l")):
        raise TypeError(f"the result of {name} must be a number, a bool, a tuple or None")
    return b"".join(_tag_of(hints[parameter]) for parameter in parameters) + b":" + result


@functools.cache
def math_function(name: str, parameter_count: int) -> Callable[..., float]:
    """From this process's libm, so that every target gets the same bits, which are also CPython's."""
    import ctypes

    prototype = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_double] * parameter_count)
    return prototype((name, ctypes.CDLL("libm.so.6")))
