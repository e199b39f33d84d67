"""Whether a trace is good enough. Each gate is one module of this package."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.versions import mixed_evidence


class Gate(Protocol):
    """One condition on a trace."""

    @property
    def name(self) -> str:
        """The gate, as messages call it."""

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return a phrase for each way in which the trace falls short."""


@dataclass(frozen=True)
class GateResult:
    """What one gate said. It passed if there is no shortfall."""

    name: str
    shortfalls: list[str]


def check_gates(trace: Trace, gates: Iterable[Gate], is_merged: bool = False) -> list[GateResult]:
    """Put the trace through each gate. One whose totals cannot be trusted passes none."""
    doubts = _doubts_about_the_totals(trace, is_merged)
    return [GateResult(gate.name, doubts + gate.shortfalls(trace)) for gate in gates]


def _doubts_about_the_totals(trace: Trace, is_merged: bool) -> list[str]:
    run = trace.run
    doubts = mixed_evidence(run, trace.files, trace.tests)
    unreadable = [finding.source.path for finding in trace.findings if finding.code == Code.UNREADABLE_SPEC]
    if unreadable:
        doubts.append(f"cannot read {first_few(unreadable)}")
    # A change may well touch none of the requirements that a project has.
    may_be_empty = run.catalog_size and run.changed_since
    if not trace.summary.total and not may_be_empty:
        doubts.append("there is no requirement to count")
    if run.lost_runs:
        doubts.append(f"the run {first_few(run.lost_runs)} is missing or did not finish")
    if run.blind_spots:
        paths = dict.fromkeys(spot.source.path for spot in run.blind_spots)
        doubts.append(f"cannot tell what the tests in {first_few(paths)} link")
    if is_merged and trace.is_narrowed and not run.changed_since:
        absent = run.catalog_size - len(trace.requirements)
        doubts.append(f"no shard has {plural(absent, 'requirement')} of the catalog")
    return doubts
