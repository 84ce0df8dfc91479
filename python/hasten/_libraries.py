"""Keeps the libraries that the import hook has loaded, and hands out the code of their modules."""

from __future__ import annotations

import _thread
import os
import sys

from hasten import _driver
from hasten._hook import add_names, finder
from hasten._live_code import (
    MAIN_IN_CHILD,
    MODULE,
    by_place,
    find_live_code,
    functions_in,
    place_of,
    plain_code,
    served,
    walk,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

# It is held during a build, so that threads which import parts of one package get the same library.
_lock = _thread.RLock()
os.register_at_fork(after_in_child=_lock._at_fork_reinit)  # type: ignore[attr-defined]
# By name and root. None once one has failed, which is not worth a second note.
_libraries: dict[tuple[str, str], Library | None] = {}
_served_by: dict[str, Library] = {}
# By module name, in a process that a prebuilt program has spawned.
_prebuilt: dict[str, Library] = {}


class Library:
    def __init__(
        self, digests: dict[str, str], modules: dict[str, _driver.Module], adopt: _driver.Adopt, report: str
    ) -> None:
        self.digests = digests
        self.modules = modules
        self.report = report
        self._adopt = adopt
        # Native code keeps each of these dicts alive.
        self._namespace_ids: dict[str, int] = {}

    def adopt(self, name: str, namespace: dict[str, Any], live: dict[tuple[str, int], CodeType]) -> None:
        """Takes in a module that runs other code, of which `live` is known to come from the same source."""
        index, file, _, _ = self.modules[name]

        def translate(code: CodeType) -> CodeType:
            return live.get(place_of(code), code) if code.co_filename == file else code

        self._adopt(index, namespace, translate)
        self._namespace_ids[name] = id(namespace)

    def take_over(self, name: str, namespace: dict[str, Any]) -> None:
        """Gives compiled code to the functions of a module that has run, or is running, as plain Python."""
        _, file, module_code, _ = self.modules[name]
        live = find_live_code(file, namespace, self.digests[file])
        # Another thread may be about to run its body.
        if not live:
            return
        plain, compiled = plain_code(file, self.digests[file]), by_place(module_code)
        for function in functions_in(namespace):
            place = place_of(function.__code__)
            if function.__globals__ is namespace and function.__code__ == plain.get(place):
                function.__code__ = compiled[place]
                for inner in walk(compiled[place]):
                    live.pop(place_of(inner), None)
        self.adopt(name, namespace, live)
        served[file] = self.digests[file], module_code
        _served_by[name] = self

    def take_over_imported(self, importing: str) -> None:
        for name, (_, file, _, _) in self.modules.items():
            module = sys.modules.get(name)
            if name != importing and type(module) is type(sys) and vars(module).get("__file__") == file:
                self.take_over(name, vars(module))

    def fits(self, name: str, file: str, namespace: dict[str, Any]) -> bool:
        """False once the file has changed, or the module has been forgotten and is imported anew."""
        is_current = file not in self.digests or self.digests[file] == _driver.digest(file)
        return is_current and self._namespace_ids.get(name, id(namespace)) == id(namespace)

    def take(self, name: str, file: str, namespace: dict[str, Any]) -> tuple[CodeType, bool] | None:
        if name not in self.modules or self.modules[name][1] != file or not self.fits(name, file, namespace):
            return None
        _, _, code, warns = self.modules[name]
        self._namespace_ids[name] = id(namespace)
        served[file] = self.digests[file], code
        _served_by[name] = self
        return code, warns


def is_native(directory: str) -> bool:
    if finder.is_native is not None:
        return finder.is_native
    choice = os.environ.get("HASTEN_IMPORT") or "native"
    if choice not in ("native", "python"):
        message = f"HASTEN_IMPORT must be `native` or `python`, so {choice!r} is ignored"
        hint = _driver.suggest(choice, ["native", "python"])
        finder.note_once(message + (hint and f"; {hint}"), choice)
    try:
        return choice != "python" and _driver.configuration(directory)[2]
    except RuntimeError:
        # The build will say so.
        return True


def load(order: _driver.Order) -> Library | None:
    """None when the source has a syntax error. Raises RuntimeError."""
    loaded = _driver.load_library(order)
    return None if loaded is None else Library(*loaded)


def note_failure(subject: str, problem: Exception) -> None:
    finder.note_once(f"{subject} runs as plain Python, because {problem}", str(problem))


def _root_of(name: str, file: str) -> str:
    """The entry of `sys.path` that would lead to the file."""
    root = os.path.dirname(file) if os.path.basename(file).startswith("__init__.") else file
    for _ in name.split("."):
        root = os.path.dirname(root)
    return root


def _obtain(key: tuple[str, str], importing: str = "") -> Library | None:
    try:
        library = load((*key, None, finder.flags))
    except RuntimeError as problem:
        _libraries[key] = None
        note_failure(f"`{key[0]}`", problem)
        return None
    if library is not None:
        library.take_over_imported(importing)
        _libraries[key] = library
    return library


def serve(name: str, file: str, library_name: str, namespace: dict[str, Any]) -> tuple[CodeType, bool] | None:
    """The module's compiled code, and whether compiling it warns. None if it is to run as plain Python."""
    _driver.counters()
    _served_by.pop(name, None)
    if name in _prebuilt:
        return _prebuilt[name].take(name, file, namespace)
    if not is_native(os.path.dirname(file)):
        return None
    key = library_name, _root_of(name, file)
    with _lock:
        library = _libraries.get(key)
        if key not in _libraries or (library is not None and not library.fits(name, file, namespace)):
            library = _obtain(key, name)
        if library is None:
            return None
        # A library leaves out the directories that have no `__init__`, so a module in one is compiled alone.
        if file not in library.digests and library_name != name:
            return serve(name, file, name, namespace)
        return library.take(name, file, namespace)


def take_over(name: str) -> None:
    """Compiles a module or package that has been imported without the hook."""
    module = sys.modules.get(name)
    file = (
        getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "") + "/__init__.py"
    )
    if file == "/__init__.py" or not file.endswith(".py") or not is_native(os.path.dirname(file)):
        return
    _driver.counters()
    with _lock:
        # Under `hasten run` it may be part of the program.
        if (key := (name, _root_of(name, file))) not in _libraries and not _driver.code_of_program(file):
            _obtain(key)


