"""One device of jaxlib's. On the CPU that needs neither JAX nor its configuration."""

from __future__ import annotations

import functools
import importlib
import os
import weakref
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from hasten._hook import finder

# Each of these is a way in which XLA would change the bits of a result.
_EXACT_OPTIONS = {
    "xla_disable_hlo_passes": "algsimp",
    "xla_allow_excess_precision": False,
    "xla_cpu_enable_fast_math": False,
    "xla_cpu_enable_fast_min_max": False,
    "xla_cpu_ftz": False,
    "xla_gpu_ftz": False,
}
# The CPU's client copies an array that is not aligned to this many bytes.
_ALIGNMENT = 64


class _ArrayType(NamedTuple):
    """What jaxlib reads of JAX's description of an array."""

    shape: tuple[int, ...]
    dtype: object
    weak_type: bool = False


class Device:
    def __init__(self, platform: str) -> None:
        self._api: Any = importlib.import_module("jaxlib.xla_client")
        if platform == "cpu":
            self.client = self._api.make_cpu_client(asynchronous=False)
        else:
            self.client = importlib.import_module("jax.extend.backend").get_backend(platform)
        self.first = self.client.local_devices()[0]
        self._sharding = self._api.SingleDeviceSharding(self.first)
        self._resident: dict[int, object] = {}

    def load(self, module: bytes) -> Any:
        options = self._api.CompileOptions()
        options.env_option_overrides = list(_EXACT_OPTIONS.items())
        return self.client.compile_and_load(module, self._api.DeviceList((self.first,)), options)

    def _buffer(self, value: object) -> object:
        if id(value) in self._resident:
            return self._resident[id(value)]
        array = np.asarray(value, order="C")
        described = _ArrayType(array.shape, array.dtype)
        return self._api.batched_device_put(described, self._sharding, [array], [self.first], enable_x64=True)

    def run(self, executable: Any, arguments: Iterable[object]) -> list[Any]:
        """The results are read-only, and may be views of the arguments."""
        results = executable.execute_sharded([self._buffer(each) for each in arguments])
        return [
            each._single_device_array_to_np_array_did_copy()[0]
            for (each,) in results.disassemble_into_single_device_arrays()
        ]

    def put(self, array: Any) -> Any:
        room = np.empty(array.nbytes + _ALIGNMENT, np.uint8)
        copy = np.ndarray(array.shape, array.dtype, room.data, -room.ctypes.data % _ALIGNMENT)
        copy[...] = array
        if self.client.platform != "cpu":
            copy.flags.writeable = False
            self._resident[id(copy)] = self._buffer(copy)
            weakref.finalize(copy, self._resident.pop, id(copy))
        return copy


@functools.cache
def device() -> Device | None:
    platform = os.environ.get("HASTEN_XLA_PLATFORM") or os.environ.get("PPY_XLA_PLATFORM") or "cpu"
    # Otherwise jaxlib lists its devices on stderr. JAX does the same.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "1")
    try:
        return Device(platform)
    except (ImportError, AttributeError, RuntimeError, TypeError) as problem:
        cause = f"XLA's platform {platform!r} cannot be used: {problem}"
        finder.note_once(f"`xla.jit` functions run as plain Python, because {cause}", cause)
        return None
