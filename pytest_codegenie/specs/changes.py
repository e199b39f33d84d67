"""Find the requirements whose words, status or cases differ from a commit's."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_codegenie._util import git
from pytest_codegenie.config import Project
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs.loading import DocumentLoader, known_suffixes
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.substance import Substances
from pytest_codegenie.specs.wording import identity_of, pair_up, words_of


class SpecChanges(NamedTuple):
    """How the specs differ from a commit's."""

    #: The keys of the requirements that are new or changed.
    keys: set[str]
    #: The specs that git cannot compare. All that they say counts as changed.
    uncompared: list[str]


def spec_changes(
    project: Project, readers: Sequence[SpecReader], commit: str, changed: list[str], catalog: Catalog
) -> SpecChanges:
    """Compare the present catalog with a commit's. `changed` are the files that differ from the commit."""
    paths = [spec.path for spec in catalog.specs]
    uncompared = git.beyond_comparison(project.root, paths)
    suffixes = known_suffixes(readers)
    edited = [name for name in changed if name.lower().endswith(suffixes)]
    if not (edited or uncompared):
        return SpecChanges(set(), [])
    compared = [path for path in paths if path not in uncompared]
    deleted = [name for name in edited if not (project.root / name).exists()]
    old = _catalog_at(commit, compared, deleted, project, readers)
    keys = _changed_keys(old, catalog, project.config.bookkeeping)
    # The commit may have the same words in another file, which says nothing of this one's past.
    keys.update(r.key for r in catalog.requirements if r.source.path in uncompared)
    return SpecChanges(keys, sorted(uncompared))


def _catalog_at(
    commit: str, current: list[str], deleted: list[str], project: Project, readers: Sequence[SpecReader]
) -> Catalog:
    """Return the catalog that the commit's versions of these specs give."""
    settings = _settings_files_beside(current, project.root)
    contents = git.contents_at(project.root, commit, [*current, *deleted, *settings])
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for name, content in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        loader = DocumentLoader(Project(root, project.config), readers)
        loader.read_all([name for name in contents if name not in settings], root)
        return loader.build_catalog()


def _settings_files_beside(specs: list[str], root: Path) -> list[str]:
    """Return the hidden files in which some formats keep their settings, beside these specs."""
    names = []
    for folder in {(root / name).parent for name in specs}:
        names += [file.relative_to(root).as_posix() for file in folder.glob(".*.yml")]
    return names


def _changed_keys(old: Catalog, new: Catalog, bookkeeping: Sequence[str]) -> set[str]:
    old_identities = [identity_of(requirement) for requirement in old.requirements]
    new_identities = [identity_of(requirement) for requirement in new.requirements]
    old_positions = pair_up(old_identities, new_identities)
    old_meanings = _meanings(old, bookkeeping)
    keys = set()
    for position, meaning in enumerate(_meanings(new, bookkeeping)):
        if position not in old_positions or old_meanings[old_positions[position]] != meaning:
            keys.add(new.requirements[position].key)
    return keys


def _meanings(catalog: Catalog, bookkeeping: Sequence[str]) -> list[object]:
    """Return, for each requirement, all that counts as a change: its words, status, attributes and tests."""
    substances = Substances(catalog.cases, bookkeeping)
    cases = {case.key: (case.id, case.steps, case.named_tests) for case in catalog.cases}
    meanings: list[object] = []
    for requirement in catalog.requirements:
        own_cases = [cases[key] for key in requirement.cases]
        attributes = substances.of(requirement).attributes
        # A rule may go by progress, as "whatever is implemented is verified" does.
        status = (requirement.status, requirement.attributes.get("status"))
        meanings.append((words_of(requirement), status, attributes, requirement.named_tests, own_cases))
    return meanings
