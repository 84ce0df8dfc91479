"""Times rebuilding a project of many modules, with no change and after an edit to one function."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import projects
from bench.measure import Meter, Run
from bench.race import check_output
from bench.report import table

MODULES = 50
GOAL = 1 / 5


@dataclass(frozen=True)
class Step:
    name: str
    run: Run
    units_compiled: int
    loaded_llvm: bool


def edit_one_function(files: dict[str, str]) -> dict[str, str]:
    """Changes what a function halfway through the project computes, and moves the lines below it."""
    old = "        low += 1\n"
    names = [name for name, source in files.items() if old in source]
    name = names[len(names) // 2]
    return files | {name: files[name].replace(old, "        low += 2\n        low ^= high\n", 1)}


class Workshop:
    """A project with a cache that starts empty."""

    def __init__(self, hasten: Sequence[str], meter: Meter, directory: Path) -> None:
        self._hasten = hasten
        self._meter = meter
        self._directory = directory
        self._project = directory / "project"
        self._variables = {"HASTEN_CACHE_DIR": str(directory / "cache")}
        self._project.mkdir(parents=True)

    def _units(self) -> int:
        return sum(1 for _ in self._directory.glob("cache/*/*.unit"))

    def build(self, name: str, files: dict[str, str]) -> Step:
        """Raises a Failure unless the result prints what CPython does."""
        for file, source in files.items():
            (self._project / file).write_text(source)
        before = self._units()
        # The dynamic linker lists there each library that it loads.
        log = {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(self._directory / name)}
        command = [*self._hasten, "build", "--warm", "main.py"]
        run = self._meter.run(command, self._project, self._variables | log, "no compile")
        loaded = any(b"/_compiler." in file.read_bytes() for file in self._directory.glob(f"{name}.*"))
        step = Step(name, run, self._units() - before, loaded)
        check_output(
            self._meter.run([*self._hasten, "run", "main.py"], self._project, self._variables).output,
            self._meter.run([sys.executable, "-B", "main.py"], self._project, {}).output,
            "CPython",
        )
        return step


def measure(hasten: Sequence[str], lines: int, repeat: int, timeout: int) -> list[Step]:
    files = projects.generate(lines)
    versions = {"Empty cache": files, "No change": files, "One function edited": edit_one_function(files)}
    with tempfile.TemporaryDirectory(prefix="hasten-incremental-") as scratch:
        meter = Meter(Path(scratch), timeout)
        workshops = [Workshop(hasten, meter, Path(scratch, str(turn))) for turn in range(repeat)]
        turns = [[workshop.build(*version) for version in versions.items()] for workshop in workshops]
    return [min(steps, key=lambda step: step.run.wall_seconds) for steps in zip(*turns, strict=True)]


def markdown(steps: Sequence[Step]) -> str:
    full, unchanged, edited = steps
    rows = [["Build", "Seconds", "CPU seconds", "Units compiled", "Loads LLVM"]]
    rows += [
        [
            step.name,
            f"{step.run.wall_seconds:.2f}",
            f"{step.run.cpu_seconds:.2f}",
            str(step.units_compiled),
            "yes" if step.loaded_llvm else "no",
        ]
        for step in steps
    ]
    share = edited.run.wall_seconds / full.run.wall_seconds
    verdict = "meets" if share < GOAL and not unchanged.loaded_llvm else "misses"
    return "\n\n".join(
        [
            "## Rebuilding a generated project",
            table(rows),
            f"The edit takes {share:.0%} of the full time. That {verdict} the goal of under {GOAL:.0%}, "
            "with no LLVM when nothing has changed. Each build prints what CPython does.",
        ]
    )


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return markdown(measure(hasten, MODULES * projects.MODULE_LINES, repeat, timeout))
