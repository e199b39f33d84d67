import os
import sys

import pytest

from reach_bench import ReachBench


@pytest.fixture(autouse=True)
def this_python_first(monkeypatch):
    """The toy harness starts `python3`, and a version manager's wrapper of that name is slow."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


@pytest.fixture
def bench(tmp_path, capsys):
    return ReachBench(tmp_path, capsys)
