"""Every way in which a test can end, in one project that runs serially and under xdist."""

import pytest

from harness import Sandbox

TESTS = """
import enum, os, pathlib, unittest
req = pytest.mark.req

@req("R-PASS-1")
def test_pass(): pass

@req("R-FAIL-1")
def test_fail(): assert 1 == 2

@pytest.fixture
def no_setup(): raise OSError("no database")

@req("R-SETUP-1")
def test_setup(no_setup): pass

@pytest.fixture
def no_teardown():
    yield
    raise OSError("still locked")

@req("R-TEARDOWN-1")
def test_teardown(no_teardown): pass

@req("R-SKIP-1", "R-BESIDE-1")
@pytest.mark.skip(reason="no rig")
def test_skip(): pass

@req("R-BESIDE-1")
def test_beside(): pass

@req("R-XFAIL-1")
@pytest.mark.xfail(reason="known bug")
def test_xfail(): assert False

@req("R-STRICT-1")
@pytest.mark.xfail(strict=True)
def test_strict(): pass

@req("R-XPASS-1")
@pytest.mark.xfail
def test_xpass(): pass

@req("R-THREE-1")
@pytest.mark.parametrize("n", [1, 2, 3])
def test_three(n): assert n != 2

@pytest.mark.parametrize("n", [pytest.param(1, marks=req("R-PARAM-1"), id="a@b"), 2])
def test_param(n): assert n == 1

@req("R-BASE-1")
class Base:
    def test_inherited(self): assert self.works

@req("R-CLASS-1")
class TestGood(Base): works = True

class TestBad(Base): works = False

class Ids(str, enum.Enum):
    ONE = "R-ENUM-1"

@req("-".join(["R", "COMPUTED", str(1)]), Ids.ONE, note=object())
def test_computed(): pass

@req(["R-LIST-1", "R-LIST-2"])
@req("R-LIST-3, R-LIST-4")
@req(id="R-LIST-5", ticket="R-META-1")
def test_forms(): pass

@req("R-LATE-1")
def test_early(): pass

def test_marks_itself(request):
    request.applymarker(req("R-LATE-1"))
    assert False

class Unit(unittest.TestCase):
    @req("R-UNIT-1")
    def test_unit(self): self.assertTrue(True)

    @req("R-UNITSUB-1")
    def test_sub(self):
        for n in range(3):
            with self.subTest(n=n): self.assertNotEqual(n, 1)

    @req("R-EXPECTED-1")
    @unittest.expectedFailure
    def test_expected(self): self.fail()

@req("R-SUB-1")
def test_subtests(subtests):
    for n in range(3):
        with subtests.test(n=n): assert n != 1

@req("R-SUBSKIP-1")
def test_skipped_subtest(subtests):
    with subtests.test(): pass
    with subtests.test(): pytest.skip("later")

@req("R-RERUN-1")
@pytest.mark.flaky(reruns=2)
def test_rerun(tmp_path_factory):
    seen = tmp_path_factory.getbasetemp() / "seen"
    first = not seen.exists()
    seen.touch()
    assert not first

@req("R-NEVER-1")
@pytest.mark.flaky(reruns=1)
def test_never(): assert False

# @req("R-COMMENT-1")
@pytest.mark.xdist_group("g")
@req("R-GROUP-1")
def test_grouped(): pass
"""

EXPECTED = {
    "R-PASS-1": ("verified", ""),
    "R-FAIL-1": ("failed", "tests/test_it.py::test_fail failed: assert 1 == 2"),
    "R-SETUP-1": ("failed", "in setup: OSError: no database"),
    "R-TEARDOWN-1": ("failed", "in teardown: OSError: still locked"),
    "R-SKIP-1": ("skipped", "test_skip was skipped: no rig"),
    "R-BESIDE-1": ("incomplete", "test_skip was skipped"),
    "R-XFAIL-1": ("skipped", "xfailed: known bug"),
    "R-STRICT-1": ("failed", "XPASS(strict)"),
    "R-XPASS-1": ("incomplete", "passed, but is marked xfail"),
    "R-THREE-1": ("failed", "test_three[2] failed"),
    "R-PARAM-1": ("verified", ""),
    "R-BASE-1": ("failed", "TestBad::test_inherited failed"),
    "R-CLASS-1": ("verified", ""),
    "R-MODULE-1": ("verified", ""),
    "R-ENUM-1": ("verified", ""),
    "R-COMPUTED-1": ("verified", ""),
    **{f"R-LIST-{number}": ("verified", "") for number in range(1, 6)},
    "R-META-1": ("untested", "no test links it (specs/spec.md:"),
    "R-LATE-1": ("failed", "test_marks_itself failed"),
    "R-UNIT-1": ("verified", ""),
    "R-UNITSUB-1": ("failed", "in a subtest"),
    "R-EXPECTED-1": ("skipped", "xfailed"),
    "R-SUB-1": ("failed", "in a subtest"),
    "R-SUBSKIP-1": ("incomplete", "skipped a subtest: later"),
    "R-RERUN-1": ("flaky", "passed only on a rerun"),
    "R-NEVER-1": ("failed", "test_never failed"),
    "R-COMMENT-1": ("untested", "no test links it"),
    "R-GROUP-1": ("verified", ""),
}
MODES = {
    "serial": [],
    "xdist": ["-n2"],
    "loadgroup": ["-n2", "--dist=loadgroup"],
    "each": ["-n2", "--dist=each"],
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("outcomes") / "project")
    project.write("pytest.ini", "[pytest]\naddopts = -p no:hypothesispytest\n")
    project.spec(*EXPECTED)
    project.tests(TESTS)
    project.tests('pytestmark = [pytest.mark.req("R-MODULE-1")]\ndef test_a(): pass', "tests/test_module.py")
    return {mode: project.trace(*args, PYTEST_DISABLE_PLUGIN_AUTOLOAD="") for mode, args in MODES.items()}


