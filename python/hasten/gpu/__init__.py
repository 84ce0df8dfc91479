"""Launches compiled kernels for `cuda`, `hip` and `tile`. Their emulation is the last resort."""

from hasten.gpu._devices import CudaError, Device, devices, new_memory
from hasten.gpu._launching import launch, ran_on

__all__ = ["CudaError", "Device", "devices", "launch", "new_memory", "ran_on"]
