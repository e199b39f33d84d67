import shutil

import pytest

from code_projects import write_mapped_shop
from evidence_projects import use_plain_pytest
from harness import Sandbox


@pytest.fixture(scope="session")
def first_map(tmp_path_factory):
    project = write_mapped_shop(Sandbox(tmp_path_factory.mktemp("mapped") / "project"))
    assert project.pytest("--req-code", fresh=True).status == 0
    return project


@pytest.fixture
def mapped(first_map, project):
    """A copy of the shop at another path, with its map."""
    shutil.copytree(first_map.root, project.root, dirs_exist_ok=True)
    return use_plain_pytest(project)


@pytest.fixture
def unmapped(project):
    return write_mapped_shop(project)
