"""Tests that have lost assertions, or their link, since their requirement was locked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie._util.words import plural
from pytest_codegenie.evidence.interface import LinkedRun
from pytest_codegenie.evidence.lock.entries import BodyReader, LockEntry
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.trace.judging import partial_reasons
from pytest_codegenie.trace.model import TracedTest
from pytest_codegenie.trace.results import ALL_SCENARIOS


def weakened_tests(root: Path, run: LinkedRun, locked: dict[str, LockEntry]) -> list[Finding]:
    """Return a `test-weakened` finding for each such test of the requirements that the run judges."""
    comparison = _Comparison(root, run)
    findings: list[Finding] = []
    for requirement in run.facts.requirements:
        if run.selection and requirement.key not in run.selection.requirements:
            continue
        entry = locked.get(requirement.key)
        if entry and entry.tests and requirement.status != "withdrawn":
            findings += comparison.compare(requirement, entry)
    return findings


class _Comparison:
    def __init__(self, root: Path, run: LinkedRun) -> None:
        facts = run.facts
        self._reader = BodyReader(root)
        self._is_whole_run = not run.selection and not partial_reasons(facts.run, facts.tests)
        self._tests_by_key: dict[str, list[TracedTest]] = defaultdict(list)
        for test in facts.tests:
            for key in (*test.requirements, *test.cases):
                self._tests_by_key[key].append(test)
        self._in_a_blind_spot: set[str] = set()
        for spot in facts.run.blind_spots:
            self._in_a_blind_spot.update(spot.could_link or ())
        if any(spot.could_link is None for spot in facts.run.blind_spots):
            self._in_a_blind_spot.update(requirement.key for requirement in facts.requirements)

    def compare(self, requirement: Requirement, entry: LockEntry) -> Iterator[Finding]:
        key = requirement.key
        tests = list(self._tests_by_key[key])
        for case in requirement.cases:
            tests += self._tests_by_key[case]
        bodies = self._reader.bodies_of(tests)
        sources = {without_parameters(test.nodeid): test.source for test in tests}
        newcomers = [body for name, body in bodies.items() if name not in entry.tests]
        fix = f"Restore it, or accept the change with `codegenie lock {key}`."

        for name, before in entry.tests.items():
            if name in bodies:
                if bodies[name].assertions < before.assertions:
                    left = f"has {bodies[name].assertions} of the {plural(before.assertions, 'assertion')}"
                    message = f"{name} {left} that it had when {key} was locked. {fix}"
                    yield Code.TEST_WEAKENED.finding(message, sources[name], key)
            elif before.fingerprint and before in newcomers:
                newcomers.remove(before)  # Only renamed or moved.
            elif self._would_have_been_seen(name, key) and not _may_be_unrun_scenario(name, sources):
                message = f"{name} no longer links {key}, or was both renamed and edited. {fix}"
                yield Code.TEST_WEAKENED.finding(message, requirement.source, key)

    def _would_have_been_seen(self, test: str, key: str) -> bool:
        """Return whether the run would know of the link. Only Python tests are also read from source."""
        return key not in self._in_a_blind_spot and (".py::" in test or self._is_whole_run)


def _may_be_unrun_scenario(test: str, linked: Container[str]) -> bool:
    """Return whether the test's file binds scenarios and was not collected. Its source does not list them."""
    return f"{test.partition('::')[0]}::{ALL_SCENARIOS}" in linked