@pytest.mark.req("REQ-VERDICT-01", "REQ-MARK-01")
@pytest.mark.parametrize("key", EXPECTED)
def test_verdict(runs, key):
    verdict, reason = EXPECTED[key]
    assert runs["serial"].verdicts[key] == verdict
    assert reason in runs["serial"].reasons(key)
    assert bool(reason) == bool(runs["serial"].reasons(key))


@pytest.mark.req("REQ-VERDICT-02")
@pytest.mark.parametrize("mode", ["xdist", "loadgroup", "each"])
def test_xdist_gives_the_same_matrix(runs, mode):
    def without_attempts(run):
        tests = [test | {"attempts": None} for test in run.trace["tests"]]
        return run.trace | {"tests": tests, "run": run.trace["run"] | {"started": None}}

    def printed(run):
        return run.stdout.partition("= requirements =")[2].partition("Wrote")[0]

    assert without_attempts(runs[mode]) == without_attempts(runs["serial"])
    assert printed(runs[mode]) == printed(runs["serial"]) != ""


@pytest.mark.req("REQ-OUT-04")
def test_trace_keeps_attempts_and_metadata(runs):
    tests = {test["nodeid"].partition("::")[2]: test for test in runs["serial"].trace["tests"]}
    assert [attempt["outcome"] for attempt in tests["test_rerun"]["attempts"]] == ["rerun", "passed"]
    assert {"id": "R-LIST-5", "metadata": {"ticket": "R-META-1"}} in tests["test_forms"]["claims"]
    assert runs["serial"].trace["run"]["complete"] is True


CRASH = """
import os

@pytest.fixture
def dies(): os._exit(1)

@pytest.mark.req("R-A-1")
def test_dies({fixture}): os._exit(1)

@pytest.mark.req("R-A-2")
def test_after(): pass
"""


@pytest.mark.req("REQ-VERDICT-02")
@pytest.mark.parametrize("fixture", ["", "dies"], ids=["in-call", "before-any-report"])
@pytest.mark.parametrize(
    ("args", "other"), [(["-n2"], "verified"), (["-n1", "--max-worker-restart=0"], "incomplete")]
)
def test_worker_that_dies(project, fixture, args, other):
    project.spec("R-A-1", "R-A-2")
    project.tests(CRASH.format(fixture=fixture))
    run = project.trace(*args)
    assert run.verdicts == {"R-A-1": "failed", "R-A-2": other}
    assert "its worker crashed" in run.reasons("R-A-1")


@pytest.mark.req("REQ-VERDICT-08")
def test_allow_skips(project):
    project.spec("R-A-1", "R-A-2", "R-A-3")
    project.write("codegenie.toml", "allow_skips = true")
    project.tests("""
        @pytest.mark.req("R-A-1", "R-A-3")
        def test_pass(): pass
        @pytest.mark.req("R-A-1", "R-A-2")
        def test_skip(): pytest.skip("Windows only")
        @pytest.mark.req("R-A-3")
        def test_xfail(): pytest.xfail("bug")
    """)
    run = project.trace()
    assert run.verdicts == {"R-A-1": "verified", "R-A-2": "skipped", "R-A-3": "incomplete"}
    assert "Windows only" in run.reasons("R-A-1")


@pytest.mark.req("REQ-VERDICT-01")
def test_rerun_whose_failure_is_never_reported(project):
    project.spec("R-A-1")
    # As the flaky package does it.
    project.tests(
        """
        from _pytest.runner import runtestprotocol
        def pytest_runtest_protocol(item):
            for report in runtestprotocol(item, log=False):
                if not report.failed: item.ihook.pytest_runtest_logreport(report=report)
        """,
        "conftest.py",
    )
    project.tests('runs = []\n@pytest.mark.req("R-A-1")\ndef test_a(): runs.append(1); assert len(runs) > 1')
    assert project.trace().verdicts == {"R-A-1": "flaky"}


@pytest.mark.req("REQ-VERDICT-01")
def test_marks_on_the_module_at_run_time_and_renamed_items(project):
    project.spec("R-A-1", "R-A-2")
    project.write("conftest.py", "def pytest_itemcollected(item): item.name = 'same'")
    project.tests("""
        @pytest.fixture(scope="module")
        def marks(request): request.applymarker(pytest.mark.req("R-A-1"))
        @pytest.mark.req("R-A-2")
        def test_bad(marks): assert False
        @pytest.mark.req("R-A-1", "R-A-2")
        def test_good(): pass
    """)
    assert project.trace().verdicts == {"R-A-1": "failed", "R-A-2": "failed"}
