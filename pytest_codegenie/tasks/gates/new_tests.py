"""The gates about the task's own tests: RED_VERIFIED and NARROW_GREEN."""

from __future__ import annotations

import shutil
from collections.abc import Sequence

from pytest_codegenie._util.scratch import FinishedProcess
from pytest_codegenie._util.words import first_few
from pytest_codegenie.storage.locations import EVIDENCE, MUTATION_FILE
from pytest_codegenie.tasks.events import BaseResult, SelectedRequirement
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt, TaskGateError
from pytest_codegenie.tasks.gates.mutation import update_mutation_results
from pytest_codegenie.trace.evidence_records import RedResult
from pytest_codegenie.trace.gates import check_gates
from pytest_codegenie.trace.gates.require import RequireGate
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.workspace.collecting import run_traced
from pytest_codegenie.workspace.observing import error_line


def check_red(attempt: TaskGateAttempt) -> None:
    """Check that the new tests fail on the base code, and for a valid reason."""
    red_runner = attempt.red_runner
    judged = red_runner.check_base(attempt.task.select)
    results = [BaseResult(each.nodeid, each.result, each.holds, each.reason) for each in judged]
    attempt.report.test_files = sorted(red_runner.observer.layout.test_files)
    hint = ""
    if any("commit a stub" in each.reason for each in results):
        hint = "If you commit a stub, start the task again with that commit as --base."
    _check_all_hold(attempt, results, hint)


def check_narrow_green(attempt: TaskGateAttempt) -> None:
    """Check that the new tests pass with the change and fail without, and judge the requirements."""
    _check_all_hold(attempt, attempt.red_runner.check(attempt.task.select).tests)
    update_mutation_results(attempt)
    trace = _trace_selected_requirements(attempt)
    _report_trace(attempt, trace)
    gaps = [each for each in trace.requirements if each.is_gap]
    if gaps:
        listed = first_few(f"{each.key} is {each.verdict}: {each.reasons[0].rstrip('.')}" for each in gaps)
        hint = "Fix that, then advance."
        if all(each.verdict == "hollow" for each in gaps):
            hint = "Assert on what the code does, then advance. `codegenie mutate` shows what went unnoticed."
        raise TaskGateError(f"{listed}.", hint)
    unchecked = check_gates(trace, [RequireGate("checked")])[0].shortfalls
    if unchecked:
        message = f"The selected requirements need a check that can fail: {first_few(unchecked)}."
        raise TaskGateError(message, "Fix that, then advance.")


def _check_all_hold(
    attempt: TaskGateAttempt, results: Sequence[RedResult | BaseResult], hint: str = ""
) -> None:
    """Report the results of the new tests, and refuse unless there are some and all of them hold."""
    for step in attempt.red_runner.steps:
        attempt.record(step.step, FinishedProcess(step.command, step.exit_status, step.output), step.about)
    failing = [each for each in results if not each.holds]
    attempt.report.counts["new_tests"] = len(results)
    attempt.report.counts["holding"] = len(results) - len(failing)
    attempt.report.tests = list(results)
    attempt.report.stubbed = attempt.red_runner.stubbed
    if not results:
        message = "No test of the selected requirements is new or changed."
        raise TaskGateError(message, "Write one that fails, then advance.")
    if failing:
        listed = first_few(f"{each.nodeid} is {each.result}: {each.reason.rstrip('.')}" for each in failing)
        raise TaskGateError(f"{listed}.", hint)


def _trace_selected_requirements(attempt: TaskGateAttempt) -> Trace:
    """Run every test of the selected requirements in the scratch copy, and return the trace."""
    red_runner = attempt.red_runner
    root = red_runner.workspace.root
    # Without the mutation results, a hollow requirement would be taken for verified.
    mutation_results = attempt.project.root / MUTATION_FILE
    if mutation_results.exists():
        (root / EVIDENCE).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(mutation_results, root / MUTATION_FILE)
    attempt.progress("Running the tests of the selected requirements")
    env = red_runner.observer.environment()
    timeout = attempt.timeout * (len(red_runner.trace.tests) + 1)
    arguments = ["-q", "--req-require=checked"]
    trace, run = run_traced(
        attempt.scratch, root, env, *arguments, select=attempt.task.select, timeout=timeout
    )
    attempt.record("requirements", run)
    if trace is None:
        raise TaskGateError(f"pytest gave no trace: {error_line(run)}")
    return trace


def _report_trace(attempt: TaskGateAttempt, trace: Trace) -> None:
    """Put the verdicts into the report, with findings and deferred requirements as risks."""
    report = attempt.report
    report.checks.append("checked")
    report.counts["requirements"] = trace.summary.total
    report.counts["verified"] = trace.summary.verified
    for finding in trace.findings:
        report.risks.append(f"{finding.source}: {finding.code}: {finding.message}")
    for each in trace.requirements:
        selected = SelectedRequirement(each.key, each.title, each.verdict, list(each.tests), each.checked)
        if each.mutation and not each.mutation.outdated:
            selected.mutation = each.mutation
        if each.waivers:
            selected.waiver = each.waivers[0].reason
        report.requirements.append(selected)
        if each.verdict == "deferred":
            report.risks.append(f"{each.key} is deferred, and has no test")
