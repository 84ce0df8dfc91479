"""Each program in conformance/ gives CPython's output, exit status and last error line, in every mode."""

import pytest

from harness import ROOT

PROGRAMS = sorted((ROOT / "tests" / "conformance").glob("*.py"))
MODES = {"default": [], "compile-all": ["--compile-all"], "stress-exits": ["--stress-exits", "3"]}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_matches_cpython(sandbox, program, mode):
    sandbox.compare(program, *MODES[mode], whole_stderr=False)


def test_compile_all_enters_native_code(sandbox):
    stayed_python = [
        program.stem
        for program in PROGRAMS
        if not (sandbox.run(program, "--compile-all").stats or {}).get("native_entries")
    ]
    assert len(PROGRAMS) - len(stayed_python) >= 45, stayed_python
