"""src/driver/cuda. A failure of the driver raises `hasten.gpu.CudaError`."""

from collections.abc import Iterable
from typing import Any, NewType

Call = NewType("Call", object)
Program = NewType("Program", object)

class DeviceMemory:
    """So many bytes of zeros, as a buffer that moves to wherever it is used."""

    def __init__(self, size: int, /) -> None: ...
    def __len__(self) -> int: ...
    def view_to_read(self) -> memoryview:
        """Unlike any other view, it leaves the device's copy valid."""

def survey() -> tuple[str, int, list[tuple[str, int, int]]]:
    """The driver's file and CUDA version, and each device's name, compute capability and bytes."""

def prepare(
    grid: object, block: object, arguments: tuple[object, ...], pointer_type: type, declared: bytes, /
) -> tuple[Call, str | None, int]:
    """Borrows the arguments' memory for as long as the call lives. See call.h for `declared`.

    It also gives their forms with spaces between, or None if there is a problem, and the device to use.
    """

def problem_of(call: Call, /) -> tuple[int, str]:
    """The argument that compiled code cannot take, or -1 for the sizes, and what is wrong with it."""

def load(content: bytes, facts: tuple[str, bytes, bytes, bytes, int, bool], device: int | None, /) -> Program:
    """PTX for a device, or a library for the CPU. `facts` are the fields of `KernelFacts`."""

def launch(program: Program, call: Call, /) -> str | tuple[int, bool] | None:
    """Why it could not start, or else the site at which it failed and whether its writes were undone."""

def copy_tensors_to_host(call: Call, /) -> dict[int, tuple[tuple[Any, ...], bool]]:
    """For each argument on a device: what `numpy.ndarray` takes to view a copy, and if it is read-only."""

def copy_tensors_back(call: Call, places: Iterable[int], /) -> None: ...
