"""The one vocabulary of test outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "skipped", "partly-skipped", "xfailed", "xpassed", "flaky", "not-run"]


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
    """One go at a test, from setup to teardown. `rerun` failed and was tried again."""

    label: str | None
    outcome: AttemptOutcome
    duration: float
    message: str = ""


def outcome_of(attempts: list[Attempt]) -> tuple[Outcome, str]:
    """A test's outcome over all its attempts, and the message that explains it."""
    if len(attempts) == 1 and attempts[0].outcome == "passed":
        return "passed", ""
    if not attempts:
        return "not-run", ""
    outcomes: list[tuple[Outcome, str]] = [
        (
            "flaky" if a.outcome == "rerun" else "not-run" if a.outcome == "unfinished" else a.outcome,
            a.message,
        )
        for a in attempts
    ]
    return min(outcomes, key=lambda pair: (_WORST_FIRST.index(pair[0]), pair[1]))
