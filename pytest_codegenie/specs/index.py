"""Find the requirement or case that one document means by an ID."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Generic, TypeVar

from pytest_codegenie.specs.model import Case, Requirement

#: From a spec's path to the paths of the design documents that it names.
Designs = dict[str, list[str]]

_Item = TypeVar("_Item", Requirement, Case)

# Words of a file's name that say what kind of document it is, and not what it is about.
_KIND_WORDS = {"test", "tests", "spec", "design", "requirements", "traceability"}
_WORD_BREAK = re.compile(r"[-_. ]")


class ItemIndex(Generic[_Item]):
    """Requirements or cases by name. A document means its own first, then its neighbours'."""

    def __init__(self, designs: Designs) -> None:
        self.items: list[_Item] = []
        self._designs = designs
        self._by_name_and_path: dict[str, dict[str, list[_Item]]] = defaultdict(lambda: defaultdict(list))

    def add(self, item: _Item, aliases: Iterable[str] = ()) -> None:
        """File the item under its ID and its aliases."""
        self.items.append(item)
        for name in (item.id, *aliases):
            self._by_name_and_path[name][item.source.path].append(item)

    def names(self) -> list[str]:
        """Return every ID and alias."""
        return list(self._by_name_and_path)

    def anywhere(self, name: str) -> list[_Item]:
        """Return the items of this name in all documents."""
        found: list[_Item] = []
        for items in self._by_name_and_path.get(name, {}).values():
            found += items
        return found

    def own(self, name: str, path: str) -> list[_Item]:
        """Return the items of this name in the document itself, else in a design document that it names."""
        by_path = self._by_name_and_path.get(name, {})
        for candidate in (path, *self._designs.get(path, ())):
            if candidate in by_path:
                return by_path[candidate]
        return []

    def nearest(self, name: str, path: str) -> list[_Item]:
        """Return the document's own items of this name; else the one on its topic; its folder's; or all."""
        own = self.own(name, path)
        if own:
            return own
        found = self.anywhere(name)
        same_topic = [item for item in found if topic_of(item.source.path) == topic_of(path)]
        if len(same_topic) == 1:
            return same_topic
        folder = PurePosixPath(path).parent
        same_folder = [item for item in found if PurePosixPath(item.source.path).parent == folder]
        return same_folder or found


def topic_of(path: str) -> str:
    """Return what a spec is about: `loans` for `design/loans.md`, `loans-tests.md` and `loans/spec.md`."""
    file = PurePosixPath(path)
    words = [word for word in _WORD_BREAK.split(file.stem.lower()) if word not in _KIND_WORDS]
    return "-".join(words) or file.parent.name.lower()
