import signal

import pytest

# Its assertions should show both sides when they fail, as a test's do.
pytest.register_assert_rewrite("harness")

from harness import Sandbox  # noqa: E402

# A shell starts a background job with SIGINT ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)
