import os
import re
import shutil
import sys

import pytest
import yaml

from harness import REPOSITORY

pytestmark = pytest.mark.req("REQ-REPORT-09")

GITHUB, GITLAB = re.findall(r"(?s)```yaml\n(.*?)```", (REPOSITORY / "docs/ci.md").read_text(encoding="utf-8"))


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the path")
def test_workflows_pass_actionlint(project):
    run = project.run(
        "actionlint", project.write("recipe.yml", GITHUB), REPOSITORY / ".github/workflows/ci.yml"
    )
    assert (run.status, run.stdout) == (0, "")


def github_commands():
    """Return the commands of each job, without those that install."""
    scripts = []
    for job in yaml.safe_load(GITHUB)["jobs"].values():
        commands = [step["run"] for step in job["steps"] if "run" in step]
        scripts.append([command for command in commands if "pip" not in command])
    return scripts


def gitlab_commands():
    jobs = yaml.safe_load(GITLAB)
    return [jobs["test"]["script"], jobs["judge"]["script"]]


@pytest.mark.parametrize(
    ("commands", "changes"), [(github_commands, "summary"), (gitlab_commands, "changes.md")]
)
def test_the_recipes_commands_work(project, commands, changes):
    project.spec("FR-1", "FR-2")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): pass', "tests/unit/test_a.py")
    project.pytest("--req-report=baseline:baseline.toml")
    project.tests('@pytest.mark.req("FR-2")\ndef test_b(): pass', "tests/api/test_b.py")
    project.env = {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "GITHUB_STEP_SUMMARY": "summary",
        # Loading every installed plugin would take most of each run's time.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "-p codegenie",
    }
    test, judge = commands()
    for shard, script in (("unit", test), ("api", test), ("", judge)):
        run = project.run("bash", "-ec", "\n".join(script), SHARD=shard)
        assert run.status == 0, run.words
    assert "| FR-2 | untested → verified |" in (project.root / changes).read_text()
    assert "2 of 2 requirements verified" in (project.root / "matrix.html").read_text()


def test_gitlab_writes_its_reports_and_still_fails(project):
    project.spec("FR-1")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): pass')
    project.pytest("--req-report=baseline:baseline.toml")
    project.save_trace("traces/unit.json", "--req-label=unit")
    project.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    judge = yaml.safe_load(GITLAB)["judge"]
    run = project.run("bash", "-ec", "\n".join(judge["script"]))
    assert (run.status, "after_script" in judge) == (1, False)
    assert {*judge["artifacts"]["paths"], "trace.json", "requirements.xml"} <= project.files()
