"""A register of requirements kept in a spreadsheet."""

from __future__ import annotations

import csv
import io
import re

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules.entries import document_of
from pytest_codegenie.specs.rules.tables import Table, TableRow, read_table, unnumbered
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n')
_OUR_OWN_REPORT = {"key", "verdict", "reasons"}


def read(file: SpecFile) -> Document | None:
    text = normalise(file.text)
    if hint := _EXCEL_HINT.match(text):
        delimiter, text = hint[1], text[hint.end() - 1 :]
    else:
        delimiter = max(",;\t|", key=lambda candidate: _regularity(text[:20_000], candidate))
    table = read_table(_rows(text, delimiter), file.ids, is_register=True)
    if not _is_register(table, file):
        return None
    _refuse_open_quote(text, delimiter)
    document = document_of(table.entries, SpecInfo(file.name))
    document.findings += [unnumbered(file.name, row.line) for row in table.rows_without_id]
    return document


def _rows(text: str, delimiter: str) -> list[TableRow]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(TableRow(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(f"It is not valid CSV: {error}. Check that row's quotes.", line) from error
    return rows


def _refuse_open_quote(text: str, delimiter: str) -> None:
    """A quote that never closes swallows the rows after it, and the total would shrink unseen."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    line = 1
    while True:
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            if reader.line_num > line or "end of data" in str(error):
                raise UnreadableError(
                    "A quote opens in this row and never closes. Close it.", line
                ) from error
        line = reader.line_num + 1


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """How many rows share the commonest width. The right delimiter gives every row the same."""
    widths = [len(row.cells) for row in _rows(sample, delimiter) if len(row.cells) > 1]
    return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))


def _is_register(table: Table, file: SpecFile) -> bool:
    if not table.entries or table.columns.says_other_things or set(table.columns.names) >= _OUR_OWN_REPORT:
        return False
    return (
        file.named
        or table.columns.says_requirements
        or bool(table.columns.tests)
        or "requirement" in file.name.lower()
        or any(file.ids.is_requirement(entry.id) or OBLIGATION.search(entry.text) for entry in table.entries)
    )
