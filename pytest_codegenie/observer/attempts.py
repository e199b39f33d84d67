"""Gather the reports of a traced run into attempts, one for each go at a test."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .outcomes import Attempt, AttemptOutcome, cut_message
from .pytest_reports import is_worse, message_of_report, outcome_of_report
from .tracebacks import short_traceback

if TYPE_CHECKING:
    import pytest

#: The attribute of a teardown's report that says that the call passed, in case its own report is withheld.
PASSED_UNREPORTED = "codegenie_call_passed"
#: The attributes of a teardown's report for the fields of the same names in an `Attempt`.
CHECKED = "codegenie_checked"
WHY_UNCHECKED = "codegenie_why_unchecked"

_MAX_MESSAGE_LENGTH = 2000
# An object's address would make two runs with the same evidence differ.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")

# A node ID and its xdist worker: `--dist each` runs one test on several at once.
_Key = tuple[str, object]


@dataclass(slots=True)
class _OpenAttempt:
    """An attempt whose reports are still coming in."""

    outcome: AttemptOutcome = "passed"
    message: str = ""
    traceback: tuple[str, ...] = ()
    duration: float = 0.0
    was_set_up: bool = False
    was_called: bool = False
    has_passed_subtest: bool = False
    #: The reason for the last subtest that was skipped.
    skipped_subtest: str | None = None

    def worsen(self, outcome: AttemptOutcome, message: str) -> None:
        """Take on this outcome if it is the worst so far."""
        if is_worse(outcome, self.outcome):
            self.outcome = outcome
            self.message = _ADDRESS.sub("", cut_message(message, _MAX_MESSAGE_LENGTH))

    def add_subtest(self, report: pytest.TestReport) -> None:
        """Count a subtest's report, since its parent may report a pass even after it failed."""
        outcome = outcome_of_report(report)
        if outcome == "passed":
            self.has_passed_subtest = True
        elif outcome == "skipped":
            self.skipped_subtest = message_of_report(report)
        else:
            self.worsen(outcome, f"in a subtest: {message_of_report(report)}")

    def add_crash(self, report: pytest.TestReport, worker: object) -> None:
        """Count the report that xdist makes up for a test whose worker is gone."""
        # xdist also calls it a crash when Ctrl-C or pytest.exit stops a worker, which then says goodbye.
        if hasattr(worker, "workeroutput"):
            return
        if report.failed:
            self.worsen("failed", "its worker crashed")
        else:
            self.worsen("rerun", "its worker crashed")


class AttemptLog:
    """The attempts of one run, built up report by report."""

    def __init__(self, label: str | None, root: Path, cwd: Path) -> None:
        """Paths in tracebacks start at `cwd` in pytest's reports, and at `root` in the attempts."""
        self._root = root
        self._cwd = cwd
        self._label = label
        self._closed: dict[str, list[Attempt]] = defaultdict(list)
        self._open: dict[_Key, _OpenAttempt] = {}
        #: Attempts that reached their teardown with no report of a call.
        self._without_call: dict[_Key, Attempt] = {}

    def add(self, report: pytest.TestReport) -> None:
        """Count one report. This runs three times for each test, so a pass takes the shortest way."""
        worker = getattr(report, "node", None)
        key = (report.nodeid, worker)
        phase = report.when
        current = self._open.get(key)
        if current is not None and current.was_set_up and phase == "setup":
            self._close(key, finished=False)
            current = None
        if current is None:
            current = self._open[key] = _OpenAttempt()

        if report.outcome not in ("passed", "skipped") and not current.traceback:
            current.traceback = short_traceback(report.longrepr, self._root, self._cwd)
        if phase == "setup":
            current.was_set_up = True
        elif phase == "call":
            if hasattr(report, "context"):
                current.add_subtest(report)
                return
            current.was_called = True
        elif phase != "teardown":
            current.add_crash(report, worker)
            self._close(key, finished=False)
            return

        outcome = outcome_of_report(report)
        if outcome != "passed":
            current.worsen(outcome, _message_with_phase(report))
        current.duration += report.duration
        if phase == "teardown":
            current.was_called = current.was_called or getattr(report, PASSED_UNREPORTED, False)
            attempt = self._close(key, finished=True)
            if WHY_UNCHECKED in vars(report):
                attempt.checked = getattr(report, CHECKED)
                attempt.why_unchecked = getattr(report, WHY_UNCHECKED)

    def finish(self) -> dict[str, list[Attempt]]:
        """End the run, and return the attempts by the node ID that pytest reported."""
        for key in list(self._open):
            self._close(key, finished=False)
        for attempts in self._closed.values():
            # A failure stands if the rerun that was announced for it never gave a result.
            reruns = [attempt for attempt in attempts if attempt.outcome == "rerun"]
            if reruns and not any(attempt.outcome in ("passed", "failed") for attempt in attempts):
                reruns[-1].outcome = "failed"
        return self._closed

    def _close(self, key: _Key, finished: bool) -> Attempt:
        """Record an open attempt. `finished` says that its teardown was reported."""
        current = self._open.pop(key)
        outcome = current.outcome
        message = current.message
        if outcome == "passed" and not (finished and current.was_called):
            outcome = "unfinished"
        elif outcome == "passed" and current.skipped_subtest is not None:
            outcome = "partly-skipped" if current.has_passed_subtest else "skipped"
            message = current.skipped_subtest
        attempt = Attempt(
            self._label, outcome, round(current.duration, 4), message, traceback=current.traceback
        )
        self._closed[key[0]].append(attempt)
        # The flaky package withholds the report of a failure that it will try again.
        if outcome == "unfinished" and finished:
            self._without_call[key] = attempt
        elif outcome == "passed" and self._without_call and key in self._without_call:
            self._without_call.pop(key).outcome = "rerun"
        return attempt


def _message_with_phase(report: pytest.TestReport) -> str:
    """Return the report's message, which names the phase if a fixture failed."""
    if report.when == "call" or report.skipped:
        return message_of_report(report)
    return f"in {report.when}: {message_of_report(report)}"
