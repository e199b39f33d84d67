"""Run the base's version of the tests against the new code, so that no edit of a test hides a regression."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager

from pytest_codegenie._util.nodeids import file_of, without_parameters
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.tasks.checkpoint import fingerprint_of_value
from pytest_codegenie.tasks.events import OldTestFailure
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt, TaskGateError
from pytest_codegenie.tasks.gates.old_doctests import with_old_docstrings
from pytest_codegenie.tasks.gates.stray_files import StrayFiles, StrayGroup
from pytest_codegenie.workspace.collecting import run_traced
from pytest_codegenie.workspace.observing import Observation, ObservedRun

# Changed files that no test reads, unless it is one of their own doctests.
_PROSE = re.compile(r"[^/]*\.(md|rst)|(docs?|specs)/.*\.(md|rst)")
_ADDRESS = re.compile(r"0x[0-9a-f]+")


def check_old_tests(attempt: TaskGateAttempt) -> None:
    """Check that each test which passed on the base still does as it was written there, or has a reason."""
    report = attempt.report
    # All of them, since any new or edited test file can patch the code for the tests of other files.
    tests = attempt.task.report("BASELINE_VERIFIED").passing
    report.checks.append("old-tests")
    if not tests:
        return
    failures = _OldTests(attempt).failures(tests)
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
        self._old_test_files = {file_of(test) for test in [*baseline.passing, *baseline.earlier_failures]}
        self._test_files = self._old_test_files | self._runner.observer.layout.test_files
        #: The files to put back whole, and today's production modules with the base's doctests.
        self._whole: list[str] = []
        self._with_old_doctests: dict[str, bytes] = {}
        for name in self._files.changed:
            self._sort_file(name)
        #: Helpers, fixtures, data and settings. Any test may rest on these.
        self._shared = [name for name in self._whole if name not in self._test_files]

    def failures(self, tests: list[str]) -> list[OldTestFailure]:
        """Run the base's version of these tests on today's production code, and return those that fail."""
        attempt = self._attempt
        production = [name for name in self._files.production if not _PROSE.fullmatch(name)]
        edited = []
        # With `source`, the project has said what is production code.
        if not attempt.project.config.source:
            edited = [name for name in production if not (self._files.is_new(name) or name in self._whole)]
        strays = StrayFiles(self._runner, edited)
        attempt.progress(f"Running the base's version of {plural(len(tests), 'test')}")
        with self._reverted():
            failed = self._record(strays.observe(tests, attempt.timeout))
        failures = self._describe(failed)
        for group in strays.groups(tests):
            # With all of the change put back, this would be the baseline again.
            if not set(production) <= set(group.names):
                failures += self._try_group(group, known={failure.nodeid for failure in failures})
        return failures

    def _try_group(self, group: StrayGroup, known: set[str]) -> list[OldTestFailure]:
        """Put back some more files, and return the further failures. A doubtful one is only a risk."""
        attempt = self._attempt
        tests = [test for test in group.tests if test not in known]
        with_old_files = f"with the base's {first_few(group.names)}"
        attempt.progress(f"Running {plural(len(tests), 'test')} {with_old_files}")
        with self._reverted(group.names):
            observed = self._runner.observer.observe(tests, limit=attempt.timeout)
            failed = self._record(observed, about=with_old_files)
        doubtful = [seen.test for seen in failed if not group.shows_a_regression(seen)]
        if doubtful:
            attempt.report.risks.append(
                f"The new code fails {first_few(doubtful)} {with_old_files}, which only tests seem to use. "
                "That edit may hide a regression. List the production code in the `source` setting."
            )
        failures = self._describe([seen for seen in failed if group.shows_a_regression(seen)], group.names)
        for failure in failures:
            failure.failure += f", {with_old_files}"
        return failures

    def _reverted(self, strays: Sequence[str] = ()) -> AbstractContextManager[None]:
        """Give the copy the base's tests, and its version of these files, for the length of a block."""
        doctests = {name: source for name, source in self._with_old_doctests.items() if name not in strays}
        return self._files.reverted([*self._whole, *doctests, *strays], instead=doctests)

    def _record(self, observed: ObservedRun, about: str | None = None) -> list[Observation]:
        """Add a run's commands to the report, and return its failures."""
        for run in observed.runs:
            self._attempt.record("old tests", run, about)
        return [seen for seen in observed.tests.values() if _has_failed(seen, observed)]

    def _describe(self, failed: list[Observation], strays: Sequence[str] = ()) -> list[OldTestFailure]:
        """Return the failures as the log stores them."""
        if not failed:
            return []
        with self._reverted(strays):
            requirements = self._requirements_by_test()
        today = {test.nodeid for test in self._runner.trace.tests}
        failures = []
        for seen in failed:
            summary = _ADDRESS.sub("0x", seen.summary.replace(f"{self._runner.workspace.root}/", ""))
            keys = requirements.get(seen.test) or requirements.get(without_parameters(seen.test), [])
            edits = self._fingerprint_of_edits(seen.test, strays, is_gone=seen.test not in today)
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

    def _fingerprint_of_edits(self, test: str, strays: Sequence[str], is_gone: bool) -> str:
        """Return the fingerprint of the files that stand in for a test. One that is gone may be in any."""
        names = {file_of(test), *self._shared, *strays}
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
