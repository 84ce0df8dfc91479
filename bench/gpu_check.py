"""Runs every example kernel against its reference, and times three beside CUDA C and Numba.

It needs no network, and nothing but Hasten. With no GPU it checks what it can on the CPU.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.report import table

EXAMPLES = Path(__file__).parents[1] / "examples" / "gpu"
PROGRAMS = Path(__file__).with_name("programs") / "gpu"
# The length of a vector, the side of a matrix, and how many launches are timed.
SIZES_FOR_GPU = (2**24, 2048, 21)
SIZES_FOR_CPU = (2**20, 256, 5)
# A GPU's own `exp` and `log` may differ from the host's in their last bits.
TOLERANCE = 1e-11
TIMEOUT = 300
NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?)")


class Problem(Exception):
    pass


def run(*command: object, **variables: str) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            [str(word) for word in command],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Problem(str(error)) from None
    if done.returncode != 0:
        raise Problem((done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1])
    return done


def agree(actual: str, expected: str) -> bool:
    ours, theirs = NUMBER.split(actual), NUMBER.split(expected)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=TOLERANCE)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def python_that_runs(statement: str) -> str | None:
    """A machine's own Python often has the libraries that Hasten's lacks."""
    for python in dict.fromkeys(filter(None, [sys.executable, shutil.which("python3")])):
        if subprocess.run([python, "-c", statement], capture_output=True).returncode == 0:
            return python
    return None


class Check:
    def __init__(self, scratch: Path, has_gpu: bool) -> None:
        self.scratch, self.has_gpu = scratch, has_gpu
        self.failures = 0
        self.variables = {
            "HASTEN_CACHE_DIR": str(scratch / "cache"),
            "HASTEN_GPU": "cuda" if has_gpu else "cpu",
            "HASTEN_IMPORT": "native",
            "HASTEN_QUIET": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        }

    def fail(self, name: str, problem: Problem) -> None:
        self.failures += 1
        print(f"FAILED   {name}: {problem}")

    def example(self, file: Path, emulated: str = "") -> None:
        """`emulated` names a kernel whose last launch is meant to end in the emulation."""
        try:
            expected = run(sys.executable, file, **self.variables | {"HASTEN_IMPORT": "python"}).stdout
            loose = {"HASTEN_GPU": "auto"} if emulated and self.has_gpu else {}
            done = run(sys.executable, PROGRAMS / "observed.py", file, **self.variables | loose)
            *lines, last = done.stdout.splitlines(keepends=True)
            if not agree("".join(lines), expected):
                raise Problem(f"it printed {''.join(lines)!r}, and its reference {expected!r}")
            places = json.loads(last)
            for name, place in places.items():
                if place != ("python" if name == emulated else "gpu" if self.has_gpu else "cpu"):
                    raise Problem(f"`{name}` ran on {place or 'nothing that compiles'}. {done.stderr}")
            print(f"ok       {file.name}: {', '.join(places)}")
        except Problem as problem:
            self.fail(file.name, problem)

    def tensors(self, library: str) -> None:
        python = (
            python_that_runs(f"import {library}, hasten.gpu") if self.has_gpu or library != "cupy" else None
        )
        if python is None:
            reason = "it needs a GPU" if library == "cupy" and not self.has_gpu else "it is not installed"
            print(f"skipped  arrays of {library}: {reason}")
            return
        try:
            run(python, PROGRAMS / "tensors.py", library, **self.variables)
            print(f"ok       arrays of {library}")
        except Problem as problem:
            self.fail(f"arrays of {library}", problem)

    def contenders(self) -> dict[str, list[object]]:
        found: dict[str, list[object]] = {
            "Hasten": [sys.executable, PROGRAMS / "with_hasten.py", "checked"],
            "Hasten, unsafe": [sys.executable, PROGRAMS / "with_hasten.py", "unsafe"],
        }
        if nvcc := shutil.which("nvcc"):
            program = self.scratch / "with_cuda"
            try:
                run(nvcc, "-O3", *["-arch=native"] * self.has_gpu, PROGRAMS / "with_cuda.cu", "-o", program)
                if self.has_gpu:
                    found["CUDA C"] = [program]
                else:
                    print("skipped  CUDA C: it compiles, but needs a GPU to run")
            except Problem as problem:
                self.fail("CUDA C", problem)
        else:
            print("skipped  CUDA C: there is no nvcc on PATH")
        if python := self.has_gpu and python_that_runs("from numba import cuda; assert cuda.is_available()"):
            found["Numba"] = [python, PROGRAMS / "with_numba.py"]
        else:
            print("skipped  Numba:", "no Python here has it for CUDA" if self.has_gpu else "it needs a GPU")
        return found

    def timings(self, contenders: dict[str, list[object]]) -> str:
        sizes = SIZES_FOR_GPU if self.has_gpu else SIZES_FOR_CPU
        columns: dict[str, dict[str, float]] = {}
        for name, command in contenders.items():
            try:
                rows = [line.split() for line in run(*command, *sizes, **self.variables).stdout.splitlines()]
                if {kernel: float(checksum) for kernel, _, checksum in rows} != checksums(*sizes[:2]):
                    raise Problem(f"its checksums are wrong: {rows}")
                columns[name] = {kernel: float(seconds) for kernel, seconds, _ in rows}
            except Problem as problem:
                self.fail(f"timing {name}", problem)
        labels = {
            "saxpy": f"saxpy of {sizes[0]:,} doubles",
            "reduction": f"reduction of {sizes[0]:,} doubles",
            "matmul": f"tiled matmul, {sizes[1]} square",
            "launch": "a launch of one thread",
        }
        rows = [
            [label, *(f"{1e6 * column[kernel]:,.1f}" for column in columns.values())]
            for kernel, label in labels.items()
        ]
        heading = f"Microseconds on the {'GPU' if self.has_gpu else 'CPU'}, median of {sizes[2]}"
        return table([[heading, *columns], *rows])


def checksums(count: int, side: int) -> dict[str, float]:
    """What with_hasten.py should print. Its inputs have periods of 13 and 11, and its weights one of 7."""

    def item(index: int, period: int) -> float:
        return (index % period - 4) / 4

    def weighted(size: int, period: int, value: Callable[[int], float]) -> float:
        cycle = 7 * period
        return sum(len(range(i, size, cycle)) * (i % 7 + 1) * value(i) for i in range(min(size, cycle)))

    products = [
        [
            sum(item(row * side + k, 13) * item(k * side + column, 11) for k in range(side))
            for column in range(11)
        ]
        for row in range(13)
    ]
    return {
        "saxpy": weighted(count, 13 * 11, lambda i: 2 * item(i, 13) + item(i, 11)),
        "reduction": weighted(count // 256, 13, lambda i: sum(item(256 * i + k, 13) for k in range(256))),
        "matmul": sum((i % 7 + 1) * products[i // side % 13][i % side % 11] for i in range(side * side)),
        "launch": 2 * item(0, 13) + item(0, 11),
    }


def has_gpu() -> bool:
    return run(sys.executable, "-c", "import hasten.gpu; print(len(hasten.gpu.devices()))").stdout != "0\n"


def report(_hasten: Sequence[str], _repeat: int, _timeout: int) -> str:
    with tempfile.TemporaryDirectory(prefix="hasten-gpu-") as scratch:
        check = Check(Path(scratch), has_gpu())
        return "## GPU kernels\n\n" + check.timings(check.contenders())


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev gpu-check", description=__doc__)
    parser.add_argument("--require-gpu", action="store_true", help="fail if there is no GPU")
    options = parser.parse_args()
    print(
        run(sys.executable, "-c", "from hasten.gpu._devices import *; print(*describe(), sep='\\n')").stdout
    )
    with tempfile.TemporaryDirectory(prefix="hasten-gpu-") as scratch:
        check = Check(Path(scratch), has_gpu())
        if options.require_gpu and not check.has_gpu:
            sys.exit("error: there is no GPU")
        for file in sorted(EXAMPLES.glob("*.py")):
            if ".kernel" in file.read_text():
                check.example(file)
        check.example(PROGRAMS / "corners.py", emulated="square")
        for library in "numpy", "cupy", "torch", "jax":
            check.tensors(library)
        print("\n" + check.timings(check.contenders()) + "\n")
    where = "on the GPU" if check.has_gpu else "on the CPU. There is no GPU, so nothing ran on one"
    print(f"{check.failures} failed {where}." if check.failures else f"Everything passed {where}.")
    return int(check.failures > 0)


if __name__ == "__main__":
    sys.exit(main())
