"""The evaluator of the PyTorch plugin's regions, in src/torch."""

from collections.abc import Callable
from typing import Any

def bind(
    extension: bytes,
    tensor: type,
    parameter: type,
    size: type,
    module_getattr: object,
    keys: tuple[int, int, int, int, int, int],
    original: Callable[[str, str], tuple[dict[str, Any] | None, object] | None],
    literal: Callable[[str], object],
    /,
) -> None:
    """Raises ImportError if a symbol or a layout is not as expected."""

def prepare(nodes: tuple[Any, ...], outputs: tuple[int, ...], /) -> Callable[..., Any] | None: ...
def counts() -> dict[str, int]:
    """The `regions` that ran and the `misses`; the `operators` that ATen ran and the `fused_operations`."""

def spellings() -> dict[str, bool]:
    """Whether each was bound."""
