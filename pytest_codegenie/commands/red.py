"""`codegenie red`: see whether new tests fail without the change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util import git
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.evidence.red.checking import RedRunner
from pytest_codegenie.evidence.red.store import Step, store_check
from pytest_codegenie.storage.locations import RED_FILE
from pytest_codegenie.trace.evidence_records import RedResult


@dataclass
class RedCommandResult:
    """What `red` found."""

    #: The commit that the ref stood for.
    base: str
    tests: list[RedResult]
    #: The production files that were reverted.
    reverted: list[str]
    steps: list[Step]
    #: The production files that were given stubs.
    stubbed: list[str] = field(default_factory=list)
    #: Where all this is stored, from the project.
    file: str = RED_FILE
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def red(
    project: Project,
    *,
    base: str,
    select: Sequence[str] = (),
    stub_new: bool = False,
    timeout: float = 300,
    progress: Progress = no_progress,
) -> RedCommandResult:
    """Check the linked tests that are new or changed since the git ref `base`, and store the results.

    `select` keeps to the tests of some requirements. `stub_new` gives the functions that `base` lacks an
    empty body. `timeout` is in seconds for one test.
    """
    commit = git.resolve(project.root, base)
    with Scratch() as scratch:
        check = RedRunner(project, commit, scratch, timeout, progress, stub_new).check(select)
    store_check(project.root, check, keep_others=bool(select))

    result = RedCommandResult(commit, check.tests, check.reverted, check.steps, check.stubbed)
    failing = [test.nodeid for test in check.tests if not test.holds]
    if not check.tests:
        result.warnings.append(f"No linked test is new or changed since {base}, so nothing was shown.")
    elif failing:
        message = f"{len(failing)} of {plural(len(check.tests), 'test')} did not hold: {first_few(failing)}."
        result.errors.append(CheckFailedError("NOT_RED", message))
        if not check.reverted:
            result.warnings.append(
                f"No production file differs from {base}. Name the commit before the change."
            )
    return result
