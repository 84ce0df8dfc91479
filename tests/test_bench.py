"""The benchmark harness: it must never show a figure for a run that went wrong."""

import dataclasses
import sys

import pytest

from bench import workload
from bench.contenders import CPYTHON, TWIN, Contender
from bench.measure import Failure, Meter, telling_line
from bench.race import Entry, Result, check_output, race
from bench.report import figure_table, mean_cell


def test_every_workload_has_a_size_and_a_twin():
    names = {each.name for each in workload.select([])}
    for suffix in ("py", "cpp"):
        assert names == {path.stem for path in workload.DIRECTORY.glob(f"*.{suffix}")}


def test_selection_expands_numeric_and_takes_sizes():
    chosen = workload.select(["numeric", "sieve=100", "trees"])
    assert [each.name for each in chosen] == [*workload.NUMERIC, "trees"]
    assert workload.Workload("sieve", 100) in chosen


@pytest.mark.parametrize(
    ("text", "cause"), [("seive", "no workload"), ("sieve=", "size"), ("sieve=-1", "size")]
)
def test_bad_selection_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        workload.select([text])


@pytest.mark.parametrize(("output", "line"), [(b"a\nc\n", 2), (b"a\n", 2), (b"a\nb", 2), (b"a\nb\n\n", 3)])
def test_any_difference_in_output_is_located(output, line):
    with pytest.raises(Failure, match=f"line {line} "):
        check_output(output, b"a\nb\n", "CPython")


def test_the_telling_line_is_the_first_error_or_else_the_last_line():
    assert (
        telling_line("building\nx.py:3: error: bad\nx.py:4: error: worse\n2 errors\n") == "x.py:3: error: bad"
    )
    assert telling_line("building\nKilled\n\n") == "Killed"


def test_a_mean_admits_what_it_leaves_out():
    assert mean_cell([1.0, 4.0]) == "2.00x"
    assert mean_cell([1.0, None, 4.0]) == "2.00x (2 of 3)"
    assert mean_cell([None]) == "-"


def test_table_has_ratios_failures_and_both_means():
    rows = {
        "sieve": {"C++": Result(0.5), "A": Result(1.0), "B": Result(failure="timed out")},
        "trees": {"C++": Result(0.25), "A": Result(2.0), "B": Result(5.0)},
    }
    lines = figure_table(rows, ["C++", "A", "B"], lambda result: result.cpu_seconds, 2).splitlines()
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:]] == [
        ["sieve", "0.50", "1.00 (2.00x)", "timed out"],
        ["trees", "0.25", "2.00 (8.00x)", "5.00 (20.0x)"],
        ["Geometric mean, all 2", "1.00x", "4.00x", "20.0x (1 of 2)"],
        ["Geometric mean, 1 numeric", "1.00x", "2.00x", "-"],
    ]


@pytest.fixture
def run_race(tmp_path):
    (tmp_path / "echo.py").write_text("import sys; print(sys.argv[1])")
    (tmp_path / "echo.cpp").write_text('extern "C" int puts(const char*); int main() { puts("twin"); }')

    def run(*field, timeout=120):
        meter = Meter(tmp_path, timeout)
        return race([Entry(each, tmp_path / "echo", meter, tmp_path) for each in field], ["7"], 1, 2)

    return run


def scripted(name, code):
    return Contender(name, version=(), run=(sys.executable, "-c", code))


def test_each_kind_of_failure_is_kept_and_has_no_figure(run_race):
    right = scripted("right", "print(7)")
    results = run_race(
        CPYTHON,
        TWIN,
        right,
        scripted("crash", "print(7); raise SystemExit(3)"),
        scripted("fickle", "import os; print(8 if os.path.exists('seen') else 7); open('seen', 'w')"),
        dataclasses.replace(right, name="refuses", compile=("false",)),
    )
    assert {name: result.failure for name, result in results.items()} == {
        "CPython": None,
        "C++": "wrong output",
        "right": None,
        "crash": "failed",
        "fickle": "wrong output",
        "refuses": "no compile",
    }
    assert [name for name, result in results.items() if result.cpu_seconds is not None] == [
        "CPython",
        "right",
    ]


def test_the_twin_is_the_oracle_without_cpython(run_race):
    results = run_race(TWIN, scripted("same", "print('twin')"), scripted("other", "print(7)"))
    assert [result.failure for result in results.values()] == [None, None, "wrong output"]


def test_an_output_with_no_oracle_is_not_trusted(run_race):
    assert run_race(scripted("alone", "print(7)"))["alone"].failure == "unchecked"


def test_a_command_that_never_ends_is_stopped(run_race):
    results = run_race(scripted("stuck", "import signal; signal.pause()"), timeout=0.2)
    assert results["stuck"].failure == "timed out"
