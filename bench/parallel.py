"""Times parallel loops on one thread and on two."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench import threads
from bench.measure import Failure, Meter

GOAL = 1.8
PROGRAM = Path(__file__).with_name("programs") / "parallel_loops.py"


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    with tempfile.TemporaryDirectory(prefix="hasten-parallel-") as name:
        scratch = Path(name)
        meter = Meter(scratch, timeout)

        def rows_with(count: int) -> list[list[str]]:
            variables = {"HASTEN_CACHE_DIR": str(scratch / "cache"), "HASTEN_THREADS": str(count)}
            run = meter.run([*hasten, "run", str(PROGRAM), str(repeat)], scratch, variables)
            return [line.split() for line in run.output.decode().splitlines()]

        pairs = list(zip(rows_with(1), rows_with(2), strict=True))
    if any(one[2] != two[2] for one, two in pairs):
        raise Failure("wrong output", "a loop gave another result on two threads")
    return threads.markdown({one[0]: (float(one[1]), float(two[1])) for one, two in pairs}, GOAL)
