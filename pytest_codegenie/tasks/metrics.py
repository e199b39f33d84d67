"""Rates over all tasks, from the event log alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_codegenie.tasks.log import Event
from pytest_codegenie.tasks.task import Task


@dataclass
class Rate:
    count: int
    of: int
    #: None where the log has nothing to go by.
    rate: float | None

    @classmethod
    def among(cls, outcomes: Iterable[bool]) -> Rate:
        listed = list(outcomes)
        return cls(sum(listed), len(listed), sum(listed) / len(listed) if listed else None)


def metrics(events: Iterable[Event]) -> dict[str, Rate]:
    by_task: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        by_task[event.task].append(event)
    tasks = [Task.of(name, listed) for name, listed in by_task.items()]
    red_attempts = (gate for task in tasks for gate in task.details("gate") if gate["gate"] == "RED_VERIFIED")
    first_reviews = {
        (task.id, review["stage"]): review for task in tasks for review in reversed(task.details("review"))
    }
    return {
        "verified_delivery_rate": Rate.among(_is_delivered(task) for task in tasks),
        "accepted_without_rework": Rate.among(
            not _was_reworked(task) for task in tasks if _is_delivered(task)
        ),
        "red_validity": Rate.among(test["holds"] for gate in red_attempts for test in gate.get("tests", ())),
        "first_pass_review_rate": Rate.among(
            review["verdict"] == "pass" for review in first_reviews.values()
        ),
        "requirement_coverage": Rate.among(verified for task in tasks for verified in _coverage(task)),
    }


def _is_delivered(task: Task) -> bool:
    return task.state(task.lease_ends) == "READY_FOR_TEST"


def _was_reworked(task: Task) -> bool:
    """After it first went to review."""
    was_reviewed = any(review["verdict"] != "pass" for review in task.details("review"))
    return was_reviewed or any("SPEC_REVIEW" in details["gates"] for details in task.details("sent-back"))


def _coverage(task: Task) -> list[bool]:
    selected = task.evidence.get("CONTEXT_READY", {}).get("requirements", [])
    judged = task.evidence.get("NARROW_GREEN", {}).get("requirements", [])
    verified = {requirement["key"] for requirement in judged if requirement["verdict"] == "verified"}
    return [requirement["key"] in verified for requirement in selected]
