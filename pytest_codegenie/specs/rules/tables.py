"""The rows of a Markdown, HTML, pasted or CSV table, as entries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.columns import Columns, classify, header_name, header_role
from pytest_codegenie.specs.rules.entries import Entry, requirement_references
from pytest_codegenie.specs.rules.marked import is_struck, plain, unstruck
from pytest_codegenie.specs.rules.openers import Opener, parse_opener
from pytest_codegenie.specs.rules.references import find_references
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_WORD

_FREE_FORM_ID = re.compile(r"[\w.:/-]{1,80}")

MAX_COLUMNS = 1000


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    #: Marked text.
    cells: list[str]


@dataclass(frozen=True)
class Table:
    columns: Columns
    entries: list[Entry]
    #: The rows that hold something, but no ID that we can read.
    rows_without_id: list[TableRow]


def read_table(rows: list[TableRow], rules: IdRules, *, is_register: bool = False) -> Table:
    """In a register, a column headed as requirement IDs may hold IDs of any shape."""
    rows = _within_limit(rows, rules)
    width = max((len(row.cells) for row in rows), default=0)
    rows = [TableRow(r.line, r.cells + [""] * (width - len(r.cells))) for r in rows if any(r.cells)]
    header, body = _split_header(rows, rules, width)
    columns = classify(header, [row.cells for row in body], rules)
    numbered = any(
        columns.names[i].endswith("id") and body and body[0].cells[i][:1].isdigit()
        for i in columns.having("id")
    )
    free_form = (is_register or numbered) and _take_free_form_ids(columns, rules)
    entries: list[Entry] = []
    without_id = []
    for row in body:
        if row.cells == header:
            continue
        if columns.case is not None:
            found = list(_case_entries(row, columns, columns.case, rules))
        elif columns.requirement is not None:
            found = list(_requirement_entries(row, columns, columns.requirement, rules, free_form))
        else:
            break
        if not found and entries and columns.case is None and not row.cells[columns.requirement or 0]:
            # Merged cells: further tests of the row above.
            _take_tests(entries[-1], row, columns, rules)
        if not found and columns.text is not None and row.cells[columns.text]:
            without_id.append(row)
        entries += found
    has_links = any(columns.roles[i] == "tests" for i in columns.tests) or any(
        entry.cases or entry.named_tests for entry in entries
    )
    for entry in entries:
        entry.form = ("table", *columns.names, *entry.form)
        if entry.kind == "definition" and (has_links or is_register):
            entry.kind = "summary"
    return Table(columns, entries, without_id)


def _within_limit(rows: list[TableRow], rules: IdRules) -> list[TableRow]:
    """A spreadsheet may save thousands of empty columns, and a wide table of plain data is no spec."""
    if all(len(row.cells) <= MAX_COLUMNS for row in rows):
        return rows
    cut = [TableRow(row.line, row.cells[:MAX_COLUMNS]) for row in rows]
    wide = next((row for row in rows if any(row.cells[MAX_COLUMNS:])), None)
    if wide is None:
        return cut
    if any(rules.opening(cell) for row in rows for cell in map(plain, filter(None, row.cells))):
        raise UnreadableError(f"This row has more than {MAX_COLUMNS:,} columns. Split the table.", wide.line)
    return []


def unnumbered(path: str, line: int) -> Finding:
    message = "This row has text but no ID that can be read, so it is not counted. Give it an ID."
    return Code.MISSING_ID.finding(message, Source(path, line))


def holds_id(row: TableRow, rules: IdRules) -> bool:
    return any(parse_opener(cell, rules) for cell in row.cells)


def _split_header(rows: list[TableRow], rules: IdRules, width: int) -> tuple[list[str], list[TableRow]]:
    """The header is the likeliest row above the first ID: a title may stand above it."""

    def known_words(row: TableRow) -> int:
        return sum(len(cell) < 40 and header_role(header_name(cell)) is not None for cell in row.cells)

    above: list[TableRow] = []
    for row in rows[:20]:
        is_title = sum(map(bool, row.cells)) == 1 < width
        if holds_id(row, rules) and not is_title and (above or known_words(row) < 2 or _opens(row, rules)):
            break
        above.append(row)
    if not above:
        return [""] * width, rows
    header = max(above, key=lambda row: (known_words(row), sum(map(bool, row.cells))))
    return header.cells, rows[above.index(header) + 1 :]


def _opens(row: TableRow, rules: IdRules) -> bool:
    return parse_opener(row.cells[0], rules) is not None


def _take_free_form_ids(columns: Columns, rules: IdRules) -> bool:
    named = columns.having("id")
    if columns.requirement is None and named and any(map(REQUIREMENT_WORD.search, columns.names)):
        columns.requirement, columns.case = named[0], None
    return (
        columns.requirement in named and columns.says_requirements and not (rules.prefixes or rules.pattern)
    )


def _requirement_entries(
    row: TableRow, columns: Columns, index: int, rules: IdRules, free_form: bool
) -> Iterator[Entry]:
    cell = row.cells[index]
    opener = parse_opener(cell, rules)
    # A word without text is a heading or a total.
    if (
        free_form
        and _FREE_FORM_ID.fullmatch(cell)
        and (_cell(row, columns.text) or _cell(row, columns.title))
    ):
        opener = Opener(cell)
    if opener is None:
        listed = plain(unstruck(cell))
        if columns.tests and rules.opening(listed.lstrip("`")):
            for identifier in find_references(listed, rules, row.line).ids:
                text = plain(_cell(row, columns.text))
                entry = Entry(
                    identifier, row.line, "summary" if text else "link", (listed,), paragraphs=[text]
                )
                _take_tests(entry, row, columns, rules)
                yield entry
        return
    title, text = (_cell(row, i) for i in (columns.title, columns.text))
    beside_id = plain(opener.rest)
    has_text_column = columns.title is not None or columns.text is not None
    is_label = beside_id.startswith("(") and not has_text_column
    entry = Entry(
        opener.id, row.line, "definition" if has_text_column or (beside_id and not is_label) else "link"
    )
    entry.title = (
        plain(title) or opener.title or (beside_id if text and not beside_id.startswith("(") else "")
    )
    entry.paragraphs = [plain(text) or ("" if title else beside_id)]
    if opener.struck or is_struck(text or title):
        entry.take_status("withdrawn", "struck out")
    for words in (beside_id, entry.title, entry.text):
        entry.take_status(*statuses.of_text(words))
    for i in columns.having("status"):
        entry.take_status(*statuses.of_value(plain(row.cells[i])))
    for i in columns.having("parents"):
        entry.parents += requirement_references(plain(row.cells[i]), rules, row.line)
    _take_tests(entry, row, columns, rules)
    yield entry


def _take_tests(entry: Entry, row: TableRow, columns: Columns, rules: IdRules) -> None:
    for any_id in (True, False):
        # Together, so that a column of files qualifies a column of function names.
        cells = [row.cells[i] for i in columns.tests if (columns.roles[i] != "evidence") == any_id]
        if value := " ; ".join(filter(None, (plain(unstruck(cell)) for cell in cells))):
            entry.take_tests(value, rules, any_id=any_id)


def _case_entries(row: TableRow, columns: Columns, index: int, rules: IdRules) -> Iterator[Entry]:
    tests = Entry("", row.line)
    _take_tests(tests, row, columns, rules)
    covers = requirement_references(plain(unstruck(_cell(row, columns.requirement))), rules, row.line)
    wordy = [i for i in columns.tests if i != index and columns.names[i].endswith("case")]
    described = [*columns.having("case_text"), columns.title, columns.text, *wordy]
    title = next(filter(None, (plain(_cell(row, i)) for i in described)), "")
    opener = parse_opener(row.cells[index], rules)
    if opener and opener.id in tests.cases and (title or plain(opener.rest)):
        case = Entry(opener.id, row.line, "case", title=title or plain(opener.rest), covers=covers)
        case.named_tests = tests.named_tests
        for i in columns.having("steps"):
            keyword = f"{columns.names[i].title()} " if columns.names[i] in ("given", "when", "then") else ""
            case.steps += [keyword + step for step in plain(row.cells[i]).split("\n") if step]
        yield case
    else:
        for identifier in covers:
            yield Entry(identifier, row.line, "link", cases=tests.cases, named_tests=tests.named_tests)


def _cell(row: TableRow, index: int | None) -> str:
    return "" if index is None else row.cells[index]
