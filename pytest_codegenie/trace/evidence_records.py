"""The records in which a trace shows each kind of evidence beside the test results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pytest_codegenie.config.value_types import Method
from pytest_codegenie.findings import Source

LockState = Literal["current", "changed", "missing"]
RedOutcome = Literal["proven", "passes-on-base", "wrong-reason", "fails-on-head"]


@dataclass
class Mutation:
    """How one requirement's tests answered to broken code."""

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
    """A stated reason why a requirement's tests need not notice broken code."""

    reason: str
    source: Source
    #: It also excuses a test that has no assertion.
    excuses_a_test: bool = False


@dataclass
class RedResult:
    """Whether one test failed without a change and passes with it."""

    nodeid: str
    result: RedOutcome
    #: The result is the one that this kind of test should have.
    holds: bool
    reason: str
    #: The commit before the change.
    base: str
    characterization: bool = False
    #: What has changed since. Empty while the result is current.
    outdated: str = ""


@dataclass(frozen=True, order=True)
class FileHash:
    """One file of the project, as a run found it."""

    path: str
    #: Empty if it was missing or could not be read.
    fingerprint: str


@dataclass(frozen=True)
class CodePlace:
    """A function of the production code."""

    path: str
    #: With the names of its classes, as `Cart.total`.
    function: str
    line: int
    #: In a requirement's code: only tests that ran before some edit show that they run it.
    outdated: bool = False


@dataclass(frozen=True)
class Attestation:
    """Someone's word that they verified a requirement, or carried out a planned case, without a test."""

    #: The file that holds it.
    record: str
    #: The key of the requirement or case.
    subject: str
    method: Method
    result: Literal["pass", "fail"]
    #: Declared, and not authenticated.
    by: str
    at: str
    note: str
    #: The paths of the attached files.
    files: tuple[str, ...] = ()
    expires: str = ""
    #: A later record has taken its place.
    superseded: bool = False
    #: What has changed since. Empty while it is current.
    outdated: str = ""

    def __str__(self) -> str:
        return f"{self.by}, {self.at[:10]}"
