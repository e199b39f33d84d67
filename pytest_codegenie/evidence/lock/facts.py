"""The lock as evidence. A requirement whose words nobody has reviewed is `suspect`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Finding
from pytest_codegenie.specs.wording import fingerprint, word_diff, words_of
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.trace.evidence_records import LockState
from pytest_codegenie.trace.facts import Evidence, Ruling
from pytest_codegenie.trace.model import Trace, TracedRequirement

if TYPE_CHECKING:
    from pytest_codegenie.evidence.lock.entries import LockEntry

_LEAST_DOUBT_FIRST: tuple[LockState, ...] = ("current", "missing", "changed")


class LockStatus(NamedTuple):
    """How one requirement stands against the lock file."""

    state: LockState
    #: Its words in the lock file, where they differ.
    locked_text: str | None = None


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
        """Fill in `lock` and `locked_text`."""
        if key not in self._statuses:
            return {}
        return {"lock": self._statuses[key].state, "locked_text": self._statuses[key].locked_text}

    def objection(self, requirement: TracedRequirement) -> Ruling | None:
        """Return `suspect` for a requirement that is new or reworded since it was locked."""
        if requirement.lock == "missing":
            return Ruling("suspect", [f"it is not in {LOCK_FILE} ({requirement.source})"])
        if requirement.lock == "changed":
            change = word_diff(requirement.locked_text or "", words_of(requirement))
            return Ruling(
                "suspect", [f"its text changed since it was locked: {change} ({requirement.source})"]
            )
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
        """Return each requirement's status, and the tests that are weaker than when they were locked."""
        if self._entries is None:
            return LockEvidence({}), []
        from pytest_codegenie.evidence.lock.entries import match_entries
        from pytest_codegenie.evidence.lock.weakening import weakened_tests

        locked = match_entries(self._entries, run.facts.requirements)
        statuses = {}
        for requirement in run.facts.requirements:
            entry = locked.get(requirement.key)
            if entry is None:
                statuses[requirement.key] = LockStatus("missing")
            elif entry.fingerprint == fingerprint(words_of(requirement)):
                statuses[requirement.key] = LockStatus("current")
            else:
                statuses[requirement.key] = LockStatus("changed", entry.text)
        return LockEvidence(statuses), weakened_tests(self.project.root, run, locked)

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the statuses that the requirements show."""
        return LockEvidence({r.key: LockStatus(r.lock, r.locked_text) for r in trace.requirements if r.lock})


def _doubtfulness(status: LockStatus) -> tuple[int, str]:
    return _LEAST_DOUBT_FIRST.index(status.state), status.locked_text or ""
