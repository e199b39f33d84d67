"""The facts that a trace is judged from, and how a pytest run gives them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Config
from pytest_codegenie.findings import Finding
from pytest_codegenie.observer.outcomes import outcome_of
from pytest_codegenie.specs.clauses import with_named_clauses
from pytest_codegenie.specs.model import Case, Catalog, Requirement, SpecInfo
from pytest_codegenie.specs.wording import catalog_fingerprint
from pytest_codegenie.trace.linking import Linking, Links, could_link, lost_markers
from pytest_codegenie.trace.model import BlindSpot, Run, Trace, TracedRequirement, TracedTest, Verdict
from pytest_codegenie.trace.results import Results, SuiteTest


class Ruling(NamedTuple):
    """A verdict, and the reasons for it."""

    verdict: Verdict
    reasons: list[str]


class Evidence(ABC):
    """The facts of one kind beside the test results, such as the lock or mutation results.

    Judging asks every kind the same questions, and no answer depends on the order of the kinds.
    """

    @abstractmethod
    def merged_with(self, other: Self) -> Self:
        """Return the facts of two shards together. Where they disagree, the doubt must win."""

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Return the fields that this kind fills in one `TracedRequirement`."""
        return {}

    def trace_fields(self, tests: Sequence[TracedTest]) -> dict[str, Any]:
        """Return the fields that this kind fills in a `Trace` of these tests."""
        return {}

    def objection(self, requirement: TracedRequirement) -> Ruling | None:
        """Return why a requirement is not verified although its tests passed, or None."""
        return None

    def findings(self, trace: Trace) -> Iterable[Finding]:
        """Return the findings that follow from this evidence, once the verdicts are known."""
        return ()


@dataclass(frozen=True)
class Facts:
    """The catalog, the linked test results and the other evidence. Nothing in it is a judgement."""

    run: Run = field(default_factory=Run)
    specs: Sequence[SpecInfo] = ()
    requirements: Sequence[Requirement] = ()
    cases: Sequence[Case] = ()
    #: In the natural order of their node IDs.
    tests: Sequence[TracedTest] = ()
    #: From a requirement's or case's key to the tests that its spec names and the suite lacks.
    missing_tests: dict[str, list[str]] = field(default_factory=dict)
    #: Only those that were observed. Judging derives the others.
    findings: Sequence[Finding] = ()
    evidence: Sequence[Evidence] = ()


def facts_of_run(catalog: Catalog, results: Results, linking: Linking, config: Config) -> Facts:
    """Return the facts of a pytest run, as yet without other evidence."""
    tests = [_linked_test(test, linking.by_test[test.nodeid]) for test in results.tests]
    tests.sort(key=lambda test: natural_key(test.nodeid))
    # Shards must agree on this, whatever their markers name.
    spec_fingerprint = catalog_fingerprint(catalog)
    catalog = with_named_clauses(catalog, (key for test in tests for key in test.requirements))
    run = Run(
        allow_skips=config.allow_skips,
        exclude_tests=list(config.exclude_tests),
        blind_spots=_blind_spots(catalog, results),
        catalog=spec_fingerprint,
        catalog_size=len(catalog.requirements),
        interruptions=results.interruptions,
        whole_files=sorted(results.whole_files, key=natural_key),
        lost_markers=lost_markers(results.unreached_markers, catalog, config),
        followed_files=sorted(results.followed_files, key=natural_key),
        only_collected=results.only_collected,
        entry_points={name: list(shapes) for name, shapes in config.probes.entry_points.items()},
    )
    findings = [*catalog.findings, *results.findings, *linking.findings]
    return Facts(run, catalog.specs, catalog.requirements, catalog.cases, tests, linking.missing, findings)


def _linked_test(test: SuiteTest, links: Links) -> TracedTest:
    outcome, message = outcome_of(test.attempts)
    if outcome == "not-run":
        message = test.why_not_run
    return TracedTest(
        test.nodeid,
        outcome,
        test.source,
        message,
        test.collected,
        links.requirements,
        links.cases,
        test.claims,
        test.attempts,
    )


def _blind_spots(catalog: Catalog, results: Results) -> list[BlindSpot]:
    """Return the unknown links that could name some requirement of the catalog."""
    spots = []
    for unknown in results.unknown_links:
        keys = could_link(unknown, catalog)
        if keys != []:
            spots.append(BlindSpot(unknown.source, unknown.reason, keys, list(unknown.files)))
    return spots
