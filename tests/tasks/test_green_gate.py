"""New functions, checks and mutation at the gates, and `advance --all`. These tests run pytest for real."""

import pytest

from pytest_codegenie.commands import mutate
from pytest_codegenie.errors import CodegenieError

from task_driver import NEW_TEST

DOSE = "def dose(kg): return min(10, kg * 2 + 1)\n"
DOSE_TEST = 'from calc import dose\n@pytest.mark.req("R-2")\ndef test_dose(): assert dose(3) == 7\n'
UNCHECKED = '@pytest.mark.req("R-1")\ndef test_zero(): assert 1 + 0 == 1\n'


def add_to_calc(project, source):
    project.write("calc.py", (project.root / "calc.py").read_text() + source)


@pytest.fixture
def without_mutmut(monkeypatch):
    def missing():
        raise CodegenieError("MUTMUT_MISSING", "mutmut is not installed.")

    monkeypatch.setattr(mutate, "mutmut_version", missing)


@pytest.mark.req("REQ-TASK-13", "REQ-TASK-19")
def test_a_new_function_from_the_claim_to_review(project, task_at):
    task = task_at("CLAIMED")
    assert task.advance("--all") == (1, "BASELINE_VERIFIED")
    tried = [(each["gate"], each["evidence"]) for each in task.data["gates"]]
    assert tried == [("CONTEXT_READY", "passed"), ("BASELINE_VERIFIED", "passed"), ("RED_VERIFIED", "failed")]
    project.tests(DOSE_TEST, "tests/test_dose.py")
    add_to_calc(project, "def dose(kg): ...\n")
    assert task.advance("--all") == (1, "IMPLEMENTING")
    project.edit("calc.py", "def dose(kg): ...\n", DOSE)
    run = project.codegenie("task", "advance", "BUG-1", "--all")
    assert run.status == 0
    assert "NARROW_GREEN passed new tests: 1" in run.words
    assert "SPEC_REVIEW passed BUG-1 is SPEC_REVIEW. Have someone else" in run.words
    assert (task.advance("--all"), task.data["gates"]) == ((0, "SPEC_REVIEW"), [])
    assert task.advance("--all", "--owner=bo") == (1, "SPEC_REVIEW")

    # Without --stub-new, `red` knows less than the gate did.
    assert project.codegenie("red", "--base=HEAD").status == 1
    assert task.status() == (0, "SPEC_REVIEW")

    project.edit("tests/test_dose.py", "== 7", "!= 8")
    assert task.advance("--all") == (1, "BASELINE_VERIFIED")
    assert "This run began again from BASELINE_VERIFIED. The tests changed" in task.said
    assert "it passes with the new functions empty" in task.said


@pytest.mark.req("REQ-TASK-19")
def test_all_stops_where_one_step_would(task_at):
    task = task_at("REGRESSION_GREEN")
    task.start("--lease=0.000001")
    assert task.advance("--all") == (1, "ELIGIBLE")


@pytest.mark.req("REQ-TASK-13")
@pytest.mark.parametrize("is_written", [False, True])
def test_a_committed_stub_opens_no_gate_for_an_empty_test(project, task_at, is_written):
    task = task_at("CONTEXT_READY")
    stub = "def dose(kg): raise NotImplementedError\n"
    add_to_calc(project, stub)
    project.commit()
    task.start()
    task.skip_gate()
    body = "dose(3)"
    if is_written:
        project.edit("calc.py", stub, DOSE)
        body = "\n    if dose(3) > 99: assert dose(0) == 1"
    project.tests(DOSE_TEST.replace("assert dose(3) == 7", body), "tests/test_dose.py")
    assert task.advance() == (1, "BASELINE_VERIFIED")
    assert "It is not checked" in task.said


@pytest.mark.req("REQ-TASK-02")
def test_a_red_characterization_is_told_of_its_marker(project, task_at):
    task = task_at("BASELINE_VERIFIED")
    project.tests(NEW_TEST.replace('"R-2"', '"R-2", characterization=True'), "tests/test_sum.py")
    assert task.advance() == (1, "BASELINE_VERIFIED")
    assert "is wrong-reason" in task.said
    assert "remove `characterization=True`" in task.said


