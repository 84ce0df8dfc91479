"""A fixed slice of the random programs, and what longer runs of `./dev fuzz` have found."""

import os
from unittest import mock

import pytest

import sanitizers
from fuzzing import grammar
from fuzzing.executor import Executor
from fuzzing.trial import Settings, attempt

THEMES = grammar.load().themes


@pytest.fixture(scope="module")
def executor():
    with mock.patch.dict(os.environ, sanitizers.environment()), Executor() as executor:
        yield executor


@pytest.mark.parametrize("theme", THEMES)
def test_random_program_matches_cpython(executor, theme):
    seed = THEMES.index(theme)
    trial = attempt(executor, seed, Settings(extra_flags=["--compile-all"]))
    assert theme in trial.themes
    assert trial.compared
    assert trial.symptom is None, f"./dev fuzz --seed {seed} --count 1 -- --compile-all"
    assert trial.entered_native_code
    assert trial.status in ("native", "mixed")


REGRESSIONS = {
    "module loop changes a global that a function also writes": """
        import sys
        if len(sys.argv) > 5:
            print()
        total = 0
        def f():
            global total
            total += 1
        for i in range(3):
            total += i
        f()
        print(total, i)
        """,
    "bitwise result at the end of the tracked range": """
        def f():
            a = 2**126
            high, low = a | (a - 1), -a & (-a - 1)
            print(high < 2**127, low > -2**128, -low, low - 1)
        f()
        """,
    "slice of a tuple": """
        def f(t):
            return t[:2], t[::-1], t[5:]
        print(f((1, 2.5, "three")))
        """,
    "list escapes in the middle of a pass": """
        def f(u):
            global stash
            z = [1]
            u = sorted("a") >= z
            u.count([True, stash or z])
            stash = u
        print(f.__doc__)
        """,
}


@pytest.mark.parametrize("name", REGRESSIONS)
def test_regression(sandbox, name):
    result = sandbox.compare(REGRESSIONS[name], "--compile-all")
    assert result.status == 0
    assert result.function("f")["status"] != "python"
    assert result.stats["native_entries"] > 0
