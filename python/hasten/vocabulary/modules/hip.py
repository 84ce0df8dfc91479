"""Kernels in the style of HIP. They are compiled where Hasten is installed, and emulated elsewhere."""

from collections.abc import Callable
from functools import partial as _partial
from typing import Any

from ..directives import _Decorator
from .grids import *  # noqa: F403
from .grids import dispatch as _dispatch
from .grids import launch_on as _launch_on

kernel = _Decorator("hip.kernel", unsafe=bool, fastmath=bool)
device = _Decorator("hip.device")


def warp_size() -> int:
    return 64


_emulate = _partial(_launch_on, warp_size())


def launch(function: Callable[..., object], grid: Any, block: Any, /, *arguments: Any) -> None:
    _dispatch(64, function, grid, block, arguments, _emulate)
