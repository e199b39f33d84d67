"""The matrix, its totals and the findings, for a terminal."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from pytest_codegenie._util.words import first_few, natural_key, plural
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.reports.colours import Paint, no_colour
from pytest_codegenie.reports.evidence_text import evidence_totals
from pytest_codegenie.reports.folding import describe_entry, fold
from pytest_codegenie.reports.grouping import gaps_by_urgency, summaries_by_spec
from pytest_codegenie.reports.matrix_text import (
    SPEC_HEADERS,
    after_headline,
    count_errors,
    headline,
    not_read,
    spec_row,
)
from pytest_codegenie.reports.terminal_rows import first_lines, matrix
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.reports.wrapping import wrap
from pytest_codegenie.trace.model import Trace

# How much is shown without -v. More requirements than `_LARGE` get an overview in place of the matrix.
_LARGE = 40
_MOST_ROWS = 100
_MOST_FINDINGS = 20
_MOST_NAMES = 10
_MOST_CHARACTERS = 100

_SEVERITY_COLOURS = {"error": "red"}


@dataclass(frozen=True)
class Terminal:
    """How to show text: how wide, how much of it, and whether in colour."""

    width: int = 80
    #: Show every row and test, however many there are.
    verbose: bool = False
    paint: Paint = no_colour

    def say(self, text: str, colour: str = "") -> list[str]:
        """Return the text as lines that are wrapped, coloured and safe to print."""
        return [self.paint(line, colour) for line in wrap(text, self.width, hang=2)]

    def brief(self, text: str | None) -> str:
        """Return the text on one line. Without -v, a long one is cut after a word."""
        words = " ".join((text or "").split())
        if self.verbose or len(words) <= _MOST_CHARACTERS:
            return words
        return words[:_MOST_CHARACTERS].rsplit(" ", 1)[0] + "…"

    def names(self, names: list[str]) -> str:
        """Return the names joined by commas. Without -v, only the first few are spelled out."""
        if self.verbose:
            return ", ".join(names)
        return first_few(names, _MOST_NAMES)


def render_matrix(trace: Trace, terminal: Terminal) -> list[str]:
    """Return the lines of the whole report: the specs, the matrix, the findings and the totals."""
    if not trace.requirements and trace.is_narrowed:
        verb = "differs"
        if any(option.startswith("--req-affected") for option in trace.run.selection):
            verb = "is affected"
        nothing = f"No requirement {verb} ({' '.join(trace.run.selection)}), so no test was run."
        lines = render_findings(trace.findings, terminal) + terminal.say(nothing)
        if trace.run.unexamined_files:
            files = terminal.names(trace.run.unexamined_files)
            note = f"Production code or other files changed, and were not looked at: {files}."
            lines += terminal.say(f"{note} Only a whole run tests those.", "yellow")
        return lines + _unread(trace, terminal)
    if not trace.requirements:
        return _marked_ids(trace, terminal)
    lines = terminal.say("Read " + terminal.names([spec.path for spec in trace.specs]))
    if len(trace.requirements) > _LARGE and not terminal.verbose:
        lines += ["", *_overview(trace, terminal)]
    else:
        lines += ["", *matrix(trace.requirements, trace, terminal)]
    if trace.findings:
        lines += ["", *render_findings(trace.findings, terminal)]
    lines.append("")
    if _links_nothing(trace):
        lines += terminal.say("No test links a requirement yet. To find the links, run `codegenie link`.")
    return lines + render_totals(trace, terminal)


def render_totals(trace: Trace, terminal: Terminal) -> list[str]:
    """Return the closing lines: the stored evidence, what the run left out, and the count of each verdict."""
    lines = []
    for total in evidence_totals(trace):
        lines += terminal.say(total)
    if trace.run.exclude_tests:
        lines += terminal.say(f"Left out of the suite by exclude_tests: {', '.join(trace.run.exclude_tests)}")
    if not trace.run.complete:
        lines += _partial_run(trace.run.partial_reasons, terminal)
    return lines + terminal.say(headline(trace.summary) + after_headline(trace), _colour_of_totals(trace))


def render_findings(findings: list[Finding], terminal: Terminal) -> list[str]:
    """Return the lines that list findings, each with its place first. Without -v, they are folded."""
    entries = [[finding] for finding in findings]
    if not terminal.verbose:
        entries = fold(findings, _MOST_FINDINGS)[:_MOST_FINDINGS]
    lines = []
    for entry in entries:
        finding = entry[0]
        label = f"{finding.severity} {finding.code}"
        coloured_label = terminal.paint(label, _SEVERITY_COLOURS.get(finding.severity, "yellow"))
        first, *rest = terminal.say(f"{finding.source}: {label}: {finding.message}")
        lines += [first.replace(label, coloured_label, 1), *rest]
        if len(entry) > 1:
            lines += terminal.say(f"  {describe_entry(entry)}", "dim")
    hidden = len(findings) - sum(len(entry) for entry in entries)
    if hidden:
        lines += terminal.say(f"and {plural(hidden, 'more finding')}; -v shows all", "dim")
    return lines


def _links_nothing(trace: Trace) -> bool:
    """Return whether the suite has tests, of which none links or may link anything."""
    if not trace.tests or trace.is_narrowed or trace.run.blind_spots:
        return False
    has_links = any(test.claims or test.requirements or test.cases for test in trace.tests)
    return not has_links and "untested" in trace.summary.by_verdict


def _unread(trace: Trace, terminal: Terminal) -> list[str]:
    """Return the count of what was not read, for a report that has no totals to put it in."""
    count = not_read(trace.all_findings)
    if not count:
        return []
    return terminal.say(f"{count}.", "yellow")


def _partial_run(reasons: list[str], terminal: Terminal) -> list[str]:
    shown = reasons
    if not terminal.verbose:
        shown = reasons[:_MOST_NAMES]
    lines = terminal.say("Partial run:", "yellow")
    for reason in shown:
        lines += terminal.say(f"  {reason}")
    hidden = len(reasons) - len(shown)
    if hidden:
        lines += terminal.say(f"  and {hidden} more; -v shows all")
    return lines


def _colour_of_totals(trace: Trace) -> str:
    summary = trace.summary
    if count_errors(trace) or "failed" in summary.by_verdict:
        return "red"
    has_unchecked = any(each.is_unchecked for each in trace.requirements)
    has_doubts = trace.run.blind_spots or not_read(trace.findings) or has_unchecked
    if 0 < summary.verified == summary.total and not has_doubts:
        return "green"
    return "yellow"


def _overview(trace: Trace, terminal: Terminal) -> list[str]:
    """Return a row per spec and the rows that need attention, for a catalog that is too large to list."""
    left_out = _keys_with_no_test_run(trace)
    if len(left_out) <= _LARGE:
        left_out = set()
    gaps = [gap for gap in gaps_by_urgency(trace) if gap.key not in left_out]
    gaps += [each for each in trace.requirements if each.is_unchecked]
    shown = gaps[:_MOST_ROWS]
    notes = []
    if gaps:
        notes.append(f"Showing {len(shown)} of the {len(gaps)} that need attention.")
    if left_out:
        notes.append(f"Not listed: {len(left_out)} that are incomplete, since none of their tests ran.")
        # Someone who runs a few tests of a large suite wants to see what those verified.
        verified = [requirement for requirement in trace.requirements if requirement.verdict == "verified"]
        if len(verified) <= _LARGE:
            shown += [each for each in verified if not each.is_unchecked]
    notes.append(f"-v shows all {len(trace.requirements)} requirements.")
    lines = _spec_table(trace, terminal)
    if shown:
        lines += ["", *matrix(shown, trace, terminal)]
    return lines + terminal.say(" ".join(notes), "dim")


def _keys_with_no_test_run(trace: Trace) -> set[str]:
    """Return the keys of the incomplete requirements that have tests, none of which ran."""
    ran = {test.nodeid for test in trace.tests if test.outcome != "not-run"}
    keys = set()
    for requirement in trace.requirements:
        if requirement.verdict == "incomplete" and requirement.tests and ran.isdisjoint(requirement.tests):
            keys.add(requirement.key)
    return keys


def _spec_table(trace: Trace, terminal: Terminal) -> list[str]:
    """Return the table with a row per spec. Of very many, it shows those with the most gaps."""
    summaries = summaries_by_spec(trace)
    most_gaps_first = sorted(summaries, key=lambda path: summaries[path].verified - summaries[path].total)
    shown = set(most_gaps_first[:_LARGE])
    rows = [spec_row(path, summary) for path, summary in summaries.items() if path in shown]
    lines = table(SPEC_HEADERS, rows, terminal.width)
    if len(shown) < len(summaries):
        note = f"Showing the {len(shown)} of {len(summaries)} specs with the most gaps."
        lines += terminal.say(note, "dim")
    return lines


def _marked_ids(trace: Trace, terminal: Terminal) -> list[str]:
    """Return the report of a run that found no specs: the IDs that markers name, and a warning."""
    tests: dict[str, list[str]] = defaultdict(list)
    for test in trace.tests:
        for marked_id in {claim.id for claim in test.claims}:
            tests[marked_id].append(f"{test.nodeid} ({test.outcome})")
    shown = sorted(tests, key=natural_key)
    if not terminal.verbose:
        shown = shown[:_MOST_ROWS]
    lines = []
    if shown:
        rows = [[marked_id, "\n".join(first_lines(tests[marked_id], terminal))] for marked_id in shown]
        lines += [*table(["Marked ID", "Tests"], rows, terminal.width), ""]
    hidden = len(tests) - len(shown)
    if hidden:
        lines += terminal.say(f"and {hidden} more IDs; -v shows all", "dim")
    findings = [finding for finding in trace.findings if finding.code != Code.UNKNOWN_ID]
    lines += render_findings(findings, terminal) + _unread(trace, terminal)
    return lines + terminal.say(
        "No specs were found, so gaps cannot be seen: a requirement without a test would not show. "
        "Name your specs with --req-spec=PATH, or run `codegenie init`.",
        "yellow",
    )
