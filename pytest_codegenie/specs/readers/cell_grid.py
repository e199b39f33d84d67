"""Turn cells that hold blocks, and may span rows and columns, into the rows that the rules take."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.styled_text import WRAP
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.tables.table import MAX_COLUMNS

MAX_CELLS = 2_000_000


@dataclass
class Cell:
    """One cell as its file has it. The places that it spans have no cells of their own."""

    line: int
    columns: int = 1
    rows: int = 1
    blocks: list[Block] = field(default_factory=list)


def is_layout(cells_by_row: list[list[Cell]]) -> bool:
    """Return whether the table is only a frame: it has one column, or parts of the document in its cells."""
    if all(len(cells) <= 1 for cells in cells_by_row):
        return True
    for cells in cells_by_row:
        for cell in cells:
            if any(block.declared for block in cell.blocks):
                return True
        # A row with a short first cell is a record, whatever its other cells hold.
        has_table = any(block.kind == "table" for cell in cells for block in cell.blocks)
        if has_table and (len(cells_by_row) == 1 or len(cells) == 1):
            return True
    return False


def rows_of(cells_by_row: list[list[Cell]]) -> list[TableRow]:
    """Return a row of texts for each row of cells. A cell is repeated in the rows that it spans."""
    rows = []
    # For each column: the last row that a cell from above reaches, and its text.
    spans: dict[int, tuple[int, str]] = {}
    size = 0
    for number, cells in enumerate(filter(None, cells_by_row)):
        texts = {column: text for column, (last, text) in spans.items() if last >= number}
        merged = frozenset(texts)
        column = 0
        for cell in cells:
            while column in merged:
                column += 1
            text = _text_of(cell)
            for _ in range(min(max(cell.columns, 1), MAX_COLUMNS)):
                texts[column] = text
                if cell.rows > 1:
                    spans[column] = number + cell.rows - 1, text
                text = ""
                column += 1
        width = max(texts) + 1
        size += width
        if size > MAX_CELLS:
            raise UnreadableError(f"This table has over {MAX_CELLS:,} cells. Split it.", cells[0].line)
        rows.append(TableRow(cells[0].line, [texts.get(index, "") for index in range(width)], merged))
    return rows


def _text_of(cell: Cell) -> str:
    lines = []
    for block in cell.blocks:
        if block.kind == "table":
            lines += [" | ".join(row.cells) for row in block.rows]
        elif block.ordinal is not None:
            lines.append(f"{block.ordinal}. {block.text}")
        elif block.text:
            lines.append(block.text.replace(WRAP, " "))
    return "\n".join(lines)
