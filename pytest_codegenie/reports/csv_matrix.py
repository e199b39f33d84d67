"""The matrix as CSV for a spreadsheet."""

from __future__ import annotations

import csv
import io

from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.trace.model import Trace

_HEADER = (
    "key",
    "id",
    "verdict",
    "status",
    "title",
    "text",
    "spec",
    "line",
    "parents",
    "cases",
    "tests",
    "reasons",
    "run",
    "proof",
)
_EXCEL_CELL_LIMIT = 32_767
_STARTS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def render(trace: Trace) -> str:
    # Without a byte-order mark Excel garbles accents. Quoting everything keeps a `;` from splitting a cell.
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    writer.writerow(_HEADER)
    run = "complete" if trace.run.complete else "partial"
    for r in trace.requirements:
        lists = ("\n".join(items) for items in (r.parents, r.cases, r.tests, r.reasons))
        cells = (
            r.key,
            r.id,
            r.verdict,
            r.status,
            r.title,
            r.text,
            r.source.path,
            str(r.source.line),
            *lists,
            run,
            "\n".join(evidence_lines(r, trace)),
        )
        writer.writerow(map(as_text, cells))
    return buffer.getvalue()


def as_text(value: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    value = printable(value)
    value = f"'{value}" if value.lstrip().startswith(_STARTS_A_FORMULA) else value
    return value if len(value) <= _EXCEL_CELL_LIMIT else value[: _EXCEL_CELL_LIMIT - 1] + "…"
