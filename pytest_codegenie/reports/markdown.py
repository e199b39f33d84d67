"""The matrix as Markdown. It has no timing or commit, so a committed copy changes only with the evidence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.findings import Finding
from pytest_codegenie.reports.common import by_spec, headline, other_verdicts
from pytest_codegenie.reports.evidence_text import evidence_lines, evidence_totals
from pytest_codegenie.reports.probe_grid import as_table, coverage
from pytest_codegenie.specs.model import GENERATED_MARK
from pytest_codegenie.trace.linking import by_function
from pytest_codegenie.trace.model import Trace, TracedRequirement, summarise
from pytest_codegenie.trace.probe_grid import Cell, grid_of

# An underscore within a word is no emphasis, and test names read better without backslashes.
_SYNTAX = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=:-]|(?<=^\d)\.(?= )|(?<=^\d\d)\.(?= )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\n": "<br>"})
# In a pull request, these would notify a person.
_MENTION = re.compile(r"(?<!\w)@(?=\w)")


def text(value: str) -> str:
    """A user's words, which must not turn into markup."""
    escaped = _SYNTAX.sub(r"\\\g<0>", printable(value).strip()).translate(_ENTITIES)
    return _MENTION.sub("@<!-- -->", escaped)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """The cells are Markdown already."""
    yield f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}\n"
    for row in rows:
        yield f"| {' | '.join(row)} |\n"


def render(trace: Trace) -> Iterator[str]:
    yield f"{GENERATED_MARK}. Do not edit. -->\n"
    yield from overview(trace)
    for path, requirements in by_spec(trace).items():
        yield f"\n## {text(path)}\n"
        yield from matrix(requirements, trace)
    for spec in trace.specs:
        if spec.non_coverage:
            yield f"\n## Not covered by {text(spec.path)}\n\n"
            yield from (f"- {text(item)}\n" for item in spec.non_coverage)
    if cells := grid_of(trace):
        columns, rows = as_table(cells)
        yield f"\n## Probes\n\n{coverage(cells)}.\n"
        yield from table(
            ["Entry point", *columns], ([text(name), *map(_cell, row)] for name, row in rows.items())
        )
    yield from findings(trace.findings, "## Findings")


def _cell(cell: Cell | None) -> str:
    return "" if cell is None else cell.status if cell.status == "passed" else f"**{cell.status}**"


def overview(trace: Trace) -> Iterator[str]:
    yield "# Requirements matrix\n\n"
    if not trace.run.complete:
        yield "> **Partial run.**\n>\n"
        yield from (f"> - {text(reason)}\n" for reason in trace.run.partial_reasons)
        yield "\n"
    errors = sum(finding.severity == "error" for finding in trace.findings)
    rest = ", ".join(
        filter(None, [other_verdicts(trace.summary), plural(errors, "error finding") if errors else ""])
    )
    yield f"**{headline(trace.summary)}**{f'; {rest}' if rest else ''}.\n"
    yield from (f"\n{text(total)}.\n" for total in evidence_totals(trace))
    if trace.run.exclude_tests:
        yield f"\nLeft out of the suite: {text(', '.join(trace.run.exclude_tests))}.\n"
    summaries = {path: summarise(requirements) for path, requirements in by_spec(trace).items()}
    rows = ([text(path), f"{s.verified}/{s.total}", other_verdicts(s)] for path, s in summaries.items())
    yield from table(["Spec", "Verified", "Other verdicts"], rows) if summaries else ()


def matrix(requirements: Iterable[TracedRequirement], trace: Trace) -> Iterator[str]:
    def row(requirement: TracedRequirement) -> list[str]:
        cases = (key if trace.bound_cases[key] else f"{key} (unbound)" for key in requirement.cases)
        verdict = f"**{requirement.verdict}**" if requirement.is_gap else requirement.verdict
        lists = (
            cases,
            by_function(requirement.tests),
            [*requirement.reasons, *evidence_lines(requirement, trace)],
        )
        return [
            text(requirement.key),
            verdict,
            text(requirement.text),
            *(text("\n".join(each)) for each in lists),
        ]

    return table(["Requirement", "Verdict", "Text", "Cases", "Tests", "Reasons"], map(row, requirements))


def findings(listed: Sequence[Finding], heading: str) -> Iterator[str]:
    if listed:
        yield f"\n{heading}\n"
        rows = ([f.severity, text(f.code), text(str(f.source)), text(f.message)] for f in listed)
        yield from table(["Severity", "Code", "Where", "Message"], rows)
