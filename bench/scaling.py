"""Times how compiling grows with the size of a project."""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import projects
from bench.measure import Meter
from bench.race import check_output
from bench.report import table, times

SIZES = (1_000, 10_000)
GOAL = 12


@dataclass(frozen=True)
class Point:
    lines: int
    functions: int
    compiled: int  # Leaving functions to CPython would be a cheap way to scale well.
    cpu_seconds: float
    peak_mib: float


def measure(hasten: Sequence[str], lines: int, repeat: int, timeout: int) -> Point:
    """Raises a Failure unless the compiled project prints what CPython does."""
    files = projects.generate(lines)
    with tempfile.TemporaryDirectory(prefix="hasten-scaling-") as name:
        scratch = Path(name)
        meter = Meter(scratch, timeout)
        project, report = scratch / "project", scratch / "report.json"
        project.mkdir()
        for file, source in files.items():
            (project / file).write_text(source)
        builds = []
        for turn in range(repeat):
            variables = {"HASTEN_CACHE_DIR": str(scratch / f"cache{turn}"), "HASTEN_STRICT": "1"}
            builds.append(
                meter.run(
                    [*hasten, "build", "--warm", "--report-opt-json", str(report), "main.py"],
                    project,
                    variables,
                    "no compile",
                )
            )
        run = meter.run([*hasten, "run", "main.py"], project, variables)
        check_output(run.output, meter.run([sys.executable, "main.py"], project, {}).output, "CPython")
        statuses = [function["status"] for function in json.loads(report.read_text())["functions"]]
    return Point(
        lines=sum(source.count("\n") for source in files.values()),
        functions=len(statuses),
        compiled=len(statuses) - statuses.count("python"),
        cpu_seconds=min(build.cpu_seconds for build in builds),
        peak_mib=min(build.peak_kib for build in builds) / 1024,
    )


def markdown(small: Point, large: Point) -> str:
    rows = [["Lines", "Functions compiled", "CPU seconds", "Peak MiB"]]
    rows += [
        [f"{p.lines:,}", f"{p.compiled} of {p.functions}", f"{p.cpu_seconds:.2f}", f"{p.peak_mib:.0f}"]
        for p in (small, large)
    ]
    growth = large.cpu_seconds / small.cpu_seconds
    verdict = f"The larger takes {times(growth)} as long, which {'meets' if growth <= GOAL else 'misses'}"
    return "\n\n".join(
        [
            "## Compiling a generated project with an empty cache",
            table(rows),
            f"{verdict} the goal of at most {GOAL}x. Both print what CPython does.",
        ]
    )


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return markdown(*(measure(hasten, lines, repeat, timeout) for lines in SIZES))
