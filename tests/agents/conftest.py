import pytest

from agent_projects import Agent, write_fan_project


@pytest.fixture
def project(project):
    return write_fan_project(project)


@pytest.fixture
def agent(project):
    return Agent(project).start()
