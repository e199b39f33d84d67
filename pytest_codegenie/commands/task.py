"""The `codegenie task` commands.

A step that the rules refuse is among the result's `errors`, beside where the task is. An unknown task, a
wrong argument or a damaged log raises CodegenieError.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.files import relative, write_file
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.storage.locations import make_evidence_folder
from pytest_codegenie.tasks import DEFAULT_LEASE_SECONDS, DEFAULT_TIMEOUT_SECONDS
from pytest_codegenie.tasks.bundle import Bundle, build_bundle, risks_found_by
from pytest_codegenie.tasks.bundle_files import bundle_contents, overtaken_bundles
from pytest_codegenie.tasks.bundle_markdown import describe_counts
from pytest_codegenie.tasks.checkpoint import is_bundle
from pytest_codegenie.tasks.events import (
    Bundled,
    OldTestFailure,
    Reviewed,
    ReviewStage,
    ReviewVerdict,
    TaskEvent,
    TaskGate,
    TaskGateReport,
)
from pytest_codegenie.tasks.log import open_log
from pytest_codegenie.tasks.metrics import Rate, compute_rates
from pytest_codegenie.tasks.state import GATES, timestamp
from pytest_codegenie.tasks.status import TaskStatus
from pytest_codegenie.tasks.workflow import Workflow

_MOST_RISKS = 5


@dataclass
class TaskSummary:
    """Where a task is. The field names are the keys of `--json`."""

    id: str
    state: str
    owner: str
    lease_ends: str
    base_commit: str
    select: list[str]
    stale: list[TaskGate]
    earlier_failures: list[str]
    disproved_hypotheses: list[str]
    #: A sentence that says what to do next.
    next: str
    #: The tests whose version on the base commit fails on this tree, with the owner's reasons.
    old_test_failures: list[OldTestFailure] = field(default_factory=list)


@dataclass
class TaskResult:
    """Where a command left the task, and what it refused to do."""

    task: TaskSummary
    warnings: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)


@dataclass
class TaskGateSummary:
    """How far one gate of a task has come."""

    gate: TaskGate
    #: Empty if there is neither evidence nor a failed try.
    evidence: Literal["passed", "stale", "failed", ""]
    #: Its counts, its reviewer, or why it failed.
    details: str
    #: When it passed or failed. None if it has done neither.
    at: str | None = None


@dataclass(kw_only=True)
class AdvanceResult(TaskResult):
    """Where `advance` left the task, with the gates that it tried."""

    gates: list[TaskGateSummary]


@dataclass(kw_only=True)
class TaskStatusResult(TaskResult):
    """Where a task is, with each of its gates and its history."""

    gates: list[TaskGateSummary]
    #: The time, the kind and the short details of each event.
    events: list[dict[str, str | bool]]


@dataclass
class BundleResult:
    """A bundle, and the files that it was written to. A task that is not delivered is an error."""

    bundle: Bundle
    files: list[Path]
    errors: list[CodegenieError] = field(default_factory=list)


@dataclass
class MetricsResult:
    """Each metric by its name."""

    rates: dict[str, Rate]


def start(
    project: Project,
    task_id: str,
    *,
    base: str,
    select: Sequence[str],
    owner: str,
    lease: float = DEFAULT_LEASE_SECONDS,
) -> TaskResult:
    """Claim a task. `base` names the commit before the change, and `select` has globs of its requirements."""
    return _move(project, task_id, lambda workflow: workflow.start(base, list(select), owner, lease))


def advance(
    project: Project,
    task_id: str,
    *,
    owner: str | None = None,
    all_gates: bool = False,
    timeout: float = DEFAULT_TIMEOUT_SECONDS,
    progress: Progress = no_progress,
) -> AdvanceResult:
    """Run the checks of the next gate, and take one step if they pass. `timeout` is for one test.

    With `all_gates`, go on until a gate stays shut or a review is due.
    """
    # The other commands need not import what runs tests.
    from pytest_codegenie.commands.mutate import mutate
    from pytest_codegenie.tasks.gates import check_gate

    def mutate_selected(select: Sequence[str]) -> list[CodegenieError]:
        return mutate(project, select=select, timeout=timeout, progress=progress).errors

    check = partial(check_gate, project=project, timeout=timeout, progress=progress, mutate=mutate_selected)
    workflow = Workflow(project, task_id)
    move = workflow.advance_all if all_gates else workflow.advance
    result, current = _attempt(project, workflow, lambda: move(check, owner))
    gates = [_summarize_gate(current, report.gate) for report in workflow.tried]
    return AdvanceResult(
        result.task, result.warnings + _risk_warnings(workflow.tried), result.errors, gates=gates
    )


def excuse(
    project: Project, task_id: str, tests: Sequence[str], *, reason: str, owner: str | None = None
) -> TaskResult:
    """Record why the new code may fail the base's version of these tests: node IDs, files or globs."""
    return _move(project, task_id, lambda workflow: workflow.excuse(list(tests), reason.strip(), owner))


def review(
    project: Project, task_id: str, *, stage: ReviewStage, verdict: ReviewVerdict, by: str, note: str = ""
) -> TaskResult:
    """Record a review by someone who has never owned the task."""
    return _move(project, task_id, lambda workflow: workflow.review(stage, verdict, by, note))


def disprove(project: Project, task_id: str, hypothesis: str, *, owner: str | None = None) -> TaskResult:
    """Record an idea for the repair that turned out wrong. After three, the task needs a new plan."""
    return _move(project, task_id, lambda workflow: workflow.disprove(hypothesis, owner))


