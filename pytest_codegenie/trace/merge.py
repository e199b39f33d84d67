"""Join the traces of shards and platforms, and judge again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.observer.outcomes import outcome_of
from pytest_codegenie.trace.build import conclude
from pytest_codegenie.trace.linking import without_parameters
from pytest_codegenie.trace.model import BlindSpot, Run, Trace, TracedRequirement, TracedTest, summarise
from pytest_codegenie.trace.records import Mutation

Record = TypeVar("Record", TracedTest, TracedRequirement)

_JUDGED_AGAIN = (Code.UNBOUND_CASE, Code.WITHDRAWN_LINKED, Code.UNUSED_WAIVER, Code.NOT_RED)
_MUST_AGREE: dict[str, Callable[[Run], object]] = {
    "are of different commits": lambda run: run.commit,
    "were made from different specs": lambda run: run.catalog,
    "differ in allow_skips": lambda run: run.allow_skips,
    "differ in exclude_tests": lambda run: sorted(run.exclude_tests),
}


def merge(named: Mapping[str, Trace], expected: Iterable[str] = ()) -> Trace:
    """The names are for messages. The result depends on neither their order nor their repeats."""
    _refuse_strangers(named)
    traces = list(named.values())
    runs = [trace.run for trace in traces]
    requirements, tests = _requirements(traces), _tests(traces)
    cases = {case.key: replace(case) for trace in traces for case in trace.cases}
    is_whole = len(requirements) == runs[0].catalog_size
    run = replace(
        runs[0],
        dirty=any(run.dirty for run in runs),
        repository=min(filter(None, (run.repository for run in runs)), default=None),
        folder=max(run.folder for run in runs),
        only_collected=all(run.only_collected for run in runs),
        labels=_union(run.labels for run in runs),
        selection=[] if is_whole else _union(run.selection for run in runs),
        interruptions=_union(run.interruptions for run in runs),
        whole_files=_union(run.whole_files for run in runs),
        lost_runs=_lost_runs(traces, expected),
        blind_spots=_blind_spots(runs, tests),
    )
    ordered_cases = sorted(
        cases.values(), key=lambda case: (natural_key(case.source.path), natural_key(case.id))
    )
    missing = {r.key: r.missing_tests for r in requirements}
    missing |= {key: r.missing_tests for r in requirements for key in r.cases}
    findings = [f for trace in traces for f in trace.findings if _still_holds(f, missing)]
    merged = Trace(run, summarise([]), traces[0].specs, requirements, ordered_cases, tests, findings)
    # Where the stored evidence differs, the doubt wins.
    red = sorted((r for trace in traces for r in trace.red), key=lambda r: (not r.holds, r.outdated, repr(r)))
    merged.red = sorted(
        {result.nodeid: result for result in red}.values(), key=lambda r: natural_key(r.nodeid)
    )
    merged.probes = sorted({probe for trace in traces for probe in trace.probes})
    conclude(merged)
    return merged


def sharing_records(named: Iterable[tuple[str, Trace]]) -> dict[str, Trace]:
    """For `merge` alone. Every shard lists the whole suite, so equal records are kept once."""
    tests: dict[str, list[TracedTest]] = defaultdict(list)
    requirements: dict[str, list[TracedRequirement]] = defaultdict(list)
    shards = {}
    for name, trace in named:
        trace.tests = [_shared(test, tests[test.nodeid]) for test in trace.tests]
        for requirement in trace.requirements:
            requirement.tests, requirement.reasons = [], []
        trace.requirements = [_shared(r, requirements[r.key]) for r in trace.requirements]
        shards[name] = trace
    return shards


def _shared(record: Record, known: list[Record]) -> Record:
    for other in known:
        if other == record:
            return other
    known.append(record)
    return record


def _refuse_strangers(named: Mapping[str, Trace]) -> None:
    (first_name, first), *others = sorted(named.items(), key=lambda pair: pair[0])
    for name, trace in others:
        for difference, value_of in _MUST_AGREE.items():
            if (one := value_of(first.run)) != (other := value_of(trace.run)):
                message = f"{first_name} and {name} {difference} ({str(one)[:19]} and {str(other)[:19]})."
                raise CodegenieError("TRACES_DIFFER", message, "Merge only the runs of one checkout.")


def _union(lists: Iterable[Iterable[str]]) -> list[str]:
    return sorted({item for items in lists for item in items}, key=natural_key)


def _lost_runs(traces: list[Trace], expected: Iterable[str]) -> list[str]:
    """A job that broke off, or only collected, is as lost as one that left no trace."""
    finished = set()
    for trace in traces:
        if not (trace.run.interruptions or trace.run.only_collected):
            finished.update(trace.run.labels)
    return [
        label for label in _union([expected, *(t.run.lost_runs for t in traces)]) if label not in finished
    ]


def _requirements(traces: list[Trace]) -> list[TracedRequirement]:
    merged: dict[str, TracedRequirement] = {}
    for trace in traces:
        for requirement in trace.requirements:
            if (known := merged.get(requirement.key)) is None:
                merged[requirement.key] = replace(requirement)
                continue
            if known.missing_tests:
                known.missing_tests = [
                    name for name in known.missing_tests if name in requirement.missing_tests
                ]
            # Where the lock files differ, the doubt wins.
            if _lock_rank(requirement) > _lock_rank(known):
                known.lock, known.locked_text = requirement.lock, requirement.locked_text
            known.mutation = max(known.mutation, requirement.mutation, key=_mutation_rank)
            known.waivers = sorted({*known.waivers, *requirement.waivers})
    return sorted(merged.values(), key=lambda r: (natural_key(r.source.path), natural_key(r.id)))


def _lock_rank(requirement: TracedRequirement) -> tuple[int, str]:
    return (None, "current", "missing", "changed").index(requirement.lock), requirement.locked_text or ""


def _mutation_rank(mutation: Mutation | None) -> tuple[bool, bool, bool, str]:
    return (
        (True, mutation.hollow, bool(mutation.outdated), repr(mutation))
        if mutation
        else (False, False, False, "")
    )


def _tests(traces: list[Trace]) -> list[TracedTest]:
    versions: dict[str, list[TracedTest]] = defaultdict(list)
    #: For each test function, the traces that have it, and whether they collected it.
    seen_in: dict[str, dict[int, bool]] = defaultdict(dict)
    whole_in: dict[str, set[int]] = defaultdict(set)
    for position, trace in enumerate(traces):
        for name in trace.run.whole_files:
            whole_in[name].add(position)
        for test in trace.tests:
            versions[test.nodeid].append(test)
            seen = seen_in[without_parameters(test.nodeid)]
            seen[position] = seen.get(position, False) or test.collected
    scopes = [
        {r.key for r in t.requirements} | {c.key for c in t.cases} if t.is_narrowed else None for t in traces
    ]
    tests = []
    for nodeid, repeated in versions.items():
        found = list({id(test): test for test in repeated}.values())
        collected = [test for test in found if test.collected]
        test = _joined(collected or found, found)
        if not collected and not test.attempts:
            # Known only from source. A run that collected the function, or its whole file, knows better.
            seen = seen_in[nodeid]
            knowing = [scopes[position] for position, was_collected in seen.items() if was_collected]
            if None in knowing or not whole_in[nodeid.partition("::")[0]] <= seen.keys():
                continue
            # A narrowed run lists only the parameters that link its own requirements.
            known = {key for scope in knowing for key in scope or ()}
            test.requirements = [key for key in test.requirements if key not in known]
            test.cases = [key for key in test.cases if key not in known]
            if knowing and not (test.requirements or test.cases):
                continue
        tests.append(test)
    return sorted(tests, key=lambda test: natural_key(test.nodeid))


def _joined(describing: list[TracedTest], every: list[TracedTest]) -> TracedTest:
    unique = {
        (a.label or "", a.outcome != "rerun", a.outcome, a.message, a.duration): a
        for t in every
        for a in t.attempts
    }
    attempts = [unique[key] for key in sorted(unique)]
    outcome, message = outcome_of(attempts)
    first = describing[0]
    is_one_story = all(test.claims == first.claims for test in describing)
    return TracedTest(
        first.nodeid,
        outcome,
        min(test.source for test in describing),
        min(test.message for test in describing) if outcome == "not-run" else message,
        first.collected,
        _union(test.requirements for test in describing),
        _union(test.cases for test in describing),
        first.claims if is_one_story else sorted({c for test in describing for c in test.claims}, key=repr),
        attempts,
    )


def _blind_spots(runs: list[Run], tests: list[TracedTest]) -> list[BlindSpot]:
    """A spot is gone once some run has seen all the markers of the files that it is about."""
    unfinished = {test.nodeid.partition("::")[0] for test in tests if test.outcome in ("not-run", "skipped")}
    seen: set[str] = set()
    for run in runs:
        doubted = {name for spot in run.blind_spots for name in spot.files} & unfinished
        seen.update(name for name in run.whole_files if name not in doubted)
    spots = {repr(spot): spot for run in runs for spot in run.blind_spots}
    return [
        spots[key] for key in sorted(spots) if not spots[key].files or not seen.issuperset(spots[key].files)
    ]


def _still_holds(finding: Finding, missing: dict[str, list[str]]) -> bool:
    if finding.code == Code.MISSING_TEST:
        key, name = finding.subjects
        return name in missing.get(key, [name])
    return finding.code not in _JUDGED_AGAIN
