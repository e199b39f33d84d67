"""Run the base's version of the tests against the new code, so that no edit of a test hides a regression."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import PurePosixPath

from pytest_codegenie._util.nodeids import file_of, without_parameters
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.tasks.checkpoint import fingerprint_of_value
from pytest_codegenie.tasks.events import OldTestFailure
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt, TaskGateError
from pytest_codegenie.tasks.gates.old_doctests import with_old_docstrings
from pytest_codegenie.workspace.collecting import run_traced
from pytest_codegenie.workspace.observing import Observation, ObservedRun

# Changed files that no test reads, unless it is one of their own doctests.
_PROSE = re.compile(r"[^/]*\.(md|rst)|(docs?|specs)/.*\.(md|rst)")
_ADDRESS = re.compile(r"0x[0-9a-f]+")


def check_old_tests(attempt: TaskGateAttempt) -> None:
    """Check that each test which passed on the base still does as it was written there, or has a reason."""
    report = attempt.report
    old = _OldTests(attempt)
    tests = old.affected()
    report.checks.append("old-tests")
    if not tests:
        return
    failures = old.failures(tests)
    for failure in failures:
        attempt.task.apply_excuse(failure, attempt.checkpoint.tree_fingerprint)
    report.old_test_failures = failures
    report.counts["old_tests"] = len(tests)
    report.counts["old_test_failures"] = len(failures)
    unexcused = [failure for failure in failures if not failure.reason]
    if unexcused:
        listed = first_few(failure.description for failure in unexcused)
        message = f"The new code fails the base's version of {plural(len(unexcused), 'test')}: {listed}."
        command = f"codegenie task excuse {attempt.task.id} TEST --reason TEXT"
        raise TaskGateError(message, f"Fix the code. If the change is meant, say why with `{command}`.")


class _OldTests:
    """The tests that passed on the base commit, and the changed files that they are made of."""

    def __init__(self, attempt: TaskGateAttempt) -> None:
        self._attempt = attempt
        self._runner = attempt.red_runner
        self._files = self._runner.files
        baseline = attempt.task.report("BASELINE_VERIFIED")
        self._passing = baseline.passing
        self._old_test_files = {file_of(test) for test in [*baseline.passing, *baseline.earlier_failures]}
        self._test_files = self._old_test_files | self._runner.observer.layout.test_files
        #: The files to put back whole, and today's production modules with the base's doctests.
        self._whole: list[str] = []
        self._with_old_doctests: dict[str, bytes] = {}
        for name in self._files.changed:
            self._sort_file(name)
        #: Helpers, fixtures, data and settings. Any test may rest on these.
        self._shared = [name for name in self._whole if name not in self._test_files]

    def affected(self) -> list[str]:
        """Return the tests that may have been weakened or removed."""
        if self._shared:
            return self._passing
        edited = {name for name in self._whole if not self._files.is_new(name)}
        files = self._with_importers(edited) | self._with_old_doctests.keys()
        return [test for test in self._passing if file_of(test) in files]

    def failures(self, tests: list[str]) -> list[OldTestFailure]:
        """Run the base's version of these tests on today's production code, and return those that fail."""
        attempt = self._attempt
        attempt.progress(f"Running the base's version of {plural(len(tests), 'test')}")
        with self._files.reverted([*self._whole, *self._with_old_doctests], instead=self._with_old_doctests):
            observed = self._runner.observer.observe(tests, limit=attempt.timeout)
            failed = [seen for seen in observed.tests.values() if _has_failed(seen, observed)]
            if failed:
                requirements = self._requirements_by_test()
        for run in observed.runs:
            attempt.record("old tests", run)
        today = {test.nodeid for test in self._runner.trace.tests}
        failures = []
        for seen in failed:
            summary = _ADDRESS.sub("0x", seen.summary.replace(f"{self._runner.workspace.root}/", ""))
            keys = requirements.get(seen.test) or requirements.get(without_parameters(seen.test), [])
            edits = self._fingerprint_of_edits(seen.test, is_gone=seen.test not in today)
            failures.append(OldTestFailure(seen.test, keys, summary, edits))
        return failures

    def _sort_file(self, name: str) -> None:
        """Note how much of a changed file belongs to the tests."""
        if name in self._old_test_files:
            at_base = self._files.at_base(name) or b""
            is_module = name.endswith(".py") and Layout(
                (), self._attempt.project.config.source
            ).is_production(name)
            if not (is_module and b">>>" in at_base):
                self._whole.append(name)
                return
            source = with_old_docstrings(at_base, self._files.today(name))
            if source is not None:
                self._with_old_doctests[name] = source
        elif name.endswith(".feature") or (name in self._files.test_side and not _PROSE.fullmatch(name)):
            self._whole.append(name)

    def _with_importers(self, edited: set[str]) -> set[str]:
        """Return these test files with those that name one of them, as for a base class or a helper."""
        root = self._runner.workspace.root
        found = set(edited)
        waiting = list(edited)
        others = {}
        if edited:
            others = {name: read_file(root / name) for name in self._test_files - edited}
        while waiting:
            module = PurePosixPath(waiting.pop()).stem.encode()
            importers = [name for name, source in others.items() if name not in found and module in source]
            found.update(importers)
            waiting += importers
        return found

    def _requirements_by_test(self) -> dict[str, list[str]]:
        """Return the keys that each test links, as the copy's files now have it."""
        env = self._runner.observer.environment()
        trace, _ = run_traced(
            self._attempt.scratch, self._runner.workspace.root, env, "--collect-only", "-qq"
        )
        keys: dict[str, list[str]] = defaultdict(list)
        if trace is not None:
            for requirement in trace.requirements:
                for test in requirement.tests:
                    keys[test].append(requirement.key)
        return keys

    def _fingerprint_of_edits(self, test: str, is_gone: bool) -> str:
        """Return the fingerprint of the files that stand in for a test. One that is gone may be in any."""
        names = {file_of(test), *self._shared}
        if is_gone or file_of(test) not in self._whole:
            names.update(self._whole)
        changed = self._attempt.checkpoint.changed
        return fingerprint_of_value(
            (self._attempt.task.base, [(name, changed.get(name)) for name in sorted(names)])
        )


def _has_failed(seen: Observation, observed: ObservedRun) -> bool:
    """Return whether a test failed or could not be loaded. One that is only skipped or gone did not."""
    if seen.outcome != "not-run":
        return seen.outcome == "failed"
    log = observed.logs[-1]
    is_in_broken_file = any(f"{file_of(seen.test)}/".startswith(f"{name}/") for name in log.broken)
    return log.collected is None or is_in_broken_file or seen.test in log.collected