def _namespace_of_main() -> dict[str, Any]:
    """`multiprocessing` ran the main module in a namespace of its own, and the module has only a copy."""
    main = sys.modules.get(MAIN_IN_CHILD)
    return next((function.__globals__ for function in functions_in(vars(main))), {}) if main else {}


def take_over_main() -> None:
    namespace = _namespace_of_main()
    file = namespace.get("__file__")
    if not file or not is_native(os.path.dirname(file)):
        return
    try:
        library = load((MODULE, os.path.dirname(file), (file, [], []), finder.flags))
    except RuntimeError as problem:
        return note_failure("the main module", problem)
    if library is not None and MODULE in library.modules:
        library.take_over(MODULE, namespace)


def serve_prebuilt(manifest: str) -> None:
    """In a spawned process, uses what `hasten build` wrote. The rest of its packages stay plain Python."""
    try:
        library = Library(*_driver.load_prebuilt(manifest))
    except RuntimeError as problem:
        return note_failure("a child process", problem)
    files = {name: file for name, (_, file, _, _) in library.modules.items() if name != MODULE}
    for name, file in files.items():
        _prebuilt[name] = library
        _libraries[name, _root_of(name, file)] = None
    library.take_over_imported("")
    main = _namespace_of_main()
    if MODULE in library.modules and main.get("__file__") == library.modules[MODULE][1]:
        library.take_over(MODULE, main)
    add_names(list(files))


def compiled_functions() -> dict[str, tuple[str, ...]]:
    import json

    reports = {library: json.loads(library.report)["functions"] for library in set(_served_by.values())}
    return {
        name: tuple(
            function["name"]
            for function in reports[library]
            if function["module"] == name and function["status"] != "python"
        )
        for name, library in _served_by.copy().items()
    }