def replan(project: Project, task_id: str, plan: str, *, owner: str | None = None) -> TaskResult:
    """Record a new plan, after hypotheses were disproved."""
    return _move(project, task_id, lambda workflow: workflow.replan(plan, owner))


def status(project: Project, task_id: str) -> TaskStatusResult:
    """Return where a task is against the working tree. This changes nothing."""
    current = Workflow(project, task_id).status()
    warnings = _stale_warnings(current)
    overtaken = overtaken_bundles(project.root, current)
    if overtaken:
        files = _from_project(project, overtaken)
        warnings.append(f"Out of date: {', '.join(files)}. Run `codegenie task bundle {task_id}` again.")
    return TaskStatusResult(
        _summarize_task(current),
        warnings,
        gates=[_summarize_gate(current, gate) for gate in GATES],
        events=[_summarize_event(event) for event in current.task.events],
    )


def bundle(project: Project, task_id: str, *, output: Path | None = None) -> BundleResult:
    """Write a task's evidence as JSON and Markdown. `output` is the absolute path of a folder for them."""
    workflow = Workflow(project, task_id)
    current = workflow.status()
    built = build_bundle(current)
    folder = output or make_evidence_folder(project.root) / "bundles"
    contents = bundle_contents(built, folder)
    for file in contents:
        if os.path.lexists(file) and not is_bundle(file):
            message = f"The bundle would overwrite {file}, which is not a bundle."
            raise UsageError(message, "Give another --output.")
    # Recorded before it is written, so that the bundle never counts as an edit of the tree.
    workflow.record(Bundled(_from_project(project, contents)))
    for file, content in contents.items():
        write_file(file, content)
    result = BundleResult(built, list(contents))
    if not current.is_delivered:
        message = f"{task_id} is {current.state}, and the bundle says so."
        result.errors.append(CheckFailedError("NOT_DELIVERED", message, current.next_step))
    return result


def metrics(project: Project) -> MetricsResult:
    """Return the rates over all tasks in the project's log."""
    with open_log(project.root) as log:
        return MetricsResult(compute_rates(log.events()))


def _move(project: Project, task_id: str, move: Callable[[Workflow], None]) -> TaskResult:
    """Make one move, and return where the task is afterwards, also if the move was refused."""
    workflow = Workflow(project, task_id)
    return _attempt(project, workflow, lambda: move(workflow))[0]


def _attempt(project: Project, workflow: Workflow, move: Callable[[], None]) -> tuple[TaskResult, TaskStatus]:
    """Make a move, and bring the bundles that it overtakes up to date."""
    errors: list[CodegenieError] = []
    try:
        move()
    except CheckFailedError as error:
        errors.append(error)
    current = workflow.status()
    warnings = workflow.warnings + _stale_warnings(current)
    overtaken = overtaken_bundles(project.root, current)
    for file, content in overtaken.items():
        write_file(file, content)
    if overtaken:
        warnings.append(f"Brought up to date: {', '.join(_from_project(project, overtaken))}.")
    return TaskResult(_summarize_task(current), warnings, errors), current


def _from_project(project: Project, files: Iterable[Path]) -> list[str]:
    return [relative(file.resolve(), project.root.resolve()) for file in files]


def _stale_warnings(current: TaskStatus) -> list[str]:
    if current.stale:
        return [current.why_stale]
    return []


def _risk_warnings(tried: list[TaskGateReport]) -> list[str]:
    """Return the first risks of each gate that passed."""
    warnings = []
    for report in tried:
        if not report.passed:
            continue
        risks = risks_found_by(report)
        warnings += [f"{report.gate} passed with a risk: {risk.rstrip('.')}." for risk in risks[:_MOST_RISKS]]
        if len(risks) > _MOST_RISKS:
            warnings.append(f"The bundle lists all {len(risks)} risks of {report.gate}.")
    return warnings


def _summarize_task(current: TaskStatus) -> TaskSummary:
    task = current.task
    return TaskSummary(
        id=task.id,
        state=current.state,
        owner=task.owner,
        lease_ends=timestamp(task.lease_ends),
        base_commit=task.base,
        select=task.select,
        stale=current.stale,
        earlier_failures=task.report("BASELINE_VERIFIED").earlier_failures,
        disproved_hypotheses=task.hypotheses,
        next=current.next_step,
        old_test_failures=current.old_test_failures,
    )


def _summarize_gate(current: TaskStatus, gate: TaskGate) -> TaskGateSummary:
    evidence = current.task.evidence.get(gate)
    if evidence is None:
        tries = [each for each in current.task.timed_history(TaskGateReport) if each[1].gate == gate]
        if tries:
            at, report = tries[-1]
            if report.problem:
                return TaskGateSummary(gate, "failed", report.problem, timestamp(at))
        return TaskGateSummary(gate, "", "")
    if isinstance(evidence, Reviewed):
        details = f"{evidence.stage} review by {evidence.by}"
    else:
        details = describe_counts(evidence.counts)
    reached_at = timestamp(current.task.reached_at[gate])
    if gate in current.stale:
        return TaskGateSummary(gate, "stale", details, reached_at)
    return TaskGateSummary(gate, "passed", details, reached_at)


def _summarize_event(event: TaskEvent) -> dict[str, str | bool]:
    summary: dict[str, str | bool] = {"at": timestamp(event.at), "kind": event.details.kind}
    for key, value in vars(event.details).items():
        if isinstance(value, str | bool) and key != "tie":
            summary[key] = value
    return summary
