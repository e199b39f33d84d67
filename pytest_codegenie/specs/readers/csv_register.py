"""Read a register of requirements that is kept as CSV or TSV."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.rules.tables.document import document_from_rows
from pytest_codegenie.specs.rules.tables.rows import TableRow

_DELIMITERS = ",;\t|"
_SAMPLE_LENGTH = 20_000
# Excel's way to name the delimiter: a first line of `sep=;`.
_DELIMITER_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n')


def read(file: SpecFile) -> Document | None:
    """Return the requirements in the file, or None if it holds other data."""
    text = normalise(file.text)
    declared = _DELIMITER_LINE.match(text)
    if declared:
        delimiter = declared[1]
        # The line break stays, so that the line numbers hold.
        text = text[declared.end() - 1 :]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _regularity(text[:_SAMPLE_LENGTH], candidate))
    document = document_from_rows(_parse_rows(text, delimiter), file)
    if document is not None:
        _check_quotes_close(text, delimiter)
    return document


def _parse_rows(text: str, delimiter: str) -> list[TableRow]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    rows = []
    line = 1
    try:
        for cells in reader:
            rows.append(TableRow(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableError(f"It is not valid CSV: {error}. Check that row's quotes.", line) from error
    return rows


def _regularity(sample: str, delimiter: str) -> tuple[int, int]:
    """Return how many rows have the commonest width, and that width.

    The right delimiter gives every row the same width.
    """
    widths = Counter(len(row.cells) for row in _parse_rows(sample, delimiter) if len(row.cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _check_quotes_close(text: str, delimiter: str) -> None:
    """Raise if a quote never closes. It would swallow the rows after it, and shrink the total unseen."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    line = 1
    while True:
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            # A stray quote within one line loses no row. The csv module has one class for all its errors.
            if reader.line_num > line or "end of data" in str(error):
                message = "A quote opens in this row and never closes. Close it."
                raise UnreadableError(message, line) from error
        line = reader.line_num + 1
