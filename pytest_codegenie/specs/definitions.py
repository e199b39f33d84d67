"""Which of the documents that write an ID holds its definition.

Taking two requirements for one would shrink the total, so it needs a reason each time.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Generic, TypeVar

from pytest_codegenie.specs.ids import names_area
from pytest_codegenie.specs.model import Case, Document, Requirement
from pytest_codegenie.specs.rules.vocabulary import PLAN_OR_FEATURE

Item = TypeVar("Item", Requirement, Case)

_MAIN_SPEC = re.compile(r"(?i)spec|requirements|srs|prd")
_COMPANIONS = re.compile(
    r"(?i)design|architecture|overview|roadmap|readme|epics|plan|data-model|research|tasks|quickstart"
    r"|contracts/.*|checklists/.*"
)
_MATRIX_NAME = re.compile(r"(?i)traceab|rtm|matrix|coverage|verification|(?:^|[-_.])tests?(?:$|[-_.])")


class Index(Generic[Item]):
    """Requirements or cases, found as a document means them: its own first, then its neighbours'."""

    def __init__(self, designs: dict[str, list[str]]) -> None:
        self.items: list[Item] = []
        self._designs = designs
        self._by_name: dict[str, dict[str, list[Item]]] = defaultdict(lambda: defaultdict(list))

    def add(self, item: Item, aliases: Iterable[str] = ()) -> None:
        self.items.append(item)
        for name in (item.id, *aliases):
            self._by_name[name][item.source.path].append(item)

    def names(self) -> list[str]:
        return list(self._by_name)

    def anywhere(self, name: str) -> list[Item]:
        return [item for items in self._by_name.get(name, {}).values() for item in items]

    def in_or_behind(self, name: str, path: str) -> list[Item]:
        """In the document itself, or in the design document that it names."""
        by_path = self._by_name.get(name, {})
        return next((by_path[p] for p in (path, *self._designs.get(path, ())) if p in by_path), [])

    def nearest(self, name: str, path: str) -> list[Item]:
        if close := self.in_or_behind(name, path):
            return close
        found = self.anywhere(name)
        here = PurePosixPath(path)
        same_stem = [item for item in found if _topic(item.source.path) == _topic(path)]
        same_folder = [item for item in found if PurePosixPath(item.source.path).parent == here.parent]
        return same_stem if len(same_stem) == 1 else same_folder or found


def settle(documents: list[Document], designs: dict[str, list[str]]) -> Index[Requirement]:
    index: Index[Requirement] = Index(designs)
    by_path = {document.info.path: document for document in documents}
    main_specs: dict[PurePosixPath, list[Document]] = defaultdict(list)
    for path, document in by_path.items():
        if _MAIN_SPEC.fullmatch(PurePosixPath(path).stem):
            main_specs[PurePosixPath(path).parent].append(document)
    originals = {path: _originals(path, by_path, main_specs) for path in by_path}
    for document in documents:
        for requirement in document.requirements:
            text = originals[document.info.path].get(requirement.id, False)
            if text is not None and text != requirement.text:
                index.add(requirement, requirement.aliases)
    rows = [(row.summary, row) for document in documents for row in document.rows if row.summary]
    # Design documents and rows with text come first, so that the others can give way to them.
    named_as_design = {path for paths in designs.values() for path in paths}
    rows.sort(key=lambda pair: (pair[1].source.path not in named_as_design, not pair[0].text))
    summaries: set[int] = set()
    for summary, row in rows:
        path = row.source.path
        elsewhere = index.nearest(summary.id, path)
        same = len(elsewhere) == 1 and _is_same(summary, elsewhere[0], id(elsewhere[0]) in summaries)
        repeats = bool(elsewhere) and originals[path].get(summary.id, False) is None
        if index.in_or_behind(summary.id, path) or same or repeats:
            elsewhere[0].parents += [p for p in summary.parents if p not in elsewhere[0].parents]
        else:
            index.add(summary, summary.aliases)
            summaries.add(id(summary))
    return index


def _originals(
    name: str, by_path: dict[str, Document], main_specs: dict[PurePosixPath, list[Document]]
) -> dict[str, str | None]:
    """The IDs that this document only repeats: in any words (None), or in these very words."""
    path = PurePosixPath(name)
    for folder in list(path.parents)[:2]:
        if folder in main_specs and _COMPANIONS.fullmatch(str(path.relative_to(folder).with_suffix(""))):
            return dict.fromkeys(r.id for main in main_specs[folder] for r in main.requirements)
    # BMAD splits prd.md into prd/*.md and keeps both.
    if whole := by_path.get(f"{path.parent}.md"):
        return {requirement.id: requirement.text for requirement in whole.requirements}
    return {}


def _is_same(summary: Requirement, other: Requirement, other_is_summary: bool) -> bool:
    own, its = PurePosixPath(summary.source.path), PurePosixPath(other.source.path)
    if other_is_summary:
        return names_area(summary.id) and summary.text in ("", other.text)
    is_its_matrix = _MATRIX_NAME.search(own.stem) or _COMPANIONS.fullmatch(own.stem)
    return (
        names_area(summary.id)
        or bool(PLAN_OR_FEATURE.fullmatch(own.stem))
        or its.stem.startswith(summary.id)
        or (_topic(str(own)) == _topic(str(its)))
        or (bool(is_its_matrix) and its.is_relative_to(own.parent))
    )


def _topic(path: str) -> str:
    """What a spec is about: `loans` for `design/loans.md`, `loans-tests.md` and `loans/spec.md`."""
    pure = PurePosixPath(path)
    words = re.split(r"[-_. ]", pure.stem.lower())
    kept = [
        word
        for word in words
        if word not in ("test", "tests", "spec", "design", "requirements", "traceability")
    ]
    return "-".join(kept) or pure.parent.name.lower()
