"""What the task log stores: one record for each kind of event. The field names are the stored keys."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from pytest_codegenie.trace.evidence_records import Mutation, RedOutcome, RedResult

#: A gate has the name of the state that it leads to.
TaskGate = Literal[
    "CONTEXT_READY",
    "BASELINE_VERIFIED",
    "RED_VERIFIED",
    "IMPLEMENTING",
    "NARROW_GREEN",
    "REGRESSION_GREEN",
    "SPEC_REVIEW",
    "QUALITY_REVIEW",
    "READY_FOR_TEST",
]
ReviewStage = Literal["spec", "quality"]
ReviewVerdict = Literal["pass", "fail", "uncertain"]
#: The checks that the bundle lists as not run, unless a gate ran them.
TaskCheck = Literal["checked", "mutation", "old-tests"]


@dataclass
class CommandRun:
    """A command that a gate ran, with the end of its output."""

    name: str
    command: list[str]
    #: None if it had to be stopped, or could not start.
    exit_status: int | None
    output: str
    #: What it ran, where the command line does not show that.
    about: str | None = None


@dataclass
class SelectedRequirement:
    """A requirement of the task. It has no verdict until its tests have run."""

    key: str
    title: str
    verdict: str | None = None
    tests: list[str] = field(default_factory=list)
    #: Whether a check that can fail really ran. None where that was not measured.
    checked: bool | None = None
    #: None without a current result.
    mutation: Mutation | None = None
    #: Why it need not be checked or sensitive.
    waiver: str | None = None


@dataclass
class BaseResult:
    """What a new test did on the base code alone. A `RedResult` also covers the change and its revert."""

    nodeid: str
    result: RedOutcome
    holds: bool
    reason: str


@dataclass
class OmittedLayer:
    """A layer that did not run, and why."""

    layer: str
    reason: str


@dataclass
class OmittedCheck:
    """A check that did not run, and why."""

    check: TaskCheck
    reason: str


@dataclass
class OldTestFailure:
    """A test that passed on the base commit, and whose version from there fails on the new code."""

    nodeid: str
    #: The keys of those that it linked there.
    requirements: list[str]
    failure: str
    #: The fingerprint of today's files that stand in for it.
    edits: str
    #: Why that is meant, who said so, and when. Empty until the owner has said.
    reason: str = ""
    by: str = ""
    at: str = ""
    #: The latest reason for an earlier failure of this test, where none fits this one.
    lapsed_reason: str = ""

    @property
    def description(self) -> str:
        """The test, its requirements and its failure, for a message."""
        if self.requirements:
            return f"{self.nodeid} of {', '.join(self.requirements)}: {self.failure}"
        return f"{self.nodeid}: {self.failure}"


@dataclass(frozen=True)
class PythonEnvironment:
    """The Python that a gate ran with. The fingerprint also covers the installed packages."""

    python: str
    platform: str
    fingerprint: str


@dataclass
class Claimed:
    """Someone took the task, or renewed their claim."""

    kind: ClassVar[str] = "claimed"
    owner: str
    #: The base as the owner named it, and the commit that this stood for.
    ref: str
    base: str
    select: list[str]
    #: In seconds.
    lease: float


@dataclass
class TaskGateBegan:
    """A gate started its checks. If no report follows, the command was killed."""

    kind: ClassVar[str] = "gate-began"
    gate: TaskGate
    run: str
    #: The fingerprint of the working tree.
    checkpoint: str


@dataclass
class TaskGateReport:
    """A gate ended, and this is what it found. Each gate fills in only the fields that concern it."""

    kind: ClassVar[str] = "gate"
    gate: TaskGate
    run: str
    passed: bool = False
    #: Why the gate stays shut, and what to do. Empty if it passed.
    problem: str = ""
    #: The state that the task is left in, where more work on the change would not help.
    blocked: Literal["BLOCKED_REQUIREMENT", "BLOCKED_ENVIRONMENT"] | None = None
    commands: list[CommandRun] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    risks: list[str] = field(default_factory=list)
    requirements: list[SelectedRequirement] = field(default_factory=list)
    #: The tests that pass on the base commit, those that fail there, and how each of those fails.
    passing: list[str] = field(default_factory=list)
    earlier_failures: list[str] = field(default_factory=list)
    failed_by: dict[str, str] = field(default_factory=dict)
    test_files: list[str] = field(default_factory=list)
    #: The new and changed tests.
    tests: list[RedResult | BaseResult] = field(default_factory=list)
    #: The production files that were given stubs for them.
    stubbed: list[str] = field(default_factory=list)
    new_failures: list[str] = field(default_factory=list)
    omitted_layers: list[OmittedLayer] = field(default_factory=list)
    old_test_failures: list[OldTestFailure] = field(default_factory=list)
    #: Those that ran, and those that could not. The report of an earlier release has neither.
    checks: list[TaskCheck] = field(default_factory=list)
    omitted_checks: list[OmittedCheck] = field(default_factory=list)
    #: The fingerprint of what this evidence depends on.
    tie: str = ""
    environment: PythonEnvironment | None = None


@dataclass
class Reviewed:
    """Someone reviewed the change."""

    kind: ClassVar[str] = "review"
    stage: ReviewStage
    verdict: ReviewVerdict
    by: str
    note: str
    #: The fingerprint of the working tree that they saw.
    tie: str


@dataclass
class Excused:
    """The owner said why the new code may fail the base's version of some tests."""

    kind: ClassVar[str] = "excused"
    failures: list[OldTestFailure]
    reason: str
    by: str
    #: The fingerprint of the working tree.
    tie: str


@dataclass
class SentBack:
    """An edit, or newer evidence, made the evidence of these gates stale."""

    kind: ClassVar[str] = "sent-back"
    gates: list[TaskGate]
    state: str


@dataclass
class Resumed:
    """A command found that a gate had been cut short, and went on."""

    kind: ClassVar[str] = "resumed"
    gate: TaskGate
    tree_unchanged: bool


@dataclass
class Disproved:
    """An idea of how to repair the code turned out wrong."""

    kind: ClassVar[str] = "hypothesis"
    text: str


@dataclass
class Replanned:
    """The owner made a new plan, so the count of disproved hypotheses starts again."""

    kind: ClassVar[str] = "replanned"
    plan: str


@dataclass
class Bundled:
    """A bundle was written to these paths, which start at the project."""

    kind: ClassVar[str] = "bundled"
    files: list[str]


EventDetails = (
    Claimed
    | TaskGateBegan
    | TaskGateReport
    | Reviewed
    | Excused
    | SentBack
    | Resumed
    | Disproved
    | Replanned
    | Bundled
)


@dataclass(frozen=True)
class TaskEvent:
    """One row of the log."""

    task: str
    #: In seconds since the epoch.
    at: float
    details: EventDetails
