"""Requirements that have left the total since they were locked: deferred, withdrawn or removed."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

from pytest_codegenie.evidence.interface import LinkedRun
from pytest_codegenie.evidence.lock.entries import LockEntry
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.storage.locations import LOCK_FILE


def dropped_requirements(
    root: Path, run: LinkedRun, entries: list[LockEntry], locked: dict[str, LockEntry]
) -> list[Finding]:
    """Return a finding for each. `locked` has the entries that match a requirement, by its key."""
    findings = []
    for requirement in run.facts.requirements:
        entry = locked.get(requirement.key)
        if entry and not entry.only_text and requirement.status not in ("active", entry.substance.status):
            findings.append(_finding(requirement.key, f"is {requirement.status}", requirement.source))

    matched = {(entry.path, entry.id) for entry in locked.values()}
    for entry in entries:
        if entry.only_text or (entry.path, entry.id) in matched:
            continue
        # `--req-spec` may name only some of the specs.
        if run.files_read is None or entry.path in run.files_read or not os.path.lexists(root / entry.path):
            findings.append(_finding(entry.id, f"is gone from {entry.path}", Source(LOCK_FILE, 1)))
    return findings


def _finding(key: str, what: str, source: Source) -> Finding:
    fix = f"Restore it, or accept that with `codegenie lock {shlex.quote(key)}`."
    return Code.DROPPED_REQUIREMENT.finding(f"{key} was locked, and now {what}. {fix}", source, key)
