"""Checks the names that `hasten.install` is given."""

import atexit
import os
import sys

from hasten import _driver, _hook

# Those that had not been imported when they were given.
_awaited: set[str] = set()


def check(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"hasten.install takes the names of modules, not {type(name).__name__}")
    if name in sys.modules:
        return
    # A part may start with a digit, as a migration's name does.
    if not all(part and f"_{part}".isidentifier() for part in name.split(".")):
        raise ValueError(f"{name!r} is not the name of a module")
    stem, _, suffix = name.rpartition(".")
    if stem and suffix in ("py", "ppy") and not _is_on_path(name):
        raise ValueError(f"{name!r} is the name of a file; its module is {stem!r}")


def _is_on_path(name: str) -> bool:
    stems = [os.path.join(entry, *name.split(".")) for entry in sys.path if isinstance(entry, str)]
    return any(os.path.exists(stem + suffix) for stem in stems for suffix in ("", ".py", ".ppy"))


def expect(name: str) -> None:
    """`sys.path` may yet change, so only the end of the process shows that a name stood for nothing."""
    if name in sys.modules:
        return
    if not _awaited:
        atexit.register(_note_missing, os.getpid())
    _awaited.add(name)


def _note_missing(process: int) -> None:
    processes = sys.modules.get("multiprocessing.process")
    if os.getpid() != process or (processes and processes.parent_process()) or not _hook.is_installed():
        return
    for name in sorted(_awaited - _hook.finder.found):
        if _is_missing(name):
            _driver.note(f"hasten.install was given {name!r}, but no such module was found")


def _is_missing(name: str) -> bool:
    """It imports nothing, so it cannot speak for the inside of a package that has not run."""
    parent = None
    for part in name.split("."):
        outer = f"{parent}.{part}" if parent else part
        if outer not in sys.modules:
            from importlib.util import find_spec

            try:
                return outer not in _hook.finder.found and find_spec(outer) is None
            except ModuleNotFoundError:
                return True
        parent = outer
    return False
