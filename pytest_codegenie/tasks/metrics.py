"""Rates over all tasks, from the event log alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_codegenie.tasks.events import Reviewed, SentBack, TaskEvent, TaskGateReport
from pytest_codegenie.tasks.state import Task


@dataclass
class Rate:
    """How many of some things went well."""

    count: int
    of: int
    #: None where the log has nothing to go by.
    rate: float | None

    @classmethod
    def among(cls, successes: Iterable[bool]) -> Rate:
        """Return the share of true values."""
        listed = list(successes)
        if not listed:
            return cls(0, 0, None)
        return cls(sum(listed), len(listed), sum(listed) / len(listed))


def compute_rates(events: Iterable[TaskEvent]) -> dict[str, Rate]:
    """Return each metric by its name."""
    by_task: dict[str, list[TaskEvent]] = defaultdict(list)
    for event in events:
        by_task[event.task].append(event)
    tasks = [Task.from_events(task_id, its_events) for task_id, its_events in by_task.items()]
    delivered = [task for task in tasks if _is_delivered(task)]
    return {
        "verified_delivery_rate": Rate.among(_is_delivered(task) for task in tasks),
        "accepted_without_rework": Rate.among(not _was_reworked(task) for task in delivered),
        "red_validity": Rate.among(_red_tests_held(tasks)),
        "first_pass_review_rate": Rate.among(_first_reviews_passed(tasks)),
        "requirement_coverage": Rate.among(_requirements_verified(tasks)),
    }


def _is_delivered(task: Task) -> bool:
    """Return whether the log shows the task as ready, whatever became of the tree afterwards."""
    return task.state(task.lease_ends) == "READY_FOR_TEST"


def _was_reworked(task: Task) -> bool:
    """Return whether the task came back after it first went to review."""
    if any(review.verdict != "pass" for review in task.history(Reviewed)):
        return True
    return any("SPEC_REVIEW" in sent_back.gates for sent_back in task.history(SentBack))


def _red_tests_held(tasks: list[Task]) -> Iterator[bool]:
    """Yield, for each test in each try at the red gate, whether it held."""
    for task in tasks:
        for report in task.history(TaskGateReport):
            if report.gate == "RED_VERIFIED":
                yield from (test.holds for test in report.tests)


def _first_reviews_passed(tasks: list[Task]) -> Iterator[bool]:
    """Yield, for each task's first review of each stage, whether it passed."""
    for task in tasks:
        first_verdicts: dict[str, str] = {}
        for review in task.history(Reviewed):
            first_verdicts.setdefault(review.stage, review.verdict)
        yield from (verdict == "pass" for verdict in first_verdicts.values())


def _requirements_verified(tasks: list[Task]) -> Iterator[bool]:
    """Yield, for each selected requirement of each task, whether it was verified."""
    for task in tasks:
        judged = task.report("NARROW_GREEN").requirements
        verified = {requirement.key for requirement in judged if requirement.verdict == "verified"}
        for requirement in task.report("CONTEXT_READY").requirements:
            yield requirement.key in verified
