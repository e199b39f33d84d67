"""Give requirements and cases their keys, and find what an ID in a marker names."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from pytest_codegenie._util.words import Suggester, first_few
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.ids import is_same_area, names_area, normalise
from pytest_codegenie.specs.model import Case, Catalog, Requirement
from pytest_codegenie.specs.restating import RESTATED_ADVICE, Restating
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

Item = Requirement | Case

# File names that say less about a spec than its folder does.
_GENERIC_STEMS = {"spec", "requirements", "readme", "index"}
# The most comma-separated parts that are tried together as one ID.
_MAX_PARTS_OF_AN_ID = 8
_SPACE_BEFORE_NUMBER = re.compile(r"(?<=[A-Zq])\.? ?[ #](?=\d)")
_SPACED_HYPHEN = re.compile(r" ?- ?(?=\d)")
_WORD_FOR_REQUIREMENT = re.compile(
    rf"(?i)^(?:(?:[\w-]+ )?(?:{REQUIREMENT_NOUNS})|req\.?|use ?case|(?:user )?story|) ?#?(?=\d)"
)


class Qualifiers:
    """The names by which a marker can pick a spec: its file's stem, its folder, or the end of its path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        self._by_folder: dict[str, set[str]] = defaultdict(set)
        self._by_folder_path: dict[str, set[str]] = defaultdict(set)
        self._by_ending: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            file = PurePosixPath(path)
            self._by_stem[file.stem].add(path)
            self._by_folder[file.parent.name].add(path)
            self._by_folder_path[str(file.parent)].add(path)
            for ending in _path_endings(file):
                self._by_ending[ending].add(path)

    def matches(self, qualifier: str) -> list[set[str]]:
        """Return the specs under each name that the qualifier fits best. More than one name is ambiguous."""
        exact = self._by_stem.get(qualifier, set()) | self._by_folder.get(qualifier, set())
        if exact:
            return [exact]
        if qualifier in self._by_ending:
            return [self._by_ending[qualifier]]
        if qualifier in self._by_folder_path:
            return [self._by_folder_path[qualifier]]
        groups = self._starting_with(qualifier)
        if not groups:
            return []
        widest = max(groups, key=len)
        if all(paths <= widest for paths in groups):
            return [widest]
        return groups

    def shortest(self, path: str, rivals: set[str]) -> str:
        """Return a qualifier that picks `path`, and none of the other specs that define the same ID."""
        file = PurePosixPath(path)
        names = [file.stem, file.parent.name]
        if file.stem.lower() in _GENERIC_STEMS:
            names.reverse()
        for name in [*names, *_path_endings(file)]:
            if name and self.matches(name)[0] & rivals == {path}:
                return name
        return path

    def _starting_with(self, qualifier: str) -> list[set[str]]:
        """Return the specs under each stem or folder name that is longer than the qualifier and starts so."""
        if not qualifier:
            return []
        whole_words = []
        part_words = []
        for name, paths in [*self._by_stem.items(), *self._by_folder.items()]:
            if not name.startswith(qualifier):
                continue
            if name[len(qualifier)].isalnum():
                part_words.append(paths)
            else:
                whole_words.append(paths)
        # "1.1" picks 1.1.story, and not 1.10.story too.
        return whole_words or part_words


def _path_endings(path: PurePosixPath) -> list[str]:
    """Return `b/c`, `a/b/c`, `c.md` and `a/b/c.md` for `a/b/c.md`."""
    parts = path.with_suffix("").parts
    endings = ["/".join(parts[-length:]) for length in range(2, len(parts) + 1)]
    return [*endings, path.name, str(path)]


def assign_keys(items: list[Item]) -> None:
    """Set each item's key: its ID, with a qualifier in front if several specs define that ID."""
    paths_by_name: dict[str, set[str]] = defaultdict(set)
    for item in items:
        item.key = item.name_in_file if isinstance(item, Requirement) else item.id
        paths_by_name[item.key].add(item.source.path)
    shared = [item for item in items if len(paths_by_name[item.key]) > 1]
    if not shared:
        return
    qualifiers = Qualifiers({item.source.path for item in items})
    for item in shared:
        qualifier = qualifiers.shortest(item.source.path, paths_by_name[item.key])
        item.key = f"{qualifier}:{item.key}"


