"""The part of a trace that the page's script draws, as plain data."""

from __future__ import annotations

import shlex

from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.reports.evidence_text import (
    attestation_history,
    describe_review,
    evidence_lines,
    strength,
)
from pytest_codegenie.reports.repository_links import browse_template
from pytest_codegenie.trace.evidence_records import CodePlace
from pytest_codegenie.trace.model import Trace, TracedCase, TracedRequirement, TracedTest

#: Shown beside the colour, so that a verdict also reads in print and without colour vision.
VERDICT_SYMBOLS = {
    "verified": "✓",
    "failed": "✕",
    "untested": "○",
    "incomplete": "◐",
    "skipped": "»",
    "flaky": "≈",
    "suspect": "?",
    "hollow": "◌",
    "deferred": "…",
    "withdrawn": "–",
}


def page_data(trace: Trace) -> dict[str, object]:
    """Return what the page's script needs.

    To keep a large page small, tests and findings are lists of values, and tests, cases and functions are
    referred to by their position.
    """
    test_positions = {test.nodeid: position for position, test in enumerate(trace.tests)}
    case_positions = {case.key: position for position, case in enumerate(trace.cases)}
    functions = _Functions()
    requirements = []
    for requirement in trace.requirements:
        shown = _requirement(requirement, trace, test_positions, case_positions)
        if requirement.code is not None:
            shown["code"] = functions.numbers_of(requirement.code)
        requirements.append(shown)
    untraced = None
    if trace.untraced is not None:
        untraced = functions.numbers_of(trace.untraced)
    return {
        "symbols": VERDICT_SYMBOLS,
        "browse": browse_template(trace.run),
        "requirements": requirements,
        "cases": [_case(case, test_positions) for case in trace.cases],
        "tests": [_test(test, trace) for test in trace.tests],
        "findings": [_finding(finding) for finding in trace.findings],
        "untraced": untraced,
        **functions.as_data(),
    }


class _Functions:
    """Numbers the functions, since many requirements run the same ones."""

    def __init__(self) -> None:
        self._positions: dict[tuple[str, str, int], int] = {}

    def numbers_of(self, code: list[CodePlace]) -> list[int]:
        """Return the position of each function, or for one that is out of date its complement."""
        numbers = []
        for each in code:
            position = self._positions.setdefault((each.path, each.function, each.line), len(self._positions))
            numbers.append(~position if each.outdated else position)
        return numbers

    def as_data(self) -> dict[str, object]:
        """Return the files, and each function as the position of its file, its name and its line."""
        files: dict[str, int] = {}
        functions = [
            (files.setdefault(path, len(files)), printable(name), line)
            for path, name, line in self._positions
        ]
        return {"files": [printable(path) for path in files], "functions": functions}


def _requirement(
    requirement: TracedRequirement,
    trace: Trace,
    test_positions: dict[str, int],
    case_positions: dict[str, int],
) -> dict[str, object]:
    percentage = ""
    is_outdated = False
    if requirement.mutation:
        percentage = strength(requirement.mutation).partition(" ")[0]
        is_outdated = bool(requirement.mutation.outdated)
    return {
        "key": requirement.key,
        "title": printable(requirement.title),
        "text": printable(requirement.text),
        "verdict": requirement.verdict,
        "reasons": [printable(reason) for reason in requirement.reasons],
        "evidence": [printable(line) for line in evidence_lines(requirement, trace)],
        "means": requirement.means,
        "level": requirement.level,
        "methods": requirement.methods,
        "attributes": [[printable(key), printable(value)] for key, value in requirement.attributes.items()],
        "history": [printable(line) for line in _history(requirement)],
        "strength": percentage,
        "outdated": is_outdated,
        "source": _place(requirement.source),
        "parents": requirement.parents,
        "cases": [case_positions[key] for key in requirement.cases],
        "tests": [test_positions[nodeid] for nodeid in requirement.tests],
        "rerun": f"pytest --req-select={shlex.quote(requirement.key)}",
    }


def _history(requirement: TracedRequirement) -> list[str]:
    """Return the review, and all attestations if some were replaced. The current ones are in its evidence."""
    lines = [describe_review(requirement)]
    if any(each.superseded for each in requirement.attestations):
        lines += attestation_history(requirement)
    return [line for line in lines if line]


def _case(case: TracedCase, test_positions: dict[str, int]) -> dict[str, object]:
    return {
        "key": case.key,
        "title": printable(case.title),
        "steps": [printable(step) for step in case.steps],
        "fixture": printable(case.fixture),
        "source": _place(case.source),
        "tests": [test_positions[nodeid] for nodeid in case.tests],
    }


def _test(test: TracedTest, trace: Trace) -> list[object]:
    """Return a test's values. The last is its outcome in each run, where the trace merges several."""
    runs = []
    if len(trace.run.labels) > 1:
        runs = [f"{attempt.label}: {attempt.outcome}" for attempt in test.attempts if attempt.label]
    place = _place(test.source)
    return [printable(test.nodeid), test.outcome, printable(test.message), place, ", ".join(runs)]


def _finding(finding: Finding) -> list[object]:
    return [finding.severity, finding.code, printable(finding.message), _place(finding.source)]


def _place(source: Source) -> tuple[str, int | str]:
    """Return the path, and the line as a number or the place as text."""
    if source.place:
        return printable(source.path), printable(source.place)
    return printable(source.path), source.line
