"""The green gate's run of `mutate` on the selected requirements."""

from __future__ import annotations

from pytest_codegenie._util.scratch import FinishedProcess
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.tasks.events import OmittedCheck
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt

# These say nothing about the selected tests, and may have no cure in the change.
_CANNOT_RUN = ("MUTMUT_MISSING", "MUTMUT_FAILED", "COLLECTION_FAILED")


def update_mutation_results(attempt: TaskGateAttempt) -> None:
    """Bring the project's stored results up to date, or report why mutmut did not run."""
    try:
        errors = attempt.mutate(attempt.task.select)
    except CodegenieError as error:
        if error.code not in _CANNOT_RUN:
            raise
        attempt.report.omitted_checks.append(OmittedCheck("mutation", error.message.rstrip(".")))
    else:
        attempt.report.checks.append("mutation")
        # It ran in this process. This is the command that does the same.
        command = ["codegenie", "mutate", *(f"--select={glob}" for glob in attempt.task.select)]
        attempt.record("mutate", FinishedProcess(command, 1 if errors else 0, "\n".join(map(str, errors))))
