"""A program of the `tile` form is a block of threads, which all run its scalar code with the same values.

The emulation does one thing after another. So barriers stand on both sides of each write, and
src/backend/gpu/programs.cpp removes those that order nothing.
"""

from typing import Any

from ..dialect.primitives import ask, call_firmware, refuse
from ..primitives import composed_form, confine, is_a, pack

# That of src/backend/gpu/programs.h.
PROGRAM_THREADS = 128
DONE_ONCE = "store atomic_load atomic_store exchange fetch_add fetch_and fetch_or fetch_xor compare_exchange"


def is_tiled() -> bool:
    return ask("tiled") == "1"


def require_threads() -> None:
    if is_tiled():
        refuse("what `cuda` and `hip` know of threads does not work in a kernel of tiles")


def on_each_thread(name: str, details: Any, signature: str, words: Any) -> Any:
    return call_firmware(composed_form(name, details), signature, words)


def thread_of_program() -> int:
    return confine(on_each_thread("thread_id", pack("x"), ":I", pack()), 0, PROGRAM_THREADS - 1)


def sync_program() -> None:
    call_firmware("sync_threads", ":n", pack())


def scratch_dtype(like: Any) -> str:
    return "float64" if is_a(like, "float") else "int64"


def scratch_address(like: Any) -> Any:
    """Shared memory with a place for each thread, for floats or for ints."""
    return on_each_thread("scratch", pack(scratch_dtype(like)), "I:I", pack(PROGRAM_THREADS))


def post_to_scratch(place: int, number: Any) -> None:
    signature = "IIf:n" if is_a(number, "float") else "III:n"
    on_each_thread(
        "store", pack(scratch_dtype(number)), signature, pack(scratch_address(number), place, number)
    )


def read_from_scratch(place: int, like: Any) -> Any:
    signature = "II:f" if is_a(like, "float") else "II:I"
    return on_each_thread("load", pack(scratch_dtype(like)), signature, pack(scratch_address(like), place))


def once_for_program(name: str, details: Any, signature: str, words: Any) -> Any:
    """The first thread does a scalar's store or atomic, and tells the others what it gave."""
    gives_nothing = signature == "IIf:n" or signature == "IIb:n" or signature == "III:n"
    sync_program()
    if thread_of_program() == 0:
        found = on_each_thread(name, details, signature, words)
        if not gives_nothing:
            post_to_scratch(0, found)
    sync_program()
    return None if gives_nothing else read_from_scratch(0, 0.0 if signature == "IIf:f" else 0)
