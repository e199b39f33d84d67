"""The rules for moving a task: claims, steps, reviews and plans. Each move is an event in the log."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase

from filelock import FileLock, Timeout

from pytest_codegenie._util import git
from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, UsageError
from pytest_codegenie.storage.locations import make_evidence_folder
from pytest_codegenie.tasks.checkpoint import take_checkpoint
from pytest_codegenie.tasks.events import (
    Claimed,
    Disproved,
    EventDetails,
    Excused,
    OldTestFailure,
    Replanned,
    Resumed,
    Reviewed,
    ReviewStage,
    ReviewVerdict,
    SentBack,
    TaskEvent,
    TaskGateBegan,
    TaskGateReport,
)
from pytest_codegenie.tasks.log import TaskLog, open_log
from pytest_codegenie.tasks.newer_evidence import read_newer_evidence
from pytest_codegenie.tasks.state import GATES, REVIEW_GATES, Task, normalize_name, timestamp
from pytest_codegenie.tasks.status import TaskStatus

#: Runs the checks of the gate that the report names, and writes what it finds into the report.
TaskGateCheck = Callable[[TaskStatus, TaskGateReport], None]

#: An ID becomes part of file names.
_TASK_ID = re.compile(r"\w[\w.#+-]{0,99}")
_STATES_AWAITING_REVIEW = {"spec": ("REGRESSION_GREEN", "SPEC_REVIEW"), "quality": ("QUALITY_REVIEW",)}


class Workflow:
    """The moves of one task. A move that the rules refuse raises CheckFailedError."""

    def __init__(self, project: Project, task_id: str, clock: Callable[[], float] = time.time) -> None:
        if not _TASK_ID.fullmatch(task_id):
            raise UsageError(f"{task_id!r} cannot be a task's ID.", "Use letters, digits, and . _ - + #")
        self._project = project
        self._id = task_id
        self._clock = clock
        self.warnings: list[str] = []
        #: The gates that this workflow has tried, in order.
        self.tried: list[TaskGateReport] = []

    def status(self) -> TaskStatus:
        """Return where the task is against the working tree. This changes nothing."""
        with open_log(self._project.root) as log:
            task = self._read_task(log)
        checkpoint = take_checkpoint(self._project, task)
        newer = read_newer_evidence(self._project.root, task, checkpoint.requirements)
        return TaskStatus.at(task, checkpoint, newer, self._clock())

    def record(self, details: EventDetails) -> None:
        """Add one event to the log."""
        with open_log(self._project.root) as log:
            self._append(log, details)

    def start(self, ref: str, select: list[str], owner: str, lease: float) -> None:
        """Claim the task for `lease` seconds, unless someone else holds it."""
        base = git.resolve(self._project.root, ref)
        with open_log(self._project.root, create=True) as log:
            task = Task.from_events(self._id, log.events(self._id))
            if not task.is_owned_by(owner) and self._clock() < task.lease_ends:
                message = f"{self._id} is claimed by {task.owner} until {timestamp(task.lease_ends)}."
                hint = "Take another task, or wait for the lease to end."
                raise CheckFailedError("TASK_CLAIMED", message, hint)
            # The change itself may have been committed to that ref since.
            if ref == task.ref and base != task.base and "RED_VERIFIED" in task.evidence:
                self.warnings.append(
                    f"{ref} has moved. The base stays {task.base[:7]}; name a commit to change it."
                )
                base = task.base
            self._append(log, Claimed(owner.strip(), ref, base, select, lease))

    def advance(self, check_gate: TaskGateCheck, owner: str | None = None) -> None:
        """Try the next gate with `check_gate`, and record what it finds."""
        with self._exclusive() as status:
            self._check_owner(status.task, owner)
            if status.is_delivered:
                return
            gate = status.task.next_gate()
            is_held_up = status.state in ("ELIGIBLE", "REPLAN_REQUIRED")
            if is_held_up or gate is None or gate in REVIEW_GATES.values():
                raise CheckFailedError("GATE_CLOSED", f"{self._id} is {status.state}.", status.next_step)
            report = TaskGateReport(gate, run=os.urandom(6).hex())
            self.record(TaskGateBegan(gate, report.run, status.checkpoint.tree_fingerprint))
            check_gate(status, report)
            self._finish_report(report, status)
            self.record(report)
        self.tried.append(report)
        if report.earlier_failures:
            listed = first_few(report.earlier_failures)
            self.warnings.append(f"Set apart, since they fail on the base commit: {listed}.")
        if not report.passed:
            message = f"{gate} was not reached. {report.problem}"
            raise CheckFailedError(report.blocked or "GATE_FAILED", message)

    def advance_all(self, check_gate: TaskGateCheck, owner: str | None = None) -> None:
        """Try gate after gate, stale ones included, until one stays shut or a review is due."""
        with self._exclusive(goes_on_if_stale=True) as status:
            self._check_owner(status.task, owner)
        while True:
            status = self.status()
            self._check_owner(status.task, owner)
            if status.is_review_due or status.is_delivered:
                return
            self.advance(check_gate, owner)

    def excuse(self, patterns: list[str], reason: str, owner: str | None = None) -> None:
        """Record why the new code may fail the base's version of some tests. Repeating that does nothing."""
        with self._exclusive() as status:
            self._check_owner(status.task, owner)
            failures = _named_failures(status, patterns)
            if all(failure.reason == reason for failure in failures):
                return
            if "QUALITY_REVIEW" in status.task.evidence:
                message = f"{self._id} is {status.state}, and its reviewer saw another reason."
                raise CheckFailedError("GATE_CLOSED", message, "Have the review recorded as failed first.")
            self.record(Excused(failures, reason, status.task.owner, status.checkpoint.tree_fingerprint))

    def review(self, stage: ReviewStage, verdict: ReviewVerdict, by: str, note: str) -> None:
        """Record a review. Repeating one does nothing."""
        with self._exclusive() as status:
            task = status.task
            if normalize_name(by) in task.authors:
                message = f"{by} has owned {self._id}."
                raise CheckFailedError("SELF_REVIEW", message, "Someone else must review it.")
            review = Reviewed(stage, verdict, by.strip(), note, status.checkpoint.tree_fingerprint)
            if status.state in _STATES_AWAITING_REVIEW[stage]:
                self.record(review)
            elif _is_repeat(review, task):
                return
            elif REVIEW_GATES[stage] in task.evidence:
                # A later reviewer may still object to what has passed.
                self.record(review)
            else:
                message = f"{self._id} is {status.state}, so its {stage} review is not due."
                raise CheckFailedError("GATE_CLOSED", message, status.next_step)

    def disprove(self, hypothesis: str, owner: str | None = None) -> None:
        """Record a hypothesis that turned out wrong. The same one counts only once."""
        with open_log(self._project.root) as log:
            task = self._read_task(log)
            self._check_owner(task, owner)
            if hypothesis not in task.hypotheses:
                self._append(log, Disproved(hypothesis))

    def replan(self, plan: str, owner: str | None = None) -> None:
        """Record a new plan, if a hypothesis was disproved since the last one."""
        with open_log(self._project.root) as log:
            task = self._read_task(log)
            self._check_owner(task, owner)
            if task.hypotheses:
                self._append(log, Replanned(plan))

    def _finish_report(self, report: TaskGateReport, before: TaskStatus) -> None:
        """Give the report its fingerprint. It passes only if nothing that it depends on changed meanwhile."""
        after = take_checkpoint(self._project, before.task)
        test_files = report.test_files or before.task.report("RED_VERIFIED").test_files
        dependency = GATES[report.gate]
        report.tie = before.checkpoint.fingerprints(test_files)[dependency]
        if not report.problem and report.tie != after.fingerprints(test_files)[dependency]:
            differences = before.checkpoint.changed.items() ^ after.changed.items()
            edited = first_few(sorted({name for name, _ in differences}))
            report.problem = (
                f"{edited} changed while the gate ran. If a command writes it, have git ignore it."
            )
        report.passed = not report.problem

    @contextmanager
    def _exclusive(self, goes_on_if_stale: bool = False) -> Iterator[TaskStatus]:
        """Yield the task's status while no other command may move it. Stale evidence sends it back first."""
        # An unknown task must leave no lock file behind.
        with open_log(self._project.root) as log:
            self._read_task(log)
        lock = FileLock(make_evidence_folder(self._project.root) / f"task-{self._id}.lock", timeout=0)
        try:
            with lock:
                status = self.status()
                self._resume_if_cut_short(status)
                self._send_back_if_stale(status, goes_on_if_stale)
                yield status
        except Timeout:
            message = f"Another command is working on {self._id}."
            raise CheckFailedError("BUSY", message, "Wait for it.") from None

    def _resume_if_cut_short(self, status: TaskStatus) -> None:
        began = status.task.unfinished
        if began is None:
            return
        is_unchanged = began.checkpoint == status.checkpoint.tree_fingerprint
        self.record(Resumed(began.gate, is_unchanged))
        cut_short = f"An earlier run of {began.gate} was cut short."
        if is_unchanged:
            self.warnings.append(f"{cut_short} The tree matches its checkpoint.")
        else:
            self.warnings.append(f"{cut_short} The tree has changed since its checkpoint.")

    def _send_back_if_stale(self, status: TaskStatus, goes_on: bool) -> None:
        if not status.stale:
            return
        self.record(SentBack(status.stale, status.state))
        if not goes_on:
            message = f"{status.why_stale} {self._id} is back at {status.state}."
            raise CheckFailedError("STALE_EVIDENCE", message, status.next_step)
        # This is read at the end, when the task has moved on.
        self.warnings.append(f"This run began again from {status.state}. {status.why_stale}")

    def _read_task(self, log: TaskLog) -> Task:
        events = log.events(self._id)
        if not events:
            hint = did_you_mean(self._id, log.task_ids()) or "Start it with `codegenie task start`."
            raise UsageError(f"There is no task {self._id}.", hint)
        return Task.from_events(self._id, events)

    def _append(self, log: TaskLog, details: EventDetails) -> None:
        log.append(TaskEvent(self._id, self._clock(), details))

    def _check_owner(self, task: Task, name: str | None) -> None:
        """Refuse a name that does not hold the claim. With no name, anyone may go on."""
        if name and not task.is_owned_by(name):
            raise CheckFailedError("TASK_CLAIMED", f"{self._id} is claimed by {task.owner}, not by {name}.")


