"""The matrix, for a terminal."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from pytest_codegenie._util.words import first_few, natural_key, plural
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.reports.common import by_spec, gaps_by_urgency, headline, other_verdicts
from pytest_codegenie.reports.evidence_text import evidence_lines, evidence_totals
from pytest_codegenie.reports.text_table import Paint, no_colour, table, wrap
from pytest_codegenie.trace.linking import by_function
from pytest_codegenie.trace.model import Trace, TracedRequirement, summarise

_LARGE = 40
_MOST_ROWS = 100
_MOST_TESTS = 5
_MOST_FINDINGS = 20
_MOST_NAMES = 10
_BRIEF = 100
_FIVE_COLUMNS_FROM = 150
_COLOURS = {"verified": "green", "failed": "red", "withdrawn": "dim", "deferred": "dim"}


@dataclass(frozen=True)
class Terminal:
    width: int = 80
    #: Show every row and test, however many there are.
    verbose: bool = False
    paint: Paint = no_colour

    def say(self, text: str, colour: str = "") -> list[str]:
        return [self.paint(line, colour) for line in wrap(text, self.width, hang=2)]

    def brief(self, text: str | None) -> str:
        words = " ".join((text or "").split())
        return words if self.verbose or len(words) <= _BRIEF else words[:_BRIEF].rsplit(" ", 1)[0] + "…"

    def names(self, names: list[str]) -> str:
        return first_few(names, len(names) if self.verbose else _MOST_NAMES)


def render_matrix(trace: Trace, terminal: Terminal) -> list[str]:
    if not trace.requirements and trace.is_narrowed:
        nothing = f"No requirement differs ({' '.join(trace.run.selection)}), so no test was run."
        return render_findings(trace.findings, terminal) + terminal.say(nothing)
    if not trace.requirements:
        return _without_specs(trace, terminal)
    lines = terminal.say("Read " + terminal.names([spec.path for spec in trace.specs]))
    rows = trace.requirements
    if len(rows) > _LARGE and not terminal.verbose:
        lines += ["", *_overview(trace, terminal)]
    else:
        lines += ["", *_matrix(rows, trace, terminal)]
    if trace.findings:
        lines += ["", *render_findings(trace.findings, terminal)]
    return [*lines, "", *render_totals(trace, terminal)]


def render_totals(trace: Trace, terminal: Terminal) -> list[str]:
    summary, run = trace.summary, trace.run
    lines = [line for total in evidence_totals(trace) for line in terminal.say(total)]
    if run.exclude_tests:
        lines += terminal.say(f"Left out of the suite by exclude_tests: {', '.join(run.exclude_tests)}")
    if not run.complete:
        lines += terminal.say("Partial run:", "yellow")
        shown = run.partial_reasons if terminal.verbose else run.partial_reasons[:_MOST_NAMES]
        lines += [line for reason in shown for line in terminal.say(f"  {reason}")]
        if hidden := len(run.partial_reasons) - len(shown):
            lines += terminal.say(f"  and {hidden} more; -v shows all")
    errors = sum(finding.severity == "error" for finding in trace.findings)
    total = headline(summary)
    rest = ", ".join(
        filter(None, [other_verdicts(summary), plural(errors, "error finding") if errors else ""])
    )
    is_green = 0 < summary.verified == summary.total and not errors and not run.blind_spots
    colour = "green" if is_green else "red" if errors or "failed" in summary.by_verdict else "yellow"
    return lines + terminal.say(f"{total}; {rest}" if rest else total, colour)


def render_findings(findings: list[Finding], terminal: Terminal) -> list[str]:
    shown = findings if terminal.verbose else findings[:_MOST_FINDINGS]
    lines = []
    for finding in shown:
        first, *rest = terminal.say(f"{finding.source}: {finding.severity} {finding.code}: {finding.message}")
        label = f"{finding.severity} {finding.code}"
        colour = "red" if finding.severity == "error" else "yellow"
        lines += [first.replace(label, terminal.paint(label, colour), 1), *rest]
    if hidden := len(findings) - len(shown):
        lines += terminal.say(f"and {plural(hidden, 'more finding')}; -v shows all", "dim")
    return lines


def _overview(trace: Trace, terminal: Terminal) -> list[str]:
    """For a large catalog. Someone who runs a few of its tests wants to see what those say."""
    ran = {test.nodeid for test in trace.tests if test.outcome != "not-run"}
    idle = {
        r.key for r in trace.requirements if r.verdict == "incomplete" and r.tests and ran.isdisjoint(r.tests)
    }
    idle = idle if len(idle) > _LARGE else set()
    gaps = [requirement for requirement in gaps_by_urgency(trace) if requirement.key not in idle]
    verified = [r for r in trace.requirements if r.verdict == "verified"] if idle else []
    rows = gaps[:_MOST_ROWS] + (verified if len(verified) <= _LARGE else [])
    notes = [
        *([f"Showing {min(len(gaps), _MOST_ROWS)} of the {len(gaps)} that need attention."] if gaps else []),
        *([f"Not listed: {len(idle)} that are incomplete, since none of their tests ran."] if idle else []),
        f"-v shows all {len(trace.requirements)} requirements.",
    ]
    matrix = ["", *_matrix(rows, trace, terminal)] if rows else []
    return [*_per_spec(trace, terminal), *matrix, *terminal.say(" ".join(notes), "dim")]


def _per_spec(trace: Trace, terminal: Terminal) -> list[str]:
    summaries = {path: summarise(requirements) for path, requirements in by_spec(trace).items()}
    shown = set(sorted(summaries, key=lambda p: summaries[p].verified - summaries[p].total)[:_LARGE])
    rows = [[p, f"{s.verified}/{s.total}", other_verdicts(s)] for p, s in summaries.items() if p in shown]
    lines = table(["Spec", "Verified", "Other verdicts"], rows, terminal.width)
    if len(shown) < len(summaries):
        lines += terminal.say(
            f"Showing the {len(shown)} of {len(summaries)} specs with the most gaps.", "dim"
        )
    return lines


def _matrix(requirements: list[TracedRequirement], trace: Trace, terminal: Terminal) -> list[str]:
    rows = []
    for requirement in requirements:
        cases = [key if trace.bound_cases[key] else f"{key} (unbound)" for key in requirement.cases]
        reasons = _at_most(requirement.reasons, terminal)
        tests = _at_most(requirement.tests if terminal.verbose else by_function(requirement.tests), terminal)
        proof = _at_most(evidence_lines(requirement, trace), terminal)
        if terminal.width >= _FIVE_COLUMNS_FROM:
            details = ["\n".join(part) for part in (cases, tests, reasons + proof)]
            rows.append([f"{requirement.key}\n{requirement.title}".strip(), requirement.verdict, *details])
        else:
            details = [requirement.title, *([f"cases: {', '.join(cases)}"] if cases else [])]
            details += [f"test: {test}" for test in tests] + [f"why: {reason}" for reason in reasons] + proof
            rows.append([requirement.key, requirement.verdict, "\n".join(filter(None, details))])
    headers = ["Cases", "Tests", "Reason"] if terminal.width >= _FIVE_COLUMNS_FROM else ["Evidence"]

    def style(column: int, line: str) -> str:
        return terminal.paint(line, _COLOURS.get(line, "yellow")) if column == 1 else line

    return table(["Requirement", "Verdict", *headers], rows, terminal.width, style)


def _at_most(lines: list[str], terminal: Terminal) -> list[str]:
    if terminal.verbose or len(lines) <= _MOST_TESTS:
        return lines
    return [*lines[: _MOST_TESTS - 1], "and more; -v shows them"]


def _without_specs(trace: Trace, terminal: Terminal) -> list[str]:
    tests: dict[str, list[str]] = defaultdict(list)
    for test in trace.tests:
        for written in dict.fromkeys(claim.id for claim in test.claims):
            tests[written].append(f"{test.nodeid} ({test.outcome})")
    rows = [
        [written, "\n".join(_at_most(tests[written], terminal))] for written in sorted(tests, key=natural_key)
    ]
    shown = rows if terminal.verbose else rows[:_MOST_ROWS]
    lines = [*table(["Marked ID", "Tests"], shown, terminal.width), ""] if rows else []
    if hidden := len(rows) - len(shown):
        lines += terminal.say(f"and {hidden} more IDs; -v shows all", "dim")
    lines += render_findings(
        [finding for finding in trace.findings if finding.code != Code.UNKNOWN_ID], terminal
    )
    return lines + terminal.say(
        "No specs were found, so gaps cannot be seen: a requirement without a test would not show. "
        "Name your specs with --req-spec=PATH, or run `codegenie init`.",
        "yellow",
    )
