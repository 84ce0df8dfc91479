"""`Option`: a record of the value, or of `nothing()`."""

from typing import Any

from ..primitives import fields, is_a, kept, model, nothing, value_record
from .errors import raise_named


@model("kernel.Some")
def some_option(value: Any, /) -> Any:
    return value_record("option", kept(value))


@model("kernel.none.__value__")
def empty_option() -> Any:
    return value_record("option", nothing())


@model("option.is_none")
def option_is_none(option: Any, /) -> bool:
    return is_a(fields(option)[0], "nothing")


@model("option.is_some")
def option_is_some(option: Any, /) -> bool:
    return not option_is_none(option)


@model("option.unwrap")
def unwrap_option(option: Any, /) -> Any:
    (value,) = fields(option)
    if is_a(value, "nothing"):
        raise_named("UnwrapNoneError", "the option is none")
    return value


@model("option.__repr__")
def option_text(option: Any) -> str:
    (value,) = fields(option)
    return "none" if is_a(value, "nothing") else f"Some({value!r})"
