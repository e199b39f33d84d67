"""Which folder is the project's root."""

import pytest

from pytest_codegenie.config import project_at

pytestmark = pytest.mark.req("REQ-CONFIG-01")

PYPROJECT_FOR_PYTEST = "[tool.pytest.ini_options]\n"
OTHER_PYPROJECT = '[project]\nname = "shop"\ndependencies = ["pytest"]\n'
NEEDS_PYTEST_9 = pytest.mark.skipif(pytest.version_tuple < (9,), reason="pytest 8 does not read these files")


@pytest.mark.parametrize(
    ("files", "root"),
    [
        ({}, "a/b"),
        ({"pytest.ini": ""}, "."),
        ({".pytest.ini": "[pytest]\n"}, "."),
        pytest.param({"pytest.toml": ""}, ".", marks=NEEDS_PYTEST_9),
        pytest.param({".pytest.toml": "[pytest]\n"}, ".", marks=NEEDS_PYTEST_9),
        ({"pytest.ini": "", "a/pytest.ini": ""}, "a"),
        ({"pytest.ini": "", "a/tox.ini": "[tox]\n[pytest] # ours\n"}, "a"),
        ({"pytest.ini": "", "a/tox.ini": "[tox]\n# [pytest]\n"}, "."),
        ({"pytest.ini": "", "a/setup.cfg": "[tool:pytest]\n"}, "a"),
        ({"pytest.ini": "", "a/setup.cfg": "[flake8]\n"}, "."),
        ({"pytest.ini": "", "a/pyproject.toml": PYPROJECT_FOR_PYTEST}, "a"),
        ({"pytest.ini": "", "a/pyproject.toml": OTHER_PYPROJECT}, "."),
        ({"pytest.ini": "", "a/pyproject.toml": "[tool.pytest]\n"}, "."),
        ({"pytest.ini": "", "a/setup.py": ""}, "."),
        pytest.param(
            {"pytest.ini": "", "a/pyproject.toml": "[tool.pytest]\nstrict = true"}, "a", marks=NEEDS_PYTEST_9
        ),
        ({"pyproject.toml": "", "a/pyproject.toml": OTHER_PYPROJECT}, "a"),
        ({"pyproject.toml": "", "a/setup.py": ""}, "."),
        ({"setup.py": "", "a/tox.ini": "[tox]\n"}, "."),
    ],
)
def test_the_root_is_pytests_rootdir(project, files, root):
    (project.root / "pytest.ini").unlink()
    project.write("a/b/notes.txt", "")
    for name, content in files.items():
        project.write(name, content)
    expected = project.root / root
    assert project_at(project.root / "a/b").root == expected
    assert f"rootdir: {expected}" in project.pytest("--collect-only", cwd="a/b").stdout.splitlines()


def test_our_own_settings_come_before_pytests(project):
    project.write("codegenie.toml", "strict = true")
    project.write("a/pytest.ini", "")
    found = project_at(project.root / "a")
    assert (found.root, found.config.strict) == (project.root, True)


def test_a_pyproject_that_pytest_cannot_parse_ends_the_search(project):
    project.write("a/pyproject.toml", "[tool.pytest")
    assert project_at(project.root / "a").root == project.root / "a"


def test_the_command_finds_the_specs_from_a_folder_below_the_root(project):
    (project.root / "pytest.ini").rename(project.root / ".pytest.toml")
    project.spec("FR-1")
    project.tests("")
    requirements = project.codegenie("specs", "--json", cwd="tests").envelope["data"]["requirements"]
    assert [requirement["id"] for requirement in requirements] == ["FR-1"]
