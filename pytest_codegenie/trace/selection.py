"""The part of a catalog that `--req-select` or `--req-changed` asks for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import UsageError
from pytest_codegenie.specs.lookup import Qualifiers
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.linking import Links

Chosen = TypeVar("Chosen", bound=Requirement)


@dataclass(frozen=True)
class Selection:
    #: The options that made it, for reports.
    options: tuple[str, ...]
    globs: tuple[str, ...]
    requirements: frozenset[str]
    cases: frozenset[str]

    def wants(self, links: Links) -> bool:
        return not (self.requirements.isdisjoint(links.requirements) and self.cases.isdisjoint(links.cases))


def matching(requirements: Sequence[Chosen], globs: Sequence[str]) -> list[Chosen]:
    matches: list[Chosen] = []
    for written in globs:
        # An ID may hold a comma, so the whole is tried first.
        for glob in [written] if _matching(requirements, written) else written.split(","):
            if not (found := _matching(requirements, glob.strip())):
                hint = did_you_mean(glob, (requirement.key for requirement in requirements))
                raise UsageError(f"No requirement matches {glob!r}.", hint or "`codegenie specs` lists them.")
            matches += found
    return matches


def select(
    catalog: Catalog, wanted: Iterable[Requirement], options: Sequence[str], globs: Sequence[str]
) -> Selection:
    chosen = _and_children(catalog.requirements, wanted)
    cases = frozenset(case for requirement in chosen for case in requirement.cases)
    return Selection(tuple(options), tuple(globs), frozenset(r.key for r in chosen), cases)


def with_children(requirements: Sequence[Chosen], globs: Sequence[str]) -> list[Chosen]:
    """Those that match, or all of them if there is no glob."""
    return _and_children(requirements, matching(requirements, globs) if globs else requirements)


def _and_children(requirements: Sequence[Chosen], wanted: Iterable[Chosen]) -> list[Chosen]:
    """A requirement cannot be judged without its children."""
    pending = [requirement.key for requirement in wanted]
    children: dict[str, list[str]] = defaultdict(list)
    for requirement in requirements:
        for parent in requirement.parents:
            children[parent].append(requirement.key)
    chosen: set[str] = set()
    while pending:
        if (key := pending.pop()) not in chosen:
            chosen.add(key)
            pending += children[key]
    return [requirement for requirement in requirements if requirement.key in chosen]


def _matching(requirements: Sequence[Chosen], glob: str) -> list[Chosen]:
    found = [requirement for requirement in requirements if requirement.matches(glob)]
    qualifier, colon, rest = glob.partition(":")
    if colon and len(specs := Qualifiers({r.source.path for r in requirements}).matches(qualifier)) == 1:
        # A qualifier picks from its spec also where the key needs none.
        found += [r for r in requirements if r.source.path in specs[0] and r.matches(rest)]
    return found or [requirement for requirement in requirements if glob in requirement.aliases]
