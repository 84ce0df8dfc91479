"""`hasten build --ext-module` as functions, with the names and parameters that POST Python gives them."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hasten.build._compile import BuildError, hasten_command

StrPath = str | os.PathLike[str]


def build_file(
    path: StrPath,
    *,
    output: StrPath | None = None,
    search_paths: Sequence[StrPath] | None = None,
    ext_module: bool = False,
    module_name: str | None = None,
    host_cpu: bool = False,
    numpy_ufunc: bool = False,
    cc: str | None = None,
    cflags: Sequence[str] | None = None,
    keep_c: bool = False,
    emit_header: bool = False,
    emit_manifest: bool = False,
) -> Path:
    """Builds the ufuncs that a file or a package exports into one extension, and gives its path."""
    for_c = {
        "cc": cc,
        "cflags": cflags,
        "keep_c": keep_c,
        "emit_header": emit_header,
        "emit_manifest": emit_manifest,
    }
    if unmet := [name for name, value in for_c.items() if value]:
        raise BuildError(f"`{unmet[0]}` is not implemented yet")
    if not ext_module:
        raise BuildError("a C library is not implemented yet; `ext_module=True` builds an extension")
    source = Path(path).absolute()
    directory = source if source.is_dir() else source.parent
    is_package = source == directory or source.stem in ("__init__", "__post__")
    name = module_name or (directory.name if is_package else source.stem)
    built = Path(output or directory / f"{name.rpartition('.')[2]}{EXTENSION_SUFFIXES[0]}").absolute()
    if built.suffix != ".so":
        raise BuildError(f"the name of an extension has to end in .so, unlike {built}")
    command = [
        *hasten_command(),
        "build",
        "--ext-module",
        str(source),
        f"--module-name={name}",
        f"--output={built}",
    ]
    command += [f"--search-path={os.fspath(each)}" for each in search_paths or ()] + ["--host-cpu"] * host_cpu
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        raise BuildError(result.stderr.strip())
    sys.stderr.writelines(line for line in result.stderr.splitlines(keepends=True) if "warning:" in line)
    return built


def build_source(
    source: str,
    *,
    filename: str = "kernels.py",
    output: StrPath | None = None,
    module_name: str | None = None,
    **options: object,
) -> Path:
    """The same for one module's text. With no `output`, the extension is in a new temporary directory."""
    stem = Path(filename).stem if Path(filename).stem.isidentifier() else "kernels"
    name = module_name or (Path(output).name.partition(".")[0] if output else stem)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"{stem}.py")
        file.write_text(source, encoding="utf-8")
        try:
            built = Path(output or Path(scratch, f"{name}{EXTENSION_SUFFIXES[0]}"))
            built = build_file(file, output=built, module_name=name, **options)  # type: ignore[arg-type]
        except BuildError as error:
            raise BuildError(str(error).replace(str(file), filename)) from None
        return built if output else built.rename(Path(tempfile.mkdtemp(), built.name))
