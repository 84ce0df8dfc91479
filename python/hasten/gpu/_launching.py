"""Runs a kernel on the first of these that can: the GPU, the CPU, the emulation."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from types import FunctionType
from typing import Any

from hasten import _cuda
from hasten._hook import finder
from hasten.gpu._devices import CudaError, choice, why_no_gpu
from hasten.gpu._kernels import Kernel, Variant, raise_at
from hasten.vocabulary.modules.grids import Emulation, as_declared, extents, pointer_parameters
from hasten.vocabulary.modules.memory import Pointer

_CUDA_WARP = 32

_kernels: weakref.WeakKeyDictionary[FunctionType, Kernel] = weakref.WeakKeyDictionary()


class _Declined(Exception):
    """Another way of running it may do better."""


class _NeedsPython(Exception):
    """Only the emulation can run it."""


def ran_on(function: object) -> str | None:
    """Where the kernel's latest launch ran: "gpu", "cpu" or "python". None before the first."""
    kernel = _kernels.get(function) if type(function) is FunctionType else None
    return kernel.ran_on if kernel else None


def launch(
    warp: int,
    function: Callable[..., object],
    grid: Any,
    block: Any,
    arguments: tuple[Any, ...],
    emulate: Emulation,
    is_tiled: bool,
) -> None:
    if type(function) is not FunctionType:
        return _emulate(function, grid, block, arguments, emulate, warp, "it is not a plain function")
    kernel = _kernels.get(function)
    if kernel is None or kernel.code is not function.__code__ or kernel.defaults is not function.__defaults__:
        kernel = _kernels[function] = Kernel(function)
    # A debugger or coverage has to see the kernel's lines.
    if not kernel.is_enabled or finder.is_native is False or (sys.gettrace() and choice() == "auto"):
        reason = ""
    elif is_tiled != kernel.is_tiled:
        reason = f"{kernel.place}: `tile.launch` and `@tile.kernel` are compiled only together"
    else:
        try:
            return _launch_compiled(kernel, warp, function, grid, block, arguments)
        except (_Declined, _NeedsPython) as refusal:
            reason = str(refusal)
    kernel.ran_on = "python"
    return _emulate(function, grid, block, arguments, emulate, warp, reason)


def _launch_compiled(
    kernel: Kernel, warp: int, function: FunctionType, grid: Any, block: Any, arguments: tuple[Any, ...]
) -> None:
    subject, reason = "", ""
    if choice() == "cpu":
        pass
    elif warp != _CUDA_WARP:
        subject, reason = "HIP kernels run", "only NVIDIA's GPUs are supported"
    elif reason := why_no_gpu():
        subject = "GPU kernels run"
    else:
        try:
            return _attempt(kernel, warp, function, grid, block, arguments, on_gpu=True)
        except _Declined as refusal:
            subject, reason = f"`{function.__qualname__}` runs", str(refusal)
    if reason:
        _require_gpu(function, warp, reason)
    try:
        _attempt(kernel, warp, function, grid, block, arguments, on_gpu=False)
    finally:
        if reason and kernel.ran_on == "cpu":
            finder.note_once(f"{subject} on the CPU, because {reason}", reason)


def _attempt(
    kernel: Kernel,
    warp: int,
    function: FunctionType,
    grid: Any,
    block: Any,
    arguments: tuple[Any, ...],
    on_gpu: bool,
) -> None:
    declared = kernel.declared[: 2 * len(arguments)]
    call, forms, device = _cuda.prepare(grid, block, arguments, Pointer, declared)
    try:
        if forms is None:
            raise _NeedsPython(_problem(kernel, call))
        variant = kernel.variants.get((warp, device if on_gpu else None, forms))
        if type(variant) is not Variant or variant.compiled.captures or not variant.compiled.is_current():

            def with_captures(values: list[object]) -> tuple[_cuda.Call, str | None, int]:
                return _cuda.prepare(grid, block, (*arguments, *values), Pointer, declared)

            variant, call = _settle(kernel, function, warp, device if on_gpu else None, forms, with_captures)
        outcome = _cuda.launch(variant.program, call)
    finally:
        # A traceback keeps this frame, and must not keep the arguments' memory borrowed.
        del call
    if isinstance(outcome, str):
        raise _Declined(f"{kernel.place}: {outcome}")
    kernel.ran_on = "gpu" if on_gpu else "cpu"
    if outcome is not None:
        site, is_undone = kernel.site(variant, outcome[0]), outcome[1]
        if is_undone:
            raise _NeedsPython(f"{site['file']}:{site['line']}: {site['message']}")
        raise_at(site)


