"""Times `hasten check` and mypy, each with no cache, on a typed project of 10,000 lines."""

import importlib.util
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench import projects
from bench.measure import Failure, Meter, Run
from bench.report import table

LINES = 10_000
GOAL = 3


def measure(hasten: Sequence[str], lines: int, repeat: int, timeout: int) -> dict[str, Run]:
    """Raises a Failure unless both find the project free of errors."""
    if importlib.util.find_spec("mypy") is None:
        raise Failure("not installed", "this study needs mypy")
    commands = {
        "hasten check": [*hasten, "check", "."],
        "mypy": [sys.executable, "-m", "mypy", "--cache-dir", os.devnull, "."],
    }
    with tempfile.TemporaryDirectory(prefix="hasten-checking-") as scratch:
        meter = Meter(Path(scratch), timeout)
        project = Path(scratch, "project")
        project.mkdir()
        for file, source in projects.generate(lines).items():
            (project / file).write_text(source)
        turns = [[meter.run(command, project, {}) for command in commands.values()] for _ in range(repeat)]
    best = (min(runs, key=lambda run: run.cpu_seconds) for runs in zip(*turns, strict=True))
    return dict(zip(commands, best, strict=True))


def markdown(runs: dict[str, Run]) -> str:
    rows = [["Checker", "CPU seconds", "Peak MiB"]]
    rows += [[name, f"{run.cpu_seconds:.2f}", f"{run.peak_kib / 1024:.0f}"] for name, run in runs.items()]
    ratio = runs["mypy"].cpu_seconds / runs["hasten check"].cpu_seconds
    verdict = "meets" if ratio >= GOAL else "misses"
    return "\n\n".join(
        [
            "## Checking a generated project",
            table(rows),
            f"Hasten is {ratio:.1f} times as fast as mypy, start-up included. "
            f"That {verdict} the goal of {GOAL}.",
        ]
    )


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return markdown(measure(hasten, LINES, repeat, timeout))
