"""Read an Excel workbook: every sheet, hidden or not."""

from __future__ import annotations

import io
import warnings
from dataclasses import replace

from openpyxl.reader.excel import ExcelReader

from pytest_codegenie.specs.model import WORKBOOK_CREATOR, Document, SpecFile
from pytest_codegenie.specs.readers.archives import open_archive, reporting_damage
from pytest_codegenie.specs.readers.office.excel_cells import rows_of_sheet
from pytest_codegenie.specs.readers.office.shown_text import shown_text
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.tables.sheets import Sheet, document_from_sheets
from pytest_codegenie.specs.rules.vocabulary import SPEC_NAME

_KIND = "an Excel workbook"


def read(file: SpecFile) -> Document:
    """Return the requirements and cases in the workbook."""
    sheets = []
    places: dict[int, str] = {}
    blocks = []
    # The rows of the first sheet keep their numbers as lines, and the others follow.
    offset = 0
    for name, own_rows in _load(file.data).items():
        if not own_rows:
            continue
        rows = [replace(row, line=offset + row.line) for row in own_rows]
        places |= {offset + row.line: f"sheet {name}, row {row.line}" for row in own_rows}
        sheets.append(Sheet(name, rows))
        blocks += [Block("heading", offset + 1, name, level=2), Block("table", offset + 1, rows=rows)]
        offset = rows[-1].line
    document = document_from_sheets(sheets, file, places)
    shown = shown_text(blocks)
    if not document.definitions and SPEC_NAME.search(
        " ".join([file.path.stem, *(name for name, _ in sheets)])
    ):
        document = document_from_blocks(_as_pages(sheets), file, places=places)
    document.shown_text = shown
    return document


def _as_pages(sheets: list[Sheet]) -> list[Block]:
    """Return the blocks of sheets that are laid out as pages: a row with one cell is a paragraph."""
    blocks = []
    for name, rows in sheets:
        blocks.append(Block("heading", rows[0].line, name, level=2))
        for row in rows:
            filled = list(filter(None, row.cells))
            if len(filled) == 1:
                blocks.append(Block("paragraph", row.line, filled[0]))
            elif blocks[-1].kind == "table" and blocks[-1].rows[-1].line == row.line - 1:
                blocks[-1].rows.append(row)
            else:
                blocks.append(Block("table", row.line, rows=[row]))
    return blocks


def _load(data: bytes) -> dict[str, list[TableRow]]:
    """Return the rows of each worksheet, by its name."""
    archive = open_archive(data, _KIND)
    with reporting_damage(_KIND), warnings.catch_warnings():
        # openpyxl warns of each feature that it would lose on saving.
        warnings.simplefilter("ignore")
        reader = ExcelReader(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True
        )
        reader.read()
        # Our own report repeats the specs, and would keep a removed requirement alive.
        if reader.wb.properties.creator == WORKBOOK_CREATOR:
            return {}
        # In this mode openpyxl tells nothing of merged cells, so those come from the sheet's own XML.
        parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        contents = {name: archive.read(part) for name, part in parts.items()}
        return {sheet.title: rows_of_sheet(sheet, contents[sheet.title]) for sheet in reader.wb.worksheets}
