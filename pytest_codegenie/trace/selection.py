"""The part of a catalog that `--req-select` asks for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_codegenie.errors import UsageError
from pytest_codegenie.findings import did_you_mean
from pytest_codegenie.specs.lookup import Qualifiers
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.linking import Links


@dataclass(frozen=True)
class Selection:
    globs: tuple[str, ...]
    requirements: frozenset[str]
    cases: frozenset[str]

    def wants(self, links: Links) -> bool:
        return not (self.requirements.isdisjoint(links.requirements) and self.cases.isdisjoint(links.cases))


def select(catalog: Catalog, globs: Sequence[str]) -> Selection:
    """The requirements that match, and their children, without which they cannot be judged."""
    pending: list[Requirement] = []
    for written in globs:
        # An ID may hold a comma, so the whole is tried first.
        for glob in [written] if _matching(catalog, written) else written.split(","):
            if not (found := _matching(catalog, glob.strip())):
                hint = did_you_mean(glob, (requirement.key for requirement in catalog.requirements))
                raise UsageError(f"No requirement matches {glob!r}.", hint or "`codegenie specs` lists them.")
            pending += found
    children: dict[str, list[Requirement]] = defaultdict(list)
    for requirement in catalog.requirements:
        for parent in requirement.parents:
            children[parent].append(requirement)
    chosen: dict[str, Requirement] = {}
    while pending:
        requirement = pending.pop()
        if requirement.key not in chosen:
            chosen[requirement.key] = requirement
            pending += children[requirement.key]
    cases = frozenset(case for requirement in chosen.values() for case in requirement.cases)
    return Selection(tuple(globs), frozenset(chosen), cases)


def _matching(catalog: Catalog, glob: str) -> list[Requirement]:
    found = [requirement for requirement in catalog.requirements if requirement.matches(glob)]
    qualifier, colon, rest = glob.partition(":")
    if (
        colon
        and len(specs := Qualifiers({r.source.path for r in catalog.requirements}).matches(qualifier)) == 1
    ):
        # A qualifier picks from its spec also where the key needs none.
        found += [r for r in catalog.requirements if r.source.path in specs[0] and r.matches(rest)]
    return found or [requirement for requirement in catalog.requirements if glob in requirement.aliases]
