"""Tables for a terminal. This module shares out the width and wraps the cells, and tabulate lays them out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from pytest_codegenie.reports.wrapping import safe_lines, width_of, word_widths, wrap

#: Takes the position of a column among the headers and one line of a cell, and returns that line in colour.
Style = Callable[[int, str], str]

# tabulate puts this many spaces between two columns, and after the text of a header.
_GAP = 2
# How far a line that continues another is indented.
_HANG = 2
# A long word in one column does not squeeze the text of another below this width.
_READABLE_WIDTH = 20
# The first column names the rows, so it may take this much of the terminal whatever the others need.
_SHARE_FOR_NAMES = 0.4
# tabulate would widen a whole column for one long word, so it gets a row of these in the word's place.
# No cell holds this character, since `safe_lines` escapes it.
_PLACEHOLDER = "\uffff"


@dataclass
class _Column:
    """One column of a table, with text that is safe to print."""

    #: Among the caller's headers.
    position: int
    header: str
    cells: list[str]
    width: int


def _unstyled(column: int, line: str) -> str:
    return line


def table(
    headers: Sequence[str], rows: Sequence[Sequence[str]], width: int, style: Style = _unstyled
) -> list[str]:
    """Return the lines of a table for a terminal that is `width` columns wide.

    The widest columns give way first, and a column that is empty throughout is left out. A word that is too
    long for its column is not cut: it makes its own line longer.
    """
    columns = _columns_with_text(headers, rows)
    if not columns:
        return []
    _narrow_to_fit(columns, width)
    wrapped = [[wrap(cell, column.width, _HANG, width) for cell in column.cells] for column in columns]
    lines: list[Sequence[str]] = []
    for row in zip(*wrapped, strict=True):
        lines += zip_longest(*row, fillvalue="")
    return _lay_out(columns, lines, style)


def _columns_with_text(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[_Column]:
    """Return the columns that are not empty, each as wide as its longest line."""
    columns = []
    for position, header in enumerate(headers):
        safe_header = " ".join(safe_lines(header))
        cells = ["\n".join(safe_lines(row[position])) for row in rows]
        text = "\n".join(cells)
        if text.strip() or not rows:
            width = max(width_of(safe_header) + _GAP, *map(width_of, text.split("\n")))
            columns.append(_Column(position, safe_header, cells, width))
    return columns


def _narrow_to_fit(columns: list[_Column], terminal_width: int) -> None:
    """Take width from the widest columns, until the table fits or no column can spare any."""
    room = terminal_width - _GAP * (len(columns) - 1)
    if sum(column.width for column in columns) <= room:
        return
    minimums = _minimum_widths(columns, room, terminal_width)
    widths = minimums
    for limit in range(room, 0, -1):
        widths = [
            max(min(column.width, limit), least) for column, least in zip(columns, minimums, strict=True)
        ]
        if sum(widths) <= room:
            break
    for column, width in zip(columns, widths, strict=True):
        column.width = width


def _minimum_widths(columns: list[_Column], room: int, terminal_width: int) -> list[int]:
    """Return what each column needs for its header, and for its longest word that there is room for."""
    minimums = [width_of(column.header) + _GAP for column in columns]
    reserved = [
        max(least, min(column.width, _READABLE_WIDTH))
        for column, least in zip(columns, minimums, strict=True)
    ]
    for index, column in enumerate(columns):
        wanted = word_widths("\n".join(column.cells), terminal_width)
        if index == 0:
            # The first line of a row names it. A key or a path may hold spaces.
            wanted.update(width_of(cell.partition("\n")[0]) for cell in column.cells)
        else:
            # A word that starts a continued line is indented.
            wanted.update([min(width + _HANG, column.width) for width in wanted])
        available = max(room - sum(reserved), 0) + reserved[index]
        if index == 0:
            available = max(available, int(terminal_width * _SHARE_FOR_NAMES))
        longest = max((width for width in wanted if width <= available), default=0)
        minimums[index] = max(minimums[index], longest)
        reserved[index] = max(reserved[index], longest)
    return minimums


def _lay_out(columns: list[_Column], lines: list[Sequence[str]], style: Style) -> list[str]:
    """Pad and colour the lines of the wrapped cells, and put the header above them."""
    from tabulate import tabulate

    body = []
    too_long = []
    for number, line in enumerate(lines):
        cells = []
        for column, text in zip(columns, line, strict=True):
            styled = style(column.position, text)
            if width_of(text) <= column.width:
                cells.append(styled)
            else:
                placeholder = _PLACEHOLDER * column.width
                cells.append(placeholder)
                too_long.append((number, placeholder, styled))
        body.append(cells)
    headers = [column.header for column in columns]
    laid_out = tabulate(body, headers, tablefmt="simple", disable_numparse=True, preserve_whitespace=True)
    header, dashes, *padded = laid_out.split("\n")
    for number, placeholder, styled in too_long:
        padded[number] = padded[number].replace(placeholder, styled, 1)
    return [header, dashes, *padded]
