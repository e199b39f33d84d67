"""From an ID as someone wrote it, to what it names in the catalog."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Case, Catalog, Requirement

Item = Requirement | Case

_GENERIC_STEMS = {"spec", "requirements", "readme", "index"}
_MAX_SUGGESTIONS = 50


class Qualifiers:
    """The names by which a marker can pick a spec."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._stems: dict[str, set[str]] = defaultdict(set)
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._tails: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            pure = PurePosixPath(path)
            self._stems[pure.stem].add(path)
            self._folders[pure.parent.name].add(path)
            for tail in _tails(pure):
                self._tails[tail].add(path)

    def matches(self, qualifier: str) -> list[set[str]]:
        """The specs under each name that the qualifier fits best. More than one name is ambiguous."""
        named = self._stems.get(qualifier, set()) | self._folders.get(qualifier, set())
        if exact := named or self._tails.get(qualifier):
            return [exact]
        names = [item for known in (self._stems, self._folders) for item in known.items()]
        leading = [(name, paths) for name, paths in names if qualifier and name.startswith(qualifier)]
        # "1.1" picks 1.1.story, and not 1.10.story too.
        whole_words = [(name, paths) for name, paths in leading if not name[len(qualifier)].isalnum()]
        groups = [paths for _, paths in whole_words or leading]
        widest = max(groups, key=len, default=set())
        return [widest] if groups and all(paths <= widest for paths in groups) else groups

    def shortest(self, path: str, rivals: set[str]) -> str:
        """A qualifier that picks `path`, and none of the other specs that define the same ID."""
        pure = PurePosixPath(path)
        names = [pure.stem, pure.parent.name]
        if pure.stem.lower() in _GENERIC_STEMS:
            names.reverse()
        picks_it = (n for n in [*names, *_tails(pure)] if n and self.matches(n)[0] & rivals == {path})
        return next(picks_it, path)


def _tails(path: PurePosixPath) -> list[str]:
    parts = path.with_suffix("").parts
    tails = ["/".join(parts[-length:]) for length in range(2, len(parts) + 1)]
    return [*tails, path.name, str(path)]


def assign_keys(items: list[Item]) -> None:
    paths: dict[str, set[str]] = defaultdict(set)
    for item in items:
        paths[item.id].add(item.source.path)
    is_shared = any(len(rivals) > 1 for rivals in paths.values())
    qualifiers = Qualifiers({item.source.path for item in items} if is_shared else ())
    for item in items:
        rivals = paths[item.id]
        item.key = (
            item.id if len(rivals) == 1 else f"{qualifiers.shortest(item.source.path, rivals)}:{item.id}"
        )


@dataclass(frozen=True)
class Unresolved:
    code: Code
    message: str
    #: The ID as written, and the keys that it might have meant.
    subjects: tuple[str, ...]


class Lookup:
    def __init__(self, catalog: Catalog) -> None:
        self._by_id: dict[str, list[Item]] = defaultdict(list)
        self._by_alias: dict[str, list[Item]] = defaultdict(list)
        items = catalog.items
        for item in items:
            self._by_id[item.id].append(item)
        for requirement in catalog.requirements:
            for alias in requirement.aliases:
                self._by_alias[alias].append(requirement)
        self._paths = {item.source.path for item in items}
        self._suggestions = 0

    @cached_property
    def _qualifiers(self) -> Qualifiers:
        return Qualifiers(self._paths)

    def defines(self, identifier: str) -> bool:
        return identifier in self._by_id or identifier in self._by_alias

    def resolve(self, written: str, spec: str | None) -> list[Item | Unresolved]:
        """IDs may hold commas and spaces, so the string is tried whole before it is split."""
        written = " ".join(normalise(written).split())
        if spec is None and len(found := self._by_id.get(written, ())) == 1:
            return [*found]
        if self._is_known(written):
            return [self._one(written, spec)]
        parts = [part for part in (part.strip() for part in written.split(",")) if part]
        results: list[Item | Unresolved] = []
        while parts:
            longest = (n for n in range(min(len(parts), 8), 1, -1) if self._is_known(", ".join(parts[:n])))
            length = next(longest, 1)
            part, parts = ", ".join(parts[:length]), parts[length:]
            words = part.split()
            is_list = not self._is_known(part) and all(map(self._is_known, words))
            results += [self._one(word, spec) for word in (words if is_list else [part])]
        return results or [self._one(written, spec)]

    def _is_known(self, written: str) -> bool:
        return self.defines(written) or self.defines(written.partition(":")[2].strip())

    def _one(self, written: str, spec: str | None) -> Item | Unresolved:
        identifier = written
        qualifier, colon, rest = written.partition(":")
        if colon and not self.defines(written) and (self.defines(rest.strip()) or " " not in qualifier):
            identifier, spec = rest.strip(), qualifier.strip()
        exact, aliased = self._by_id.get(identifier, []), self._by_alias.get(identifier, [])
        anywhere = exact or aliased
        found = anywhere
        if spec is not None:
            groups = self._qualifiers.matches(spec)
            paths = {path for group in groups for path in group}
            found = [i for i in exact if i.source.path in paths] or [
                i for i in aliased if i.source.path in paths
            ]
            if len(groups) > 1 and found:
                message = f"The qualifier {spec!r} fits {', '.join(sorted(paths))}. Give more of the name."
                return Unresolved(Code.AMBIGUOUS_ID, message, (identifier, *(item.key for item in found)))
            if anywhere and not found:
                where = (
                    f"{first_few(sorted(paths))} does not"
                    if paths
                    else f"No spec is named {spec!r}, so none can"
                )
                places = first_few(item.source.path for item in anywhere)
                message = f"{where} define {identifier}. It is defined in {places}."
                return Unresolved(Code.UNKNOWN_ID, message, (identifier,))
        if len(found) == 1:
            return found[0]
        if found:
            candidates = ", ".join(f"{item.key} ({item.source})" for item in found)
            message = f"{identifier} could be any of {candidates}. Write one of those keys, or add spec=."
            return Unresolved(Code.AMBIGUOUS_ID, message, (identifier, *(item.key for item in found)))
        return Unresolved(
            Code.UNKNOWN_ID, f"No spec defines {identifier}. {self.hint(identifier)}", (identifier,)
        )

    def hint(self, identifier: str) -> str:
        # Each search compares against every ID, and thousands of unknown IDs are not slips.
        self._suggestions += 1
        near = did_you_mean(identifier, self._by_id) if self._suggestions <= _MAX_SUGGESTIONS else ""
        return near or "Define it, or correct the ID."
