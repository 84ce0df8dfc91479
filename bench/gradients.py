"""Times `value_and_grad` beside the function itself, compiled by `hasten.jit`."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from bench.measure import Meter
from bench.report import table, times

FUNCTIONS = Path(__file__).with_name("programs") / "gradients" / "functions.py"
GOAL = 5
# The two take turns, and each keeps its best round. They have a copy of the module each.
PROGRAM = """
import itertools, json, time
import hasten, differentiated, jitted
from hasten import _driver

def seconds(function, arguments, count):
    space = {"repeat": itertools.repeat}
    names = ", ".join(f"a{index}" for index in range(len(arguments)))
    exec(f"def run(f, {names}):\\n for _ in repeat(None, {count}): f({names})", space)
    start = time.thread_time()
    space["run"](function, *arguments)
    return (time.thread_time() - start) / count

def is_native(function, arguments):
    function(*arguments)
    entries = _driver.counters()[0]
    function(*arguments)
    return _driver.counters()[0] > entries

rows = []
for title, function, arguments in differentiated.calls():
    compiled = getattr(jitted, function.__name__)
    both = hasten.value_and_grad(function)
    if not is_native(compiled, arguments):
        compiled = getattr(jitted, "looping_" + function.__name__)
    assert is_native(compiled, arguments), title + ": it was not compiled"
    assert compiled(*arguments) == both(*arguments)[0], title + ": the values differ"
    assert both.compiled, title + ": its gradient was not compiled"
    count = max(1, int(0.004 / seconds(both, arguments, 1)))
    turns = range(5 if count == 1 else 20)
    rounds = [[seconds(each, arguments, count) for each in (compiled, both)] for _ in turns]
    rows.append([title, *map(min, zip(*rounds))])
print(json.dumps(rows))
"""
# `jit` leaves a function to NumPy unless it has a loop, which would flatter the ratio.
WITH_JIT = """
def looping_{name}({parameters}):
    for _ in range(1):
        value = {name}({parameters})
    return value

hasten.jit({name}), hasten.jit(looping_{name})
"""


def jitted_source() -> str:
    source = FUNCTIONS.read_text()
    definitions = re.findall(r"^def (\w+)\((.+)\):", source, re.MULTILINE)
    endings = [WITH_JIT.format(name=name, parameters=parameters) for name, parameters in definitions]
    return "".join([source, "import hasten\n", *endings])


def markdown(rows: list[tuple[str, float, float]]) -> str:
    lines = [
        [title, f"{alone * 1e6:,.2f}", f"{both * 1e6:,.2f}", times(both / alone)]
        for title, alone, both in rows
    ]
    missed = [title for title, alone, both in rows if both > GOAL * alone]
    verdict = f"{len(rows) - len(missed)} of {len(rows)} meet the goal of at most {GOAL}x."
    return "\n\n".join(
        [
            "## Gradients",
            table([["Program", "Function, µs", "With its gradient, µs", "Ratio"], *lines]),
            verdict + (f" These miss it: {'; '.join(missed)}." if missed else ""),
        ]
    )


def report(_hasten: Sequence[str], repeat: int, timeout: int) -> str:
    with tempfile.TemporaryDirectory(prefix="hasten-gradients-") as name:
        scratch = Path(name)
        shutil.copy(FUNCTIONS, scratch / "differentiated.py")
        (scratch / "jitted.py").write_text(jitted_source())
        (scratch / "main.py").write_text(PROGRAM)
        variables = {"HASTEN_CACHE_DIR": str(scratch / "cache"), "OPENBLAS_NUM_THREADS": "1"}
        meter = Meter(scratch, timeout)
        runs = [
            json.loads(meter.run([sys.executable, "main.py"], scratch, variables).output)
            for _ in range(repeat)
        ]
    return markdown(
        [
            (rows[0][0], min(row[1] for row in rows), min(row[2] for row in rows))
            for rows in zip(*runs, strict=True)
        ]
    )
