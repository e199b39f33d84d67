"""The map of code as evidence. It changes no verdict."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from pytest_codegenie.evidence.code.ranking import RankedCode
from pytest_codegenie.trace.code_map import SKIPPED, CodeMap, MappedTest, StoredCodeMap, pack
from pytest_codegenie.trace.facts import Evidence
from pytest_codegenie.trace.model import TracedTest


class CodeEvidence(Evidence):
    """A map."""

    def __init__(self, code_map: CodeMap) -> None:
        self._map = code_map

    @cached_property
    def stored(self) -> StoredCodeMap:
        """The map as it is stored."""
        return pack(self._map)

    @cached_property
    def _ranked(self) -> RankedCode:
        return RankedCode(self._map)

    def merged_with(self, other: Self) -> Self:
        """Return the map of both shards. A test that ran on both has run all that it ran on either."""
        ours, theirs = self._map, other._map
        tests = dict(ours.tests)
        for nodeid, test in theirs.tests.items():
            tests[nodeid] = _join(tests.get(nodeid, test), test)
        files = dict(ours.files)
        for path, state in theirs.files.items():
            if files.setdefault(path, state).fingerprint != state.fingerprint:
                # No checkout has this state, so all that rests on the file is outdated wherever it is asked.
                files[path] = type(state)("", is_production=state.is_production)
        on_import = dict(ours.on_import)
        for path, places in theirs.on_import.items():
            on_import[path] = on_import.get(path, places) | places
        merged = CodeMap(files, tests, on_import, ours.unwatched | theirs.unwatched)
        if ours.environment == theirs.environment:
            merged.environment = ours.environment
        return type(self)(merged)

    def requirement_fields(self, key: str) -> dict[str, Any]:
        """Fill in `code`."""
        return {"code": self._ranked.code_of(key)}

    def trace_fields(self, tests: Sequence[TracedTest]) -> dict[str, Any]:
        """Fill in `untraced` and `code_map`."""
        return {"untraced": self._ranked.untraced(), "code_map": self.stored}


def _join(first: MappedTest, second: MappedTest) -> MappedTest:
    if first == second:
        return first
    keys = sorted({*first.requirements, *second.requirements})
    recorded = [test for test in (first, second) if test.places is not None]
    current = [test for test in recorded if not test.outdated] or recorded
    if not current:
        return MappedTest(keys, None)
    places = frozenset().union(*(test.places or () for test in current))
    # One shard's skip does not hide what the other saw.
    if not all(SKIPPED in (test.places or ()) for test in current):
        places -= {SKIPPED}
    return MappedTest(keys, places, min(test.outdated for test in current))
