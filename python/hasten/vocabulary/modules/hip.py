"""Kernels in the style of HIP, emulated on the processor."""

from collections.abc import Callable
from typing import Any

from ..directives import _Decorator
from .grids import *  # noqa: F403
from .grids import launch_on
from .memory import never_compiled

compiled = never_compiled
kernel = _Decorator("hip.kernel")
device = _Decorator("hip.device")


def warp_size() -> int:
    return 64


def launch(function: Callable[..., object], grid: Any, block: Any, /, *arguments: Any) -> None:
    launch_on(warp_size(), function, grid, block, arguments)