def _settle(
    kernel: Kernel,
    function: FunctionType,
    warp: int,
    device: int | None,
    forms: str,
    with_captures: Callable[[list[object]], tuple[_cuda.Call, str | None, int]],
) -> tuple[Variant, _cuda.Call]:
    """Gives code that fits the globals as they are now, and a call that has those which it captures."""
    variant = kernel.variants.get((warp, device, forms))
    # One round to compile it again, and one to follow a captured tensor to its device.
    for _ in range(4):
        if variant is None or (isinstance(variant, Variant) and not variant.compiled.is_current()):
            variant = kernel.build(function, warp, device, forms)
        if isinstance(variant, str):
            raise _Declined(variant)
        call, all_forms, place = with_captures(variant.compiled.captured())
        if all_forms != variant.forms:
            variant = None
        elif device is not None and place != device:
            device, variant = place, kernel.variants.get((warp, place, forms))
        else:
            return variant, call
    raise _NeedsPython(f"{kernel.place}: the globals that it uses keep changing")


def _problem(kernel: Kernel, call: _cuda.Call) -> str:
    place, problem = _cuda.problem_of(call)
    if place < 0:
        return f"{kernel.place}: its grid {problem}"
    name = f"`{kernel.code.co_varnames[place]}`" if place < kernel.code.co_argcount else place + 1
    return f"{kernel.place}: its argument {name} {problem}"


def _require_gpu(function: object, warp: int, reason: str) -> None:
    if choice() == "cuda" and warp == _CUDA_WARP:
        name = getattr(function, "__qualname__", function)
        raise CudaError(
            f"HASTEN_GPU is `cuda`, but `{name}` cannot run on the GPU, because {reason}"
        ) from None


def _emulate(
    function: Any,
    grid: Any,
    block: Any,
    arguments: tuple[Any, ...],
    emulate: Emulation,
    warp: int,
    reason: str,
) -> None:
    """A tensor on a device becomes a NumPy array of a copy, which goes back afterwards."""
    extents(grid, block)
    call = _cuda.prepare(1, 1, arguments, Pointer, b"")[0]
    try:
        copies, seen = _cuda.copy_tensors_to_host(call), list(arguments)
        if not copies:
            # Nothing stays borrowed, so the kernel may even resize a bytearray.
            call = _cuda.prepare(1, 1, (), Pointer, b"")[0]
        for place, (layout, is_read_only) in copies.items():
            seen[place] = __import__("numpy").ndarray(*layout)
            seen[place].flags.writeable = not is_read_only
        for place, (value, (_, marker)) in enumerate(zip(seen, pointer_parameters(function), strict=False)):
            if marker and hasattr(value, "__dlpack__") and not hasattr(value, "__array_interface__"):
                seen[place] = __import__("numpy").from_dlpack(value)
        declared = as_declared(function, tuple(seen))
        if reason:
            _require_gpu(function, warp, reason)
            name = getattr(function, "__qualname__", type(function).__name__)
            finder.note_once(f"`{name}` runs as plain Python, because {reason}", reason)
        try:
            emulate(function, grid, block, declared)
        finally:
            _cuda.copy_tensors_back(call, copies)
    finally:
        del call
