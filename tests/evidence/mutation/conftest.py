import shutil

import pytest

from evidence_projects import mutated_shop


@pytest.fixture
def first_run(tmp_path_factory):
    return mutated_shop(tmp_path_factory)


@pytest.fixture
def mutated(first_run, project):
    """A copy of the shop with its stored results."""
    shutil.copytree(first_run.project.root, project.root, dirs_exist_ok=True)
    return project
