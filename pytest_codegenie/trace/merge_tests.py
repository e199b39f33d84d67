"""Join what several shards say about each test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.observer.outcomes import Attempt, outcome_of
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import TracedTest


class TestMerger:
    """Takes the tests of one shard after another. Shards are known by their position."""

    def __init__(self) -> None:
        #: By node ID, each different record that some shard has.
        self._versions: dict[str, list[TracedTest]] = defaultdict(list)
        #: By function, the shards that list it, and those of them that collected it.
        self._listed_by: dict[str, set[int]] = defaultdict(set)
        self._collected_by: dict[str, set[int]] = defaultdict(set)
        #: By file, the shards that collected all of it.
        self._whole_in: dict[str, set[int]] = defaultdict(set)
        #: For each shard, the keys that it was narrowed to. None where it was not narrowed.
        self._scopes: list[set[str] | None] = []

    def add(self, facts: Facts) -> None:
        """Take in one shard."""
        shard = len(self._scopes)
        if facts.run.selection:
            self._scopes.append({r.key for r in facts.requirements} | {case.key for case in facts.cases})
        else:
            self._scopes.append(None)
        for name in facts.run.whole_files:
            self._whole_in[name].add(shard)
        for test in facts.tests:
            versions = self._versions[test.nodeid]
            if test not in versions:
                versions.append(test)
            function = without_parameters(test.nodeid)
            self._listed_by[function].add(shard)
            if test.collected:
                self._collected_by[function].add(shard)

    def merged(self) -> list[TracedTest]:
        """Return one record for each test, with the attempts of all the shards."""
        tests = []
        for versions in self._versions.values():
            test = _join(versions)
            if test.collected or test.attempts:
                tests.append(test)
                continue
            rest = self._unexplained_part(test)
            if rest:
                tests.append(rest)
        return sorted(tests, key=lambda test: natural_key(test.nodeid))

    def _unexplained_part(self, test: TracedTest) -> TracedTest | None:
        """Return what is left of a test known only from source, once shards that collected it have spoken."""
        file = test.nodeid.partition("::")[0]
        if not self._whole_in[file] <= self._listed_by[test.nodeid]:
            # A shard collected the whole file, and there is no such test in it.
            return None
        if not self._collected_by[test.nodeid]:
            return test
        explained: set[str] = set()
        for shard in self._collected_by[test.nodeid]:
            scope = self._scopes[shard]
            if scope is None:
                return None
            # A narrowed run lists only the parameters that link its own requirements.
            explained |= scope
        requirements = [key for key in test.requirements if key not in explained]
        cases = [key for key in test.cases if key not in explained]
        if not (requirements or cases):
            return None
        return replace(test, requirements=requirements, cases=cases)


def union_in_order(lists: Iterable[Iterable[str]]) -> list[str]:
    """Return each name of the lists once, in natural order."""
    names: set[str] = set()
    for listed in lists:
        names.update(listed)
    return sorted(names, key=natural_key)


def _join(versions: list[TracedTest]) -> TracedTest:
    """Return one record for a test. Shards that collected it describe it better than its source does."""
    describing = [test for test in versions if test.collected] or versions
    attempts = _all_attempts(versions)
    outcome, message = outcome_of(attempts)
    if outcome == "not-run":
        message = min(test.message for test in describing)
    claims = describing[0].claims
    if any(test.claims != claims for test in describing):
        claims = sorted(set().union(*(test.claims for test in describing)), key=repr)
    return TracedTest(
        nodeid=describing[0].nodeid,
        outcome=outcome,
        source=min(test.source for test in describing),
        message=message,
        collected=describing[0].collected,
        requirements=union_in_order(test.requirements for test in describing),
        cases=union_in_order(test.cases for test in describing),
        claims=claims,
        attempts=attempts,
    )


def _all_attempts(versions: list[TracedTest]) -> list[Attempt]:
    """Return each different attempt once, by label and with reruns first."""
    unique = {}
    for test in versions:
        for attempt in test.attempts:
            is_final = attempt.outcome != "rerun"
            result = (attempt.outcome, attempt.message, attempt.duration)
            unique[attempt.label or "", is_final, result, str(attempt.checked), attempt.why_unchecked] = (
                attempt
            )
    return [unique[key] for key in sorted(unique)]
