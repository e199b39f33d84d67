"""A tree of guidance files, and a scripted harness for `codegenie reach` to call."""

import json
import resource
import subprocess
import sys

import pytest

from pytest_codegenie.cli.main import main

from harness import REPOSITORY, Run, Sandbox

TOY = REPOSITORY / "fixtures/toy-harness/toy.yaml"
PRELUDE = """
import json, os, subprocess, sys, time
from pathlib import Path
prompt = sys.stdin.read()
def note(*facts):
    with open(Path(__file__).with_name("calls"), "a") as file: print(json.dumps(facts), file=file)
"""


def probe(category):
    return pytest.mark.probe("reach", category, caller="a user", consequence="data")


class ReachBench:
    """Runs `codegenie reach` in this process, on `tree`, with a harness that is kept in `tools`."""

    def __init__(self, folder, capsys):
        self.tree = Sandbox(folder / "tree")
        self.tools = Sandbox(folder / "tools")
        self.work = Sandbox(folder / "above/work")
        #: The largest file that a run may write, as on a full disk. None for no limit.
        self.most_bytes = None
        self._capsys = capsys
        self.tree.write("AGENTS.md", "Root rules.\n")
        self.tree.write("sub/AGENTS.md", "Sub rules.\n")
        self.harness("note()")

    def harness(self, code, shadow="CLAUDE.local.md", names=("AGENTS.md", "CLAUDE.md"), **more):
        """Make this Python code the harness. It may call `note` to leave facts for `calls`."""
        script = self.tools.write("harness.py", (PRELUDE + code).encode())
        guidance = {"names": list(names)}
        if shadow:
            guidance["shadow_file"] = shadow
        profile = {"command": [sys.executable, "-S", str(script)], "guidance": guidance} | more
        self.profile = self.tools.write("profile.yaml", json.dumps(profile, indent=1))

    @property
    def arguments(self):
        return ["reach", str(self.tree.root), f"--harness={self.profile}", f"--work-dir={self.work.root}"]

    def run(self, *args):
        if self.most_bytes is None:
            return Run(main([*self.arguments, *args]), *self._capsys.readouterr())
        # The limit holds for a whole process, and would also cut short the bytecode that it caches.
        done = subprocess.run(
            [sys.executable, "-B", "-m", "pytest_codegenie", *self.arguments, *args],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (self.most_bytes,) * 2),
        )
        return Run(done.returncode, done.stdout, done.stderr)

    def scenarios(self, *args):
        self.last = self.run("--json", *args)
        return {scenario["name"]: scenario for scenario in self.last.envelope["data"]["scenarios"]}

    @property
    def calls(self):
        file = self.tools.root / "calls"
        return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []

    def everything(self):
        """Return the time and content of each file in the tree, and in and above the work folder."""
        paths = [*self.tree.root.rglob("*"), *self.work.root.parent.rglob("*")]
        return {
            path: (path.lstat().st_mtime_ns, path.read_bytes()) if path.is_file() else None for path in paths
        }


def print_record(**record):
    """Return harness code that prints a JSON record."""
    return f"print(json.dumps({record!r})); "
