"""A diff of two traces, for a terminal or a pull request."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_codegenie.reports import markdown
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.trace.diff import Change, Diff

# GitHub refuses a comment of more than 65,536 characters.
_MOST_ROWS = 30
_MOST_DETAIL = 200


def render_text(diff: Diff, terminal: Terminal) -> list[str]:
    lines = []
    for heading, changes in _sections(diff):
        shown = changes if terminal.verbose else changes[:_MOST_ROWS]
        rows = [[c.key, _verdicts(c), "\n".join(filter(None, [c.title, c.detail]))] for c in shown]
        lines += terminal.say(f"{heading} ({len(changes)})", "red" if heading == "Regressed" else "bold")
        lines += table(["Requirement", "Verdict", "Detail"], rows, terminal.width)
        lines += [f"and {len(changes) - len(shown)} more; -v shows all", ""] if shown != changes else [""]
    if diff.new_errors:
        lines += [*terminal.say("New errors", "red"), *render_findings(diff.new_errors, terminal), ""]
    return lines + terminal.say(_totals(diff) + ("" if lines else " No requirement changed."))


def render_markdown(diff: Diff, caveats: list[str]) -> str:
    pieces = [
        f"## Requirements\n\n{_totals(diff)}\n",
        *(f"\n> {markdown.text(caveat)}\n" for caveat in caveats),
    ]
    sections = list(_sections(diff))
    for heading, changes in sections:
        rows = [
            [markdown.text(c.key), _verdicts(c), markdown.text(c.title), markdown.text(_brief(c.detail))]
            for c in changes[:_MOST_ROWS]
        ]
        pieces += [
            f"\n### {heading} ({len(changes)})\n",
            *markdown.table(["Requirement", "Verdict", "Title", "Detail"], rows),
        ]
        pieces += [f"\nand {len(changes) - len(rows)} more.\n"] if len(rows) < len(changes) else []
    pieces += markdown.findings(diff.new_errors[:_MOST_ROWS], f"### New errors ({len(diff.new_errors)})")
    return "".join(pieces) + ("" if sections or diff.new_errors else "\nNo requirement changed.\n")


def _sections(diff: Diff) -> Iterator[tuple[str, list[Change]]]:
    sections = {
        "Regressed": [change for change in diff.regressed if change.new_verdict],
        "Removed": diff.removed,
        "Reworded": diff.reworded,
        "Added": diff.added,
        "Counted again": [change for change in diff.new_gaps if change.old_verdict],
        "Newly verified": [change for change in diff.newly_verified if change.old_verdict],
    }
    return ((heading, changes) for heading, changes in sections.items() if changes)


def _totals(diff: Diff) -> str:
    old, new = (f"{s.verified} of {s.total} ({s.percent:g}%)" for s in (diff.old, diff.new))
    dropped = sum(
        c.new_verdict in (None, "deferred", "withdrawn") and c.old_verdict != "verified"
        for c in diff.regressed
    )
    note = f" Dropping {dropped} unverified from the count raised the percentage." if dropped else ""
    return f"Verified: {old} before, {new} now.{note}"


def _verdicts(change: Change) -> str:
    if change.old_verdict == change.new_verdict or change.old_verdict is None:
        return str(change.new_verdict)
    return f"{change.old_verdict} → {change.new_verdict or 'removed'}"


def _brief(detail: str) -> str:
    return detail if len(detail) <= _MOST_DETAIL else detail[: _MOST_DETAIL - 1] + "…"