@dataclass(frozen=True)
class Unresolved:
    """Why an ID names no single requirement or case."""

    code: Code
    message: str
    #: The ID as written, and the keys that it might have meant.
    subjects: tuple[str, ...]


class Lookup:
    """Finds the requirements and cases of a catalog by the IDs that markers write."""

    def __init__(self, catalog: Catalog) -> None:
        self._by_id: dict[str, list[Item]] = defaultdict(list)
        self._by_alias: dict[str, list[Item]] = defaultdict(list)
        self._clauses = catalog.clauses
        self._requirements = catalog.requirements
        items = catalog.items
        for item in items:
            self._by_id[item.id].append(item)
        for requirement in catalog.requirements:
            for alias in requirement.aliases:
                self._by_alias[alias].append(requirement)
        # A scenario's ID is unique, and `cart.feature` must not take the qualifier `cart` from `cart-v2.md`.
        self._paths = {item.source.path for item in items if not _is_scenario(item)}

    @cached_property
    def _qualifiers(self) -> Qualifiers:
        return Qualifiers(self._paths)

    @cached_property
    def _clauses_by_name(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = defaultdict(list)
        for clause in self._clauses:
            for name in (clause.id, *clause.aliases):
                found[name].append(clause)
        return found

    @cached_property
    def _restating(self) -> Restating:
        return Restating(self._requirements)

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self._by_id)

    def defines(self, identifier: str) -> bool:
        """Return whether some spec has this ID or alias."""
        return identifier in self._by_id or identifier in self._by_alias

    def names_a_spec(self, qualifier: str) -> bool:
        """Return whether the qualifier fits some spec."""
        return bool(self._qualifiers.matches(qualifier))

    def resolve(self, written: str, spec: str | None, default: str | None = None) -> list[Item | Unresolved]:
        """Return what each ID in a marker's string names.

        `spec` qualifies the IDs that have no qualifier. Else `default` does, if its spec has the ID.
        """
        written = " ".join(normalise(written).split())
        # IDs may hold commas and spaces, so the string is tried whole before it is split.
        if self._is_known(written):
            return [self._resolve_one(written, spec, default)]
        return [self._resolve_one(name, spec, default) for name in self._split(written) or [written]]

    def hint(self, identifier: str) -> str:
        """Return what to do about an ID that no spec defines, with the nearest one if there is any."""
        return self._suggester.did_you_mean(identifier, is_same_area) or "Define it, or correct the ID."

    def _is_known(self, written: str) -> bool:
        """Return whether some spec defines the ID, as it is or without its qualifier."""
        return bool(self._named(written) or self._named(written.partition(":")[2].strip()))

    def _named(self, name: str) -> list[Item]:
        """Return the items with this ID, else this alias, else the clauses. `AC 1` may stand for `AC1`."""
        for spelling in _spellings(name):
            for items in (self._by_id, self._by_alias, self._clauses_by_name):
                if items.get(spelling):
                    return items[spelling]
        return []

    def _split(self, written: str) -> list[str]:
        """Return the IDs of a list: split at commas, and at spaces where every word is a known ID."""
        parts = [part.strip() for part in written.split(",") if part.strip()]
        names = []
        while parts:
            length = self._parts_in_first_id(parts)
            name = ", ".join(parts[:length])
            del parts[:length]
            words = name.split()
            if not self._is_known(name) and all(self._is_known(word) for word in words):
                names += words
            else:
                names.append(name)
        return names

    def _parts_in_first_id(self, parts: list[str]) -> int:
        for length in range(min(len(parts), _MAX_PARTS_OF_AN_ID), 1, -1):
            if self._is_known(", ".join(parts[:length])):
                return length
        return 1

    def _resolve_one(self, written: str, spec: str | None, default: str | None) -> Item | Unresolved:
        identifier = written
        qualifier, colon, rest = written.partition(":")
        if colon and not self._named(written) and (self._named(rest.strip()) or " " not in qualifier):
            identifier = rest.strip()
            spec = qualifier.strip()
        found = self._named(identifier)
        if not found:
            message = f"No spec defines {identifier}. {self.hint(identifier)}"
            return Unresolved(Code.UNKNOWN_ID, message, (identifier,))
        if _is_scenario(found[0]):
            return found[0]
        if spec is not None:
            return self._resolve_in_spec(identifier, spec, found)
        if default is not None:
            return self._resolve_by_default(identifier, default, found)
        return self._only_one(identifier, found)

    def _resolve_by_default(self, identifier: str, default: str, anywhere: list[Item]) -> Item | Unresolved:
        """Return the item of this ID in the default spec, or else the one that another spec has."""
        if not self._qualifiers.matches(default):
            # The spec may be gone, and then another's FR-001 must not get its tests.
            message = f"test_specs looks for {identifier} in {default!r}, and no spec has that name."
            return Unresolved(Code.UNKNOWN_ID, f"{message} Correct the setting.", (identifier,))
        answer = self._resolve_in_spec(identifier, default, anywhere)
        if isinstance(answer, Unresolved) and answer.code == Code.UNKNOWN_ID:
            return self._only_one(identifier, anywhere)
        return answer

    def _resolve_in_spec(self, identifier: str, spec: str, anywhere: list[Item]) -> Item | Unresolved:
        """Return the item of this ID in the spec that the qualifier picks."""
        groups = self._qualifiers.matches(spec)
        paths: set[str] = set().union(*groups)
        found: list[Item] = []
        for items in (self._by_id, self._by_alias, self._clauses_by_name):
            found = found or [item for item in items.get(identifier, []) if item.source.path in paths]
        found = found or [item for item in anywhere if item.source.path in paths]
        if not found:
            return _defined_elsewhere(identifier, spec, paths, anywhere)
        if len(groups) > 1:
            message = f"The qualifier {spec!r} fits {', '.join(sorted(paths))}. Give more of the name."
            return _ambiguous(identifier, found, message)
        return self._only_one(identifier, found)

    def _only_one(self, identifier: str, found: list[Item]) -> Item | Unresolved:
        """Return the one item that was found, or say that there are several."""
        if len(found) == 1:
            return found[0]
        paths = sorted({item.source.path for item in found})
        if self._restating.repeat_each_other(paths):
            return _ambiguous(identifier, found, f"{identifier} is in {first_few(paths)}. {RESTATED_ADVICE}")
        candidates = ", ".join(f"{item.key} ({item.source})" for item in found)
        advice = "Write one of those keys, or add spec=."
        if len(paths) > 1 and not names_area(identifier):
            advice = "Write one of those keys, add spec=, or set test_specs."
        return _ambiguous(identifier, found, f"{identifier} could be any of {candidates}. {advice}")


