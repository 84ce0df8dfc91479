"""The benchmark harness: it must never show a figure for a run that went wrong."""

import dataclasses
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from bench import chart, projects, scaling, standalone, workload
from bench.__main__ import main
from bench.contenders import CPYTHON, TWIN, Contender
from bench.measure import Failure, Meter, telling_line
from bench.race import Entry, Result, check_output, race
from bench.report import Results, figure_table, goal_table, mean_cell
from harness import LAUNCHER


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


def test_goals_count_only_what_was_measured_and_met():
    rows = {
        "a": {"Hasten": Result(1, 29), "CPython": Result(9, 20), "PyPy": Result(2), "mypyc": Result(0.5)},
        "b": {"Hasten": Result(1, 30), "CPython": Result(9, 20), "PyPy": Result(1), "mypyc": Result()},
    }
    assert [
        [cell.strip() for cell in line.split("|")[1:-1]] for line in goal_table(rows).splitlines()[2:]
    ] == [
        ["a", "yes (2.00x)", "NO (0.50x)", "-", "yes (+9.0 MiB)"],
        ["b", "NO (1.00x)", "-", "-", "NO (+10.0 MiB)"],
        ["Met", "1 of 2", "0 of 2", "0 of 2", "1 of 2"],
    ]


def results_of(seconds, size=1):
    """`seconds` has each contender's times on the workloads a and b."""
    rows = {each: {name: Result(pair[i]) for name, pair in seconds.items()} for i, each in enumerate("ab")}
    return Results("machine", 1, dict.fromkeys(seconds, "1"), {}, {"a": 1, "b": size}, rows, {})


def test_saved_peers_are_drawn_against_their_own_twins_and_at_equal_sizes():
    now = results_of({"C++": (1, 1), "Hasten": (1, 4), "CPython": (9, None)})
    earlier = results_of({"C++": (2, 2), "Hasten": (7, 7), "CPython": (7, 7), "PyPy": (6, 6)}, size=2)
    assert chart.series_of(now, earlier) == [
        chart.Series("Hasten", {"a": 1, "b": 4, chart.MEAN: pytest.approx(2)}),
        chart.Series("CPython", {"a": 9}),
        chart.Series("PyPy (earlier run)", {"a": 3}),
    ]


def test_a_saved_run_is_drawn_on_a_log_scale_with_its_text_escaped(tmp_path):
    name = '<b a="&">'
    saved, image = tmp_path / "saved.json", tmp_path / "chart.svg"
    saved.write_text(json.dumps(dataclasses.asdict(results_of({"C++": (1, 1), name: (0.1, 1000)}))))
    assert main(["--chart", str(image), "--chart-from", str(saved)]) == 0
    marks = ElementTree.parse(image).iterfind("{*}path[@transform]")
    x = {mark[0].text: float(mark.get("transform").removeprefix("translate(").split()[0]) for mark in marks}
    assert (x[f"{name}, a: 0.10x"], x[f"{name}, b: 1000.0x"]) == (chart.LEFT, chart.RIGHT)
    assert x[f"{name}, geometric mean: 10.0x"] == (chart.LEFT + chart.RIGHT) / 2


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"workloads": {}}', json.dumps(dataclasses.asdict(results_of({"C++": (1, "slow")})))],
)
def test_a_file_of_other_figures_is_refused(tmp_path, capsys, text):
    (tmp_path / "saved.json").write_text(text)
    with pytest.raises(SystemExit):
        main(["--chart", str(tmp_path / "chart.svg"), "--chart-from", str(tmp_path / "saved.json")])
    assert "not written by --json" in capsys.readouterr().err


@pytest.mark.parametrize("lines", scaling.SIZES)
def test_a_generated_project_is_seeded_has_its_size_and_runs(tmp_path, lines):
    files = projects.generate(lines)
    assert files == projects.generate(lines) != projects.generate(lines, seed=1)
    assert sum(source.count("\n") for source in files.values()) == pytest.approx(lines, rel=0.02)
    for name, source in files.items():
        (tmp_path / name).write_text(source)
    assert subprocess.check_output([sys.executable, tmp_path / "main.py"]).count(b"\n") == 3 * (
        len(files) - 1
    )


def test_scaling_compiles_the_project_and_checks_its_output():
    point = scaling.measure([sys.executable, str(LAUNCHER)], 30, repeat=1, timeout=120)
    assert 0 < point.compiled <= point.functions
    assert "meets" in scaling.markdown(point, dataclasses.replace(point, cpu_seconds=11 * point.cpu_seconds))
    assert "misses" in scaling.markdown(point, dataclasses.replace(point, cpu_seconds=13 * point.cpu_seconds))
    with pytest.raises(Failure, match="wrong output"):
        scaling.measure(["echo"], 30, repeat=1, timeout=120)


def test_the_standalone_study_has_figures_only_for_what_ran():
    workloads = [workload.Workload("collatz", 300), workload.Workload("sieve", -(10**30))]
    text = standalone.measure([sys.executable, str(LAUNCHER)], workloads, repeat=1, timeout=120)
    rows = {cells[0]: cells[1:] for line in text.splitlines() if (cells := line.replace("|", " ").split())}
    assert float(rows["collatz"][1]) > 0
    assert rows["sieve"] == ["-", "failed", "-"]
    assert rows["C"] != rows["Standalone"]
