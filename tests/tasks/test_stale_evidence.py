"""Which edits send a task back. These tests use real git and a real log, and start no pytest."""

from dataclasses import replace

import pytest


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
def test_stale_evidence_is_refused(project, task_at, name, old, new, state):
    task = task_at("QUALITY_REVIEW")
    if old:
        project.edit(name, old, new)
    else:
        project.write(name, new)
    assert task.status() == (0, state)
    assert task.review("quality") == (1, state)
    assert "STALE_EVIDENCE" in task.said
    if state == "CLAIMED":
        assert task.advance() == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-03", "REQ-TASK-07")
@pytest.mark.probe("task", "repeat-replay", caller="a user", consequence="data")
def test_committing_and_repeating_do_no_harm(project, task_at):
    task = task_at("READY_FOR_TEST")
    project.commit()
    assert task.start() == (0, "READY_FOR_TEST")
    assert task.advance() == (0, "READY_FOR_TEST")
    assert task.review("quality") == (0, "READY_FOR_TEST")


@pytest.mark.req("REQ-TASK-03")
@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_pass_over(project, task_at, flag):
    task = task_at("READY_FOR_TEST")
    project.git("update-index", flag, "tests/test_it.py")
    project.edit("tests/test_it.py", "== 1", "== 2")
    before = project.snapshot()
    assert task.status() == (0, "BASELINE_VERIFIED")
    assert project.snapshot() == before


@pytest.mark.req("REQ-TASK-03")
def test_new_words_in_a_spec_that_git_does_not_see(project, task_at):
    task = task_at("IMPLEMENTING")
    project.git("rm", "-r", "--cached", "specs")
    project.write(".git/info/exclude", "specs\n")
    task.fix_the_bug()
    assert task.skip_gate() == "NARROW_GREEN"
    project.edit("specs/spec.md", "R-2** The system", "R-2** Nobody")
    assert task.advance() == (1, "CLAIMED")
    assert task.advance() == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-09")
def test_a_bundle_overwrites_and_hides_only_bundles(project, task_at):
    task = task_at("READY_FOR_TEST")
    assert task.bundle("--output=docs") == (0, "READY_FOR_TEST")
    notes = project.write("docs/BUG-1.md", "My notes.")
    assert task.bundle("--output=docs") == (2, None)
    assert notes.read_text() == "My notes."
    assert task.status() == (0, "IMPLEMENTING")


@pytest.mark.req("REQ-TASK-12")
def test_fingerprints_are_those_of_the_first_release(project, task_at):
    task = task_at("NARROW_GREEN")
    project.write("run.sh", "true\r\n").chmod(0o755)
    (project.root / "link").symlink_to("calc.py")
    (project.root / "tests/test_it.py").unlink()
    # The hash of the real base commit depends on the time.
    checkpoint = replace(task.workflow().status().checkpoint, base="0" * 40)
    assert checkpoint.fingerprints(["tests/test_sum.py"]) == {
        "requirements": "blake3:b89c232e741ab73ef1c2f16fc26a01b215b5c5e95f38b7b04449f0ae87909368",
        "base": "blake3:881cebf05c3978281d0743b1965ebada8ae56f37101be9b44a85e34a2e5369aa",
        "tests": "blake3:910aff8211b9a722c5d009cc7b67203496aebe3f0bfe4ad1b378f8975117f7c7",
        "tree": "blake3:3e460c1c89fc82eb8b103518f98cf9a7be42ddbd51012230bd68bd04fc140550",
    }
