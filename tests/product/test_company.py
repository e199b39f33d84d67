"""The Makefile installs these plugins apart, since some would change how this suite itself runs."""

import sys
import textwrap
from pathlib import Path

import pytest

pytestmark = pytest.mark.req("REQ-COMPAT-01")

OTHERS = Path(sys.prefix, "company")
VERDICTS = {"FR-1": "verified", "FR-2": "failed", "FR-3": "skipped", "FR-4": "untested"}


@pytest.fixture
def suite(project):
    project.spec(*VERDICTS)
    project.tests("""
        @pytest.mark.req("FR-1")
        @pytest.mark.parametrize("n", [1, 2, 3])
        def test_passes(n): assert n
        @pytest.mark.req("FR-2")
        def test_fails(): assert 1 > 2
    """)
    project.tests('@pytest.mark.req("FR-3")\ndef test_skips(): pytest.skip("later")', "tests/test_more.py")
    return project


@pytest.fixture
def crowd(suite):
    if not OTHERS.is_dir():
        pytest.skip("`make test` installs the other plugins")
    # flaky and pytest-rerunfailures both claim the marker `flaky`.
    suite.env |= {"PYTHONPATH": str(OTHERS), "PYTEST_ADDOPTS": "-p no:flaky"}
    return suite


def trace(project, *args, **options):
    return project.trace(*args, PYTEST_DISABLE_PLUGIN_AUTOLOAD="", **options)


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["serial", "xdist"])
def test_beside_every_plugin_at_once(crowd, workers):
    crowd.spec("PLUG-1", "PLUG-2", "PLUG-3", "PLUG-4", name="specs/plugins.md")
    crowd.tests(
        """
        import os, time
        from pytest_verifies import verifies
        @pytest.mark.req("PLUG-1")
        @pytest.mark.asyncio
        @verifies("THEIRS-1")
        async def test_async(): assert 2 > 1
        @pytest.mark.req("PLUG-2")
        @pytest.mark.timeout(0.2)
        def test_hangs(): time.sleep(60)
        @pytest.mark.req("PLUG-3")
        @pytest.mark.flaky(reruns=1)
        def test_flaky(): assert os.path.exists("tried") or os.mkdir("tried")
        @pytest.mark.req("PLUG-4")
        def test_soft():
            with verifies("THEIRS-2", soft=True): assert 1 > 2
        """,
        "tests/test_plugins.py",
    )
    run = trace(crowd, "--cov=tests", "--verifies-json=theirs.json", "--strict-markers", *workers)
    more = {"PLUG-1": "verified", "PLUG-2": "failed", "PLUG-3": "flaky", "PLUG-4": "failed"}
    assert (run.status, run.verdicts) == (1, VERDICTS | more)
    assert ("--randomly-seed" in run.words, "TOTAL" in run.words) == (True, True)
    assert "THEIRS-1" in (crowd.root / "theirs.json").read_text()


def test_shards_of_pytest_split(crowd):
    for group in "12":
        run = trace(crowd, "--splits=2", f"--group={group}", "-p", "no:randomly", f"--req-label={group}")
        crowd.write(f"{group}.json", run.trace_text.encode())
        assert run.verdicts != VERDICTS
    assert crowd.merge("1.json", "2.json", "--expect=1,2").verdicts == VERDICTS


def test_a_gate_and_a_coverage_limit_do_not_cancel_out(crowd):
    crowd.write("tests/never_run.py", "print()")
    for args, status in (([], 0), (["--cov-fail-under=100"], 1), (["--req-select=FR-4", "--req-strict"], 1)):
        assert trace(crowd, "--cov=tests", "--req-select=FR-1", *args).status == status


