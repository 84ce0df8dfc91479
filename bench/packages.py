"""Compiles published packages unchanged, runs their own suites, and times them beside CPython and mypyc."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from bench import workload
from bench.__main__ import describe_machine, positive
from bench.measure import Failure, Meter, telling_line
from bench.package_sources import ENVIRONMENT, PACKAGES, PYTHON, Package
from bench.race import Result, best, check_output
from bench.report import table

# Hasten's time, as a multiple of CPython's.
SLOWEST_ALLOWED = 1.05
TIMEOUT = 3600
# An empty value is as good as none.
VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}


@dataclass
class Trial:
    """One package, in a copy of its sdist for each contender."""

    package: Package
    trees: dict[str, Path]
    results: dict[str, Result]
    suite: str = "not run"
    faults: list[str] = field(default_factory=list)

    def ratio(self, contender: str) -> float | None:
        own, plain = (self.results[name].cpu_seconds for name in (contender, "CPython"))
        return own / plain if own and plain else None


def compile_trees(trial: Trial, hasten: Sequence[str], meter: Meter) -> None:
    target = trial.package.target
    commands = {
        "Hasten": [*hasten, "build", "--python-extension", target, "-o", "."],
        "mypyc": [PYTHON, "-m", "mypyc", target],
    }
    for name, tree in trial.trees.items():
        variables = {"HASTEN_CACHE_DIR": str(tree.with_name("cache")), "HASTEN_STRICT": "1"}
        try:
            if name in commands:
                run = meter.run(commands[name], tree, variables, "no compile")
                trial.results[name].compile_seconds = run.cpu_seconds
        except Failure as failure:
            trial.results[name].fail(failure)


def run_suite(package: Package, tree: Path) -> dict[str, str]:
    """The outcome of each test: passed, skipped, failure or error."""
    record = tree.with_name("outcomes.xml")
    # An sdist may lack a module that some of its test files import.
    options = ["-q", "--continue-on-collection-errors", "--hypothesis-seed=1", f"--junit-xml={record}"]
    command = [PYTHON, "-m", "pytest", *options, package.suite]
    variables = os.environ | VARIABLES | {"HASTEN_STATS": str(tree.with_name("stats.json"))}
    result = subprocess.run(command, cwd=tree, env=variables, capture_output=True, timeout=TIMEOUT)
    log = (result.stdout + result.stderr).decode(errors="replace")
    tree.with_name("suite.log").write_text(log)
    if result.returncode not in (0, 1) or not record.exists():
        raise Failure("failed", f"pytest ended with status {result.returncode}: {telling_line(log)}")
    return {
        f"{case.get('classname')}.{case.get('name')}": next(
            (kind for kind in ("error", "failure", "skipped") if case.find(kind) is not None), "passed"
        )
        for case in ElementTree.parse(record).iter("testcase")
    }


def compare_suites(trial: Trial) -> None:
    """An sdist may lack the data for some of its tests, so what counts is that no outcome changes."""
    try:
        expected, actual = (run_suite(trial.package, trial.trees[name]) for name in ("CPython", "Hasten"))
    except Failure as failure:
        trial.suite = failure.kind
        trial.faults.append(failure.detail)
        return
    for test in sorted(expected.keys() | actual.keys()):
        if actual.get(test) != expected.get(test):
            trial.faults.append(f"{test}: {actual.get(test)}, but under CPython {expected.get(test)}")
    stats = trial.trees["Hasten"].with_name("stats.json")
    entries = json.loads(stats.read_bytes())["native_entries"] if stats.exists() else 0
    if not entries:
        trial.faults.append("the suite ran no native code")
    passing = [test for test, outcome in expected.items() if outcome == "passed"]
    passed = sum(actual.get(test) == "passed" for test in passing)
    trial.suite = f"{passed:,} of {len(passing):,}, in {entries:,} native calls"


def time_workload(trial: Trial, meter: Meter, repeat: int) -> None:
    """The contenders take turns. The first turn only writes the bytecode caches."""
    program = workload.DIRECTORY / "packages" / f"use_{trial.package.name}.py"
    command = [PYTHON, str(program), str(trial.package.size)]
    expected = None
    for turn in range(1 + repeat):
        for name, tree in trial.trees.items():
            result = trial.results[name]
            if result.failure or trial.results["CPython"].failure:
                continue
            try:
                run = meter.run(command, tree, VARIABLES | {"PYTHONPATH": str(tree)})
                expected = run.output if expected is None else expected
                check_output(run.output, expected, "CPython")
            except Failure as failure:
                result.fail(failure)
                continue
            if turn > 0:
                result.cpu_seconds = best(result.cpu_seconds, run.cpu_seconds)


def judge(trial: Trial) -> None:
    for name in "CPython", "Hasten":
        if trial.results[name].failure:
            trial.faults.append(f"{name}: {trial.results[name].failure}: {trial.results[name].detail}")
    if (ratio := trial.ratio("Hasten")) and ratio > SLOWEST_ALLOWED:
        trial.faults.append(f"Hasten takes {ratio:.2f} times as long as CPython")


def markdown(trials: Sequence[Trial], compilers: Sequence[str]) -> str:
    def seconds(figure: float | None) -> str:
        return "-" if figure is None else f"{figure:.2f} s"

    rows = [["Package", "Tests passed", "CPython", *compilers, *(f"Compiling, {name}" for name in compilers)]]
    notes = []
    for trial in trials:
        row = [f"{trial.package.name} {trial.package.version}", trial.suite]
        row.append(seconds(trial.results["CPython"].cpu_seconds))
        for name in compilers:
            ratio = trial.ratio(name)
            row.append(f"{ratio:.2f}x" if ratio else trial.results[name].failure or "-")
        rows.append(row + [seconds(trial.results[name].compile_seconds) for name in compilers])
        if (peer := trial.results.get("mypyc")) and peer.failure:
            notes.append(f"- mypyc on {trial.package.name}: {peer.detail}")
    heading = f"CPU time, as a multiple of CPython's. {describe_machine()}, Python {sys.version.split()[0]}."
    return "\n\n".join(filter(None, [heading, table(rows), "\n".join(notes)]))


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev packages", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="PACKAGE", help=f"{', '.join(p.name for p in PACKAGES)} (default: all)")
    add("--repeat", type=positive, default=5, metavar="N", help="take the best of N (default: 5)")
    add("--no-mypyc", action="store_true", help="leave mypyc out")
    add("--no-suites", action="store_true", help="only time the workloads")
    add("--keep", type=Path, metavar="DIR", help="leave the trees and logs in this new directory")
    add("--hasten", metavar="COMMAND", help="use this build, given by its absolute path, instead of .venv's")
    return parser


def try_package(package: Package, options: argparse.Namespace, meter: Meter, scratch: Path) -> Trial:
    print(f"==> {package.name}", file=sys.stderr)
    names = ["CPython", "Hasten", *["mypyc"] * (not options.no_mypyc)]
    trees = {name: package.unpack(scratch / package.name / name) for name in names}
    trial = Trial(package, trees, {name: Result() for name in names})
    hasten = shlex.split(options.hasten or "") or [str(Path(sys.executable).with_name("hasten"))]
    compile_trees(trial, hasten, meter)
    if not options.no_suites and not trial.results["Hasten"].failure:
        compare_suites(trial)
    time_workload(trial, meter, options.repeat)
    judge(trial)
    return trial


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args(arguments)
    known = {package.name: package for package in PACKAGES}
    for name in set(options.names) - known.keys():
        parser.error(f"no package is named {name!r}; choose from {', '.join(known)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    chosen = [known[name] for name in dict.fromkeys(options.names or known)]
    with tempfile.TemporaryDirectory(prefix="hasten-packages-") as directory:
        meter = Meter(Path(directory), TIMEOUT)
        scratch = (options.keep or Path(directory)).resolve()
        try:
            ENVIRONMENT.ensure()
            trials = [try_package(package, options, meter, scratch) for package in chosen]
        except Failure as failure:
            print(f"error: {failure.detail}", file=sys.stderr)
            return 2
    print(markdown(trials, list(trials[0].trees)[1:]))
    for trial in trials:
        for fault in trial.faults:
            print(f"error: {trial.package.name}: {fault}", file=sys.stderr)
    return 1 if any(trial.faults for trial in trials) else 0


if __name__ == "__main__":
    sys.exit(main())
