"""Times each workload under Hasten, as C++ and under the peers, and checks every output."""

import argparse
import dataclasses
import json
import os
import platform
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import (
    arrays,
    calls,
    chart,
    checking,
    contenders,
    editing,
    incremental,
    kernels,
    owned,
    parallel,
    plugins,
    report,
    scaling,
    standalone,
    threads,
    ufuncs,
    workload,
    xla,
)
from bench.contenders import CPYTHON, PEERS, TWIN, Contender
from bench.measure import Failure, Meter
from bench.race import Entry, race
from bench.report import Results, Row

START_RUNS = 30
# Each is an option that measures one thing and stops.
STUDIES = {
    "scaling": (scaling.report, "time compiling projects of 1,000 and 10,000 lines"),
    "incremental": (incremental.report, "time rebuilding a project of 50 modules"),
    "editing": (editing.report, "time the language server on each keystroke in a file of 1,000 lines"),
    "threads": (threads.report, "time numeric functions in one thread and in two"),
    "calls": (calls.report, "time a call from Python to a compiled function"),
    "owned": (owned.report, "time a library on data that its caller owns"),
    "arrays": (arrays.report, "time array kernels beside Numba, Pythran and NumPy"),
    "ufuncs": (ufuncs.report, "time ppspecial's ufuncs beside postpyc's build"),
    "plugins": (plugins.report, "time programs that use a library with a plugin, beside the library alone"),
    "xla": (xla.report, "time functions under `@xla.jit`, beside plain Python and NumPy"),
    "parallel": (parallel.report, "time parallel loops on one thread and on two"),
    "standalone": (standalone.report, "time executables beside `hasten run`, and hello-world beside C"),
    "kernels": (kernels.report, "time compiling a real-time experiment for each device"),
    "checking": (checking.report, "time `hasten check` beside mypy on a project of 10,000 lines"),
}


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else list(dict.fromkeys(text.split(",")))
    for name in names:
        if name not in PEERS:
            raise argparse.ArgumentTypeError(
                f"no peer is named {name!r}; choose from none, {', '.join(PEERS)}"
            )
    return names


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="NAME, NAME=SIZE or numeric (default: all)")
    add(
        "--peers",
        type=peer_list,
        default=list(PEERS),
        help=f"none, or some of {','.join(PEERS)} (default: all)",
    )
    add("--install-peers", action="store_true", help="make an environment for each of the peers, and stop")
    add("--repeat", type=positive, default=3, metavar="N", help="take the best of N (default: 3)")
    add("--timeout", type=positive, default=180, metavar="SECONDS", help="for each command (default: 180)")
    add("--jobs", type=positive, default=1, metavar="N", help="time N workloads at once (default: 1)")
    studies = parser.add_mutually_exclusive_group()
    for name, (_, purpose) in STUDIES.items():
        studies.add_argument(
            f"--{name}", dest="study", action="store_const", const=name, help=f"{purpose}, and stop"
        )
    add("--chart", type=Path, metavar="FILE", help="also draw the running times there, as SVG")
    add("--chart-from", type=Path, metavar="JSON", help="draw these saved figures, and measure nothing")
    add("--chart-peers", type=Path, metavar="JSON", help="draw any peer that is not measured from these")
    add("--json", type=Path, metavar="FILE", help="also write the figures there")
    add("--hasten", metavar="COMMAND", help="time this build, given by its absolute path, instead of .venv's")
    return parser


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.platform()}"


def measure(
    hasten: Contender,
    field: Sequence[Contender],
    workloads: Sequence[workload.Workload],
    repeat: int,
    timeout: int,
    jobs: int,
) -> Results:
    versions = {each.name: each.installed_version() for each in field}
    with tempfile.TemporaryDirectory(prefix="hasten-bench-") as directory:
        scratch = Path(directory)
        meter = Meter(scratch, timeout)

        def time_workload(each: workload.Workload) -> Row:
            print(f"==> {each.name}", file=sys.stderr)
            entries = [
                Entry(contender, workload.DIRECTORY / each.name, meter, scratch) for contender in field
            ]
            for entry in entries:
                if versions[entry.contender.name] is None:
                    entry.result.fail(Failure("not installed", "see ./dev bench --install-peers"))
            return race(entries, [str(each.size)], compiles=repeat, runs=repeat)

        with ThreadPoolExecutor(jobs) as pool:
            # Only the main thread is told of Ctrl-C, so one job stays on it.
            timed = (pool.map if jobs > 1 else map)(time_workload, workloads)
            rows = {each.name: row for each, row in zip(workloads, timed, strict=True)}
        trivial = scratch / "trivial.py"
        trivial.write_text("print(6 * 7)\n")
        entries = [Entry(contender, trivial, meter, scratch) for contender in (CPYTHON, hasten)]
        start = race(entries, [], compiles=1, runs=START_RUNS)
    notes = {each.name: each.note for each in field}
    sizes = {each.name: each.size for each in workloads}
    return Results(describe_machine(), repeat, versions, notes, sizes, rows, start, jobs)


def study(name: str, hasten: Sequence[str], repeat: int, timeout: int) -> int:
    run, _ = STUDIES[name]
    try:
        print(run(hasten, repeat, timeout))
    except Failure as failure:
        print(f"error: {failure.kind}: {failure.detail}", file=sys.stderr)
        return 1
    return 0


def draw(file: Path, results: Results, earlier: Results | None) -> None:
    file.write_text(chart.svg(list(results.workloads), chart.series_of(results, earlier)), encoding="utf-8")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args(arguments)
    if options.install_peers:
        return 0 if all([contenders.install(peer) for peer in options.peers]) else 1
    if (options.chart_from or options.chart_peers) and not options.chart:
        parser.error("--chart-from and --chart-peers need --chart")
    if options.study and (options.workloads or options.json or options.chart):
        parser.error(f"--{options.study} takes no workloads, --json or --chart")
    if options.chart_from and (options.workloads or options.json):
        parser.error("--chart-from takes no workloads or --json")
    try:
        workloads = workload.select(options.workloads)
        earlier = report.load(options.chart_peers) if options.chart_peers else None
        if options.chart_from:
            draw(options.chart, report.load(options.chart_from), earlier)
            return 0
        for file in filter(None, [options.json, options.chart]):
            file.touch()  # Better to learn now than after an hour of measuring.
        command = shlex.split(options.hasten or "") or [str(Path(sys.executable).with_name("hasten"))]
    except (ValueError, OSError) as error:
        parser.error(str(error))

    if options.study:
        return study(options.study, command, options.repeat, options.timeout)
    hasten = contenders.hasten(tuple(command))
    field = [TWIN, hasten, *(PEERS[peer] for peer in options.peers)]
    results = measure(hasten, field, workloads, options.repeat, options.timeout, options.jobs)
    print(report.markdown(results, [each.name for each in field if each.compile]))
    if options.json:
        options.json.write_text(json.dumps(dataclasses.asdict(results), indent=1) + "\n")
    if options.chart:
        draw(options.chart, results, earlier)
    # A peer's failure is a finding; ours is an error.
    ours = [row[each.name] for row in results.workloads.values() for each in (TWIN, hasten)]
    return 1 if any(result.failure for result in [*ours, *results.start.values()]) else 0


if __name__ == "__main__":
    sys.exit(main())