@pytest.mark.req("REQ-TASK-02")
def test_an_edited_test_need_not_be_written_again(project, task_at):
    task = task_at("SPEC_REVIEW")
    project.edit("tests/test_sum.py", "(1, 2)", "(2, 1)")
    for command in (task.status, task.advance):
        assert command()[1] == "BASELINE_VERIFIED"
        assert task.data["next"] == "Run `codegenie task advance BUG-1` to try the new tests again."


def before_green(task, old_test, *select):
    """Go on to IMPLEMENTING with the fix made, and another test for R-1 on the base commit."""
    project = task.project
    project.tests(f"import calc\n{old_test}")
    add_to_calc(project, DOSE)
    project.commit()
    task.start(*select)
    task.write_the_test()
    task.fix_the_bug()
    assert [task.skip_gate() for _ in range(4)][-1] == "IMPLEMENTING"


@pytest.mark.req("REQ-TASK-16")
def test_green_needs_checked_requirements(project, task_at, without_mutmut):
    task = task_at("CLAIMED")
    before_green(task, UNCHECKED, "--select=R-1")
    assert task.advance() == (1, "IMPLEMENTING")
    assert "1 of 2 not checked (R-1)" in task.said
    task.bundle()
    assert [each["checked"] for each in task.data["requirements"]] == [False, True]
    assert "The last try at NARROW_GREEN failed" in task.data["remaining_risks"][1]
    project.edit("tests/test_it.py", '"R-1"', '"R-1", waive="it is arithmetic"')
    assert task.advance("--all") == (0, "SPEC_REVIEW")
    assert "R-1 passes only by its waiver: it is arithmetic" in task.said
    task.bundle()
    assert task.data["omitted_checks"] == [{"check": "mutation", "reason": "mutmut is not installed"}]
    assert task.data["remaining_risks"][1:] == [
        "R-1 passes only by its waiver: it is arithmetic",
        "The check `mutation` was not run: mutmut is not installed",
    ]


@pytest.mark.req("REQ-TASK-16")
def test_green_needs_requirements_that_are_not_hollow(task_at):
    task = task_at("CLAIMED")
    before_green(task, '@pytest.mark.req("R-1")\ndef test_it(): assert calc.dose(3) < 999', "--select=R-1")
    assert task.advance() == (1, "IMPLEMENTING")
    assert "NARROW_GREEN was not reached. R-1 is hollow" in task.said


@pytest.mark.req("REQ-TASK-17")
@pytest.mark.parametrize(("check", "is_hollow"), [("== 7", False), ("< 999", True)])
def test_a_later_mutation_result(project, task_at, without_mutmut, check, is_hollow):
    task = task_at("CLAIMED")
    before_green(task, f'@pytest.mark.req("R-1")\ndef test_it(): assert calc.dose(3) {check}', "--select=R-1")
    assert task.advance("--all") == (0, "SPEC_REVIEW")
    task.review("spec")
    task.review("quality")
    assert task.bundle() == (0, "READY_FOR_TEST")
    project.codegenie("mutate", "--jobs=1")
    task.status()
    assert "Out of date: .codegenie/evidence/bundles/BUG-1.json" in task.said
    if is_hollow:
        assert task.bundle() == (1, "IMPLEMENTING")
        assert "`codegenie mutate` found R-1 hollow" in task.data["remaining_risks"][1]
        assert task.advance("--all") == (1, "IMPLEMENTING")
    else:
        assert task.bundle() == (0, "READY_FOR_TEST")
        assert [each["mutation"]["result"] for each in task.data["requirements"]] == ["sensitive"] * 2
        assert (task.data["omitted_checks"], task.data["remaining_risks"]) == ([], [])


@pytest.mark.req("REQ-TASK-17")
def test_a_later_red_result(project, task_at):
    task = task_at("BASELINE_VERIFIED")
    project.tests(
        f"import os\n{NEW_TEST.replace('== 3', '''== int(os.getenv('SUM', 3))''')}", "tests/test_sum.py"
    )
    task.fix_the_bug()
    assert project.codegenie("red", "--base=HEAD", SUM="4").status == 1
    assert [task.skip_gate() for _ in range(5)][-1] == "SPEC_REVIEW"
    assert project.codegenie("red", "--base=HEAD", SUM="4").status == 1
    assert task.review("spec") == (1, "IMPLEMENTING")
    assert "found tests/test_sum.py::test_sum fails-on-head after NARROW_GREEN" in task.said
