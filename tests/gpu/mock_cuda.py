"""For a program under test: controls the mock that HASTEN_LIBCUDA names, and makes tensors in it."""

import ctypes
import os
import tempfile
from ctypes import byref, c_size_t, c_uint64, c_void_p

import numpy as np

from hasten.gpu import _kernels

library = ctypes.CDLL(os.environ["HASTEN_LIBCUDA"])
library.mockNumber.restype = ctypes.POINTER(ctypes.c_long)


class CompiledTwice(_kernels.Compiled):
    """Gives the mock the CPU's build of each PTX."""

    def __init__(self, dialect, product, *rest, **options):
        super().__init__(dialect, product, *rest, **options)
        if product == "ptx":
            with tempfile.NamedTemporaryFile(suffix=".so", delete=False) as file:
                file.write(CompiledTwice(dialect, "cpu", *rest, **options).content)
            library.mockSupply(self.content, os.fsencode(file.name))


_kernels.Compiled = CompiledTwice


def get(name):
    return library.mockNumber(name.encode())[0]


def put(name, value):
    """Gives the old value."""
    old, library.mockNumber(name.encode())[0] = get(name), value
    return old


def traffic():
    """The bytes that went up and down since the last call."""
    assert library.mockDepth() == 0
    return put("uploaded", 0), put("downloaded", 0)


class Memory:
    """A copy of an array on a device. With a stream, the content arrives only once that is waited for."""

    def __init__(self, array, device=0, stream=None):
        self.array, self.device, self.stream = array, device, stream
        context, address = c_void_p(), c_uint64()
        library.cuInit(0)
        library.cuDevicePrimaryCtxRetain(byref(context), device)
        library.cuCtxPushCurrent_v2(context)
        assert library.cuMemAlloc_v2(byref(address), c_size_t(array.nbytes)) == 0
        library.mockWrite(c_void_p(stream), address, array.tobytes(), c_size_t(array.nbytes))
        library.cuStreamSynchronize(None)
        library.cuCtxPopCurrent_v2(byref(context))
        self.address = address.value

    def read(self):
        found = np.empty_like(self.array)
        library.mockPeek(c_void_p(found.ctypes.data), c_uint64(self.address), c_size_t(found.nbytes))
        return found

    def address_of(self, view):
        return self.address + view.ctypes.data - self.array.ctypes.data


class ByInterface:
    """A view of the memory, which only the CUDA array interface describes."""

    def __init__(self, memory, select=lambda array: array, read_only=False, **entries):
        view = select(memory.array)
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": view.shape,
            "typestr": view.dtype.str,
            "strides": None if view.flags.c_contiguous else view.strides,
            "data": (memory.address_of(view) if view.size else 0, read_only),
            "stream": memory.stream,
        } | entries


class ByDlpack:
    """The same by DLPack. NumPy makes the capsule, whose address and device are then changed."""

    def __init__(self, memory, select=lambda array: array, read_only=False):
        self.memory, self.view = memory, select(memory.array).view()
        self.view.flags.writeable = not read_only

    def __dlpack_device__(self):
        return 2, self.memory.device

    def __dlpack__(self, *, stream, max_version):
        assert stream == 1
        capsule = self.view.__dlpack__(max_version=max_version)
        pointer_of = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned") + 32
        c_uint64.from_address(tensor).value = self.memory.address_of(self.view)
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule
