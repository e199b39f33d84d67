"""One whole run of each command that watches pytest, started in a new Python."""

import pytest

from evidence_projects import mutated_shop, probes, proven_fix


@pytest.mark.req("REQ-MUTATE-01", "REQ-SCRATCH-01")
def test_mutate_tells_a_test_from_its_twin(tmp_path_factory):
    first = mutated_shop(tmp_path_factory)
    run = first.run
    assert (run.status, run.results) == (1, {"R-1": "sensitive", "R-2": "hollow", "R-3": "sensitive"})
    assert run.envelope["errors"][0]["code"] == "HOLLOW"
    assert run.rows["R-2"]["crash_kills"] > 0
    assert first.project.snapshot() == first.before
    assert first.project.git("--no-optional-locks", "status", "--short") == ""


@pytest.mark.req("REQ-RED-01", "REQ-SCRATCH-01")
def test_red_proves_a_new_test(tmp_path_factory):
    first = proven_fix(tmp_path_factory)
    assert first.run.status == 0
    assert "proven tests/test_it.py::test_sum" in first.run.words
    assert first.project.snapshot() == first.before


@pytest.mark.req("REQ-PROBE-03")
def test_probes_that_did_not_run(project):
    project.write("pytest.ini", "[pytest]\naddopts = -p codegenie -x -m 'not probe'\n")
    mark = '@pytest.mark.probe("api", "extreme-size")\n'
    project.tests(f'pytest.importorskip("absent")\n{mark}def test_module(): pass', "tests/test_absent.py")
    project.tests("""
        import os, threading, time
        pytestmark = pytest.mark.probe("api", "extreme-size")
        @pytest.fixture
        def broken(): raise OSError("no server")
        def test_skipped(): pytest.skip("later")
        def test_fixture(broken): pass
        def test_hangs(): time.sleep(600)
        def test_exits(): os._exit(0)
        @pytest.mark.xfail
        def test_expected(): assert False
        def test_gives_up(): pytest.xfail("known crash")
        def test_thread():
            (thread := threading.Thread(target=lambda: 1 / 0)).start()
            thread.join()
        async def test_async(): pass
        def test_last(): pass
    """)
    run = probes(project, "--timeout=1", fresh=True)
    assert (run.status, {name: row["status"] for name, row in run.rows.items()}) == (
        1,
        dict.fromkeys(["module", "skipped", "fixture", "async"], "not-run")
        | dict.fromkeys(["hangs", "exits", "expected", "gives_up", "thread"], "failed")
        | {"last": "passed"},
    )
    assert ("no server" in run.rows["fixture"]["reason"], run.rows["fixture"]["evidence_id"]) == (True, None)
    run = probes(project, "--budget=2")
    assert [run.rows[name]["reason"] for name in ("hangs", "last")] == ["the budget of 2 s ran out"] * 2
    project.tests("import absent")
    assert "COLLECTION_FAILED" in [error["code"] for error in probes(project, "--plan").envelope["errors"]]
