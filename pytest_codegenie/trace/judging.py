"""The one function from facts to a trace. A run, `merge` and `report` all come through it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code, Finding, apply_severity
from pytest_codegenie.specs.model import Case, Requirement
from pytest_codegenie.trace.attested import may_be_attested, means_of, standing_of
from pytest_codegenie.trace.checked import checks_were_measured, is_checked
from pytest_codegenie.trace.evidence_records import FileHash
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.lost_markers import LostMarkers
from pytest_codegenie.trace.model import (
    NOT_COUNTED,
    BlindSpot,
    Run,
    Trace,
    TracedCase,
    TracedRequirement,
    TracedTest,
    summarise,
)
from pytest_codegenie.trace.verdicts import MAX_REASONS, Grounds, at_most, decide
from pytest_codegenie.trace.versions import mixed_evidence

_MAX_PARTIAL_REASONS = 50
_REQUIREMENT_FIELDS = [field.name for field in fields(Requirement)]
_CASE_FIELDS = [field.name for field in fields(Case)]


def judge(facts: Facts) -> Trace:
    """Return the trace that follows from the facts, with its verdicts, totals and findings."""
    evidence_fields: dict[str, Any] = {}
    for evidence in facts.evidence:
        evidence_fields |= evidence.trace_fields(facts.tests)
    run = _judge_run(facts, evidence_fields.get("files", ()))
    index = _Index(facts, run)
    requirements = _judge_requirements(facts, index)

    trace = Trace(
        run=run,
        summary=summarise(requirements),
        specs=list(facts.specs),
        requirements=requirements,
        cases=list(index.cases.values()),
        tests=list(facts.tests),
        findings=[],
        **evidence_fields,
    )

    findings = [*facts.findings, *_missing_tests(facts), *_unbound_cases(trace), *_withdrawn_links(trace)]
    findings += index.lost_markers.findings()
    for evidence in facts.evidence:
        findings += evidence.findings(trace)
    reported, ignored = apply_severity(findings, run.severity)
    return replace(trace, findings=reported, ignored_findings=ignored)


def partial_reasons(run: Run, tests: Sequence[TracedTest]) -> list[str]:
    """Return why a run does not speak for the whole suite. There is no reason if it does."""
    reasons = [f"the run {label} is missing or did not finish" for label in run.lost_runs]
    if run.selection:
        reasons.append(f"narrowed by {' '.join(run.selection)}")
    if run.uncompared_files:
        reasons.append(
            f"git cannot compare {first_few(run.uncompared_files)}, so all there counts as changed"
        )
    if run.unexamined_files:
        files = first_few(run.unexamined_files)
        reasons.append(f"production code or other files changed, and were not looked at: {files}")
    reasons += run.interruptions

    unseen = [f"cannot tell what {spot.source} links: {spot.reason}" for spot in run.blind_spots]
    causes = Counter((test.message, _noun_for(test)) for test in tests if test.outcome == "not-run")
    for (cause, noun), count in sorted(causes.items()):
        unseen.append(f"{plural(count, noun)} did not run: {cause}")
    return reasons + at_most(_MAX_PARTIAL_REASONS, unseen)


def _noun_for(test: TracedTest) -> str:
    if "::" in test.nodeid:
        return "test"
    return "unmarked file"


def _judge_run(facts: Facts, files: Sequence[FileHash]) -> Run:
    spots = sorted(facts.run.blind_spots, key=lambda spot: (spot.source, spot.reason))
    run = replace(facts.run, blind_spots=spots)
    reasons = mixed_evidence(run, files, facts.tests) + partial_reasons(run, facts.tests)
    return replace(run, complete=not reasons, partial_reasons=reasons)


class _Index:
    """The tests, cases and blind spots of each requirement."""

    def __init__(self, facts: Facts, run: Run) -> None:
        self._tests = facts.tests
        #: From a requirement's or case's key to the positions of the tests that link it.
        self._positions: dict[str, list[int]] = defaultdict(list)
        self._case_positions: dict[str, list[int]] = defaultdict(list)
        for position, test in enumerate(facts.tests):
            for key in test.requirements:
                self._positions[key].append(position)
            for key in test.cases:
                self._case_positions[key].append(position)

        self.cases = {case.key: self._traced_case(case) for case in facts.cases}

        self.lost_markers = LostMarkers(run.lost_markers, facts)
        self._spots: dict[str, list[BlindSpot]] = defaultdict(list)
        for spot in run.blind_spots:
            for key in spot.could_link or ():
                self._spots[key].append(spot)
        self._spots_anywhere = [spot for spot in run.blind_spots if spot.could_link is None][:MAX_REASONS]

    def _traced_case(self, case: Case) -> TracedCase:
        nodeids = [self._tests[position].nodeid for position in self._case_positions[case.key]]
        return TracedCase(**{name: getattr(case, name) for name in _CASE_FIELDS}, tests=nodeids)

    def tests_of(self, requirement: Requirement) -> list[TracedTest]:
        """Return the tests that link the requirement or its cases."""
        positions = set(self._positions[requirement.key])
        for key in requirement.cases:
            positions.update(self._case_positions[key])
        return [self._tests[position] for position in sorted(positions)]

    def blind_spots_of(self, requirement: Requirement) -> list[BlindSpot]:
        """Return the places that might link the requirement."""
        return self._spots[requirement.key] + self._spots_anywhere


def _judge_requirements(facts: Facts, index: _Index) -> list[TracedRequirement]:
    children: dict[str, list[Requirement]] = defaultdict(list)
    for requirement in facts.requirements:
        for parent in requirement.parents:
            children[parent].append(requirement)

    was_measured = checks_were_measured(facts.tests)
    judged: dict[str, TracedRequirement] = {}
    for requirement in _children_first(facts.requirements, children):
        grounds = Grounds(
            tests=index.tests_of(requirement),
            cases=[index.cases[key] for key in requirement.cases],
            blind_spots=index.blind_spots_of(requirement),
            evidence=facts.evidence,
            allow_skips=facts.run.allow_skips,
            lost_markers=index.lost_markers.places_of(requirement.key),
        )
        for child in children.get(requirement.key, ()):
            if child.key not in judged:
                grounds.circular.append(child.key)
            elif judged[child.key].verdict not in NOT_COUNTED:
                grounds.children.append(judged[child.key])
        traced = _traced_requirement(requirement, grounds.tests, facts)
        if traced.attestations:
            grounds.attested = standing_of(traced, grounds.cases)
        traced.verdict, traced.reasons = decide(traced, grounds)
        if traced.verdict == "verified" and traced.attestations:
            traced.verified_by = means_of(traced, grounds.attested)
        if was_measured and (grounds.tests or not traced.verified_by):
            traced.checked = is_checked(grounds.tests, grounds.children)
        judged[requirement.key] = traced
    return [judged[requirement.key] for requirement in facts.requirements]


def _traced_requirement(requirement: Requirement, tests: list[TracedTest], facts: Facts) -> TracedRequirement:
    """Return a new record of the requirement with all its evidence, and as yet no verdict."""
    values = {name: getattr(requirement, name) for name in _REQUIREMENT_FIELDS}
    for evidence in facts.evidence:
        values |= evidence.requirement_fields(requirement.key)
    missing: list[str] = []
    for key in (requirement.key, *requirement.cases):
        missing += facts.missing_tests.get(key, ())
    return TracedRequirement(**values, tests=[test.nodeid for test in tests], missing_tests=missing)


def _children_first(
    requirements: Sequence[Requirement], children: dict[str, list[Requirement]]
) -> Iterator[Requirement]:
    """Yield each requirement after its children, except for a child that is also its ancestor."""
    entered: set[str] = set()
    # A stack and not recursion, since a hierarchy may be of any depth.
    stack = [(requirement, False) for requirement in reversed(requirements)]
    while stack:
        requirement, children_are_done = stack.pop()
        if children_are_done:
            yield requirement
        elif requirement.key not in entered:
            entered.add(requirement.key)
            stack.append((requirement, True))
            for child in children.get(requirement.key, ()):
                stack.append((child, False))


def _missing_tests(facts: Facts) -> Iterator[Finding]:
    items: list[Requirement | Case] = [*facts.requirements, *facts.cases]
    for item in items:
        for name in facts.missing_tests.get(item.key, ()):
            message = f"{item.key} names the test {name}, which the suite lacks. Correct the name."
            yield Code.MISSING_TEST.finding(message, item.source, item.key, name)


def _unbound_cases(trace: Trace) -> Iterator[Finding]:
    cases = {case.key: case for case in trace.cases}
    wanted: set[str] = set()
    for requirement in trace.requirements:
        if requirement.verdict not in NOT_COUNTED:
            wanted.update(key for key in requirement.cases if not may_be_attested(cases[key], requirement))
    for case in trace.cases:
        if case.tests or case.key not in wanted or not case.defined or case.kind == "sample":
            continue
        fix = f'Add req("{case.key}") to the test that carries it out.'
        message = f"No test is marked with {case.key}. {fix}"
        if case.kind == "scenario":
            message = (
                f"No test runs the scenario {case.key}. Bind it with pytest-bdd, under a name of its own."
            )
        yield Code.UNBOUND_CASE.finding(message, case.source, case.key)


def _withdrawn_links(trace: Trace) -> Iterator[Finding]:
    for requirement in trace.requirements:
        if requirement.verdict == "withdrawn":
            for nodeid in requirement.tests:
                message = f"{requirement.key} is withdrawn, but {nodeid} still links it. Remove the link."
                yield Code.WITHDRAWN_LINKED.finding(message, requirement.source, requirement.key)
