"""Find the requirements that one cell lists, each on a line of its own."""

from __future__ import annotations

from pytest_codegenie.specs.ids import IdRules, is_criterion_id, names_area
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.status import status_of_text
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.tables.columns import Columns
from pytest_codegenie.specs.rules.tables.rows import TableRow

# Fewer words after an ID only remind the reader of it.
_LEAST_WORDS = 4


def with_entries_in_cells(
    entries: list[SpecEntry], row: TableRow, columns: Columns, id_rules: IdRules
) -> list[SpecEntry]:
    """Return the row's entries, and after them those that its cells list. These are children of the row."""
    for column, cell in enumerate(row.cells):
        role = columns.roles[column]
        if "\n" not in cell or column in row.merged or role not in ("text", "requirement", None):
            continue
        listed = entries_in_cell(cell, row.line, id_rules)
        if len(listed) < 2 or columns.only_cites:
            continue
        if entries and column == columns.requirement:
            # The row was taken for the first of them.
            entries = listed
        else:
            if entries:
                put_under(entries[0], listed)
            entries = entries + listed
    return entries


def entries_in_cell(cell: str, line: int, id_rules: IdRules) -> list[SpecEntry]:
    """Return an entry for each line of the cell that has a requirement's ID and then a sentence."""
    entries: list[SpecEntry] = []
    for text in cell.split("\n"):
        leading = parse_leading_id(text, id_rules)
        if leading and leading.reads_as_definition and id_rules.is_requirement(leading.id):
            entries.append(SpecEntry(leading.id, line, form=("cell",), title=leading.title))
            if leading.struck:
                entries[-1].update_status("withdrawn", "struck out")
            text = leading.rest
        if entries:
            entries[-1].paragraphs.append(plain(text))
    for entry in entries:
        entry.update_status(*status_of_text(entry.text))
    return [entry for entry in entries if len(entry.text.split()) >= _LEAST_WORDS]


def put_under(parent: SpecEntry, children: list[SpecEntry]) -> None:
    """Make the entries children of another. `AC1` becomes `US-1-AC1`, since the next row has one too."""
    for child in children:
        if child.id == parent.id:
            child.kind = "link"
            continue
        child.parents.append(parent.id)
        child.update_status(parent.status, f"part of {parent.id}")
        if is_criterion_id(child.id) and not names_area(child.id) and child.id.count(".") == 0:
            child.aliases.append(child.id)
            child.id = f"{parent.id}-{child.id}"
