"""Read the outcome and the message from one of pytest's reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .outcomes import AttemptOutcome

if TYPE_CHECKING:
    import pytest

# Within one attempt a skip is worse than a pass: the setup of a test that skips itself has passed.
_WORST_FIRST: tuple[AttemptOutcome, ...] = ("rerun", "failed", "xfailed", "xpassed", "skipped", "passed")


def outcome_of_report(report: pytest.TestReport) -> AttemptOutcome:
    """Return the outcome of one phase of a test, or of one subtest."""
    # `wasxfail` may be an empty string.
    if report.outcome == "passed":
        if hasattr(report, "wasxfail"):
            return "xpassed"
        return "passed"
    if report.outcome == "skipped":
        if hasattr(report, "wasxfail"):
            return "xfailed"
        return "skipped"
    if report.outcome == "failed":
        return "failed"
    # Rerun plugins each have their own word for a failure that they will try again.
    return "rerun"


def is_worse(outcome: AttemptOutcome, than: AttemptOutcome) -> bool:
    """Return whether a report's outcome overrules that of an earlier report of the same attempt."""
    return _WORST_FIRST.index(outcome) < _WORST_FIRST.index(than)


def message_of_report(report: pytest.TestReport) -> str:
    """Return the reason for a skip or an expected failure, or the error of a failure."""
    if hasattr(report, "wasxfail") and not report.failed:
        return str(report.wasxfail).removeprefix("reason: ")
    if isinstance(report.longrepr, tuple | list):
        return str(report.longrepr[2]).removeprefix("Skipped: ").removeprefix("Skipped")
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return str(crash.message)
    text = str(report.longrepr or "").strip()
    errors = error_lines(text)
    if errors:
        return errors[0]
    return "\n".join(text.splitlines())


def error_lines(traceback: str) -> list[str]:
    """Return the lines that pytest marked with `E`, without the mark."""
    return [line[1:].strip() for line in traceback.splitlines() if line.startswith("E ")]
