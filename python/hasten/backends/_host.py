"""Finds, loads and configures the installed backends, for src/driver/installed_backend.cpp."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.metadata import EntryPoint, entry_points
from types import MappingProxyType
from typing import Any

from hasten._driver import VOCABULARY_MODULES

from . import API_VERSION, Backend, Format, Unsupported
from ._session import FORM_FLAGS, Problem, Session, digest, foreign_code

__all__ = ["Problem", "Registry"]

# Reserved names, which are refused as such rather than taken for typing mistakes.
_OPTIONS = ("--target", "--host-cpu", "--unsafe", "--safeguards")


def _package(point: EntryPoint) -> str:
    return f"{point.dist.name} {point.dist.version}" if point.dist else point.value


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _flaw(made: object) -> str | None:
    if not (isinstance(made, type) and issubclass(made, Backend)):
        return "its entry point is not a subclass of hasten.backends.Backend"
    if (version := getattr(made, "api_version", None)) != API_VERSION:
        return f"its `api_version` is {version!r}, and this Hasten has version {API_VERSION}"
    if not made.forms or any(form not in FORM_FLAGS for form in made.forms):
        return f"its `forms` have to be some of {_listed(FORM_FLAGS)}"
    if any(option not in _OPTIONS for option in made.options):
        return f"its `options` have to be among {_listed(_OPTIONS)}"
    if not all(
        isinstance(each, Format) and re.fullmatch(r"\.[\w.+-]+", each.extension) for each in made.formats
    ):
        return "each of its `formats` has to be a Format, with an extension such as `.js`"
    return None


class Registry:
    def __init__(self, builtin: Mapping[str, list[str]], config_file: str, lines: Mapping[str, int]) -> None:
        """`builtin` has each builtin backend's kinds, and `lines` has the keys in the configuration."""
        self._builtin_names = [name for name in builtin if name]
        self._builtin_kinds = [kind for kinds in builtin.values() for kind in kinds]
        self._config_file, self._lines = config_file, lines
        self._points: dict[str, list[EntryPoint]] = {}
        with foreign_code("the installed packages cannot be listed"):
            for point in sorted(
                entry_points(group="hasten.backends"), key=lambda each: (each.name, _package(each))
            ):
                self._points.setdefault(point.name, []).append(point)

    def _class(self, name: str) -> type[Backend]:
        points = self._points[name]
        if name in self._builtin_names:
            raise Problem(f"{_package(points[0])} claims the name `{name}`, which is Hasten's own")
        if len(points) > 1:
            raise Problem(
                f"the backend name `{name}` is claimed by {_listed(map(_package, points))}",
                "uninstall all but one",
            )
        failure = f"the backend `{name}` of {_package(points[0])} cannot be loaded"
        with foreign_code(failure):
            made: type[Backend] = points[0].load()
            if flaw := _flaw(made):
                raise Problem(f"{failure}: {flaw}")
        return made

    def _settings(self, name: str, defaults: Mapping[str, Any]) -> Mapping[str, Any]:
        given = {}
        if name in self._lines:
            with open(self._config_file, encoding="utf-8-sig") as file:
                tools = tomllib.loads(file.read())["tool"]
            given = next(tools[table] for table in VOCABULARY_MODULES if table in tools)["backends"][name]
        for key, value in given.items():
            subject = f"{self._config_file}:{self._lines[f'{name}.{key}']}: "
            if key not in defaults:
                advice = f"its keys are {_listed(defaults)}" if defaults else "it has none"
                raise Problem(
                    f"{subject}the backend `{name}` has no key `{key}`", advice, unknown=key, known=defaults
                )
            wanted = type(defaults[key])
            if type(value) is not wanted and (type(value), wanted) != (int, float):
                raise Problem(
                    f"{subject}`{key}` of the backend `{name}` must be of the type {wanted.__name__}"
                )
        return MappingProxyType({**defaults, **given})

    def _instance(self, name: str) -> tuple[Backend, str]:
        """With its fingerprint."""
        made = self._class(name)
        with foreign_code(f"the backend `{name}` cannot be set up"):
            settings = self._settings(name, made.defaults)
            try:
                backend = made(settings)
            except (ValueError, Unsupported) as error:
                place = f"{self._config_file}:{self._lines[name]}: " if name in self._lines else ""
                raise Problem(f"{place}the backend `{name}` refuses its settings: {error}") from None
            backend.settings = settings
            return backend, digest(_package(self._points[name][0]), backend.fingerprint())[:16]

    def _formats(self) -> tuple[dict[str, dict[str, Format]], list[str]]:
        """The backends that claim each format's name, and why the others cannot be loaded."""
        claims: dict[str, dict[str, Format]] = {}
        problems = []
        for name in self._points:
            try:
                for format in self._class(name).formats:
                    claims.setdefault(format.name, {})[name] = format
            except Problem as problem:
                problems.append(problem.message)
        return claims, problems

    def session_of_backend(self, name: str) -> Session:
        known = [*self._builtin_names, *(each for each in self._points if each not in self._builtin_names)]
        if name not in self._points:
            raise Problem(
                f"unknown backend `{name}`", f"the backends are {_listed(known)}", unknown=name, known=known
            )
        return Session(name, *self._instance(name))

    def session_of_format(self, kind: str) -> Session:
        claims, problems = self._formats()
        if kind not in claims:
            known = [*self._builtin_kinds, *(each for each in claims if each not in self._builtin_kinds)]
            advice = f"the kinds are {_listed(known)}"
            raise Problem(f"unknown kind `{kind}`", advice, details=problems, unknown=kind, known=known)
        (name, format), *others = claims[kind].items()
        if others:
            raise Problem(self._clash(kind, claims[kind]), "uninstall all but one")
        return Session(name, *self._instance(name), format)

    def _clash(self, kind: str, names: Iterable[str]) -> str:
        owners = [
            *(["Hasten itself"] if kind in self._builtin_kinds else []),
            *(f"`{name}`" for name in names),
        ]
        return f"the format `{kind}` is claimed by {_listed(owners)}"

    def survey(self) -> list[tuple[str, list[str], list[str]]]:
        """For each backend: its name, facts about it, and its problems."""
        claims = self._formats()[0]
        rows = []
        for name, points in self._points.items():
            facts, problems = [_listed(map(_package, points))], []
            try:
                backend, fingerprint = self._instance(name)
                kinds = [format.name for format in backend.formats]
                problems += [
                    self._clash(kind, claims[kind])
                    for kind in kinds
                    if len(claims[kind]) > 1 or kind in self._builtin_kinds
                ]
                facts.append(f"formats: {', '.join(kinds) or 'none'}")
                with foreign_code(f"`toolchain` of the backend `{name}` failed"):
                    toolchain = backend.toolchain()
                    facts.append(f"toolchain: {'' if toolchain.available else 'missing: '}{toolchain.detail}")
                facts.append(f"fingerprint: {fingerprint}")
            except (Problem, Unsupported) as problem:
                problems.append(problem.args[0])
            rows.append((name, facts, problems))
        return rows
