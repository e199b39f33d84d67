"""Bring stored proof, waivers and tests without assertions to bear on a trace."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from pytest_codegenie._util.words import first_few
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.wording import Identity, identity_of, pair_up
from pytest_codegenie.trace.linking import Linking, without_parameters
from pytest_codegenie.trace.model import Trace, TracedRequirement
from pytest_codegenie.trace.records import Mutation, RedResult, Waiver
from pytest_codegenie.trace.results import SuiteTest


@dataclass(frozen=True)
class Mutated:
    identity: Identity
    #: Node IDs, without parameters.
    tests: frozenset[str]
    mutation: Mutation


@dataclass(frozen=True)
class Proof:
    mutated: list[Mutated] = field(default_factory=list)
    red: list[RedResult] = field(default_factory=list)

    def mark(self, requirements: Sequence[TracedRequirement], linking: Linking) -> None:
        if not self.mutated:
            return
        functions: dict[str, set[str]] = defaultdict(set)
        for nodeid, links in linking.by_test.items():
            for key in (*links.requirements, *links.cases):
                functions[key].add(without_parameters(nodeid))
        linked = [frozenset(n for key in (r.key, *r.cases) for n in functions[key]) for r in requirements]
        for now, then in pair_results(self.mutated, requirements, linked).items():
            requirement, entry = requirements[now], self.mutated[then]
            others = "" if linked[now] == entry.tests else "other tests link it now"
            requirement.mutation = replace(entry.mutation, outdated=entry.mutation.outdated or others)


def pair_results(
    results: Sequence[Mutated], requirements: Sequence[TracedRequirement], tests: Sequence[frozenset[str]]
) -> dict[int, int]:
    """From each requirement's position to its result's. A hollow one is known by its tests under a new ID."""
    pairs = pair_up([result.identity for result in results], [*map(identity_of, requirements)])
    taken = set(pairs.values())
    orphans = {r.tests: i for i, r in enumerate(results) if r.mutation.hollow and r.tests and i not in taken}
    for now, linked in enumerate(tests):
        if now not in pairs and linked in orphans:
            pairs[now] = orphans.pop(linked)
    return pairs


def mark_waivers(
    requirements: Sequence[TracedRequirement],
    tests: Iterable[SuiteTest],
    linking: Linking,
    configured: Sequence[tuple[str, Waiver]],
) -> Iterator[Finding]:
    """Give each requirement its waivers, and report the tests that check nothing and have none."""
    owners: dict[str, list[TracedRequirement]] = defaultdict(list)
    for requirement in requirements:
        for key in (requirement.key, *requirement.cases):
            owners[key].append(requirement)
    waivers: dict[str, set[Waiver]] = defaultdict(set)
    by_setting: dict[str, Waiver] = {}
    for glob, waiver in configured:
        matched = [requirement.key for requirement in requirements if requirement.matches(glob)]
        by_setting |= dict.fromkeys(matched, waiver)
        if not matched:
            message = f"waivers names {glob}, which matches no requirement. Correct or remove it."
            yield Code.UNUSED_SETTING.finding(message, waiver.source, glob)
    for test in tests:
        links = linking.by_test[test.nodeid]
        for key, reason in links.waived:
            for requirement in owners[key]:
                waivers[requirement.key].add(Waiver(reason, test.source, test.checks_nothing))
        if test.checks_nothing and not links.waived:
            keys = [
                requirement.key for key in (*links.requirements, *links.cases) for requirement in owners[key]
            ]
            for key in by_setting.keys() & keys:
                by_setting[key] = replace(by_setting[key], excuses_a_test=True)
            if unexcused := [key for key in keys if key not in by_setting]:
                yield _no_assertion(without_parameters(test.nodeid), test.source, unexcused)
    for key in waivers.keys() | by_setting.keys():
        owners[key][0].waivers = sorted(waivers[key] | ({by_setting[key]} if key in by_setting else set()))


def _no_assertion(name: str, source: Source, keys: list[str]) -> Finding:
    message = f'{name} can check nothing. Assert on the result, or say why not with req(..., waive="reason").'
    return Code.NO_ASSERTION.finding(message, source, *keys)


def unused_waivers(requirements: Iterable[TracedRequirement]) -> Iterator[Finding]:
    """One marker or glob may waive several requirements, and is needed while any of them needs it."""
    groups: dict[tuple[str, str], list[tuple[TracedRequirement, Waiver]]] = defaultdict(list)
    for requirement in requirements:
        for waiver in requirement.waivers:
            groups[waiver.source.path, waiver.reason].append((requirement, waiver))
    for (_, reason), group in groups.items():
        if all(_is_sensitive(requirement) and not waiver.excuses_a_test for requirement, waiver in group):
            keys = list(dict.fromkeys(requirement.key for requirement, _ in group))
            message = f"The tests of {first_few(keys)} notice broken code. Remove the waiver {reason!r}."
            yield Code.UNUSED_WAIVER.finding(message, min(waiver.source for _, waiver in group), *keys)


def _is_sensitive(requirement: TracedRequirement) -> bool:
    mutation = requirement.mutation
    return mutation is not None and mutation.result == "sensitive" and not mutation.outdated


def proof_findings(trace: Trace) -> Iterator[Finding]:
    if not trace.is_narrowed:
        yield from unused_waivers(trace.requirements)
    failing = {result.nodeid: result for result in trace.red if not (result.holds or result.outdated)}
    for test in trace.tests if failing else ():
        if result := failing.get(test.nodeid):
            message = f"{test.nodeid} is {result.result} against {result.base[:7]}: {result.reason}"
            yield Code.NOT_RED.finding(f"{message.rstrip('.')}.", test.source)
