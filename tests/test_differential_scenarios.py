"""Each program of these topics gives CPython's output, exit status and whole stderr, from native code."""

import pytest

from harness import ROOT

TOPICS = ["globals", "lifetime", "tracebacks"]
PROGRAMS = [path for topic in TOPICS for path in sorted((ROOT / "tests" / "programs" / topic).glob("*.py"))]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_matches_cpython(sandbox, program):
    sandbox.compare(program.read_bytes())
    assert sandbox.compare(program.read_bytes(), "--compile-all").stats["native_entries"] > 0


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