def _spellings(name: str) -> Iterator[str]:
    """Yield the name, and then the IDs that a spec which writes it so would get."""
    yield name
    bare = name.strip("[]()/`").removesuffix(".").removesuffix(":")
    yield bare
    yield _SPACE_BEFORE_NUMBER.sub("", bare)
    yield _SPACED_HYPHEN.sub("-", bare)
    yield _WORD_FOR_REQUIREMENT.sub("", bare)


def _is_scenario(item: Item) -> bool:
    return isinstance(item, Case) and item.kind != "planned"


def _ambiguous(identifier: str, found: list[Item], message: str) -> Unresolved:
    keys = [item.key for item in found]
    return Unresolved(Code.AMBIGUOUS_ID, message, (identifier, *keys))


def _defined_elsewhere(identifier: str, spec: str, paths: set[str], anywhere: list[Item]) -> Unresolved:
    """Say that the specs at `paths`, which the qualifier picks, lack an ID that others define."""
    if paths:
        problem = f"{first_few(sorted(paths))} does not define {identifier}."
    else:
        problem = f"No spec is named {spec!r}, so none can define {identifier}."
    places = first_few(item.source.path for item in anywhere)
    return Unresolved(Code.UNKNOWN_ID, f"{problem} It is defined in {places}.", (identifier,))
