"""Waivers as evidence, with the tests that check nothing and have none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.trace.evidence_records import Waiver
from pytest_codegenie.trace.facts import Evidence
from pytest_codegenie.trace.linking import Links
from pytest_codegenie.trace.model import Trace, TracedRequirement
from pytest_codegenie.trace.results import SuiteTest


class WaiverEvidence(Evidence):
    """The waivers of each requirement, by key."""

    def __init__(self, waivers: dict[str, set[Waiver]]) -> None:
        self._waivers = waivers

    def merged_with(self, other: Self) -> Self:
        """Return the waivers that either shard saw."""
        merged = dict(self._waivers)
        for key, waivers in other._waivers.items():
            merged[key] = merged.get(key, set()) | waivers
        return type(self)(merged)

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Fill in `waivers`."""
        if key not in self._waivers:
            return {}
        # A shard that only read a test's source cannot know that its waiver excuses it. That one sorts first.
        by_marker = {(waiver.reason, waiver.source): waiver for waiver in sorted(self._waivers[key])}
        return {"waivers": list(by_marker.values())}

    def findings(self, trace: Trace) -> Iterable[Finding]:
        """Return the unused waivers. In a narrowed trace, a requirement that is left out may need one."""
        if trace.is_narrowed:
            return ()
        return unused_waivers(trace.requirements)


class WaiverKind(EvidenceKind):
    """Finds waivers in markers and in the `waivers` setting."""

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the waivers, the unused settings, and the tests that check nothing and have no waiver."""
        gathering = _Gathering(run.facts.requirements)
        gathering.add_settings(self.project)
        for test in run.results.tests:
            links = run.linking.by_test[test.nodeid]
            if links.waived:
                gathering.add_markers(test, links)
            elif test.checks_nothing:
                gathering.add_test_without_check(test, links)
        return WaiverEvidence(gathering.waivers()), gathering.findings

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the waivers that the requirements show."""
        return WaiverEvidence({r.key: set(r.waivers) for r in trace.requirements if r.waivers})


class _Gathering:
    def __init__(self, requirements: Sequence[Requirement]) -> None:
        self.findings: list[Finding] = []
        self._requirements = requirements
        self._by_marker: dict[str, set[Waiver]] = defaultdict(set)
        self._by_setting: dict[str, Waiver] = {}
        self._listing_case: dict[str, list[str]] = defaultdict(list)
        for requirement in requirements:
            for case in requirement.cases:
                self._listing_case[case].append(requirement.key)

    def add_settings(self, project: Project) -> None:
        for glob, reason in project.config.waivers.items():
            waiver = Waiver(reason, project.source_of("waivers"))
            matched = [requirement.key for requirement in self._requirements if requirement.matches(glob)]
            self._by_setting |= dict.fromkeys(matched, waiver)
            if not matched:
                message = f"waivers names {glob}, which matches no requirement. Correct or remove it."
                self.findings.append(Code.UNUSED_SETTING.finding(message, waiver.source, glob))

    def add_markers(self, test: SuiteTest, links: Links) -> None:
        for waived, reason in links.waived:
            keys = [waived]
            if waived in links.cases:
                keys = self._listing_case[waived]
            for key in keys:
                self._by_marker[key].add(Waiver(reason, test.source, test.checks_nothing))

    def add_test_without_check(self, test: SuiteTest, links: Links) -> None:
        keys = list(links.requirements)
        for case in links.cases:
            keys += self._listing_case[case]
        unexcused = []
        for key in keys:
            if key in self._by_setting:
                self._by_setting[key] = replace(self._by_setting[key], excuses_a_test=True)
            else:
                unexcused.append(key)
        if unexcused:
            fix = 'Assert on the result, or say why not with req(..., waive="reason").'
            message = f"{without_parameters(test.nodeid)} can check nothing. {fix}"
            self.findings.append(Code.NO_ASSERTION.finding(message, test.source, *unexcused))

    def waivers(self) -> dict[str, set[Waiver]]:
        waivers = dict(self._by_marker)
        for key, waiver in self._by_setting.items():
            waivers[key] = waivers.get(key, set()) | {waiver}
        return waivers


def unused_waivers(requirements: Iterable[TracedRequirement]) -> Iterator[Finding]:
    """Yield a finding for each marker or setting whose waiver none of its requirements needs."""
    groups: dict[tuple[str, str], list[tuple[TracedRequirement, Waiver]]] = defaultdict(list)
    for requirement in requirements:
        for waiver in requirement.waivers:
            groups[waiver.source.path, waiver.reason].append((requirement, waiver))
    for (_, reason), group in groups.items():
        if any(_is_needed(waiver, requirement) for requirement, waiver in group):
            continue
        keys = list(dict.fromkeys(requirement.key for requirement, _ in group))
        source = min(waiver.source for _, waiver in group)
        message = f"The tests of {first_few(keys)} notice broken code. Remove the waiver {reason!r}."
        yield Code.UNUSED_WAIVER.finding(message, source, *keys)


def _is_needed(waiver: Waiver, requirement: TracedRequirement) -> bool:
    mutation = requirement.mutation
    is_sensitive = mutation is not None and mutation.result == "sensitive" and not mutation.outdated
    return waiver.excuses_a_test or not is_sensitive
