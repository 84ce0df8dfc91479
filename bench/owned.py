"""Times a compiled library on the lists, instances and buffers of a caller that is not compiled."""

import json
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Failure, Meter
from bench.report import table, times

PROGRAMS = Path(__file__).with_name("programs")


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    with tempfile.TemporaryDirectory(prefix="hasten-owned-") as name:
        scratch = Path(name)
        meter = Meter(scratch, timeout)
        variables = {"HASTEN_CACHE_DIR": str(scratch / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
        build = [*hasten, "build", "--python-extension", str(PROGRAMS / "owned_kernels.py"), "-o", "built"]
        meter.run(build, scratch, variables, "no compile")
        caller = [sys.executable, str(PROGRAMS / "owned_caller.py")]
        runs = [
            json.loads(meter.run([*caller, str(directory)], scratch, variables).output)
            for _ in range(repeat)
            for directory in (PROGRAMS, scratch / "built")
        ]
    if any(results != runs[0][1] for _, results in runs):
        raise Failure("wrong output", "the compiled library left other values than CPython")

    rows = [["Nanoseconds for each item", "CPython", "Hasten", "Speedup"]]
    for label in runs[0][0]:
        plain, compiled = (min(timed[label] for timed, _ in runs[first::2]) for first in (0, 1))
        rows.append([label, f"{plain:.1f}", f"{compiled:.1f}", times(plain / compiled)])
    return "\n\n".join(["## Data that Python owns", table(rows)])
