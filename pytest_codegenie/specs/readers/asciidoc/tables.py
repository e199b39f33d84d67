"""Split the lines of an AsciiDoc table into rows of cells."""

from __future__ import annotations

import csv
import re
from contextlib import suppress
from dataclasses import dataclass, field

from pytest_codegenie.specs.readers.asciidoc.attributes import BlockAttributes
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.rules.tables.table import MAX_COLUMNS

# What stands before a bar: `2+`, `.3+`, `2*`, an alignment and a style.
_CELL_SPEC = re.compile(
    r"(?:^|(?<=\s))(?:(?P<columns>\d{1,3})?(?:\.(?P<rows>\d{1,4}))?(?P<sign>[+*]))?"
    r"[<^>]?(?:\.[<^>])?[adehlmsv]?$"
)
_LONGEST_SPEC = 16
_REPEATED_COLUMNS = re.compile(r"\s*(\d{1,4})\*")
_DELIMITERS = {"csv": ",", "tsv": "\t", "dsv": ":"}


@dataclass
class WrittenCell:
    """A cell, with its lines still in AsciiDoc."""

    line: int
    columns: int = 1
    rows: int = 1
    lines: list[NumberedLine] = field(default_factory=list)


def split_table(lines: list[NumberedLine], mark: str, attributes: BlockAttributes) -> list[list[WrittenCell]]:
    """Return the rows. `mark` is the first character of the table's delimiter."""
    delimiter = _DELIMITERS.get(attributes.named.get("format", ""), mark)
    separator = attributes.named.get("separator", "").replace("\\t", "\t")[:1]
    if delimiter in _DELIMITERS.values():
        return _delimited_rows(lines, separator or delimiter)
    cells = _cells(lines, separator or mark)
    if not cells:
        return []
    on_first_line = sum(cell.columns for cell in cells if cell.line == cells[0].line)
    width = _declared_width(attributes.named.get("cols", "")) or on_first_line
    return _rows(cells, min(width, MAX_COLUMNS))


def _delimited_rows(lines: list[NumberedLine], delimiter: str) -> list[list[WrittenCell]]:
    reader = csv.reader((f"{text}\n" for _, text in lines), delimiter=delimiter, skipinitialspace=True)
    rows = []
    index = 0
    # A table that cannot be split is left to the accounting, which reports its IDs.
    with suppress(csv.Error):
        for texts in reader:
            line = lines[index][0]
            rows.append([WrittenCell(line, lines=[(line, text)]) for text in texts])
            index = reader.line_num
    return rows


def _cells(lines: list[NumberedLine], separator: str) -> list[WrittenCell]:
    bar = re.compile(rf"(?<!\\){re.escape(separator)}")
    cells: list[WrittenCell] = []
    for number, text in lines:
        *closed, last = [part.replace(f"\\{separator}", separator) for part in bar.split(text)]
        for index, part in enumerate(closed):
            spec = _CELL_SPEC.search(part, max(len(part) - _LONGEST_SPEC, 0))
            # In `|a|b`, the `a` is text, and not the style of the next cell.
            if spec and index and spec.start() == 0:
                spec = None
            words = part[: spec.start()] if spec else part
            if cells and words.strip():
                cells[-1].lines.append((number, words.strip()))
            cells += _new_cells(number, spec)
        if cells:
            cells[-1].lines.append((number, last.strip() if closed else last))
    return cells


def _new_cells(line: int, spec: re.Match[str] | None) -> list[WrittenCell]:
    """Return the cell that a bar starts, or the copies that `3*|` does."""
    if spec is None:
        return [WrittenCell(line)]
    count = int(spec["columns"] or 1)
    if spec["sign"] == "*":
        return [WrittenCell(line)] * count
    return [WrittenCell(line, count, int(spec["rows"] or 1))]


def _declared_width(columns: str) -> int:
    """Return the number of columns that `cols` gives, as in `3`, `1,2,1` or `2*a,1`."""
    if not columns or (columns.isdecimal() and len(columns) < 5):
        return int(columns or 0)
    repeats = [_REPEATED_COLUMNS.match(part) for part in re.split(r"[,;]", columns)]
    return sum(int(repeat[1]) if repeat else 1 for repeat in repeats)


def _rows(cells: list[WrittenCell], width: int) -> list[list[WrittenCell]]:
    rows: list[list[WrittenCell]] = []
    # For each cell that spans rows: the last row that it reaches, and its width.
    spans: list[tuple[int, int]] = []
    filled = width
    for cell in cells:
        if filled >= width:
            spans = [span for span in spans if span[0] > len(rows)]
            filled = sum(columns for _, columns in spans)
            rows.append([])
        rows[-1].append(cell)
        filled += cell.columns
        if cell.rows > 1:
            spans.append((len(rows) + cell.rows - 1, cell.columns))
    return rows
