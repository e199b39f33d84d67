"""What has changed since the last review, and the entries that record a new one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pytest_codegenie._util.clock import timestamp
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.lock.entries import BodyReader, LockEntry, entry_for, match_entries
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.substance import Substances
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.selection import matching


@dataclass
class LockChanges:
    """How the project differs from the lock file, by requirement key."""

    total: int = 0
    added: list[str] = field(default_factory=list)
    #: With the change in its words.
    changed: dict[str, str] = field(default_factory=dict)
    #: With each change in its attributes, status or planned steps.
    altered: dict[str, list[str]] = field(default_factory=dict)
    removed: list[str] = field(default_factory=list)
    weakened: list[Finding] = field(default_factory=list)
    #: Its tests have changed, or it has moved, but nothing is lost.
    updated: list[str] = field(default_factory=list)

    @property
    def needs_review(self) -> bool:
        """Whether someone must look at the changes before they are locked."""
        return bool(self.added or self.changed or self.altered or self.removed or self.weakened)


def review(
    project: Project, trace: Trace, entries: list[LockEntry], globs: Sequence[str], by: str = ""
) -> tuple[LockChanges, list[LockEntry]]:
    """Return the changes, and the entries that accept them. With globs, other entries stay as they are.

    `by` signs what is new, changed, unsigned or named by a glob. Any other entry keeps its signature.
    """
    live = [requirement for requirement in trace.requirements if requirement.status != "withdrawn"]
    locked = match_entries(entries, live)
    withdrawn = [requirement for requirement in trace.requirements if requirement.status == "withdrawn"]
    dropped, kept = _split_left_over(entries, locked, [*globs, *_names_of(withdrawn, globs)])

    # A glob may name a removed requirement, and then nothing in the catalog.
    gone = {entry.id for entry in dropped} | {requirement.key for requirement in withdrawn}
    live_globs = [glob for glob in globs if glob not in gone]
    chosen: set[str] = set()
    if live_globs or not globs:
        chosen = {requirement.key for requirement in matching(live, live_globs)}

    changes = LockChanges(len(chosen), removed=[entry.id for entry in dropped])
    weakened = [finding for finding in trace.all_findings if finding.code == Code.TEST_WEAKENED]
    changes.weakened = [finding for finding in weakened if finding.subjects[0] in chosen]
    weakened_keys = {finding.subjects[0] for finding in changes.weakened}
    reader = BodyReader(project.root)
    substances = Substances(trace.cases, project.config.bookkeeping)
    signed_at = timestamp()
    for requirement in live:
        key = requirement.key
        if key not in chosen:
            continue
        before = locked.get(key)
        bodies = reader.bodies_of(trace.tests_by_nodeid[nodeid] for nodeid in requirement.tests)
        now = entry_for(requirement, substances.of(requirement), bodies)
        if before is None:
            changes.added.append(key)
        else:
            rewording, others = before.differences(requirement, substances)
            if rewording:
                changes.changed[key] = rewording
            if others:
                changes.altered[key] = others
            if not (rewording or others or key in weakened_keys):
                now = replace(now, by=before.by, at=before.at)
                if (before.path, before.id, before.tests) != (now.path, now.id, now.tests):
                    changes.updated.append(key)
        if by and (globs or not now.by):
            now = replace(now, by=by, at=signed_at)
        locked[key] = now
    return changes, [*locked.values(), *kept]


def _names_of(requirements: Sequence[Requirement], keys: Sequence[str]) -> list[str]:
    """Return the names that the lock file has for those of the requirements with these keys."""
    return [requirement.name_in_file for requirement in requirements if requirement.key in keys]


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
