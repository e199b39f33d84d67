"""pytest's reports, gathered into one attempt per go at a test."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

import pytest

from .outcomes import Attempt, AttemptOutcome

_MAX_MESSAGE = 2000
# It would make two runs with the same evidence differ.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")
_WORST_FIRST: tuple[AttemptOutcome, ...] = ("rerun", "failed", "xfailed", "xpassed", "skipped", "passed")


@dataclass(slots=True)
class _Open:
    outcome: AttemptOutcome = "passed"
    message: str = ""
    duration: float = 0.0
    set_up: bool = False
    called: bool = False
    passed_subtest: bool = False
    skipped_subtest: str | None = None


class AttemptLog:
    def __init__(self, label: str | None) -> None:
        self._label = label
        self._closed: dict[str, list[Attempt]] = defaultdict(list)
        # By worker too: `--dist each` runs one test on several at once.
        self._open: dict[tuple[str, object], _Open] = {}
        self._silent: dict[tuple[str, object], Attempt] = {}

    def add(self, report: pytest.TestReport) -> None:
        worker = getattr(report, "node", None)
        key, phase = (report.nodeid, worker), report.when
        current = self._open.get(key)
        if current is not None and current.set_up and phase == "setup":
            self._close(key, finished=False)
            current = None
        if current is None:
            current = self._open[key] = _Open()
        if phase not in ("setup", "call", "teardown"):
            # xdist also calls it a crash when Ctrl-C or pytest.exit stops a worker, which then says goodbye.
            if not hasattr(worker, "workeroutput"):
                _worsen(current, "failed" if report.failed else "rerun", "its worker crashed")
            self._close(key, finished=False)
            return
        is_subtest = phase == "call" and hasattr(report, "context")
        outcome = _outcome(report)
        if is_subtest and outcome == "skipped":
            current.skipped_subtest = _message(report)
        elif outcome != "passed":
            where = (
                "in a subtest: "
                if is_subtest
                else ""
                if phase == "call" or report.skipped
                else f"in {phase}: "
            )
            _worsen(current, outcome, where + _message(report))
        if is_subtest:
            current.passed_subtest |= outcome == "passed"
            return
        current.duration += report.duration
        current.set_up |= phase == "setup"
        current.called |= phase == "call"
        if phase == "teardown":
            self._close(key, finished=True)

    def finish(self) -> dict[str, list[Attempt]]:
        """The attempts by the node ID that pytest reported."""
        for key in list(self._open):
            self._close(key, finished=False)
        for attempts in self._closed.values():
            reruns = [attempt for attempt in attempts if attempt.outcome == "rerun"]
            if reruns and not any(attempt.outcome in ("passed", "failed") for attempt in attempts):
                reruns[-1].outcome = "failed"
        return self._closed

    def _close(self, key: tuple[str, object], finished: bool) -> None:
        current = self._open.pop(key)
        outcome, message = current.outcome, current.message
        if outcome == "passed" and not (finished and current.called):
            outcome = "unfinished"
        elif outcome == "passed" and current.skipped_subtest is not None:
            outcome = "partly-skipped" if current.passed_subtest else "skipped"
            message = current.skipped_subtest
        attempt = Attempt(self._label, outcome, round(current.duration, 4), message)
        self._closed[key[0]].append(attempt)
        # The flaky package withholds the report of a failure that it will try again.
        if outcome == "unfinished" and finished:
            self._silent[key] = attempt
        elif outcome == "passed" and self._silent and key in self._silent:
            self._silent.pop(key).outcome = "rerun"


def _worsen(current: _Open, outcome: AttemptOutcome, message: str) -> None:
    if _WORST_FIRST.index(outcome) < _WORST_FIRST.index(current.outcome):
        current.outcome, current.message = outcome, _ADDRESS.sub("", message[:_MAX_MESSAGE])


def _outcome(report: pytest.TestReport) -> AttemptOutcome:
    # `wasxfail` may be an empty string.
    if report.outcome == "passed":
        return "xpassed" if hasattr(report, "wasxfail") else "passed"
    if report.outcome == "skipped":
        return "xfailed" if hasattr(report, "wasxfail") else "skipped"
    # Rerun plugins each have their own word for a failure that they will try again.
    return "failed" if report.outcome == "failed" else "rerun"


def _message(report: pytest.TestReport) -> str:
    if hasattr(report, "wasxfail") and not report.failed:
        return str(report.wasxfail).removeprefix("reason: ")
    if isinstance(report.longrepr, tuple | list):
        return str(report.longrepr[2]).removeprefix("Skipped: ").removeprefix("Skipped")
    if crash := getattr(report.longrepr, "reprcrash", None):
        return str(crash.message)
    lines = str(report.longrepr or "").strip().splitlines()
    return next((line[1:].strip() for line in lines if line.startswith("E ")), "\n".join(lines))
