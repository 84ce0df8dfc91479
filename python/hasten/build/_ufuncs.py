"""`hasten build` as functions, with the names and parameters that POST Python gives them."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hasten.build._compile import BuildError, hasten_command

StrPath = str | os.PathLike[str]


def suffix_of(is_extension: object) -> str:
    return EXTENSION_SUFFIXES[0] if is_extension else ".so"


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
    """Builds what a file or a package exports into a C library, or its ufuncs into one extension."""
    if ext_module and (emit_header or emit_manifest):
        raise BuildError("only a C library has a header and a manifest, so they cannot go with `ext_module`")
    source = Path(path).absolute()
    directory = source if source.is_dir() else source.parent
    is_package = source == directory or source.stem in ("__init__", "__post__")
    name = module_name or (directory.name if is_package else source.stem)
    built = Path(output or directory / f"{name.rpartition('.')[2]}{suffix_of(ext_module)}").absolute()
    if built.suffix != ".so":
        raise BuildError(f"the name of a shared library has to end in .so, unlike {built}")
    command = [
        *hasten_command(),
        "build",
        "--ext-module" if ext_module else "--library",
        str(source),
        f"--module-name={name}",
        f"--output={built}",
    ]
    command += [f"--search-path={os.fspath(each)}" for each in search_paths or ()] + ["--host-cpu"] * host_cpu
    command += ["--emit-header"] * emit_header + ["--emit-manifest"] * emit_manifest
    if cc or cflags or keep_c:
        command += ["--backend=c"] + ["--keep-c"] * keep_c + [f"--cc={cc}"] * bool(cc)
        command += [f"--cflags={shlex.quote(flag)}" for flag in cflags or ()]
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
    """The same for one module's text. With no `output`, the files are in a new temporary directory."""
    stem = Path(filename).stem if Path(filename).stem.isidentifier() else "kernels"
    is_extension = options.get("ext_module")
    name = module_name or (Path(output).name.partition(".")[0] if output and is_extension else stem)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, f"{stem}.py")
        file.write_text(source, encoding="utf-8")
        try:
            built = Path(output or Path(scratch, "built", f"{name}{suffix_of(is_extension)}"))
            built = build_file(file, output=built, module_name=name, **options)  # type: ignore[arg-type]
        except BuildError as error:
            raise BuildError(str(error).replace(str(file), filename)) from None
        return built if output else built.parent.rename(tempfile.mkdtemp()) / built.name
