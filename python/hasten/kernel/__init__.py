"""Real-time kernels: methods that are compiled for a device, and run there against a timeline.

docs/kernels.md is the manual.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from hasten.kernel._errors import (
    CacheError,
    CompileError,
    CXPError,
    DeviceError,
    DMAError,
    GrabberSerialError,
    I2CError,
    LinAlgError,
    RTIODestinationUnreachable,
    RTIOOverflow,
    RTIOUnderflow,
    SPIError,
    SubkernelError,
    UnwrapNoneError,
)
from hasten.kernel._language import (
    Auto,
    ConstGeneric,
    Kernel,
    KernelInvariant,
    Option,
    Some,
    at_mu,
    core_log,
    critical,
    delay_mu,
    legacy_parallel,
    none,
    now_mu,
    parallel,
    print_rpc,
    rtio_log,
    sequential,
    virtual,
)
from hasten.kernel._roles import compile, extern, kernel, portable, rpc
from hasten.kernel._units import GHz, Hz, MHz, V, dB, kHz, kV, mHz, ms, mV, ns, ps, s, us, uV

# The `hasten kernel` commands work without NumPy.
if TYPE_CHECKING or find_spec("numpy"):
    from numpy import int32, int64, ndarray, uint32, uint64

    from hasten.kernel._core import Core
    from hasten.kernel._rounding import ceil, ceil64, floor, floor64, round64
    from hasten.kernel._rtio import (
        rtio_get_counter,
        rtio_init,
        rtio_input_data,
        rtio_input_timestamp,
        rtio_input_timestamped_data,
        rtio_output,
        rtio_output_wide,
        rtio_wait_until,
    )
    from hasten.kernel._ttl import TTLInOut, TTLOut
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            raise ImportError(f"hasten.kernel.{name} needs NumPy, which is not installed")
        raise AttributeError(f"module 'hasten.kernel' has no attribute {name!r}")


__all__ = [
    "Core", "TTLOut", "TTLInOut",
    "compile", "kernel", "portable", "rpc", "extern",
    "Kernel", "KernelInvariant", "Auto", "Option", "Some", "none", "virtual",
    "TypeVar", "Generic", "ConstGeneric", "Literal", "int32", "int64", "uint32", "uint64", "ndarray",
    "round64", "floor", "floor64", "ceil", "ceil64",
    "parallel", "legacy_parallel", "sequential", "critical", "now_mu", "at_mu", "delay_mu",
    "rtio_init", "rtio_get_counter", "rtio_wait_until", "rtio_output", "rtio_output_wide",
    "rtio_input_timestamp", "rtio_input_data", "rtio_input_timestamped_data",
    "core_log", "rtio_log", "print_rpc",
    "s", "ms", "us", "ns", "ps", "mHz", "Hz", "kHz", "MHz", "GHz", "uV", "mV", "V", "kV", "dB",
    "CompileError", "DeviceError", "RTIOUnderflow", "RTIOOverflow", "RTIODestinationUnreachable", "DMAError",
    "I2CError", "CacheError", "SPIError", "SubkernelError", "LinAlgError", "UnwrapNoneError", "CXPError",
    "GrabberSerialError",
]  # fmt: skip
