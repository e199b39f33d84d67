"""The gate of `--req-fail-under`."""

from __future__ import annotations

from fractions import Fraction

from pytest_codegenie.trace.model import Trace


class FailUnderGate:
    """At least some percentage of the counted requirements is verified."""

    def __init__(self, limit: float) -> None:
        self.name = f"fail-under={limit:g}"
        self._limit = limit

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return the totals if they are below the limit."""
        summary = trace.summary
        # Exact, since the percentage that is shown may have been rounded up to the limit.
        if 100 * summary.verified >= Fraction(str(self._limit)) * summary.total:
            return []
        return [f"{summary.verified} of {summary.total} verified is below {self._limit:g}%"]
