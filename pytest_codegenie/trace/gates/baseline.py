"""The gate of `--req-baseline`."""

from __future__ import annotations

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.trace.diff import diff_traces, regressions
from pytest_codegenie.trace.model import Trace


class BaselineGate:
    """Nothing is worse than in an earlier trace. Old gaps may stay."""

    name = "baseline"

    def __init__(self, baseline: Trace) -> None:
        self._baseline = baseline

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return the regressions, new errors and new gaps."""
        changes = diff_traces(self._baseline, trace)
        shortfalls = regressions(changes)
        new_gaps = [change.key for change in changes.new_gaps]
        if new_gaps:
            shortfalls.append(f"{plural(len(new_gaps), 'new gap')} ({first_few(new_gaps)})")
        return shortfalls
