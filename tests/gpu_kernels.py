"""Runs a GPU kernel's library for the CPU with no launcher in between, and compares it with the emulation."""

import array
import builtins
import copy
import ctypes
import importlib.util
import json
import math
import os
import shutil
import struct
import subprocess
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np

from hasten import native
from hasten._extracted import Compiled
from hasten.vocabulary.modules.grids import launch_on
from hasten.vocabulary.modules.memory import Pointer

SITE_MASK = 2**20 - 1
PTXAS = shutil.which("ptxas", path=os.environ["PATH"] + ":/usr/local/cuda/bin")


def pointer(element, values, *, mutable=True):
    values = list(values)
    made = native.stack_alloc[element](len(values))
    for index, value in enumerate(values):
        native.store(native.offset(made, index), value)
    return Pointer(made.memory, 0, element, mutable=mutable)


def load(path, lines):
    """The function `kernel` of a module with these lines."""
    path.write_text(
        "import math\nimport numpy as np\nfrom hasten import cuda, i32, native\n" + "\n".join(lines) + "\n"
    )
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.kernel


def bits(number):
    return struct.unpack("Q", struct.pack("d", number))[0] if isinstance(number, float) else number % 2**64


def described(value):
    """Its form and its words."""
    if value is None:
        return "none", []
    if isinstance(value, np.generic):
        return f"scalar[{value.dtype}]", [bits(value.item())]
    if isinstance(value, bool | float):
        return type(value).__name__, [bits(value)]
    if isinstance(value, int):
        return "int32" if -(2**31) <= value < 2**31 else "int64" if value < 2**63 else "uint64", [bits(value)]
    if isinstance(value, tuple):
        forms, words = zip(*map(described, value), strict=True)
        return f"tuple[{','.join(forms)}]", [word for each in words for word in each]
    if isinstance(value, Pointer):
        items = np.frombuffer(value.memory, value.code)
        form = f"ptr[{items.dtype}{',offset' * (value.index != 0)}{',const' * (not value.mutable)}]"
        return form, [items.ctypes.data, len(items), *[bits(value.index)] * (value.index != 0)]
    items = np.asarray(value if isinstance(value, np.ndarray) else memoryview(value))
    const = ",const" * (not items.flags.writeable)
    if isinstance(value, np.ndarray):
        strides = [] if items.flags.c_contiguous else [bits(step // items.itemsize) for step in items.strides]
        form = f"array[{items.dtype},{items.ndim}{',strided' * bool(strides)}{const}]"
        return form, [items.ctypes.data, *items.shape, *strides]
    head = {array.array: "buffer", memoryview: "view"}.get(type(value), "bytes")
    return f"{head}[{items.dtype}{const}]", [items.ctypes.data, len(items)]


def compiled(product, kernel, *arguments, **options):
    def form_of_capture(value):
        return described(value)[0] if isinstance(value, Pointer | np.ndarray) else None

    forms = [described(argument)[0] for argument in arguments]
    return Compiled("gpu", product, kernel, forms, form_of_capture, **options)


def run(kernel, grid, block, *arguments, **options):
    """Gives None, or the site of the failure."""
    made = compiled("cpu", kernel, *arguments, **options)
    # The loader would take a file for an earlier one of the same name.
    with tempfile.TemporaryDirectory() as directory:
        (Path(directory) / "kernel.so").write_bytes(made.content)
        entry = ctypes.CDLL(f"{directory}/kernel.so").hasten_grid_run
    entry.restype = ctypes.c_uint64
    entry.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint64]
    words = [word for argument in (*arguments, *made.captured()) for word in described(argument)[1]]
    sizes = [size for given in (grid, block) for size in (*np.atleast_1d(given).tolist(), 1, 1)[:3]]
    status = entry(
        array.array("Q", words).tobytes(), array.array("I", sizes).tobytes(), 0, math.prod(sizes[:3])
    )
    if status == 0:
        return None
    if ~status & SITE_MASK == SITE_MASK:
        return {"error": "RuntimeError", "line": None}
    return json.loads(made.facts)["sites"][~status & SITE_MASK] | {"thread": (~status % 2**64) >> 20}


def duplicate(value):
    if isinstance(value, Pointer):
        return Pointer(bytearray(value.memory), value.index, value.element, mutable=value.mutable)
    if isinstance(value, memoryview):
        return memoryview(copy.copy(value.obj))
    if isinstance(value, np.ndarray) and not value.flags.writeable:
        return value
    return tuple(map(duplicate, value)) if isinstance(value, tuple) else copy.copy(value)


def contents(value):
    """A NaN equals a NaN, and the two zeros differ."""
    if isinstance(value, tuple):
        return list(map(contents, value))
    if isinstance(value, Pointer):
        value = memoryview(value.memory).cast(value.code)
    return repr(value.tolist() if hasattr(value, "tolist") else value)


def emulate(kernel, grid, block, arguments, warp):
    """Gives None, or the error and its innermost line outside the vocabulary."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        try:
            launch_on(warp, kernel, grid, block, arguments)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            lines = [frame.lineno for frame in frames if "vocabulary" not in frame.filename]
            return error, lines[-1] if lines else None
    return None


def assert_as_emulated(kernel, grid, block, *arguments, warp=32, **options):
    """The arguments are changed, once. Gives the site of the failure, if both fail."""
    expected = duplicate(arguments)
    raised = emulate(kernel, grid, block, expected, warp)
    site = run(kernel, grid, block, *arguments, warp=str(warp), **options)
    if raised is not None and site is not None:
        assert getattr(builtins, site["error"]) is type(raised[0])
        assert site["line"] in (raised[1], None)
    else:
        assert (site, raised) == (None, None)
        assert contents(arguments) == contents(expected)
    return site


def assemble(ptx, architecture="sm_75"):
    """Gives what ptxas says of the resources."""
    with tempfile.TemporaryDirectory() as directory:
        (Path(directory) / "kernel.ptx").write_bytes(ptx)
        command = [PTXAS, "-v", f"-arch={architecture}", "kernel.ptx", "-o", "kernel.cubin"]
        done = subprocess.run(
            command, cwd=directory, capture_output=True, text=True, timeout=120, check=False
        )
    assert done.returncode == 0, done.stderr
    return done.stderr


def check(kernel, grid, block, *arguments, **options):
    """Also has ptxas assemble it, where there is one."""
    if PTXAS and options.get("warp", 32) == 32:
        assemble(compiled("ptx", kernel, *arguments, arch="sm_75").content)
    return assert_as_emulated(kernel, grid, block, *arguments, **options)
