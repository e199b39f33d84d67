import pytest
from reach_bench import ReachBench


@pytest.fixture
def bench(tmp_path, capsys):
    return ReachBench(tmp_path, capsys)
