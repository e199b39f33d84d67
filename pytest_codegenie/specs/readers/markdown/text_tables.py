"""Turn pandoc's grid, simple and multiline tables into tables of pipes, where their cells hold IDs."""

from __future__ import annotations

import re
from collections.abc import Container
from itertools import pairwise

from wcwidth import wcwidth

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.readers.source_lines import NumberedLine

_GRID_BORDER = re.compile(r"[ \t]*+\+(?:[-=:]++\+)++\s*+")
_COLUMN_DASHES = re.compile(r" *+-{2,}+(?: ++-{2,}+)++\s*+")
_FULL_LINE = re.compile(r" *+-{10,}+\s*+")
_DASHES = re.compile("-+")
_BEFORE_ID = re.compile(r"(?:[\W_]|<br>)*+")
_MOST_HEADER_LINES = 5

#: The line that a row starts on, and its cells.
_Row = tuple[int, list[str]]


def with_pipe_tables(
    lines: list[NumberedLine], prose: Container[int], id_rules: IdRules
) -> list[NumberedLine]:
    """Return the lines with each such table rewritten. Only a line in `prose` can start one."""
    result: list[NumberedLine] = []
    index = 0
    while index < len(lines):
        number, text = lines[index]
        rows: list[_Row] = []
        header: list[NumberedLine] = []
        end = index + 1
        if number in prose and _GRID_BORDER.fullmatch(text):
            rows, end = _grid_rows(lines, index)
        elif number in prose and _COLUMN_DASHES.fullmatch(text):
            header = _header_above(result)
            rows, end = _ruled_rows(lines, index, header)
        if any(_holds_id(cells, id_rules) for _, cells in rows):
            del result[len(result) - len(header) :]
            result += _as_pipe_table(rows)
        else:
            result += lines[index:end]
        index = end
    return result


def _holds_id(cells: list[str], id_rules: IdRules) -> bool:
    for cell in cells:
        decoration = _BEFORE_ID.match(cell)
        words = cell[decoration.end() if decoration else 0 :]
        if words.upper() == "ID" or id_rules.opening(words.replace("\\", "")):
            return True
    return False


def _as_pipe_table(rows: list[_Row]) -> list[NumberedLine]:
    width = max(len(cells) for _, cells in rows)
    lines = []
    for number, cells in rows:
        escaped = [re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in cells + [""] * (width - len(cells))]
        lines.append((number, f"| {' | '.join(escaped)} |"))
    first = rows[0][0]
    return [(first, ""), lines[0], (first, "|" + "---|" * width), *lines[1:], (rows[-1][0], "")]


def _grid_rows(lines: list[NumberedLine], start: int) -> tuple[list[_Row], int]:
    """Return the rows of the grid table that starts here, and the index after it."""
    edges = [found.start() for found in re.finditer(r"\+", lines[start][1])]
    groups: list[list[NumberedLine]] = [[]]
    end = start + 1
    while end < len(lines) and lines[end][1].lstrip().startswith(("|", "+")):
        if lines[end][1].lstrip().startswith("+"):
            groups.append([])
        else:
            groups[-1].append(lines[end])
        end += 1
    groups = [group for group in groups if group]
    # Some tables have a border only around their header and their body.
    if len(groups) <= 2 and all(_grid_cells(text, edges)[0].strip() for group in groups for _, text in group):
        groups = [[line] for group in groups for line in group]
    return [(group[0][0], _joined([_grid_cells(text, edges) for _, text in group])) for group in groups], end


def _grid_cells(text: str, edges: list[int]) -> list[str]:
    cells = text.strip().removeprefix("|").removesuffix("|").split("|")
    if len(cells) < len(edges):
        return cells
    # A bar inside a cell.
    return [cell.removeprefix("|") for cell in _cut(text.rstrip().removesuffix("|"), edges[:-1])]


def _header_above(above: list[NumberedLine]) -> list[NumberedLine]:
    """Return the lines of the header over a line of dashes, with the rule above them if there is one."""
    recent = above[-_MOST_HEADER_LINES:]
    for count, (_, text) in enumerate(reversed(recent), 1):
        if _FULL_LINE.fullmatch(text):
            return recent[-count:]
        if not text.strip():
            break
    return [line for line in recent[-1:] if line[1].strip()]


def _ruled_rows(lines: list[NumberedLine], start: int, header: list[NumberedLine]) -> tuple[list[_Row], int]:
    """Return the rows of the table whose columns this line of dashes marks, and the index after it."""
    starts = [0, *[found.start() for found in _DASHES.finditer(lines[start][1])][1:]]
    has_top_rule = bool(header) and _FULL_LINE.fullmatch(header[0][1]) is not None
    end = start + 1
    while end < len(lines) and not (
        _FULL_LINE.fullmatch(lines[end][1]) or _COLUMN_DASHES.fullmatch(lines[end][1])
    ):
        if not lines[end][1].strip() and not has_top_rule:
            break
        end += 1
    groups = [header[has_top_rule:], []]
    for number, text in lines[start + 1 : end]:
        # In a multiline table, an empty line ends each row.
        if not text.strip() or not has_top_rule:
            groups.append([])
        if text.strip():
            groups[-1].append((number, text))
    rows = [(group[0][0], _joined([_cut(text, starts) for _, text in group])) for group in groups if group]
    has_closing_rule = end < len(lines) and bool(lines[end][1].strip())
    return rows, end + has_closing_rule


def _cut(text: str, starts: list[int]) -> list[str]:
    """Cut a line at these columns of the screen, where a wide character takes two."""
    if not text.isascii():
        text = "".join(character + "\0" * (wcwidth(character) == 2) for character in text)
    return [text[start:end].replace("\0", "") for start, end in pairwise([*starts, len(text)])]


def _joined(cells_by_line: list[list[str]]) -> list[str]:
    """Return the cells of a row of several lines. An empty line or an item in one starts a new line."""
    cells = []
    for column in range(max(map(len, cells_by_line))):
        text = "\n".join(cells[column].strip() for cells in cells_by_line if column < len(cells)).strip()
        cells.append(re.sub(r"\\?\n(?:\n+|(?=- ))(?:- +)?|\\\n", "<br>", text).replace("\n", " "))
    return cells
