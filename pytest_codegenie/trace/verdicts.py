"""From the evidence to a verdict for each requirement. The first rule that applies wins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_codegenie._util.words import first_few
from pytest_codegenie.specs.wording import word_diff, words_of
from pytest_codegenie.trace.model import (
    NOT_COUNTED,
    BlindSpot,
    Run,
    TracedCase,
    TracedRequirement,
    TracedTest,
    Verdict,
)

_MAX_REASONS = 10
_SAYS = {
    "failed": "failed",
    "skipped": "was skipped",
    "partly-skipped": "skipped a subtest",
    "xfailed": "xfailed",
    "xpassed": "passed, but is marked xfail",
    "flaky": "passed only on a rerun",
    "not-run": "did not run",
}


@dataclass
class _Evidence:
    tests: list[TracedTest]
    cases: list[TracedCase]
    #: The counted ones, already judged.
    children: list[TracedRequirement]
    blind_spots: list[BlindSpot]
    #: Children that wait on this requirement's own verdict.
    circular: list[str] = field(default_factory=list)

    def reasons(self, *outcomes: str) -> list[str]:
        return [
            f"{test.nodeid} {_SAYS[test.outcome]}{': ' if test.message else ''}{_first_line(test.message)}"
            for test in self.tests
            if test.outcome in outcomes
        ]


def judge(
    requirements: list[TracedRequirement], cases: list[TracedCase], tests: list[TracedTest], run: Run
) -> None:
    """Fill in each requirement's tests, verdict and reasons, and each case's tests."""
    direct: dict[str, list[TracedTest]] = defaultdict(list)
    by_case: dict[str, list[TracedTest]] = defaultdict(list)
    for test in tests:
        for key in test.requirements:
            direct[key].append(test)
        for key in test.cases:
            by_case[key].append(test)
    case_by_key = {case.key: case for case in cases}
    for case in cases:
        case.tests = [test.nodeid for test in by_case[case.key]]
    position = {test.nodeid: index for index, test in enumerate(tests)}
    anywhere = [spot for spot in run.blind_spots if spot.could_link is None]
    blind_spots: dict[str, list[BlindSpot]] = defaultdict(list)
    for spot in run.blind_spots:
        for key in spot.could_link or ():
            blind_spots[key].append(spot)
    for requirement, children, circular in _children_first(requirements):
        linked = direct[requirement.key]
        if requirement.cases:
            unique = {t.nodeid: t for t in (*linked, *(t for key in requirement.cases for t in by_case[key]))}
            linked = sorted(unique.values(), key=lambda test: position[test.nodeid])
        evidence = _Evidence(
            linked,
            [case_by_key[key] for key in requirement.cases],
            [child for child in children if child.verdict not in NOT_COUNTED],
            [*blind_spots[requirement.key], *anywhere[:_MAX_REASONS]],
            circular,
        )
        requirement.tests = [test.nodeid for test in linked]
        requirement.verdict, reasons = _decide(requirement, evidence, run.allow_skips)
        if len(reasons) > _MAX_REASONS:
            reasons[_MAX_REASONS:] = [f"and {len(reasons) - _MAX_REASONS} more"]
        requirement.reasons = reasons


def _decide(
    requirement: TracedRequirement, evidence: _Evidence, allow_skips: bool
) -> tuple[Verdict, list[str]]:
    tests, children = evidence.tests, evidence.children
    if requirement.status == "withdrawn" or (requirement.status == "deferred" and not tests):
        why = f": {requirement.status_reason}" if requirement.status_reason else ""
        return requirement.status, [f"{requirement.status}{why} ({requirement.source})"]

    failures = evidence.reasons("failed") + [
        f"its child {c.key} failed" for c in children if c.verdict == "failed"
    ]
    if failures:
        return "failed", failures

    unknown = [f"{spot.source} might link it: {spot.reason}" for spot in evidence.blind_spots]
    if not tests and not unknown and all(child.verdict == "untested" for child in children):
        others = " or its cases" if evidence.cases else " or its children" if children else ""
        return "untested", [f"no test links it{others} ({requirement.source})", *_missing(requirement)]

    skips = evidence.reasons("skipped", "xfailed")
    if tests and len(skips) == len(tests) and not unknown:
        return "skipped", skips

    has_pass = any(test.outcome in ("passed", "flaky", "partly-skipped") for test in tests)
    tolerated = ("skipped", "partly-skipped") if allow_skips and has_pass else ()
    shortfalls = {"not-run", "skipped", "partly-skipped", "xfailed", "xpassed"}.difference(tolerated)
    gaps = [
        *evidence.reasons(*shortfalls),
        *unknown,
        *(f"its child {child.key} is {child.verdict}" for child in children if child.verdict != "verified"),
        *(f"its child {key} is also its ancestor" for key in evidence.circular),
        *_unfinished_plan(requirement, evidence),
    ]
    if gaps:
        return "incomplete", gaps

    if reruns := evidence.reasons("flaky"):
        return "flaky", reruns
    if requirement.lock == "missing":
        return "suspect", [f"it is not in codegenie.lock ({requirement.source})"]
    if requirement.lock == "changed":
        change = word_diff(requirement.locked_text or "", words_of(requirement))
        return "suspect", [f"its text changed since it was locked: {change} ({requirement.source})"]
    if (mutation := requirement.mutation) and mutation.hollow and not requirement.waivers:
        is_earlier = mutation.result != "hollow"
        reason = (
            f"it was hollow, and the last run could not clear it ({requirement.source})"
            if is_earlier
            else mutation.reason
        )
        return "hollow", [reason + ("; run `codegenie mutate` again" if mutation.outdated else "")]
    return "verified", evidence.reasons(*tolerated)


def _unfinished_plan(requirement: TracedRequirement, evidence: _Evidence) -> list[str]:
    """Once a test answers to the spec's plan, the whole plan counts."""
    named = {*requirement.named_tests, *(name for case in evidence.cases for name in case.named_tests)}
    if not any(case.tests for case in evidence.cases) and named <= set(requirement.missing_tests):
        return []
    unbound = [
        f"its case {case.key} has no test ({case.source})" for case in evidence.cases if not case.tests
    ]
    return unbound + _missing(requirement)


def _missing(requirement: TracedRequirement) -> list[str]:
    missing = first_few(requirement.missing_tests)
    return [f"the spec names {missing}, which the suite lacks"] if missing else []


def _children_first(
    requirements: list[TracedRequirement],
) -> Iterator[tuple[TracedRequirement, list[TracedRequirement], list[str]]]:
    """Each requirement after its children, with them, and with the keys of those that form a cycle."""
    children: dict[str, list[TracedRequirement]] = defaultdict(list)
    for requirement in requirements:
        for parent in requirement.parents:
            children[parent].append(requirement)
    entered: set[str] = set()
    done: set[str] = set()
    stack = [(requirement, False) for requirement in reversed(requirements)]
    while stack:
        requirement, children_judged = stack.pop()
        own = children.get(requirement.key, [])
        if children_judged:
            yield requirement, [c for c in own if c.key in done], [c.key for c in own if c.key not in done]
            done.add(requirement.key)
        elif requirement.key not in entered:
            entered.add(requirement.key)
            stack.append((requirement, True))
            stack += [(child, False) for child in own]


def _first_line(message: str) -> str:
    line = message.partition("\n")[0]
    return line if len(line) <= 200 else line[:199] + "…"
