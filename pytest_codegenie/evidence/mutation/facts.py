"""Mutation results as evidence. A requirement whose tests notice no broken code is `hollow`."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Finding
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.wording import Identity, identity_of, pair_up
from pytest_codegenie.storage.locations import MUTATION_FILE
from pytest_codegenie.trace.evidence_records import Mutation
from pytest_codegenie.trace.facts import Evidence, Ruling
from pytest_codegenie.trace.model import Trace, TracedRequirement


class Mutated(NamedTuple):
    """A stored result, with the requirement and the tests that it was found for."""

    identity: Identity
    #: Node IDs, without parameters.
    tests: frozenset[str]
    mutation: Mutation


class MutationEvidence(Evidence):
    """The result of each requirement that has one, by key."""

    def __init__(self, results: dict[str, Mutation]) -> None:
        self._results = results

    def merged_with(self, other: Self) -> Self:
        """Return the results of both shards. One that is hollow, or outdated, wins."""
        merged = dict(self._results)
        for key, result in other._results.items():
            merged[key] = max(merged.get(key, result), result, key=_doubtfulness)
        return type(self)(merged)

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Fill in `mutation`."""
        return {"mutation": self._results.get(key)}

    def objection(self, requirement: TracedRequirement) -> Ruling | None:
        """Return `hollow` for a hollow result that no waiver excuses."""
        mutation = requirement.mutation
        if mutation is None or not mutation.hollow or requirement.waivers:
            return None
        reason = mutation.reason
        if mutation.result != "hollow":
            reason = f"it was hollow, and the last run could not clear it ({requirement.source})"
        if mutation.outdated:
            reason += "; run `codegenie mutate` again"
        return Ruling("hollow", [reason])


class MutationKind(EvidenceKind):
    """Finds the results that `codegenie mutate` stored."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._stored: list[Mutated] = []
        if os.path.lexists(project.root / MUTATION_FILE):
            from pytest_codegenie.evidence.mutation.store import read_store

            store = read_store(project.root)
            store.note_changes(project.root)
            self._stored = store.for_trace()

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return each requirement's stored result. It is outdated if other tests link the requirement."""
        if not self._stored:
            return MutationEvidence({}), []
        requirements = run.facts.requirements
        linked = _linked_functions(run)
        results = {}
        for position, stored_position in pair_results(self._stored, requirements, linked).items():
            stored = self._stored[stored_position]
            mutation = stored.mutation
            if not mutation.outdated and linked[position] != stored.tests:
                mutation = replace(mutation, outdated="other tests link it now")
            results[requirements[position].key] = mutation
        return MutationEvidence(results), []

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the results that the requirements show."""
        return MutationEvidence({r.key: r.mutation for r in trace.requirements if r.mutation})


def pair_results(
    results: Sequence[Mutated], requirements: Sequence[Requirement], tests: Sequence[frozenset[str]]
) -> dict[int, int]:
    """Map each requirement's position to its result's.

    `tests` are the functions that link each requirement.
    """
    pairs = pair_up([result.identity for result in results], [identity_of(r) for r in requirements])
    # A new ID must not clear a hollow result, so one that is left over is matched by its tests.
    taken = set(pairs.values())
    left_over = {}
    for position, result in enumerate(results):
        if result.mutation.hollow and result.tests and position not in taken:
            left_over[result.tests] = position
    for position, functions in enumerate(tests):
        if position not in pairs and functions in left_over:
            pairs[position] = left_over.pop(functions)
    return pairs


def _linked_functions(run: LinkedRun) -> list[frozenset[str]]:
    """Return the test functions of each requirement, those of its cases included."""
    by_key: dict[str, set[str]] = defaultdict(set)
    for test in run.facts.tests:
        for key in (*test.requirements, *test.cases):
            by_key[key].add(without_parameters(test.nodeid))
    linked = []
    for requirement in run.facts.requirements:
        of_its_cases = [by_key[key] for key in requirement.cases]
        linked.append(frozenset(by_key[requirement.key].union(*of_its_cases)))
    return linked


def _doubtfulness(mutation: Mutation) -> tuple[bool, bool, str]:
    # The text only breaks ties, so that the order of the shards does not matter.
    return mutation.hollow, bool(mutation.outdated), repr(mutation)
