"""The command line, and the commands other than `run`, `explain` and those of the cache."""

import json
import re

import pytest

ARGV = "import sys; print(sys.argv[1:])"
LOOP = """
def triangle(n):
    total = 0
    for i in range(n):
        total += i
    return total

print(triangle(100))
"""
# Only a program run by Hasten has the driver mapped.
DIFFERS = """
import sys
mapped = "_driver" in open("/proc/self/maps").read()
print("same")
print("mapped", mapped)
print("mapped", mapped, file=sys.stderr)
sys.exit(3 * mapped)
"""


def test_version(sandbox):
    version = sandbox.python("-c", "import hasten; print(hasten.__version__)").stdout
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", version)
    assert sandbox.hasten("--version").stdout == f"hasten {version}"


@pytest.mark.parametrize(
    ("command", "option"),
    [("", "--opt-level"), ("run", "--stress-exits"), ("emit", "--output"), ("cache gc", "--max-bytes")],
)
def test_help(sandbox, command, option):
    result = sandbox.hasten(*command.split(), "--help")
    assert result.status == 0
    assert option in result.stdout


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        (["main.py"], []),
        (["main.py", "a", "test", "[1,2]", "", "++", "-"], ["a", "test", "[1,2]", "", "++", "-"]),
        (["run", "main.py", "a", "--compile-all", "b", "--", "-c", "--", "-h"], ["a", "b", "-c", "--", "-h"]),
        (["-O", "1", "--color=never", "-q", "main.py", "a"], ["a"]),
        (["-qO", "3", "run", "--stress-exits", "2", "main.py"], []),
        (["--stress-exits", "2", "main.py", "-O0"], []),
        (["run", "-m", "main", "a", "--", "-m"], ["a", "-m"]),
        (["-m", "main", "a"], ["a"]),
    ],
)
def test_which_words_reach_the_program(sandbox, words, arguments):
    sandbox.write("main.py", ARGV)
    result = sandbox.hasten(*words)
    assert (result.stdout, result.stderr) == (f"{arguments}\n", "")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "no command given"),
        ("cache", "no command given"),
        ("run", "needs either a FILE or `-m MODULE`"),
        ("run main.py -m main", "needs either a FILE or `-m MODULE`"),
        ("explian main.py", "did you mean `explain`?"),
        ("rn main.py", "did you mean `run`?"),
        ("run -compile-all main.py", "did you mean `--compile-all`?"),
        ("--color=alwys main.py", "did you mean `always`?"),
        ("--color Never main.py", "did you mean `never`?"),
        ("test --backend py.test", "did you mean `pytest`?"),
        ("cache stats", "did you mean `status`?"),
        ("run --compile-al main.py", "did you mean `--compile-all`?"),
        ("main.py --frobnicate", "go after `--`"),
        ("emit lvm-ir main.py", "did you mean `llvm-ir`?"),
        ("-O 4 main.py", "--opt-level"),
        ("--color blue main.py", "--color"),
        ("run --stress-exits 0 main.py", "--stress-exits"),
        ("run main.py --stress-exits", "--stress-exits"),
        ("cache gc --max-bytes -1", "--max-bytes"),
        ("cache gc --max-age-days soon", "--max-age-days"),
        ("doctor extra", "extra"),
        ("doctor -- extra", "only `run` and `test`"),
        ("build --warm --compile-all main.py", "--compile-all"),
        ("emit header --standalone main.py", "only a C library has a header"),
        ("build --library --ext-module main.py", "excludes"),
        ("test --backend pytest --unsafe", "takes neither"),
        ("run --pgo=x main.py", "cannot read the profile x"),
        ("emit ptx main.py", "main.py has no GPU kernel"),
        ("emit ir missing.py", "cannot read missing.py"),
        ("build --warm missing.py", "cannot read missing.py"),
        ("test missing.py", "cannot read missing.py"),
        ("emit ir .", "`-o`"),
        ("emit ir main.py -o main.py", "would overwrite"),
        ("emit ir main.py -o missing/out.ir", "cannot write missing/out.ir"),
        ("run main.py --report-opt-json missing/report.json", "cannot write missing/report.json"),
    ],
)
def test_refusals(sandbox, command, message):
    sandbox.write("main.py", ARGV)
    result = sandbox.hasten(*command.split())
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_no_strict_does_not_concern_run(sandbox):
    sandbox.write("main.py", ARGV)
    result = sandbox.hasten("--no-strict", "main.py")
    assert (result.status, result.stdout, result.stderr) == (0, "[]\n", "")


