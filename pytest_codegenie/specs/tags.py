"""What the tags of feature files name, and the requirements that only a tag defines."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from pytest_codegenie.config import Config
from pytest_codegenie.specs.ids import IdRules, family, is_case_id, is_other_item
from pytest_codegenie.specs.model import Document, Requirement, Tag

# `req:REQ-1`, `requirement=REQ-1`, `covers(REQ-1,REQ-2)`, and a qualifier as in `001-cart:FR-1`.
_LABELLED = re.compile(r"(?P<label>[^:=(]+)[:=(](?P<ids>[^()]+)\)?")
_REQUIREMENT_LABEL = re.compile(r"(?i)req(?:uirement)?s?(?:[-_]?id)?|covers|verifies|satisfies")
_TICKET_OR_TEST = re.compile(
    r"(?i)jira|gh|github|ticket|pr|defect|sprint|release|prio(?:rity)?|ts|scn|scenario"
)
_WORD_AND_NUMBER = re.compile(r"[^\W\d_]{2}.*[-_]\d.*")


class TaggedId(NamedTuple):
    """One name in a tag."""

    name: str
    #: What stands before it, unless that only says "requirement". It may be a spec's qualifier.
    label: str | None = None


class TagReader:
    """Tells the IDs in tags, given the names that the specs define."""

    def __init__(self, names: Iterable[str], config: Config) -> None:
        self._rules = IdRules(config.prefixes, config.id_pattern)
        self._ignored = config.ignore_ids
        self._names = set(names)
        self._families = {family(name) for name in self._names if _WORD_AND_NUMBER.fullmatch(name)}
        self._by_loose_name = {_loosely(name): name for name in sorted(self._names, reverse=True)}

    def ids_in(self, tag: Tag) -> list[TaggedId]:
        """Return the names in a tag. One that the specs define is spelled as they spell it."""
        written = tag.name
        label = None
        labelled = _LABELLED.fullmatch(written)
        if labelled and written not in self._names:
            written = labelled["ids"]
            if not _REQUIREMENT_LABEL.fullmatch(labelled["label"]):
                label = labelled["label"]
        names = [name.strip("\"'") for name in written.split(",")]
        # In `@timeout:3`, the number is not that of a requirement.
        return [TaggedId(self._as_defined(name), label) for name in names if not (label and name.isdigit())]

    def is_defined(self, name: str) -> bool:
        """Return whether the specs have the name."""
        return name in self._names

    def names_requirement(self, name: str) -> bool:
        """Return whether the name is a requirement's: by its prefix, the settings, or its family."""
        if not self._is_id(name):
            return False
        return self._rules.is_requirement(name) or family(name) in self._families

    def may_name_requirement(self, name: str) -> bool:
        """Return whether the name is like `PAY-12`, and is not plainly that of something else."""
        return self._is_id(name) and bool(_WORD_AND_NUMBER.fullmatch(name)) and not names_other_thing(name)

    def _is_id(self, name: str) -> bool:
        is_ignored = any(fnmatchcase(name, glob) for glob in self._ignored)
        return self._rules.accepts(name) and not is_case_id(name) and not is_ignored

    def _as_defined(self, name: str) -> str:
        if name in self._names or not any(map(str.isdigit, name)):
            return name
        return self._by_loose_name.get(_loosely(name), name)


def names_other_thing(name: str) -> bool:
    """Return whether a tag's family is one of tickets, releases, test scenarios or the like."""
    return is_other_item(name) or _TICKET_OR_TEST.fullmatch(family(name)) is not None


def _loosely(name: str) -> str:
    """Return what `req_1` and `REQ-1` share. People write a tag as they would a Python name."""
    return name.upper().replace("_", "-")


def requirements_of_tags(documents: list[Document], reader: TagReader, *, alone: bool) -> list[Requirement]:
    """Return one requirement for each tag that is shaped like a requirement's ID, and that no spec defines.

    `alone` says that the project has no other requirements, so that these tags are all that it has.
    """
    places: dict[str, dict[Tag, None]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    for document in documents:
        for name, tag in _defining_tags(document, reader, alone):
            places[spellings.setdefault(_loosely(name), name)][tag] = None
    requirements = []
    for name, tags in places.items():
        first = next(iter(tags))
        text = "\n".join(dict.fromkeys(tag.text for tag in tags))
        requirements.append(Requirement(name, first.title, text, first.source))
    return requirements


def _defining_tags(document: Document, reader: TagReader, alone: bool) -> Iterator[tuple[str, Tag]]:
    undefined = []
    for tag in dict.fromkeys(tag for scenario in document.scenarios for tag in scenario.tags):
        for name, label in reader.ids_in(tag):
            if tag.text and not label and not reader.is_defined(name):
                undefined.append((name, tag))
    family_sizes = Counter(map(family, {name for name, _ in undefined}))
    for name, tag in undefined:
        # Beside other specs, a lone `@SHOP-812` is more likely a ticket.
        is_believed = alone or family_sizes[family(name)] > 1
        if reader.names_requirement(name) or (is_believed and reader.may_name_requirement(name)):
            yield name, tag
