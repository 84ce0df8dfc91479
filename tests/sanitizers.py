"""How the harness runs a tree that is built with HASTEN_SANITIZE. `./dev sanitize` names the library."""

import os

LIBRARY = os.getenv("HASTEN_TEST_ASAN_LIBRARY")


def environment(base=None):
    """Reports go to files in `base`, if given, so that one is seen whatever a test makes of the status."""
    if not LIBRARY:
        return {}
    log = f"log_path={base / 'sanitizer' if base else 'stderr'}"
    options = [
        log,
        # CPython frees little at exit. test_differential_leaks.py counts instead.
        "detect_leaks=0",
        "allocator_may_return_null=1",
        "quarantine_size_mb=64",
        "malloc_context_size=8",
        # Its stack would hide the real one from the runtime's measure of recursion.
        "detect_stack_use_after_return=0",
        # One process may load the runtime many times.
        "detect_odr_violation=0",
    ]
    return {
        "LD_PRELOAD": LIBRARY,
        "PYTHONMALLOC": "malloc",
        "ASAN_OPTIONS": ":".join(options),
        "UBSAN_OPTIONS": f"{log}:print_stacktrace=1",
    }


def take_reports(base):
    reports = []
    for file in base.glob("sanitizer.*"):
        # A refused allocation is only a MemoryError.
        lines = [line for line in file.read_text().splitlines() if "failed to allocate 0x" not in line]
        reports += lines
        file.unlink()
    return "\n".join(reports)
