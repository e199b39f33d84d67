"""Pair the requirements before and after a change, and find those that it touches."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.commands.change.sides import Side
from pytest_codegenie.evidence.lock.entries import BodyReader
from pytest_codegenie.markers.static.bodies import Body
from pytest_codegenie.specs.substance import Substance, Substances
from pytest_codegenie.specs.wording import identity_of, pair_up
from pytest_codegenie.trace.model import TracedRequirement


class TestFunction(NamedTuple):
    """A linked test, apart from its name."""

    body: Body
    #: One for each set of parameters.
    items: int


@dataclass
class Version:
    """A requirement on one side of the change."""

    requirement: TracedRequirement
    substance: Substance
    #: By node ID, without parameters.
    tests: dict[str, TestFunction]


class Comparison:
    """The requirements of both sides, as pytest collects them."""

    def __init__(self, before: Side, now: Side) -> None:
        self.before = before
        self.now = now
        old = _versions(before)
        new = _versions(now)
        pairs = pair_up(*([identity_of(each.requirement) for each in side] for side in (old, new)))
        #: Both by today's key.
        self.new = {version.requirement.key: version for version in new}
        self.old = {new[position].requirement.key: old[then] for position, then in pairs.items()}
        kept = set(pairs.values())
        self.removed = [version.requirement for position, version in enumerate(old) if position not in kept]
        #: From the key of each requirement that must be verified and checked to why, such as "is new".
        self.touched: dict[str, str] = {}
        # A rule may go by bookkeeping, as "whatever is implemented is verified" does.
        self._ruling_keys = {"status", *(key for rule in before.project.config.rules for key in rule.where)}
        for key, version in self.new.items():
            how = self._how_touched(self.old.get(key), version)
            if how:
                self.touched[key] = how

    def _how_touched(self, old: Version | None, new: Version) -> str:
        if old is None:
            return "is new"
        if self._meaning(old) != self._meaning(new):
            return "has changed"
        if Counter(old.tests.values()) != Counter(new.tests.values()):
            return "has changed tests"
        return ""

    def _meaning(self, version: Version) -> object:
        requirement = version.requirement
        attributes = {key: requirement.attributes.get(key) for key in self._ruling_keys}
        # Keys gain a qualifier when another spec comes to define the same ID.
        links = sorted(key.rpartition(":")[2] for key in [*requirement.parents, *requirement.cases])
        return version.substance, attributes, links, requirement.named_tests, requirement.methods


def _versions(side: Side) -> list[Version]:
    trace = side.collected
    substances = Substances(trace.cases, side.project.config.bookkeeping)
    reader = BodyReader(side.project.root)
    versions = []
    for requirement in trace.requirements:
        tests = [trace.tests_by_nodeid[nodeid] for nodeid in requirement.tests]
        # The copy at the base has no installed package beside it.
        bodies = reader.bodies_of(test for test in tests if "site-packages/" not in test.source.path)
        counts = Counter(without_parameters(test.nodeid) for test in tests)
        functions = {name: TestFunction(bodies.get(name, Body()), count) for name, count in counts.items()}
        versions.append(Version(requirement, substances.of(requirement), functions))
    return versions
