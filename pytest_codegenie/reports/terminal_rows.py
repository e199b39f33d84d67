"""The terminal's table with a row per requirement."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pytest_codegenie._util.nodeids import by_function
from pytest_codegenie.reports.evidence_text import evidence_lines
from pytest_codegenie.reports.matrix_text import attribute_lines, case_labels
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.reports.wrapping import width_of
from pytest_codegenie.trace.model import VERDICTS, Trace, TracedRequirement

if TYPE_CHECKING:
    from pytest_codegenie.reports.terminal import Terminal

_MOST_LINES_IN_A_CELL = 5

# Cases, tests and reasons get a column each from this width on, if the node IDs leave the others room.
_FIVE_COLUMNS_FROM = 150
_ROOM_BESIDE_TESTS = 90

_VERDICT_COLUMN = 1
_VERDICT_COLOURS = {"verified": "green", "failed": "red", "withdrawn": "dim", "deferred": "dim"}


@dataclass
class _MatrixRow:
    """What the matrix says of one requirement, before it is arranged in columns."""

    requirement: TracedRequirement
    cases: list[str]
    tests: list[str]
    reasons: list[str]
    evidence: list[str]

    @property
    def verdict(self) -> str:
        """The verdict, over the means if those are no tests."""
        return f"{self.requirement.verdict}\n{self.requirement.means}".strip()

    def in_five_columns(self) -> list[str]:
        """Return the cells under Requirement, Verdict, Cases, Tests and Reason."""
        return [
            f"{self.requirement.key}\n{self.requirement.title}".strip(),
            self.verdict,
            "\n".join(self.cases),
            "\n".join(self.tests),
            "\n".join(self.reasons + self.evidence),
        ]

    def in_three_columns(self) -> list[str]:
        """Return the cells under Requirement, Verdict and Evidence."""
        lines = []
        if self.requirement.title:
            lines.append(self.requirement.title)
        if self.cases:
            lines.append(f"cases: {', '.join(self.cases)}")
        lines += [f"test: {test}" for test in self.tests]
        lines += [f"why: {reason}" for reason in self.reasons]
        lines += self.evidence
        return [self.requirement.key, self.verdict, "\n".join(lines)]


def matrix(requirements: list[TracedRequirement], trace: Trace, terminal: Terminal) -> list[str]:
    """Return the table with a row per requirement."""
    rows = [_matrix_row(requirement, trace, terminal) for requirement in requirements]
    if _has_room_for_five_columns(rows, terminal.width):
        headers = ["Requirement", "Verdict", "Cases", "Tests", "Reason"]
        cells = [row.in_five_columns() for row in rows]
    else:
        headers = ["Requirement", "Verdict", "Evidence"]
        cells = [row.in_three_columns() for row in rows]

    def colour_verdict(column: int, line: str) -> str:
        if column != _VERDICT_COLUMN or line not in VERDICTS:
            return line
        return terminal.paint(line, _VERDICT_COLOURS.get(line, "yellow"))

    return table(headers, cells, terminal.width, colour_verdict)


def _matrix_row(requirement: TracedRequirement, trace: Trace, terminal: Terminal) -> _MatrixRow:
    tests = requirement.tests
    evidence = evidence_lines(requirement, trace)
    if terminal.verbose:
        evidence += attribute_lines(requirement)
    else:
        tests = by_function(tests)
    return _MatrixRow(
        requirement,
        cases=case_labels(requirement, trace),
        tests=first_lines(tests, terminal),
        reasons=first_lines(requirement.reasons, terminal),
        evidence=first_lines(evidence, terminal),
    )


def _has_room_for_five_columns(rows: list[_MatrixRow], width: int) -> bool:
    if width < _FIVE_COLUMNS_FROM:
        return False
    room = width - _ROOM_BESIDE_TESTS
    return all(width_of(test) <= room for row in rows for test in row.tests)


def first_lines(lines: list[str], terminal: Terminal) -> list[str]:
    """Return as many lines as a cell shows, the last of which says so if there are more."""
    if terminal.verbose or len(lines) <= _MOST_LINES_IN_A_CELL:
        return lines
    return [*lines[: _MOST_LINES_IN_A_CELL - 1], "and more; -v shows them"]
