"""What `hasten test --backend pytest` adds to pytest. `pytest -p hasten.pytest_plugin` is the same."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

import hasten
from hasten import _driver
from hasten._hook import add_names, finder

# Top-level modules that support a project rather than belong to it.
_NOT_UNDER_TEST = ("test", "tests", "conftest", "setup", "noxfile")
_SUFFIXES = ".py", ".ppy"
_RAN_A_TEST = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hasten")
    group.addoption("--hasten-opt-level", type=int, choices=range(4), help="as `hasten -O`")
    group.addoption("--hasten-compile-all", action="store_true", help="as `hasten run --compile-all`")
    group.addoption("--hasten-stress-exits", type=int, default=0, help="as `hasten run --stress-exits`")


def outermost_modules(directory: Path, prefix: str = "") -> Iterator[str]:
    """A namespace package stands for its members, since other distributions may have parts of it too."""
    _, directories, files = next(os.walk(directory), ("", [], []))
    stems = [stem for stem, suffix in map(os.path.splitext, files) if suffix in _SUFFIXES]
    for name in stems + directories:
        if not name.isidentifier() or name.startswith("__") or (not prefix and name in _NOT_UNDER_TEST):
            continue
        inside = directory / name
        if name in stems or any(os.path.isfile(inside / f"__init__{suffix}") for suffix in _SUFFIXES):
            yield prefix + name
        elif may_hold_source(inside):
            yield from outermost_modules(inside, f"{prefix}{name}.")


def may_hold_source(directory: Path) -> bool:
    is_environment = any(os.path.exists(directory / sign) for sign in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or directory.name == "node_modules" or directory.is_symlink())


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    finder.flags = options.hasten_opt_level, options.hasten_compile_all, options.hasten_stress_exits
    try:
        modules, roots, _ = _driver.configuration(str(early_config.rootpath))
    except RuntimeError as problem:
        raise pytest.UsageError(str(problem)) from None
    if len(roots) == 1 and Path(roots[0], "src").is_dir():
        roots.insert(0, str(Path(roots[0], "src")))
    # They come first, so that the tests run the project's source and not an installed copy.
    sys.path[:0] = [root for root in roots if root not in sys.path]
    for root in roots:
        hasten.add_import_root(root)
    add_names(modules or [name for root in roots for name in outermost_modules(Path(root))])
    _driver.counters()


def pytest_runtest_setup(item: pytest.Item) -> None:
    item.config.stash[_RAN_A_TEST] = True


def pytest_unconfigure(config: pytest.Config) -> None:
    # Under pytest-xdist no process sees all the tests.
    if _RAN_A_TEST not in config.stash or hasattr(config, "workerinput"):
        return
    if hasten.native_import() and not any(hasten.native_imports().values()):
        _driver.note(
            "no module that the tests imported was compiled: check `source-roots` and `modules` "
            "in [tool.hasten], or try --compile-all"
        )
