"""The attested requirements that a change bears on, though no test runs what it touched."""

from __future__ import annotations

from collections.abc import Collection

from pytest_codegenie.config import Project
from pytest_codegenie.evidence.attestations.matching import Matcher, superseded_among
from pytest_codegenie.evidence.attestations.store import read_records
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.storage.locations import ATTESTATIONS


def attested_and_changed(project: Project, catalog: Catalog, changed: Collection[str]) -> dict[str, str]:
    """Return the reason for each key: its record is among the `changed` files, or is out of date."""
    records = read_records(project.root)
    matcher = Matcher(project, catalog.requirements, catalog.cases)
    superseded = superseded_among(records)
    because = {}
    for name, record in records.items():
        item = matcher.subject_of(record)
        if item is None:
            continue
        attestation = matcher.attestation(name, record, item, name in superseded)
        for requirement in matcher.requirements_of(item):
            if attestation.outdated:
                because[requirement.key] = f"its attestation is out of date: {attestation.outdated}"
            elif attestation.record in changed:
                because[requirement.key] = "it has a new attestation"
    if any(name.startswith(f"{ATTESTATIONS}/") and not (project.root / name).exists() for name in changed):
        for requirement in catalog.requirements:
            if requirement.methods != ["test"] or requirement.cases:
                because.setdefault(requirement.key, "an attestation was removed")
    return because
