"""The manual's workflow that carries the map from the main branch to a pull request."""

import os
import re
import shutil
import sys

import pytest
import yaml

from code_projects import write_mapped_shop
from harness import REPOSITORY, Sandbox

pytestmark = pytest.mark.req("REQ-IMPACT-06")

(WORKFLOW,) = re.findall(r"(?s)```yaml\n(.*?)```", (REPOSITORY / "docs/code.md").read_text("utf-8"))


def carry_out(event, repository, clone, cache, base=""):
    """Run the workflow's steps for an event in a fresh clone. Return the run of its last command."""
    clone.git("clone", repository.root.as_uri(), ".")
    clone.env = {
        "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "-p codegenie",
        "GITHUB_STEP_SUMMARY": f"{clone.root}-summary",
    }
    workflow = WORKFLOW.replace("${{ github.event.pull_request.base.sha }}", base)
    workflow = workflow.replace("${{ github.sha }}", clone.git("rev-parse", "HEAD"))
    for step in yaml.safe_load(workflow)["jobs"]["affected"]["steps"]:
        if step.get("if") != f"github.event_name == '{event}'":
            continue
        inputs = step.get("with")
        if "run" in step:
            run = clone.run("bash", "-ec", step["run"], **step.get("env", {}))
        elif "save" in step["uses"]:
            cache[inputs["key"]] = (clone.root / inputs["path"]).read_bytes()
        else:
            for key in [key for key in cache if key.startswith(inputs["restore-keys"])][-1:]:
                clone.write(inputs["path"], cache.get(inputs["key"], cache[key]))
    return run


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the path")
def test_the_workflow_passes_actionlint(project):
    run = project.run("actionlint", project.write("recipe.yml", WORKFLOW))
    assert (run.status, run.stdout) == (0, "")


def test_a_pull_request_runs_only_what_it_affects(project, tmp_path):
    base = write_mapped_shop(project).git("rev-parse", "HEAD")
    cache = {}
    assert carry_out("push", project, Sandbox(tmp_path / "main"), cache).status == 0
    project.edit("shop/tax.py", "n - 2", "n - 3")
    project.commit()
    run = carry_out("pull_request", project, Sandbox(tmp_path / "warm"), cache, base)
    assert (run.status, "1 failed, 8 deselected" in run.words) == (1, True)
    assert "| OFF-1 |" in (tmp_path / "warm-summary").read_text()
    run = carry_out("pull_request", project, Sandbox(tmp_path / "cold"), {}, base)
    assert (run.status, "1 failed, 8 passed" in run.words) == (1, True)
