"""A task's state, worked out from its events. Nothing here reads a file or the clock."""

from __future__ import annotations

import time
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from pytest_codegenie.tasks.events import (
    Bundled,
    Claimed,
    Disproved,
    Excused,
    OldTestFailure,
    Replanned,
    Resumed,
    Reviewed,
    ReviewStage,
    SentBack,
    TaskEvent,
    TaskGate,
    TaskGateBegan,
    TaskGateReport,
)

#: What a gate's evidence depends on. When that changes, the evidence is stale.
Dependency = Literal["requirements", "base", "tests", "tree"]

#: The gates in order, each with what its evidence depends on.
GATES: dict[TaskGate, Dependency] = {
    "CONTEXT_READY": "requirements",
    "BASELINE_VERIFIED": "base",
    "RED_VERIFIED": "tests",
    "IMPLEMENTING": "tests",
    "NARROW_GREEN": "tree",
    "REGRESSION_GREEN": "tree",
    "SPEC_REVIEW": "tree",
    "QUALITY_REVIEW": "tree",
    "READY_FOR_TEST": "tree",
}
#: The gate that a pass in each stage of review opens.
REVIEW_GATES: dict[ReviewStage, TaskGate] = {"spec": "QUALITY_REVIEW", "quality": "READY_FOR_TEST"}
#: After so many disproved hypotheses, the task needs a new plan.
MOST_HYPOTHESES = 3
#: In these states the owner has nothing to do, so the end of the lease does not free the task.
_WAITING_FOR_OTHERS = ("SPEC_REVIEW", "QUALITY_REVIEW", "READY_FOR_TEST")

_Details = TypeVar("_Details")


