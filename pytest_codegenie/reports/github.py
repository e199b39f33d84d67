"""A GitHub Actions job summary, and annotations at the specs' lines."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Source
from pytest_codegenie.reports import markdown
from pytest_codegenie.reports.common import gaps_by_urgency, path_in_repository
from pytest_codegenie.trace.model import Trace

# GitHub drops a step's whole summary above 1 MiB. The rest is left for other tools in the step.
MOST_BYTES = 900_000
# It shows this many of each level for a step, and drops the others without a word.
MOST_ANNOTATIONS = 10

_CUT = "\n**The rest is left out, to fit GitHub's limit.** The HTML report has everything.\n"


def render(trace: Trace) -> Iterator[str]:
    """What needs attention comes first, so that it survives the cut."""
    room = MOST_BYTES - len(_CUT)
    for piece in _summary(trace):
        room -= len(piece.encode(errors="backslashreplace"))
        if room < 0:
            yield _CUT
            return
        yield piece


def _summary(trace: Trace) -> Iterator[str]:
    yield from markdown.overview(trace)
    yield from markdown.findings([f for f in trace.findings if f.severity == "error"], "## Errors")
    if gaps := gaps_by_urgency(trace):
        yield from chain(["\n## Not verified\n"], markdown.matrix(gaps, trace))
    yield from markdown.findings([f for f in trace.findings if f.severity != "error"], "## Warnings")
    if others := [requirement for requirement in trace.requirements if not requirement.is_gap]:
        yield from chain(["\n## Verified, or not counted\n"], markdown.matrix(others, trace))


def workflow_commands(trace: Trace) -> list[str]:
    notes: dict[str, list[tuple[Source, str, str]]] = {"error": [], "warning": []}
    for finding in trace.findings:
        if finding.severity == "error":
            notes["error"].append((finding.source, finding.code, finding.message))
    for gap in gaps_by_urgency(trace):
        note = gap.source, f"{gap.key} is {gap.verdict}", "\n".join([gap.title, *gap.reasons]).strip()
        notes["error" if gap.verdict == "failed" else "warning"].append(note)
    notes["warning"] += [(f.source, f.code, f.message) for f in trace.findings if f.severity != "error"]
    lines = [
        f"::{level} file={_property(path_in_repository(trace.run, source.path))},line={source.line},"
        f"title={_property(title)}::{_data(message)}"
        for level, listed in notes.items()
        for source, title, message in listed[:MOST_ANNOTATIONS]
    ]
    if hidden := sum(map(len, notes.values())) - len(lines):
        lines.append(f"::notice title=Requirements::{hidden} more gaps and findings are in the job summary.")
    return lines


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
