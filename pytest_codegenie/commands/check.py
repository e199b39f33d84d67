"""`codegenie check`: whether the specs, the markers and the lock fit together. No test runs."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.evidence.lock.file import read_lock
from pytest_codegenie.evidence.lock.review import review
from pytest_codegenie.findings import Finding
from pytest_codegenie.storage.baseline_file import read_trace_or_baseline
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.trace.baseline.comparing import diff_since
from pytest_codegenie.workspace.collecting import collect_trace, hidden_links


@dataclass
class CheckResult:
    """What `check` found."""

    requirements: int
    findings: list[Finding]
    #: The requirements that are new, changed or removed since the lock, or whose tests are weakened.
    unreviewed: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)


def check(project: Project, progress: Progress = no_progress) -> CheckResult:
    """Collect the tests, and report the error findings and an outdated lock. A gap is neither."""
    entries = read_lock(project.root)
    progress("Collecting the tests")
    with Scratch() as scratch:
        trace = collect_trace(scratch, project.root, {})
    result = CheckResult(len(trace.requirements), trace.findings)
    hidden = hidden_links(trace)
    if hidden:
        message = f"Some requirements or links cannot be seen: {first_few(hidden).rstrip('.')}."
        result.errors.append(CodegenieError("COLLECTION_FAILED", message, "Fix that first."))
    elif not trace.requirements:
        hint = "Run `codegenie init`."
        result.errors.append(CodegenieError("NO_REQUIREMENTS", "There is no requirement to check.", hint))
    errors = [finding for finding in trace.findings if finding.severity == "error"]
    noun = "error"
    if project.config.baseline:
        errors = diff_since(read_trace_or_baseline(project.root / project.config.baseline), trace).new_errors
        noun = "new error"
    if errors:
        result.errors.append(CheckFailedError("FINDINGS", f"Found {plural(len(errors), noun)}."))
    if entries is not None and not hidden:
        changes, _ = review(project, trace, entries, ())
        weakened = [finding.subjects[0] for finding in changes.weakened]
        keys = [*changes.added, *changes.changed, *changes.altered, *changes.removed, *weakened]
        result.unreviewed = list(dict.fromkeys(keys))
    if result.unreviewed:
        message = f"{LOCK_FILE} is out of date for {first_few(result.unreviewed)}."
        hint = "Review what `codegenie lock --check` shows, then run `codegenie lock`."
        result.errors.append(CheckFailedError("LOCK_OUTDATED", message, hint))
    return result
