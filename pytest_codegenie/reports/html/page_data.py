"""The part of a trace that the page's script draws, as plain data."""

from __future__ import annotations

import shlex

from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.reports.evidence_text import (
    attestation_history,
    describe_review,
    evidence_lines,
    strength,
)
from pytest_codegenie.reports.grouping import WORST_FIRST
from pytest_codegenie.reports.matrix_text import is_in_text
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
    """Return what the page's script needs, in parts that it parses only when it gets to them.

    To keep a large page small, empty values are left out, tests and findings are lists of values, and tests,
    cases, files and functions are referred to by their position.
    """
    tests = {test.nodeid: position for position, test in enumerate(trace.tests)}
    cases = {case.key: position for position, case in enumerate(trace.cases)}
    files = _Files()
    functions = _Functions()
    details = []
    for requirement in trace.requirements:
        shown = _details(requirement, trace)
        shown["cases"] = [cases[key] for key in requirement.cases]
        shown["tests"] = [tests[nodeid] for nodeid in requirement.tests]
        shown = {name: value for name, value in shown.items() if value}
        if requirement.code is not None:
            shown["code"] = functions.numbers_of(requirement.code)
        details.append(shown)
    untraced = None
    if trace.untraced is not None:
        untraced = functions.numbers_of(trace.untraced)
    parts: dict[str, object] = {
        "rows": [_row(requirement, files) for requirement in trace.requirements],
        "details": details,
        "cases": [_case(case, tests, files) for case in trace.cases],
        "tests": [_test(test, trace, files) for test in trace.tests],
        "findings": [_finding(finding, files) for finding in trace.findings],
        "code": {"untraced": untraced, "functions": functions.as_data(files)},
    }
    parts["general"] = {
        "symbols": VERDICT_SYMBOLS,
        "worstFirst": WORST_FIRST,
        "browse": browse_template(trace.run),
        "rerun": printable(shlex.join(["pytest", "--req-no-report", "--req-no-gate", *trace.run.rerun_with])),
        "probes": [printable(probe.nodeid) for probe in trace.probes],
        "files": [printable(path) for path in files.positions],
    }
    return parts


class _Files:
    """Numbers the files, since many places are in the same ones."""

    def __init__(self) -> None:
        self.positions: dict[str, int] = {}

    def place(self, source: Source) -> tuple[int, int | str]:
        """Return the file's position, and the line as a number or the place as text."""
        position = self.positions.setdefault(source.path, len(self.positions))
        return position, printable(source.place) or source.line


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

    def as_data(self, files: _Files) -> list[object]:
        """Return each function's name and place."""
        return [(printable(name), *files.place(Source(path, line))) for path, name, line in self._positions]


def _row(requirement: TracedRequirement, files: _Files) -> list[object]:
    """Return what a closed row shows: key, verdict, title, place, evidence in short, and first reason."""
    title = requirement.title
    if title in ("", requirement.key):
        title = requirement.text.partition("\n")[0]
    why = ""
    if requirement.reasons and requirement.verdict not in ("verified", "untested"):
        why = requirement.reasons[0]
    place = files.place(requirement.source)
    return [
        requirement.key,
        requirement.verdict,
        printable(title),
        *place,
        _tally(requirement),
        printable(why),
    ]


def _tally(requirement: TracedRequirement) -> str:
    """Return a line for each kind of evidence, in two or three words."""
    lines = [requirement.means]
    if requirement.tests and not requirement.means:
        lines = [plural(len(requirement.tests), "test")]
    if requirement.is_unchecked:
        lines.append("not checked")
    if requirement.mutation and strength(requirement.mutation):
        age = ", out of date" if requirement.mutation.outdated else ""
        lines.append(f"strength {strength(requirement.mutation).partition(' ')[0]}{age}")
    return "\n".join(filter(None, lines))


def _details(requirement: TracedRequirement, trace: Trace) -> dict[str, object]:
    """Return what an open row shows, but for its cases, tests and code."""
    evidence = evidence_lines(requirement, trace)
    if requirement.checked and requirement.tests:
        evidence.insert(0, "checked: a passing test ran a check that could have failed")
    return {
        "text": printable(requirement.text),
        "passages": [(each.kind, each.start, each.end) for each in requirement.passages],
        "reasons": [printable(reason) for reason in requirement.reasons],
        "evidence": [printable(line) for line in evidence],
        "level": "" if requirement.level == "must" else requirement.level,
        "methods": [] if requirement.methods == ["test"] else requirement.methods,
        "attributes": [(printable(key), printable(value)) for key, value in requirement.attributes.items()],
        "inText": [key for key in requirement.attributes if is_in_text(key, requirement)],
        "history": [printable(line) for line in _history(requirement)],
        "parents": requirement.parents,
    }


def _history(requirement: TracedRequirement) -> list[str]:
    """Return the review, and all attestations if some were replaced. The current ones are in its evidence."""
    lines = [describe_review(requirement)]
    if any(each.superseded for each in requirement.attestations):
        lines += attestation_history(requirement)
    return [line for line in lines if line]


def _case(case: TracedCase, tests: dict[str, int], files: _Files) -> dict[str, object]:
    return {
        "key": case.key,
        "title": printable(case.title),
        "steps": [printable(step) for step in case.steps],
        "fixture": printable(case.fixture),
        "manual": case.manual,
        "source": files.place(case.source),
        "tests": [tests[nodeid] for nodeid in case.tests],
    }


def _test(test: TracedTest, trace: Trace, files: _Files) -> list[object]:
    """Return a test's name, place and outcome, its message, its outcome in each run, and its traceback.

    The name starts with `::` where the node ID starts with its file. Empty values are left off the end.
    """
    runs = []
    if len(trace.run.labels) > 1:
        runs = [f"{attempt.label}: {attempt.outcome}" for attempt in test.attempts if attempt.label]
    traceback = next((each.traceback for each in test.attempts if each.message == test.message), ())
    name = test.nodeid
    if name.startswith(f"{test.source.path}::"):
        name = name.removeprefix(test.source.path)
    outcome = "" if test.outcome == "passed" else test.outcome
    values: list[object] = [printable(name), *files.place(test.source), outcome, printable(test.message)]
    values += [printable(", ".join(runs)), [printable(line) for line in traceback]]
    while not values[-1]:
        values.pop()
    return values


def _finding(finding: Finding, files: _Files) -> list[object]:
    return [finding.severity, finding.code, printable(finding.message), files.place(finding.source)]
