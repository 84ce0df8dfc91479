"""Writes the results as Markdown."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from bench.contenders import CPYTHON, HASTEN_NAME, PEERS, TWIN
from bench.race import LONG_RUN_SECONDS, Result
from bench.workload import NUMERIC

Row = dict[str, Result]  # By contender.
Figure = Callable[[Result], float | None]

RIVALS = [PEERS[peer].name for peer in ("pypy", "mypyc", "cython")]
MEMORY_ALLOWANCE_MIB = 10e6 / 2**20


@dataclass
class Results:
    machine: str
    repeat: int
    versions: dict[str, str | None]  # None for a contender that is not installed.
    notes: dict[str, str]
    sizes: dict[str, int]
    workloads: dict[str, Row]
    start: Row
    jobs: int = 1


def load(file: Path) -> Results:
    """Reads what --json wrote, or raises a ValueError or an OSError."""

    def read_row(row: dict[str, dict[str, Any]]) -> Row:
        return {name: Result(**result) for name, result in row.items()}

    try:
        saved = json.loads(file.read_bytes())
        rows = {name: read_row(row) for name, row in saved["workloads"].items()}
        results = Results(**saved | {"workloads": rows, "start": read_row(saved["start"])})
        names = results.versions.keys()
        figures = [result.cpu_seconds for row in rows.values() for result in row.values()]
        if (
            TWIN.name in names
            and rows
            and rows.keys() == results.sizes.keys()
            and all(row.keys() == names for row in rows.values())
            and all(figure is None or 0 <= figure < math.inf for figure in figures)
        ):
            return results
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise ValueError(f"{file} was not written by --json")


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the heading. All columns but the first are aligned right."""
    first, *widths = (max(3, *map(len, column)) for column in zip(*rows, strict=True))
    cells = [[row[0].ljust(first), *map(str.rjust, row[1:], widths)] for row in rows]
    cells.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def ratio(row: Row, name: str, figure: Figure, baseline: str = TWIN.name) -> float | None:
    value, base = figure(row[name]), figure(row[baseline])
    return value / base if value and base else None


def times(value: float) -> str:
    return f"{value:.2f}x" if value < 10 else f"{value:.1f}x"


def mean_cell(ratios: Iterable[float | None]) -> str:
    """A mean that leaves out failures says so, since it cannot be compared with the others."""
    every = list(ratios)
    known = [value for value in every if value is not None]
    if not known:
        return "-"
    return times(geometric_mean(known)) + (f" ({len(known)} of {len(every)})" if known != every else "")


def figure_table(rows: dict[str, Row], names: Sequence[str], figure: Figure, digits: int) -> str:
    def cell(row: Row, name: str) -> str:
        value, relative = figure(row[name]), ratio(row, name, figure)
        if value is None:
            return row[name].failure or "-"
        return f"{value:.{digits}f}" + (f" ({times(relative)})" if relative and name != TWIN.name else "")

    def means(label: str, workloads: Iterable[str]) -> list[str]:
        return [label, *(mean_cell(ratio(rows[each], name, figure) for each in workloads) for name in names)]

    lines = [["Workload", *names]]
    lines += [[workload, *(cell(row, name) for name in names)] for workload, row in rows.items()]
    lines.append(means(f"Geometric mean, all {len(rows)}", rows))
    numeric = [workload for workload in rows if workload in NUMERIC]
    if 0 < len(numeric) < len(rows):
        lines.append(means(f"Geometric mean, {len(numeric)} numeric", numeric))
    return table(lines)


def goal_table(rows: dict[str, Row]) -> str:
    """A comparison that lacks either figure is shown as a dash, and is not counted as met."""

    def against(row: Row, rival: str) -> tuple[bool, str]:
        lead = ratio(row, rival, lambda result: result.cpu_seconds, HASTEN_NAME) if rival in row else None
        if lead is None:
            return False, "-"
        return lead > 1, f"{'yes' if lead > 1 else 'NO'} ({times(lead)})"

    def memory(row: Row) -> tuple[bool, str]:
        ours, theirs = row[HASTEN_NAME].peak_mib, row.get(CPYTHON.name, Result()).peak_mib
        if ours is None or theirs is None:
            return False, "-"
        fits = ours - theirs <= MEMORY_ALLOWANCE_MIB
        return fits, f"{'yes' if fits else 'NO'} ({ours - theirs:+.1f} MiB)"

    verdicts = {name: [*(against(row, rival) for rival in RIVALS), memory(row)] for name, row in rows.items()}
    lines = [["Workload", *(f"Beats {rival}" for rival in RIVALS), "Memory within CPython's + 10 MB"]]
    lines += [[name, *(cell for _, cell in row)] for name, row in verdicts.items()]
    columns = zip(*verdicts.values(), strict=True)
    lines.append(["Met", *(f"{sum(met for met, _ in column)} of {len(rows)}" for column in columns)])
    return table(lines)


def start_table(row: Row) -> str:
    lines = [["Runner", "CPU ms", "Against CPython"]]
    for name, result in row.items():
        relative = ratio(row, name, lambda each: each.cpu_seconds, CPYTHON.name)
        cost = result.failure or f"{1000 * (result.cpu_seconds or 0):.1f}"
        lines.append([name, cost, times(relative) if relative else "-"])
    return table(lines)


def markdown(results: Results, compilers: Sequence[str]) -> str:
    names, rows = list(results.versions), results.workloads
    about = [f"- Machine: {results.machine}"]
    if results.jobs > 1:
        about.append(f"- {results.jobs} workloads ran at a time")
    for name, version in results.versions.items():
        about.append(f"- {name}: {version or 'not installed'}. {results.notes[name]}".rstrip())
    about.append("- Sizes: " + ", ".join(f"{name}={size}" for name, size in results.sizes.items()))
    failures = [
        f"- {name} on {workload}, {result.failure}: {result.detail}"
        for workload, row in (rows | {"a trivial program": results.start}).items()
        for name, result in row.items()
        if result.failure and results.versions.get(name)
    ]
    goals = [
        "## Hasten against its goals",
        "In brackets, the peer's time as a multiple of Hasten's, and Hasten's peak memory less CPython's.",
        goal_table(rows),
    ]
    sections = [
        "## Running: CPU seconds, and the ratio to C++",
        f"User and system time of the whole process, already compiled. Best of {results.repeat}, "
        f"but a run of over {LONG_RUN_SECONDS:g} s is made once.",
        figure_table(rows, names, lambda result: result.cpu_seconds, 3),
        "## Compiling with an empty cache: CPU seconds",
        figure_table(rows, compilers, lambda result: result.compile_seconds, 2),
        "## Peak memory: MiB",
        figure_table(rows, names, lambda result: result.peak_mib, 1),
        *(goals if {CPYTHON.name, *RIVALS} & set(names) else []),
        "## Warm start of a trivial program",
        start_table(results.start),
        *(["## Failures", "\n".join(failures)] if failures else []),
        "## Conditions",
        "\n".join(about),
    ]
    return "\n\n".join(sections)
