"""`setup(ext_modules=hastenize([...]))`."""

import functools
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hasten.build._compile import SUFFIXES, BuildError, build_extension, source_at


@dataclass
class Library:
    """What the extensions from one call of `hastenize` share."""

    targets: list[str]
    host_cpu: bool

    @functools.cached_property
    def output(self) -> "tempfile.TemporaryDirectory[str]":
        """Builds on first use."""
        directory = tempfile.TemporaryDirectory()
        build_extension(self.targets, Path(directory.name), host_cpu=self.host_cpu)
        return directory


def hastenize(paths: Sequence[str | os.PathLike[str]], *, host_cpu: bool = False) -> list[Any]:
    """The extensions that compile these source files and package directories, as one linked library.

    The sources still have to be in the distribution, through `packages` or `py_modules`.
    """
    from setuptools import Extension

    if isinstance(paths, str | os.PathLike) or not paths:
        raise BuildError("hastenize takes a list of one or more paths")
    _teach_setuptools()
    library = Library([os.fspath(path) for path in paths], host_cpu)
    extensions = []
    for name, source in sorted(dict(map(_extension_of, library.targets)).items()):
        extension = Extension(name, [os.path.relpath(source)])
        vars(extension)["hasten_library"] = library
        extensions.append(extension)
    return extensions


def _extension_of(target: str) -> tuple[str, Path]:
    """The name and source of the extension that serves a target: its outermost package's, or its own."""
    path = Path(os.path.abspath(target))
    source = path if path.suffix in SUFFIXES and path.is_file() else source_at(path / "__init__")
    if source is None:
        raise BuildError(f"hastenize: {target} is neither a source file nor a package")
    for directory in source.parents:
        outer = source_at(directory / "__init__")
        if outer is None:
            break
        source = outer
    return (f"{source.parent.name}.__init__" if source.stem == "__init__" else source.stem), source


@functools.cache
def _teach_setuptools() -> None:
    """Changing the base class leaves `cmdclass` free for the project's own use."""
    from setuptools.command.build_ext import build_ext

    ordinary = build_ext.build_extension

    def build_one(self: build_ext, extension: Any) -> None:
        library = getattr(extension, "hasten_library", None)
        if library is None:
            ordinary(self, extension)
            return
        if sum(other.name == extension.name for other in self.extensions) > 1:
            raise BuildError(
                f"hastenize: {extension.name.removesuffix('.__init__')!r} can have only one extension, "
                "so give all of its paths to one call"
            )
        file = extension.name.replace(".", "/") + sysconfig.get_config_var("EXT_SUFFIX")
        destination = Path(self.get_ext_fullpath(extension.name))
        destination.parent.mkdir(parents=True, exist_ok=True)
        destination.unlink(missing_ok=True)
        shutil.copy(Path(library.output.name, file), destination)

    type.__setattr__(build_ext, "build_extension", build_one)
