"""The exceptions that firmware and the host know by number."""

from typing import Any, NoReturn

from ..dialect.primitives import ask, program_class
from ..primitives import address_of, model
from .runtime import give_exception_number


def raise_named(name: str, message: str) -> NoReturn:
    raise program_class(ask("exception", name))(message)


@model("kernel.number_exception")
def number_exception(number: int, cls: Any) -> None:
    give_exception_number(number, address_of(cls))
