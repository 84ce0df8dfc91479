"""Runs `hasten build --python-extension`."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

SUFFIXES = ".ppy", ".py"
# This Hasten, even if only the frontend's process had it on its path.
_START = "import sys; sys.path.append(sys.argv.pop(1)); from hasten._driver import main; main()"


class BuildError(Exception):
    """The project cannot be built as it is configured."""


def source_at(stem: Path) -> Path | None:
    return next((file for suffix in SUFFIXES if (file := Path(f"{stem}{suffix}")).is_file()), None)


def find_modules(directory: Path, wanted: Sequence[str] | None) -> list[str]:
    """The wanted names, or all in the directory. A namespace package stands for its members."""

    def expand(parts: list[str]) -> list[str]:
        stem = directory.joinpath(*parts)
        if not all(part.isidentifier() for part in parts):
            return []
        if parts and (source_at(stem / "__init__") or source_at(stem)):
            return [".".join(parts)]
        inside = stem.iterdir() if stem.is_dir() else ()
        names = {path.stem if path.suffix in SUFFIXES else path.name for path in inside} - {"__main__"}
        return [found for name in sorted(names) for found in expand([*parts, name])]

    for name in wanted or ():
        if not expand(name.split(".")):
            raise BuildError(f"`modules` names {name!r}, which is not among the wheel's source modules")
    found = [each for name in wanted for each in expand(name.split("."))] if wanted else expand([])
    if not found:
        raise BuildError("the wheel holds no module to compile")
    return found


def hasten_command() -> list[str]:
    return [sys.executable, "-P", "-c", _START, str(Path(__file__).absolute().parents[2])]


def build_extension(targets: Sequence[str], output: Path, *, host_cpu: bool, cwd: Path | None = None) -> None:
    command = hasten_command()
    command += ["build", "--python-extension", "--abi-suffix", f"--output={output.absolute()}"]
    command += ["--host-cpu"] * host_cpu
    command += [f"./{target}" if target.startswith("-") else target for target in targets]
    if status := subprocess.run(command, cwd=cwd).returncode:
        raise BuildError(f"`hasten build` failed with status {status}; its message is above")


def compile_in_place(directory: Path, modules: Sequence[str], *, host_cpu: bool) -> None:
    build_extension(modules, directory, host_cpu=host_cpu, cwd=directory)
    # The record of what was written is of use only to another build into the same directory.
    (directory / ".hasten-build").unlink()
