"""What a pytest run gave, before it meets the specs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.probes import Probe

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


@dataclass(slots=True)
class SuiteTest:
    nodeid: str
    source: Source
    claims: list[Claim] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    why_not_run: str = ""
    #: False for a test known only from its source. It stands for all of its parameters.
    collected: bool = True
    docstring: str = ""
    default_spec: str | None = None
    checks_nothing: bool = False

    @property
    def ran_to_its_end(self) -> bool:
        return any(attempt.outcome not in ("skipped", "unfinished") for attempt in self.attempts)


@dataclass(frozen=True)
class Unknown:
    """A place in the suite that did not run, and whose links cannot be worked out."""

    source: Source
    reason: str
    #: IDs, or beginnings of IDs followed by `*`.
    patterns: frozenset[str]
    #: The test files whose run would settle it.
    files: tuple[str, ...] = ()


@dataclass
class Results:
    tests: list[SuiteTest] = field(default_factory=list)
    unknowns: list[Unknown] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: What cut the run short, or kept a file from being collected.
    interruptions: list[str] = field(default_factory=list)
    whole_files: list[str] = field(default_factory=list)
    only_collected: bool = False
    probes: list[Probe] = field(default_factory=list)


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
