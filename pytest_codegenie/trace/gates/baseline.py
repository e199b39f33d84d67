"""The gate of `--req-baseline`."""

from __future__ import annotations

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.trace.baseline.comparing import diff_since
from pytest_codegenie.trace.baseline.model import Baseline
from pytest_codegenie.trace.diff import regressions
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.model import Trace


class BaselineGate(Gate):
    """Nothing is worse than in a baseline or an earlier trace. Old gaps may stay."""

    name = "baseline"

    def __init__(self, baseline: Trace | Baseline) -> None:
        self._baseline = baseline

    def known_blind_spots(self) -> dict[str, int]:
        """Return those of the baseline. What they could link is a gap there, and cannot pass for more."""
        if isinstance(self._baseline, Baseline):
            return self._baseline.blind_spots
        return {}

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return the regressions, what is no longer covered, the new errors and the new gaps."""
        changes = diff_since(self._baseline, trace)
        shortfalls = regressions(changes)
        new_gaps = [change.key for change in changes.new_gaps]
        if new_gaps:
            shortfalls.append(f"{plural(len(new_gaps), 'new gap')} ({first_few(new_gaps)})")
        return shortfalls
