"""What `hasten test --backend pytest` adds to pytest. `pytest -p hasten.pytest_plugin` is the same."""

import sys
from pathlib import Path

import pytest

import hasten
from hasten import _driver
from hasten._hook import finder

# Top-level modules that support a project rather than belong to it.
_NOT_UNDER_TEST = ("test", "tests", "conftest", "setup", "noxfile")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("hasten")
    group.addoption("--hasten-opt-level", type=int, choices=range(4), help="as `hasten -O`")
    group.addoption("--hasten-compile-all", action="store_true", help="as `hasten run --compile-all`")
    group.addoption("--hasten-stress-exits", type=int, default=0, help="as `hasten run --stress-exits`")


def top_level_modules(root: Path) -> list[str]:
    files = [
        file
        for pattern in ("*.py", "*.ppy", "*/__init__.py", "*/__init__.ppy")
        for file in root.glob(pattern)
    ]
    names = {file.stem if file.parent == root else file.parent.name for file in files}
    return [name for name in names if name.isidentifier() and name not in _NOT_UNDER_TEST]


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
    hasten.install(*(modules or [name for root in roots for name in top_level_modules(Path(root))]))
    _driver.counters()
