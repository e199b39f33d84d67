"""Attestations as evidence. `trace/attested.py` says what they count for."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.storage.locations import ATTESTATIONS
from pytest_codegenie.trace.evidence_records import Attestation
from pytest_codegenie.trace.facts import Evidence, Facts
from pytest_codegenie.trace.model import Trace

if TYPE_CHECKING:
    from pytest_codegenie.evidence.attestations.store import Record


class AttestationEvidence(Evidence):
    """The attestations of each requirement and its cases, by its key."""

    def __init__(self, by_key: dict[str, list[Attestation]]) -> None:
        self._by_key = by_key

    def merged_with(self, other: Self) -> Self:
        """Return the records of both shards. One that either holds to be out of date is so."""
        merged = {}
        for key in self._by_key.keys() | other._by_key.keys():
            ours, theirs = self._by_key.get(key, []), other._by_key.get(key, [])
            least_doubt_first = sorted([*ours, *theirs], key=lambda each: (each.superseded, each.outdated))
            merged[key] = list({each.record: each for each in least_doubt_first}.values())
        return type(self)(merged)

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Fill in `attestations`."""
        if key not in self._by_key:
            return {}
        in_order = sorted(self._by_key[key], key=lambda each: (each.at, not each.superseded, each.record))
        return {"attestations": in_order}


class AttestationKind(EvidenceKind):
    """Holds the project's records against its specs and files."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._records: dict[str, Record] = {}
        if os.path.lexists(project.root / ATTESTATIONS):
            from pytest_codegenie.evidence.attestations.store import read_records

            self._records = read_records(project.root)

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return each requirement's attestations, and a finding for each record that is about nothing."""
        return self._of(run.facts, run.files_read)

    def with_todays_records(self, facts: Facts) -> Facts:
        """Return stored facts with the project's records too, which may be newer or have lapsed since."""
        today, _ = self._of(facts, frozenset())
        evidence = [each.merged_with(today) if type(each) is type(today) else each for each in facts.evidence]
        return replace(facts, evidence=evidence)

    def _of(self, facts: Facts, files_read: frozenset[str] | None) -> tuple[Evidence, list[Finding]]:
        if not self._records:
            return AttestationEvidence({}), []
        from pytest_codegenie.evidence.attestations.matching import Matcher, superseded_among

        matcher = Matcher(self.project, facts.requirements, facts.cases)
        superseded = superseded_among(self._records)
        by_key: dict[str, list[Attestation]] = defaultdict(list)
        findings = []
        for name, record in self._records.items():
            item = matcher.subject_of(record)
            if item is not None:
                attestation = matcher.attestation(name, record, item, name in superseded)
                for requirement in matcher.requirements_of(item):
                    by_key[requirement.key].append(attestation)
            elif name not in superseded and (files_read is None or record.spec in files_read):
                message = (
                    f"It records a {record.result} of {record.id}, which {record.spec} no longer defines."
                )
                fix = "Attest it again if it has another ID now, and remove this file."
                source = Source(f"{ATTESTATIONS}/{name}", 1)
                findings.append(Code.UNUSED_ATTESTATION.finding(f"{message} {fix}", source, record.id))
        return AttestationEvidence(dict(by_key)), findings

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the attestations that the requirements show."""
        return AttestationEvidence({r.key: r.attestations for r in trace.requirements if r.attestations})
