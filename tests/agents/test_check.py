"""`codegenie check`, alone and under pre-commit."""

import os
import sys

import pytest

from agent_projects import AGENT_TOOLS, NEW_REQUIREMENT, SPEC, TESTS, append
from harness import REPOSITORY, Sandbox

pytestmark = pytest.mark.req("REQ-AGENT-09")


def test_gaps_pass_and_no_test_runs(project):
    append(
        project, TESTS, '@pytest.mark.req("REQ-1")\ndef test_ran(): open("ran", "w"); assert fan is None\n'
    )
    run = project.codegenie("check")
    assert (run.status, "ran" in project.files()) == (0, False)
    assert "Read 4 requirements" in run.stdout


@pytest.mark.parametrize(
    ("file", "text", "status", "code"),
    [
        (SPEC, "- **REQ-1** It shall do another thing.\n", 1, "FINDINGS"),
        (TESTS, "import gone\n", 3, "COLLECTION_FAILED"),
    ],
)
def test_what_fails(project, file, text, status, code):
    append(project, file, text)
    run = project.codegenie("check", "--json")
    assert (run.status, [error["code"] for error in run.envelope["errors"]]) == (status, [code])


def test_an_error_that_the_baseline_has_passes(project):
    project.edit(TESTS, '"REQ-7"', '"REQ-77"')
    project.pytest("--req-report=baseline:baseline.toml")
    project.write("codegenie.toml", 'baseline = "baseline.toml"\n')
    assert project.codegenie("check").status == 0
    project.edit(TESTS, '"REQ-8"', '"REQ-88"')
    assert "Found 1 new error." in project.codegenie("check").stderr


def test_the_lock(project):
    project.codegenie("lock")
    assert project.codegenie("check").status == 0
    append(project, SPEC, NEW_REQUIREMENT)
    run = project.codegenie("check")
    assert (run.status, "codegenie.lock is out of date for REQ-3." in run.words) == (1, True)


def test_under_real_pre_commit(project, tmp_path):
    hooks = Sandbox(tmp_path / "hooks")
    hooks.write(".pre-commit-hooks.yaml", (REPOSITORY / ".pre-commit-hooks.yaml").read_bytes())
    revision = hooks.commit()
    config = f"repos: [{{repo: {hooks.root}, rev: '{revision}', hooks: [{{id: codegenie-check}}]}}]\n"
    project.write(".pre-commit-config.yaml", config)
    project.env |= {
        "PYTHONPATH": str(AGENT_TOOLS),
        "PRE_COMMIT_HOME": str(tmp_path / "home"),
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
    }
    installed = project.run(sys.executable, "-m", "pre_commit", "install")
    assert installed.status == 0, installed.words
    project.git("add", ".")
    project.git("commit", "-m", "Use pre-commit")

    project.edit(TESTS, '"REQ-7"', '"REQ-77"')
    refused = project.run(
        "git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-am", "x"
    )
    assert (refused.status, "error unknown-id: No spec defines REQ-77" in refused.words) == (1, True)
