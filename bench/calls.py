"""Times one call from Python to a compiled function, beside a call to the same function as bytecode."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Failure, Meter
from bench.report import table, times

ROUNDS = 200
CALLS_IN_A_ROUND = 20_000
# The loops are made by `exec`, so that they stay bytecode. They take turns, and each keeps its best round.
PROGRAM = f"""
import json, time

def add(a: int, b: int) -> int:
    return a + b

LOOPS = '''
def plain(a, b):
    return a + b

def loop(body):
    space = dict(globals())
    exec("def run(a, b):\\\\n for _ in range({CALLS_IN_A_ROUND // 10}):\\\\n  " + (body + ";") * 10, space)
    return space["run"]

def seconds(run):
    start = time.thread_time()
    run(1000, 2000)
    return time.thread_time() - start

loops = [loop("pass"), loop("plain(a, b)"), loop("add(a, b)")]
rounds = [[seconds(run) for run in loops] for _ in range({ROUNDS})]
print(json.dumps([min(column) for column in zip(*rounds)]))
'''
exec(LOOPS, {{"add": add, "json": json, "time": time}})
"""


def measure(hasten: Sequence[str], timeout: int) -> tuple[float, float]:
    """Nanoseconds for the plain call and the compiled one. Raises a Failure unless that one was native."""
    with tempfile.TemporaryDirectory(prefix="hasten-calls-") as name:
        scratch = Path(name)
        (scratch / "main.py").write_text(PROGRAM)
        stats = scratch / "stats.json"
        variables = {"HASTEN_CACHE_DIR": str(scratch / "cache"), "HASTEN_STATS": str(stats)}
        run = Meter(scratch, timeout).run([*hasten, "run", "--compile-all", "main.py"], scratch, variables)
        if json.loads(stats.read_text())["native_entries"] < ROUNDS * CALLS_IN_A_ROUND:
            raise Failure("not native", "some of the calls ran as bytecode")
    empty, plain, compiled = (seconds * 1e9 / CALLS_IN_A_ROUND for seconds in json.loads(run.output))
    return plain - empty, compiled - empty


def markdown(plain: float, compiled: float) -> str:
    rows = [
        ["`add(a, b)` on two ints", "Nanoseconds"],
        ["Bytecode", f"{plain:.1f}"],
        ["Compiled", f"{compiled:.1f}"],
    ]
    verdict = "meets" if compiled <= plain else "misses"
    return "\n\n".join(
        [
            "## A call from Python",
            table(rows),
            f"Compiled, it takes {times(compiled / plain)} as long, which {verdict} the goal of at most 1x.",
        ]
    )


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    plain, compiled = zip(*(measure(hasten, timeout) for _ in range(repeat)), strict=True)
    return markdown(min(plain), min(compiled))
