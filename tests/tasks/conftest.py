import shutil

import pytest

pytest.register_assert_rewrite("task_driver")

from harness import Sandbox  # noqa: E402
from task_driver import TaskDriver  # noqa: E402


@pytest.fixture(scope="session")
def copies_by_state(tmp_path_factory):
    """A folder with a copy of the repository and its log at each state. No pytest runs to make them."""
    folder = tmp_path_factory.mktemp("task")
    task = TaskDriver(Sandbox(folder / "project"))
    task.commit_the_bug()
    workflow = task.workflow()

    def keep(state):
        shutil.copytree(task.project.root, folder / state, ignore=shutil.ignore_patterns("*.sample"))

    workflow.start("HEAD", ["R-2"], "ann", lease=8 * 3600)
    keep("CLAIMED")
    for _ in range(2):
        keep(task.skip_gate())
    task.write_the_test()
    for _ in range(2):
        keep(task.skip_gate())
    task.fix_the_bug()
    for _ in range(3):
        keep(task.skip_gate())
    for stage in ("spec", "quality"):
        workflow.review(stage, "pass", "bo", note="")
        keep(workflow.status().state)
    return folder


@pytest.fixture
def task_at(copies_by_state, project):
    """Put `project` into one state of the task, and return its driver."""

    def restore(state):
        shutil.copytree(copies_by_state / state, project.root, dirs_exist_ok=True)
        return TaskDriver(project)

    return restore
