"""Read a whole table: find its header, classify its columns, and collect the entries of its rows."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.tables.cell_lists import one_row_for_each_id, with_entries_in_cells
from pytest_codegenie.specs.rules.tables.columns import Columns, classify_columns
from pytest_codegenie.specs.rules.tables.headers import header_name, header_role
from pytest_codegenie.specs.rules.tables.id_column import trust_id_header
from pytest_codegenie.specs.rules.tables.rows import (
    IdShapes,
    TableRow,
    add_attributes_of_row,
    add_tests_of_row,
    continue_entry,
    entries_of_case_row,
    entries_of_requirement_row,
)
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

MAX_COLUMNS = 1000
_MAX_HEADER_ROWS = 20


@dataclass(frozen=True)
class SpecTable:
    """What was found in a table."""

    columns: Columns
    entries: list[SpecEntry] = field(default_factory=list)
    #: The lines of the rows that have text, but no ID that can be read.
    lines_without_id: list[int] = field(default_factory=list)

    def missing_id_findings(self, path: str) -> list[Finding]:
        """Return a finding for each row that has text but no ID."""
        message = "This row has text but no ID that can be read, so it is not counted. Give it an ID."
        return [Code.MISSING_ID.finding(message, Source(path, line)) for line in self.lines_without_id]


def read_table(
    rows: list[TableRow], id_rules: IdRules, *, is_register: bool = False, is_announced: bool = False
) -> SpecTable:
    """Return the columns and entries of a table.

    A register is a file that is one table. There, a column headed as requirement IDs may hold any word.
    `is_announced` says that a heading or a name calls the rows requirements.
    """
    rows = _limit_width(rows, id_rules)
    width = max((len(row.cells) for row in rows), default=0)
    rows = [row.padded(width) for row in rows if any(row.cells)]
    header, body = _split_header(rows, id_rules, width)
    header, body = _folded(header, body)
    columns = classify_columns(header, [row.cells for row in body], id_rules)
    shapes = trust_id_header(columns, body, id_rules, is_register=is_register, is_announced=is_announced)

    table = SpecTable(columns)
    group_rows = _group_rows(body, columns, id_rules)
    for row in body:
        # A long table may repeat its header.
        if row.cells != header and row.line not in group_rows:
            for single_row in one_row_for_each_id(row, columns, id_rules):
                _add_row(table, single_row, id_rules, shapes)

    # A table that links tests may only repeat what a design document defines.
    only_summarises = is_register or _links_tests(table)
    for entry in table.entries:
        entry.form = ("table", *columns.names, *entry.form)
        if columns.only_cites:
            entry.kind = "link"
            entry.status = "active"
            entry.attributes = {}
        elif entry.kind == "definition" and only_summarises:
            entry.kind = "summary"
    return table


def _limit_width(rows: list[TableRow], id_rules: IdRules) -> list[TableRow]:
    """Return the rows with at most `MAX_COLUMNS` cells, or raise if that could lose a requirement.

    A spreadsheet may save thousands of empty columns, and a wide table of plain data is not a spec.
    """
    if all(len(row.cells) <= MAX_COLUMNS for row in rows):
        return rows
    too_wide = [row for row in rows if any(row.cells[MAX_COLUMNS:])]
    if not too_wide:
        return [TableRow(row.line, row.cells[:MAX_COLUMNS], row.merged) for row in rows]
    for row in rows:
        if any(id_rules.opening(plain(cell)) for cell in row.cells if cell):
            message = f"This row has more than {MAX_COLUMNS:,} columns. Split the table."
            raise UnreadableError(message, too_wide[0].line)
    return []


def _split_header(rows: list[TableRow], id_rules: IdRules, width: int) -> tuple[list[str], list[TableRow]]:
    """Return the header and the rows under it.

    The header is the likeliest row above the first ID, since a title may stand above it.
    """
    above: list[TableRow] = []
    for row in rows[:_MAX_HEADER_ROWS]:
        is_title = width > 1 and _count_filled(row) == 1
        if not is_title and row.holds_id(id_rules):
            # The name of a column may look like an ID.
            is_header = not above and _count_known(row) >= 2 and not parse_leading_id(row.cells[0], id_rules)
            if not is_header:
                break
        above.append(row)
    if not above:
        return [""] * width, rows
    header = max(above, key=lambda row: (_count_known(row), _count_filled(row)))
    return header.cells, rows[above.index(header) + 1 :]


def _folded(header: list[str], body: list[TableRow]) -> tuple[list[str], list[TableRow]]:
    """Return a table whose right half repeats the columns of its left one, with a row for each half."""
    half, gap = divmod(len(header), 2)
    left, right = header[:half], header[half + gap :]
    if (gap and header[half]) or half < 2 or left[0] != right[0] or header_role(header_name(left[0])) != "id":
        return header, body
    if any(second not in ("", first) for first, second in zip(left, right, strict=True)):
        return header, body
    rows = []
    for row in body:
        for start in (0, half + gap):
            cells = row.cells[start : start + half]
            if any(cells) and start not in row.merged:
                rows.append(TableRow(row.line, cells))
    return left, rows


def _group_rows(body: list[TableRow], columns: Columns, id_rules: IdRules) -> set[int]:
    """Return the lines of the rows such as "3 | Hardware", which number sections among rows with real IDs."""
    numbered = [row for row in body if plain(row.cell(columns.requirement)).replace(".", "").isdecimal()]
    if not numbered:
        return set()
    with_id = sum(bool(id_rules.opening(plain(row.cell(columns.requirement)))) for row in body)
    if with_id <= len(numbered):
        return set()
    return {
        row.line for row in numbered if _count_filled(row) <= 2 and not OBLIGATION.search(" ".join(row.cells))
    }


def split_at_headers(rows: list[TableRow], id_rules: IdRules) -> list[list[TableRow]]:
    """Return the tables that stand one under another on a sheet, each with a header of its own."""
    tables: list[list[TableRow]] = [[]]
    has_header = False
    for row in rows:
        if any(0 < len(cell) < 20 and header_role(header_name(cell)) == "id" for cell in row.cells[:3]):
            is_header = _count_known(row) >= 2 and not row.holds_id(id_rules)
            if is_header and has_header:
                tables.append([])
            has_header = has_header or is_header
        tables[-1].append(row)
    return tables


def _count_filled(row: TableRow) -> int:
    return sum(map(bool, row.cells))


def _count_known(row: TableRow) -> int:
    """Return how many of the cells are headers that we know."""
    return sum(len(cell) < 40 and header_role(header_name(cell)) is not None for cell in row.cells)


def _add_row(table: SpecTable, row: TableRow, id_rules: IdRules, shapes: IdShapes) -> None:
    columns = table.columns
    if columns.case is not None:
        entries = entries_of_case_row(row, columns, id_rules)
    elif columns.requirement in row.merged and table.entries:
        continue_entry(table.entries[-1], row, columns, id_rules)
        return
    elif columns.requirement is not None:
        entries = entries_of_requirement_row(row, columns, id_rules, shapes)
        if not entries and table.entries and not row.cell(columns.requirement):
            # The ID cell is merged with the one above, so the row lists more tests for that ID.
            add_tests_of_row(table.entries[-1], row, columns, id_rules)
            if not row.cell(columns.text if columns.criteria is None else columns.title):
                add_attributes_of_row(table.entries[-1], row, columns)
    else:
        table.entries.extend(with_entries_in_cells([], row, columns, id_rules))
        return
    if columns.case is None:
        entries = with_entries_in_cells(entries, row, columns, id_rules)
    table.entries.extend(entries)
    lists_ids = id_rules.opening(plain(row.cell(columns.requirement)).lstrip("`["))
    has_words = any(map(str.isalpha, row.cell(columns.text)))
    if not entries and has_words and not lists_ids:
        table.lines_without_id.append(row.line)


def _links_tests(table: SpecTable) -> bool:
    """Return whether the table has a column for tests, or names a test anywhere."""
    if any(table.columns.roles[column] == "tests" for column in table.columns.tests):
        return True
    return any(entry.cases or entry.named_tests for entry in table.entries)
