import shutil
import signal
from pathlib import Path

import pytest

# Its assertions should show both sides when they fail, as a test's do.
pytest.register_assert_rewrite("harness")

import sanitizers  # noqa: E402
from harness import Sandbox  # noqa: E402

# A shell starts a background job with SIGINT ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def sandbox(tmp_path):
    made = Sandbox(tmp_path)
    yield made
    if reports := sanitizers.take_reports(made.base):
        pytest.fail(reports, pytrace=False)


@pytest.fixture
def package_copy(sandbox):
    """An installation that a test may spoil, and the environment that selects it."""
    original = Path(sandbox.python("-c", "import hasten; print(hasten.__path__[0])").stdout.strip())
    copy = sandbox.base / "site" / "hasten"
    copy.mkdir(parents=True)
    for path in original.iterdir():
        if path.name.startswith("_driver") or path.name == "build-id":
            shutil.copy(path, copy)
        elif path.name != "__pycache__":
            (copy / path.name).symlink_to(path)
    return copy, {"PYTHONPATH": copy.parent}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    """For a test that compiles in pytest's own process. A fault in the compiler is fatal there too."""
    monkeypatch.setenv("HASTEN_CACHE_DIR", str(tmp_path / "own-cache"))
    monkeypatch.setenv("HASTEN_STRICT", "1")
