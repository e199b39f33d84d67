"""What the checks of one gate share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_codegenie._util.progress import Progress
from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.evidence.red.checking import RedRunner
from pytest_codegenie.tasks.checkpoint import Checkpoint
from pytest_codegenie.tasks.events import CommandRun, TaskGateReport
from pytest_codegenie.tasks.state import Task

#: How many characters the log keeps from the end of a command's output.
_MOST_OUTPUT = 5000

#: Brings the stored mutation results of the requirements with these globs up to date. Returns its errors.
Mutate = Callable[[Sequence[str]], Sequence[CodegenieError]]


class TaskGateError(CheckFailedError):
    """A check fell short, so the gate stays shut."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("GATE_FAILED", message, hint)


@dataclass
class TaskGateAttempt:
    """One try at a gate: what its checks work with, and the report that they fill in."""

    project: Project
    task: Task
    checkpoint: Checkpoint
    report: TaskGateReport
    scratch: Scratch
    #: In seconds, for one test.
    timeout: float
    progress: Progress
    mutate: Mutate

    @cached_property
    def red_runner(self) -> RedRunner:
        """A scratch copy of the repository, made on first use, in which the change can be reverted."""
        return RedRunner(
            self.project, self.task.base, self.scratch, self.timeout, self.progress, stub_new=True
        )

    def record(self, name: str, run: FinishedProcess, about: str | None = None) -> None:
        """Add a command that has run to the report."""
        self.report.commands.append(
            CommandRun(name, run.command, run.exit_status, run.output[-_MOST_OUTPUT:], about)
        )
