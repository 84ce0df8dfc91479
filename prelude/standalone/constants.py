"""The constants that are objects where there is a CPython."""

from typing import Any

from ..constants import INFINITY
from ..primitives import float_abs, model, python_version


@model("standalone.__constant_set__")
def constant_frozenset(items: Any) -> Any:
    """Before 3.14 the compiler makes the set, then makes it again from its own items."""
    return frozenset(list(frozenset(items)) if python_version() < 314 else items)


@model("math.nan.__value__")
def not_a_number() -> float:
    return float_abs(INFINITY - INFINITY)
