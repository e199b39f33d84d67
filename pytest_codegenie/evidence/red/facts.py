"""Red-first results as evidence. They change no verdict, and one that does not hold is a finding."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from pytest_codegenie.config import Project
from pytest_codegenie.evidence.interface import EvidenceKind, LinkedRun
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.storage.locations import RED_FILE
from pytest_codegenie.trace.evidence_records import RedResult
from pytest_codegenie.trace.facts import Evidence
from pytest_codegenie.trace.model import Trace, TracedTest


class RedEvidence(Evidence):
    """The result of each test. Of two results for one test, the later one counts."""

    def __init__(self, results: Iterable[RedResult]) -> None:
        self._results = {result.nodeid: result for result in results}

    def merged_with(self, other: Self) -> Self:
        """Return the results of both shards. One that does not hold, or is outdated, wins."""
        results = [*self._results.values(), *other._results.values()]
        return type(self)(
            sorted(results, key=lambda result: (not result.holds, result.outdated, repr(result)))
        )

    def trace_fields(self, tests: Sequence[TracedTest]) -> dict[str, Any]:
        """Fill in `red`."""
        return {"red": [self._results[test.nodeid] for test in tests if test.nodeid in self._results]}

    def findings(self, trace: Trace) -> Iterator[Finding]:
        """Yield `not-red` for each current result that does not hold."""
        for test in trace.tests:
            result = self._results.get(test.nodeid)
            if result and not result.holds and not result.outdated:
                message = f"{test.nodeid} is {result.result} against {result.base[:7]}: {result.reason}"
                yield Code.NOT_RED.finding(f"{message.rstrip('.')}.", test.source)


class RedKind(EvidenceKind):
    """Finds the results that `codegenie red` stored."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._results: list[RedResult] = []
        if os.path.lexists(project.root / RED_FILE):
            from pytest_codegenie.evidence.red.store import read_store

            for check in read_store(project.root).checks:
                self._results += check.current_results(project.root)

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the stored results."""
        return RedEvidence(self._results), []

    @staticmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the results that the trace lists."""
        return RedEvidence(trace.red)