def _named_failures(status: TaskStatus, patterns: list[str]) -> list[OldTestFailure]:
    """Return the failures of the base's tests that these node IDs, files or globs name."""
    failures = status.old_test_failures
    if not failures:
        message = (
            f"The regression gate of {status.task.id} has found no test that needs a reason on this tree."
        )
        raise CheckFailedError("GATE_CLOSED", message, status.next_step)
    for pattern in patterns:
        if not any(_is_named(failure.nodeid, pattern) for failure in failures):
            listed = first_few(failure.nodeid for failure in failures)
            raise UsageError(f"{pattern} names no test that needs a reason.", f"Those are: {listed}.")
    return [each for each in failures if any(_is_named(each.nodeid, pattern) for pattern in patterns)]


def _is_named(nodeid: str, pattern: str) -> bool:
    """Return whether a pattern is the test, its function, class, file or folder, or a glob for it."""
    prefix = pattern.rstrip("/")
    if nodeid == prefix or nodeid.startswith((f"{prefix}[", f"{prefix}::", f"{prefix}/")):
        return True
    # Brackets are those of parameters.
    return fnmatchcase(nodeid, pattern.replace("[", "[[]"))


def _is_repeat(review: Reviewed, task: Task) -> bool:
    """Return whether a review passes a stage that has passed, or is the latest objection again."""
    if review.verdict == "pass":
        return REVIEW_GATES[review.stage] in task.evidence
    return task.history(Reviewed)[-1:] == [review]
