"""A GitHub Actions job summary, and annotations at the specs' lines."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_codegenie._util.words import printable
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.reports import markdown
from pytest_codegenie.reports.grouping import gaps_by_urgency
from pytest_codegenie.reports.repository_links import path_in_repository
from pytest_codegenie.reports.run_text import gates_in_short, run_facts
from pytest_codegenie.trace.model import Run, Trace, TracedRequirement

# GitHub drops a step's whole summary above 1 MiB. The rest is left for other tools in the step.
MOST_BYTES = 900_000
# It shows this many of each level for a step, and drops the others without a word.
MOST_ANNOTATIONS = 10

_CUT_NOTICE = "\n**The rest is left out, to fit GitHub's limit.** The HTML report has everything.\n"


@dataclass(frozen=True)
class _Annotation:
    """A message that GitHub shows at a line of a file, or on a file that has no lines."""

    source: Source
    title: str
    message: str


def render(trace: Trace) -> Iterator[str]:
    """Yield the job summary in pieces, and cut it short where it would pass GitHub's limit."""
    room = MOST_BYTES - len(_CUT_NOTICE)
    for piece in _whole_summary(trace):
        room -= len(piece.encode(errors="backslashreplace"))
        if room < 0:
            yield _CUT_NOTICE
            return
        yield piece


def workflow_commands(trace: Trace) -> list[str]:
    """Return the log lines that make GitHub annotate the most urgent gaps and findings."""
    gaps = gaps_by_urgency(trace)
    errors = [_annotate_finding(finding) for finding in _errors(trace)]
    errors += [_annotate_gap(gap) for gap in gaps if gap.verdict == "failed"]
    warnings = [_annotate_gap(gap) for gap in gaps if gap.verdict != "failed"]
    warnings += [_annotate_finding(finding) for finding in _warnings(trace)]
    lines = [_command("error", annotation, trace.run) for annotation in errors[:MOST_ANNOTATIONS]]
    lines += [_command("warning", annotation, trace.run) for annotation in warnings[:MOST_ANNOTATIONS]]
    hidden = len(errors) + len(warnings) - len(lines)
    if hidden:
        lines.append(f"::notice title=Requirements::{hidden} more gaps and findings are in the job summary.")
    return lines


def _whole_summary(trace: Trace) -> Iterator[str]:
    """Yield the summary with what needs attention first, so that it survives a cut."""
    yield from markdown.overview(trace)
    yield from _gates_and_run(trace)
    yield from markdown.findings(_errors(trace), "## Errors")
    gaps = gaps_by_urgency(trace)
    if gaps:
        yield "\n## Not verified\n"
        yield from markdown.matrix(gaps, trace)
    yield from markdown.findings(_warnings(trace), "## Warnings")
    others = [requirement for requirement in trace.requirements if not requirement.is_gap]
    if others:
        yield "\n## Verified, or not counted\n"
        yield from markdown.matrix(others, trace)


def _gates_and_run(trace: Trace) -> Iterator[str]:
    """Yield what the gates said, and when and where the tests ran."""
    yield f"\n**{gates_in_short(trace)}.**\n\n"
    for gate in trace.gates:
        yield f"- {markdown.text(gate.name)}: {markdown.text('; '.join(gate.shortfalls) or 'passed')}\n"
    for label, value in run_facts(trace.run):
        yield f"- {markdown.text(label)}: {markdown.text(value)}\n"


def _errors(trace: Trace) -> list[Finding]:
    return [finding for finding in trace.findings if finding.severity == "error"]


def _warnings(trace: Trace) -> list[Finding]:
    return [finding for finding in trace.findings if finding.severity != "error"]


def _annotate_finding(finding: Finding) -> _Annotation:
    return _Annotation(finding.source, finding.code, finding.message)


def _annotate_gap(gap: TracedRequirement) -> _Annotation:
    message = "\n".join([gap.title, *gap.reasons]).strip()
    return _Annotation(gap.source, f"{gap.key} is {gap.verdict}", message)


def _command(level: str, annotation: _Annotation, run: Run) -> str:
    """Return the workflow command for one annotation."""
    source = annotation.source
    where = f"file={_escape_property(path_in_repository(run, source.path))}"
    message = annotation.message
    if source.place:
        message = f"{source.place}: {message}"
    else:
        where += f",line={source.line}"
    return f"::{level} {where},title={_escape_property(annotation.title)}::{_escape_message(message)}"


def _escape_message(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def _escape_property(text: str) -> str:
    return _escape_message(text).replace(":", "%3A").replace(",", "%2C")
