"""CPython's own regression tests, against compiled modules and compiled themselves."""

import ast
import json
import shutil
import sys
import sysconfig
import tokenize
from pathlib import Path

import pytest

from harness import ROOT

from .exclusions import EXCLUDED

STDLIB = Path(sysconfig.get_path("stdlib"))
TESTS = STDLIB / "test"
RUNNER = Path(__file__).with_name("run_suite.py")

MODULES = "bisect heapq colorsys difflib textwrap fractions statistics base64 fnmatch string random".split()
ALONE = "grammar int long float set generators coroutines asyncgen exceptions scope with patma".split()
# Each with the modules that it inherits tests from.
LANGUAGE = {name: [] for name in ALONE} | {
    "list": ["list_tests", "seq_tests"],
    "tuple": ["seq_tests"],
    "dict": ["mapping_tests"],
    "str" if sys.version_info >= (3, 13) else "unicode": ["string_tests"],
}


def without_excluded(module):
    """Blanks the excluded tests, so that the other lines keep their numbers."""
    with tokenize.open(TESTS / f"{module}.py") as file:
        lines = file.readlines()
    for cls in ast.parse("".join(lines)).body:
        for test in cls.body if isinstance(cls, ast.ClassDef) else []:
            owner = f"{module}.{cls.name}"
            if isinstance(test, ast.FunctionDef) and {owner, f"{owner}.{test.name}"} & EXCLUDED.keys():
                first = min(node.lineno for node in [test, *test.decorator_list]) - 1
                blank = ["\n"] * (test.end_lineno - first - 1)
                lines[first : test.end_lineno] = [" " * test.col_offset + "pass\n", *blank]
    return "".join(lines).encode(file.encoding)


def copy_tests(sandbox, modules):
    """Makes a `test` package of these modules, which finds the others in the installed one."""
    assert (TESTS / "test_grammar.py").exists(), f"{sys.executable} is installed without its regression tests"
    sandbox.write("test/__init__.py", f"__path__.append({str(TESTS)!r})\n")
    for module in modules:
        sandbox.write(f"test/{module}.py", without_excluded(module))
    # Tests look for their data beside themselves.
    for path in TESTS.iterdir():
        if path.suffix in (".txt", ".html") or path.name == "mathdata":
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, sandbox.directory / "test" / path.name)


def run_suite(sandbox, suite):
    output = sandbox.base / "outcome.json"
    result = sandbox.python(RUNNER, sandbox.directory, suite, output, cwd=sandbox.base / "tmp")
    assert result.status == 0, result.stderr[-2000:]
    return json.loads(output.read_bytes())


def compare(sandbox, suite, arguments, record_property):
    """Runs the suite before and after compiling. Gives the share of its tests that entered native code."""
    expected = run_suite(sandbox, suite)
    built = sandbox.hasten("build", "--python-extension", "--compile-all", *arguments, "-o", ".")
    assert built.status == 0, built.stderr
    actual = run_suite(sandbox, suite)
    record_property("suite", (suite, actual["ran"], actual["native"]))
    broken = {test: text for test, text in actual["failed"].items() if test not in expected["failed"]}
    if broken:
        pytest.fail("\n".join(f"{test}\n{text[-1500:]}" for test, text in broken.items()), pytrace=False)
    assert actual["ran"] == expected["ran"] > 0
    return actual["native"] / actual["ran"]


def test_each_exclusion_names_a_listed_difference():
    differences = (ROOT / "docs" / "correctness.md").read_text().partition("## Differences from CPython")[2]
    assert [test for test, excuse in EXCLUDED.items() if f"\n- {excuse}" not in differences] == []


@pytest.mark.long
@pytest.mark.parametrize("name", MODULES)
def test_compiled_module_passes_its_suite(sandbox, record_property, name):
    copy_tests(sandbox, [f"test_{name}"])
    if (STDLIB / name).is_dir():
        target = shutil.copytree(STDLIB / name, sandbox.directory / name)
    else:
        source = (STDLIB / f"{name}.py").read_bytes()
        # Its C accelerator would replace the functions under test.
        optional = f"try:\n    from _{name} import".encode()
        target = sandbox.write(f"{name}.py", source.replace(optional, b"try:\n    from _absent import"))
    assert compare(sandbox, f"test_{name}", [target], record_property) > 0.3


@pytest.mark.long
@pytest.mark.parametrize("name", LANGUAGE)
def test_compiled_suite_passes(sandbox, record_property, name):
    modules = [f"test_{name}", *LANGUAGE[name]]
    copy_tests(sandbox, modules)
    targets = [f"test/{module}.py" for module in modules]
    # Their code works on objects, where LLVM's optimizer is slow and has little to do.
    assert compare(sandbox, modules[0], ["-O0", *targets], record_property) > 0.6
