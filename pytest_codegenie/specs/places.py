"""Give a place to each source in a file that has no lines, where it was made from a line alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.model import Document

_WHOLE_FILE = "the whole file"
# A damaged or empty one has no places to show that it lacks lines.
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".xlsm")


def with_places(findings: Iterable[Finding], documents: Iterable[Document]) -> list[Finding]:
    """Return the findings, each with the place of its line."""
    by_path = {document.info.path: document for document in documents}
    return [replace(finding, source=placed(finding.source, by_path)) for finding in findings]


def placed(source: Source, documents: Mapping[str, Document]) -> Source:
    """Return the source with the place of its line, or else of its whole file, if the file has no lines."""
    if source.place:
        return source
    document = documents.get(source.path)
    if document and document.places:
        return Source(source.path, source.line, document.places.get(source.line, _WHOLE_FILE))
    if source.line == 1 and source.path.lower().endswith(_OFFICE_SUFFIXES):
        return Source(source.path, 1, _WHOLE_FILE)
    return source
