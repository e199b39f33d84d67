"""Whether a trace is good enough. Each gate is one module of this package."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.trace.model import GateOutcome, Run, Trace
from pytest_codegenie.trace.versions import mixed_evidence


class Gate(ABC):
    """One condition on a trace."""

    #: The gate, as messages call it.
    name: str

    @abstractmethod
    def shortfalls(self, trace: Trace) -> list[str]:
        """Return a phrase for each way in which the trace falls short."""

    def notes(self, trace: Trace) -> list[str]:
        """Return what a reader must know of the gate's reach, whether it passed or not."""
        return []

    def check_fits(self, requirements: Sequence[Requirement]) -> None:  # noqa: B027
        """Raise `UsageError` if the gate cannot be meant for this catalog."""

    def known_blind_spots(self) -> dict[str, int]:
        """Return how many blind spots the gate lets pass in each test file."""
        return {}


def check_gates(trace: Trace, gates: Iterable[Gate], is_merged: bool = False) -> list[GateOutcome]:
    """Put the trace through each gate. One whose totals cannot be trusted passes none."""
    results = []
    for gate in gates:
        if not trace.is_narrowed:
            gate.check_fits(trace.requirements)
        doubts = doubts_about_the_totals(trace, gate.known_blind_spots(), is_merged)
        shortfalls = doubts + gate.shortfalls(trace)
        results.append(GateOutcome(gate.name, not shortfalls, shortfalls, gate.notes(trace)))
    return results


def doubts_about_the_totals(
    trace: Trace, known_blind_spots: dict[str, int], is_merged: bool = False
) -> list[str]:
    """Return each reason not to trust the totals of a trace."""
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
    paths = _paths_with_new_blind_spots(run, known_blind_spots)
    if paths:
        doubts.append(f"cannot tell what the tests in {first_few(paths)} link")
    if is_merged and trace.is_narrowed and not run.changed_since:
        absent = run.catalog_size - len(trace.requirements)
        doubts.append(f"no shard has {plural(absent, 'requirement')} of the catalog")
    return doubts


def _paths_with_new_blind_spots(run: Run, known: dict[str, int]) -> list[str]:
    seen: Counter[str] = Counter()
    paths = []
    for spot in run.blind_spots:
        seen.update(spot.files)
        # One without test files is a fault, and no part of the suite that was left out.
        if not spot.files or any(seen[name] > known.get(name, 0) for name in spot.files):
            paths.append(spot.source.path)
    return list(dict.fromkeys(paths))
