"""The rules that give one requirement its verdict. The first rule that applies wins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util.words import first_few
from pytest_codegenie.findings import Source
from pytest_codegenie.observer.outcomes import Outcome
from pytest_codegenie.specs.model import CaseKind
from pytest_codegenie.trace.attested import Standing, describe, may_be_attested, needs_a_test
from pytest_codegenie.trace.facts import Evidence, Ruling
from pytest_codegenie.trace.model import (
    VERDICTS,
    BlindSpot,
    TracedCase,
    TracedRequirement,
    TracedTest,
    in_words,
)

MAX_REASONS = 10
_MAX_MESSAGE = 200
_OUTCOME_IN_WORDS = {
    "failed": "failed",
    "skipped": "was skipped",
    "partly-skipped": "skipped a subtest",
    "xfailed": "xfailed",
    "xpassed": "passed, but is marked xfail",
    "flaky": "passed only on a rerun",
    "not-run": "did not run",
}


@dataclass
class Grounds:
    """All that bears on one requirement's verdict."""

    tests: list[TracedTest]
    cases: list[TracedCase]
    blind_spots: list[BlindSpot]
    evidence: Sequence[Evidence]
    allow_skips: bool
    #: Its children that count, already judged.
    children: list[TracedRequirement] = field(default_factory=list)
    #: The keys of children that wait on this requirement's own verdict.
    circular: list[str] = field(default_factory=list)
    #: Where its markers that reached no test are written.
    lost_markers: list[Source] = field(default_factory=list)
    attested: Standing = field(default_factory=Standing)


def decide(requirement: TracedRequirement, grounds: Grounds) -> Ruling:
    """Return the requirement's verdict, with its first few reasons."""
    for rule in (_not_counted, _failed, _untested, _skipped, _incomplete, _flaky, _objected_to):
        ruling = rule(requirement, grounds)
        if ruling:
            break
    else:
        ruling = Ruling("verified", _tests_that(grounds, *_tolerated_outcomes(grounds)))
    return Ruling(ruling.verdict, at_most(MAX_REASONS, ruling.reasons))


def at_most(limit: int, reasons: list[str]) -> list[str]:
    """Return the first reasons, and a count in place of the rest."""
    if len(reasons) <= limit:
        return reasons
    return [*reasons[:limit], f"and {len(reasons) - limit} more"]


