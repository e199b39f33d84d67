"""A task, as its events tell it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_codegenie.tasks.log import Event

#: Each state after the claim, with what the evidence that led to it is tied to.
GATES = {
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
#: The state that a pass in each stage of review leads to.
REVIEWS = {"spec": "QUALITY_REVIEW", "quality": "READY_FOR_TEST"}
MOST_HYPOTHESES = 3
_IN_OTHER_HANDS = ("SPEC_REVIEW", "QUALITY_REVIEW", "READY_FOR_TEST")


@dataclass
class Task:
    id: str
    events: list[Event] = field(default_factory=list)
    owner: str = ""
    #: Everyone who has held it. None of them may review it.
    authors: set[str] = field(default_factory=set)
    ref: str = ""
    base: str = ""
    select: list[str] = field(default_factory=list)
    lease_seconds: float = 0
    lease_ends: float = 0
    #: From a state to the details of the event that passed its gate.
    evidence: dict[str, dict[str, Any]] = field(default_factory=dict)
    blocked: str | None = None
    hypotheses: list[str] = field(default_factory=list)
    #: The details of a gate that began and never ended.
    unfinished: dict[str, Any] | None = None

    @classmethod
    def of(cls, task_id: str, events: Iterable[Event]) -> Task:
        task = cls(task_id, list(events))
        for event in task.events:
            task._apply(event)
        return task

    def _apply(self, event: Event) -> None:
        details = event.details
        if event.kind == "claimed":
            if (self.base, self.select) != (details["base"], details["select"]):
                self.blocked = None
            self.owner, self.ref, self.base = details["owner"], details["ref"], details["base"]
            self.select, self.lease_seconds = details["select"], details["lease"]
            self.authors.add(same_name(self.owner))
        elif event.kind == "gate-began":
            self.unfinished = details
        elif event.kind == "gate":
            self.unfinished, self.blocked = None, details["blocked"]
            if details["passed"]:
                self.evidence[details["gate"]] = details
        elif event.kind == "review" and details["verdict"] == "pass":
            self.evidence[REVIEWS[details["stage"]]] = details
            self.evidence.setdefault("SPEC_REVIEW", details)
        elif event.kind == "review":
            self._forget(gate for gate, tie in GATES.items() if tie == "tree")
        elif event.kind == "sent-back":
            self._forget(details["gates"])
        elif event.kind == "resumed":
            self.unfinished = None
        elif event.kind == "hypothesis":
            self.hypotheses.append(details["text"])
        elif event.kind == "replanned":
            self.hypotheses = []
        if event.kind != "bundled":
            self.lease_ends = event.at + self.lease_seconds

    def _forget(self, gates: Iterable[str]) -> None:
        for gate in gates:
            self.evidence.pop(gate, None)

    def stale(self, ties: Mapping[str, str]) -> list[str]:
        """`ties` has today's fingerprint of each thing that evidence is tied to."""
        return [
            gate
            for gate in GATES
            if gate in self.evidence and self.evidence[gate]["tie"] != ties[GATES[gate]]
        ]

    def next_gate(self, stale: Iterable[str] = ()) -> str | None:
        return next((gate for gate in GATES if gate not in self.evidence or gate in stale), None)

    def state(self, now: float, stale: Iterable[str] = ()) -> str:
        states = ["CLAIMED", *GATES, None]
        reached = str(states[states.index(self.next_gate(stale)) - 1])
        if now >= self.lease_ends and reached not in _IN_OTHER_HANDS:
            return "ELIGIBLE"
        return "REPLAN_REQUIRED" if len(self.hypotheses) >= MOST_HYPOTHESES else self.blocked or reached

    def details(self, kind: str) -> list[dict[str, Any]]:
        return [event.details for event in self.events if event.kind == kind]


def same_name(name: str) -> str:
    return " ".join(name.casefold().split())
