import pytest


@pytest.fixture
def project(project):
    # Loading every installed plugin would take most of each run's time.
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p codegenie\n")
    return project
