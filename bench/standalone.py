"""Times each workload as a standalone executable beside `hasten run`, and hello-world beside C's."""

import statistics
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import workload
from bench.measure import Failure, Meter
from bench.race import check_output
from bench.report import table, times

MOST_BYTES = 200_000
START_GOAL = 2
STARTS_IN_A_REPEAT = 100
HELLO = {"hello.py": 'print("hello")\n', "hello.c": '#include <stdio.h>\nint main(void) { puts("hello"); }\n'}


@dataclass(frozen=True)
class Hello:
    bytes: int
    cpu_seconds: float


class Study:
    def __init__(self, hasten: Sequence[str], scratch: Path, timeout: int) -> None:
        self._hasten = hasten
        self._scratch = scratch
        self._meter = Meter(scratch, timeout)
        self._variables = {"HASTEN_CACHE_DIR": str(scratch / "cache"), "PYTHONHASHSEED": "0"}

    def time_workload(self, each: workload.Workload, repeat: int) -> tuple[float, float]:
        """The best CPU seconds under `run` and standalone. Both use all of this processor's features."""
        source = f"{each.name}.py"
        (self._scratch / source).write_bytes((workload.DIRECTORY / source).read_bytes())
        self._compile(*self._hasten, "build", "--warm", source)
        self._compile(*self._hasten, "build", "--standalone", "--host-cpu", source, "-o", "out")
        size = str(each.size)
        hosted, alone = self._take_turns(
            [*self._hasten, "run", source, "--", size], [f"out/{each.name}", size], "`run`", repeat
        )
        return min(hosted), min(alone)

    def time_hello(self, starts: int) -> tuple[Hello, Hello]:
        """C's and Hasten's, with the median time."""
        for name, text in HELLO.items():
            (self._scratch / name).write_text(text)
        self._compile("gcc", "-O2", "hello.c", "-o", "hello")
        self._compile(*self._hasten, "build", "--standalone", "hello.py", "-o", "out")
        files = self._scratch / "hello", self._scratch / "out" / "hello"
        seconds = self._take_turns([str(files[0])], [str(files[1])], "C", starts)
        in_c, ours = (
            Hello(file.stat().st_size, statistics.median(each))
            for file, each in zip(files, seconds, strict=True)
        )
        return in_c, ours

    def _compile(self, *command: str) -> None:
        self._meter.run(command, self._scratch, self._variables, "no compile")

    def _take_turns(
        self, oracle: Sequence[str], other: Sequence[str], oracle_name: str, rounds: int
    ) -> tuple[list[float], list[float]]:
        seconds: tuple[list[float], list[float]] = [], []
        for _ in range(rounds):
            first, second = (
                self._meter.run(each, self._scratch, self._variables) for each in (oracle, other)
            )
            check_output(second.output, first.output, oracle_name)
            seconds[0].append(first.cpu_seconds)
            seconds[1].append(second.cpu_seconds)
        return seconds


def workload_table(rows: dict[str, tuple[float, float] | Failure]) -> str:
    cells = [["Workload", "`run`, seconds", "Standalone, seconds", "Against `run`"]]
    ratios = []
    for name, row in rows.items():
        if isinstance(row, Failure):
            cells.append([name, "-", row.kind, "-"])
        else:
            ratios.append(row[1] / row[0])
            cells.append([name, f"{row[0]:.3f}", f"{row[1]:.3f}", times(ratios[-1])])
    if ratios:
        cells.append([f"Geometric mean of {len(ratios)}", "", "", times(statistics.geometric_mean(ratios))])
    causes = [f"{name}: {row.detail}" for name, row in rows.items() if isinstance(row, Failure)]
    return "\n\n".join([table(cells), *causes])


def hello_table(in_c: Hello, ours: Hello) -> str:
    ratio = ours.cpu_seconds / in_c.cpu_seconds
    rows = [["Hello-world", "Bytes", "CPU microseconds"]]
    rows += [
        [name, f"{each.bytes:,}", f"{each.cpu_seconds * 1e6:.0f}"]
        for name, each in {"C": in_c, "Standalone": ours}.items()
    ]
    verdict = "meets" if ours.bytes < MOST_BYTES and ratio <= START_GOAL else "misses"
    return (
        f"{table(rows)}\n\nIt takes {times(ratio)} as long as C's, and {verdict} the goals of at most "
        f"{START_GOAL}x and under {MOST_BYTES:,} bytes."
    )


def measure(hasten: Sequence[str], workloads: Sequence[workload.Workload], repeat: int, timeout: int) -> str:
    rows: dict[str, tuple[float, float] | Failure] = {}
    with tempfile.TemporaryDirectory(prefix="hasten-standalone-") as name:
        study = Study(hasten, Path(name), timeout)
        hello = study.time_hello(STARTS_IN_A_REPEAT * repeat)
        for each in workloads:
            try:
                rows[each.name] = study.time_workload(each, repeat)
            except Failure as failure:
                rows[each.name] = failure
    return "\n\n".join(["## Without CPython", workload_table(rows), hello_table(*hello)])


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return measure(hasten, workload.select([]), repeat, timeout)
