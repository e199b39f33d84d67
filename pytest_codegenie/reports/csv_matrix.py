"""The matrix as CSV for a spreadsheet."""

from __future__ import annotations

import csv
import io

from pytest_codegenie._util.words import printable
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.trace.model import Trace, TracedRequirement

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
    "place",
)
_EXCEL_CELL_LIMIT = 32_767
_STARTS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def render(trace: Trace) -> str:
    """Return the file's text, with one row per requirement."""
    buffer = io.StringIO()
    # Without a byte-order mark, Excel garbles accents.
    buffer.write("\ufeff")
    # Quoting everything keeps a `;` from splitting a cell.
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    writer.writerow(_HEADER)
    for requirement in trace.requirements:
        writer.writerow(map(as_text, _row(requirement, trace)))
    return buffer.getvalue()


def as_text(value: str) -> str:
    """Return the value as a cell that fits Excel's limit, and that no spreadsheet takes for a formula."""
    value = printable(value)
    if value.lstrip().startswith(_STARTS_A_FORMULA):
        value = f"'{value}"
    if len(value) > _EXCEL_CELL_LIMIT:
        value = value[: _EXCEL_CELL_LIMIT - 1] + "…"
    return value


def _row(requirement: TracedRequirement, trace: Trace) -> list[str]:
    """Return a requirement's cells, in the order of `_HEADER`."""
    line = ""
    if not requirement.source.place:
        line = str(requirement.source.line)
    return [
        requirement.key,
        requirement.id,
        requirement.verdict,
        requirement.status,
        requirement.title,
        requirement.text,
        requirement.source.path,
        line,
        "\n".join(requirement.parents),
        "\n".join(requirement.cases),
        "\n".join(requirement.tests),
        "\n".join(requirement.reasons),
        "complete" if trace.run.complete else "partial",
        "\n".join(evidence_lines(requirement, trace)),
        requirement.source.place,
    ]
