"""An artifact maps its machine code to Python names, files and lines."""

import re
import shutil
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from harness import LAUNCHER, TIMEOUT

LIBRARY = """
import math

def wave(x):
    scaled = x * 0.37
    return math.sin(scaled)

def total(n):
    result = 0.0
    for i in range(n):
        result += wave(i)
    return result
"""
MAIN = """
import sys
import waves

print(waves.total(int(sys.argv[1])))
"""


def build(sandbox, library, *flags):
    sandbox.write("waves.py", library)
    for old in sandbox.cache.glob("hasten-builds/*"):
        old.unlink()
    assert sandbox.compare(MAIN, *flags, args=["100"]).function("total")["status"] == "native"
    [artifact] = sandbox.cache.glob("*/*.so")
    return artifact


def read_tables(artifact, source):
    """The first line of each function of the source file, and the lines that have code."""
    functions, lines = {}, set()
    with artifact.open("rb") as stream:
        dwarf = ELFFile(stream).get_dwarf_info()
        for unit in dwarf.iter_CUs():
            program = dwarf.line_program_for_CU(unit)
            directories = [b"", *program["include_directory"]]
            paths = [b"", *(directories[file.dir_index] + b"/" + file.name for file in program["file_entry"])]
            rows = [entry.state for entry in program.get_entries() if entry.state]
            lines |= {row.line for row in rows if paths[row.file] == bytes(source) and row.line}
            for entry in unit.iter_DIEs():
                values = {name.removeprefix("DW_AT_"): each.value for name, each in entry.attributes.items()}
                if paths[values.get("decl_file", 0)] == bytes(source):
                    functions[values["name"].decode().removesuffix(".general")] = values["decl_line"]
    return functions, lines


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_names_and_lines_follow_code_that_moves(sandbox, level):
    source = sandbox.directory / "waves.py"
    functions, lines = read_tables(build(sandbox, LIBRARY, level), source)
    assert functions == {"waves.wave": 3, "waves.total": 7}
    assert {4, 5, 9, 10} <= lines <= {3, 4, 5, 7, 8, 9, 10, 11}

    units = set(sandbox.cache.glob("*/*.unit"))
    moved = build(sandbox, LIBRARY.replace("def total", "\n" * 70_000 + "def total"), level)
    assert set(sandbox.cache.glob("*/*.unit")) == units
    assert read_tables(moved, source) == (
        {"waves.wave": 3, "waves.total": 70_007},
        {line + 70_000 if line >= 7 else line for line in lines},
    )


def test_gdb_stops_at_a_python_line_and_shows_the_inlined_calls(sandbox):
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")
    build(sandbox, LIBRARY)
    steps = ["set breakpoint pending on", "break waves.py:5", "run", "backtrace 3"]
    command = ["gdb", "-nx", "-batch", "-iex=set debuginfod enabled off", *(f"-ex={step}" for step in steps)]
    command += ["--args", sys.executable, LAUNCHER, "run", "main.py", "100"]
    session = subprocess.run(
        command,
        cwd=sandbox.directory,
        env=sandbox.environment,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    if "ptrace" in session.stderr:
        pytest.skip("this system does not let gdb trace a process")
    frames = re.findall(
        r"^#\d+ +(?:0x\w+ in )?(\S+) \(\) at \S*/(\w+\.py):(\d+)", session.stdout, re.MULTILINE
    )
    assert frames[:3] == [
        ("waves.wave", "waves.py", "5"),
        ("waves.total", "waves.py", "10"),
        ("<module>", "main.py", "4"),
    ], session.stdout + session.stderr
