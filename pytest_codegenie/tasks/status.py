"""Where a task is against the working tree, and what to do next."""

from __future__ import annotations

import time
from dataclasses import dataclass

from pytest_codegenie.tasks.checkpoint import Checkpoint
from pytest_codegenie.tasks.events import TaskGate
from pytest_codegenie.tasks.state import GATES, Dependency, Task

_DEPENDENCY_NAMES: dict[Dependency, str] = {
    "requirements": "The selected requirements",
    "base": "The base",
    "tests": "The tests",
    "tree": "The working tree",
}
_USUAL_NEXT_STEP = "Run `codegenie task advance {id}`."
_NEXT_STEPS = {
    "ELIGIBLE": "Its lease has ended. Claim it with `codegenie task start`.",
    "BASELINE_VERIFIED": "Write a test that fails, then run `codegenie task advance {id}`.",
    "IMPLEMENTING": "Make the change, then run `codegenie task advance {id}`.",
    "SPEC_REVIEW": "Have someone else run `codegenie task review {id} --stage spec`.",
    "QUALITY_REVIEW": "Have someone else run `codegenie task review {id} --stage quality`.",
    "READY_FOR_TEST": "Run `codegenie task bundle {id}`.",
    "REPLAN_REQUIRED": "Record a new plan with `codegenie task replan {id}`.",
    "BLOCKED_REQUIREMENT": "Fix the spec or the selection, then run `codegenie task advance {id}`.",
    "BLOCKED_ENVIRONMENT": "Fix the environment, then run `codegenie task advance {id}`.",
}


@dataclass
class TaskStatus:
    """A task, compared with the working tree as it is."""

    task: Task
    checkpoint: Checkpoint
    #: The gates whose evidence no longer holds, in order.
    stale: list[TaskGate]
    state: str

    @classmethod
    def at(cls, task: Task, checkpoint: Checkpoint, now: float) -> TaskStatus:
        """Return the task's status at this checkpoint and time."""
        stale = task.stale_gates(checkpoint.fingerprints(task.report("RED_VERIFIED").test_files))
        return cls(task, checkpoint, stale, task.state(now, stale))

    @property
    def is_delivered(self) -> bool:
        """Whether every gate and both reviews have passed, and still hold."""
        return self.state == "READY_FOR_TEST"

    @property
    def next_step(self) -> str:
        """A sentence that says what to do next."""
        return _NEXT_STEPS.get(self.state, _USUAL_NEXT_STEP).format(id=self.task.id)

    @property
    def why_stale(self) -> str:
        """A sentence that says what changed. Ask only if a gate is stale."""
        first = self.stale[0]
        return f"{_DEPENDENCY_NAMES[GATES[first]]} changed since {first} was reached."


def timestamp(seconds: float) -> str:
    """Return a time since the epoch in ISO form, in UTC."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
