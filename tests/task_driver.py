"""A project with a bug, and the task BUG-1 that fixes it."""

import io
import json
import os
import time
from contextlib import chdir, redirect_stdout
from functools import cache
from unittest import mock

from pytest_codegenie.cli.main import main
from pytest_codegenie.config import find_project
from pytest_codegenie.tasks import gates
from pytest_codegenie.tasks.events import BaseResult, SelectedRequirement
from pytest_codegenie.tasks.workflow import Workflow

from harness import Run

LOG = ".codegenie/evidence/tasks.sqlite"
START = ["start", "BUG-1", "--base=HEAD", "--select=R-2", "--owner=ann"]
OLD_TESTS = """
    import calc
    @pytest.mark.req("R-1")
    def test_zero(): assert calc.add(1, 0) == 1
    def test_known_failure(): assert calc.half(1) == 9
    def test_half(): assert calc.half(4) == 2
"""
NEW_TEST = 'import calc\n@pytest.mark.req("R-2")\ndef test_sum(): assert calc.add(1, 2) == 3\n'

this_environment = cache(gates._describe_environment)


def pass_without_pytest(status, report):
    """Stand in for a gate's checks: report what they find for the real fix, and run nothing."""
    report.environment = this_environment()
    if report.gate == "CONTEXT_READY":
        report.requirements = status.checkpoint.unjudged_requirements()
    elif report.gate == "RED_VERIFIED":
        report.test_files = ["tests/test_it.py", "tests/test_sum.py"]
        report.tests = [BaseResult("tests/test_sum.py::test_sum", "proven", True, "assert -1 == 3")]
    elif report.gate == "NARROW_GREEN":
        report.requirements = [SelectedRequirement("R-2", "", "verified", ["tests/test_sum.py::test_sum"])]
        report.tests = status.task.report("RED_VERIFIED").tests


class TaskDriver:
    """Runs `codegenie task` in a sandbox. Each command returns its exit status and the task's state."""

    def __init__(self, project):
        self.project = project
        # Loading every installed plugin would take most of each run's time.
        project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        #: The subcommands whose next run gets a new Python.
        self.fresh = set()
        #: The last command's `data`, and its errors and warnings as one text.
        self.data = {}
        self.said = ""

    def commit_the_bug(self):
        project = self.project
        project.write("pytest.ini", "[pytest]\naddopts = -p codegenie\n")
        project.spec("R-1", "R-2")
        project.write("calc.py", "def add(a, b): return a - b\ndef half(a): return a // 2\n")
        project.tests(OLD_TESTS)
        project.commit()

    def write_the_test(self):
        self.project.tests(NEW_TEST, "tests/test_sum.py")

    def fix_the_bug(self):
        self.project.edit("calc.py", "a - b", "a + b")

    def run(self, *args):
        if args[0] in self.fresh:
            self.fresh.remove(args[0])
            run = self.project.codegenie("task", *args, "--json", fresh=True)
        else:
            run = self._run_in_this_process("task", *args, "--json")
        self.data = run.envelope["data"]
        self.said = json.dumps(run.envelope["errors"] + run.envelope["warnings"])
        return run.status, self.data.get("state")

    def _run_in_this_process(self, *args):
        environment = mock.patch.dict(os.environ, self.project._environment({}), clear=True)
        with environment, chdir(self.project.root), redirect_stdout(io.StringIO()) as stdout:
            status = main(args)
        return Run(status, stdout.getvalue(), "")

    def start(self, *args):
        return self.run(*START, *args)

    def advance(self, *args):
        return self.run("advance", "BUG-1", *args)

    def review(self, stage, verdict="pass", by="bo"):
        return self.run("review", "BUG-1", f"--stage={stage}", f"--verdict={verdict}", f"--by={by}")

    def excuse(self, *tests, reason="It is meant."):
        return self.run("excuse", "BUG-1", *tests, f"--reason={reason}")

    def status(self):
        return self.run("status", "BUG-1")

    def bundle(self, *args):
        return self.run("bundle", "BUG-1", *args)

    def workflow(self, clock=time.time):
        """Return the task's state machine, in this process."""
        return Workflow(find_project(self.project.root, self.project.root), "BUG-1", clock)

    def skip_gate(self):
        """Pass the next gate without its checks, and return the new state."""
        workflow = self.workflow()
        workflow.advance(pass_without_pytest)
        return workflow.status().state
