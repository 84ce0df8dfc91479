"""Tries the program of one seed, in the mode of that seed."""

import itertools
import random
from dataclasses import dataclass, field

from . import writer
from .executor import BYTECODE, RUN, THROUGH_C, WITHOUT_CPYTHON, refusals, symptom, with_last_line
from .shrinker import shrink

# LLVM's passes cost more than all the rest, and Hasten's own run at every level.
LEVELS = {"-O0": 16, "-O1": 1, "-O2": 2, "-O3": 1}


@dataclass
class Settings:
    # None is all of them.
    themes: list | None = None
    statements: int = writer.STATEMENTS
    extra_flags: tuple = ()
    path: str = RUN


@dataclass
class Trial:
    seed: int
    themes: list
    flags: list
    source: str
    # False if CPython took too long over it.
    compared: bool = False
    symptom: str | None = None
    # Of the case: native, mixed or python.
    status: str | None = None
    entered_native_code: bool = False
    took_exits: bool = False
    boxed_nothing: bool = False
    seconds: float = 0.0
    path: str = RUN
    # Why `--standalone` did not take it. It is then not compared.
    refusals: list = field(default_factory=list)
    # What the Python backend did: any of folded, inlined and hoisted.
    optimizations: list = field(default_factory=list)


def flags_of(seed, extra_flags, path=RUN):
    """An extra flag replaces the seed's own choice for that option."""
    rng = random.Random(f"flags {seed}")
    own = {"-O": rng.choices(list(LEVELS), list(LEVELS.values()))}
    if path == BYTECODE:
        own = {"-O": [rng.choice(["-O2", "-O3"])]}
    if rng.random() < 0.7 and path == RUN:
        own["--compile-all"] = ["--compile-all"]
    if rng.random() < 0.3 and path != BYTECODE:
        own["--stress-exits"] = ["--stress-exits", rng.choice("1237")]
    kept = [words for option, words in own.items() if not any(f.startswith(option) for f in extra_flags)]
    return [*itertools.chain(*kept), *extra_flags]


def compared(executor, trial, source, expected):
    """The symptom and the refusals. There is at most one of the two."""
    if trial.path == RUN:
        return symptom(expected, executor.hasten(source, trial.flags)), []
    if trial.path == BYTECODE:
        actual, trial.optimizations = executor.bytecode(source, trial.flags)
        return symptom(expected, actual), []
    actual = executor.standalone(source, trial.flags, trial.path == THROUGH_C)
    causes = refusals(actual)
    return None if causes else symptom(with_last_line(expected), actual), causes


def attempt(executor, seed, settings):
    path = settings.path
    program = writer.program(seed, settings.themes, settings.statements, path in WITHOUT_CPYTHON)
    trial = Trial(seed, program.themes, flags_of(seed, settings.extra_flags, path), program.source, path=path)
    start = executor.seconds
    if expected := executor.cpython(program.source):
        trial.symptom, trial.refusals = compared(executor, trial, program.source, expected)
        trial.compared = not trial.refusals
    if trial.compared and path == RUN:
        stats, report = executor.written("stats"), executor.written("report")
        trial.entered_native_code = stats.get("native_entries", 0) > 0
        trial.took_exits = stats.get("guard_exits", 0) > 0
        trial.boxed_nothing = all(remark["code"] != "boxed" for remark in report.get("remarks", []))
        statuses = {function["name"]: function["status"] for function in report.get("functions", [])}
        trial.status = statuses.get(program.case)
    trial.seconds = executor.seconds - start
    return trial


def shrunk(executor, trial):
    """A smaller program with the same symptom."""
    original = executor.cpython(trial.source)

    def holds(source):
        expected = executor.cpython(source)
        if not expected or expected.status > original.status:
            return False
        # Deleting a definition is cheap to rule out here, and would lead to another kind of program.
        if any(name in expected.stdout + expected.stderr for name in new_errors):
            return False
        return compared(executor, trial, source, expected)[0] == trial.symptom

    shown = original.stdout + original.stderr
    new_errors = [name for name in ("NameError", "UnboundLocalError", "SyntaxError") if name not in shown]
    return shrink(trial.source, holds)
