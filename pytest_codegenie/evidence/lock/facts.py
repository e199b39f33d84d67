"""The lock as evidence. A requirement whose words nobody has reviewed is `suspect`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.wording import word_diff, words_of
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.trace.evidence_records import LockState
from pytest_codegenie.trace.facts import Evidence, Ruling
from pytest_codegenie.trace.model import Trace, TracedRequirement

if TYPE_CHECKING:
    from pytest_codegenie.evidence.lock.entries import LockEntry

OLD_LOCK_HINT = (
    "The lock has entries of version 1, which cover only the text. "
    "Review the attributes, status and planned steps too, and run `codegenie lock`."
)
_LEAST_DOUBT_FIRST: tuple[LockState, ...] = ("current", "missing", "changed")


class LockStatus(NamedTuple):
    """How one requirement stands against the lock file."""

    state: LockState
    #: Its words in the lock file, where they differ.
    locked_text: str | None = None
    #: A phrase for each change since.
    changes: tuple[str, ...] = ()
    #: Who locked it and when, if the lock says so.
    by: str = ""
    at: str = ""


class LockEvidence(Evidence):
    """The status of each requirement, by key. Without a lock file there is none."""

    def __init__(self, statuses: dict[str, LockStatus]) -> None:
        self._statuses = statuses

    def merged_with(self, other: Self) -> Self:
        """Return the statuses of both shards. Where their lock files differ, the doubt wins."""
        merged = dict(self._statuses)
        for key, status in other._statuses.items():
            merged[key] = max(merged.get(key, status), status, key=_doubtfulness)
        return type(self)(merged)

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Fill in `lock`, and what else is known of the review."""
        if key not in self._statuses:
            return {}
        status = self._statuses[key]
        return {
            "lock": status.state,
            "locked_text": status.locked_text,
            "lock_changes": list(status.changes),
            "locked_by": status.by,
            "locked_at": status.at,
        }

    def objection(self, requirement: TracedRequirement) -> Ruling | None:
        """Return `suspect` for a requirement that is new or changed since it was locked."""
        if requirement.lock == "missing":
            return Ruling("suspect", [f"it is not in {LOCK_FILE} ({requirement.source})"])
        if requirement.lock == "changed":
            # A trace of the first release has only the locked text.
            changes = requirement.lock_changes or [
                _text_change(word_diff(requirement.locked_text or "", words_of(requirement)))
            ]
            return Ruling("suspect", [f"{change} ({requirement.source})" for change in changes])
        return None


class LockKind(EvidenceKind):
    """Compares a run with `codegenie.lock`."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._entries: list[LockEntry] | None = None
        if os.path.lexists(project.root / LOCK_FILE):
            from pytest_codegenie.evidence.lock.file import read_lock

            self._entries = read_lock(project.root)

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return each requirement's status, the weakened tests and the dropped requirements."""
        if self._entries is None:
            return LockEvidence({}), []
        from pytest_codegenie.evidence.lock.dropping import dropped_requirements
        from pytest_codegenie.evidence.lock.entries import match_entries
        from pytest_codegenie.evidence.lock.weakening import weakened_tests
        from pytest_codegenie.specs.substance import Substances

        locked = match_entries(self._entries, run.facts.requirements)
        substances = Substances(run.facts.cases, self.project.config.bookkeeping)
        statuses = {}
        for requirement in run.facts.requirements:
            entry = locked.get(requirement.key)
            if entry is None:
                statuses[requirement.key] = LockStatus("missing")
                continue
            rewording, changes = entry.differences(requirement, substances)
            changes = [
                change.replace(" changed: ", " changed since it was locked: ", 1) for change in changes
            ]
            status = LockStatus("current", by=entry.by, at=entry.at)
            if rewording:
                status = status._replace(locked_text=entry.text)
                changes.insert(0, _text_change(rewording))
            if changes:
                status = status._replace(state="changed", changes=tuple(changes))
            statuses[requirement.key] = status
        findings = weakened_tests(self.project.root, run, locked)
        findings += dropped_requirements(self.project.root, run, self._entries, locked)
        if any(entry.only_text for entry in self._entries):
            findings.append(Code.OLD_LOCK.finding(OLD_LOCK_HINT, Source(LOCK_FILE, 1)))
        return LockEvidence(statuses), findings

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the statuses that the requirements show."""
        statuses = {}
        for r in trace.requirements:
            if r.lock:
                changes = tuple(r.lock_changes)
                statuses[r.key] = LockStatus(r.lock, r.locked_text, changes, r.locked_by, r.locked_at)
        return LockEvidence(statuses)


def _text_change(words: str) -> str:
    return f"its text changed since it was locked: {words}"


def _doubtfulness(status: LockStatus) -> tuple[object, ...]:
    return _LEAST_DOUBT_FIRST.index(status.state), status.locked_text or "", *status[2:]
