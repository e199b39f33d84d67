"""The matrix as CSV for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator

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
    "level",
    "methods",
    "verified_how",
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
    writer.writerows(map(as_text, row) for row in matrix_rows(trace))
    return buffer.getvalue()


def matrix_rows(trace: Trace) -> Iterator[list[str]]:
    """Yield the header and then each requirement's cells. Each attribute has a column after our own."""
    keys = list(dict.fromkeys(key for requirement in trace.requirements for key in requirement.attributes))
    yield [*_HEADER, *(f"{key} (spec)" if key in _HEADER else key for key in keys)]
    for requirement in trace.requirements:
        yield _row(requirement, trace) + [requirement.attributes.get(key, "") for key in keys]


def as_text(value: str) -> str:
    """Return the value as a cell that fits Excel's limit, and that no spreadsheet takes for a formula."""
    if value.lstrip().startswith(_STARTS_A_FORMULA):
        value = f"'{value}"
    return fitted(value)


def fitted(value: str) -> str:
    """Return the value without control characters, cut to the length that Excel allows."""
    value = printable(value)
    if len(value) > _EXCEL_CELL_LIMIT:
        return value[: _EXCEL_CELL_LIMIT - 1] + "…"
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
        requirement.level,
        "\n".join(requirement.methods),
        requirement.means,
    ]
