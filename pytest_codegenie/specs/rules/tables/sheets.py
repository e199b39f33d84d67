"""Turn the sheets of a workbook into one `Document`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules.blocks.sections import Section
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.parts import keep_apart
from pytest_codegenie.specs.rules.tables.document import is_register
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.tables.table import SpecTable, read_table, split_at_headers

#: The text of a cell whose formula has no stored result.
NOT_CALCULATED = "=?"


class Sheet(NamedTuple):
    """One sheet of a workbook."""

    name: str
    rows: list[TableRow]


def document_from_sheets(sheets: list[Sheet], file: SpecFile, places: Mapping[int, str]) -> Document:
    """Return the requirements and cases in the sheets. A sheet's name counts as a heading over its rows."""
    entries: list[SpecEntry] = []
    in_matrices: list[SpecEntry] = []
    parts = {}
    findings = []
    for sheet in _one_for_each_table(sheets, file):
        section = Section(sheet.name, level=2, parent=Section())
        is_announced = section.announces_requirements(file.path.stem)
        table = read_table(sheet.rows, file.ids, is_register=True, is_announced=is_announced)
        _check_is_calculated(sheet, table, places)
        if not is_register(table, file, is_announced=is_announced):
            continue
        kept = [entry for entry in table.entries if _belongs(entry, section, file)]
        for entry in kept:
            if entry.kind == "summary":
                entry.update_status(*section.status_for(entry.text))
                parts[entry] = sheet.name
        if section.role in ("matrix", "mentions", "other-things", "cases"):
            in_matrices += kept
        else:
            entries += kept
            findings += table.missing_id_findings(file.name)
    keep_apart(parts)
    # The first text of an ID counts, and a matrix only repeats it.
    document = document_from_entries(entries + in_matrices, SpecInfo(file.name), places)
    document.findings += findings
    return document


def _one_for_each_table(sheets: list[Sheet], file: SpecFile) -> list[Sheet]:
    return [Sheet(name, table) for name, rows in sheets for table in split_at_headers(rows, file.ids)]


def _belongs(entry: SpecEntry, section: Section, file: SpecFile) -> bool:
    """Return whether the entry counts. A sheet of risks, changes or tests has IDs of its own."""
    if entry.kind != "summary" or section.role in ("requirements", "matrix", "unknown"):
        return True
    return section.role == "other-things" and file.ids.is_requirement(entry.id)


def _check_is_calculated(sheet: Sheet, table: SpecTable, places: Mapping[int, str]) -> None:
    """Raise if an ID or a text is a formula that was never calculated, as in a file that a script wrote."""
    columns = table.columns
    wanted = columns.with_role("id")[:1]
    if columns.requirement is not None:
        wanted = [columns.requirement]
    if not wanted or columns.text is None:
        return
    for row in sheet.rows:
        if any(row.cells[column : column + 1] == [NOT_CALCULATED] for column in (*wanted, columns.text)):
            problem = f"A formula in {places[row.line]} has no stored result."
            raise UnreadableError(f"{problem} Open the workbook in a spreadsheet program, and save it.")
