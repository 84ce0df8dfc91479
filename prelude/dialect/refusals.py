"""A front end puts a call of this in place of what is wrong, so that code which is never reached may be."""

from typing import Any

from ..primitives import model
from .primitives import refuse


@model("kernel.refuse", "dialect.refuse")
def refuse_if_reached(cause: str) -> Any:
    refuse(cause)
