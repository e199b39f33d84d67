"""What `codegenie lock` does: see what has changed since the last review, and record a new one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.lock.file import body_reader, read_lock, write_lock
from pytest_codegenie.evidence.lock.model import Lock
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.wording import word_diff
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.selection import matching
from pytest_codegenie.workspace.collecting import collect_trace, hidden_links


@dataclass
class Review:
    """How the project differs from the lock file, by requirement key."""

    total: int = 0
    added: list[str] = field(default_factory=list)
    #: With the change in its words.
    changed: dict[str, str] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    weakened: list[Finding] = field(default_factory=list)
    #: Its tests have changed, or it has moved, but nothing is lost.
    updated: list[str] = field(default_factory=list)

    @property
    def needs_review(self) -> bool:
        return bool(self.added or self.changed or self.removed or self.weakened)


def review(project: Project, globs: Sequence[str], write: bool) -> Review:
    """For the requirements that match, or for all of them."""
    lock = read_lock(project.root) or Lock([], body_reader(project.root))
    trace = _collect(project)
    tests = {test.nodeid: test for test in trace.tests}
    live = [requirement for requirement in trace.requirements if requirement.status != "withdrawn"]
    locked = lock.match(live)
    matched = {id(entry) for entry in locked.values()}
    gone = [entry for entry in lock.entries if id(entry) not in matched]
    dropped = [entry for entry in gone if not globs or entry.id in globs]
    names = [glob for glob in globs if all(entry.id != glob for entry in dropped)]
    chosen = {r.key for r in (matching(live, names) if globs else live)}
    result = Review(len(chosen), removed=[entry.id for entry in dropped])
    result.weakened = [f for f in trace.findings if f.code == Code.TEST_WEAKENED and f.subjects[0] in chosen]
    already_listed = {finding.subjects[0] for finding in result.weakened}
    for requirement in (requirement for requirement in live if requirement.key in chosen):
        key, before = requirement.key, locked.get(requirement.key)
        now = locked[key] = lock.entry_for(requirement, tests)
        if before is None:
            result.added.append(key)
        elif before.fingerprint != now.fingerprint:
            result.changed[key] = word_diff(before.text, now.text)
        elif before != now and key not in already_listed:
            result.updated.append(key)
    if write:
        write_lock(project.root, [*locked.values(), *(e for e in gone if globs and e.id not in globs)])
    return result


def _collect(project: Project) -> Trace:
    with Scratch() as scratch:
        trace = collect_trace(scratch, project.root, {})
    if problems := hidden_links(trace):
        message = f"The lock would miss some requirements or links: {first_few(problems)}"
        raise CodegenieError("COLLECTION_FAILED", f"{message.rstrip('.')}.", "Mend that first.")
    if not trace.requirements:
        raise CodegenieError("NO_REQUIREMENTS", "There is no requirement to lock.", "Run `codegenie init`.")
    return trace
