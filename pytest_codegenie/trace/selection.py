"""The part of a catalog that options such as `--req-select` and `--req-changed` ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import TypeVar

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import UsageError
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.lookup import Qualifiers
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.evidence_records import CodePlace
from pytest_codegenie.trace.linking import Links
from pytest_codegenie.trace.model import TracedTest
from pytest_codegenie.trace.where import Condition, all_hold, check_keys, values_in_use

AnyRequirement = TypeVar("AnyRequirement", bound=Requirement)


@dataclass(frozen=True)
class Change:
    """What differs from a git ref."""

    ref: str
    #: From the key of each requirement that it concerns to the reasons.
    because: Mapping[str, list[str]]
    option: str = "--req-changed"
    #: The specs and test files that git cannot compare, which count as changed.
    uncompared: Sequence[str] = ()
    #: The other files that changed, such as production code. They select nothing.
    unexamined: Sequence[str] = ()
    #: With `--req-affected`: why the whole suite must run, if it must, and the changed code that none covers.
    everything: str = ""
    untraced: Sequence[CodePlace] = ()


@dataclass(frozen=True)
class Selection:
    """The keys that a run is narrowed to, and what chose them."""

    requirements: frozenset[str]
    cases: frozenset[str]
    globs: tuple[str, ...]
    change: Change | None
    conditions: tuple[Condition, ...] = ()

    @property
    def options(self) -> list[str]:
        """The options that made it, as reports show them."""
        options = []
        if self.globs:
            options.append(f"--req-select={','.join(self.globs)}")
        options += [f"--req-where={condition}" for condition in self.conditions]
        if self.change:
            options.append(f"{self.change.option}={self.change.ref}")
        return options

    def wants(self, test: Links | TracedTest) -> bool:
        """Return whether a test links something that is selected."""
        return not (self.requirements.isdisjoint(test.requirements) and self.cases.isdisjoint(test.cases))


def select(
    catalog: Catalog, globs: Sequence[str], change: Change | None = None, conditions: Sequence[Condition] = ()
) -> Selection:
    """Return the requirements that fit the globs, conditions and change, with their children and cases."""
    known = [*catalog.requirements, *catalog.clauses]
    try:
        wanted = matching(known, globs)
    except UsageError as error:
        for finding in catalog.findings:
            if finding.code == Code.UNREAD_ID and any(could_name(globs, name) for name in finding.subjects):
                raise UsageError(error.message, f"{finding.source}: unread-id: {finding.message}") from None
        raise
    if conditions:
        wanted = _where(conditions, wanted, known)
    if change:
        wanted = [requirement for requirement in wanted if requirement.key in change.because]
    chosen = _add_children(known, wanted)
    cases: set[str] = set()
    for requirement in chosen:
        cases.update(requirement.cases)
    return Selection(
        frozenset(r.key for r in chosen), frozenset(cases), tuple(globs), change, tuple(conditions)
    )


def _where(
    conditions: Sequence[Condition], wanted: list[Requirement], known: Sequence[Requirement]
) -> list[Requirement]:
    """Return those that the conditions hold for. There must be one."""
    check_keys(conditions, known, "--req-where")
    found = [requirement for requirement in wanted if all_hold(conditions, requirement)]
    if not found:
        in_use = "; ".join(values_in_use(condition, wanted) for condition in conditions)
        raise UsageError(f"No requirement has {' and '.join(map(str, conditions))}.", f"They have {in_use}.")
    return found


def could_name(globs: Sequence[str], identifier: str) -> bool:
    """Return whether a glob fits an ID that is not in the catalog, whichever spec it is in."""
    for written in globs:
        for glob in (written, *written.split(",")):
            unqualified = glob.rpartition(":")[2]
            if fnmatchcase(identifier, glob.strip()) or fnmatchcase(identifier, unqualified.strip()):
                return True
    return False


def matching(requirements: Sequence[AnyRequirement], globs: Sequence[str]) -> list[AnyRequirement]:
    """Return the requirements that the globs name, or all if there is no glob. Each glob must name one."""
    if not globs:
        return list(requirements)
    matches: list[AnyRequirement] = []
    for written in globs:
        # An ID may hold a comma, so the whole is tried before it is split.
        parts = [written]
        if not _matching_one(requirements, written):
            parts = written.split(",")
        for glob in parts:
            found = _matching_one(requirements, glob.strip())
            if not found:
                hint = did_you_mean(glob, (requirement.key for requirement in requirements))
                raise UsageError(f"No requirement matches {glob!r}.", hint or "`codegenie specs` lists them.")
            matches += found
    return matches


def with_children(requirements: Sequence[AnyRequirement], globs: Sequence[str]) -> list[AnyRequirement]:
    """Return what `matching` does and all their descendants, in the catalog's order."""
    return _add_children(requirements, matching(requirements, globs))


def _add_children(
    requirements: Sequence[AnyRequirement], wanted: Iterable[AnyRequirement]
) -> list[AnyRequirement]:
    """Return `wanted` with all their descendants, without which they cannot be judged."""
    children: dict[str, list[str]] = defaultdict(list)
    for requirement in requirements:
        for parent in requirement.parents:
            children[parent].append(requirement.key)
    chosen: set[str] = set()
    pending = [requirement.key for requirement in wanted]
    while pending:
        key = pending.pop()
        if key not in chosen:
            chosen.add(key)
            pending += children[key]
    return [requirement for requirement in requirements if requirement.key in chosen]


def _matching_one(requirements: Sequence[AnyRequirement], glob: str) -> list[AnyRequirement]:
    found = [requirement for requirement in requirements if requirement.matches(glob)]
    qualifier, colon, rest = glob.partition(":")
    if colon:
        # A qualifier picks from its spec also where the key needs none.
        specs = Qualifiers({r.source.path for r in requirements}).matches(qualifier)
        if len(specs) == 1:
            found += [r for r in requirements if r.source.path in specs[0] and r.matches(rest)]
    return found or [requirement for requirement in requirements if glob in requirement.aliases]
