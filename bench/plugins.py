"""Times programs that use a library, under Hasten and with the library alone."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bench.arrays import ONE_THREAD, PROGRAMS
from bench.measure import Failure, Meter
from bench.report import table, times


class Row(NamedTuple):
    """The program is in programs/plugins. It ends its output with the CPU seconds of the part that counts."""

    library: str
    title: str
    program: str
    arguments: tuple[str, ...] = ()
    # Its plugin works in `hasten build --warm`.
    is_built: bool = False


ROWS = [
    Row("scipy", "`special` on scalars in a loop", "scipy_calls.py", ("special",)),
    Row("scipy", "`quad` of a short formula, 21 points", "scipy_calls.py", ("short",)),
    Row("scipy", "`quad` of an oscillating function", "scipy_calls.py", ("oscillating",)),
    Row("scipy", "`ndimage.generic_filter`", "scipy_calls.py", ("filter",)),
    Row("pydantic", "adding up fields", "pydantic_fields.py", ("read",)),
    Row("pydantic", "validating", "pydantic_fields.py", ("validate",)),
    Row("fastapi", "requests to a handler that computes", "fastapi_requests.py", ("20000",)),
    Row("fastapi", "requests to a handler that does not", "fastapi_requests.py", ("0",)),
    Row("jax", "the first call of a network of 24 layers", "jax/network.py", ("first",), is_built=True),
    Row("jax", "2,000 later calls", "jax/network.py", ("later",), is_built=True),
]


def has(library: str) -> bool:
    script = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
    return subprocess.run([sys.executable, "-c", script, library], check=False).returncode == 0


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    absent = [library for library in dict.fromkeys(row.library for row in ROWS) if not has(library)]
    cells = [["Program", "Library alone, ms", "Hasten, ms", "Speed-up"]]
    with tempfile.TemporaryDirectory(prefix="hasten-plugins-") as name:
        scratch = Path(name)
        meter = Meter(scratch, timeout)
        variables = ONE_THREAD | {"OMP_NUM_THREADS": "1", "HASTEN_CACHE_DIR": str(scratch / "cache")}
        for row in (row for row in ROWS if row.library not in absent):
            program = str(PROGRAMS / "plugins" / row.program)
            if row.is_built:
                meter.run([*hasten, "build", "--warm", program], scratch, variables)
            commands = [sys.executable, program], [*hasten, "run", program, "--"]
            answers: set[bytes] = set()
            best = [float("inf")] * 2
            for _ in range(repeat):
                for index, command in enumerate(commands):
                    output = meter.run([*command, *row.arguments], scratch, variables).output
                    answer, _newline, seconds = output.rstrip().rpartition(b"\n")
                    answers.add(answer)
                    best[index] = min(best[index], float(seconds))
            if len(answers) != 1:
                raise Failure("wrong output", f"{row.program} does not print what it does under CPython")
            alone, ours = best
            cells.append(
                [
                    f"{row.library}: {row.title}",
                    f"{alone * 1e3:.1f}",
                    f"{ours * 1e3:.1f}",
                    times(alone / ours),
                ]
            )
    note = f"CPU time of the work itself, without imports; best of {repeat}."
    if absent:
        note += f" Not installed: {', '.join(absent)}."
    return "\n\n".join(["## Plugins", table(cells), note])
