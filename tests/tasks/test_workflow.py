"""Claims, leases, reviews and blocks. These tests use real git and a real log, and start no pytest."""

import json

import pytest

from pytest_codegenie.errors import CheckFailedError

from task_driver import START, TaskDriver, pass_without_pytest


@pytest.mark.req("REQ-TASK-02", "REQ-TASK-05", "REQ-TASK-09")
@pytest.mark.parametrize(
    ("state", "stage"), [("IMPLEMENTING", "spec"), ("NARROW_GREEN", "spec"), ("SPEC_REVIEW", "quality")]
)
def test_a_gate_cannot_be_skipped(task_at, state, stage):
    task = task_at(state)
    assert task.review(stage) == (1, state)
    assert task.bundle() == (1, state)
    assert "not delivered" in task.data["remaining_risks"][0]


@pytest.mark.req("REQ-TASK-05", "REQ-TASK-10")
@pytest.mark.parametrize("verdict", ["fail", "uncertain"])
def test_reviews(task_at, verdict):
    task = task_at("SPEC_REVIEW")
    assert task.advance() == (1, "SPEC_REVIEW")
    assert task.review("spec", by=" Ann") == (1, "SPEC_REVIEW")
    assert "SELF_REVIEW" in task.said
    for _ in range(2):
        assert task.review("spec") == (0, "QUALITY_REVIEW")
    for _ in range(2):
        assert task.review("quality", verdict) == (0, "IMPLEMENTING")
    assert task.review("quality") == (1, "IMPLEMENTING")
    task.run("metrics")
    assert {name: (rate["count"], rate["of"]) for name, rate in task.data.items()} == {
        "verified_delivery_rate": (0, 1),
        "accepted_without_rework": (0, 0),
        "red_validity": (1, 1),
        "first_pass_review_rate": (1, 2),
        "requirement_coverage": (0, 1),
    }


@pytest.mark.req("REQ-TASK-05")
def test_a_later_reviewer_may_object_to_a_review_that_passed(task_at):
    task = task_at("READY_FOR_TEST")
    assert task.review("spec", "fail", by="cy") == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-04")
@pytest.mark.parametrize(("select", "says"), [("R-7", "No requirement matches"), ("R-2", "R-2 is ambiguous")])
def test_blocked_requirement(project, task_at, select, says):
    task = task_at("CLAIMED")
    project.spec("R-2", name="specs/other.md")
    start = ["start", "BUG-1", "--base=HEAD", "--owner=ann"]
    task.run(*start, f"--select={select}")
    assert task.advance() == (1, "BLOCKED_REQUIREMENT")
    assert says in task.said
    assert task.run(*start, "--select=spec:R-2") == (0, "CLAIMED")
    assert task.advance() == (0, "CONTEXT_READY")


@pytest.mark.req("REQ-TASK-04")
def test_three_disproved_hypotheses(task_at):
    task = task_at("IMPLEMENTING")
    assert task.run("disprove", "BUG-1", "the cache", "--owner=bo") == (1, "IMPLEMENTING")
    states = [task.run("disprove", "BUG-1", idea)[1] for idea in ("cache", "clock", "clock", "locale")]
    assert states == ["IMPLEMENTING", "IMPLEMENTING", "IMPLEMENTING", "REPLAN_REQUIRED"]
    assert task.advance() == (1, "REPLAN_REQUIRED")
    assert task.run("replan", "BUG-1", "bisect") == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-04", "REQ-TASK-10")
def test_a_ready_task_that_needs_a_new_plan_is_not_delivered(task_at):
    task = task_at("READY_FOR_TEST")
    for idea in ("cache", "clock", "locale"):
        task.run("disprove", "BUG-1", idea)
    assert task.advance() == (1, "REPLAN_REQUIRED")
    task.run("metrics")
    assert task.data["verified_delivery_rate"]["count"] == 0


