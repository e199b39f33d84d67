"""`codegenie lock`: record the requirements and their tests as reviewed, or check that they still are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.evidence.lock.facts import OLD_LOCK_HINT
from pytest_codegenie.evidence.lock.file import read_lock, write_lock
from pytest_codegenie.evidence.lock.review import LockChanges, review
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.workspace.collecting import collect_trace, hidden_links


@dataclass
class LockResult:
    """How the project differed from the lock file."""

    changes: LockChanges
    errors: list[CodegenieError]
    warnings: list[str]


def lock(
    project: Project,
    globs: Sequence[str] = (),
    *,
    check: bool = False,
    by: str = "",
    progress: Progress = no_progress,
) -> LockResult:
    """Lock the requirements that match, or all of them. With `check`, write nothing. `by` signs them."""
    entries = read_lock(project.root)
    progress("Collecting the tests")
    changes, new_entries = review(project, _collect(project), entries or [], globs, by)
    if not check:
        write_lock(project.root, new_entries)

    result = LockResult(changes, [], [])
    if check and changes.needs_review:
        message = f"{LOCK_FILE} is out of date."
        if entries is None:
            message = f"{LOCK_FILE} does not exist."
        hint = "Review the above, then run `codegenie lock`."
        result.errors.append(CheckFailedError("LOCK_OUTDATED", message, hint))
    elif globs and entries is None:
        result.warnings.append("The other requirements are suspect until they are locked too.")
    in_force = (entries or []) if check else new_entries
    if any(entry.only_text for entry in in_force):
        result.warnings.append(OLD_LOCK_HINT)
    return result


def _collect(project: Project) -> Trace:
    """Return the requirements with all their links, or refuse if some may be missing."""
    with Scratch() as scratch:
        trace = collect_trace(scratch, project.root, {})
    problems = hidden_links(trace)
    if problems:
        message = f"The lock would miss some requirements or links: {first_few(problems).rstrip('.')}."
        raise CodegenieError("COLLECTION_FAILED", message, "Fix that first.")
    if not trace.requirements:
        raise CodegenieError("NO_REQUIREMENTS", "There is no requirement to lock.", "Run `codegenie init`.")
    return trace
