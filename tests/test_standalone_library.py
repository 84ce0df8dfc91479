"""The builtins and the library without CPython, against CPython.

In programs/standalone_library, a line that starts with `>` is a case: an expression, perhaps after statements
and semicolons. It is tried with all the values of the variables that it names and `each` defines. The other
lines are Python.
"""

import re
import shutil
import subprocess
import sys

import pytest

from fuzzing import grammar
from fuzzing.executor import STANDALONE, THROUGH_C, Executor, refusals
from fuzzing.trial import Settings, attempt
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


def test_the_ways_to_read_the_standard_input(sandbox):
    source = """
        import sys
        input = sys.stdin.readline
        def main():
            count = int(input())
            print([list(map(int, input().split())) for _ in range(count)])
            print(sys.stdin.read(2), repr(sys.stdin.readline(2)), repr(next(sys.stdin)))
            print(*[line.rstrip() for line in iter(input, "end\\n")], sep=",")
            print(list(map(str.strip, sys.stdin)))
        main()
        """
    assert compare(sandbox, source, "2\n1 2\n3\né€abc\r\nx\ny\nend\n z \n").stdout.endswith("x,y\n['z']\n")
    assert compare(sandbox, "print(sum(map(int, open(0).read().split())))", "1 2\r\n3").stdout == "6\n"


def test_a_file_that_is_left_open_is_written(sandbox):
    source = "import sys\nlog = open('log', 'w')\nprint('kept', file=log)\nsys.exit(3)"
    _, binary = built(sandbox, source)
    assert subprocess.run([binary], cwd=sandbox.directory).returncode == 3
    assert (sandbox.directory / "log").read_text() == "kept\n"


def test_a_missing_file_ends_the_program(sandbox):
    result = compare(sandbox, "with open('absent') as file:\n    print(file.read())")
    assert result.stderr == "FileNotFoundError: [Errno 2] No such file or directory: 'absent'\n"


@pytest.fixture(scope="module")
def executor():
    with Executor() as executor:
        yield executor


@pytest.mark.parametrize(
    "source", ["'a'.encode('utf-16')", "open('data', errors='ignore')", "'{.real}'.format(1)"]
)
def test_what_has_no_model_is_refused(executor, source):
    (cause,) = refusals(executor.standalone(source, []))
    assert cause.endswith("needs CPython")


@pytest.mark.parametrize("path", [STANDALONE, THROUGH_C])
def test_random_programs_are_built_and_match_cpython(executor, path):
    if path == THROUGH_C and not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    seeds = range(len(grammar.load(standalone=True).themes) if path == STANDALONE else 8)
    trials = [attempt(executor, seed, Settings(extra_flags=["-O0"], path=path)) for seed in seeds]
    assert {trial.seed: trial.symptom for trial in trials if trial.symptom} == {}
    assert sum(trial.compared for trial in trials) >= 0.7 * len(trials)
