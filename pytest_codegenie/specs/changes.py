"""Find the requirements whose words, status or cases differ from a commit's."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie.config import Project
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs.loading import DocumentLoader, known_suffixes, load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.wording import identity_of, pair_up, words_of


def reworded_since(
    project: Project,
    readers: Sequence[SpecReader],
    commit: str,
    changed: list[str],
    catalog: Catalog | None = None,
) -> set[str]:
    """Return the keys of the requirements that are new or changed since the commit.

    `changed` are the files that differ from the commit. `catalog` is the present one, if it is at hand.
    """
    if catalog is None:
        catalog = load_catalog(project, readers)
    return _changed_keys(_catalog_at(commit, changed, catalog, project, readers), catalog)


def _catalog_at(
    commit: str, changed: list[str], catalog: Catalog, project: Project, readers: Sequence[SpecReader]
) -> Catalog:
    """Return the catalog that the commit's versions of the specs give."""
    suffixes = known_suffixes(readers)
    edited = [name for name in changed if name.lower().endswith(suffixes)]
    if not edited:
        return catalog
    current = [spec.path for spec in catalog.specs if not spec.path.startswith("../")]
    deleted = [name for name in edited if not (project.root / name).exists()]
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


def _changed_keys(old: Catalog, new: Catalog) -> set[str]:
    old_identities = [identity_of(requirement) for requirement in old.requirements]
    new_identities = [identity_of(requirement) for requirement in new.requirements]
    old_positions = pair_up(old_identities, new_identities)
    old_meanings = _meanings(old)
    keys = set()
    for position, meaning in enumerate(_meanings(new)):
        if position not in old_positions or old_meanings[old_positions[position]] != meaning:
            keys.add(new.requirements[position].key)
    return keys


def _meanings(catalog: Catalog) -> list[object]:
    """Return, for each requirement, all that counts as a change: its words, status, tests and cases."""
    cases = {case.key: (case.id, case.steps, case.named_tests) for case in catalog.cases}
    meanings: list[object] = []
    for requirement in catalog.requirements:
        own_cases = [cases[key] for key in requirement.cases]
        meanings.append((words_of(requirement), requirement.status, requirement.named_tests, own_cases))
    return meanings
