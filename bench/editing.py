"""Times how long the language server takes to answer a keystroke in a file of 1,000 lines."""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench import projects
from bench.measure import Failure
from bench.report import table

LINES = 1000
GOAL_SECONDS = 0.1
# Most of its prefixes are syntax errors, and the whole of it is a type error.
TYPED = '    label: int = "-".join([str(n) for n in range(seed)]).upper()'


@dataclass
class Waits:
    """In seconds."""

    first: float = 0
    valid: list[float] = field(default_factory=list)
    broken: list[float] = field(default_factory=list)
    completion: list[float] = field(default_factory=list)
    # The server's processor time for each key, which a busy machine distorts much less.
    work: list[float] = field(default_factory=list)


def cpu_seconds(process: int) -> float:
    # The clock that `clock_getcpuclockid` gives on Linux.
    return time.clock_gettime(~process << 3 | 2)


def one_module(lines: int) -> str:
    """Typed functions and classes, each of which calls the one before it."""
    chance = random.Random(0)
    source, callee = "from __future__ import annotations\n\nimport math\n", "abs"
    for number in range(lines):
        if source.count("\n") >= lines:
            break
        callee, text = projects.Unit(chance, number, callee).write()
        source += "\n" + text
    return source


def measure(hasten: Sequence[str], lines: int, repeat: int, timeout: int) -> Waits:
    """Types a line into a function halfway down, `repeat` times over."""
    try:
        from lsprotocol import types

        from bench.editor import Editor, position_in
    except ImportError as error:
        raise Failure("not installed", "this study needs pygls") from error

    source = one_module(lines)
    header = "(seed: int) -> int:\n"
    start = source.index(header, len(source) // 2) + len(header)
    waits = Waits()
    with tempfile.TemporaryDirectory(prefix="hasten-editing-") as scratch:
        file = Path(scratch, "main.py")
        file.write_text(source)
        uri = file.as_uri()
        editor = Editor([*hasten, "lsp"], Path(scratch), os.environ, timeout)
        try:
            before = time.perf_counter()
            editor.open(uri, source)
            if found := editor.diagnostics(uri):
                raise Failure("wrong output", f"a correct file has the error: {found[0].message}")
            waits.first = time.perf_counter() - before
            for _ in range(repeat):
                editor.edit(uri, start, start, "\n")
                editor.diagnostics(uri)
                for offset, character in enumerate(TYPED, start):
                    worked, before = cpu_seconds(editor.process.pid), time.perf_counter()
                    editor.edit(uri, offset, offset, character)
                    codes = [each.code for each in editor.diagnostics(uri)]
                    (waits.broken if "E1001" in codes else waits.valid).append(time.perf_counter() - before)
                    waits.work.append(cpu_seconds(editor.process.pid) - worked)
                    if character == ".":
                        place = position_in(editor.texts[uri], offset + 1)
                        before = time.perf_counter()
                        asked = types.CompletionParams(types.TextDocumentIdentifier(uri), place)
                        items = editor.ask("textDocument/completion", asked)
                        waits.completion.append(time.perf_counter() - before)
                        if "upper" not in [item.label for item in items]:
                            raise Failure("wrong output", "a string's methods are not completed")
                if codes != ["E1301"]:
                    raise Failure("wrong output", f"the typed line gives {codes}, not a type mismatch")
                editor.edit(uri, start, start + len(TYPED) + 1, "")
        finally:
            editor.quit()
    return waits


def markdown(waits: Waits) -> str:
    kinds = {
        "Diagnostics after opening": [waits.first],
        "Diagnostics after a key, valid syntax": waits.valid,
        "Diagnostics after a key, syntax error": waits.broken,
        "Completion after a dot": waits.completion,
        "The server's CPU time for a key": waits.work,
    }
    rows = [["Wait", "Count", "Median ms", "Worst ms"]]
    rows += [
        [name, str(len(times)), f"{statistics.median(times) * 1000:.0f}", f"{max(times) * 1000:.0f}"]
        for name, times in kinds.items()
    ]
    verdict = "meets" if max(waits.valid + waits.broken) < GOAL_SECONDS else "misses"
    return "\n\n".join(
        [
            f"## Typing in a file of {LINES:,} lines",
            table(rows),
            f"The slowest key {verdict} the goal of {GOAL_SECONDS * 1000:.0f} ms. Each wait is from pygls's "
            "client sending a message until it has read the answer.",
        ]
    )


def report(hasten: Sequence[str], repeat: int, timeout: int) -> str:
    return markdown(measure(hasten, LINES, repeat, timeout))
