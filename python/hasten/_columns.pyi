from collections.abc import Callable
from types import ModuleType
from typing import Any

def evaluate(glue: ModuleType, nodes: tuple[Any, ...], /, *leaves: object) -> Any:
    """The value of a region, or for a miss None or NotImplemented."""

def map_series(glue: ModuleType, series: Any, method: str, function: Callable[[Any], Any], /) -> Any: ...
def counts() -> tuple[int, int]:
    """How many expressions have been fused, and how many calls of `apply` and `map` have run natively."""
