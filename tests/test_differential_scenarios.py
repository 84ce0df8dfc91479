"""Each program of these topics gives CPython's output, exit status and whole stderr, from native code."""

import re

import pytest

from harness import ROOT

TOPICS = ["globals", "lifetime", "tracebacks"]
PROGRAMS = [path for topic in TOPICS for path in sorted((ROOT / "tests" / "programs" / topic).glob("*.py"))]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_matches_cpython(sandbox, program):
    sandbox.compare(program.read_bytes())
    assert sandbox.compare(program.read_bytes(), "--compile-all").stats["native_entries"] > 0


@pytest.mark.parametrize(
    "program", sorted((ROOT / "tests" / "programs" / "native").glob("*.py")), ids=lambda path: path.stem
)
def test_only_the_marked_lines_make_boxed_values(sandbox, program):
    result = sandbox.compare(program.read_bytes(), "--compile-all")
    remarks = [remark["message"] for remark in result.report["remarks"] if remark["code"] == "boxed"]
    lines = program.read_text().splitlines()
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("# boxed")}
    assert {int(re.search(r"made on line (\d+)", message)[1]) for message in remarks} == marked
    assert result.function("main")["status"] != "python"


def test_captured_locals_keep_the_program_in_bytecode(sandbox):
    result = sandbox.compare("""
        import traceback
        def divide(n):
            total = 0
            for i in range(n):
                total += 1 // (3 - i)
        try:
            divide(10)
        except ZeroDivisionError as error:
            print(traceback.TracebackException.from_exception(error, capture_locals=True).stack[-1].locals)
    """)
    assert result.function("divide")["cause"]["code"] == "walks-stack"
