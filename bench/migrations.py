"""Migrates unannotated published packages, both ways, and checks that their tests end as before."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from bench.measure import Failure, telling_line
from bench.package_sources import ENVIRONMENT, Package
from bench.report import table

TIMEOUT = 3600
MODES = ["--keep-extension", "--in-place"]
UNANNOTATED = [
    Package(name, version, sha256, target=name, suite="tests", size=0)
    for name, version, sha256 in [
        ("parse", "1.22.4", "706d458feed5a81b02768d3156e8070baf6cee7d150a3a3c0cd43101a875c3b5"),
        ("pyasn1", "0.6.1", "6f580d2bdd84365380830acf45550f2511469f673cb4a5ae3857a3170128b034"),
        ("pycparser", "2.22", "491c8be9c040f5390f5bf44a5b07752bd07f56edf992381b05c701439eec10f6"),
        ("semantic_version", "2.10.0", "bdabb6d336998cbb378d4b9db3a4b56a1e3235701dc05ea2690d9a997ed5041c"),
    ]
]


def run_python(arguments: Sequence[str], tree: Path, *, native: bool = False) -> tuple[int, str]:
    variables = os.environ | {"PYTHONHASHSEED": "0", "HASTEN_CACHE_DIR": str(tree.with_name("cache"))}
    variables["PYTHONPATH"] = ":".join(filter(None, [str(tree.with_name("site")), os.getenv("PYTHONPATH")]))
    if not native:
        variables["HASTEN_IMPORT"] = "python"
    result = subprocess.run(
        [sys.executable, *arguments], cwd=tree, env=variables, capture_output=True, timeout=TIMEOUT
    )
    return result.returncode, (result.stdout + result.stderr).decode(errors="replace")


def outcomes_of_suite(package: Package, tree: Path, *, native: bool = False) -> dict[str, str]:
    record = tree.with_name("outcomes.xml")
    # The hook that finds `.ppy` modules has to be in the suite's child processes too.
    tree.with_name("site").mkdir()
    (tree.with_name("site") / "sitecustomize.py").write_text("import hasten\n")
    options = ["-q", "-o", "addopts=", f"--junit-xml={record}"]
    status, log = run_python(["-m", "pytest", *options, package.suite], tree, native=native)
    tree.with_name("suite.log").write_text(log)
    if status not in (0, 1):
        raise Failure("failed", f"pytest ended with status {status}: {telling_line(log)}")
    return {
        f"{case.get('classname')}.{case.get('name')}": next(
            (kind for kind in ("error", "failure", "skipped") if case.find(kind) is not None), "passed"
        )
        for case in ElementTree.parse(record).iter("testcase")
    }


def migrate(package: Package, tree: Path, mode: str, *options: str) -> dict[Path, bytes]:
    """Returns the package's sources as they then are."""
    status, log = run_python(["-m", "hasten", "migrate", package.target, mode, *options], tree)
    if status != 0:
        raise Failure("failed", f"migrate {mode} ended with status {status}: {telling_line(log)}")
    return {path: path.read_bytes() for path in (tree / package.target).rglob("*.*py")}


def try_package(package: Package, scratch: Path, *, native: bool) -> list[list[str]]:
    expected = outcomes_of_suite(package, package.unpack(scratch / "original"))
    passing = list(expected.values()).count("passed")
    if not passing:
        raise Failure("failed", "no test passes before the migration")
    rows = []
    for mode in MODES:
        print(f"==> {package.name} {mode}", file=sys.stderr)
        tree = package.unpack(scratch / mode.strip("-"))
        report_file = tree.with_name("report.json")
        if migrate(package, tree, mode, "--report", str(report_file)) != migrate(package, tree, mode):
            raise Failure("failed", f"a second migrate {mode} changed the files")
        actual = outcomes_of_suite(package, tree, native=native)
        for test in sorted(expected.keys() | actual.keys()):
            if actual.get(test) != expected.get(test):
                raise Failure(
                    "failed", f"{test}: {actual.get(test)} after {mode}, {expected.get(test)} before"
                )
        report = json.loads(report_file.read_bytes())
        counts = [
            passing,
            *report["annotations"].values(),
            report["summary"]["AUTOFIXED"],
            report["strict_errors"],
        ]
        rows.append([f"{package.name} {package.version}", f"`{mode}`", *(f"{count:,}" for count in counts)])
    return rows


def main(arguments: Sequence[str] | None = None) -> int:
    known = {package.name: package for package in UNANNOTATED}
    parser = argparse.ArgumentParser(prog="./dev migrations", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PACKAGE", help=f"{', '.join(known)} (default: all)")
    parser.add_argument("--native", action="store_true", help="also compile the .ppy modules on import")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="leave the trees and logs in this new directory"
    )
    options = parser.parse_intermixed_args(arguments)
    for name in set(options.names) - known.keys():
        parser.error(f"no package is named {name!r}; choose from {', '.join(known)}")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    rows = [
        ["Package", "Mode", "Tests passed", "Parameters", "Results", "Variables", "Rewrites", "Strict errors"]
    ]
    faults = []
    with tempfile.TemporaryDirectory(prefix="hasten-migrations-") as directory:
        scratch = (options.keep or Path(directory)).resolve()
        for name in dict.fromkeys(options.names or known):
            try:
                ENVIRONMENT.ensure()
                rows += try_package(known[name], scratch / name, native=options.native)
            except Failure as failure:
                faults.append(f"error: {name}: {failure.detail}\n")
    print(table(rows))
    sys.stderr.writelines(faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
