"""Take in a document from another package's reader.

Assembly changes the documents that it is given, and later steps rely on records with exactly the declared
fields. A plugin's reader may keep its objects, subclass them or add attributes, so we work on a copy.
"""

from __future__ import annotations

from dataclasses import fields
from typing import TypeVar, get_args

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Finding, Severity, Source
from pytest_codegenie.specs.model import Case, Document, Requirement, Row, SpecInfo

_Record = TypeVar("_Record", Case, Finding, Requirement, Row, SpecInfo)


def adopt_document(original: Document) -> Document:
    """Return a copy of the document in the form that the built-in readers give: with every link in a row."""
    document = _copy_document(original)
    _check_severities(document.findings)
    # A row links whichever definition of its ID is kept, so a restated requirement loses no link.
    new_rows = [_take_links(requirement) for requirement in document.requirements]
    for row in document.rows:
        if row.summary is None:
            continue
        links = _take_links(row.summary)
        if links.requirement == row.requirement:
            row.cases += links.cases
            row.named_tests += links.named_tests
        else:
            new_rows.append(links)
    document.rows += [row for row in new_rows if row.cases or row.named_tests]
    document.places = _places_of_records(document) | original.places
    return document


def _places_of_records(document: Document) -> dict[int, str]:
    """Return the place of each line that a record is on, for the findings that are made from a line alone."""
    sources = [requirement.source for requirement in document.requirements]
    sources += [case.source for case in document.cases]
    sources += [row.source for row in document.rows]
    return {source.line: source.place for source in sources if source.place}


def _check_severities(findings: list[Finding]) -> None:
    """Refuse a finding that no gate would count, and that would make the trace unreadable."""
    for finding in findings:
        if finding.severity not in get_args(Severity):
            problem = f"Its reader gave the finding {finding.code} the severity {finding.severity!r}."
            raise UnreadableError(f'{problem} Have it give "error" or "warning".', finding.source.line)


def _take_links(requirement: Requirement) -> Row:
    """Return a row with the requirement's cases and tests. Assembly puts the cases back, as keys."""
    row = Row(requirement.id, requirement.source, requirement.cases, list(requirement.named_tests))
    requirement.cases = []
    return row


def _copy_document(original: Document) -> Document:
    document = Document(
        info=_copy(original.info, SpecInfo),
        cases=[_copy(case, Case) for case in original.cases],
        rows=[_copy(row, Row) for row in original.rows],
        findings=[_copy(finding, Finding) for finding in original.findings],
        design_paths=dict(original.design_paths),
    )
    # By identity, since a row's summary may be one of the document's own requirements.
    copies = {id(requirement): _copy(requirement, Requirement) for requirement in original.requirements}
    document.requirements = list(copies.values())
    for row in document.rows:
        if row.summary is not None:
            row.summary = copies.get(id(row.summary)) or _copy(row.summary, Requirement)
    return document


def _copy(record: _Record, kind: type[_Record]) -> _Record:
    """Return a plain `kind` with the record's declared fields, and with lists and dicts of its own."""
    values = {}
    for field in fields(kind):
        value = getattr(record, field.name)
        if field.default_factory is list:
            value = list(value)
        elif field.default_factory is dict:
            value = dict(value)
        elif isinstance(value, Source):
            value = Source(value.path, value.line, value.place)
        values[field.name] = value
    return kind(**values)
