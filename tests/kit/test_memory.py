import tracemalloc

import pytest

from pytest_codegenie import assert_peak_memory

MB = 1_000_000


def spike(size):
    return len(bytearray(size))


@pytest.fixture
def tracing():
    tracemalloc.start(3)
    yield
    tracemalloc.stop()


@pytest.mark.req("REQ-KIT-02")
def test_a_freed_spike_fails_with_limit_and_peak():
    message = r"peak memory 2 MiB \(2,09\d,\d+ bytes\) is over the limit of 1 MiB"
    with pytest.raises(AssertionError, match=message), assert_peak_memory("1 MiB"):
        spike(2 * 2**20)
    assert not tracemalloc.is_tracing()


@pytest.mark.req("REQ-KIT-02")
@pytest.mark.parametrize(
    ("limit", "size"), [("1 MiB", 2**20), ("1.5kb", 1500), ("2 GiB", 2**31), ("9 B", 9), (7, 7)]
)
def test_units(limit, size):
    assert assert_peak_memory(limit).limit == size


@pytest.mark.req("REQ-KIT-02")
@pytest.mark.parametrize("limit", ["", "lots", "1", "-1 MiB", -1, True, None])
def test_bad_limit(limit):
    with pytest.raises(ValueError, match="not a memory limit"):
        assert_peak_memory(limit)


@pytest.mark.req("REQ-KIT-02", "REQ-KIT-09")
def test_marker(project):
    project.tests("""
        @pytest.fixture
        def large(): return bytearray(9_000_000)
        @pytest.mark.peak_memory("1 MiB")
        def test_small(large): pass
        @pytest.mark.peak_memory(limit="1 MiB")
        def test_large(): bytearray(9_000_000)
        @pytest.mark.peak_memory("1 MiB")
        def test_own_failure(): assert len(bytearray(9_000_000)) == 1
    """)
    run = project.pytest("--strict-markers")
    assert "2 failed, 1 passed" in run.stdout
    assert "test_large - Failed: peak memory 8.58" in run.words
    assert "test_own_failure - AssertionError: assert 9000000 == 1" in run.words
    assert "pluggy/" not in run.stdout


@pytest.mark.req("REQ-KIT-03")
def test_nested():
    with assert_peak_memory("9 MB") as outer:
        spike(5 * MB)
        with assert_peak_memory("3 MB") as inner:
            spike(2 * MB)
        assert tracemalloc.is_tracing()
    assert (round(outer.peak / MB, 1), round(inner.peak / MB, 1)) == (5, 2)
    with pytest.raises(AssertionError, match="over the limit"), assert_peak_memory("1 MB"):  # noqa: SIM117
        with assert_peak_memory("9 MB"):
            spike(2 * MB)


@pytest.mark.req("REQ-KIT-03")
def test_when_tracing_is_already_on(tracing):
    reset_peak, held = tracemalloc.reset_peak, bytearray(3 * MB)
    spike(20 * MB)
    before = tracemalloc.get_traced_memory()[1]
    with assert_peak_memory("2 MB") as measured:
        spike(MB)
    assert round(measured.peak / MB, 1) == 1
    assert (tracemalloc.get_traceback_limit(), tracemalloc.reset_peak) == (3, reset_peak)
    assert tracemalloc.get_object_traceback(held) is not None
    assert tracemalloc.get_traced_memory()[1] == pytest.approx(before, abs=1000)


@pytest.mark.req("REQ-KIT-03")
def test_code_that_resets_the_peak_hides_nothing():
    with assert_peak_memory("9 MB") as measured:
        spike(5 * MB)
        tracemalloc.reset_peak()
    assert measured.peak >= 5 * MB


@pytest.mark.req("REQ-KIT-03")
@pytest.mark.parametrize("disturb", [tracemalloc.stop, tracemalloc.clear_traces])
def test_code_that_stops_tracing_cannot_pass(tracing, disturb):
    with pytest.raises(AssertionError, match="peak is unknown"), assert_peak_memory("1 GiB"):
        disturb()
    assert (tracemalloc.is_tracing(), tracemalloc.get_traceback_limit()) == (True, 3)


@pytest.mark.req("REQ-KIT-03")
def test_an_expected_error_does_not_switch_the_limit_off():
    with pytest.raises(ZeroDivisionError), assert_peak_memory("9 MB"):
        spike(MB) / 0
    with pytest.raises(AssertionError, match="over the limit") as failure, assert_peak_memory(0):
        spike(MB) / 0
    assert (type(failure.value.__context__), tracemalloc.is_tracing()) == (ZeroDivisionError, False)


@pytest.mark.req("REQ-KIT-03")
def test_one_limit_cannot_be_entered_twice():
    limit, reset_peak = assert_peak_memory("1 MB"), tracemalloc.reset_peak
    with pytest.raises(RuntimeError, match="already measuring"), limit, limit:
        pass
    assert (tracemalloc.is_tracing(), tracemalloc.reset_peak) == (False, reset_peak)