@pytest.mark.parametrize(
    "args",
    [
        ["--strict-markers", "-W", "error"],
        ["--import-mode=importlib"],
        ["-p", "no:cacheprovider"],
        ["-o", "markers=req(id): our own, from before the plugin", "--strict-markers"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("cwd", [".", "tests"])
def test_under_pytests_own_settings(suite, args, cwd):
    assert suite.trace(*args, cwd=cwd).verdicts == VERDICTS
    one_file = suite.trace(*args, suite.root.joinpath("tests/test_it.py").as_posix(), cwd=cwd)
    assert one_file.verdicts == VERDICTS | {"FR-3": "incomplete"}


@pytest.mark.req("REQ-COMPAT-02")
def test_without_posix_modules(suite):
    suite.write(
        "without_posix.py",
        """
        import os, signal, sys
        sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios", "tty"]))
        for name in ["fork", "killpg", "setsid", "O_NOFOLLOW", "O_NONBLOCK", "sched_getaffinity"]:
            delattr(os, name)
        del signal.SIGKILL, signal.SIGALRM
        assert "pytest_codegenie.run" not in sys.modules
        """,
    )
    kinds = [f"--req-report={kind}" for kind in ("html", "md", "csv", "junit", "sarif", "needs", "github")]
    run = suite.trace("-p", "without_posix", "tests/test_it.py", *kinds, fresh=True)
    assert (run.verdicts, run.words.count("Wrote")) == (VERDICTS | {"FR-3": "incomplete"}, 8)


@pytest.mark.req("REQ-LOST-03")
def test_markers_added_in_a_forked_process(crowd):
    crowd.spec("FORK-1", "FORK-2", "FORK-3", name="specs/forks.md")
    crowd.tests(
        """
        import os
        def test_passes(request): assert not request.applymarker(pytest.mark.req("FORK-1"))
        def test_fails(request): assert request.applymarker(pytest.mark.req("FORK-2"))
        def test_dies(request):
            os._exit(1)
            request.applymarker(pytest.mark.req("FORK-3"))
        """,
        "tests/test_forks.py",
    )
    # pytest-forked 1.7 cannot pass on the node ID of a report of pytest 9.2.
    crowd.write(
        "conftest.py",
        """
        import pytest_forked
        def serialize(report, original=pytest_forked.serialize_report):
            fields = original(report) | {"nodeid": report.nodeid}
            return {name: value for name, value in fields.items() if name != "_id"}
        pytest_forked.serialize_report = serialize
        """,
    )
    run = crowd.trace("-p", "pytest_forked", "--forked")
    assert run.verdicts == VERDICTS | {"FORK-1": "verified", "FORK-2": "failed", "FORK-3": "incomplete"}
    assert [place for code, place in run.findings if code == "lost-marker"] == ["tests/test_forks.py:7"]


@pytest.mark.req("REQ-VERDICT-01")
@pytest.mark.parametrize("workers", [[], ["-n1"]], ids=["serial", "xdist"])
def test_only_a_failure_makes_a_repeated_test_flaky(crowd, workers):
    outcomes = {"PP": "verified", "FPP": "flaky", "PFP": "flaky", "PFF": "failed"}
    crowd.spec(*(f"RUNS-{plan}-1" for plan in outcomes), name="specs/runs.md")
    test = """
        @pytest.mark.req("RUNS-{0}-1")
        @flaky(max_runs=3, min_passes=2)
        def test_{0}(plan=iter("{0}")): assert next(plan) == "P"
    """
    tests = "".join(textwrap.dedent(test.format(plan)) for plan in outcomes)
    crowd.tests(f"from flaky import flaky{tests}", "tests/test_runs.py")
    run = trace(crowd, *workers, PYTEST_ADDOPTS="-p no:rerunfailures")
    assert run.verdicts == VERDICTS | {f"RUNS-{plan}-1": verdict for plan, verdict in outcomes.items()}


CHECKS_OF_PLUGINS = """
    import asyncio
    import pytest_check
    from pytest_bdd import given, scenario, then
    import lib
    req = pytest.mark.req
    @req("R-1")
    def test_soft(check): check.equal(lib.double(1), 2)
    @req("R-2")
    def test_soft_module(): pytest_check.is_true(lib.double(1))
    @req("R-3")
    def test_soft_block(check):
        with check: assert lib.double(1) == 2
    @req("R-4")
    def test_snapshot(snapshot): assert lib.double(1) == snapshot
    @req("R-5")
    def test_spy(mocker):
        spy = mocker.spy(lib, "double")
        assert lib.double(1) == 2
    @req("R-6")
    @pytest.mark.asyncio
    async def test_async():
        await asyncio.sleep(0)
        assert lib.double(1) == 2
    @req("R-7")
    @scenario("k.feature", "Doubling")
    def test_scenario(): pass
    @given("a number", target_fixture="doubled")
    def a_number(): return lib.double(1)
    @then("it is doubled")
    def is_doubled(doubled): assert doubled == 2
    @req("R-8")
    def test_soft_constant(check): check.equal(2, 2)
    @req("R-9")
    def test_own_mock(mocker):
        mocker.patch("lib.double", return_value=5)
        assert lib.double(1) == 5
"""


@pytest.mark.req("REQ-CHECKED-02")
@pytest.mark.parametrize("args", [["--cov"], ["-n2"]], ids=str)
def test_the_checks_of_other_plugins_count(crowd, args):
    crowd.spec(*(f"R-{number}" for number in range(1, 10)))
    crowd.write("lib.py", "def double(n): return n * 2")
    crowd.write(
        "tests/k.feature", "Feature: K\n  Scenario: Doubling\n    Given a number\n    Then it is doubled\n"
    )
    crowd.tests(CHECKS_OF_PLUGINS)
    (crowd.root / "tests/test_more.py").unlink()
    trace(crowd, "--snapshot-update")
    run = trace(crowd, "--req-require=checked", *args)
    assert set(run.verdicts.values()) == {"verified"}
    assert [requirement["checked"] for requirement in run.trace["requirements"]] == [True] * 7 + [False] * 2
