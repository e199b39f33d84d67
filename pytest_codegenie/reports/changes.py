"""The differences between two traces, for a terminal or a pull request."""

from __future__ import annotations

from pytest_codegenie.reports import markdown
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.trace.diff import Change, Diff
from pytest_codegenie.trace.model import NOT_COUNTED, Summary

# GitHub refuses a comment of more than 65,536 characters.
_MOST_ROWS = 30
_MOST_DETAIL = 200

_REGRESSED = "Regressed"
_HEADING_COLOURS = {_REGRESSED: "red"}


def render_text(diff: Diff, terminal: Terminal) -> list[str]:
    """Return the lines that show a diff in a terminal: a table for each kind of change, then the totals."""
    lines = []
    for heading, changes in _sections(diff).items():
        shown = changes
        if not terminal.verbose:
            shown = changes[:_MOST_ROWS]
        lines += terminal.say(f"{heading} ({len(changes)})", _HEADING_COLOURS.get(heading, "bold"))
        rows = [_terminal_row(change) for change in shown]
        lines += table(["Requirement", "Verdict", "Detail"], rows, terminal.width)
        if len(shown) < len(changes):
            lines.append(f"and {len(changes) - len(shown)} more; -v shows all")
        lines.append("")
    if diff.new_errors:
        lines += [*terminal.say("New errors", "red"), *render_findings(diff.new_errors, terminal), ""]
    if not lines:
        return terminal.say(f"{_totals(diff)} No requirement changed.")
    return lines + terminal.say(_totals(diff))


def render_markdown(diff: Diff, caveats: list[str]) -> str:
    """Return a diff as a comment for a pull request. The caveats are quoted below the totals."""
    pieces = [f"## Requirements\n\n{_totals(diff)}\n"]
    for caveat in caveats:
        pieces.append(f"\n> {markdown.text(caveat)}\n")
    sections = _sections(diff)
    for heading, changes in sections.items():
        rows = [_markdown_row(change) for change in changes[:_MOST_ROWS]]
        pieces.append(f"\n### {heading} ({len(changes)})\n")
        pieces += markdown.table(["Requirement", "Verdict", "Title", "Detail"], rows)
        if len(rows) < len(changes):
            pieces.append(f"\nand {len(changes) - len(rows)} more.\n")
    pieces += markdown.findings(diff.new_errors[:_MOST_ROWS], f"### New errors ({len(diff.new_errors)})")
    if not sections and not diff.new_errors:
        pieces.append("\nNo requirement changed.\n")
    return "".join(pieces)


def _sections(diff: Diff) -> dict[str, list[Change]]:
    """Return the changes under their headings. What was added or removed is listed only as that."""
    sections = {
        _REGRESSED: [change for change in diff.regressed if change.new_verdict],
        "Less covered": diff.less_covered,
        "Removed": diff.removed,
        "Reworded": diff.reworded,
        "Added": diff.added,
        "Counted again": [change for change in diff.new_gaps if change.old_verdict],
        "Newly verified": [change for change in diff.newly_verified if change.old_verdict],
    }
    return {heading: changes for heading, changes in sections.items() if changes}


def _terminal_row(change: Change) -> list[str]:
    details = [text for text in (change.title, change.detail) if text]
    return [change.key, _verdicts(change), "\n".join(details)]


def _markdown_row(change: Change) -> list[str]:
    detail = change.detail
    if len(detail) > _MOST_DETAIL:
        detail = detail[: _MOST_DETAIL - 1] + "…"
    return [markdown.text(change.key), _verdicts(change), markdown.text(change.title), markdown.text(detail)]


def _verdicts(change: Change) -> str:
    """Return the verdict, with the old one before it where that differs."""
    if change.old_verdict is None or change.old_verdict == change.new_verdict:
        return str(change.new_verdict)
    return f"{change.old_verdict} → {change.new_verdict or 'removed'}"


def _totals(diff: Diff) -> str:
    """Return the share that is verified on each side, and a warning if dropping gaps raised it."""
    totals = f"Verified: {_share(diff.old)} before, {_share(diff.new)} now."
    dropped = sum(_drops_a_gap(change) for change in diff.regressed)
    if dropped:
        totals += f" Dropping {dropped} unverified from the count raised the percentage."
    if diff.narrowed_by:
        totals += " The run is narrower than the baseline."
    return totals


def _share(summary: Summary) -> str:
    return f"{summary.verified} of {summary.total} ({summary.percent:g}%)"


def _drops_a_gap(change: Change) -> bool:
    is_counted = change.new_verdict is not None and change.new_verdict not in NOT_COUNTED
    return change.old_verdict != "verified" and not is_counted
