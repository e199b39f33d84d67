"""Whether a change is done: what it touches is verified and checked, and nothing else regresses."""

from __future__ import annotations

from pytest_codegenie._util import git
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.change import concessions, shortfalls
from pytest_codegenie.commands.change.comparing import Comparison
from pytest_codegenie.commands.change.result import ChangeResult
from pytest_codegenie.commands.change.sides import Deadline, Side, base_side
from pytest_codegenie.commands.impact import impact
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.workspace.collecting import unreadable_specs


def check_change(project: Project, base: str, timeout: float) -> ChangeResult:
    """Judge the working tree against a git ref, in at most `timeout` seconds. No file of it is changed."""
    commit = git.resolve(project.root, base)
    deadline = Deadline(timeout)
    result = ChangeResult(commit)
    with Scratch() as scratch, base_side(project, commit, scratch, deadline) as (before, changed):
        now = Side(project, scratch, deadline)
        try:
            comparison = Comparison(before, now)
            result.problems += shortfalls.new_faults(before.collected, now.collected)
            result.concessions += concessions.of_settings(before.project, project, changed)
            result.concessions += concessions.of_requirements(comparison, changed)
            _run_and_judge(comparison, result, deadline)
        except CodegenieError as error:
            if error is not now.failure:
                raise
            # The same worked without the change.
            result.problems.append(error.message)
            return result
        result.notes += [*concessions.edits_to_read(comparison, changed), *_limits(now)]
    return result


def _run_and_judge(comparison: Comparison, result: ChangeResult, deadline: Deadline) -> None:
    """Run the tests of all that the change touches or affects, and add what falls short."""
    now = comparison.now
    affected = impact(now.project, result.base, timeout=deadline.seconds_left()).requirements
    keys = {*comparison.touched, *(each.key for each in affected)}
    if not keys:
        return
    trace = now.run(keys)
    result.judged = [requirement.key for requirement in trace.requirements]
    result.touched = list(comparison.touched)
    result.concessions += concessions.new_waivers(comparison, trace)
    shortfalls.Judge(comparison, trace, result).add_all()


def _limits(now: Side) -> list[str]:
    """Return what could not be judged."""
    trace = now.collected
    notes = [f"Not read, so not judged: {problem}" for problem in unreadable_specs(trace)]
    if not trace.requirements:
        notes.append("No requirement was found, so nothing was judged. Run `codegenie init`.")
    uncompared = git.beyond_comparison(now.project.root, [spec.path for spec in trace.specs])
    if uncompared:
        notes.append(f"git cannot compare {first_few(sorted(uncompared))}, so an edit there is not seen.")
    if now.project.config.expect:
        runs = ", ".join(now.project.config.expect)
        notes.append(f"Only one pytest run was judged. `codegenie merge` judges the expected {runs}.")
    return notes
