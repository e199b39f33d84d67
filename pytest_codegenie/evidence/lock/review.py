"""What has changed since the last review, and the entries that record a new one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie.evidence.lock.entries import BodyReader, LockEntry, entry_for, match_entries
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.wording import word_diff
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.selection import matching


@dataclass
class LockChanges:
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
        """Whether someone must look at the changes before they are locked."""
        return bool(self.added or self.changed or self.removed or self.weakened)


def review(
    root: Path, trace: Trace, entries: list[LockEntry], globs: Sequence[str]
) -> tuple[LockChanges, list[LockEntry]]:
    """Return the changes, and the entries that accept them. With globs, other entries stay as they are."""
    live = [requirement for requirement in trace.requirements if requirement.status != "withdrawn"]
    locked = match_entries(entries, live)
    dropped, kept = _split_left_over(entries, locked, globs)

    # A glob may be the ID of a removed requirement, and then it names nothing in the catalog.
    dropped_ids = [entry.id for entry in dropped]
    live_globs = [glob for glob in globs if glob not in dropped_ids]
    chosen: set[str] = set()
    if live_globs or not globs:
        chosen = {requirement.key for requirement in matching(live, live_globs)}

    changes = LockChanges(len(chosen), removed=dropped_ids)
    weakened = [finding for finding in trace.all_findings if finding.code == Code.TEST_WEAKENED]
    changes.weakened = [finding for finding in weakened if finding.subjects[0] in chosen]
    weakened_keys = {finding.subjects[0] for finding in changes.weakened}
    reader = BodyReader(root)
    tests = {test.nodeid: test for test in trace.tests}
    for requirement in live:
        key = requirement.key
        if key not in chosen:
            continue
        before = locked.get(key)
        now = entry_for(requirement, reader.bodies_of(tests[nodeid] for nodeid in requirement.tests))
        locked[key] = now
        if before is None:
            changes.added.append(key)
        elif before.fingerprint != now.fingerprint:
            changes.changed[key] = word_diff(before.text, now.text)
        elif before != now and key not in weakened_keys:
            changes.updated.append(key)
    return changes, [*locked.values(), *kept]


def _split_left_over(
    entries: list[LockEntry], locked: dict[str, LockEntry], globs: Sequence[str]
) -> tuple[list[LockEntry], list[LockEntry]]:
    """Split the entries whose requirement is gone into those to drop and those to keep."""
    matched = {(entry.path, entry.id) for entry in locked.values()}
    dropped = []
    kept = []
    for entry in entries:
        if (entry.path, entry.id) in matched:
            continue
        if not globs or entry.id in globs:
            dropped.append(entry)
        else:
            kept.append(entry)
    return dropped, kept
