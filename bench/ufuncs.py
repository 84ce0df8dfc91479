"""Builds ppspecial, unchanged, with Hasten and with postpyc, and times each of its ufuncs."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.arrays import ONE_THREAD, PEERS, PROGRAMS
from bench.contenders import tool
from bench.measure import Failure, Meter
from bench.report import table, times

TOLERANCE = 1e-13


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    PEERS.ensure()
    entry = subprocess.check_output(
        [PEERS.python, "-c", "import ppspecial; print(ppspecial.__file__, end='')"], text=True
    )
    with tempfile.TemporaryDirectory(prefix="hasten-ufuncs-") as name:
        scratch = Path(name)
        meter = Meter(scratch, timeout)
        for command, module in (hasten, "ours"), ([tool(PEERS.name, "post-py")], "theirs"):
            options = ["--ext-module", "--module-name", module, "--output", f"{module}.so"]
            meter.run(
                [*command, "build", entry, *options], scratch, {"HASTEN_CACHE_DIR": str(scratch / "cache")}
            )
        command = [PEERS.python, str(PROGRAMS / "special_functions.py"), str(10 * repeat)]
        figures = json.loads(meter.run(command, scratch, ONE_THREAD | {"PYTHONPATH": name}).output)
    worst = max(error for _, _, error in figures.values())
    if not worst <= TOLERANCE:
        raise Failure("wrong output", f"a ufunc is {worst:g} from its interpreted self")
    rows = [["Function", "Hasten, ns", "postpyc, ns", "postpyc against Hasten"]]
    rows += [
        [name, f"{ours:.1f}", f"{theirs:.1f}", times(theirs / ours)]
        for name, (ours, theirs, _) in figures.items()
    ]
    rows.append(
        [
            "**Geometric mean**",
            "",
            "",
            times(statistics.geometric_mean(b / a for a, b, _ in figures.values())),
        ]
    )
    note = f"CPU time for each element. The relative difference from the source is at most {worst:g}."
    return "\n\n".join(
        ["## ppspecial", table(rows), f"{note} {PEERS.versions('ppspecial', 'postpyc', 'numpy')}."]
    )
