"""Compiled libraries under the tools that people use on Python code."""

import json

import pytest

LIBRARY = '''
"""Sums."""

def total(n: int, /, step: int = 2, *, start: int = 0) -> int:
    """
    >>> total(100)
    9900
    """
    result = start
    for i in range(n):
        result += i * step
    if result < 0:
        return 0
    return result

class Counter:
    def count(self, n: int):
        return sum([i % 3 for i in range(n)])
'''
USE = "import hasten\nhasten.install('sums')\nimport sums\n"


@pytest.fixture(autouse=True)
def library(sandbox):
    return sandbox.write("sums.py", LIBRARY)


def test_inspect_pickle_doctest_and_mock(sandbox):
    program = f"""{USE}
import copy, doctest, inspect, pickle, typing, unittest.mock
print(inspect.signature(sums.total), typing.get_type_hints(sums.total), inspect.isfunction(sums.total))
print(inspect.getsourcelines(sums.total), sums.__doc__, sums.total.__code__.co_varnames)
print(pickle.loads(pickle.dumps(sums.total))(10), copy.deepcopy(sums.total) is sums.total)
print(pickle.loads(pickle.dumps(sums.Counter().count))(10))
print(doctest.testmod(sums))
with unittest.mock.patch("sums.total", autospec=True, return_value=1):
    print(sums.total(3), inspect.signature(sums.total))
print(sums.total(4))
"""
    expected = sandbox.application(program, env={"HASTEN_IMPORT": "python"})
    actual = sandbox.application(program)
    assert "failed=0, attempted=1" in expected.stdout
    assert (actual.stdout, actual.stderr, actual.native_entries) == (expected.stdout, "", 4)


def test_pdb_stops_in_the_python_body(sandbox):
    program = (
        f"{USE}import pdb\nsums.total(5)\nprint(pdb.Pdb(nosigint=True).runcall(sums.total, 4))\nsums.total(5)"
    )
    commands = "break 11\ncontinue\np result, i\nwhere\n!result = 70\nnext\nclear 1\ncontinue\n"
    expected = sandbox.application(program, input=commands, env={"HASTEN_IMPORT": "python"})
    actual = sandbox.application(program, input=commands)
    assert "(12, 3)" in expected.stdout and expected.stdout.endswith("70\n")
    assert (actual.stdout, actual.stderr, actual.native_entries) == (expected.stdout, "", 2)


@pytest.mark.parametrize("core", ["ctrace", "sysmon"])
def test_coverage_measures_the_python_bodies(sandbox, core):
    pytest.importorskip("coverage")
    program = f"""
import coverage, warnings
warnings.simplefilter("ignore", coverage.exceptions.CoverageWarning)
measure = coverage.Coverage(branch=True, include="sums.py")
measure.start()
{USE}
sums.total(5)
measure.stop()
measure.json_report(outfile="-")
sums.Counter().count(5)
"""
    env = {"COVERAGE_CORE": core}
    expected = sandbox.application(program, env=env | {"HASTEN_IMPORT": "python"})
    actual = sandbox.application(program, env=env)
    measured = json.loads(actual.stdout)["files"]["sums.py"]
    assert measured["missing_lines"] == [12, 17]
    assert measured == json.loads(expected.stdout)["files"]["sums.py"]
    assert (actual.stderr, actual.native_entries) == ("", 1)


def test_pytest_backend(sandbox, library):
    (sandbox.directory / "src").mkdir()
    library.rename(sandbox.directory / "src/sums.py")
    sandbox.write("src/small.ppy", "def double(x):\n    return 2 * x\n")
    sandbox.write(
        "tests/test_sums.py",
        """
        import hasten, small, sums

        def test_total(monkeypatch):
            assert sums.total(100) == 9900
            monkeypatch.setattr(sums, "range", lambda n: [1], raising=False)
            assert sums.total(100) == 2

        def test_flags_arrive():
            assert small.double(2) == 4
            assert "double" in hasten.native_imports()["small"]

        def test_that_fails():
            assert sums.total(3) == 7
        """,
    )
    stats = sandbox.base / "stats.json"
    command = ["test", "--backend", "pytest", "--compile-all", "tests", "--", "-q", "-p", "no:xdist"]
    passing = sandbox.hasten(*command, "-k", "not fails", env={"HASTEN_STATS": stats})
    assert (passing.status, passing.stderr) == (0, ""), passing.stdout
    assert "2 passed, 1 deselected" in passing.stdout
    assert json.loads(stats.read_text())["native_entries"] >= 2
    failing = sandbox.hasten(*command)
    assert failing.status == 1
    assert "assert 6 == 7" in failing.stdout


def test_pytest_backend_with_a_namespace_package(sandbox, library):
    sandbox.write("src/acme/maths/geo/__init__.py", library.read_text())
    sandbox.write("tests/test_a.py", "from acme.maths import geo\ndef test(): assert geo.total(100) == 9900")
    sandbox.write("tests/test_b.py", "def test(): pass")
    command = ["-m", "hasten", "test", "--backend", "pytest"]
    served = sandbox.application(command, "tests/test_a.py")
    assert (served.status, served.stderr, served.native_entries) == (0, "", 1)
    idle = sandbox.application(command, "tests/test_b.py")
    assert idle.status == 0 and "no module that the tests imported was compiled" in idle.stderr


def test_ipython(sandbox):
    pytest.importorskip("IPython")
    program = r"""
        from IPython.core.interactiveshell import InteractiveShell
        import hasten

        shell = InteractiveShell.instance()

        def run(cell):
            before = hasten._driver.counters()[0]
            outcome = shell.run_cell(cell)
            error = outcome.error_in_exec and type(outcome.error_in_exec).__name__
            print("=>", outcome.result, error, hasten._driver.counters()[0] > before)

        LOOP = "def total(n):\n    return sum([i * i % 7 for i in range(n)]) * scale\n"
        run("%load_ext hasten\nscale = 2")
        run(f"%%hasten -O1\n%xmode Plain\n{LOOP}total(5)")
        run("scale = 10\ntotal(5)")
        run("total(None)")
        run("%%hasten\ndef broken(:")
        run("%%hasten --fast\npass")
        run(f"import hasten\n@hasten.jit\n{LOOP}total(4)")
        WAIT = "await asyncio.sleep(0, total(5))"
        run(f"%%hasten\nimport asyncio\nscale = await asyncio.sleep(0, 3); x = 1\n{LOOP}{WAIT}")
        run("from __future__ import annotations")
        run(f"%%hasten\n{LOOP.replace('(n):', '(n) -> Absent:')}total(5), total.__annotations__")
        run(f"%%hasten\n{WAIT}\n@(lambda f: f)\ndef f(n: Absent): pass\n{LOOP}x = total(5); x")
        """
    result = sandbox.application(program, env={"IPYTHONDIR": sandbox.base / "ipython"})
    assert [line for line in result.stdout.splitlines() if line.startswith("=>")] == [
        "=> None None False",
        "=> 18 None True",
        "=> 90 None True",
        "=> None TypeError False",
        "=> None SyntaxError False",
        "=> None UsageError False",
        "=> 70 None True",
        "=> 27 None True",
        "=> None None False",
        "=> (27, {'return': 'Absent'}) None True",
        "=> 27 None True",
    ]
    assert result.stderr == "UsageError: %%hasten takes -O0 to -O3 and --compile-all, not '--fast'\n"
