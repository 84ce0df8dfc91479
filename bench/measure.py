"""Runs one command and says what it cost."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    """Why a contender has no figure: a word or two for the table, and a line to go under it."""

    def __init__(self, kind: str, detail: str) -> None:
        super().__init__(kind, detail)
        self.kind = kind
        self.detail = detail


@dataclass(frozen=True)
class Run:
    cpu_seconds: float  # User and system, with the children that it waited for.
    peak_kib: int
    output: bytes
    wall_seconds: float


def telling_line(log: str) -> str:
    """The line of a failed command's log that most likely gives the cause."""
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    errors = [line for line in lines if "error:" in line.lower() or "error[" in line]
    return (errors[0] if errors else lines[-1] if lines else "no message")[:200]


class Meter:
    def __init__(self, scratch: Path, timeout: float) -> None:
        self._launcher = scratch / "rusage"
        self._timeout = timeout
        source = Path(__file__).with_name("rusage.cpp")
        subprocess.run(["g++", "-O1", source, "-o", self._launcher], check=True)

    def run(
        self, command: Sequence[str], directory: Path, variables: Mapping[str, str], failure: str = "failed"
    ) -> Run:
        """Raises a Failure of the given kind if the command fails."""
        report = self._launcher.with_name(f"rusage{threading.get_ident()}.txt")
        start = time.perf_counter()
        with subprocess.Popen(
            [str(self._launcher), str(report), *command],
            cwd=directory,
            env={**os.environ, **variables},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        ) as process:
            try:
                output, errors = process.communicate(timeout=self._timeout)
            except subprocess.TimeoutExpired:
                raise Failure("timed out", f"stopped after {self._timeout:g} s") from None
            finally:
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise Failure(failure, "could not be measured: " + errors.decode(errors="replace").strip())
        status, cpu_seconds, peak_kib = report.read_text().split()
        if status != "0":
            log = (output + errors).decode(errors="replace")
            raise Failure(failure, f"exit status {status}: {telling_line(log)}")
        return Run(float(cpu_seconds), int(peak_kib), output, time.perf_counter() - start)
