"""Give a place to each finding in a file that has no lines, where the finding was made from a line alone."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.model import Document

_WHOLE_FILE = "the whole file"
# A damaged or empty one has no record to show that it lacks lines.
_OFFICE_SUFFIXES = (".docx", ".xlsx")


def with_places(findings: Iterable[Finding], documents: Iterable[Document]) -> list[Finding]:
    """Return the findings, with the place of the record at their line, or else with the whole file."""
    places: dict[str, dict[int, str]] = {}
    for document in documents:
        for records in (document.requirements, document.cases, document.rows):
            for record in records:
                source = record.source
                if source.place:
                    places.setdefault(source.path, {})[source.line] = source.place
    return [_with_place(finding, places) for finding in findings]


def _with_place(finding: Finding, places: dict[str, dict[int, str]]) -> Finding:
    source = finding.source
    if source.place:
        return finding
    if source.path in places:
        place = places[source.path].get(source.line, _WHOLE_FILE)
    elif source.line == 1 and source.path.lower().endswith(_OFFICE_SUFFIXES):
        place = _WHOLE_FILE
    else:
        return finding
    return replace(finding, source=Source(source.path, source.line, place))
