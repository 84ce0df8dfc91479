"""compare.py PROGRAM LIBRARY KIND [--unsafe]

Runs the program's `main` on the emulation. Each launch is repeated through the library, which is the emitted
source compiled against the shim, and has to leave the same bytes or name the same exception and line.
"""

import ctypes
import runpy
import struct
import sys
import traceback
from pathlib import Path

from hasten import cuda, hip, tile
from hasten.vocabulary.modules.memory import Pointer

program, library, kind = Path(sys.argv[1]), ctypes.CDLL(sys.argv[2]), sys.argv[3]
is_unsafe = "--unsafe" in sys.argv
ERROR_ASSERT = 710


class Dim3(ctypes.Structure):
    _fields_ = [(axis, ctypes.c_uint) for axis in "xyz"]


def sizes(given):
    return Dim3(*(*(given if isinstance(given, tuple) else (given,)), 1, 1)[:3])


def bytes_of(value):
    return memoryview(value.memory if isinstance(value, Pointer) else value).cast("B")


def words_of(value, copy):
    if copy is None:
        return [{bool: ctypes.c_bool, int: ctypes.c_int64, float: ctypes.c_double}[type(value)](value)]
    if not isinstance(value, Pointer):
        return [copy, ctypes.c_int64(len(value))]
    return [copy] if is_unsafe else [copy, ctypes.c_int64(len(copy) // struct.calcsize(value.code))]


def run_source(kernel, extents, arguments, before, runs_backwards):
    ctypes.c_bool.in_dll(library, "shim_runs_backwards").value = runs_backwards
    copies = {key: (ctypes.c_char * len(content)).from_buffer_copy(content) for key, content in before.items()}
    words = [word for value in arguments for word in words_of(value, copies.get(id(value)))]
    failure = ctypes.c_char_p()
    error = library[f"launch_{kernel.__name__}"](*extents, *words, *([] if is_unsafe else [ctypes.byref(failure)]))
    assert error == (ERROR_ASSERT if failure.value else 0)
    return failure.value.decode() if failure.value else {key: bytes(copy) for key, copy in copies.items()}


def compared(emulate, kernel, given_extents, extents, arguments):
    memories = {id(value): value for value in arguments if not isinstance(value, int | float)}
    before = {key: bytes(bytes_of(value)) for key, value in memories.items()}
    found = [run_source(kernel, extents, arguments, before, backwards) for backwards in (False, True)]
    print("compared", kernel.__name__)
    try:
        emulate(kernel, *given_extents, *arguments)
    except Exception as error:
        line = [each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename) == program][-1].lineno
        expected = f"{program.name}:{line}: {type(error).__name__}"
        if not all(isinstance(each, str) and each.startswith(expected) for each in found):
            sys.exit(f"{kernel.__name__}{arguments}: {found} is not {expected}")
        raise
    for outcome in found:
        if isinstance(outcome, str):
            sys.exit(f"{kernel.__name__}{arguments}: {outcome}")
        for key, value in memories.items():
            if outcome[key] != bytes(bytes_of(value)):
                code = value.code if isinstance(value, Pointer) else memoryview(value).format
                pairs = enumerate(zip(memoryview(outcome[key]).cast(code), bytes_of(value).cast(code)))
                sys.exit(f"{kernel.__name__}{arguments}: {[each for each in pairs if len(set(map(repr, each[1]))) > 1][:5]}")


emulate_threads, emulate_tiles = (cuda if kind == "cuda" else hip).launch, tile.launch
cuda.warp_size = hip.warp_size = (cuda if kind == "cuda" else hip).warp_size
cuda.launch = hip.launch = lambda kernel, grid, block, *arguments: compared(
    emulate_threads, kernel, (grid, block), (sizes(grid), sizes(block)), arguments
)
tile.launch = lambda kernel, programs, *arguments: compared(
    emulate_tiles, kernel, (programs,), (ctypes.c_uint(programs),), arguments
)
sys.path.insert(0, str(program.parent))
runpy.run_path(str(program), run_name="__main__")
