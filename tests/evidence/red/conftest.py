import pytest

from evidence_projects import write_fix


@pytest.fixture
def fixed(project):
    return write_fix(project)
