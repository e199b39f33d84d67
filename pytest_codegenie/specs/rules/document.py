"""Add up the entries of one file to a `Document`."""

from __future__ import annotations

from collections.abc import Mapping

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.model import AttributeRow, Case, Document, Requirement, Row, SpecInfo
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.methods import is_manual_case
from pytest_codegenie.specs.rules.titles import title_of, title_without_id, whole_title_of
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION


def document_from_entries(
    entries: list[SpecEntry], info: SpecInfo, places: Mapping[int, str] | None = None
) -> Document:
    """Return the requirements, cases and rows that the entries give, with a finding for each duplicate.

    `places` names the lines of a file that has none of its own.
    """
    builder = _DocumentBuilder(Document(info, places=dict(places or {})))
    for entry in entries:
        builder.add(entry)
    return builder.finish()


class _DocumentBuilder:
    """Merges the entries that share an ID."""

    def __init__(self, document: Document) -> None:
        self._document = document
        # Each is by name, and keeps the entry that later ones are compared with.
        self._definitions: dict[str, tuple[SpecEntry, Requirement]] = {}
        self._cases: dict[str, tuple[SpecEntry, Case]] = {}
        self._summaries: dict[str, SpecEntry] = {}

    def add(self, entry: SpecEntry) -> None:
        source = Source(self._document.info.path, entry.line, self._document.places.get(entry.line, ""))
        if entry.kind == "case":
            self._add_case(entry, source)
            return
        if entry.attributes:
            attribute_row = AttributeRow(entry.name, source, entry.attributes, entry.kind == "summary")
            self._document.attribute_rows.append(attribute_row)
        row = Row(entry.name, source, entry.cases, entry.named_tests)
        if entry.kind == "definition":
            self._add_definition(entry, source)
        else:
            # A row's status is settled with the other rows for its ID, when the catalog is put together.
            row.status = entry.status
            row.status_reason = entry.status_reason
        if entry.kind == "summary":
            first = self._summaries.setdefault(entry.name, entry)
            if first is entry:
                row.summary = _new_requirement(entry, source)
            else:
                self._report_if_duplicate(first, entry, source)
        if row.summary or row.cases or row.named_tests or row.status != "active":
            self._document.rows.append(row)

    def finish(self) -> Document:
        self._document.requirements = [requirement for _, requirement in self._definitions.values()]
        self._document.cases = [case for _, case in self._cases.values()]
        return self._document

    def _add_case(self, entry: SpecEntry, source: Source) -> None:
        first, case = self._cases.setdefault(entry.id, (entry, Case(entry.id, "", source)))
        self._report_if_duplicate(first, entry, source)
        # A case is located where its steps are.
        if entry.steps and not case.steps:
            case.steps = entry.steps
            case.source = source
            case.title = entry.title or case.title
        case.title = case.title or entry.title or title_of(entry.text)
        case.fixture = case.fixture or entry.fixture
        case.named_tests += entry.named_tests
        case.manual = case.manual or is_manual_case(entry.title, entry.attributes)
        self._document.rows += [Row(covered, source, [entry.id]) for covered in entry.covers]

    def _add_definition(self, entry: SpecEntry, source: Source) -> None:
        requirement = _new_requirement(entry, source)
        requirement.status = entry.status
        requirement.status_reason = entry.status_reason
        first, _ = self._definitions.setdefault(entry.name, (entry, requirement))
        if first is entry:
            return
        self._report_if_duplicate(first, entry, source)
        if _is_still_asked_for(first, entry):
            self._definitions[entry.name] = entry, requirement
        # An overview that lists just the title gives way to the section that has the text.
        elif _is_overview_of(first, entry):
            if first.status != "active":
                requirement.status = first.status
                requirement.status_reason = first.status_reason
            requirement.parents = list(dict.fromkeys(first.parents + entry.parents))
            self._definitions[entry.name] = entry, requirement

    def _report_if_duplicate(self, first: SpecEntry, later: SpecEntry, source: Source) -> None:
        """Report an ID that is written twice in the same form, with different texts."""
        if (
            later.form == first.form
            and later.text
            and later.text != first.text
            and not _is_label(first, later)
        ):
            where = f"on line {first.line}"
            if first.line in self._document.places:
                where = f"in {self._document.places[first.line]}"
            message = f"{later.id} is already defined {where}. Give one of them another ID."
            self._document.findings.append(Code.DUPLICATE_ID.finding(message, source, later.id))


def _is_still_asked_for(first: SpecEntry, later: SpecEntry) -> bool:
    """Return whether `later` demands something new of an ID that `first` took out of the total."""
    if first.status == "active" or later.status != "active" or _is_overview_of(first, later):
        return False
    return later.text != first.text and OBLIGATION.search(later.text) is not None


def _is_label(first: SpecEntry, later: SpecEntry) -> bool:
    """Return whether `later` only repeats the name of `first`, as a label over its parts."""
    label = later.text.partition("\n")[0]
    return label.endswith(":") and first.text.startswith(label) and not OBLIGATION.search(label)


def _is_overview_of(first: SpecEntry, later: SpecEntry) -> bool:
    """Return whether `first` only lists the title that `later` has as its heading."""
    if not _is_heading(later) or _is_heading(first):
        return False
    return later.title.casefold() == (first.title or first.text).rstrip(".").casefold()


def _is_heading(entry: SpecEntry) -> bool:
    return entry.form[:1] == ("heading",)


def _new_requirement(entry: SpecEntry, source: Source) -> Requirement:
    """Return an active requirement with the entry's words."""
    text = entry.text
    title = entry.title or whole_title_of(text)
    titled_by_id = title == entry.id
    if titled_by_id:
        title = title_without_id(text, entry.id)
    aliases = entry.aliases
    if entry.part:
        aliases = [entry.name, *aliases]
    return Requirement(
        id=entry.id,
        title=title,
        text=text,
        source=source,
        parents=list(dict.fromkeys(entry.parents)),
        aliases=aliases,
        titled_by_id=titled_by_id,
        attributes=dict(entry.attributes),
        passages=entry.passages,
    )
