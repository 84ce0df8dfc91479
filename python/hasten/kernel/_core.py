"""The host's handle on a device."""

# NumPy's stubs lack the operators of its ints when they are read as Python 3.11.
# mypy: disable-error-code="operator"

import math
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import MethodType
from typing import Any, TypeVar

from numpy import int32, int64

from hasten import _driver
from hasten.kernel._calls import run_kernel
from hasten.kernel._errors import OwnFramesHidden
from hasten.kernel._language import KernelInvariant, at_mu, delay_mu, now_mu
from hasten.kernel._roles import compile, kernel, portable, role_of
from hasten.kernel._rounding import round64
from hasten.kernel._rtio import rtio_get_counter, rtio_init, rtio_wait_until
from hasten.kernel._simulator import Simulator
from hasten.kernel._trace import Trace

R = TypeVar("R")


@compile
class Core:
    """Compiles kernels for a target, and runs them on its simulator, which gets the other settings.

    `ref_period` is the machine unit in seconds, and `ref_multiplier` the units in a coarse cycle.
    """

    ref_period: KernelInvariant[float]
    ref_multiplier: KernelInvariant[int32]
    coarse_ref_period: KernelInvariant[float]

    def __init__(
        self, target: str = "host", ref_period: float = 1e-9, ref_multiplier: int = 8, **settings: int
    ) -> None:
        if not 0 < ref_period < math.inf:
            raise ValueError(f"ref_period must be a positive number of seconds, not {ref_period!r}")
        self.target = target
        self.ref_period = float(ref_period)
        self.ref_multiplier = int32(ref_multiplier)
        self.coarse_ref_period = self.ref_period * ref_multiplier
        self.simulator = Simulator(target, self.ref_period, **settings)

    @classmethod
    def from_device_db(cls, device_db: Mapping[str, Any], name: str = "core") -> "Core":
        """Takes the timing and the target. The other arguments there tell how to reach hardware."""
        given = device_db[name]["arguments"]
        return cls(**{key: given[key] for key in ("target", "ref_period", "ref_multiplier") if key in given})

    @property
    def core(self) -> "Core":
        return self

    @property
    def trace(self) -> Trace:
        return self.simulator.trace

    def run(self, function: Callable[..., R], /, *arguments: Any, **keywords: Any) -> R:
        """Compiles a `@kernel` or `@portable` function or bound method, and runs it on the device."""
        with OwnFramesHidden():
            result: R = run_kernel(self.simulator, self._compile(function, arguments, keywords))
        return result

    def build(
        self, path: str | os.PathLike[str], function: Callable[..., Any], /, *arguments: Any, **keywords: Any
    ) -> None:
        """Writes the ELF file that `run` would load."""
        Path(path).write_bytes(self._compile(function, arguments, keywords)["image"])

    def _compile(
        self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Mapping[str, Any]:
        if isinstance(function, MethodType):
            function, arguments = function.__func__, (function.__self__, *arguments)
        if role_of(function) not in ("kernel", "portable"):
            name = getattr(function, "__qualname__", repr(function))
            raise TypeError(f"{name} is neither @kernel nor @portable")
        return _driver.compile_kernel(self.target, function, arguments, keywords)

    def close(self) -> None:
        """Ends the simulator's process. Another kernel would start a new one."""
        self.simulator.close()

    def __enter__(self) -> "Core":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @portable
    def seconds_to_mu(self, seconds: float) -> int64:
        return round64(seconds / self.ref_period)

    @portable
    def mu_to_seconds(self, mu: int64) -> float:
        return float(mu) * self.ref_period

    @kernel
    def delay(self, seconds: float) -> None:
        delay_mu(self.seconds_to_mu(seconds))

    @kernel
    def get_rtio_counter_mu(self) -> int64:
        return rtio_get_counter()

    @kernel
    def wait_until_mu(self, cursor_mu: int64) -> None:
        rtio_wait_until(cursor_mu)

    @kernel
    def reset(self) -> None:
        """Empties the input queues, and puts the cursor a safe way ahead of the clock."""
        rtio_init()
        at_mu(rtio_get_counter() + int64(125000))

    @kernel
    def break_realtime(self) -> None:
        """Moves the cursor a safe way ahead of the clock, unless it is further on."""
        earliest = rtio_get_counter() + int64(125000)
        if now_mu() < earliest:
            at_mu(earliest)
