"""Times every contender on one program, and checks what each prints."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from bench.contenders import CPYTHON, TWIN, Contender
from bench.measure import Failure, Meter

# Noise matters little to a run this long, and repeating those would take hours.
LONG_RUN_SECONDS = 3.0
LONG_COMPILE_SECONDS = 3.0


@dataclass
class Result:
    """The best of each figure. A failure, on any repeat, leaves no running time or memory."""

    cpu_seconds: float | None = None
    peak_mib: float | None = None
    compile_seconds: float | None = None
    failure: str | None = None
    detail: str | None = None

    def fail(self, failure: Failure) -> None:
        self.cpu_seconds = self.peak_mib = None
        self.failure, self.detail = failure.kind, failure.detail


def best(old: float | None, new: float) -> float:
    return new if old is None else min(old, new)


def check_output(output: bytes, expected: bytes, oracle: str) -> None:
    pairs = zip_longest(output.splitlines(keepends=True), expected.splitlines(keepends=True), fillvalue=b"")
    for number, pair in enumerate(pairs, 1):
        if pair[0] != pair[1]:
            got, wanted = (line.decode(errors="replace")[:80] for line in pair)
            raise Failure("wrong output", f"line {number} is {got!r}, but {oracle} prints {wanted!r}")


class Entry:
    """One contender on one program."""

    def __init__(self, contender: Contender, program: Path, meter: Meter, scratch: Path) -> None:
        self.contender = contender
        self.result = Result()
        self.outputs: set[bytes] = set()
        self._source = program.with_suffix(contender.suffix)
        self._meter = meter
        self._scratch = scratch

    def prepare(self) -> None:
        """Compiles, if the contender does, in a new directory and with an empty cache."""
        if (self.result.compile_seconds or 0) > LONG_COMPILE_SECONDS:
            return
        home = Path(tempfile.mkdtemp(dir=self._scratch))
        self._directory = home / "program"
        self._directory.mkdir()
        shutil.copy(self._source, self._directory)
        if self.contender.project_file:
            (self._directory / "pyproject.toml").write_text(self.contender.project_file)
        variable = self.contender.cache_variable
        self._variables = {variable: str(home / "cache")} if variable else {}
        if self.contender.compile:
            command = self._fill(self.contender.compile)
            run = self._meter.run(command, self._directory, self._variables, "no compile")
            self.result.compile_seconds = best(self.result.compile_seconds, run.cpu_seconds)

    def run(self, arguments: Sequence[str]) -> None:
        if (self.result.cpu_seconds or 0) > LONG_RUN_SECONDS:
            return
        run = self._meter.run([*self._fill(self.contender.run), *arguments], self._directory, self._variables)
        self.result.cpu_seconds = best(self.result.cpu_seconds, run.cpu_seconds)
        self.result.peak_mib = best(self.result.peak_mib, run.peak_kib / 1024)
        self.outputs.add(run.output)

    def _fill(self, command: Sequence[str]) -> list[str]:
        return [word.replace("{name}", self._source.stem) for word in command]


def check_outputs(entries: Sequence[Entry]) -> None:
    """Holds every output against CPython's, or against the twin's when CPython gave none."""
    finished = {entry.contender: entry for entry in entries if not entry.result.failure}
    oracle = finished.get(CPYTHON) or finished.get(TWIN)
    for entry in finished.values():
        try:
            if oracle is None:
                raise Failure("unchecked", "neither CPython nor the twin gave an output to compare with")
            for output in entry.outputs:
                check_output(output, min(oracle.outputs), oracle.contender.name)
        except Failure as failure:
            entry.result.fail(failure)


def race(entries: Sequence[Entry], arguments: Sequence[str], compiles: int, runs: int) -> dict[str, Result]:
    """The contenders take turns, so that a slow spell of the machine falls on all of them."""
    for turn in range(compiles + runs):
        for entry in entries:
            if entry.result.failure:
                continue
            try:
                if turn < compiles:
                    entry.prepare()
                else:
                    entry.run(arguments)
            except Failure as failure:
                entry.result.fail(failure)
    check_outputs(entries)
    return {entry.contender.name: entry.result for entry in entries}
