"""Times functions under `@xla.jit`, beside the same functions as plain Python and NumPy."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.arrays import ONE_THREAD, PROGRAMS
from bench.measure import Meter
from bench.plugins import has
from bench.report import table, times


def report(_hasten: Sequence[str], _repeat: int, timeout: int) -> str:
    if not has("jaxlib"):
        return "## XLA\n\njaxlib is not installed."
    with tempfile.TemporaryDirectory(prefix="hasten-xla-") as name:
        scratch = Path(name)
        variables = ONE_THREAD | {"HASTEN_CACHE_DIR": str(scratch / "cache")}
        output = (
            Meter(scratch, timeout)
            .run([sys.executable, str(PROGRAMS / "xla_functions.py")], scratch, variables)
            .output
        )
    cells = [["Function", "Python, ms", "First call, ms", "Later calls, ms", "Speed-up"]]
    for line in output.decode().splitlines():
        function, *figures = line.split()
        plain, first, later = map(float, figures)
        cells.append(
            [function, *(f"{each * 1e3:.3f}" for each in (plain, first, later)), times(plain / later)]
        )
    return "\n\n".join(
        ["## XLA", table(cells), "CPU time on XLA's CPU device, with an empty cache; best of 3."]
    )