def test_colour(sandbox):
    assert "\033[" in sandbox.hasten("--color", "always", "emit", "ir", "missing.py").stderr
    assert "\033[" not in sandbox.hasten("emit", "ir", "missing.py").stderr


def test_report_is_the_same_from_the_cache(sandbox):
    cold, warm = sandbox.run(LOOP, "--report-opt"), sandbox.run(LOOP, "--report-opt")
    assert (warm.report, warm.stderr, warm.stdout) == (cold.report, cold.stderr, "4950\n")
    entry = warm.function("triangle")
    assert (entry["line"], entry["status"], entry["reason"]) == (1, "native", None)
    assert entry["file"] == str(sandbox.directory / "main.py")
    assert re.search(r"native +triangle", warm.stderr)


def test_build_reports_each_file_of_a_directory_once(sandbox):
    sandbox.write("app/lib.py", LOOP)
    sandbox.write("app/main.py", "import lib")
    result = sandbox.hasten("build", "--warm", "app", "--report-opt-json", "report.json")
    assert (result.status, result.stdout.count("built ")) == (0, 2)
    assert "4950" not in result.stdout
    names = [
        entry["name"] for entry in json.loads((sandbox.directory / "report.json").read_text())["functions"]
    ]
    assert sorted(names) == ["<module>", "<module>", "triangle"]


@pytest.mark.parametrize(
    ("kind", "text"), [("lowered-ir", "triangle"), ("ir", "triangle"), ("llvm-ir", "define ")]
)
def test_emit(sandbox, kind, text):
    sandbox.write("main.py", LOOP)
    printed = sandbox.hasten("emit", kind, "main.py")
    assert text in printed.stdout
    assert sandbox.hasten("emit", kind, "main.py", "-o", "out.txt").stdout == ""
    assert (sandbox.directory / "out.txt").read_text() == printed.stdout


def test_emit_directory_keeps_the_layout(sandbox):
    for name in ["app/a.py", "app/sub/a.py", "app/.hidden/b.py", "app/env/c.py", "app/env/pyvenv.cfg"]:
        sandbox.write(name, "")
    assert sandbox.hasten("emit", "linked-ir", "app", "-o", "out").status == 0
    out = sandbox.directory / "out"
    assert sorted(str(path.relative_to(out)) for path in out.rglob("*.*")) == ["a.ir", "sub/a.ir"]


def test_differential_match(sandbox):
    sandbox.write("a.py", LOOP)
    sandbox.write("sub/b.py", "import sys; assert sys.argv[1:] == ['-x'] and input() == 'line'; sys.exit(5)")
    with sandbox.write("input.txt", "line\n").open() as file:
        result = sandbox.hasten("test", "--compile-all", "--", "-x", stdin=file)
    assert result.status == 0
    assert "sub/b.py (both end with status 5)\n2 of 2 programs matched" in result.stdout


def test_differential_mismatch(sandbox):
    sandbox.write("main.py", DIFFERS)
    result = sandbox.python("-m", "hasten", "test", "main.py")
    assert result.status == 1
    assert "   same\n  -mapped False\n  +mapped True\n" in result.stdout
    assert "stderr under Hasten" in result.stdout
    assert "exit status: 0 under CPython, 3 under Hasten" in result.stdout


def test_doctor(sandbox):
    result = sandbox.hasten("doctor", "--verbose")
    assert result.status == 0, result.stdout
    for fact in [str(sandbox.cache), str(sandbox.directory), "compiles, links and runs", "build-id"]:
        assert fact in result.stdout


def test_doctor_finds_an_unusable_cache(sandbox):
    sandbox.cache.write_text("")
    result = sandbox.hasten("doctor")
    assert result.status == 1
    assert re.search(r"cache +problem", result.stdout)


def test_a_report_does_not_replace_a_source_file(sandbox):
    sandbox.write("a.py", "print(1)\n")
    sandbox.write("b.py", "print(2)\n")
    result = sandbox.hasten("run", "--report-opt-json", "a.py", "b.py")
    assert result.status == 2
    assert "the report would replace a.py" in result.stderr
    assert (sandbox.directory / "a.py").read_text() == "print(1)\n"
