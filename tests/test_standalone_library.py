"""The builtins and the library without CPython, against CPython.

In programs/standalone_library, a line that starts with `>` is a case: an expression, perhaps after statements
and semicolons. It is tried with all the values of the variables that it names and `each` defines. The other
lines are Python.
"""

import re
import subprocess
import sys

import pytest

from harness import ROOT, assert_same, finish

DIRECTORY = ROOT / "tests" / "programs" / "standalone_library"
VARIABLE = re.compile(r"each (\w+) in (.*)")
CASE = re.compile(r">(?:3\.(\d+))? (.*)")


def function_for(number, case, variables):
    """It prints a line for each result or error."""
    *statements, result = case.split("; ")
    used = [name for name in variables if re.search(rf"(?<![\w.'%]){name}\b(?!['=])", case)]
    lines = [f"for {name} in ALL_{name}:" for name in used] + ["try:"]
    loops = "".join(f"{' ' * (depth + 1)}{line}\n" for depth, line in enumerate(lines))
    margin = " " * len(lines)
    body = "".join(
        f"{margin} {statement}\n" for statement in [*statements, f"print({number}, repr(({result})))"]
    )
    handler = f"{margin}except Exception as error: print({number}, type(error).__name__, error)\n"
    return f"def case_{number}():\n{loops}{body}{handler}case_{number}()"


def program_of(text):
    """A case that starts with `>3.12` needs that version."""
    variables, parts = [], []
    for number, line in enumerate(text.splitlines(), 1):
        if match := VARIABLE.fullmatch(line):
            variables.append(match[1])
            parts.append(f"ALL_{match[1]} = {match[2]}")
        elif match := CASE.fullmatch(line):
            if sys.version_info.minor >= int(match[1] or 0):
                parts.append(function_for(number, match[2], variables))
        else:
            parts.append(line)
    return "\n".join([*parts, ""])


def built(sandbox, source):
    file = sandbox.write("main.py", source)
    result = sandbox.hasten("build", "--standalone", "-O0", file, "-o", "out")
    assert result.status == 0, result.stderr
    return file, sandbox.directory / "out" / "main"


def compare(sandbox, source, input=""):
    file, binary = built(sandbox, source)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    actual = finish(subprocess.Popen([binary], cwd=sandbox.directory, env={}, **pipes), input)
    assert_same(actual, sandbox.python("-W", "ignore", file, input=input), whole_stderr=False)
    return actual


@pytest.mark.parametrize("path", sorted(DIRECTORY.glob("*.txt")), ids=lambda path: path.stem)
def test_cases(sandbox, path):
    source = program_of(path.read_text(encoding="utf-8"))
    result = compare(sandbox, source)
    assert result.status == 0
    assert set(re.findall(r"^def case_(\d+)", source, re.M)) <= set(re.findall(r"^\d+", result.stdout, re.M))
