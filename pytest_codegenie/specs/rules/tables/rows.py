"""Turn one row of a table into entries."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import LeadingId, parse_leading_id
from pytest_codegenie.specs.rules.references import find_references, listed_requirements
from pytest_codegenie.specs.rules.status import is_subject_of, status_of_text
from pytest_codegenie.specs.rules.styled_text import is_struck, plain, without_struck
from pytest_codegenie.specs.rules.tables.columns import Columns
from pytest_codegenie.specs.rules.tables.headers import step_keyword

_ANY_ID = re.compile(r"[\w.:/-]{1,80}")
# A word with a digit, or capitals with a joint: `1`, `2.1-a`, `Req7`, `F 1` or `UR_LOGIN`.
_NUMBERED_ID = re.compile(
    r"[#\[`]?(?P<id>(?=.{1,80}$)"
    r"(?:(?:[^\W\d]{1,5} )?(?=[\w.-]*\d)\w++(?:[.-]\w++)*+|[A-Z]++(?:[-_][A-Z]++)++))[\]`.)]?"
)

#: Which words in the ID column are IDs: those of the usual shapes, also numbered ones, or any word.
IdShapes = Literal["usual", "numbered", "any"]


@dataclass(frozen=True, slots=True)
class TableRow:
    """A row of a table, as a reader gives it."""

    line: int
    #: Styled text.
    cells: list[str]
    #: The columns whose cell is merged with the one above, and only repeats it.
    merged: frozenset[int] = frozenset()

    def cell(self, column: int | None) -> str:
        """Return the cell in a column, or nothing if the table has no such column."""
        if column is None:
            return ""
        return self.cells[column]

    def padded(self, width: int) -> TableRow:
        """Return the row with empty cells added up to the width."""
        return TableRow(self.line, self.cells + [""] * (width - len(self.cells)), self.merged)

    def holds_id(self, id_rules: IdRules) -> bool:
        """Return whether any cell starts with an ID."""
        return any(parse_leading_id(cell, id_rules) for cell in self.cells)


def entries_of_requirement_row(
    row: TableRow, columns: Columns, id_rules: IdRules, shapes: IdShapes
) -> list[SpecEntry]:
    """Return an entry for the requirement that the row is about, or for each one that it lists."""
    id_cell = row.cell(columns.requirement)
    # A word without text beside it is a heading or a total.
    has_text = bool(row.cell(columns.text) or row.cell(columns.title))
    if id_cell.isdecimal() and any(any(map(str.isalpha, row.cells[n])) for n in columns.with_role("note")):
        has_text = True
    if shapes == "any" and has_text and _ANY_ID.fullmatch(id_cell):
        return [_single_requirement(LeadingId(id_cell), row, columns, id_rules)]
    leading = parse_leading_id(id_cell, id_rules)
    if leading is None and shapes != "usual" and has_text:
        numbered = _NUMBERED_ID.fullmatch(plain(id_cell))
        if numbered and not id_rules.opening(numbered["id"]):
            leading = LeadingId(numbered["id"], struck=is_struck(id_cell))
    if leading:
        return [_single_requirement(leading, row, columns, id_rules)]
    return _listed_requirements(row, columns, id_rules)


def entries_of_case_row(row: TableRow, columns: Columns, id_rules: IdRules) -> list[SpecEntry]:
    """Return the case that the row describes or, if it only names tests, a link from each requirement."""
    tests = SpecEntry("", row.line)
    add_tests_of_row(tests, row, columns, id_rules)
    covers = listed_requirements(plain(without_struck(row.cell(columns.requirement))), id_rules, row.line)
    leading = parse_leading_id(row.cell(columns.case), id_rules)
    if leading and leading.id in tests.cases:
        title = _case_title(row, columns) or plain(leading.rest)
        if title:
            case = SpecEntry(leading.id, row.line, "case", title=title, covers=covers)
            case.named_tests = tests.named_tests
            case.steps = _case_steps(row, columns)
            add_attributes_of_row(case, row, columns)
            return [case]
    return [
        SpecEntry(identifier, row.line, "link", cases=tests.cases, named_tests=tests.named_tests)
        for identifier in covers
    ]


def continue_entry(entry: SpecEntry, row: TableRow, columns: Columns, id_rules: IdRules) -> None:
    """Add a row whose ID cell is merged with the one above to that row's entry."""
    if columns.text not in row.merged:
        entry.paragraphs.append(plain(row.cell(columns.text)))
    add_tests_of_row(entry, row, columns, id_rules)
    add_attributes_of_row(entry, row, columns)