@pytest.mark.req("REQ-TASK-07")
@pytest.mark.probe("task", "concurrent-actors", caller="a user", consequence="data")
def test_of_several_claimants_one_wins(project):
    task = TaskDriver(project)
    project.commit()
    names = ["ann", "bo", "cy", "di"]
    racing = [project.start("task", *START, f"--owner={name}") for name in names]
    for process in racing:
        process.communicate()
    statuses = [process.returncode for process in racing]
    assert sorted(statuses) == [0, 1, 1, 1]
    task.status()
    assert task.data["owner"] == names[statuses.index(0)]


@pytest.mark.req("REQ-TASK-07", "REQ-TASK-05")
def test_a_lease_ends(task_at):
    task = task_at("REGRESSION_GREEN")
    assert task.start("--lease=0.000001") == (0, "ELIGIBLE")
    assert task.advance() == (1, "ELIGIBLE")
    assert task.start("--owner=bo") == (0, "REGRESSION_GREEN")
    assert task.advance("--owner=ann") == (1, "REGRESSION_GREEN")
    assert task.review("spec", by="ann") == (1, "REGRESSION_GREEN")


@pytest.mark.req("REQ-TASK-07")
def test_a_lease_runs_from_the_last_step(task_at):
    task = task_at("CLAIMED")

    def at_second(second):
        return task.workflow(clock=lambda: second)

    at_second(1000).start("HEAD", ["R-2"], "ann", lease=60)
    at_second(1050).advance(pass_without_pytest)
    assert at_second(1109).status().state == "CONTEXT_READY"
    with pytest.raises(CheckFailedError, match="claimed by ann until 1970-01-01T00:18:30Z"):
        at_second(1109).start("HEAD", ["R-2"], "bo", lease=60)
    assert at_second(1110).status().state == "ELIGIBLE"
    at_second(1110).start("HEAD", ["R-2"], "bo", lease=60)
    assert at_second(1110).status().task.owner == "bo"


@pytest.mark.req("REQ-TASK-07")
def test_a_task_in_review_outlasts_its_lease(task_at):
    task = task_at("SPEC_REVIEW")
    lease_ends = task.workflow().status().task.lease_ends
    assert task.workflow(clock=lambda: lease_ends + 1).status().state == "SPEC_REVIEW"


@pytest.mark.req("REQ-TASK-08")
def test_an_edit_after_a_gate_was_cut_short(task_at):
    task = task_at("IMPLEMENTING")

    def interrupt(status, report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        task.workflow().advance(interrupt)
    task.fix_the_bug()
    workflow = task.workflow()
    workflow.advance(pass_without_pytest)
    assert workflow.status().state == "NARROW_GREEN"
    assert workflow.warnings == [
        "An earlier run of NARROW_GREEN was cut short. The tree has changed since its checkpoint."
    ]


@pytest.mark.req("REQ-TASK-17")
def test_a_later_objection_reaches_the_bundle(project, task_at):
    task = task_at("READY_FOR_TEST")
    task.bundle("--output=out")
    task.review("spec", "fail", by="cy")
    assert "Brought up to date: out/BUG-1.json, out/BUG-1.md" in task.said
    written = json.loads((project.root / "out/BUG-1.json").read_text())
    assert (written["state"], [each["stands"] for each in written["reviews"]]) == (
        "IMPLEMENTING",
        [False, False, True],
    )

    objection = "The spec review of this very tree by cy was `fail`."
    assert [task.skip_gate() for _ in range(2)][-1] == "REGRESSION_GREEN"
    task.review("spec")
    task.bundle()
    assert objection in task.data["remaining_risks"]
    task.review("quality", "uncertain")
    assert [task.skip_gate() for _ in range(2)][-1] == "REGRESSION_GREEN"
    task.review("spec", by="cy")
    task.bundle()
    assert objection not in task.data["remaining_risks"]


@pytest.mark.req("REQ-TASK-17")
def test_the_bundle_of_an_earlier_tree_stays(project, task_at):
    task = task_at("READY_FOR_TEST")
    task.bundle("--output=out")
    before = (project.root / "out/BUG-1.md").read_text()
    project.write("notes.txt", "The next change.")
    assert task.advance() == (1, "IMPLEMENTING")
    assert (project.root / "out/BUG-1.md").read_text() == before
