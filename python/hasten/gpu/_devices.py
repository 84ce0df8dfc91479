"""What this machine has, and what HASTEN_GPU asks for."""

from __future__ import annotations

import functools
import os
from typing import NamedTuple

from hasten import _cuda, _driver, _extracted
from hasten._hook import finder

_CHOICES = ["auto", "cpu", "cuda"]


class CudaError(RuntimeError):
    """The GPU failed, or cannot be used. `name` is the driver's for the error, or empty."""

    __module__ = "hasten.gpu"

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class Device(NamedTuple):
    name: str
    # As in 90 for sm_90.
    capability: int
    memory: int


@functools.cache
def choice() -> str:
    chosen = os.environ.get("HASTEN_GPU") or "auto"
    if chosen in _CHOICES:
        return chosen
    message = f"HASTEN_GPU must be `auto`, `cpu` or `cuda`, so {chosen!r} is ignored"
    hint = _driver.suggest(chosen, _CHOICES)
    finder.note_once(message + (hint and f"; {hint}"), message)
    return "auto"


@functools.cache
def devices() -> tuple[Device, ...]:
    """The GPUs that NVIDIA's driver shows. None if there is no driver."""
    return () if why_no_gpu() else tuple(Device(*row) for row in _cuda.survey()[2])


@functools.cache
def why_no_gpu() -> str:
    """Empty if there is one."""
    try:
        return "" if _cuda.survey()[2] else "NVIDIA's driver shows no device"
    except CudaError as error:
        return str(error)


def _look_again() -> None:
    devices.cache_clear()
    why_no_gpu.cache_clear()


os.register_at_fork(after_in_child=_look_again)


def new_memory(size: int) -> object:
    """A buffer of zeros, for `device_alloc`."""
    uses_gpu = choice() != "cpu" and not why_no_gpu() and _extracted.is_enabled()
    return _cuda.DeviceMemory(size) if uses_gpu else bytearray(size)


def describe() -> list[str]:
    """For `hasten doctor`."""
    if reason := why_no_gpu():
        return [f"none, so kernels run on the CPU: {reason}"]
    file, version, _ = _cuda.survey()
    rows = [f"driver for CUDA {version // 1000}.{version % 1000 // 10} at {file}"]
    for number, (name, capability, memory) in enumerate(devices()):
        rows.append(f"{number}: {name}, sm_{capability}, {memory / 2**30:.0f} GiB")
    return rows + (["not used, since HASTEN_GPU is `cpu`"] if choice() == "cpu" else [])
