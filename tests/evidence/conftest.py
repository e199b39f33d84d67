import pytest

from evidence_projects import use_plain_pytest


@pytest.fixture
def project(project):
    return use_plain_pytest(project)
