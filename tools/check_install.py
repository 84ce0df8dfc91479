"""Installs Hasten outside the checkout, and uses it there with no C compiler on PATH.

usage: check_install.py WHEEL-OR-CHECKOUT [PIP OPTION...]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

WORKLOAD = Path(__file__).resolve().parent.parent / "bench" / "workloads" / "edit_distance.py"
SIZE = "300"
LIBRARY = """\
def squares(n: int) -> int:
    total = 0
    for i in range(n):
        total += i * i
    return total


def main():
    print(squares(1000))
"""
PROJECT = """\
[build-system]
requires = [{requirement}]
build-backend = "hasten.build"

[project]
name = "sums"
version = "1"
scripts = {{ sums = "sums:main" }}
"""


class Environment:
    """A new virtual environment. Its commands have only its own programs on PATH."""

    def __init__(self, prefix: Path) -> None:
        subprocess.run([sys.executable, "-m", "venv", prefix], check=True)
        self.prefix = prefix
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("HASTEN_", "PYTHON")) and name not in ("CC", "CXX", "LD")
        } | {"PATH": str(prefix / "bin"), "HASTEN_CACHE_DIR": str(prefix / "cache"), "HASTEN_STRICT": "1"}

    def run(self, program: str, *arguments: str | Path, variables: Mapping[str, str] = {}) -> bytes:
        command = [self.prefix / "bin" / program, *arguments]
        result = subprocess.run(
            command, cwd=self.prefix.parent, env={**self.variables, **variables}, stdout=subprocess.PIPE
        )
        if result.returncode != 0:
            sys.stdout.buffer.write(result.stdout)
            sys.exit(f"error: {' '.join(map(str, command))} ended with status {result.returncode}")
        return result.stdout

    def expect_natively(self, expected: bytes, program: str, *arguments: str | Path) -> None:
        stats = self.prefix / "stats.json"
        stats.unlink(missing_ok=True)
        output = self.run(program, *arguments, variables={"HASTEN_STATS": str(stats)})
        command = " ".join(map(str, [program, *arguments]))
        if output != expected:
            sys.exit(f"error: `{command}` printed {output!r}, and not {expected!r}")
        if not stats.exists() or json.loads(stats.read_bytes())["native_entries"] == 0:
            sys.exit(f"error: `{command}` ran no native code")
        print(f"ok: {command}")


def check_programs(environment: Environment, directory: Path) -> None:
    program = Path(shutil.copy(WORKLOAD, directory))
    expected = environment.run("python", program.name, SIZE)
    environment.expect_natively(expected, "hasten", "run", program.name, SIZE)
    environment.run("hasten", "build", program.name, "-o", environment.prefix / "bin")
    environment.expect_natively(expected, program.stem, SIZE)


def check_backend(wheel: Path, directory: Path) -> None:
    """pip builds the project in isolation, so Hasten is not where the result runs."""
    project = directory / "project"
    project.mkdir()
    (project / "sums.py").write_text(LIBRARY)
    (project / "pyproject.toml").write_text(
        PROJECT.format(requirement=json.dumps(f"hasten @ {wheel.as_uri()}"))
    )
    environment = Environment(directory / "without-hasten")
    environment.run("pip", "install", "-q", project)
    environment.expect_natively(b"332833500\n", "sums")


def main(source: Path, pip_options: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="hasten-install-") as name:
        directory = Path(name).resolve()
        environment = Environment(directory / "with-hasten")
        # pip clones into TMPDIR, and ccache knows the files under its base by their relative paths.
        toolchain = {"PATH": os.environ["PATH"], "TMPDIR": str(directory), "CCACHE_BASEDIR": str(directory)}
        if source.is_dir():
            environment.run(
                "pip", "install", "-q", *pip_options, f"git+{source.as_uri()}", variables=toolchain
            )
        else:
            environment.run("pip", "install", "-q", *pip_options, source)
            check_backend(source, directory)
        check_programs(environment, directory)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