def _not_counted(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    """A deferred requirement counts again once a test links it, or was meant to."""
    is_linked = grounds.tests or grounds.lost_markers
    if requirement.status == "active" or (requirement.status == "deferred" and is_linked):
        return None
    reason: str = requirement.status
    if requirement.status_reason:
        reason += f": {requirement.status_reason}"
    return Ruling(requirement.status, [f"{reason} ({requirement.source})"])


def _failed(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    reasons = _tests_that(grounds, "failed")
    for each in grounds.attested.failures:
        reasons.append(f"a failure {describe(each, requirement.key)} is recorded: {_first_line(each.note)}")
    for child in grounds.children:
        if child.verdict == "failed":
            reasons.append(f"its child {child.key} failed")
    if not reasons:
        return None
    return Ruling("failed", reasons)


def _untested(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    if grounds.tests or grounds.blind_spots or grounds.lost_markers:
        return None
    if any(child.verdict != "untested" for child in grounds.children):
        return None
    if grounds.attested.passes and not needs_a_test(requirement, grounds.attested):
        return None
    reason = "no test links it"
    if "test" not in requirement.methods:
        reason = f"no {in_words(requirement.methods)} is attested, and {reason}"
    if grounds.cases:
        reason += " or its cases"
    elif grounds.children:
        reason += " or its children"
    return Ruling("untested", [f"{reason} ({requirement.source})", *_missing_tests(requirement)])


def _skipped(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    skips = _tests_that(grounds, "skipped", "xfailed")
    if not skips or len(skips) < len(grounds.tests) or grounds.blind_spots or grounds.lost_markers:
        return None
    return Ruling("skipped", skips)


def _incomplete(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    shortfalls: set[Outcome] = {"not-run", "skipped", "partly-skipped", "xfailed", "xpassed"}
    reasons = _tests_that(grounds, *shortfalls.difference(_tolerated_outcomes(grounds)))
    for place in grounds.lost_markers:
        reasons.append(f"its marker at {place} reached no test")
    for spot in grounds.blind_spots:
        reasons.append(f"{spot.source} might link it: {spot.reason}")
    for child in grounds.children:
        if child.verdict != "verified":
            reasons.append(f"its child {child.key} is {child.verdict}")
    reasons += requirement.lacking
    for key in grounds.circular:
        reasons.append(f"its child {key} is also its ancestor")
    attested = {each.subject for each in grounds.attested.passes}
    kinds = _kinds_in_use(requirement, grounds)
    if attested - {requirement.key}:
        kinds.add("planned")
    for case in grounds.cases:
        if case.kind in kinds and not case.tests and case.key not in attested:
            lack = "is not attested" if may_be_attested(case, requirement) else "has no test"
            reasons.append(f"its case {case.key} {lack} ({case.source})")
    if "planned" in kinds or attested:
        reasons += _missing_tests(requirement)
    if not reasons:
        return None
    return Ruling("incomplete", reasons)


def _flaky(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    reruns = _tests_that(grounds, "flaky")
    if not reruns:
        return None
    return Ruling("flaky", reruns)


def _objected_to(requirement: TracedRequirement, grounds: Grounds) -> Ruling | None:
    """Ask the other kinds of evidence. Of several objections, the verdict that takes precedence wins."""
    objections = []
    outdated = [each for each in grounds.attested.passes if each.outdated]
    if outdated:
        reasons = [
            f"the pass {describe(each, requirement.key)} is out of date: {each.outdated}" for each in outdated
        ]
        objections.append(Ruling("suspect", reasons))
    for evidence in grounds.evidence:
        objection = evidence.objection(requirement)
        if objection:
            objections.append(objection)
    if not objections:
        return None
    return min(objections, key=lambda ruling: (VERDICTS.index(ruling.verdict), ruling.reasons))


def _tolerated_outcomes(grounds: Grounds) -> tuple[Outcome, ...]:
    """Return the outcomes that `allow_skips` lets pass. It never excuses all of a requirement's tests."""
    passes = ("passed", "flaky", "partly-skipped")
    if grounds.allow_skips and any(test.outcome in passes for test in grounds.tests):
        return ("skipped", "partly-skipped")
    return ()


def _kinds_in_use(requirement: TracedRequirement, grounds: Grounds) -> set[CaseKind]:
    """Return the kinds of case that some test answers to. All the cases of such a kind count."""
    kinds = {case.kind for case in grounds.cases if case.tests}
    named = set(requirement.named_tests)
    for case in grounds.cases:
        named.update(case.named_tests)
    if not named.issubset(requirement.missing_tests):
        kinds.add("planned")
    return kinds


def _missing_tests(requirement: TracedRequirement) -> list[str]:
    if not requirement.missing_tests:
        return []
    return [f"the spec names {first_few(requirement.missing_tests)}, which the suite lacks"]


def _tests_that(grounds: Grounds, *outcomes: Outcome) -> list[str]:
    """Return a reason for each linked test with one of these outcomes."""
    reasons = []
    for test in grounds.tests:
        if test.outcome in outcomes:
            reason = f"{test.nodeid} {_OUTCOME_IN_WORDS[test.outcome]}"
            if test.message:
                reason += f": {_first_line(test.message)}"
            reasons.append(reason)
    return reasons


def _first_line(message: str) -> str:
    line = message.partition("\n")[0]
    if len(line) <= _MAX_MESSAGE:
        return line
    return line[: _MAX_MESSAGE - 1] + "…"
