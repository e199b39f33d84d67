"""The totals and cells of the matrix in words, the same in the terminal and in Markdown."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_codegenie._util.words import plural
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.trace.model import Summary, Trace, TracedRequirement

#: Above the rows of `spec_row`.
SPEC_HEADERS = ("Spec", "Verified", "Other verdicts")


def headline(summary: Summary) -> str:
    """Return the main result, such as "3 of 6 requirements verified (50%)"."""
    return f"{summary.verified} of {plural(summary.total, 'requirement')} verified ({summary.percent:g}%)"


def after_headline(trace: Trace) -> str:
    """Return what follows the headline, such as "; 2 untested, 1 error finding". It may be empty."""
    counts = _other_verdicts(trace.summary)
    unchecked = sum(requirement.is_unchecked for requirement in trace.requirements)
    if unchecked:
        counts.insert(0, f"{unchecked} of them not checked")
    counts = attested_counts(trace.summary) + counts
    errors = count_errors(trace)
    if errors:
        counts.append(plural(errors, "error finding"))
    if trace.ignored_findings:
        counts.append(plural(len(trace.ignored_findings), "ignored finding"))
    parts = [", ".join(counts), not_read(trace.all_findings)]
    return "".join(f"; {part}" for part in parts if part)


def attested_counts(summary: Summary) -> list[str]:
    """Return how many of the verified requirements rest on each method that is no test."""
    return [f"{count} of them by {means}" for means, count in summary.attested.items()]


def attribute_lines(requirement: Requirement) -> list[str]:
    """Return the level and methods where they are not the usual ones, and then each attribute."""
    lines = []
    if requirement.level != "must":
        lines.append(f"level: {requirement.level}")
    if requirement.methods != ["test"]:
        lines.append(f"methods: {', '.join(requirement.methods)}")
    for key, value in requirement.attributes.items():
        if not is_in_text(key, requirement):
            lines.append(f"{key}: {value}")
    return lines


def is_in_text(key: str, requirement: Requirement) -> bool:
    """Return whether an attribute is the text or a labelled line of it, which reports show once."""
    value = requirement.attributes[key]
    labelled = f"{key.replace('_', ' ')}: {value}"
    return value == requirement.text or labelled.lower() in requirement.text.lower()


def not_read(findings: Iterable[Finding]) -> str:
    """Return what the total may lack, such as "1 file and 3 IDs not read". It may be empty."""
    files = set()
    ids = set()
    for finding in findings:
        if finding.code in (Code.UNREAD_FILE, Code.UNREADABLE_SPEC):
            files.add(finding.source.path)
        elif finding.code == Code.UNREAD_ID:
            ids.add(finding.subjects[:1] or finding.source)
    counts = []
    if files:
        counts.append(plural(len(files), "file"))
    if ids:
        counts.append(plural(len(ids), "ID"))
    if not counts:
        return ""
    return f"{' and '.join(counts)} not read"


def count_errors(trace: Trace) -> int:
    """Return how many of the findings are errors."""
    return sum(finding.severity == "error" for finding in trace.findings)


def spec_row(path: str, summary: Summary) -> list[str]:
    """Return the cells that sum up one spec."""
    return [
        path,
        f"{summary.verified}/{summary.total}",
        ", ".join(attested_counts(summary) + _other_verdicts(summary)),
    ]


def case_labels(requirement: TracedRequirement, trace: Trace) -> list[str]:
    """Return the keys of a requirement's cases. One that no test links is marked as unbound."""
    labels = []
    attested = {each.subject for each in requirement.attestations}
    for key in requirement.cases:
        if trace.bound_cases[key]:
            labels.append(key)
        elif key in attested:
            labels.append(f"{key} (attested)")
        else:
            labels.append(f"{key} (unbound)")
    return labels


def _other_verdicts(summary: Summary) -> list[str]:
    return [f"{count} {verdict}" for verdict, count in summary.by_verdict.items() if verdict != "verified"]
