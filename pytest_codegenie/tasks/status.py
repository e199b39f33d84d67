"""Where a task is against the working tree, and what to do next."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pytest_codegenie.tasks.checkpoint import Checkpoint
from pytest_codegenie.tasks.events import OldTestFailure, TaskGate, TaskGateReport
from pytest_codegenie.tasks.newer_evidence import NewerEvidence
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
    newer: NewerEvidence
    #: A sentence that says what changed. Empty if no gate is stale.
    why_stale: str

    @classmethod
    def at(cls, task: Task, checkpoint: Checkpoint, newer: NewerEvidence, now: float) -> TaskStatus:
        """Return the task's status at this checkpoint and time."""
        stale = task.stale_gates(checkpoint.fingerprints(task.report("RED_VERIFIED").test_files))
        why_stale = ""
        if stale:
            why_stale = f"{_DEPENDENCY_NAMES[GATES[stale[0]]]} changed since {stale[0]} was reached."
        passed = [gate for gate in GATES if gate in task.evidence]
        for position, gate in enumerate(passed):
            if gate in newer.contradictions and gate not in stale:
                why_stale = f"{newer.contradictions[gate]} {why_stale}".strip()
                # The later gates and the reviews rest on this one.
                stale = [each for each in passed if each in stale or each in passed[position:]]
        return cls(task, checkpoint, stale, task.state(now, stale), newer, why_stale)

    @property
    def is_delivered(self) -> bool:
        """Whether every gate and both reviews have passed, and still hold."""
        return self.state == "READY_FOR_TEST"

    @property
    def next_step(self) -> str:
        """A sentence that says what to do next."""
        if self.state == "BASELINE_VERIFIED" and self._has_tests_to_try_again:
            return f"Run `codegenie task advance {self.task.id}` to try the new tests again."
        return _NEXT_STEPS.get(self.state, _USUAL_NEXT_STEP).format(id=self.task.id)

    @property
    def _has_tests_to_try_again(self) -> bool:
        """Whether the red gate has found new tests, and has not refused them as they are."""
        last = self.task.last_try("RED_VERIFIED")
        if last is None or not last.tests:
            return False
        return last.passed or self.current_try("RED_VERIFIED") is None

    @property
    def is_review_due(self) -> bool:
        """Whether the task waits for a reviewer."""
        return self.state in ("SPEC_REVIEW", "QUALITY_REVIEW")

    def current_try(self, gate: TaskGate) -> TaskGateReport | None:
        """Return the latest report of a gate, passed or not, unless an edit has come after it."""
        report = self.task.last_try(gate)
        if report is None:
            return None
        test_files = report.test_files or self.task.report("RED_VERIFIED").test_files
        if report.tie != self.checkpoint.fingerprints(test_files)[GATES[gate]]:
            return None
        return report

    @property
    def old_test_failures(self) -> list[OldTestFailure]:
        """The base's tests that fail on this tree, each with the owner's reason if there is one."""
        report = self.current_try("REGRESSION_GREEN")
        if report is None:
            return []
        failures = [replace(failure) for failure in report.old_test_failures]
        for failure in failures:
            self.task.apply_excuse(failure, self.checkpoint.tree_fingerprint)
        return failures
