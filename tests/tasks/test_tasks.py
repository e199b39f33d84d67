import json
import shutil
import sqlite3
from contextlib import closing

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY, Sandbox, wait_until

LOG = ".codegenie/evidence/tasks.sqlite"
START = ["start", "BUG-1", "--base=HEAD", "--select=R-2", "--owner=ann"]
OLD_TESTS = """
    import calc
    @pytest.mark.req("R-1")
    def test_zero(): assert calc.add(1, 0) == 1
    def test_known_failure(): assert calc.half(1) == 9
    def test_half(): assert calc.half(4) == 2
"""
NEW_TEST = 'import calc\n@pytest.mark.req("R-2")\ndef test_sum(): assert calc.add(1, 2) == 3\n'


def task(project, *args):
    """The exit status and the state."""
    project.last = run = project.codegenie("task", *args, "--json")
    project.said = json.dumps(run.envelope["errors"] + run.envelope["warnings"])
    return run.status, run.envelope["data"].get("state")


def advance(project):
    return task(project, "advance", "BUG-1")


def review(project, stage, verdict="pass", by="bo"):
    return task(project, "review", "BUG-1", f"--stage={stage}", f"--verdict={verdict}", f"--by={by}")


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A real bug fix, with a copy of the repository at each state."""
    folder = tmp_path_factory.mktemp("task")
    project = Sandbox(folder / "project")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("pytest.ini", "[pytest]\naddopts = -p codegenie\n")
    project.write(
        "codegenie.toml", '[layers]\nT0 = "test ! -e lint-error"\nT3 = ["true"]\nT4 = { skip = "no rig" }\n'
    )
    project.spec("R-1", "R-2")
    project.write("calc.py", "def add(a, b): return a - b\ndef half(a): return a // 2\n")
    project.tests(OLD_TESTS)
    project.commit()
    steps = []

    def keep(step):
        steps.append(step)
        shutil.copytree(project.root, folder / step[1], dirs_exist_ok=True)

    keep(task(project, *START))
    keep(advance(project))
    keep(advance(project))
    project.tests(NEW_TEST, "tests/test_sum.py")
    keep(advance(project))
    keep(advance(project))
    project.edit("calc.py", "a - b", "a + b")
    keep(advance(project))
    keep(advance(project))
    keep(advance(project))
    keep(review(project, "spec"))
    keep(review(project, "quality"))
    return folder, steps


@pytest.fixture
def at(history, project):
    def restore(state):
        shutil.copytree(history[0] / state, project.root, dirs_exist_ok=True)
        return project

    return restore


@pytest.mark.req("REQ-TASK-01", "REQ-TASK-06", "REQ-TASK-09")
def test_a_bug_fix_from_start_to_bundle(history, at):
    states = "CLAIMED CONTEXT_READY BASELINE_VERIFIED RED_VERIFIED IMPLEMENTING NARROW_GREEN REGRESSION_GREEN"
    assert history[1] == [
        (0, state) for state in f"{states} SPEC_REVIEW QUALITY_REVIEW READY_FOR_TEST".split()
    ]
    project = at("READY_FOR_TEST")
    for _ in range(2):
        assert task(project, "bundle", "BUG-1", "--output=out") == (0, "READY_FOR_TEST")
    bundle = json.loads((project.root / "out/BUG-1.json").read_text())
    for each in (bundle, json.loads((REPOSITORY / "fixtures/formats/bundle-1.json").read_text())):
        jsonschema.validate(each, load_schema("bundle"))
    assert bundle["base_commit"] == project.git("rev-parse", "HEAD")
    assert bundle["changed_files"] == ["calc.py", "tests/test_sum.py"]
    assert [(c["name"], c["exit_status"]) for gate in bundle["gates"] for c in gate["commands"]] == [
        *[("baseline", 1), ("base", 1), ("base", 1), ("head", 0), ("revert", 1), ("requirements", 0)],
        *[("T0", 0), ("suite", 1), ("earlier failures", 1), ("T3", 0)],
    ]
    assert [(r["key"], r["verdict"], r["tests"]) for r in bundle["requirements"]] == [
        ("R-2", "verified", ["tests/test_sum.py::test_sum"])
    ]
    assert {each["layer"]: each["reason"] for each in bundle["omitted_layers"]} == {
        "T1": "no command is configured",
        "T2": "no command is configured",
        "T4": "no rig",
    }
    assert bundle["remaining_risks"] == [
        "tests/test_it.py::test_known_failure fails, as it did on the base commit"
    ]
    assert "| spec | pass | bo | this tree |" in (project.root / "out/BUG-1.md").read_text()


@pytest.mark.req("REQ-TASK-02")
@pytest.mark.parametrize(
    ("test", "says"),
    [
        ("", "Write one that fails"),
        (NEW_TEST.replace("(1, 2) == 3", "(2, 0) == 2"), "passes-on-base"),
        (NEW_TEST.replace("calc.add", "calc.plus"), "Commit a stub first"),
    ],
)
def test_red_needs_a_valid_red(at, test, says):
    project = at("BASELINE_VERIFIED")
    project.tests(test, "tests/test_sum.py")
    assert (advance(project), says in project.said) == ((1, "BASELINE_VERIFIED"), True)


@pytest.mark.req("REQ-TASK-02", "REQ-TASK-06")
def test_green_needs_the_fix_the_layers_and_no_new_failure(at):
    project = at("IMPLEMENTING")
    assert (advance(project), "fails-on-head" in project.said) == ((1, "IMPLEMENTING"), True)
    project.write("calc.py", "def add(a, b): return a + b\ndef half(a): return 0\n")
    marker = project.write("lint-error", "")
    assert (advance(project), "T0 failed with exit status 1" in project.said) == ((1, "IMPLEMENTING"), True)
    marker.unlink()
    assert advance(project) == (0, "NARROW_GREEN")
    assert (advance(project), "1 new failure: tests/test_it.py::test_half" in project.said) == (
        (1, "NARROW_GREEN"),
        True,
    )


@pytest.mark.req("REQ-TASK-02")
def test_every_selected_requirement_must_be_verified(at):
    project = at("NARROW_GREEN")
    project.spec("R-1", "R-2", "R-3")
    task(project, *START, "--select=R-3")
    states = [advance(project) for _ in range(5)]
    assert (states[-2:], "R-3 is untested" in project.said) == (
        [(0, "IMPLEMENTING"), (1, "IMPLEMENTING")],
        True,
    )


@pytest.mark.req("REQ-TASK-02", "REQ-TASK-05", "REQ-TASK-09")
@pytest.mark.parametrize(
    ("state", "stage"), [("IMPLEMENTING", "spec"), ("NARROW_GREEN", "spec"), ("SPEC_REVIEW", "quality")]
)
def test_a_gate_cannot_be_skipped(at, state, stage):
    project = at(state)
    assert review(project, stage) == (1, state)
    assert task(project, "bundle", "BUG-1") == (1, state)
    assert "not delivered" in project.last.envelope["data"]["remaining_risks"][0]


@pytest.mark.req("REQ-TASK-05", "REQ-TASK-10")
@pytest.mark.parametrize("verdict", ["fail", "uncertain"])
def test_reviews(at, verdict):
    project = at("SPEC_REVIEW")
    assert advance(project) == (1, "SPEC_REVIEW")
    assert (review(project, "spec", by=" Ann"), "SELF_REVIEW" in project.said) == ((1, "SPEC_REVIEW"), True)
    assert review(project, "spec") == review(project, "spec") == (0, "QUALITY_REVIEW")
    assert review(project, "quality", verdict) == review(project, "quality", verdict) == (0, "IMPLEMENTING")
    assert review(project, "quality") == (1, "IMPLEMENTING")
    task(project, "metrics")
    assert {name: (rate["count"], rate["of"]) for name, rate in project.last.envelope["data"].items()} == {
        "verified_delivery_rate": (0, 1),
        "accepted_without_rework": (0, 0),
        "red_validity": (1, 1),
        "first_pass_review_rate": (1, 2),
        "requirement_coverage": (0, 1),
    }


@pytest.mark.req("REQ-TASK-10")
def test_metrics(project, at):
    assert (project.codegenie("task", "metrics").words.count("no data"), LOG in project.files()) == (5, False)
    task(at("READY_FOR_TEST"), "metrics")
    assert [rate["rate"] for rate in project.last.envelope["data"].values()] == [1] * 5


@pytest.mark.req("REQ-TASK-03")
@pytest.mark.probe("task", "stale-state", caller="a user", consequence="data")
@pytest.mark.parametrize(
    ("name", "old", "new", "state"),
    [
        ("calc.py", "a + b", "b + a", "IMPLEMENTING"),
        ("notes.txt", None, "new", "IMPLEMENTING"),
        ("tests/test_sum.py", "== 3", "!= 0", "BASELINE_VERIFIED"),
        ("conftest.py", None, "", "BASELINE_VERIFIED"),
        ("specs/spec.md", "R-2** The system", "R-2** Nobody", "CLAIMED"),
    ],
)
def test_stale_evidence_is_refused(at, name, old, new, state):
    project = at("QUALITY_REVIEW")
    project.edit(name, old, new) if old else project.write(name, new)
    assert task(project, "status", "BUG-1") == (0, state)
    assert (review(project, "quality"), "STALE_EVIDENCE" in project.said) == ((1, state), True)
    if state == "CLAIMED":
        assert advance(project) == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-03", "REQ-TASK-07")
@pytest.mark.probe("task", "repeat-replay", caller="a user", consequence="data")
def test_committing_and_repeating_do_no_harm(at):
    project = at("READY_FOR_TEST")
    project.commit()
    assert task(project, *START) == advance(project) == review(project, "quality") == (0, "READY_FOR_TEST")


@pytest.mark.req("REQ-TASK-04")
@pytest.mark.parametrize(("select", "says"), [("R-7", "No requirement matches"), ("R-2", "R-2 is ambiguous")])
def test_blocked_requirement(at, select, says):
    project = at("CLAIMED")
    project.spec("R-2", name="specs/other.md")
    task(project, "start", "BUG-1", "--base=HEAD", f"--select={select}", "--owner=ann")
    assert (advance(project), says in project.said) == ((1, "BLOCKED_REQUIREMENT"), True)
    assert task(project, "start", "BUG-1", "--base=HEAD", "--select=spec:R-2", "--owner=ann") == (
        0,
        "CLAIMED",
    )
    assert advance(project) == (0, "CONTEXT_READY")


@pytest.mark.req("REQ-TASK-04")
@pytest.mark.probe("task", "dependency-failure", caller="a user", consequence="data")
@pytest.mark.parametrize("name", ["conftest.py", "tests/test_more.py"])
def test_blocked_environment(at, tmp_path, name):
    project = at("CONTEXT_READY")
    project.write(name, "import a_dependency\n")
    project.commit()
    task(project, *START)
    assert (advance(project), "a_dependency" in project.said) == ((1, "BLOCKED_ENVIRONMENT"), True)
    Sandbox(tmp_path / "site").write("a_dependency.py", "")
    project.env["PYTHONPATH"] = str(tmp_path / "site")
    assert advance(project) == (0, "BASELINE_VERIFIED")


@pytest.mark.req("REQ-TASK-04")
def test_three_disproved_hypotheses(at):
    project = at("IMPLEMENTING")
    assert task(project, "disprove", "BUG-1", "the cache", "--owner=bo") == (1, "IMPLEMENTING")
    states = [task(project, "disprove", "BUG-1", idea)[1] for idea in ("cache", "clock", "clock", "locale")]
    assert (states, advance(project)) == (["IMPLEMENTING"] * 3 + ["REPLAN_REQUIRED"], (1, "REPLAN_REQUIRED"))
    assert task(project, "replan", "BUG-1", "bisect") == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-07")
@pytest.mark.probe("task", "concurrent-actors", caller="a user", consequence="data")
def test_of_several_claimants_one_wins(project):
    project.commit()
    names = ["ann", "bo", "cy", "di"]
    racing = [project.start("task", *START, f"--owner={name}") for name in names]
    statuses = [(process.communicate(), process.returncode)[1] for process in racing]
    assert sorted(statuses) == [0, 1, 1, 1]
    task(project, "status", "BUG-1")
    assert project.last.envelope["data"]["owner"] == names[statuses.index(0)]


@pytest.mark.req("REQ-TASK-07", "REQ-TASK-05")
def test_a_lease_ends(at):
    project = at("REGRESSION_GREEN")
    assert task(project, *START, "--lease=0.001") == (0, "ELIGIBLE")
    assert advance(project) == (1, "ELIGIBLE")
    assert task(project, *START, "--owner=bo") == (0, "REGRESSION_GREEN")
    assert (
        task(project, "advance", "BUG-1", "--owner=ann")
        == review(project, "spec", by="ann")
        == (1, "REGRESSION_GREEN")
    )


@pytest.mark.req("REQ-TASK-08")
@pytest.mark.probe("task", "interrupted-sequence", caller="a user", consequence="data")
def test_a_kill_loses_nothing(at, tmp_path):
    project = at("IMPLEMENTING")
    pause = "import os, time\nif path := os.environ.get('PAUSE'):\n    os.mkdir(path)\n    time.sleep(600)\n"
    project.write("calc.py", f"{pause}def add(a, b): return a + b\n")
    process = project.start("task", "advance", "BUG-1", PAUSE=str(tmp_path / "paused"))
    wait_until((tmp_path / "paused").exists)
    assert (advance(project), "BUSY" in project.said) == ((1, "IMPLEMENTING"), True)
    process.kill()
    process.communicate()
    assert (advance(project), "matches its checkpoint" in project.said) == ((0, "NARROW_GREEN"), True)


@pytest.mark.req("REQ-TASK-06")
@pytest.mark.probe("task", "dependency-slowness", caller="a user", consequence="data")
@pytest.mark.parametrize(
    ("layer", "says"),
    [
        ('{ command = "sleep 600", timeout = 0.2 }', "T0 did not finish"),
        ('["no-such-program"]', "no-such-program: No such file"),
        ('"true && date > stamp"', "stamp changed while the gate ran"),
    ],
)
def test_layers_that_do_not_pass(at, layer, says):
    project = at("BASELINE_VERIFIED")
    project.tests(NEW_TEST, "tests/test_sum.py")
    project.edit("calc.py", "a - b", "a + b")
    project.write("codegenie.toml", f"layers.T0 = {layer}")
    assert ([advance(project) for _ in range(3)][-1], says in project.said) == ((1, "IMPLEMENTING"), True)


@pytest.mark.req("REQ-TASK-08")
@pytest.mark.probe("task", "malformed-input", caller="a user", consequence="data")
def test_the_log(at):
    project = at("CLAIMED")
    shutil.copyfile(REPOSITORY / "fixtures/formats/tasks-1.sqlite", project.root / LOG)
    assert project.codegenie("task", "metrics").words.count("100% ") == 5
    with closing(sqlite3.connect(project.root / LOG)) as connection:
        for change in ("DELETE FROM events", "UPDATE events SET task = 'x'"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                connection.execute(change)
        connection.rollback()
        connection.execute("PRAGMA user_version = 2")
    assert (task(project, "status", "BUG-1"), "format 2" in project.said) == ((3, None), True)
    project.write(LOG, "not a database" * 100)
    assert (task(project, "status", "BUG-1"), "tasks.sqlite" in project.said) == ((3, None), True)
    (project.root / LOG).unlink()
    assert task(project, "status", "BUG-1") == task(project, "status", "../x") == (2, None)


def to_narrow_green(project, more_tests):
    """From CONTEXT_READY, with more tests on the base commit, and a fix that breaks `half`."""
    project.tests(f"import calc, os\n{more_tests}", "tests/test_more.py")
    project.edit("tests/test_it.py", "def test_half", "def unused_half")
    project.commit()
    task(project, *START)
    assert (advance(project), "test_known_failure" in project.said) == ((0, "BASELINE_VERIFIED"), True)
    project.tests(NEW_TEST, "tests/test_sum.py")
    project.write("calc.py", "def add(a, b): return a + b\ndef half(a): return 0\n")
    assert [advance(project) for _ in range(3)][-1] == (0, "NARROW_GREEN")


@pytest.mark.req("REQ-TASK-02")
@pytest.mark.parametrize("needs", ["os.stat('env/pyvenv.cfg')", "os.environ['DATABASE']"])
def test_an_earlier_failure_excuses_no_other(at, needs):
    project = at("CONTEXT_READY")
    project.write("env/pyvenv.cfg", "")
    to_narrow_green(project, f"def test_it():\n    {needs}\n    assert calc.half(4) == 2\n")
    project.env["DATABASE"] = "up"
    assert (advance(project), "1 new failure: tests/test_more.py" in project.said) == (
        (1, "NARROW_GREEN"),
        True,
    )


@pytest.mark.req("REQ-TASK-09")
def test_tests_that_the_settings_leave_out_are_a_risk(at):
    project = at("CONTEXT_READY")
    project.edit("pytest.ini", "-p codegenie", "-p codegenie -k 'not slow'")
    to_narrow_green(project, "def test_slow(): assert calc.half(4) == 2\n")
    advance(project)
    task(project, "bundle", "BUG-1")
    risks = project.last.envelope["data"]["remaining_risks"]
    assert "pytest left out 1 test: tests/test_more.py::test_slow" in risks


@pytest.mark.req("REQ-TASK-04")
def test_a_baseline_in_which_no_test_starts(at):
    project = at("CONTEXT_READY")
    project.write(
        "conftest.py", "import pytest\n@pytest.fixture(autouse=True)\ndef db(): raise OSError('down')"
    )
    project.commit()
    task(project, *START)
    assert (advance(project), "down" in project.said) == ((1, "BLOCKED_ENVIRONMENT"), True)


@pytest.mark.req("REQ-TASK-03")
@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_pass_over(at, flag):
    project = at("READY_FOR_TEST")
    project.git("update-index", flag, "tests/test_it.py")
    project.edit("tests/test_it.py", "== 1", "== 2")
    before = project.snapshot()
    assert (task(project, "status", "BUG-1"), project.snapshot()) == ((0, "BASELINE_VERIFIED"), before)


@pytest.mark.req("REQ-TASK-03")
def test_new_words_in_a_spec_that_git_does_not_see(at):
    project = at("IMPLEMENTING")
    project.git("rm", "-r", "--cached", "specs")
    project.write(".git/info/exclude", "specs\n")
    project.edit("calc.py", "a - b", "a + b")
    assert advance(project) == (0, "NARROW_GREEN")
    project.edit("specs/spec.md", "R-2** The system", "R-2** Nobody")
    assert [advance(project) for _ in range(2)] == [(1, "CLAIMED"), (0, "IMPLEMENTING")]


@pytest.mark.req("REQ-TASK-09")
def test_a_bundle_overwrites_and_hides_only_bundles(at):
    project = at("READY_FOR_TEST")
    assert task(project, "bundle", "BUG-1", "--output=docs") == (0, "READY_FOR_TEST")
    notes = project.write("docs/BUG-1.md", "My notes.")
    assert (task(project, "bundle", "BUG-1", "--output=docs"), notes.read_text()) == ((2, None), "My notes.")
    assert task(project, "status", "BUG-1") == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-04", "REQ-TASK-10")
def test_a_ready_task_that_needs_a_new_plan_is_not_delivered(at):
    project = at("READY_FOR_TEST")
    for idea in ("cache", "clock", "locale"):
        task(project, "disprove", "BUG-1", idea)
    assert advance(project) == (1, "REPLAN_REQUIRED")
    task(project, "metrics")
    assert project.last.envelope["data"]["verified_delivery_rate"]["count"] == 0
