"""Run the new tests without the change, with it, and without it again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import natural_key, plural
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.evidence.red.judging import holds, judge
from pytest_codegenie.evidence.red.new_tests import NewTests, find_new_tests
from pytest_codegenie.evidence.red.store import RedCheck, Step, StepName, fingerprint_of
from pytest_codegenie.trace.evidence_records import RedResult
from pytest_codegenie.trace.model import Trace, TracedTest
from pytest_codegenie.trace.selection import with_children
from pytest_codegenie.workspace.collecting import refuse_hidden_links, unreadable_specs
from pytest_codegenie.workspace.copy import Workspace
from pytest_codegenie.workspace.observing import Observation, Observer

_MAX_OUTPUT_LENGTH = 50_000
# Files that no result rests on: docs, caches, and the reports that the next traced run writes again.
_NOT_AN_INPUT = re.compile(r"\.(md|rst)$|^reports/(?!.*\.py$)|__pycache__|\.pytest_cache")
_STEP_WORDS = {"base": "without the change", "head": "with the change", "revert": "with the change reverted"}


class RedRunner:
    """Runs today's tests in a copy of the repository, on today's production code or that of a commit.

    `limit` is in seconds for one test.
    """

    def __init__(
        self, project: Project, commit: str, scratch: Scratch, limit: float, progress: Progress
    ) -> None:
        self.commit = commit
        #: The pytest processes that `run` has started.
        self.steps: list[Step] = []
        self._limit = limit
        self._progress = progress
        progress("Copying the repository")
        repository = git.top_folder(project.root)
        self.workspace = Workspace(project, repository, scratch)
        git.clone_history_into(repository, self.workspace.top)
        # Python takes a file for unchanged if its size and second are, as they can be across a revert.
        self.workspace.env["PYTHONDONTWRITEBYTECODE"] = "1"
        self.files = ChangedFiles(self.workspace, repository, commit, lambda: self.observer.layout)

    @cached_property
    def trace(self) -> Trace:
        """Today's requirements, and the tests that link them."""
        self._progress("Collecting the tests")
        return self.workspace.collect()

    @cached_property
    def observer(self) -> Observer:
        """Runs tests in the copy."""
        return self.workspace.observer(self.trace)

    def check(self, globs: Sequence[str]) -> RedCheck:
        """Run the three steps for the new tests of these requirements, or of all, and judge each test."""
        found = self.new_tests(globs)
        candidates = [*found.changed, *found.beside]
        # Before any test runs, since a test may write to these files.
        watched = {*self._shared_files(), *_files_of(test.nodeid for test in candidates)}
        files = {name: fingerprint_of(self.workspace.root / name) for name in sorted(watched)}

        base = self.run("base", candidates)
        red_beside = [test for test in found.beside if base[test.nodeid].outcome == "failed"]
        tests = [*found.changed, *red_beside]
        head = self.run("head", tests)
        red = [test for test in tests if base[test.nodeid].outcome == "failed"]
        reverted = self.run("revert", [test for test in red if head[test.nodeid].outcome == "passed"])

        results = []
        for test in tests:
            result = self._judge(test, base[test.nodeid], head[test.nodeid], reverted.get(test.nodeid))
            if result.result == "proven" or test in found.changed:
                results.append(result)
        results.sort(key=lambda result: natural_key(result.nodeid))
        # A test file that gave no result must not outdate the results of the others.
        with_results = _files_of(result.nodeid for result in results)
        for name in _files_of(test.nodeid for test in found.beside) - with_results:
            del files[name]
        return RedCheck(self.commit, results, self.steps, self.files.production, files)

    def new_tests(self, globs: Sequence[str]) -> NewTests:
        """Return the new and changed tests that link these requirements, or any if there are no globs."""
        refuse_hidden_links(self._hidden_new_links())
        wanted: set[str] = set()
        for requirement in with_children(self.trace.requirements, globs):
            wanted.update(requirement.tests)
        # A mistyped ID must not let a test through unchecked.
        linked = [test for test in self.trace.tests if test.nodeid in wanted or (test.claims and not globs)]
        return find_new_tests(linked, self.files, self.observer)

    def run(self, step: StepName, tests: Sequence[TracedTest]) -> dict[str, Observation]:
        """Run the tests on the production code of this step, and return what became of each."""
        self._progress(f"Running {plural(len(tests), 'test')} {_STEP_WORDS[step]}")
        nodeids = [test.nodeid for test in tests]
        groups = [nodeids]
        if step == "revert":
            # One at a time, since a test that fails may leave state behind for the next.
            groups = [[nodeid] for nodeid in nodeids]
        self.files.revert([] if step == "head" else self.files.production)
        observations = {}
        for group in groups:
            observations.update(self._observe(step, group))
        self.files.restore()
        return observations

    def _observe(self, step: StepName, nodeids: list[str]) -> dict[str, Observation]:
        """Run tests together, and record the processes. What is kept does not name the scratch folder."""
        root = self.workspace.root
        observed = self.observer.observe(nodeids, limit=self._limit)
        for run in observed.runs:
            output = run.output.replace(str(root), ".")[-_MAX_OUTPUT_LENGTH:]
            self.steps.append(Step(step, run.command, run.exit_status, output))
        for seen in observed.tests.values():
            seen.message = seen.message.replace(f"{root}/", "")
        return observed.tests

    def _judge(
        self, test: TracedTest, base: Observation, head: Observation, reverted: Observation | None
    ) -> RedResult:
        characterizes = is_characterization(test)
        result, reason = judge(base, head, reverted, characterizes, self.files.is_new)
        return RedResult(
            test.nodeid, result, holds(result, characterizes), reason, self.commit, characterizes
        )

    def _hidden_new_links(self) -> list[str]:
        """Return the reasons why a requirement, or a link in a changed test file, may be missing."""
        problems = unreadable_specs(self.trace)
        whole_files = set(self.trace.run.whole_files)
        for spot in self.trace.run.blind_spots:
            if any(name in self.files.test_side and name not in whole_files for name in spot.files):
                problems.append(f"{spot.source}: {spot.reason}")
        return problems

    def _shared_files(self) -> list[str]:
        """Return the files that any test's result may rest on: the change, and the tests' helpers."""
        root = self.workspace.root
        layout = self.observer.layout
        modules = [relative(path, root) for path in root.rglob("*.py")]
        helpers = [name for name in modules if not layout.is_production(name)]
        names = [*self.files.changed, *helpers]
        return [name for name in names if name not in layout.test_files and not _NOT_AN_INPUT.search(name)]


def is_characterization(test: TracedTest) -> bool:
    """Return whether the test is marked as pinning down what the code did before the change too."""
    return any(claim.characterization for claim in test.claims)


def _files_of(nodeids: Iterable[str]) -> set[str]:
    return {nodeid.partition("::")[0] for nodeid in nodeids}
