"""The matrix as Markdown. It has no timing or commit, so a committed copy changes only with the evidence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_codegenie._util.nodeids import by_function
from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Finding
from pytest_codegenie.reports.evidence_text import evidence_lines, evidence_totals
from pytest_codegenie.reports.grouping import by_spec, summaries_by_spec
from pytest_codegenie.reports.matrix_text import (
    SPEC_HEADERS,
    after_headline,
    attribute_lines,
    case_labels,
    headline,
    spec_row,
)
from pytest_codegenie.reports.probe_grid import as_table, coverage
from pytest_codegenie.specs.model import GENERATED_MARK
from pytest_codegenie.trace.model import Trace, TracedRequirement
from pytest_codegenie.trace.probe_grid import Cell, grid_of

# An underscore within a word is not emphasis, and test names read better without backslashes.
_NEEDS_A_BACKSLASH = re.compile(
    r"""
      [\\`*\[\]|~$]                              # markup wherever it stands
    | (?<![^\W_]) _  |  _ (?![^\W_])             # an underscore at the start or end of a word
    | ^ [#+=:-]                                  # what would open a heading, a list or a rule
    | (?: (?<=^\d) | (?<=^\d\d) ) \. (?=[ ])     # the dot that would open a numbered list
    """,
    re.VERBOSE,
)
_HTML_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>"})
# In a pull request, `@name` would notify a person.
_MENTION = re.compile(r"(?<!\w)@(?=\w)")


def render(trace: Trace) -> Iterator[str]:
    """Yield the whole report in pieces."""
    yield f"{GENERATED_MARK}. Do not edit. -->\n"
    yield from overview(trace)
    for path, requirements in by_spec(trace).items():
        yield f"\n## {text(path)}\n"
        yield from matrix(requirements, trace)
    for spec in trace.specs:
        if spec.non_coverage:
            yield f"\n## Not covered by {text(spec.path)}\n\n"
            for item in spec.non_coverage:
                yield f"- {text(item)}\n"
    yield from _probes(grid_of(trace))
    yield from findings(trace.findings, "## Findings")


def text(value: str) -> str:
    """Return a user's text, escaped so that none of it turns into markup."""
    escaped = _NEEDS_A_BACKSLASH.sub(r"\\\g<0>", printable(value).strip())
    escaped = escaped.translate(_HTML_ESCAPES)
    return _MENTION.sub("@<!-- -->", escaped)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Yield a table, row by row. The cells must be Markdown already."""
    yield f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}\n"
    for row in rows:
        yield f"| {' | '.join(row)} |\n"


def overview(trace: Trace) -> Iterator[str]:
    """Yield the top of the report: the title, why the run was partial, the totals and a row per spec."""
    yield "# Requirements matrix\n\n"
    if not trace.run.complete:
        yield "> **Partial run.**\n>\n"
        for reason in trace.run.partial_reasons:
            yield f"> - {text(reason)}\n"
        yield "\n"
    yield f"**{headline(trace.summary)}**{after_headline(trace)}.\n"
    for total in evidence_totals(trace):
        yield f"\n{text(total)}.\n"
    if trace.run.exclude_tests:
        yield f"\nLeft out of the suite: {text(', '.join(trace.run.exclude_tests))}.\n"
    rows = [spec_row(text(path), summary) for path, summary in summaries_by_spec(trace).items()]
    if rows:
        yield from table(SPEC_HEADERS, rows)


def matrix(requirements: Sequence[TracedRequirement], trace: Trace) -> Iterator[str]:
    """Yield the table with a row for each of these requirements, and a column for attributes if any has."""
    headers = ["Requirement", "Verdict", "Text", "Cases", "Tests", "Reasons"]
    if any(attribute_lines(requirement) for requirement in requirements):
        headers.append("Attributes")
    yield from table(
        headers, (_matrix_row(requirement, trace)[: len(headers)] for requirement in requirements)
    )


def findings(listed: Sequence[Finding], heading: str) -> Iterator[str]:
    """Yield a heading and a table of findings, or nothing if there are none."""
    if listed:
        yield f"\n{heading}\n"
        yield from table(["Severity", "Code", "Where", "Message"], map(_finding_row, listed))


def _matrix_row(requirement: TracedRequirement, trace: Trace) -> list[str]:
    verdict = f"{requirement.verdict} {requirement.means}".strip()
    if requirement.is_gap:
        verdict = f"**{verdict}**"
    return [
        text(requirement.key),
        verdict,
        text(requirement.text),
        text("\n".join(case_labels(requirement, trace))),
        text("\n".join(by_function(requirement.tests))),
        text("\n".join(requirement.reasons + evidence_lines(requirement, trace))),
        text("\n".join(attribute_lines(requirement))),
    ]


def _finding_row(finding: Finding) -> list[str]:
    return [finding.severity, text(finding.code), text(str(finding.source)), text(finding.message)]


def _probes(cells: list[Cell]) -> Iterator[str]:
    """Yield the section on probes, or nothing if the project has none."""
    if not cells:
        return
    grid = as_table(cells)
    rows = [[text(entry_point), *map(_probe_cell, row)] for entry_point, row in grid.rows.items()]
    yield f"\n## Probes\n\n{coverage(cells)}.\n"
    yield from table(["Entry point", *grid.categories], rows)


def _probe_cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    if cell.status == "passed":
        return cell.status
    return f"**{cell.status}**"
