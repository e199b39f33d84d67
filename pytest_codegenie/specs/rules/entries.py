"""An entry: one place in a file that defines, summarises or links an ID."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.specs.ids import IdRules, is_case_id, is_other_item
from pytest_codegenie.specs.model import Passage, Status
from pytest_codegenie.specs.rules.attributes import add_attribute
from pytest_codegenie.specs.rules.references import find_references
from pytest_codegenie.specs.rules.status import is_subject_of, status_of_value

#: - definition: it defines a requirement.
#: - summary: it has a requirement's text, which counts only if nothing else defines the ID.
#: - link: it only names the tests or the status of a requirement.
#: - case: it describes a planned test.
EntryKind = Literal["definition", "summary", "link", "case"]


class CodeBlock(str):
    """A paragraph that is code."""


class TableRows(str):
    """A paragraph that is a table, with a line for each row."""


@dataclass(eq=False)
class SpecEntry:
    """What one heading, paragraph, row or record says about an ID. The rules fill it in step by step."""

    id: str
    line: int
    kind: EntryKind = "definition"
    #: How it is written. The same ID twice in one form is a duplicate; in another form, a restatement.
    form: tuple[object, ...] = ()
    #: The sheet, module or section that it is in, if another one has the same ID for something else.
    part: str = ""
    title: str = ""
    paragraphs: list[str] = field(default_factory=list)
    status: Status = "active"
    status_reason: str = ""
    #: A field has given its status. Later ones, such as the rest of a list of an order's states, do not.
    has_status_field: bool = False
    parents: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    named_tests: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    #: For a case: the requirements that it says it covers, its steps and its fixture.
    covers: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    fixture: str = ""

    @property
    def name(self) -> str:
        """What tells it from the other entries of its file: its ID, after its part if it has one."""
        if self.part:
            return f"{self.part}:{self.id}"
        return self.id

    @property
    def text(self) -> str:
        """Its paragraphs, or its title if it has none."""
        return "\n".join(filter(None, self.paragraphs)) or self.title

    @property
    def passages(self) -> list[Passage]:
        """The lines of its text that are code or a table."""
        found = []
        start = 0
        for paragraph in filter(None, self.paragraphs):
            end = start + paragraph.count("\n") + 1
            if isinstance(paragraph, CodeBlock):
                found.append(Passage("code", start, end))
            elif isinstance(paragraph, TableRows):
                found.append(Passage("table", start, end))
            start = end
        return found

    def add_attribute(self, name: str, value: str) -> None:
        """Keep a column or field that is not the ID, the title or the text."""
        add_attribute(self.attributes, name, value)

    def update_status(self, status: Status, reason: str = "") -> None:
        """Withdraw or defer the entry. Withdrawn outranks deferred, and the first reason stays."""
        if status != "active" and self.status not in (status, "withdrawn"):
            self.status = status
            self.status_reason = reason

    def read_status(self, field_name: str, value: str) -> None:
        """Take the status in a column or field, once the text is known.

        A "State" may as well be the product's, as "Cancelled" is beside "A cancelled order is refunded".
        """
        if field_name != "state" or not is_subject_of(value, self.text):
            self.update_status(*status_of_value(value))

    def add_tests(self, value: str, id_rules: IdRules, *, may_be_prose: bool = False) -> None:
        """Add the cases and tests that a cell or field names. It may give a status in their place.

        In prose, only an ID such as `TEST-01` names a case. In a list of tests, most IDs do.
        """
        status, reason = status_of_value(value, may_be_prose=True)
        if status == "deferred":
            self.update_status(status, reason)
            return
        found = find_references(value, id_rules, self.line)
        # In "Deleted: test_bin", the word says what the test is about.
        if status == "withdrawn" and not (found.tests or any(map(is_case_id, found.ids))):
            self.update_status(status, reason)
            return
        for identifier in found.ids:
            # A wildcard is judged by an ID that it would match.
            example = identifier.replace("*", "1")
            if is_case_id(example) or (not may_be_prose and _may_name_case(example, value, id_rules)):
                self.cases.append(identifier)
        for name in found.tests:
            if len(found.files) == 1 and ".py::" not in name:
                self.named_tests.append(f"{found.files[0]}::{name}")
            else:
                self.named_tests.append(name)


def _may_name_case(identifier: str, cell: str, id_rules: IdRules) -> bool:
    """Return whether an ID of an unknown family, in a cell that lists tests, can be that of a case."""
    # Among ordinary words, `S3` is more likely a product than a case.
    if "-" not in identifier and any(word.islower() for word in cell.split()):
        return False
    if id_rules.is_requirement(identifier):
        return False
    # `T1` is a task elsewhere, but a test here.
    return identifier.startswith("T") or not is_other_item(identifier)
