"""Whether a trace is good enough."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.model import Trace, is_by_change

if TYPE_CHECKING:
    from pytest_codegenie.trace.diff import Diff


@dataclass(frozen=True)
class Gates:
    strict: bool = False
    fail_under: float | None = None
    baseline: Trace | None = None

    def __bool__(self) -> bool:
        return self.strict or self.fail_under is not None or self.baseline is not None


@dataclass(frozen=True)
class GateResult:
    name: str
    #: Empty when the gate passed.
    shortfalls: list[str]


def check(trace: Trace, gates: Gates, is_merged: bool = False) -> list[GateResult]:
    results = []
    summary = trace.summary
    unsound = _why_unsound(trace)
    if is_merged and trace.is_narrowed and not is_by_change(trace.run.selection):
        absent = trace.run.catalog_size - len(trace.requirements)
        unsound.append(f"no shard has {plural(absent, 'requirement')} of the catalog")
    if gates.strict:
        gaps = [requirement.key for requirement in trace.requirements if requirement.is_gap]
        errors = [f for f in trace.findings if f.severity == "error" and f.code != Code.UNREADABLE_SPEC]
        shortfalls = [f"{len(gaps)} of {summary.total} not verified ({first_few(gaps)})"] if gaps else []
        if errors:
            codes = ", ".join(sorted({finding.code for finding in errors}))
            shortfalls.append(f"{plural(len(errors), 'error finding')} ({codes})")
        results.append(GateResult("strict", unsound + shortfalls))
    if gates.fail_under is not None:
        from fractions import Fraction

        # Exact, since the percentage that is shown may have been rounded up to the limit.
        below = summary.total and 100 * summary.verified < Fraction(str(gates.fail_under)) * summary.total
        shortfall = f"{summary.verified} of {summary.total} verified is below {gates.fail_under:g}%"
        results.append(
            GateResult(f"fail-under={gates.fail_under:g}", unsound + ([shortfall] if below else []))
        )
    if gates.baseline:
        from pytest_codegenie.trace.diff import diff

        changes = diff(gates.baseline, trace)
        new_gaps = [change.key for change in changes.new_gaps]
        shortfalls = [f"{plural(len(new_gaps), 'new gap')} ({first_few(new_gaps)})"] if new_gaps else []
        results.append(GateResult("baseline", unsound + regressions(changes) + shortfalls))
    return results


def regressions(changes: Diff) -> list[str]:
    listed = {
        "regression": [
            f"{c.key}: {c.old_verdict or 'new'} to {c.new_verdict or 'removed'}" for c in changes.regressed
        ],
        "new error": [f"{finding.code} at {finding.source}" for finding in changes.new_errors],
    }
    return [f"{plural(len(items), noun)} ({first_few(items)})" for noun, items in listed.items() if items]


def _why_unsound(trace: Trace) -> list[str]:
    """What fails every gate, because the totals cannot be trusted."""
    reasons = []
    if unreadable := [
        finding.source.path for finding in trace.findings if finding.code == Code.UNREADABLE_SPEC
    ]:
        reasons.append(f"cannot read {first_few(unreadable)}")
    nothing_changed = trace.run.catalog_size and is_by_change(trace.run.selection)
    if not trace.summary.total and not nothing_changed:
        reasons.append("there is no requirement to count")
    if trace.run.lost_runs:
        reasons.append(f"the run {first_few(trace.run.lost_runs)} is missing or did not finish")
    if blind := list(dict.fromkeys(spot.source.path for spot in trace.run.blind_spots)):
        reasons.append(f"cannot tell what the tests in {first_few(blind)} link")
    return reasons
