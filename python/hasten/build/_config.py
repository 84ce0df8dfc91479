"""Reads `[tool.hasten.build]` and the frontend's settings, and calls the backend that they name."""

import functools
import importlib
from dataclasses import dataclass
from typing import Any

from hasten import _driver
from hasten.build._compile import BuildError
from hasten.build._pyproject import Pyproject

ConfigSettings = dict[str, Any] | None
DEFAULT_BACKEND = "setuptools.build_meta"
KEYS = "backend", "modules"


@dataclass(frozen=True)
class Settings:
    backend: str
    modules: list[str] | None  # None for all that the wheel holds.
    host_cpu: bool
    passed_on: ConfigSettings

    def load_backend(self) -> object:
        module, _, attributes = self.backend.partition(":")
        try:
            return functools.reduce(
                getattr, filter(None, attributes.split(".")), importlib.import_module(module)
            )
        except (ImportError, AttributeError) as error:
            raise BuildError(
                f"cannot load the backend {self.backend!r}: {error}. "
                "Its package belongs in `requires` of [build-system]."
            ) from error

    def has_hook(self, name: str) -> bool:
        return hasattr(self.load_backend(), name)

    def call(self, hook: str, *arguments: object, **options: object) -> Any:
        if not self.has_hook(hook):
            raise BuildError(f"the backend {self.backend!r} has no {hook}")
        return getattr(self.load_backend(), hook)(*arguments, config_settings=self.passed_on, **options)

    def requirements(self, *kinds: str) -> list[str]:
        try:
            self.load_backend()
        except BuildError:
            if self.backend.partition(".")[0] == "setuptools":
                return ["setuptools>=70.1"]
            raise
        hooks = (f"get_requires_for_build_{kind}" for kind in kinds)
        return [each for hook in hooks if self.has_hook(hook) for each in self.call(hook)]


def read_settings(config_settings: ConfigSettings) -> Settings:
    project = Pyproject()
    tool = "hasten" if project.get("tool", "hasten") is not None else "ppy"
    own, build = ("tool", tool), ("tool", tool, "build")
    for keys in own, build:
        if not isinstance(project.get(*keys, default={}), dict):
            raise project.error(keys, f"[{'.'.join(keys)}] must be a table")
    for key in project.get(*build, default={}):
        if key not in KEYS:
            hint = _driver.suggest(key, KEYS) or "the keys are backend and modules"
            raise project.error((*build, key), f"unknown key `{key}` in [tool.{tool}.build]; {hint}")
    backend = project.get(*build, "backend", default=DEFAULT_BACKEND)
    if not isinstance(backend, str) or backend.partition(".")[0] in ("", "hasten"):
        cause = f"`backend` in [tool.{tool}.build] must name another build backend"
        raise project.error((*build, "backend"), cause)
    place = (*(own if project.get(*build, "modules") is None else build), "modules")
    modules = project.get(*place)
    if modules is not None and not (
        isinstance(modules, list) and modules and all(isinstance(name, str) for name in modules)
    ):
        raise project.error(place, "`modules` must be a list of one or more module names, as strings")

    passed_on = dict(config_settings or {})
    host_cpu = passed_on.pop("hasten.host-cpu", "false")
    if host_cpu not in ("true", "false"):
        raise BuildError(f"the setting hasten.host-cpu must be true or false, not {host_cpu!r}")
    for key in passed_on:
        if key.startswith("hasten."):
            hint = _driver.suggest(key, ["hasten.host-cpu"]) or "the only one is hasten.host-cpu"
            raise BuildError(f"unknown setting {key}; {hint}")
    return Settings(backend, modules, host_cpu == "true", passed_on or None)
