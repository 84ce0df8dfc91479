"""Times compiling a real-time experiment of 200 lines for each device."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Meter
from bench.report import table

TARGETS = ("rv32g", "rv32ima", "cortexa9", "host")
GOAL_SECONDS = 0.5
EXAMPLES = Path(__file__).parents[1] / "examples" / "kernels"
PROGRAM = Path(__file__).with_name("programs") / "kernel_compile.py"


def measure(hasten: Sequence[str], target: str, repeat: int, timeout: int) -> list[float]:
    """The best CPU and elapsed seconds with an empty cache, and elapsed seconds from the cache."""
    runs = []
    with tempfile.TemporaryDirectory(prefix="hasten-kernels-") as scratch:
        meter = Meter(Path(scratch), timeout)
        for turn in range(repeat):
            variables = {"HASTEN_CACHE_DIR": str(Path(scratch, f"cache{turn}"))}
            command = [*hasten, "run", "--backend", "python", str(PROGRAM), "--", str(EXAMPLES), target]
            runs.append([float(word) for word in meter.run(command, Path(scratch), variables).output.split()])
    return [min(column) for column in zip(*runs, strict=True)]


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    times = {target: measure(hasten, target, repeat, timeout) for target in TARGETS}
    rows = [["Target", "CPU seconds", "Elapsed", "From the cache"]]
    rows += [[target, *(f"{each:.3f}" for each in seconds)] for target, seconds in times.items()]
    verdict = "meets" if max(max(seconds) for seconds in times.values()) < GOAL_SECONDS else "misses"
    return "\n\n".join(
        ["## Compiling a kernel", table(rows), f"That {verdict} the goal of {GOAL_SECONDS} s."]
    )
