"""The requirements whose words, status or cases differ from a commit's."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie.config import Project
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs.assembly import assemble
from pytest_codegenie.specs.loading import DocumentLoader, load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.wording import identity_of, pair_up, words_of


def reworded_since(
    project: Project,
    readers: Sequence[SpecReader],
    commit: str,
    changed: list[str],
    catalog: Catalog | None = None,
) -> set[str]:
    """Keys. `changed` are the files that differ."""
    catalog = catalog or load_catalog(project, readers, (), project.root)
    return set(_reworded(catalog, _catalog_at(commit, changed, catalog, project, readers)))


def _catalog_at(
    commit: str, changed: list[str], catalog: Catalog, project: Project, readers: Sequence[SpecReader]
) -> Catalog:
    suffixes = tuple(suffix for reader in readers for suffix in reader.suffixes)
    edited = [name for name in changed if name.lower().endswith(suffixes)]
    if not edited:
        return catalog
    current = [spec.path for spec in catalog.specs if not spec.path.startswith("../")]
    deleted = [name for name in edited if not (project.root / name).exists()]
    # Some formats keep settings in a hidden file beside their specs.
    folders = {(project.root / name).parent for name in current}
    hidden = [
        file.relative_to(project.root).as_posix() for folder in folders for file in folder.glob(".*.yml")
    ]
    with tempfile.TemporaryDirectory() as folder:
        then = Project(Path(folder), project.config)
        contents = git.contents_at(project.root, commit, [*current, *deleted, *hidden])
        for name, content in contents.items():
            (then.root / name).parent.mkdir(parents=True, exist_ok=True)
            (then.root / name).write_bytes(content)
        shelf = DocumentLoader(then, readers)
        shelf.read_all([name for name in contents if name not in hidden], then.root)
        return assemble(list(shelf.documents.values()), shelf.follow_design_paths(), then)


def _reworded(now: Catalog, then: Catalog) -> Iterator[str]:
    def meanings(catalog: Catalog) -> list[object]:
        cases = {case.key: (case.id, case.steps, case.named_tests) for case in catalog.cases}
        return [
            (words_of(r), r.status, r.named_tests, [cases[key] for key in r.cases])
            for r in catalog.requirements
        ]

    pairs = pair_up([*map(identity_of, then.requirements)], [*map(identity_of, now.requirements)])
    earlier = meanings(then)
    for position, meaning in enumerate(meanings(now)):
        if position not in pairs or earlier[pairs[position]] != meaning:
            yield now.requirements[position].key