def add_attributes_of_row(entry: SpecEntry, row: TableRow, columns: Columns) -> None:
    """Keep the cells that are not the ID, the title or the text. One with no header goes by its number."""
    for column, cell in enumerate(row.cells):
        is_wording = column in (columns.requirement, columns.title, columns.text)
        if cell and (not is_wording or column == columns.criteria):
            entry.add_attribute(plain(columns.headers[column]) or f"column {column + 1}", plain(cell))


def add_tests_of_row(entry: SpecEntry, row: TableRow, columns: Columns, id_rules: IdRules) -> None:
    """Add the cases and tests that the row names to the entry."""
    lists = []
    prose = []
    for column in columns.tests:
        text = plain(without_struck(row.cells[column]))
        if text and columns.roles[column] == "evidence":
            prose.append(text)
        elif text:
            lists.append(text)
    # The cells are read together, so that a column of files qualifies a column of function names.
    if lists:
        entry.add_tests(" ; ".join(lists), id_rules)
    if prose:
        entry.add_tests(" ; ".join(prose), id_rules, may_be_prose=True)


def _single_requirement(leading: LeadingId, row: TableRow, columns: Columns, id_rules: IdRules) -> SpecEntry:
    """Return the entry for a row whose ID cell has one ID."""
    title = row.cell(columns.title)
    text = row.cell(columns.text)
    beside_id = plain(leading.rest)
    # "FR-1 (contrast)" is only a reminder of what FR-1 is about.
    id_cell_has_text = bool(beside_id) and not beside_id.startswith("(")

    entry = SpecEntry(leading.id, row.line, title=plain(title) or leading.title, paragraphs=[plain(text)])
    if columns.title is None and columns.text is None and not id_cell_has_text:
        entry.kind = "link"
    if not entry.title and text and id_cell_has_text:
        entry.title = beside_id
    if not entry.paragraphs[0] and not title:
        entry.paragraphs = [beside_id]

    if leading.struck or is_struck(text or title):
        entry.update_status("withdrawn", "struck out")
    for words in (beside_id, entry.title, entry.text):
        if not is_subject_of(words, entry.text):
            entry.update_status(*status_of_text(words))
    for column in columns.with_role("status"):
        entry.read_status(columns.names[column], plain(without_struck(row.cells[column])))
    for column in columns.with_role("parents"):
        entry.parents += listed_requirements(plain(row.cells[column]), id_rules, row.line)
    add_tests_of_row(entry, row, columns, id_rules)
    add_attributes_of_row(entry, row, columns)
    return entry


def _listed_requirements(row: TableRow, columns: Columns, id_rules: IdRules) -> list[SpecEntry]:
    """Return the entries for a row of a matrix whose ID cell is a list, such as "FR-6, FR-7"."""
    listed = plain(without_struck(row.cell(columns.requirement)))
    if not columns.tests or not id_rules.opening(listed.lstrip("`")):
        return []
    text = plain(row.cell(columns.text))
    entries = []
    for identifier in find_references(listed, id_rules, row.line).ids:
        entry = SpecEntry(identifier, row.line, "link", form=(listed,), paragraphs=[text])
        if text:
            entry.kind = "summary"
        add_tests_of_row(entry, row, columns, id_rules)
        entries.append(entry)
    return entries


def _case_title(row: TableRow, columns: Columns) -> str:
    """Return the first filled cell that describes the row's case."""
    choices = [*columns.with_role("case_text"), columns.title, columns.text]
    # Beside a column of case IDs, "Test case" holds the case's name.
    for test_column in columns.tests:
        if test_column != columns.case and columns.names[test_column].endswith("case"):
            choices.append(test_column)
    for column in choices:
        title = plain(row.cell(column))
        if title:
            return title
    return ""


def _case_steps(row: TableRow, columns: Columns) -> list[str]:
    steps = []
    for column in columns.with_role("steps"):
        keyword = step_keyword(columns.names[column])
        steps += [keyword + step for step in plain(row.cells[column]).split("\n") if step]
    return steps
