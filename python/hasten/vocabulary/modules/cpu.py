"""What the processor offers."""

from __future__ import annotations

import functools
import struct
import time

from ..directives import Directive
from .memory import Pointer, Subscriptable, as_pointer, code_of

__all__ = ["features", "pause", "prefetch", "target", "vector_width"]


@functools.cache
def features() -> tuple[str, ...]:
    """As Linux names them, sorted. Empty where it does not say."""
    try:
        with open("/proc/cpuinfo") as file:
            lines = [line for line in file if line.startswith(("flags", "Features"))]
    except OSError:
        return ()
    return tuple(sorted(lines[0].partition(":")[2].split())) if lines else ()


def _vector_bytes() -> int:
    return 64 if "avx512f" in features() else 32 if "avx2" in features() else 16


vector_width = Subscriptable(lambda element: lambda: _vector_bytes() // struct.calcsize(code_of(element)))


def prefetch(pointer: Pointer, write: bool = False, locality: int = 3) -> None:
    """A hint, which no result depends on."""
    as_pointer(pointer)
    if locality not in range(4):
        raise ValueError(f"the locality must be 0, 1, 2 or 3, not {locality!r}")


def pause() -> None:
    """Lets another thread run, for a loop that waits for one."""
    time.sleep(0)


def target(*names: str) -> Directive:
    if not names or not all(isinstance(name, str) for name in names):
        raise TypeError('cpu.target takes the names of features, as in cpu.target("avx2")')
    return Directive("cpu.target", {"features": names})
