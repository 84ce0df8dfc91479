"""What the specializer provides for plugins."""

from typing import Any

from ..primitives import F, primitive


def callback(function: F) -> F:
    """Marks the `@outline` function whose call `begin_callback` takes over."""
    return function


@primitive
def remembered(function: Any, *constants: Any) -> int:
    """What the function gives for these constants, if that is an int of 64 bits, and otherwise -1.

    The program makes the call only until it gives something other than 0.
    """


@primitive
def is_likely_function(value: Any) -> bool:
    """True for an object that is a function of the project, unless its name has been rebound. A constant."""
