"""What `codegenie mutate` and `codegenie red` found, as a trace shows it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pytest_codegenie.findings import Source

RedOutcome = Literal["proven", "passes-on-base", "wrong-reason", "fails-on-head"]


@dataclass
class Mutation:
    result: Literal["sensitive", "hollow", "inconclusive"]
    reason: str = ""
    #: Also after a later run that was inconclusive: only an assertion kill clears it.
    hollow: bool = False
    assertion_kills: int = 0
    crash_kills: int = 0
    timeouts: int = 0
    survivors: int = 0
    #: Assertion kills over assertion kills plus survivors. None without either.
    strength: float | None = None
    #: What has changed since. Empty while the result is current.
    outdated: str = ""


@dataclass(frozen=True, order=True)
class Waiver:
    reason: str
    source: Source
    #: It also excuses a test that has no assertion.
    excuses_a_test: bool = False


@dataclass
class RedResult:
    nodeid: str
    result: RedOutcome
    holds: bool
    reason: str
    #: The commit.
    base: str
    characterization: bool = False
    outdated: str = ""
