import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("harness")

from forking import fork_server  # noqa: E402
from harness import Sandbox  # noqa: E402

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background jobs ignore Ctrl-C, and so would the processes that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def forked_runs():
    with fork_server():
        yield


@pytest.fixture
def project(tmp_path):
    sandbox = Sandbox(tmp_path / "project")
    sandbox.write("pytest.ini", "[pytest]\n")
    return sandbox


@pytest.fixture
def public_project():
    """A project that any user may enter. pytest's own temporary folders are private."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Sandbox(Path(folder) / "project")
