import pytest

# Its assertions should show both sides when they fail, as a test's do.
pytest.register_assert_rewrite("harness")

from harness import Sandbox  # noqa: E402


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)
