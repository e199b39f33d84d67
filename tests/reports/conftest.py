import shutil

import pytest

from harness import REPOSITORY


@pytest.fixture
def sample(project):
    (project.root / "pytest.ini").unlink()
    shutil.copytree(REPOSITORY / "fixtures/lending-library", project.root, dirs_exist_ok=True)
    return project


@pytest.fixture
def hostile(project):
    """A requirement, a failure and an unknown ID, each with text that some format could take for code."""
    text = "=1+1 </script><img src=x onerror=alert(1)> a|b \x07 [[x()]] é\n::error::boom ##[error]x"
    project.write("specs/r.csv", f'ID,Requirement\nFR-1,"{text}"\n')
    project.tests(f'@pytest.mark.req("FR-1", {text!r})\ndef test_a(): pytest.fail({text!r}, pytrace=False)')
    project.save_trace("trace.json")
    return project
