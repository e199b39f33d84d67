"""What several formats say in the same way."""

from __future__ import annotations

from collections import defaultdict
from urllib.parse import quote

from pytest_codegenie._util.words import plural
from pytest_codegenie.trace.model import VERDICTS, Run, Summary, Trace, TracedRequirement

# A catalog may have thousands that are merely untested, which would bury the failures.
_URGENCY = {verdict: rank for rank, verdict in enumerate(sorted(VERDICTS, key=lambda v: v == "untested"))}


def by_spec(trace: Trace) -> dict[str, list[TracedRequirement]]:
    grouped: dict[str, list[TracedRequirement]] = defaultdict(list)
    for requirement in trace.requirements:
        grouped[requirement.source.path].append(requirement)
    return grouped


def gaps_by_urgency(trace: Trace) -> list[TracedRequirement]:
    return sorted((r for r in trace.requirements if r.is_gap), key=lambda r: _URGENCY[r.verdict])


def headline(summary: Summary) -> str:
    return f"{summary.verified} of {plural(summary.total, 'requirement')} verified ({summary.percent:g}%)"


def other_verdicts(summary: Summary) -> str:
    return ", ".join(
        f"{count} {verdict}" for verdict, count in summary.by_verdict.items() if verdict != "verified"
    )


def path_in_repository(run: Run, path: str) -> str:
    return run.folder + path


def browse_template(run: Run) -> str | None:
    """The address of `{path}` and `{line}` at the run's commit."""
    if not (run.repository and run.commit and run.repository.startswith(("https://", "http://"))):
        return None
    host = run.repository.split("/")[2]
    view = "src" if "bitbucket" in host else "src/commit" if host == "codeberg.org" else "blob"
    view = "-/blob" if "gitlab" in host else view
    anchor = "lines-" if "bitbucket" in host else "L"
    return f"{run.repository}/{view}/{quote(run.commit)}/{quote(run.folder)}{{path}}#{anchor}{{line}}"
