"""Choose which of the documents that write an ID holds its definition.

Taking two requirements for one would shrink the total, so it needs a reason each time.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from pytest_codegenie.specs.ids import names_area
from pytest_codegenie.specs.index import Designs, ItemIndex, topic_of
from pytest_codegenie.specs.model import Document, Requirement
from pytest_codegenie.specs.rules.vocabulary import PLAN_OR_FEATURE

# The name of a feature's main spec.
_MAIN_SPEC = re.compile(r"(?i)spec|requirements|srs|prd")
# The documents beside a main spec that repeat its IDs, by their path from its folder.
_COMPANIONS = re.compile(
    r"(?i)design|architecture|overview|roadmap|readme|epics|plan|data-model|research|tasks|quickstart"
    r"|contracts/.*|checklists/.*"
)
# A part of a file's name that marks a traceability matrix or a test spec.
_MATRIX_NAME = re.compile(r"(?i)traceab|rtm|matrix|coverage|verification|(?:^|[-_.])tests?(?:$|[-_.])")


@dataclass
class _Restated:
    """The requirements that a document only repeats from another one."""

    #: IDs that it repeats in any words.
    ids: set[str] = field(default_factory=set)
    #: IDs that it repeats only where it has this very text.
    texts: dict[str, str] = field(default_factory=dict)

    def includes(self, requirement: Requirement) -> bool:
        return requirement.id in self.ids or self.texts.get(requirement.id) == requirement.text


def choose_definitions(documents: list[Document], designs: Designs) -> ItemIndex[Requirement]:
    """Return the requirements that count, without the restatements and summaries of them."""
    index: ItemIndex[Requirement] = ItemIndex(designs)
    restated = _restated_by_path(documents)
    for document in documents:
        repeated = restated[document.info.path]
        for requirement in document.requirements:
            if not repeated.includes(requirement):
                index.add(requirement, requirement.aliases)

    # By identity, since equal records may be different requirements.
    counted_summaries: set[int] = set()
    for summary, path in _summaries(documents, designs):
        others = index.nearest(summary.name_in_file, path)
        is_own = bool(index.own(summary.name_in_file, path))
        is_restated = bool(others) and summary.id in restated[path].ids
        is_same = len(others) == 1 and _is_same(summary, others[0], id(others[0]) in counted_summaries)
        if is_own or is_restated or is_same:
            definition = others[0]
            definition.parents += [parent for parent in summary.parents if parent not in definition.parents]
        else:
            index.add(summary, summary.aliases)
            counted_summaries.add(id(summary))
    return index


def _summaries(documents: list[Document], designs: Designs) -> list[tuple[Requirement, str]]:
    """Return each row's summary, with the row's path.

    Those in design documents and those with text come first, so that the others can give way to them.
    """
    design_paths: set[str] = set()
    for paths in designs.values():
        design_paths.update(paths)
    summaries = []
    for document in documents:
        summaries += [(row.summary, row.source.path) for row in document.rows if row.summary]

    def rank(pair: tuple[Requirement, str]) -> tuple[bool, bool]:
        summary, path = pair
        return path not in design_paths, not summary.text

    return sorted(summaries, key=rank)


def _restated_by_path(documents: list[Document]) -> defaultdict[str, _Restated]:
    by_path = {document.info.path: document for document in documents}
    main_specs: dict[PurePosixPath, list[Document]] = defaultdict(list)
    for name, document in by_path.items():
        path = PurePosixPath(name)
        if _MAIN_SPEC.fullmatch(path.stem):
            main_specs[path.parent].append(document)
    restated: defaultdict[str, _Restated] = defaultdict(_Restated)
    for name in by_path:
        restated[name] = _restated_in(PurePosixPath(name), by_path, main_specs)
    return restated


def _restated_in(
    path: PurePosixPath, by_path: dict[str, Document], main_specs: dict[PurePosixPath, list[Document]]
) -> _Restated:
    for folder in list(path.parents)[:2]:
        if folder in main_specs and _COMPANIONS.fullmatch(str(path.relative_to(folder).with_suffix(""))):
            ids: set[str] = set()
            for main_spec in main_specs[folder]:
                ids.update(requirement.id for requirement in main_spec.requirements)
            return _Restated(ids=ids)
    # Whatever else a spec-kit feature keeps in its folder means that feature's FR-001.
    for folder in path.parents:
        spec = by_path.get(f"{folder}/spec.md")
        if spec and folder.name[:1].isdigit() and path.name != "spec.md":
            return _Restated(ids={requirement.id for requirement in spec.requirements})
    # BMAD splits prd.md into prd/*.md and keeps both.
    whole = by_path.get(f"{path.parent}.md")
    if whole:
        return _Restated(texts={requirement.id: requirement.text for requirement in whole.requirements})
    return _Restated()


def _is_same(summary: Requirement, other: Requirement, other_is_summary: bool) -> bool:
    """Return whether a row's summary is about the requirement of the same ID in another document."""
    if other_is_summary:
        return names_area(summary.id) and summary.text in ("", other.text)
    if names_area(summary.id):
        return True
    path = PurePosixPath(summary.source.path)
    other_path = PurePosixPath(other.source.path)
    if PLAN_OR_FEATURE.fullmatch(path.stem) or other_path.stem.startswith(summary.id):
        return True
    if topic_of(summary.source.path) == topic_of(other.source.path):
        return True
    is_matrix = _MATRIX_NAME.search(path.stem) or _COMPANIONS.fullmatch(path.stem)
    return bool(is_matrix) and other_path.is_relative_to(path.parent)
