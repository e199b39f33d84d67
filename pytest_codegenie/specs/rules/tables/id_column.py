"""Decide when the header of an ID column is to be trusted, so that `1`, `2.1-a` and `UR_LOGIN` are IDs."""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.tables.columns import Columns
from pytest_codegenie.specs.rules.tables.rows import IdShapes, TableRow
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, REQUIREMENT_WORD

_SAMPLED_ROWS = 200
# These head any numbered list.
_COUNTERS = ("#", "no", "nr", "number", "key", "ref", "code", "№", "nº", "n°", "stt", "lp")
_NUMBER = re.compile(r"\d{1,4}(?:\.\d{1,3})*\.?")
_FEWEST_NUMBERED_ROWS = 3


def trust_id_header(
    columns: Columns, body: list[TableRow], id_rules: IdRules, *, is_register: bool, is_announced: bool
) -> IdShapes:
    """Return which words are IDs in this table. It may choose `columns.requirement` by its header."""
    id_columns = columns.with_role("id")
    if not id_columns and columns.requirement is None and is_announced and not id_rules.is_configured:
        return _trust_unheaded_numbers(columns, body)
    if not id_columns:
        return "usual"
    is_numbered = any(_starts_with_number(columns, column, body) for column in id_columns)
    if is_register or is_numbered:
        if columns.requirement is None and any(map(REQUIREMENT_WORD.search, columns.names)):
            columns.requirement = id_columns[0]
            columns.case = None
        if columns.requirement in id_columns and columns.says_requirements:
            columns.is_announced = True
            return "usual" if id_rules.is_configured else "any"

    column = columns.requirement
    if column is None:
        column = id_columns[0]
    if id_rules.is_configured or column not in id_columns or column in columns.tests:
        return "usual"
    if not _lists_requirements(columns, column, body, is_announced):
        return "usual"
    if columns.requirement is None:
        columns.requirement = column
        columns.case = None
        columns.is_announced = True
    return "numbered"


def _trust_unheaded_numbers(columns: Columns, body: list[TableRow]) -> IdShapes:
    """Take a column with no header for the IDs, if it numbers the sentences after it."""
    rows = body[:_SAMPLED_ROWS]
    for column, name in enumerate(columns.names[:-1][:3]):
        numbered = [row for row in rows if _NUMBER.fullmatch(plain(row.cells[column]))]
        numbers = {row.cells[column] for row in numbered}
        if name or len(numbers) < max(_FEWEST_NUMBERED_ROWS, len(rows) * 0.7):
            continue
        text_column = _column_of_sentences(columns, numbered, after=column)
        if text_column is not None:
            columns.requirement = column
            columns.text = text_column
            columns.case = None
            columns.is_announced = True
            if columns.title == text_column:
                columns.title = None
            return "numbered"
    return "usual"


def _column_of_sentences(columns: Columns, rows: list[TableRow], after: int) -> int | None:
    """Return the column that is headed as the text, or else the next that holds sentences."""
    for column in [*columns.with_role("text", "requirement"), *columns.with_role(None, "title")]:
        if column > after and _are_sentences([plain(row.cells[column]) for row in rows]):
            return column
    return None


def _are_sentences(texts: list[str]) -> bool:
    return sum(len(text.split()) > 2 or not text.isascii() for text in texts) * 2 > len(texts)


def _starts_with_number(columns: Columns, column: int, body: list[TableRow]) -> bool:
    return bool(body) and columns.names[column].endswith("id") and body[0].cells[column][:1].isdigit()


def _lists_requirements(columns: Columns, column: int, body: list[TableRow], is_announced: bool) -> bool:
    """Return whether the rows are requirements, going by everything but the shape of their IDs."""
    text_column = columns.text
    if text_column is None:
        text_column = columns.title
    if text_column is None or columns.only_cites or columns.says_other_things:
        return False
    if columns.requirement is None and columns.with_role("case_text", "steps"):
        return False
    texts = [plain(row.cells[text_column]) for row in body[:_SAMPLED_ROWS] if row.cells[text_column]]
    obliges = sum(OBLIGATION.search(text) is not None for text in texts) * 2 > len(texts)
    name = columns.names[column]
    if name.endswith(_COUNTERS) and not name.startswith(("id", "req")):
        signs = [columns.says_requirements, obliges, is_announced and _are_sentences(texts)]
        return sum(signs) >= 2
    return columns.says_requirements or obliges or (is_announced and _are_sentences(texts))
