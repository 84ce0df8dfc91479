"""A rebuild compiles only the units that an edit touches, and never runs the old code."""

import os
import pty
import re
import sys

import pytest

from bench import incremental
from harness import LAUNCHER, finish

MODULES = ["first", "second", "third", "fourth"]
# Enough code that the program is divided by module. At -O0 it is still quick to compile.
PADDING = "".join(
    f"""
def pad{number}(n):
    counts = {{}}
    for i in range(n):
        counts[i % {number + 2}] = counts.get(i % 3, 0) + i
    return len(counts)
"""
    for number in range(2)
)
PART = f"""
import shared

def work(n):
    total = pad0(n) + pad1(n)
    for i in range(n):
        total += shared.mix(i) * shared.SCALE
    print("NAME", total)
    return 100 // (n - 5)
{PADDING}"""
SHARED = """
SCALE = 3

def mix(x):
    return x * x + 1
"""
MAIN = f"""
import sys
import {", ".join(MODULES)}
n = int(sys.argv[1])
print({", ".join(f"{name}.work(n)" for name in MODULES)})
"""


class Project:
    def __init__(self, sandbox, level):
        self.sandbox = sandbox
        self.level = level
        sandbox.write("main.py", MAIN)
        sandbox.write("shared.py", SHARED)
        for name in MODULES:
            sandbox.write(f"{name}.py", PART.replace("NAME", name))

    def edit(self, module, old, new):
        path = self.sandbox.directory / f"{module}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    def rebuild(self, argument="9", **variables):
        """Checks the program against CPython, and gives the numbers of units compiled and reused."""
        command = [self.level, "build", "--warm", "main.py"]
        build = self.sandbox.hasten(*command, env={"HASTEN_TIMINGS": "1"} | variables)
        result = self.sandbox.compare(["main.py"], self.level, args=[argument])
        assert result.stats["native_entries"] > 0
        assert result.function("mix")["status"] == "native"
        return tuple(map(int, re.search(r"units: (\d+) compiled, (\d+) reused", build.stderr).groups()))

    def artifacts(self):
        return {path.name for path in self.sandbox.cache.glob("*/*.so")}


def test_edits_recompile_only_their_units(sandbox):
    project = Project(sandbox, "-O0")
    total, reused = project.rebuild()
    assert total > len(MODULES)
    assert reused == 0

    project.edit("third", ", total)", ", total + 1)")
    assert project.rebuild() == (1, total - 1)
    # These change what units are bound to, and the traceback shows the new lines.
    project.edit("first", "import shared\n", "import shared\n\n\n# Moved down.\n")
    assert project.rebuild("5") == (0, total)
    project.edit("second", '"second"', '"other text"')
    assert project.rebuild() == (0, total)
    # A new constant and new sites renumber those of every later module.
    project.edit("first", "    return 100", "    print('new', 7 // n)\n    return 100")
    assert project.rebuild() == (1, total - 1)


def test_inlined_functions_and_constants_are_never_stale(sandbox):
    project = Project(sandbox, "-O1")
    project.rebuild()
    project.edit("shared", "x * x + 1", "x * x + 2")
    assert min(project.rebuild()) > 0
    project.edit("shared", "SCALE = 3", "SCALE = 4")
    project.rebuild()
    text = sandbox.hasten("-O1", "emit", "llvm-ir", "main.py").stdout
    assert "py::fourth.work" in text
    # Only the general bodies, which are compiled cheaply, still call it.
    callers = [body for body in text.split("\ndefine ") if re.search(r'call .*"py::shared\.mix"', body)]
    assert all(".general" in body.partition("\n")[0] for body in callers)


def test_neither_threads_nor_reuse_nor_damage_changes_the_artifact(sandbox):
    project = Project(sandbox, "-O0")
    total, _ = project.rebuild(HASTEN_JOBS=1)
    artifacts = project.artifacts()
    for path in sandbox.cache.glob("hasten-builds/*"):
        path.unlink()
    truncated, swapped, other, *_ = sandbox.cache.glob("*/*.unit")
    truncated.write_bytes(truncated.read_bytes()[:-10])
    swapped.write_bytes(other.read_bytes())
    assert project.rebuild(HASTEN_JOBS=4) == (2, total - 2)
    assert project.artifacts() == artifacts

    assert f"units: {total}\n" in sandbox.hasten("cache", "status").stdout
    sandbox.hasten("cache", "gc", "--max-bytes", "0")
    assert "units: 0\n" in sandbox.hasten("cache", "status").stdout


@pytest.mark.parametrize("jobs", ["0", "-1", "many"])
def test_a_bad_number_of_jobs_is_refused(sandbox, jobs):
    sandbox.write("main.py", "print(1)")
    result = sandbox.hasten("build", "--warm", "main.py", env={"HASTEN_JOBS": jobs})
    assert result.status == 2
    assert f"HASTEN_JOBS is `{jobs}`" in result.stderr


def test_a_long_build_shows_progress_on_a_terminal_and_erases_it(sandbox):
    sandbox.write("main.py", "print(sum(i * i for i in range(10)))")
    # The compiler reads the program with `compile`, which this holds up until the test has seen the line.
    sandbox.write(
        "start.py",
        f"""
        import runpy, sys
        def wait(event, arguments):
            if event == "compile" and str(arguments[1]).endswith("main.py"):
                sys.stdin.read()
        sys.addaudithook(wait)
        runpy.run_path({str(LAUNCHER)!r}, run_name="__main__")
        """,
    )
    screen, terminal = pty.openpty()
    process = sandbox.start("start.py", "run", "main.py", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    with open(screen, "rb", buffering=0) as stream:
        shown = b""
        while b" s)" not in shown:
            shown += stream.read(1)
        assert re.fullmatch(rb"\r\x1b\[Khasten: reading \(\d+ s\)", shown)
        assert finish(process).stdout == "285\n"
        assert stream.read(1 << 16).endswith(b"\r\x1b[K")


def test_the_benchmark_sees_llvm_load_only_after_a_change():
    steps = incremental.measure([sys.executable, str(LAUNCHER)], 30, repeat=1, timeout=120)
    assert [step.loaded_llvm for step in steps] == [True, False, True]
    assert [step.units_compiled > 0 for step in steps] == [True, False, True]
    assert "of the full time" in incremental.markdown(steps)
