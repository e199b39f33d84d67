"""Probes as evidence. They change no verdict, and reports show their grid."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Finding
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.facts import Evidence
from pytest_codegenie.trace.model import Trace, TracedTest


class ProbeEvidence(Evidence):
    """The tests that are marked as probes."""

    def __init__(self, probes: Iterable[Probe]) -> None:
        self._probes = set(probes)

    def merged_with(self, other: Self) -> Self:
        """Return the probes that either shard collected."""
        return type(self)(self._probes | other._probes)

    def trace_fields(self, tests: Sequence[TracedTest]) -> dict[str, Any]:
        """Fill in `probes`."""
        return {"probes": sorted(self._probes)}


class ProbeKind(EvidenceKind):
    """Finds probes by their markers."""

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the probes that the run collected."""
        return ProbeEvidence(run.results.probes), []

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the probes that the trace lists."""
        return ProbeEvidence(trace.probes)
