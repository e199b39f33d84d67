"""Turn a file that is one table, such as a spreadsheet, into a `Document`."""

from __future__ import annotations

from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.tables.table import SpecTable, read_table
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_COLUMNS_OF_OUR_REPORT = {"key", "verdict", "reasons"}


def document_from_rows(rows: list[TableRow], file: SpecFile) -> Document | None:
    """Return the requirements and cases in the rows, or None if the file is not a register of them."""
    is_announced = "requirement" in file.path.name.lower()
    table = read_table(rows, file.ids, is_register=True, is_announced=is_announced)
    if not is_register(table, file):
        return None
    document = document_from_entries(table.entries, SpecInfo(file.name))
    document.findings += table.missing_id_findings(file.name)
    return document


def is_register(table: SpecTable, file: SpecFile, *, is_announced: bool = False) -> bool:
    """Return whether the table lists requirements. Orders and products have IDs and texts too."""
    columns = table.columns
    if not table.entries or _COLUMNS_OF_OUR_REPORT.issubset(columns.names):
        return False
    if columns.says_other_things:
        return any(file.ids.is_listed_hazard(entry.id) for entry in table.entries)
    if file.named or is_announced or "requirement" in file.name.lower():
        return True
    if columns.says_requirements or columns.tests:
        return True
    return any(file.ids.is_requirement(entry.id) or OBLIGATION.search(entry.text) for entry in table.entries)
