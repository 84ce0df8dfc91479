"""Builds wheels whose modules are compiled: a PEP 517 backend, and `hastenize` for a `setup.py`.
`build_file` and `build_source` build a module of ufuncs.

The backend lets another one decide what a distribution holds, and then compiles the wheel that it made.
"""

import tempfile
from pathlib import Path

from hasten.build import _editable, _wheel
from hasten.build._compile import BuildError, compile_in_place, find_modules
from hasten.build._config import ConfigSettings, Settings, read_settings
from hasten.build._setuptools import hastenize
from hasten.build._ufuncs import build_file, build_source

__all__ = [
    "BuildError",
    "build_editable",
    "build_file",
    "build_sdist",
    "build_source",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "hastenize",
    "prepare_metadata_for_build_editable",
    "prepare_metadata_for_build_wheel",
]


def get_requires_for_build_sdist(config_settings: ConfigSettings = None) -> list[str]:
    return read_settings(config_settings).requirements("sdist")


def get_requires_for_build_wheel(config_settings: ConfigSettings = None) -> list[str]:
    return read_settings(config_settings).requirements("wheel")


def get_requires_for_build_editable(config_settings: ConfigSettings = None) -> list[str]:
    return read_settings(config_settings).requirements("wheel", "editable")


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: ConfigSettings = None) -> str:
    return _prepare_metadata(read_settings(config_settings), "wheel", metadata_directory)


def prepare_metadata_for_build_editable(
    metadata_directory: str, config_settings: ConfigSettings = None
) -> str:
    return _prepare_metadata(read_settings(config_settings), "editable", metadata_directory)


def build_sdist(sdist_directory: str, config_settings: ConfigSettings = None) -> str:
    return str(read_settings(config_settings).call("build_sdist", sdist_directory))


def build_wheel(
    wheel_directory: str, config_settings: ConfigSettings = None, metadata_directory: str | None = None
) -> str:
    settings = read_settings(config_settings)
    with tempfile.TemporaryDirectory() as scratch, _wheel.staging_directory() as stage:
        wheel = _wheel.Wheel(_build_with(settings, "wheel", scratch, metadata_directory), stage)
        modules = find_modules(stage, settings.modules)
        compile_in_place(stage, modules, host_cpu=settings.host_cpu)
        wheel.let_python_run([name for name in modules if "." not in name])
        wheel.tag_for_this_interpreter()
        return wheel.pack(Path(wheel_directory))


def build_editable(
    wheel_directory: str, config_settings: ConfigSettings = None, metadata_directory: str | None = None
) -> str:
    settings = read_settings(config_settings)
    with tempfile.TemporaryDirectory() as scratch:
        # Only an ordinary wheel says which modules the project has.
        ordinary = _wheel.Wheel(_build_with(settings, "wheel", scratch), Path(scratch, "ordinary"))
        modules = find_modules(ordinary.directory, settings.modules)
        editable = _build_with(settings, "editable", scratch, metadata_directory)
        wheel = _wheel.Wheel(editable, Path(scratch, "editable"))
        _editable.add_hook(wheel, modules)
        return wheel.pack(Path(wheel_directory))


def _build_with(settings: Settings, kind: str, directory: str, metadata_directory: str | None = None) -> Path:
    # What `_prepare_metadata` took from a wheel is not the other backend's to reuse.
    prepared = metadata_directory if settings.has_hook(f"prepare_metadata_for_build_{kind}") else None
    return Path(directory, settings.call(f"build_{kind}", directory, metadata_directory=prepared))


def _prepare_metadata(settings: Settings, kind: str, directory: str) -> str:
    hook = f"prepare_metadata_for_build_{kind}"
    if settings.has_hook(hook):
        return str(settings.call(hook, directory))
    with tempfile.TemporaryDirectory() as scratch:
        return _wheel.Wheel(_build_with(settings, kind, scratch), Path(scratch, "wheel")).copy_metadata(
            directory
        )
