"""Whether a requirement is checked: one of its passing tests ran a check that could have failed it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.trace.model import Trace, TracedRequirement, TracedTest


def checks_were_measured(tests: Iterable[TracedTest]) -> bool:
    """Return whether the checks of any test were watched."""
    for test in tests:
        for attempt in test.attempts:
            if attempt.checked is not None:
                return True
    return False


def is_checked(tests: Sequence[TracedTest], children: Sequence[TracedRequirement]) -> bool | None:
    """Return whether a requirement with these tests is checked. One without any follows its children."""
    if children and not tests:
        answers = {child.checked for child in children if not child.verified_by}
        if False in answers:
            return False
        if None in answers:
            return None
        return True
    answers = {attempt.checked for test in tests for attempt in _passes(test)}
    if True in answers:
        return True
    if None in answers:
        return None
    return False


def why_unchecked(requirement: TracedRequirement, tests: Mapping[str, TracedTest]) -> list[str]:
    """Return what is wrong with each passing test of a requirement that is not checked."""
    if requirement.checked or requirement.verified_by:
        return []
    reasons: dict[str, str] = {}
    for nodeid in requirement.tests:
        for attempt in _passes(tests[nodeid]):
            if attempt.why_unchecked:
                reasons.setdefault(without_parameters(nodeid), attempt.why_unchecked)
    return [f"{nodeid}: {why}" for nodeid, why in reasons.items()]


def resting_on_no_assertion(trace: Trace) -> list[str]:
    """Return the keys of the verified requirements whose tests all have the finding `no-assertion`."""
    flagged: dict[str, set[Source]] = defaultdict(set)
    for finding in trace.findings:
        if finding.code == Code.NO_ASSERTION:
            for key in finding.subjects:
                flagged[key].add(finding.source)
    keys = []
    for requirement in trace.requirements:
        if requirement.verdict == "verified" and requirement.key in flagged and not requirement.verified_by:
            tests = [trace.tests_by_nodeid[nodeid] for nodeid in requirement.tests]
            if all(test.source in flagged[requirement.key] for test in tests if _passes(test)):
                keys.append(requirement.key)
    return keys


def _passes(test: TracedTest) -> list[Attempt]:
    return [attempt for attempt in test.attempts if attempt.outcome in ("passed", "partly-skipped")]