@dataclass
class Task:
    """One task, as its events tell it."""

    id: str
    events: list[TaskEvent] = field(default_factory=list)
    owner: str = ""
    #: Everyone who has held it, as `normalize_name` writes them. None of them may review it.
    authors: set[str] = field(default_factory=set)
    ref: str = ""
    base: str = ""
    select: list[str] = field(default_factory=list)
    lease_seconds: float = 0
    lease_ends: float = 0
    #: From each gate that has passed to the event that opened it.
    evidence: dict[TaskGate, TaskGateReport | Reviewed] = field(default_factory=dict)
    #: When each of those gates passed, in seconds since the epoch.
    reached_at: dict[TaskGate, float] = field(default_factory=dict)
    blocked: str | None = None
    #: Those that were disproved since the last plan.
    hypotheses: list[str] = field(default_factory=list)
    #: A gate that began and never ended.
    unfinished: TaskGateBegan | None = None

    @classmethod
    def from_events(cls, task_id: str, events: Iterable[TaskEvent]) -> Task:
        """Return the task that these events, oldest first, lead to."""
        task = cls(task_id, list(events))
        for event in task.events:
            task._apply(event)
        return task

    def state(self, now: float, stale: Container[TaskGate] = ()) -> str:
        """Return the state at the time `now`, leaving out the evidence of the `stale` gates."""
        reached = "CLAIMED"
        for gate in GATES:
            if gate not in self.evidence or gate in stale:
                break
            reached = gate
        if now >= self.lease_ends and reached not in _WAITING_FOR_OTHERS:
            return "ELIGIBLE"
        if len(self.hypotheses) >= MOST_HYPOTHESES:
            return "REPLAN_REQUIRED"
        return self.blocked or reached

    def next_gate(self) -> TaskGate | None:
        """Return the first gate that has not passed, or None after the last."""
        for gate in GATES:
            if gate not in self.evidence:
                return gate
        return None

    def stale_gates(self, fingerprints: Mapping[Dependency, str]) -> list[TaskGate]:
        """Return the gates that passed with other fingerprints than today's."""
        return [
            gate
            for gate, dependency in GATES.items()
            if gate in self.evidence and self.evidence[gate].tie != fingerprints[dependency]
        ]

    def report(self, gate: TaskGate) -> TaskGateReport:
        """Return the report with which a gate passed, or an empty one if there is none."""
        evidence = self.evidence.get(gate)
        if isinstance(evidence, TaskGateReport):
            return evidence
        return TaskGateReport(gate, run="")

    def history(self, kind: type[_Details]) -> list[_Details]:
        """Return the details of every event of one kind, oldest first."""
        return [event.details for event in self.events if isinstance(event.details, kind)]

    def timed_history(self, kind: type[_Details]) -> list[tuple[float, _Details]]:
        """Return the time and the details of every event of one kind, oldest first."""
        return [(event.at, event.details) for event in self.events if isinstance(event.details, kind)]

    def last_try(self, gate: TaskGate) -> TaskGateReport | None:
        """Return the latest report of a gate, whether or not it passed."""
        tries = [report for report in self.history(TaskGateReport) if report.gate == gate]
        return tries[-1] if tries else None

    def apply_excuse(self, failure: OldTestFailure, tree: str) -> None:
        """Give a failure the latest reason that was recorded for it, or note that this has lapsed."""
        for at, excused in self.timed_history(Excused):
            for then in excused.failures:
                # On the same tree, a message can differ only by such things as the time.
                fails_alike = then.failure == failure.failure or excused.tie == tree
                if then.nodeid == failure.nodeid and then.edits == failure.edits and fails_alike:
                    failure.reason = excused.reason
                    failure.by = excused.by
                    failure.at = timestamp(at)
                    failure.lapsed_reason = ""
                elif then.nodeid == failure.nodeid and not failure.reason:
                    failure.lapsed_reason = excused.reason

    def is_owned_by(self, name: str) -> bool:
        """Return whether this is the name of the latest claimant."""
        return normalize_name(name) == normalize_name(self.owner)

    def _apply(self, event: TaskEvent) -> None:
        """Change the task as one event says."""
        details = event.details
        match details:
            case Claimed():
                self._apply_claim(details)
            case TaskGateBegan():
                self.unfinished = details
            case TaskGateReport():
                self.unfinished = None
                self.blocked = details.blocked
                if details.passed:
                    self.evidence[details.gate] = details
                    self.reached_at[details.gate] = event.at
            case Reviewed(verdict="pass"):
                self.evidence[REVIEW_GATES[details.stage]] = details
                self.reached_at[REVIEW_GATES[details.stage]] = event.at
                # The spec review may come straight after REGRESSION_GREEN, with no `advance` between.
                if "SPEC_REVIEW" not in self.evidence:
                    self.evidence["SPEC_REVIEW"] = details
                    self.reached_at["SPEC_REVIEW"] = event.at
            case Reviewed():
                self._forget(gate for gate, dependency in GATES.items() if dependency == "tree")
            case SentBack():
                self._forget(details.gates)
            case Resumed():
                self.unfinished = None
            case Disproved():
                self.hypotheses.append(details.text)
            case Replanned():
                self.hypotheses = []
        # Anyone may write a bundle, so that alone does not renew the lease.
        if not isinstance(details, Bundled):
            self.lease_ends = event.at + self.lease_seconds

    def _apply_claim(self, claim: Claimed) -> None:
        if claim.base != self.base or claim.select != self.select:
            self.blocked = None
        self.owner = claim.owner
        self.authors.add(normalize_name(claim.owner))
        self.ref = claim.ref
        self.base = claim.base
        self.select = claim.select
        self.lease_seconds = claim.lease

    def _forget(self, gates: Iterable[TaskGate]) -> None:
        """Drop the evidence of these gates."""
        for gate in gates:
            self.evidence.pop(gate, None)


def normalize_name(name: str) -> str:
    """Return a person's name in a form that letter case and spacing do not change."""
    return " ".join(name.casefold().split())


def timestamp(seconds: float) -> str:
    """Return a time since the epoch in ISO form, in UTC."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
