"""Times array kernels, each as loops and as whole-array expressions, beside Numba, Pythran and NumPy."""

import runpy
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.contenders import tool
from bench.environments import Environment
from bench.measure import Failure, Meter
from bench.report import table, times

PROGRAMS = Path(__file__).with_name("programs")
STYLES = "loops", "whole"
# In each process, after the first.
CALLS = 10
PEERS = Environment(
    "arrays", ["numba", "scipy", "pythran", "setuptools", "ppspecial==0.1.2", "postpyc==0.3.0"]
)
# BLAS threads that spin as they start would count as CPU time.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}

WITH_NUMBA = """
import numba
for name, function in list(globals().items()):
    if type(function) is type(inputs) and function is not inputs:
        globals()[name] = numba.njit(function)
"""


@dataclass(frozen=True)
class Timing:
    first: float  # CPU seconds of the first call, compiling included.
    warm: float
    result: NDArray[Any]


def main_part(style: str, calls: int) -> str:
    """The same for every contender."""
    return (PROGRAMS / "time_kernel.txt").read_text().format(kernel=style, calls=calls)


def pythran_type(value: Any) -> str:
    rank = np.ndim(value)
    return str(np.asarray(value).dtype) + (f"[{','.join(':' * rank)}]" if rank else "")


Contender = Callable[[], Timing]


class Kernel:
    def __init__(self, file: Path, style: str, scratch: Path, meter: Meter) -> None:
        self.file = file
        self.source = file.read_text()
        self.style = style
        self.meter = meter
        self.directory = scratch / f"{file.stem}_{style}"
        self.directory.mkdir()
        self.variables = ONE_THREAD | {"HASTEN_CACHE_DIR": str(self.directory / "cache")}

    def time(self, command: Sequence[str], prelude: str, calls: int) -> Timing:
        (self.directory / "main.py").write_text(self.source + prelude + main_part(self.style, calls))
        first, warm = self.meter.run([*command, "main.py"], self.directory, self.variables).output.split()
        return Timing(float(first), float(warm), np.load(self.directory / "result.npy"))

    def with_hasten(self, hasten: Sequence[str], calls: int) -> Timing:
        shutil.rmtree(self.variables["HASTEN_CACHE_DIR"], ignore_errors=True)
        (self.directory / "main.py").write_text(self.source + main_part(self.style, calls))
        compiling = self.meter.run([*hasten, "build", "--warm", "main.py"], self.directory, self.variables)
        timing = self.time([*hasten, "run"], "", calls)
        return replace(timing, first=timing.first + compiling.cpu_seconds)

    def compile_with_pythran(self) -> bool:
        signature = ", ".join(map(pythran_type, runpy.run_path(str(self.file))["inputs"]()))
        body = self.source.replace(self.source[self.source.index("def inputs") :].partition("\n\n")[0], "")
        (self.directory / "compiled.py").write_text(f"#pythran export {self.style}({signature})\n{body}")
        command = [tool(PEERS.name, "pythran"), "-O3", "-march=native", "-DUSE_XSIMD", "compiled.py"]
        try:
            self.meter.run(command, self.directory, {})
        except Failure:
            return False
        return True

    def peers(self, calls: int) -> dict[str, Contender]:
        peers = {"Numba": lambda: self.time([PEERS.python], WITH_NUMBA, calls)}
        if self.compile_with_pythran():
            peers["Pythran"] = lambda: self.time(
                [PEERS.python], f"from compiled import {self.style}\n", calls
            )
        return peers


def best_in_turns(contenders: dict[str, Contender], repeat: int) -> dict[str, Timing]:
    rounds = [{name: contender() for name, contender in contenders.items()} for _ in range(repeat)]
    return {
        name: replace(
            timing,
            first=min(each[name].first for each in rounds),
            warm=min(each[name].warm for each in rounds),
        )
        for name, timing in rounds[0].items()
    }


def measure(kernel: Kernel, hasten: Sequence[str], repeat: int) -> dict[str, Timing]:
    """It leaves out a peer that refuses the kernel or gets it wrong."""
    plain = kernel.time([sys.executable], "", 0 if kernel.style == "loops" else CALLS)
    contenders = {"Hasten": lambda: kernel.with_hasten(hasten, CALLS)} | kernel.peers(CALLS)
    timings = best_in_turns(contenders, repeat) | {"NumPy": plain}
    if timings["Hasten"].result.tobytes() != plain.result.tobytes():
        raise Failure("wrong output", f"Hasten's bits differ from NumPy's in {kernel.directory.name}")
    return {
        name: timing
        for name, timing in timings.items()
        if np.allclose(timing.result, plain.result, 1e-4, 1e-6)
    }


def markdown(results: dict[tuple[str, str], dict[str, Timing]]) -> str:
    others = ["Numba", "Pythran", "NumPy"]
    rows = [["Kernel", "Style", "Hasten, ms", *others, "First call, seconds", "Numba's"]]
    gains: dict[tuple[str, str], list[float]] = {}
    for (name, style), timings in results.items():
        ours, numba = timings["Hasten"], timings.get("Numba")
        cells = []
        for other in others:
            if timing := timings.get(other):
                for group in style, "both":
                    gains.setdefault((group, other), []).append(timing.warm / ours.warm)
            cells.append(times(timing.warm / ours.warm) if timing else "–")
        first = [f"{ours.first:.2f}", f"{numba.first:.2f}" if numba else "–"]
        rows.append([name, style, f"{ours.warm * 1000:.2f}", *cells, *first])
    for group in *STYLES, "both":
        means = [
            times(statistics.geometric_mean(gains[group, other])) if (group, other) in gains else "–"
            for other in others
        ]
        rows.append(["**Geometric mean**", group, "", *means, "", ""])
    note = "Each peer's CPU time as a multiple of Hasten's. A dash is a kernel that it refused or got wrong."
    return "\n\n".join(["## Array kernels", table(rows), note])


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    PEERS.ensure()
    results = {}
    with tempfile.TemporaryDirectory(prefix="hasten-arrays-") as name:
        meter = Meter(Path(name), timeout)
        for style in STYLES:
            for file in sorted((PROGRAMS / "arrays").glob("*.py")):
                print(f"==> {file.stem}, {style}", file=sys.stderr)
                results[file.stem, style] = measure(Kernel(file, style, Path(name), meter), hasten, repeat)
    return f"{markdown(results)} {PEERS.versions('numba', 'pythran', 'numpy')}."
