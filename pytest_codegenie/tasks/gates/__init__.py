"""The checks behind each gate of a task. They run pytest and the configured layers."""

from __future__ import annotations

import platform
from collections.abc import Callable
from importlib import metadata

from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.tasks.checkpoint import fingerprint_of_value
from pytest_codegenie.tasks.events import PythonEnvironment, TaskGate, TaskGateReport
from pytest_codegenie.tasks.gates.attempt import Mutate, TaskGateAttempt, TaskGateError
from pytest_codegenie.tasks.gates.layers import run_layers
from pytest_codegenie.tasks.gates.new_tests import check_narrow_green, check_red
from pytest_codegenie.tasks.gates.whole_suite import check_baseline, check_regression
from pytest_codegenie.tasks.status import TaskStatus


def check_context(attempt: TaskGateAttempt) -> None:
    """Check that the selected requirements exist, and can be worked on."""
    checkpoint = attempt.checkpoint
    attempt.report.counts["requirements"] = len(checkpoint.requirements)
    attempt.report.requirements = checkpoint.unjudged_requirements()
    if checkpoint.problem:
        attempt.report.blocked = "BLOCKED_REQUIREMENT"
        hint = "Fix the spec and advance, or start the task again with another --select."
        raise TaskGateError(checkpoint.problem, hint)


#: A gate that is not listed has nothing to check.
_CHECKS: dict[TaskGate, Callable[[TaskGateAttempt], None]] = {
    "CONTEXT_READY": check_context,
    "BASELINE_VERIFIED": check_baseline,
    "RED_VERIFIED": check_red,
    "NARROW_GREEN": check_narrow_green,
    "REGRESSION_GREEN": check_regression,
}
#: The layers that run once a gate's own check has passed.
_LAYERS_AFTER: dict[TaskGate, tuple[str, ...]] = {
    "NARROW_GREEN": ("T0", "T1"),
    "REGRESSION_GREEN": ("T2", "T3", "T4"),
}


def check_gate(
    status: TaskStatus,
    report: TaskGateReport,
    *,
    project: Project,
    timeout: float,
    progress: Progress,
    mutate: Mutate,
) -> None:
    """Run the checks of the gate that the report names, and fill in the report. `timeout` is for one test."""
    with Scratch() as scratch:
        attempt = TaskGateAttempt(
            project, status.task, status.checkpoint, report, scratch, timeout, progress, mutate
        )
        try:
            if report.gate in _CHECKS:
                _CHECKS[report.gate](attempt)
            run_layers(attempt, _LAYERS_AFTER.get(report.gate, ()))
        except CodegenieError as error:
            report.problem = str(error)
    report.environment = _describe_environment()


def _describe_environment() -> PythonEnvironment:
    packages = sorted({f"{package.name}=={package.version}" for package in metadata.distributions()})
    facts = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    return PythonEnvironment(facts["python"], facts["platform"], fingerprint_of_value((facts, packages)))
