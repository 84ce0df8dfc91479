"""Reads of a model's fields. declarations.py writes a model for each name, which calls one of these.

`model_construct`, assignment and validators can each put anything in a field, and any object may have an
attribute of the same name. So a declaration only says what to test for, and what fails stays an object.
"""

from typing import Any

from prelude.plugins.runtime import own_attribute
from prelude.primitives import expect, fallback, is_a, rarely


def any_field(owner: Any, name: str) -> Any:
    found = own_attribute(owner, name)
    return fallback() if rarely(found is ...) else found


def typed_field(owner: Any, name: str, kinds: str) -> Any:
    return expect(any_field(owner, name), kinds)


def bounded_field(owner: Any, name: str, low: int, high: int) -> Any:
    found = any_field(owner, name)
    value = expect(found, "int")
    if is_a(value, "int") and not rarely(value < low) and not rarely(value > high):
        return value
    # Arithmetic tests an object again unless it has been tested for both, and any int that it found would
    # widen the range.
    return expect(found, "float")
