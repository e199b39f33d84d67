"""The manual's workflow that keeps mutation results between CI runs."""

import hashlib
import os
import re
import shutil
import sys

import pytest
import yaml

from evidence_projects import write_shop
from harness import REPOSITORY, Sandbox

pytestmark = pytest.mark.req("REQ-MUTATE-19")

(WORKFLOW,) = re.findall(r"(?s)```yaml\n(.*?)```", (REPOSITORY / "docs/mutation.md").read_text("utf-8"))


class Runner:
    """Carries out the workflow, each time in another folder, and keeps a cache as GitHub does."""

    def __init__(self, repository, folder):
        self.repository = repository
        self.folder = folder
        #: The saved folders by their keys, the oldest first.
        self.cache = {}
        self.runs = 0

    def push(self):
        """Commit, and run the workflow. Return the exit status of each command, and mutate's last words."""
        self.repository.commit()
        self.runs += 1
        clone = Sandbox(self.folder / f"run-{self.runs}")
        clone.env = {
            "PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"],
            # Loading every installed plugin would take most of each run's time.
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "-p codegenie",
        }
        values = {"github.run_id": str(self.runs), "github.run_attempt": "1"}
        commands = []
        for step in yaml.safe_load(WORKFLOW)["jobs"]["sensitive"]["steps"]:
            if any(run.status for run in commands) and step.get("if") != "${{ !cancelled() }}":
                continue
            if "uses" in step:
                self.use(step, clone, values)
            elif not step["run"].startswith("pip "):
                commands.append(clone.run("bash", "-ec", step["run"]))
        return [run.status for run in commands], commands[0].stdout.splitlines()[-1]

    def use(self, step, clone, values):
        """Do what one of GitHub's actions would."""
        action = step["uses"].partition("@")[0]
        inputs = {name: expand(text, clone, values) for name, text in step.get("with", {}).items()}
        if action == "actions/checkout":
            clone.git("clone", "--depth=1", self.repository.root.as_uri(), ".")
        elif action == "actions/cache/restore":
            values[f"steps.{step['id']}.outputs.cache-primary-key"] = inputs["key"]
            matching = [key for key in self.cache if key.startswith(inputs["restore-keys"])]
            if matching:
                shutil.copytree(self.cache[matching[-1]], clone.root / inputs["path"])
        elif action == "actions/cache/save":
            # An entry cannot be replaced.
            self.cache.setdefault(inputs["key"], clone.root / inputs["path"])


def expand(text, clone, values):
    """Return the text with the value of each of GitHub's expressions."""

    def value(match):
        hashed = re.fullmatch(r"hashFiles\('(.*)'\)", match[1])
        if hashed:
            return hashlib.sha256((clone.root / hashed[1]).read_bytes()).hexdigest()
        return values[match[1]]

    return re.sub(r"\$\{\{ (.*?) }}", value, text)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the path")
def test_the_workflow_passes_actionlint(project):
    run = project.run("actionlint", project.write("recipe.yml", WORKFLOW))
    assert (run.status, run.stdout) == (0, "")


def test_the_workflow_keeps_results_and_gates_on_them(project, tmp_path):
    write_shop(project)
    project.write("requirements-dev.txt", "pytest-codegenie[mutation]\n")
    runner = Runner(project, tmp_path)

    def push():
        statuses, totals = runner.push()
        return statuses, re.sub(r"[1-9]\d* mutants", "some", totals)

    assert push() == ([1, 1], "2 sensitive, 1 hollow. Ran some.")
    project.edit("tests/test_it.py", "    total([1, 2])", '    assert total([1])["amount"] == 8')
    assert push() == ([0, 0], "3 sensitive. Ran some, and reused 2 results.")
    project.write("README.md", "A shop.")
    assert push() == ([0, 0], "3 sensitive. Ran 0 mutants, and reused 3 results.")
    project.write("requirements-dev.txt", "pytest-codegenie[mutation]\nclick\n")
    assert push() == ([0, 0], "3 sensitive. Ran some.")
    # The test still passes and is checked, and `mutate` calls it only inconclusive.
    project.edit("shop/prices.py", "return number * 2", "return number * 2  # pragma: no mutate")
    assert push() == ([0, 1], "2 sensitive, 1 inconclusive. Ran 0 mutants, and reused 2 results.")
