"""What the specializer provides for a dialect."""

from typing import Any, NoReturn

from ..primitives import primitive


@primitive
def ask(question: str, *subjects: Any) -> str:
    """The front end's answer, given the subjects' types and constant texts. It may refuse instead."""


@primitive
def ask_for_bytes(question: str, *subjects: Any) -> bytes:
    """The same, as bytes."""


@primitive
def refuse(*pieces: Any) -> NoReturn:
    """Makes the user's operation a compile error. The pieces of its message are constants."""


@primitive
def call_firmware(symbol: str, signature: str, words: Any) -> Any:
    """Calls a C function with the packed words. `ir::Extern` documents the signature."""


@primitive
def program_class(name: str) -> Any:
    """The class of the main module that has this name."""


@primitive
def blank_instance(cls: Any) -> Any:
    """An instance with no fields, whose `__init__` has not run."""
