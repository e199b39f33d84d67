"""An item with an ID, as a reader meets it, and the `Document` that such items add up to."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.ids import IdRules, is_case_id, is_other_item
from pytest_codegenie.specs.model import Case, Document, Requirement, Row, SpecInfo, Status
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.references import find_references, numeric_ids
from pytest_codegenie.specs.rules.titles import title_of

_ONLY_NUMBERS = re.compile(r"[\d.,;\s]+")


@dataclass(eq=False)
class Entry:
    """A definition, a row that summarises one, a row that only links one, or a planned case."""

    id: str
    line: int
    kind: Literal["definition", "summary", "link", "case"] = "definition"
    #: How it is written. The same ID twice in one form is a duplicate; in another form, a restatement.
    form: tuple[object, ...] = ()
    title: str = ""
    paragraphs: list[str] = field(default_factory=list)
    status: Status = "active"
    status_reason: str = ""
    parents: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    named_tests: list[str] = field(default_factory=list)
    #: Of a case: the requirements that it says it covers, its steps and its fixture.
    covers: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    fixture: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.paragraphs)) or self.title

    def take_status(self, status: Status, reason: str = "") -> None:
        """Withdrawn outranks deferred, and the first reason stays."""
        if status != "active" and self.status not in (status, "withdrawn"):
            self.status, self.status_reason = status, reason

    def take_tests(self, value: str, rules: IdRules, *, any_id: bool = True) -> None:
        """Read a TEST IDs cell. Without `any_id`, it may be prose, and only `TEST-…` names a case."""
        status, reason = statuses.of_value(value)
        if status != "active":
            self.take_status(status, reason)
            return
        found = find_references(value, rules, self.line)
        for identifier in found.ids:
            whole = identifier.replace("*", "1")
            stands_out = "-" in whole or not any(word.islower() for word in value.split())
            if is_case_id(whole) or (any_id and stands_out and _may_be_case(whole, rules)):
                self.cases.append(identifier)
        file = f"{found.files[0]}::" if len(found.files) == 1 else ""
        self.named_tests += [name if ".py::" in name else file + name for name in found.tests]


def _may_be_case(identifier: str, rules: IdRules) -> bool:
    return not rules.is_requirement(identifier) and (identifier[0] == "T" or not is_other_item(identifier))


def requirement_references(value: str, rules: IdRules, line: int) -> list[str]:
    """The IDs in a cell or line that is known to list requirements."""
    if _ONLY_NUMBERS.fullmatch(value):
        return numeric_ids(value)
    return find_references(value, rules, line).ids


def document_of(entries: list[Entry], info: SpecInfo) -> Document:
    document = Document(info)
    definitions: dict[str, tuple[Entry, Requirement]] = {}
    summaries: dict[str, Entry] = {}
    cases: dict[str, tuple[Entry, Case]] = {}

    def report_if_duplicate(first: Entry, again: Entry) -> None:
        if again.form == first.form and again.text != first.text and again.text:
            message = f"{again.id} is already defined on line {first.line}. Give one of them another ID."
            document.findings.append(
                Code.DUPLICATE_ID.finding(message, Source(info.path, again.line), again.id)
            )

    for entry in entries:
        source = Source(info.path, entry.line)
        if entry.kind == "case":
            first, case = cases.setdefault(entry.id, (entry, Case(entry.id, "", source)))
            report_if_duplicate(first, entry)
            if entry.steps and not case.steps:
                case.steps, case.source, case.title = entry.steps, source, entry.title or case.title
            case.title = case.title or entry.title or title_of(entry.text)
            case.fixture = case.fixture or entry.fixture
            case.named_tests += entry.named_tests
            document.rows += [Row(covered, source, [entry.id]) for covered in entry.covers]
            continue
        row = Row(entry.id, source, entry.cases, entry.named_tests)
        if entry.kind == "definition":
            first, requirement = definitions.setdefault(entry.id, (entry, _requirement(entry, source)))
            report_if_duplicate(first, entry)
            if _is_index_of(first, entry):
                requirement = _requirement(entry, source)
                if first.status != "active":
                    requirement.status, requirement.status_reason = first.status, first.status_reason
                requirement.parents = list(dict.fromkeys(first.parents + entry.parents))
                definitions[entry.id] = entry, requirement
        else:
            row.status, row.status_reason = entry.status, entry.status_reason
        if entry.kind == "summary":
            first = summaries.setdefault(entry.id, entry)
            report_if_duplicate(first, entry)
            row.summary = _requirement(entry, source) if first is entry else None
        if row.summary or row.cases or row.named_tests or row.status != "active":
            document.rows.append(row)
    document.requirements = [requirement for _, requirement in definitions.values()]
    document.cases = [case for _, case in cases.values()]
    return document


def _is_index_of(first: Entry, later: Entry) -> bool:
    """An overview that lists just the title gives way to the section that has the text."""
    same_title = later.title.casefold() == (first.title or first.text).rstrip(".").casefold()
    return later.form[:1] == ("heading",) and first.form[:1] != ("heading",) and same_title


def _requirement(entry: Entry, source: Source) -> Requirement:
    # A row's status is settled with the other rows for its ID, when the catalog is put together.
    own = entry.kind == "definition"
    return Requirement(
        id=entry.id,
        title=entry.title or title_of(entry.text),
        text=entry.text,
        source=source,
        status=entry.status if own else "active",
        status_reason=entry.status_reason if own else "",
        parents=list(dict.fromkeys(entry.parents)),
        aliases=entry.aliases,
    )
