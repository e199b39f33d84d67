"""What the scratch copy of a project holds."""

import pytest

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import find_project
from pytest_codegenie.workspace.copy import Workspace

from harness import Sandbox


@pytest.fixture
def scratch():
    with Scratch() as scratch:
        yield scratch


def copy_of(project, scratch):
    return Workspace(find_project(project.root, project.root), project.root, scratch)


def test_environments_caches_and_evidence_are_left_out(project, scratch):
    for name in ("calc.py", "env/pyvenv.cfg", "build/CACHEDIR.TAG", ".codegenie/evidence/red.json"):
        project.write(name, "")
    assert Sandbox(copy_of(project, scratch).root).files() == {"calc.py", "pytest.ini"}


@pytest.mark.req("REQ-SCRATCH-01")
def test_no_link_to_a_file_leads_a_write_out_of_the_copy(project, scratch, tmp_path):
    targets = {"inner": project.write("data.txt", "old"), "outer": Sandbox(tmp_path).write("far.txt", "old")}
    for name, target in targets.items():
        (project.root / name).symlink_to(target)
    copy = copy_of(project, scratch)
    for name, target in targets.items():
        (copy.root / name).write_text("new")
        assert target.read_text() == "old"
    assert (copy.root / "data.txt").read_text() == "new"
