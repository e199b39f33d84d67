"""Cut the facts of a run down to a selection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import BlindSpot, TracedTest
from pytest_codegenie.trace.selection import Selection


def narrow(facts: Facts, selection: Selection) -> Facts:
    """Return the facts that concern the selected requirements and cases."""
    tests = [test for test in facts.tests if selection.wants(test)]
    run = replace(
        facts.run,
        selection=selection.options,
        changed_since=selection.changed_since,
        blind_spots=list(_blind_spots(facts.run.blind_spots, selection)),
        # A narrowed trace leaves tests out, so it vouches for no file.
        whole_files=[],
    )
    return replace(
        facts,
        run=run,
        requirements=[r for r in facts.requirements if r.key in selection.requirements],
        cases=[case for case in facts.cases if case.key in selection.cases],
        tests=tests,
        findings=list(_findings(facts.findings, tests, selection)),
    )


def _blind_spots(spots: Sequence[BlindSpot], selection: Selection) -> Iterator[BlindSpot]:
    for spot in spots:
        if spot.could_link is None:
            yield spot
            continue
        keys = [key for key in spot.could_link if key in selection.requirements]
        if keys:
            yield replace(spot, could_link=keys)


def _findings(
    findings: Sequence[Finding], tests: list[TracedTest], selection: Selection
) -> Iterator[Finding]:
    test_sources = {test.source for test in tests}
    keys = selection.requirements | selection.cases
    names = keys | {key.partition(":")[2] for key in keys}

    def is_selected(subject: str) -> bool:
        return subject in names or any(fnmatchcase(subject, glob) for glob in selection.globs)

    for finding in findings:
        is_about_the_selection = finding.source in test_sources or any(map(is_selected, finding.subjects))
        # What concerns no ID in particular, such as an unreadable spec, may concern a selected one.
        is_general = not finding.subjects and finding.code != Code.BAD_MARKER
        # A change can break a marker that it does not touch, by removing its requirement.
        may_come_from_the_change = selection.changed_since and finding.severity == "error"
        if is_about_the_selection or is_general or may_come_from_the_change:
            yield finding
