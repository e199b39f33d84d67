"""Join the facts of shards and platforms into the facts of one run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Finding
from pytest_codegenie.specs.model import Case, Requirement, SpecInfo
from pytest_codegenie.trace.facts import Evidence, Facts
from pytest_codegenie.trace.lost_markers import merge_lost_markers
from pytest_codegenie.trace.merge_tests import TestMerger, union_in_order
from pytest_codegenie.trace.model import BlindSpot, Run, TracedTest

AnyItem = TypeVar("AnyItem", Requirement, Case)
_Value = TypeVar("_Value", str, tuple[str, str])

_SHOWN_OF_A_VALUE = 40


def merge_facts(shards: Iterable[tuple[str, Facts]], expected: Iterable[str] = ()) -> Facts:
    """Return the facts of all the shards together. Neither their order nor their repeats matter.

    Each shard comes with a name for messages. `expected` are the labels of runs that must be among them.
    Every shard lists the whole suite, so they are taken one at a time and only what is new is kept.
    """
    merger = _Merger()
    for name, facts in shards:
        merger.add(name, facts)
    return merger.merged(expected)


class _Merger:
    def __init__(self) -> None:
        self._runs: dict[str, Run] = {}
        self._specs: Sequence[SpecInfo] = ()
        self._requirements: dict[str, Requirement] = {}
        self._cases: dict[str, Case] = {}
        self._missing_tests: dict[str, list[str]] = {}
        self._findings: set[Finding] = set()
        self._evidence: dict[type[Evidence], Evidence] = {}
        self._tests = TestMerger()

    def add(self, name: str, facts: Facts) -> None:
        self._runs[name] = facts.run
        self._specs = self._specs or facts.specs
        self._add_items(self._requirements, facts.requirements, facts)
        self._add_items(self._cases, facts.cases, facts)
        self._findings.update(facts.findings)
        self._tests.add(facts)
        for evidence in facts.evidence:
            kind = type(evidence)
            if kind in self._evidence:
                self._evidence[kind] = self._evidence[kind].merged_with(evidence)
            else:
                self._evidence[kind] = evidence

    def _add_items(self, known: dict[str, AnyItem], items: Sequence[AnyItem], facts: Facts) -> None:
        """Note the items. A test that a spec names is missing only if every shard with that item lacks it."""
        for item in items:
            lacking = facts.missing_tests.get(item.key, [])
            if item.key not in known:
                known[item.key] = item
                self._missing_tests[item.key] = lacking
                continue
            if isinstance(item, Requirement):
                self._compare_attributes(item)
            if self._missing_tests[item.key]:
                self._missing_tests[item.key] = [n for n in self._missing_tests[item.key] if n in lacking]

    def _compare_attributes(self, requirement: Requirement) -> None:
        """Refuse different attributes. A trace of the first release has none, and gives way."""
        known = self._requirements[requirement.key]
        if not known.attributes and (known.level, known.methods) == ("must", ["test"]):
            self._requirements[requirement.key] = requirement
        elif requirement.attributes and requirement.attributes != known.attributes:
            key, value = _first_difference(known.attributes, requirement.attributes)
            message = f"The runs were made from different specs: {requirement.key} has {key} and {value}."
            raise CodegenieError("TRACES_DIFFER", message, "Merge only the runs of one checkout.")

    def merged(self, expected: Iterable[str]) -> Facts:
        _check_compatible(self._runs)
        tests = self._tests.merged()
        return Facts(
            run=_merge_runs(list(self._runs.values()), len(self._requirements), tests, expected),
            specs=self._specs,
            requirements=sorted(self._requirements.values(), key=_catalog_order),
            cases=sorted(self._cases.values(), key=_catalog_order),
            tests=tests,
            missing_tests=self._missing_tests,
            findings=list(self._findings),
            evidence=list(self._evidence.values()),
        )


def _catalog_order(item: Requirement | Case) -> tuple[str, str]:
    return natural_key(item.source.path), natural_key(item.id)


def _check_compatible(runs: dict[str, Run]) -> None:
    """Refuse runs of different commits, specs or settings."""
    first_name, *other_names = sorted(runs)
    first = runs[first_name]
    for name in other_names:
        other = runs[name]
        comparisons = [
            ("are of different commits", first.commit, other.commit),
            ("were made from different specs", first.catalog, other.catalog),
            ("differ in allow_skips", first.allow_skips, other.allow_skips),
            ("differ in exclude_tests", sorted(first.exclude_tests), sorted(other.exclude_tests)),
            ("differ in severity", *_first_difference(first.severity, other.severity)),
        ]
        for difference, ours, theirs in comparisons:
            if ours != theirs:
                values = f"{str(ours)[:_SHOWN_OF_A_VALUE]} and {str(theirs)[:_SHOWN_OF_A_VALUE]}"
                message = f"{first_name} and {name} {difference} ({values})."
                raise CodegenieError("TRACES_DIFFER", message, "Merge only the runs of one checkout.")


def _first_difference(ours: Mapping[str, str], theirs: Mapping[str, str]) -> tuple[str, str]:
    """Return how each table sets the first key on which they differ, or two empty strings."""
    for key in sorted(ours.keys() | theirs.keys()):
        if ours.get(key) != theirs.get(key):
            return f"{key}: {ours.get(key, 'unset')}", theirs.get(key, "unset")
    return "", ""


def _merge_runs(
    runs: list[Run], requirement_count: int, tests: list[TracedTest], expected: Iterable[str]
) -> Run:
    parts = {repr(part): part for run in runs for part in run.all_parts}
    merged = replace(
        runs[0],
        project=max(run.project for run in runs),
        started=min((run.started for run in runs if run.started), default=""),
        environment=dict(_shared([list(run.environment.items()) for run in runs if run.environment])),
        parts=[parts[key] for key in sorted(parts)],
        rerun_with=_shared([run.rerun_with for run in runs]),
        dirty=any(run.dirty for run in runs),
        repository=min((run.repository for run in runs if run.repository), default=None),
        folder=max(run.folder for run in runs),
        only_collected=all(run.only_collected for run in runs),
        labels=union_in_order(run.labels for run in runs),
        selection=union_in_order(run.selection for run in runs),
        changed_since=min((run.changed_since for run in runs if run.changed_since), default=None),
        uncompared_files=union_in_order(run.uncompared_files for run in runs),
        unexamined_files=union_in_order(run.unexamined_files for run in runs),
        # The shards have one catalog, so all that list it agree.
        catalog_ids=max((run.catalog_ids for run in runs), key=len),
        interruptions=union_in_order(run.interruptions for run in runs),
        whole_files=union_in_order(run.whole_files for run in runs),
        lost_runs=_lost_runs(runs, expected),
        stale_traces=union_in_order(run.stale_traces for run in runs),
        spec_paths=union_in_order(run.spec_paths for run in runs),
        lost_markers=merge_lost_markers((run.lost_markers, run.followed_files) for run in runs),
        followed_files=union_in_order(run.followed_files for run in runs),
        blind_spots=_remaining_blind_spots(runs, tests),
    )
    if requirement_count == merged.catalog_size:
        # Together, the selections are the whole catalog.
        return replace(
            merged, selection=[], changed_since=None, uncompared_files=[], unexamined_files=[], catalog_ids={}
        )
    return merged


def _shared(lists: list[list[_Value]]) -> list[_Value]:
    """Return the values that every list has."""
    return [value for value in min(lists, default=[]) if all(value in listed for listed in lists)]


def _lost_runs(runs: list[Run], expected: Iterable[str]) -> list[str]:
    """Return the expected labels that no finished run has. A run that only collected did not finish."""
    finished: set[str] = set()
    for run in runs:
        if not (run.interruptions or run.only_collected or run.stale_traces):
            finished.update(run.labels)
    wanted = union_in_order([expected, *(run.lost_runs for run in runs)])
    return [label for label in wanted if label not in finished]


def _remaining_blind_spots(runs: list[Run], tests: list[TracedTest]) -> list[BlindSpot]:
    """Return the blind spots, but for those whose files some run has seen all the markers of."""
    cut_short = ("not-run", "skipped", "failed", "xfailed")
    unfinished = {test.nodeid.partition("::")[0] for test in tests if test.outcome in cut_short}
    seen: set[str] = set()
    spots: dict[str, BlindSpot] = {}
    for run in runs:
        doubted: set[str] = set()
        for spot in run.blind_spots:
            spots[repr(spot)] = spot
            doubted.update(unfinished.intersection(spot.files))
        seen.update(name for name in run.whole_files if name not in doubted)
    return [spot for _, spot in sorted(spots.items()) if not (spot.files and seen.issuperset(spot.files))]
