"""Parse Markdown tables, including those that are too damaged for Markdown itself."""

from __future__ import annotations

import re

from markdown_it.utils import EnvType

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.readers.markdown.inline_parser import to_styled_text
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.tables.rows import TableRow

# Everything up to the next `|` that is neither escaped nor in a code span.
_CELL = re.compile(r"((?:`[^`]{0,200}+`|\\.|[^|])*+)\|")
_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_DELIMITER_ROW = re.compile(r"[-:| \t]+")


def parse_table(lines: list[NumberedLine], depth: int, env: EnvType) -> Block:
    """Return the table that has one row for each line.

    Cells are split here, since markdown-it drops those that a `|` in a code span pushes too far.
    """
    rows: list[TableRow] = []
    for number, text in lines:
        width = len(rows[0].cells) if rows else 0
        cells = [cell.strip().replace("\\|", "|") for cell in _split_cells(text, width)]
        rows.append(TableRow(number, [to_styled_text(cell, env) for cell in cells]))
    source = "\n".join(text for _, text in lines)
    return Block("table", rows[0].line, source=source, depth=depth, rows=rows, has_header=True)


def split_off_rows(paragraph: str, lines: list[NumberedLine]) -> tuple[str | None, list[NumberedLine]]:
    """Return the prose of a paragraph, or None if it has none, and the table rows that it ends with.

    Markdown takes rows for prose when their header is missing or damaged.
    """
    texts = paragraph.split("\n")
    first_row = len(texts)
    while first_row and _looks_like_row(texts[first_row - 1]):
        first_row -= 1
    rows = []
    for (number, _), text in zip(lines[first_row:], texts[first_row:], strict=False):
        if not ("-" in text and _DELIMITER_ROW.fullmatch(text)):
            rows.append((number, text))
    if not first_row:
        return None, rows
    return "\n".join(texts[:first_row]), rows


def continues_table(above: Block, more: Block, id_rules: IdRules) -> bool:
    """Return whether rows that have no header belong to the block above them.

    An empty line ends a table for Markdown, but not for its author.
    """
    if above.kind != "table":
        return False
    last_row = above.rows[-1]
    next_row = more.rows[0]
    if not last_row.holds_id(id_rules) or next_row.holds_id(id_rules):
        return True
    # After a row with an ID, a full row without one is the header of the next table.
    return len(next_row.cells) != len(last_row.cells) or not any(next_row.cells)


def _looks_like_row(text: str) -> bool:
    return text.lstrip().startswith("|") and text.count("|") > 1


def _split_cells(line: str, expected_width: int) -> list[str]:
    text = line.strip().lstrip("> ").removeprefix("|")
    if not text.endswith("|") or text.endswith("\\|"):
        text += " |"
    if "`" not in text and "\\" not in text:
        return text.split("|")[:-1]
    cells: list[str] = _CELL.findall(text + " ")
    # Stray backticks in two cells look like one code span.
    if len(cells) < expected_width and "`" in text:
        return _UNESCAPED_PIPE.split(text)[:-1]
    return cells
