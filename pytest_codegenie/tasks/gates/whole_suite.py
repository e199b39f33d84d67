"""The gates that run the whole suite: BASELINE_VERIFIED before the change, REGRESSION_GREEN after it."""

from __future__ import annotations

from collections import Counter

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt, TaskGateError
from pytest_codegenie.tasks.gates.old_tests import check_old_tests
from pytest_codegenie.workspace.observing import Observation, ObservedRun, Observer, error_line

#: pytest's exit statuses for "all passed", "some failed" and "there is no test".
_USUAL_EXIT_STATUSES = (0, 1, 5)


def check_baseline(attempt: TaskGateAttempt) -> None:
    """Check that the base commit's suite runs, and note which of its tests pass and fail."""
    report = attempt.report
    files = attempt.red_runner.files
    with files.reverted(files.changed):
        observed = _run_whole_suite(attempt, "baseline")
    problem = _why_cut_short(observed) or _why_no_test_starts(observed)
    if problem:
        report.blocked = "BLOCKED_ENVIRONMENT"
        hint = "Fix the environment and advance, or start again from another --base."
        raise TaskGateError(f"The base commit's tests cannot run: {problem}.", hint)
    report.passing = _tests_with(observed, "passed")
    report.earlier_failures = _tests_with(observed, "failed")
    report.failed_by = {test: _how_it_failed(observed.tests[test]) for test in report.earlier_failures}


def check_regression(attempt: TaskGateAttempt) -> None:
    """Check that the suite has no failure that the base commit did not have, as it is or as it was."""
    report = attempt.report
    observed = _run_whole_suite(attempt, "suite")
    problem = _why_cut_short(observed)
    if problem:
        raise TaskGateError(f"The suite cannot run: {problem}.", "Fix that, then advance.")
    failed_by = attempt.task.report("BASELINE_VERIFIED").failed_by
    new_failures = set(_tests_with(observed, "failed"))
    earlier = [test for test in _tests_with(observed, "failed") if test in failed_by]
    for test, seen in _run_in_users_folder(attempt, earlier).items():
        if seen.outcome == "passed":
            new_failures.discard(test)
        elif _how_it_failed(seen) == failed_by[test]:
            new_failures.discard(test)
            report.risks.append(f"{test} fails, as it did on the base commit")
    report.new_failures = sorted(new_failures)
    report.counts["new_failures"] = len(new_failures)
    _report_tests_not_run(attempt, observed)
    if new_failures:
        message = f"{plural(len(new_failures), 'new failure')}: {first_few(report.new_failures)}."
        raise TaskGateError(message, "Fix the code, then advance.")
    check_old_tests(attempt)


def _run_whole_suite(attempt: TaskGateAttempt, name: str) -> ObservedRun:
    """Run the suite in the scratch copy, and report its commands under this name."""

    def show_progress(done: int) -> None:
        attempt.progress(f"Running the whole suite: {done} done")

    observer = attempt.red_runner.workspace.observer()
    observed = observer.observe(None, limit=attempt.timeout, on_progress=show_progress)
    for run in observed.runs:
        attempt.record(name, run)
    attempt.report.counts.update(Counter(seen.outcome for seen in observed.tests.values()))
    return observed


def _run_in_users_folder(attempt: TaskGateAttempt, tests: list[str]) -> dict[str, Observation]:
    """Run earlier failures again outside the copy, where they may only have lacked a virtual environment."""
    root = attempt.project.root.resolve()
    layout = attempt.red_runner.observer.layout
    observer = Observer(attempt.scratch, root, root, layout, env={"PYTHONDONTWRITEBYTECODE": "1"})
    cache_option = f"cache_dir={attempt.scratch.folder / 'cache'}"
    observed = observer.observe(tests, "-o", cache_option, limit=attempt.timeout)
    for run in observed.runs:
        attempt.record("earlier failures", run)
    return observed.tests


def _report_tests_not_run(attempt: TaskGateAttempt, observed: ObservedRun) -> None:
    """Report as risks the tests that pytest left out, and those that passed before and did not run."""
    report = attempt.report
    left_out = [test.nodeid for test in attempt.red_runner.trace.tests if test.nodeid not in observed.tests]
    if left_out:
        report.counts["left_out"] = len(left_out)
        report.risks.append(f"pytest left out {plural(len(left_out), 'test')}: {first_few(left_out, 10)}")
    passed_before = set(attempt.task.report("BASELINE_VERIFIED").passing)
    ran = {*_tests_with(observed, "passed"), *_tests_with(observed, "failed")}
    for test in sorted(passed_before - ran):
        report.risks.append(f"{test} passed on the base commit, and is now skipped or gone")


def _why_cut_short(observed: ObservedRun) -> str:
    """Return why the suite did not run to its end, or an empty string if it did."""
    first_log = observed.logs[0]
    if first_log.broken:
        file = first_log.broken[0]
        return f"{file}: {first_log.uncollected[file]}"
    last_run = observed.runs[-1]
    # A test that ends its process is that test's failure, and not the suite's.
    ended_well = last_run.exit_status in _USUAL_EXIT_STATUSES or observed.logs[-1].running
    if first_log.collected is None or not ended_well or _tests_with(observed, "not-run"):
        return error_line(last_run)
    return ""


def _why_no_test_starts(observed: ObservedRun) -> str:
    """Return the error of a fixture that fails for every test, or an empty string if there is none."""
    observations = list(observed.tests.values())
    if observations and all(seen.outcome == "failed" and seen.phase == "setup" for seen in observations):
        return f"a fixture fails for every test: {observations[0].summary}"
    return ""


def _tests_with(observed: ObservedRun, outcome: str) -> list[str]:
    return [test for test, seen in observed.tests.items() if seen.outcome == outcome]


def _how_it_failed(seen: Observation) -> str:
    """Return the phase and the kind of a failure. An earlier failure excuses only one with the same."""
    if seen.place:
        exception_name = seen.summary.partition(":")[0]
        return f"{seen.phase}: {exception_name}"
    return f"{seen.phase}: {seen.kind}"
