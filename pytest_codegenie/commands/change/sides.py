"""Collect and run the tests on each side of a change: in the working tree, and in a copy at the base."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

from pytest_codegenie._util import git
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.kinds import facts_in
from pytest_codegenie.evidence.lock.facts import LockEvidence
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.workspace.collecting import run_traced
from pytest_codegenie.workspace.copy import Workspace
from pytest_codegenie.workspace.observing import error_line

# An old failure or import error must not keep the other tests from running.
_KEEP_GOING = ("--continue-on-collection-errors", "--maxfail=0")
# More keys than this may not fit on a command line.
_MOST_KEYS = 1000


class Deadline:
    """One time limit for several runs."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Return the time that is left. Raise an error if there is none."""
        left = self._end - time.monotonic()
        if left <= 0:
            hint = "Look for a test that hangs, narrow the runs with `pytest --req-code`, or raise --timeout."
            raise CodegenieError("TIMEOUT", f"The tests did not finish within {self._seconds:g} s.", hint)
        return left


class Side:
    """The project before or after the change. `where` names it in messages."""

    def __init__(
        self,
        project: Project,
        scratch: Scratch,
        deadline: Deadline,
        env: Mapping[str, str] | None = None,
        where: str = "",
    ) -> None:
        self.project = project
        #: The error that was raised because pytest gave no result on this side.
        self.failure: CodegenieError | None = None
        self._scratch = scratch
        self._deadline = deadline
        # Python takes a file for unchanged if its size and second are, as they can be after a quick edit.
        self._env = {**(env or {}), "PYTHONDONTWRITEBYTECODE": "1"}
        self._where = where

    @cached_property
    def collected(self) -> Trace:
        """All the requirements, and the tests that link them. No test has run."""
        return self._trace(["--collect-only", "-qq"], ())

    def run(self, keys: Collection[str]) -> Trace:
        """Run the tests of these requirements, and judge them apart from the lock, which a person renews."""
        select = sorted(keys)
        if len(select) > _MOST_KEYS:
            select = ["*"]
        facts = facts_in(self._trace(["-q", "--req-require=checked"], select))
        evidence = [each for each in facts.evidence if not isinstance(each, LockEvidence)]
        return judge(replace(facts, evidence=evidence))

    def _trace(self, arguments: Sequence[str], select: Sequence[str]) -> Trace:
        timeout = self._deadline.seconds_left()
        trace, run = run_traced(
            self._scratch,
            self.project.root,
            self._env,
            *_KEEP_GOING,
            *arguments,
            select=select,
            timeout=timeout,
        )
        if trace is None:
            # If the time is up, that is the cause.
            self._deadline.seconds_left()
            self.failure = CodegenieError(
                "RUN_FAILED", f"pytest gave no result{self._where}: {error_line(run)}"
            )
            raise self.failure
        return trace


@contextmanager
def base_side(
    project: Project, commit: str, scratch: Scratch, deadline: Deadline
) -> Iterator[tuple[Side, list[str]]]:
    """Yield a copy of the project as it was at the commit, and the names of the files that differ."""
    repository = git.top_folder(project.root)
    workspace = Workspace(project, repository, scratch)
    git.clone_history_into(repository, workspace.top)
    observer = workspace.observer()
    files = ChangedFiles(workspace, repository, commit, lambda: observer.layout)
    with files.reverted(files.changed):
        then = find_project(workspace.root, workspace.root)
        # These make the tests import the copy, however the project is installed.
        paths = [*observer.import_paths, os.environ.get("PYTHONPATH", "")]
        env = {"PYTHONPATH": os.pathsep.join(path for path in paths if path)}
        yield Side(then, scratch, deadline, env, f" at {commit[:7]}"), files.changed
