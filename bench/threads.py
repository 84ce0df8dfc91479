"""Times two calls of a numeric function in two threads, against the same calls one after the other."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Failure, Meter
from bench.report import table, times

GOAL = 1.9
PROGRAM = Path(__file__).with_name("programs") / "two_threads.py"


def measure(hasten: Sequence[str], scale: float, repeat: int, timeout: int) -> dict[str, tuple[float, float]]:
    """For each function, the best seconds in one thread and in two."""
    with tempfile.TemporaryDirectory(prefix="hasten-threads-") as name:
        scratch = Path(name)
        command = [*hasten, "run", str(PROGRAM), str(scale), str(repeat)]
        run = Meter(scratch, timeout).run(command, scratch, {"HASTEN_CACHE_DIR": str(scratch / "cache")})
    rows = [line.split() for line in run.output.decode().splitlines()]
    if not rows or any(len(row) != 3 for row in rows):
        raise Failure("wrong output", f"{PROGRAM.name} did not print its times")
    return {function: (float(one), float(two)) for function, one, two in rows}


def markdown(seconds: dict[str, tuple[float, float]], goal: float = GOAL) -> str:
    rows = [["Function", "One thread, seconds", "Two threads, seconds", "Speedup", f"Reaches {goal}x"]]
    rows += [
        [function, f"{one:.2f}", f"{two:.2f}", times(one / two), "yes" if one / two >= goal else "no"]
        for function, (one, two) in seconds.items()
    ]
    setting = (
        f"Elapsed time on {len(os.sched_getaffinity(0))} processors, under Python {sys.version.split()[0]}."
    )
    return "\n\n".join(["## The same work in one thread and in two", table(rows), setting])


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return markdown(measure(hasten, 1, repeat, timeout))
