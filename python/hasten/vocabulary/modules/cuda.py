"""Kernels in the style of CUDA, emulated on the processor."""

from collections.abc import Callable
from typing import Any

from ..directives import _Decorator
from .grids import *  # noqa: F403
from .grids import launch_on
from .memory import never_compiled

compiled = never_compiled
kernel = _Decorator("cuda.kernel")
device = _Decorator("cuda.device")


def warp_size() -> int:
    return 32


def launch(function: Callable[..., object], grid: Any, block: Any, /, *arguments: Any) -> None:
    launch_on(warp_size(), function, grid, block, arguments)
