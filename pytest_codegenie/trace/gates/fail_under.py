"""The gate of `--req-fail-under`."""

from __future__ import annotations

from fractions import Fraction

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.model import Trace


class FailUnderGate(Gate):
    """At least some percentage of the counted requirements is verified."""

    def __init__(self, limit: float) -> None:
        self.name = f"fail-under={limit:g}"
        self._limit = limit

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return the totals if they are below the limit. An unread or dropped ID counts as not verified."""
        summary = trace.summary
        unread = _count_unread_ids(trace)
        dropped = [
            f.subjects[0]
            for f in trace.findings
            if f.code == Code.DROPPED_REQUIREMENT and f.severity == "error"
        ]
        # Exact, since the percentage that is shown may have been rounded up to the limit.
        if 100 * summary.verified >= Fraction(str(self._limit)) * (summary.total + unread + len(dropped)):
            return []
        totals = f"{summary.verified} of {summary.total} verified"
        if unread:
            totals += f", with {plural(unread, 'ID')} not read,"
        if dropped:
            totals = f"{totals.removesuffix(',')}, with {first_few(dropped)} dropped since the lock,"
        return [f"{totals} is below {self._limit:g}%"]


def _count_unread_ids(trace: Trace) -> int:
    """Return how many IDs the errors say that the total lacks."""
    unread: set[tuple[str, str]] = set()
    for finding in trace.findings:
        if finding.severity == "error" and finding.code in (Code.UNREAD_ID, Code.UNREAD_FILE):
            unread.update((finding.source.path, name) for name in finding.subjects)
    return len(unread)
