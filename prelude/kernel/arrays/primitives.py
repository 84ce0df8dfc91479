"""What the specializer provides for reading an array's form from its source."""

from typing import Any

from ...primitives import primitive


@primitive
def display_length(items: Any) -> int:
    """A constant: the length of a list display that is an operand of the user's operation, or else -1."""


@primitive
def element_sample(items: Any) -> Any:
    """The type of the list's elements, with no value to use. `nothing()` if it is never filled."""
