"""Recover from a stored trace the facts that it was judged from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import Case, Requirement
from pytest_codegenie.trace.facts import Evidence, Facts
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.model import Trace


def facts_of_trace(trace: Trace, evidence: Sequence[Evidence]) -> Facts:
    """Return the facts of a trace. `evidence` is what each kind finds in it."""
    facts = Facts(
        run=trace.run,
        specs=trace.specs,
        requirements=trace.requirements,
        cases=trace.cases,
        tests=trace.tests,
        missing_tests=_missing_tests_in(trace),
        evidence=evidence,
    )
    if not trace.all_findings:
        return facts
    # A trace does not say which of its findings were observed: they are those that judging does not give.
    derived = {_without_words(finding) for finding in judge(facts).all_findings}
    return replace(facts, findings=[f for f in trace.all_findings if _without_words(f) not in derived])


def _without_words(finding: Finding) -> Finding:
    """Return the finding without its message, which another release may word differently."""
    return replace(finding, message="")


def _missing_tests_in(trace: Trace) -> dict[str, list[str]]:
    lacking: set[tuple[str, ...]] = set()
    for requirement in trace.requirements:
        for name in requirement.missing_tests:
            lacking.update((key, name) for key in (requirement.key, *requirement.cases))
    # Only its finding tells of a case that no requirement lists.
    lacking.update(finding.subjects for finding in trace.all_findings if finding.code == Code.MISSING_TEST)

    missing = {}
    items: list[Requirement | Case] = [*trace.requirements, *trace.cases]
    for item in items:
        names = [name for name in item.named_tests if (item.key, name) in lacking]
        if names:
            missing[item.key] = names
    return missing
