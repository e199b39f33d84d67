"""A catalog and a run's results to a trace."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import natural_key, plural
from pytest_codegenie.config import Config
from pytest_codegenie.findings import Code, Finding, in_order
from pytest_codegenie.observer.outcomes import outcome_of
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.wording import catalog_fingerprint
from pytest_codegenie.trace.linking import Linking, could_link, link
from pytest_codegenie.trace.model import (
    NOT_COUNTED,
    BlindSpot,
    Run,
    Trace,
    TracedCase,
    TracedRequirement,
    TracedTest,
    is_by_change,
    summarise,
)
from pytest_codegenie.trace.proving import Proof, mark_waivers, proof_findings
from pytest_codegenie.trace.records import Waiver
from pytest_codegenie.trace.results import Results, SuiteTest
from pytest_codegenie.trace.selection import Selection
from pytest_codegenie.trace.verdicts import judge

if TYPE_CHECKING:
    from pytest_codegenie.evidence.lock.model import Lock

_MAX_PARTIAL_REASONS = 50


def build_trace(
    catalog: Catalog,
    results: Results,
    config: Config,
    selection: Selection | None = None,
    lock: Lock | None = None,
    proof: Proof | None = None,
    waivers: Sequence[tuple[str, Waiver]] = (),
) -> Trace:
    """`waivers` are the configured ones, each with its glob."""
    linking = link(catalog, results.tests, config)
    requirements = [TracedRequirement(**vars(requirement)) for requirement in catalog.requirements]
    cases = [TracedCase(**vars(case)) for case in catalog.cases]
    tests = sorted((_traced(test, linking) for test in results.tests), key=lambda t: natural_key(t.nodeid))
    spots = [BlindSpot(u.source, u.reason, could_link(u, catalog), list(u.files)) for u in results.unknowns]
    general = [
        *catalog.findings,
        *results.findings,
        *mark_waivers(requirements, results.tests, linking, waivers),
    ]
    findings = [*general, *(finding for finding, _ in linking.findings)]
    if proof:
        proof.mark(requirements, linking)
    locked = lock.match(requirements) if lock else {}
    if lock:
        lock.mark_changes(requirements, locked)
    if selection:
        requirements = [r for r in requirements if r.key in selection.requirements]
        cases = [case for case in cases if case.key in selection.cases]
        tests = [test for test in tests if selection.wants(linking.by_test[test.nodeid])]
        spots = [_narrowed(spot, selection) for spot in spots]
        findings = list(_narrowed_findings(general, linking, tests, selection))
    for requirement in requirements if linking.missing else ():
        keys = (requirement.key, *requirement.cases)
        requirement.missing_tests = [name for key in keys for name in linking.missing.get(key, ())]
    run = Run(
        selection=list(selection.options) if selection else [],
        allow_skips=config.allow_skips,
        exclude_tests=list(config.exclude_tests),
        blind_spots=[spot for spot in spots if spot.could_link != []],
        catalog=catalog_fingerprint(catalog),
        catalog_size=len(catalog.requirements),
        interruptions=results.interruptions,
        only_collected=results.only_collected,
        entry_points={name: list(shapes) for name, shapes in config.probes.entry_points.items()},
        # A narrowed trace leaves tests out, so it vouches for no file.
        whole_files=[] if selection else sorted(results.whole_files, key=natural_key),
    )
    trace = Trace(
        run,
        summarise([]),
        catalog.specs,
        requirements,
        cases,
        tests,
        findings,
        probes=sorted(set(results.probes)),
    )
    if proof and proof.red:
        red = {result.nodeid: result for result in proof.red}
        trace.red = [red[test.nodeid] for test in tests if test.nodeid in red]
    conclude(trace)
    if lock:
        trace.findings = in_order([*trace.findings, *lock.weakened(trace, locked)])
    return trace


def conclude(trace: Trace) -> None:
    """Work out all that follows from the evidence: verdicts, totals, and whether the run was whole."""
    run = trace.run
    run.blind_spots.sort(key=lambda spot: (spot.source, spot.reason))
    narrowed = [f"narrowed by {' '.join(run.selection)}"] if run.selection else []
    lost = [f"the run {label} is missing or did not finish" for label in run.lost_runs]
    run.partial_reasons = [
        *lost,
        *narrowed,
        *run.interruptions,
        *_partial_reasons(trace.tests, run.blind_spots),
    ]
    run.complete = not run.partial_reasons
    judge(trace.requirements, trace.cases, trace.tests, run)
    trace.summary = summarise(trace.requirements)
    trace.findings = in_order(
        [*trace.findings, *_coverage_findings(trace.requirements, trace.cases), *proof_findings(trace)]
    )


def _traced(test: SuiteTest, linking: Linking) -> TracedTest:
    outcome, message = outcome_of(test.attempts)
    if outcome == "not-run":
        message = test.why_not_run
    links = linking.by_test[test.nodeid]
    return TracedTest(
        test.nodeid,
        outcome,
        test.source,
        message,
        test.collected,
        sorted(links.requirements, key=natural_key) if len(links.requirements) > 1 else links.requirements,
        sorted(links.cases, key=natural_key) if len(links.cases) > 1 else links.cases,
        test.claims,
        test.attempts,
    )


def _narrowed(spot: BlindSpot, selection: Selection) -> BlindSpot:
    if spot.could_link is None:
        return spot
    return replace(spot, could_link=[key for key in spot.could_link if key in selection.requirements])


def _narrowed_findings(
    others: list[Finding], linking: Linking, tests: list[TracedTest], selection: Selection
) -> Iterator[Finding]:
    nodeids, sources = {test.nodeid for test in tests}, {test.source for test in tests}
    chosen = {*selection.requirements, *selection.cases}
    chosen |= {key.partition(":")[2] for key in chosen}
    for finding, nodeid in [*((finding, None) for finding in others), *linking.findings]:
        is_selected = any(
            subject in chosen or any(fnmatchcase(subject, glob) for glob in selection.globs)
            for subject in finding.subjects
        )
        # What concerns no ID in particular, such as an unreadable spec, may concern a selected one.
        is_general = not finding.subjects and finding.code != Code.BAD_MARKER
        # A change can break a marker that it does not touch, by removing its requirement.
        is_general |= finding.severity == "error" and is_by_change(selection.options)
        if is_selected or is_general or nodeid in nodeids or finding.source in sources:
            yield finding


def _partial_reasons(tests: list[TracedTest], spots: list[BlindSpot]) -> list[str]:
    causes = Counter(test.message for test in tests if test.outcome == "not-run")
    reasons = [f"cannot tell what {spot.source} links: {spot.reason}" for spot in spots]
    reasons += [f"{plural(count, 'test')} did not run: {cause}" for cause, count in sorted(causes.items())]
    if len(reasons) > _MAX_PARTIAL_REASONS:
        reasons[_MAX_PARTIAL_REASONS:] = [f"and {len(reasons) - _MAX_PARTIAL_REASONS} more"]
    return reasons


def _coverage_findings(requirements: list[TracedRequirement], cases: list[TracedCase]) -> Iterator[Finding]:
    wanted = {key for r in requirements if r.verdict not in NOT_COUNTED for key in r.cases}
    for case in cases:
        if case.defined and case.key in wanted and not case.tests:
            message = (
                f'No test is marked with {case.key}. Add req("{case.key}") to the test that carries it out.'
            )
            yield Code.UNBOUND_CASE.finding(message, case.source, case.key)
    for requirement in requirements:
        if requirement.verdict == "withdrawn":
            for nodeid in requirement.tests:
                message = f"{requirement.key} is withdrawn, but {nodeid} still links it. Remove the link."
                yield Code.WITHDRAWN_LINKED.finding(message, requirement.source, requirement.key)
