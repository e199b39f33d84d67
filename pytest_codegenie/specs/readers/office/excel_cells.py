"""Turn the cells of a worksheet into rows of the text that Excel shows."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from typing import Any

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils.cell import range_boundaries
from openpyxl.xml.functions import fromstring

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.readers.cell_grid import MAX_CELLS
from pytest_codegenie.specs.readers.styled_runs import Run, styled_text_of
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.tables.sheets import NOT_CALCULATED

_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})["']""")
# A formula with no stored result. One whose result is an empty text has `t="str"`.
_BARE_FORMULA = re.compile(
    rb"""<c r="([A-Z]{1,3}\d{1,7})"(?![^<>]*t="str")[^<>]*+>"""
    rb"<f[^<>]*+>[^<>]*+(?:</f>)?(?:<v ?/>|<v></v>)?</c>"
)
_INLINE_RICH_TEXT = re.compile(rb"""(?s)<c r="([A-Z]{1,3}\d{1,7})"[^<>]*+>(<is><r>(?:(?!</?is>).)*+</is>)""")
# Such as `000`, `0.0` or `"REQ-"000`: the formats by which a number is shown as an ID.
_LITERAL = r'(?:"[^"]*"|\\.|[-_ ])*'
_ID_FORMAT = re.compile(rf"(?P<before>{_LITERAL})#*(?P<digits>0+|#)(?:\.(?P<decimals>0{{1,9}}))?")
_QUOTING = re.compile(r'["\\]')


def rows_of_sheet(sheet: Any, xml: bytes) -> list[TableRow]:
    """Return the rows that hold anything, by their own numbers. A merged cell is repeated downwards."""
    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    texts: dict[int, list[str]] = {}
    size = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        size += len(cells)
        _check_size(size, sheet.title)
        row = [_text_of(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        if row:
            texts[number] = row
    # openpyxl gives the styles within a text only for shared texts.
    for name, content in _INLINE_RICH_TEXT.findall(xml):
        column, number, _, _ = _boundaries(name)
        if number in texts and b"<strike" in content:
            runs = [
                _run_of(part, cell_is_struck=False) for part in CellRichText.from_tree(fromstring(content))
            ]
            _put(texts[number], column - 1, _text_of_runs(runs))
    for name in _BARE_FORMULA.findall(xml):
        column, number, _, _ = _boundaries(name)
        _put(texts.setdefault(number, []), column - 1, NOT_CALCULATED)
    merged: dict[int, set[int]] = {}
    for column, first, last in _merged_downwards(xml, max(texts, default=0)):
        size += last - first + column
        _check_size(size, sheet.title)
        if column >= len(texts.get(first, ())):
            continue
        for number in range(first + 1, last + 1):
            if number in texts:
                _put(texts[number], column, texts[first][column])
                merged.setdefault(number, set()).add(column)
    return [TableRow(number, texts[number], frozenset(merged.get(number, ()))) for number in sorted(texts)]


def _check_size(size: int, sheet_name: str) -> None:
    if size > MAX_CELLS:
        raise UnreadableError(f"The sheet {sheet_name} has over {MAX_CELLS:,} cells. Split it.")


def _boundaries(name: bytes) -> list[int]:
    return [number or 1 for number in range_boundaries(name.decode())]


def _merged_downwards(xml: bytes, last_row: int) -> Iterator[tuple[int, int, int]]:
    """Yield the column from 0, the first row and the last row of each cell that spans several rows."""
    for name in _MERGED_RANGE.findall(xml):
        column, first, _, last = _boundaries(name)
        if first < min(last, last_row):
            yield column - 1, first, min(last, last_row)


def _put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text


def _text_of(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    is_struck = cell.has_style and bool(cell.font.strike)
    if isinstance(value, CellRichText):
        runs = [_run_of(part, is_struck) for part in value]
    else:
        runs = [Run(_shown(value, cell), struck=is_struck)]
    return _text_of_runs(runs)


def _text_of_runs(runs: list[Run]) -> str:
    # Excel writes a carriage return as `_x000D_`.
    return normalise(styled_text_of(runs)).replace("_x000D_", "").replace("\r", "").strip()


def _run_of(part: TextBlock | str, cell_is_struck: bool) -> Run:
    if isinstance(part, TextBlock):
        return Run(part.text or "", struck=bool(part.font.strike))
    return Run(part, struck=cell_is_struck)


def _shown(value: object, cell: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    found = _ID_FORMAT.fullmatch(cell.number_format)
    if not found:
        # Excel shows 15 digits, so 1.1 + 0.1 reads 1.2.
        return f"{value:.15g}"
    whole, point, decimals = f"{value:.{len(found['decimals'] or '')}f}".partition(".")
    return _QUOTING.sub("", found["before"]) + whole.zfill(len(found["digits"])) + point + decimals
