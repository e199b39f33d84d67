"""Cut the facts of a run down to a selection."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_codegenie.findings import Code, Finding, level_of
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import BlindSpot, Run, TracedTest
from pytest_codegenie.trace.selection import Change, Selection, could_name


def narrow(facts: Facts, selection: Selection) -> Facts:
    """Return the facts that concern the selected requirements and cases."""
    tests = [test for test in facts.tests if selection.wants(test)]
    run = replace(
        facts.run,
        selection=selection.options,
        blind_spots=list(_blind_spots(facts.run.blind_spots, selection)),
        # A narrowed trace leaves tests out, so it vouches for no file.
        whole_files=[],
    )
    if selection.change:
        run = _with_change(run, selection.change, facts)
    return replace(
        facts,
        run=run,
        requirements=[r for r in facts.requirements if r.key in selection.requirements],
        cases=[case for case in facts.cases if case.key in selection.cases],
        tests=tests,
        findings=list(_findings(facts, tests, selection)),
    )


def _with_change(run: Run, change: Change, facts: Facts) -> Run:
    catalog_ids: dict[str, list[str]] = {}
    for requirement in facts.requirements:
        catalog_ids.setdefault(requirement.source.path, []).append(requirement.name_in_file)
    return replace(
        run,
        changed_since=change.ref,
        uncompared_files=list(change.uncompared),
        unexamined_files=list(change.unexamined),
        catalog_ids=catalog_ids,
    )


def _blind_spots(spots: Sequence[BlindSpot], selection: Selection) -> Iterator[BlindSpot]:
    for spot in spots:
        if spot.could_link is None:
            yield spot
            continue
        keys = [key for key in spot.could_link if key in selection.requirements]
        if keys:
            yield replace(spot, could_link=keys)


def _findings(facts: Facts, tests: list[TracedTest], selection: Selection) -> Iterator[Finding]:
    test_sources = {test.source for test in tests}
    keys = selection.requirements | selection.cases
    names = keys | {key.partition(":")[2] for key in keys}
    possible_parts = _possible_parts(facts, selection)

    def is_selected(subject: str) -> bool:
        return subject in names or could_name(selection.globs, subject)

    for finding in facts.findings:
        is_about_the_selection = finding.source in test_sources or any(map(is_selected, finding.subjects))
        # What concerns no ID in particular, such as an unreadable spec, may concern a selected one.
        is_general = not finding.subjects and finding.code != Code.BAD_MARKER
        is_unread = finding.code == Code.UNREAD_FILE or finding in possible_parts
        # A change can break a marker that it does not touch, by removing its requirement.
        is_grave = finding.code == Code.UNREAD_ID or level_of(finding, facts.run.severity) == "error"
        may_come_from_the_change = selection.change and is_grave
        # What was not read, or is gone, has no attributes to go by.
        may_fit = selection.conditions and finding.code in (Code.UNREAD_ID, Code.DROPPED_REQUIREMENT)
        if is_about_the_selection or is_general or is_unread or may_come_from_the_change or may_fit:
            yield finding


def _possible_parts(facts: Facts, selection: Selection) -> set[Finding]:
    """Return the `unread-id` findings whose ID may be a child of the selected requirement above it."""
    unread = [finding for finding in facts.findings if finding.code == Code.UNREAD_ID]
    if not unread:
        return set()
    requirements = sorted(facts.requirements, key=lambda requirement: requirement.source)
    sources = [requirement.source for requirement in requirements]
    parts = set()
    for finding in unread:
        position = bisect_right(sources, finding.source) - 1
        if position < 0 or sources[position].path != finding.source.path:
            continue
        above = requirements[position]
        is_next_in_line = any(_shape(subject) == _shape(above.id) for subject in finding.subjects)
        # The next in line after a child has that child's parent.
        owners = above.parents if is_next_in_line else [above.key]
        if not selection.requirements.isdisjoint(owners):
            parts.add(finding)
    return parts


def _shape(identifier: str) -> str:
    """Return the ID without its numbers, which `FR-1` shares with `FR-2` but not with `FR-1.1`."""
    return re.sub(r"\d+", "0", identifier)
