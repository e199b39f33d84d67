"""Find the requirements that one cell lists, each on a line of its own."""

from __future__ import annotations

from pytest_codegenie.specs.ids import IdRules, family, is_criterion_id, names_area
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.status import status_of_text
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.tables.columns import Columns
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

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
        if columns.only_cites or (len(listed) < 2 and not _starts_another(listed, entries, cell)):
            continue
        if entries and column == columns.requirement:
            # The row was taken for the first of them.
            entries = listed
        else:
            if entries:
                put_under(entries[0], listed)
            entries = entries + listed
    return entries


def _starts_another(listed: list[SpecEntry], entries: list[SpecEntry], cell: str) -> bool:
    """Return whether a later line of the cell demands something under an ID like the row's own."""
    if not listed or not entries or listed[0].id in cell.partition("\n")[0]:
        return False
    return family(listed[0].id) == family(entries[0].id) and OBLIGATION.search(listed[0].text) is not None


def one_row_for_each_id(row: TableRow, columns: Columns, id_rules: IdRules) -> list[TableRow]:
    """Return the row as several, if its ID cell has an ID for each line of its text."""
    if "\n" not in row.cell(columns.requirement):
        return [row]
    lines = [list(filter(None, cell.split("\n"))) for cell in row.cells]
    ids = lines[columns.requirement or 0]
    if columns.text is None or len(lines[columns.text]) != len(ids):
        return [row]
    if not all(id_rules.accepts(plain(name)) for name in ids):
        return [row]
    rows = [TableRow(row.line, list(row.cells), row.merged) for _ in ids]
    for column, parts in enumerate(lines):
        if len(parts) == len(ids):
            for new_row, part in zip(rows, parts, strict=True):
                new_row.cells[column] = part
    return rows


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
