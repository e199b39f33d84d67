"""Run the new tests without the change, with it, and without it again."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, natural_key, plural
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.evidence.red.judging import (
    BaseRun,
    Judgement,
    Stubbing,
    holds,
    judge,
    judge_characterization,
    judge_red,
    without_a_check,
)
from pytest_codegenie.evidence.red.new_tests import NewTests, find_new_tests
from pytest_codegenie.evidence.red.store import RedCheck, Step, StepName, fingerprint_of
from pytest_codegenie.evidence.red.stubs import Stubs
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.evidence_records import RedResult
from pytest_codegenie.trace.model import Trace, TracedRequirement, TracedTest
from pytest_codegenie.trace.selection import with_children
from pytest_codegenie.workspace.collecting import refuse_hidden_links, unreadable_specs
from pytest_codegenie.workspace.copy import Workspace
from pytest_codegenie.workspace.observing import Observation, Observer

_MAX_OUTPUT_LENGTH = 50_000
# Files that no result rests on: docs, caches, and the reports that the next traced run writes again.
_NOT_AN_INPUT = re.compile(r"\.(md|rst)$|^reports/(?!.*\.py$)|__pycache__|\.pytest_cache")
_STEP_WORDS = {"base": "without the change", "head": "with the change", "revert": "with the change reverted"}
_STUBBING_WORDS = {
    "none": "",
    "everywhere": ", with the new functions empty",
    "outside-fixtures": ", with the new functions empty outside fixtures",
}


class RedRunner:
    """Runs today's tests in a copy of the repository, on today's production code or that of a commit.

    `limit` is in seconds for one test. With `stub_new`, a test may call functions that the commit lacks.
    """

    def __init__(
        self,
        project: Project,
        commit: str,
        scratch: Scratch,
        limit: float,
        progress: Progress,
        stub_new: bool,
    ) -> None:
        self.commit = commit
        #: The pytest processes that the checks have started.
        self.steps: list[Step] = []
        #: The production files that were given stubs, if a test needed any.
        self.stubbed: list[str] = []
        self._stub_new = stub_new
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
        watched = {*self._shared_files(), *(file_of(test.nodeid) for test in candidates)}
        files = {name: fingerprint_of(self.workspace.root / name) for name in sorted(watched)}

        base = self._run_on_base(candidates)
        tests = _worth_judging(found, base)
        head = self._run_on_head(tests)
        red = [test for test in tests if base[test.nodeid].seen.outcome == "failed"]
        turned_green = [test.nodeid for test in red if head[test.nodeid].outcome == "passed"]
        self._show("revert", len(turned_green))

        judgements = {}
        for test in tests:
            nodeid = test.nodeid
            reverted = None
            if nodeid in turned_green:
                # One at a time, since a test that fails may leave state behind for the next.
                reverted = self._run_without_change("revert", [nodeid], base[nodeid].stubbing)[nodeid]
            judgement = judge(base[nodeid], head[nodeid], reverted, is_characterization(test))
            judgements[nodeid] = self._needing_a_check(judgement, test, base[nodeid], head[nodeid])
        results = self._results(found, base, judgements)
        # A test file that gave no result must not outdate the results of the others.
        with_results = {file_of(result.nodeid) for result in results}
        for name in {file_of(test.nodeid) for test in found.beside} - with_results:
            del files[name]
        return RedCheck(self.commit, results, self.steps, self.files.production, files, self.stubbed)

    def check_base(self, globs: Sequence[str]) -> list[RedResult]:
        """Judge the new tests of these requirements by the first step, for a change that may be unwritten."""
        found = self.new_tests(globs)
        base = self._run_on_base([*found.changed, *found.beside])
        tests = _worth_judging(found, base)
        # Only a run that passes can show that a test has no check.
        head = self._run_on_head([test for test in tests if base[test.nodeid].is_red_by_a_stub])
        judgements = {}
        for test in tests:
            run = base[test.nodeid]
            judgement = judge_red(run)
            if judgement[0] == "proven" and is_characterization(test):
                judgement = judge_characterization(run)
            judgements[test.nodeid] = self._needing_a_check(judgement, test, run, head.get(test.nodeid))
        return self._results(found, base, judgements)

    def new_tests(self, globs: Sequence[str]) -> NewTests:
        """Return the new and changed tests that link these requirements, or any if there are no globs."""
        refuse_hidden_links(self._hidden_new_links())
        wanted: set[str] = set()
        for requirement in with_children(self.trace.requirements, globs):
            wanted.update(requirement.tests)
        # A mistyped ID must not let a test through unchecked.
        linked = [test for test in self.trace.tests if test.nodeid in wanted or (test.claims and not globs)]
        return find_new_tests(linked, self.files, self.observer)

    @cached_property
    def _stubs(self) -> Stubs:
        return Stubs(self.files, self.workspace.scratch.folder / "stubs")

    def _run_on_base(self, tests: Sequence[TracedTest]) -> dict[str, BaseRun]:
        """Run the tests without the change. Stubs come second, so that they cannot hide a pass."""
        self._show("base", len(tests))
        runs = self._run_without_change("base", [test.nodeid for test in tests], "none")
        unsettled = _unsettled(runs)
        if not (unsettled and self._stub_new and self._stubs.modules):
            return runs
        self.stubbed = sorted(self._stubs.modules)
        runs |= self._run_without_change("base", unsettled, "everywhere")
        for nodeid in _unsettled(runs):
            if runs[nodeid].seen.outcome != "failed":
                continue
            # Only a process of its own shows whether this very test called an empty function.
            if len(unsettled) > 1:
                runs |= self._run_without_change("base", [nodeid], "everywhere")
            if runs[nodeid].called_a_stub and runs[nodeid].seen.phase != "call":
                runs |= self._run_without_change("base", [nodeid], "outside-fixtures")
        return runs

    def _run_without_change(
        self, step: StepName, nodeids: list[str], stubbing: Stubbing
    ) -> dict[str, BaseRun]:
        """Run tests together on the base's production code."""
        called_a_stub = False
        if stubbing == "none":
            with self.files.reverted(self.files.production):
                observations = self._observe(step, nodeids, self.observer)
        else:
            observer = replace(
                self.observer, import_paths=[*self.observer.import_paths, str(self._stubs.folder)]
            )
            with self._stubs.in_place(spare_fixtures=stubbing == "outside-fixtures"):
                observations = self._observe(step, nodeids, observer, stubbing)
            called_a_stub = len(nodeids) == 1 and self._stubs.was_called
        runs = {}
        for nodeid, seen in observations.items():
            file = seen.place.rpartition(":")[0]
            if stubbing != "none" and file in self.stubbed:
                # The stubs have moved its lines.
                seen.place = file
            needs_new_file = self.files.is_new(seen.missing_file)
            runs[nodeid] = BaseRun(seen, stubbing, called_a_stub, needs_new_file, self._stub_new)
        return runs

    def _run_on_head(self, tests: Sequence[TracedTest]) -> dict[str, Observation]:
        self._show("head", len(tests))
        return self._observe("head", [test.nodeid for test in tests], self.observer)

    def _show(self, step: StepName, count: int) -> None:
        self._progress(f"Running {plural(count, 'test')} {_STEP_WORDS[step]}")

    def _observe(
        self, step: StepName, nodeids: list[str], observer: Observer, stubbing: Stubbing = "none"
    ) -> dict[str, Observation]:
        """Run tests together, and record the processes. What is kept does not name the scratch folder."""
        root = self.workspace.root
        observed = observer.observe(nodeids, limit=self._limit, checks=step == "head")
        about = first_few(nodeids) + _STUBBING_WORDS[stubbing]
        for run in observed.runs:
            output = run.output.replace(str(root), ".")[-_MAX_OUTPUT_LENGTH:]
            self.steps.append(Step(step, run.command, run.exit_status, output, about))
        for seen in observed.tests.values():
            seen.message = seen.message.replace(f"{root}/", "")
        return observed.tests

    def _needing_a_check(
        self, judgement: Judgement, test: TracedTest, base: BaseRun, head: Observation | None
    ) -> Judgement:
        """Take `proven` from a test that only met a stub, and that checks nothing."""
        if judgement[0] != "proven" or not base.is_red_by_a_stub:
            return judgement
        why_unchecked = self._why_unchecked(test, head)
        if why_unchecked:
            return without_a_check(base, why_unchecked)
        return judgement

    def _why_unchecked(self, test: TracedTest, head: Observation | None) -> str:
        """Return why a test has no check that could fail it, or an empty string if it may have one."""
        if head is not None and head.outcome == "passed" and head.checked is not None:
            return "" if head.checked else head.why_unchecked
        # Before the change is written, only the test's source can tell.
        for finding in self.trace.all_findings:
            if finding.code == Code.NO_ASSERTION and finding.source == test.source:
                return "its source shows no check"
        return ""

    def _results(
        self, found: NewTests, base: Mapping[str, BaseRun], judgements: Mapping[str, Judgement]
    ) -> list[RedResult]:
        """Return the results of the changed tests, and of the others that are proven."""
        proven = {nodeid for nodeid, (result, _) in judgements.items() if result == "proven"}
        results = []
        for test in [*found.changed, *(test for test in found.beside if test.nodeid in proven)]:
            outcome, reason = judgements[test.nodeid]
            characterizes = is_characterization(test)
            result = RedResult(
                test.nodeid, outcome, holds(outcome, characterizes), reason, self.commit, characterizes
            )
            always_passed = outcome == "passes-on-base" and base[test.nodeid].seen.outcome == "passed"
            if always_passed and not result.holds and test.nodeid in found.edited:
                self._carry(result, proven)
            results.append(result)
        return sorted(results, key=lambda result: natural_key(result.nodeid))

    def _carry(self, result: RedResult, proven: set[str]) -> None:
        """Let an edited test that passes on both sides hold, if its requirement has a proven test."""
        for requirement in self._requirements_of(result.nodeid):
            others = sorted(proven.intersection(requirement.tests))
            if others:
                result.holds = True
                result.reason = f"it was edited and still passes, and {others[0]} proves {requirement.key}"
                return

    def _requirements_of(self, nodeid: str) -> list[TracedRequirement]:
        return [requirement for requirement in self.trace.requirements if nodeid in requirement.tests]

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


def _worth_judging(found: NewTests, base: Mapping[str, BaseRun]) -> list[TracedTest]:
    """Return the changed tests, and those beside them that have turned red."""
    return [*found.changed, *(test for test in found.beside if base[test.nodeid].seen.outcome == "failed")]


def _unsettled(runs: Mapping[str, BaseRun]) -> list[str]:
    """Return the tests that neither passed nor were validly red. A hang is not worth a second wait."""
    return [
        nodeid
        for nodeid, run in runs.items()
        if judge_red(run)[0] == "wrong-reason" and run.seen.kind != "timeout"
    ]
