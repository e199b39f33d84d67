"""Find what each record is about in today's catalog, and what has changed since it was made."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.attestations.store import Record
from pytest_codegenie.evidence.attestations.watching import fingerprint_of, watched_files
from pytest_codegenie.specs.lookup import Item
from pytest_codegenie.specs.model import Case, Requirement
from pytest_codegenie.specs.substance import Substance, Substances
from pytest_codegenie.storage.locations import ATTESTATIONS
from pytest_codegenie.trace.evidence_records import Attestation


class Matcher:
    """Holds records against a project as it is now."""

    def __init__(self, project: Project, requirements: Sequence[Requirement], cases: Sequence[Case]) -> None:
        self._root = project.root
        self._substances = Substances(cases, project.config.bookkeeping)
        self._by_name: dict[str, list[Item]] = defaultdict(list)
        self._listing: dict[str, list[Requirement]] = defaultdict(list)
        for requirement in requirements:
            self._by_name[requirement.name_in_file].append(requirement)
            for key in requirement.cases:
                self._listing[key].append(requirement)
        for case in cases:
            self._by_name[case.id].append(case)
        self._fingerprint = cache(lambda name: fingerprint_of(project.root / name))
        self._watched = cache(lambda globs: watched_files(project.root, globs))

    def subject_of(self, record: Record) -> Item | None:
        """Return the record's requirement or case. It may have moved to another spec."""
        found = self._by_name.get(record.id, [])
        in_its_spec = [item for item in found if item.source.path == record.spec]
        if in_its_spec:
            return in_its_spec[0]
        # Another feature's FR-001 must not inherit a pass, and a failure must not get lost.
        same_words = [item for item in found if self.substance_of(item).text == record.requirement.text]
        if len(same_words) == 1:
            return same_words[0]
        if len(found) == 1 and not (self._root / record.spec).exists():
            return found[0]
        return None

    def requirements_of(self, item: Item) -> list[Requirement]:
        """Return the requirement itself, or those that list a case."""
        if isinstance(item, Case):
            return self._listing[item.key]
        return [item]

    def substance_of(self, item: Item) -> Substance:
        """Return what an attestation vouches for. For a case, that is its steps and its requirements."""
        if isinstance(item, Requirement):
            return self._substances.of(item)
        texts = [item.title]
        attributes: dict[str, str] = {}
        for requirement in self._listing[item.key]:
            substance = self._substances.of(requirement)
            texts.append(f"{requirement.id}: {substance.text}")
            attributes |= {f"{requirement.id} {key}": value for key, value in substance.attributes.items()}
        steps = [" ".join(step.split()) for step in item.steps]
        return Substance(" ".join(texts), attributes=attributes, steps={item.id: steps})

    def attestation(self, name: str, record: Record, item: Item, is_superseded: bool) -> Attestation:
        """Return the record as a trace shows it."""
        outdated = ""
        if not is_superseded:
            outdated = "; ".join(self._changes(record, item))
        return Attestation(
            record=f"{ATTESTATIONS}/{name}",
            subject=item.key,
            method=record.method,
            result=record.result,
            by=record.by,
            at=record.at,
            note=record.note,
            files=tuple(record.files),
            expires=str(record.expires or ""),
            superseded=is_superseded,
            outdated=outdated,
        )

    def _changes(self, record: Record, item: Item) -> list[str]:
        changes = self._substances.all_changes(record.requirement, self.substance_of(item))
        if record.expires and record.expires < datetime.now(UTC).date():
            changes.append(f"it expired on {record.expires}")
        then = record.files | record.watched
        added = []
        if record.watch:
            added = [name for name in self._watched(tuple(record.watch)) if name not in record.watched]
        gone = [name for name in then if not self._fingerprint(name)]
        edited = [name for name in then if self._fingerprint(name) not in ("", then[name])]
        for what, names in (("changed", edited), ("gone", gone), ("new", added)):
            if names:
                changes.append(f"{what}: {first_few(names)}")
        return changes


def superseded_among(records: dict[str, Record]) -> set[str]:
    """Return the names of the records that a later one replaces."""
    replaced: set[str] = set()
    for name, record in records.items():
        replaced.update(earlier for earlier in record.supersedes if earlier != name.rpartition("/")[2])
    return {name for name in records if name.rpartition("/")[2] in replaced}
