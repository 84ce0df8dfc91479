"""What each `uvicorn.Config` sets in motion."""

import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hasten._hook import add_names

# A wrong answer only costs speed, and parsing a large application would take long.
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)


def _sources_of(name: str, root: Path) -> list[Path]:
    if any((root / name / f"__init__.{suffix}").is_file() for suffix in ("py", "ppy")):
        return [file for suffix in ("py", "ppy") for file in (root / name).rglob(f"*.{suffix}")]
    return [file for suffix in ("py", "ppy") if (file := root / f"{name}.{suffix}").is_file()]


def _imported_by(file: Path) -> Iterator[str]:
    try:
        text = file.read_bytes()
    except OSError:
        return
    for source, listed in _IMPORT.findall(text):
        for name in (source or listed).decode().split(","):
            yield re.split(r"[. \t]", name.strip())[0]


def modules_of(application: str) -> list[str]:
    """The top-level modules of "module:attribute": its own, and those beside it that it needs."""
    first = re.split("[.:]", application)[0]
    roots = (Path(entry) for entry in sys.path if isinstance(entry, str) and first.isidentifier())
    root = next((each for each in roots if _sources_of(first, each)), None)
    if root is None:
        return []
    if root.name in ("site-packages", "dist-packages"):
        return [first]
    names = [first]
    for name in names:
        imported = {each for file in _sources_of(name, root) for each in _imported_by(file)} - {"", *names}
        names += sorted(each for each in imported - sys.stdlib_module_names if _sources_of(each, root))
    return names


def _watched_files(reloader: Any) -> Iterator[Path]:
    for directory in reloader.config.reload_dirs:
        for pattern in "*.py", "*.ppy":
            yield from (path.resolve() for path in list(directory.rglob(pattern)))


def _watch_ppy(config: Any) -> None:
    reloader = sys.modules["uvicorn.supervisors"].ChangeReload
    # Without the package watchfiles there are no patterns.
    if hasattr(reloader, "iter_py_files"):
        reloader.iter_py_files = _watched_files
    elif "*.ppy" not in config.reload_excludes:
        config.reload_includes.append("*.ppy")


def adapt(config_class: Any) -> None:
    original = config_class.__init__

    @functools.wraps(original)
    def configure(config: Any, *arguments: Any, **keywords: Any) -> None:
        original(config, *arguments, **keywords)
        if isinstance(config.app, str):
            add_names(modules_of(config.app))
        if config.should_reload:
            _watch_ppy(config)

    config_class.__init__ = configure
