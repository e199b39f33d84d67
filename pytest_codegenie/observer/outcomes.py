"""The one vocabulary of test outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

#: What became of a test, over all its attempts.
Outcome = Literal["passed", "failed", "skipped", "partly-skipped", "xfailed", "xpassed", "flaky", "not-run"]

#: What became of one attempt. `rerun` failed and was tried again.
AttemptOutcome = Literal[
    "passed", "failed", "skipped", "partly-skipped", "xfailed", "xpassed", "rerun", "unfinished"
]

# A skip comes after a pass: a test that one platform skips and another passes has passed.
_WORST_FIRST: tuple[Outcome, ...] = (
    "failed",
    "xfailed",
    "xpassed",
    "flaky",
    "passed",
    "partly-skipped",
    "skipped",
    "not-run",
)


@dataclass(slots=True)
class Attempt:
    """One go at a test, from setup to teardown."""

    label: str | None
    outcome: AttemptOutcome
    duration: float
    message: str = ""
    #: It ran a check that could have failed it. None where that was not measured.
    checked: bool | None = None
    #: Why not, or why it could not be measured.
    why_unchecked: str = ""
    #: Where it failed, the innermost call last. Each line is `path:line`, and the code there if it is known.
    traceback: tuple[str, ...] = ()


def cut_message(message: str, most: int) -> str:
    """Return the start of a message that is longer than `most`, and say that it is cut."""
    if len(message) <= most:
        return message
    return f"{message[:most]}\n[cut after {most:,} characters]"


def outcome_of(attempts: list[Attempt]) -> tuple[Outcome, str]:
    """Return a test's outcome over all its attempts, and the message that explains it."""
    if len(attempts) == 1 and attempts[0].outcome == "passed":
        return "passed", ""
    if not attempts:
        return "not-run", ""
    rank, message = min((_WORST_FIRST.index(_as_outcome(each.outcome)), each.message) for each in attempts)
    return _WORST_FIRST[rank], message


def _as_outcome(outcome: AttemptOutcome) -> Outcome:
    """Return what an attempt's outcome means for its test."""
    if outcome == "rerun":
        return "flaky"
    if outcome == "unfinished":
        return "not-run"
    return outcome
