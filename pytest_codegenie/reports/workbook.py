"""The trace as an Excel workbook, for filing: summary, matrix, tests, attestations and findings."""

from __future__ import annotations

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.styles.fonts import DEFAULT_FONT
from openpyxl.utils import get_column_letter

from pytest_codegenie.reports.csv_matrix import fitted, matrix_rows
from pytest_codegenie.reports.evidence_text import evidence_totals
from pytest_codegenie.reports.grouping import specs_worst_first
from pytest_codegenie.reports.matrix_text import after_headline, headline, spec_row
from pytest_codegenie.reports.run_text import failing_without_a_link, gates_in_short, run_facts
from pytest_codegenie.specs.model import WORKBOOK_CREATOR
from pytest_codegenie.trace.model import Trace

# Column widths, in characters, go by the first rows.
_ROWS_MEASURED = 200
_WIDEST = 60
_MARGIN = 4
_PAGE_WIDTH = 160
# Row heights, in points. The greater is Excel's limit.
_LINE_HEIGHT = 15
_HIGHEST = 409
# Excel reads `_x000A_` as an escape, unless its own underscore is escaped.
_LOOKS_ESCAPED = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
_WRAPPED = Alignment(vertical="top", wrap_text=True)
_HEADER_FILL = PatternFill("solid", fgColor="DDE3EA")


def render(trace: Trace) -> bytes:
    """Return the file's content."""
    workbook = Workbook(write_only=True)
    workbook.properties.creator = WORKBOOK_CREATOR
    _add_sheet(workbook, "Summary", _summary(trace))
    _add_sheet(workbook, "Matrix", matrix_rows(trace))
    _add_sheet(workbook, "Tests", _tests(trace))
    _add_sheet(workbook, "Attestations", _attestations(trace))
    _add_sheet(workbook, "Findings", _findings(trace))
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def _add_sheet(workbook: Workbook, name: str, rows: Iterator[Sequence[str]]) -> None:
    """Add a sheet whose first row is a frozen header with filters."""
    sheet = workbook.create_sheet(name)
    header, *first = islice(rows, _ROWS_MEASURED)
    widths = []
    for number, cells in enumerate(zip(header, *first, strict=True), 1):
        longest = max(len(line) for cell in cells for line in cell.split("\n"))
        widths.append(min(longest + _MARGIN, _WIDEST))
        sheet.column_dimensions[get_column_letter(number)].width = widths[-1]
    sheet.freeze_panes = "B2"
    _set_up_printing(sheet, sum(widths))
    header_cells = _cells(sheet, header)
    for cell in header_cells:
        cell.font = Font(name=DEFAULT_FONT.name, size=DEFAULT_FONT.size, bold=True)
        cell.fill = _HEADER_FILL
    sheet.append(header_cells)
    count = 1
    for row in chain(first, rows):
        count += 1
        # LibreOffice does not fit a row to its text on opening, and would show only the first line.
        lines = max(map(_lines_taken, row, widths))
        if lines > 1:
            sheet.row_dimensions[count].height = min(lines * _LINE_HEIGHT, _HIGHEST)
        sheet.append(_cells(sheet, row))
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{count}"


def _set_up_printing(sheet: Any, width: int) -> None:
    """Shrink the sheet to few pages across, each with the header and the first column."""
    sheet.print_title_rows = "1:1"
    sheet.print_title_cols = "A:A"
    sheet.page_setup.orientation = "landscape"
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    sheet.page_setup.fitToWidth = math.ceil(width / _PAGE_WIDTH)
    sheet.page_setup.fitToHeight = 0


def _lines_taken(text: str, width: int) -> int:
    """Return about how many lines a text wraps to in a column."""
    room = max(width - _MARGIN, 1)
    return sum(max(math.ceil(len(line) / room), 1) for line in text.split("\n"))


def _cells(sheet: Any, values: Iterable[str]) -> list[Any]:
    """Return cells of text. Left to itself, openpyxl makes a formula of what starts with `=`."""
    cells = []
    for value in values:
        cell = WriteOnlyCell(sheet, _LOOKS_ESCAPED.sub("_x005F_", fitted(value)) or None)
        if value:
            cell.data_type = "s"
            # Or it would become one when someone edits the cell.
            cell.quotePrefix = value.startswith(("=", "+", "-", "@"))
            cell.alignment = _WRAPPED
        cells.append(cell)
    return cells


def _summary(trace: Trace) -> Iterator[Sequence[str]]:
    yield "item", "value"
    yield "Gates", gates_in_short(trace)
    for gate in trace.gates:
        outcome = "passed" if gate.passed else f"failed: {'; '.join(gate.shortfalls)}"
        yield f"Gate {gate.name}", "\n".join([outcome, *gate.notes])
    yield "Requirements", headline(trace.summary) + after_headline(trace)
    for reason in trace.run.partial_reasons:
        yield "Partial run", reason
    for label, tests in zip(
        ("Failed unlinked test", "Failed probe"), failing_without_a_link(trace), strict=True
    ):
        yield from ((label, test.nodeid) for test in tests)
    for total in evidence_totals(trace):
        yield "Evidence", total
    yield from run_facts(trace.run)
    for path, summary in specs_worst_first(trace):
        _, verified, others = spec_row(path, summary)
        yield path, f"{verified} verified; {others}".removesuffix("; ")


def _tests(trace: Trace) -> Iterator[Sequence[str]]:
    yield "test", "outcome", "links", "outcome by run", "checked", "place", "message", "traceback"
    for test in trace.tests:
        runs = [f"{each.label}: {each.outcome}" for each in test.attempts if each.label]
        checked = {str(each.checked).lower() for each in test.attempts if each.checked is not None}
        traceback = next((each.traceback for each in test.attempts if each.traceback), ())
        yield (
            test.nodeid,
            test.outcome,
            "\n".join([*test.requirements, *test.cases]),
            "\n".join(runs),
            ", ".join(sorted(checked)),
            str(test.source),
            test.message,
            "\n".join(traceback),
        )


def _attestations(trace: Trace) -> Iterator[Sequence[str]]:
    yield (
        "requirement",
        "attested",
        "method",
        "result",
        "state",
        "by",
        "at",
        "note",
        "files",
        "expires",
        "record",
    )
    for requirement in trace.requirements:
        for each in requirement.attestations:
            state = "current"
            if each.superseded:
                state = "replaced"
            elif each.outdated:
                state = f"out of date: {each.outdated}"
            what = (requirement.key, each.subject, each.method, each.result, state)
            yield *what, each.by, each.at, each.note, "\n".join(each.files), each.expires, each.record


def _findings(trace: Trace) -> Iterator[Sequence[str]]:
    yield "severity", "code", "place", "message"
    for finding in trace.findings:
        yield finding.severity, finding.code, str(finding.source), finding.message
