"""The trace as an Excel workbook, for filing: summary, matrix, tests, attestations and findings."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font, PatternFill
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
_WIDEST = 70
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
    for number, cells in enumerate(zip(header, *first, strict=True), 1):
        longest = max(len(line) for cell in cells for line in cell.split("\n"))
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 4, _WIDEST)
    sheet.freeze_panes = "B2"
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape"
    header_cells = _cells(sheet, header)
    for cell in header_cells:
        cell.font = Font(bold=True)
        cell.fill = _HEADER_FILL
    sheet.append(header_cells)
    count = 1
    for row in chain(first, rows):
        sheet.append(_cells(sheet, row))
        count += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{count}"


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
