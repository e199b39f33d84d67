"""The hashes of a run's files as evidence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self

from pytest_codegenie.trace.evidence_records import FileHash
from pytest_codegenie.trace.facts import Evidence
from pytest_codegenie.trace.model import TracedTest


class CheckoutEvidence(Evidence):
    """Each version of each file that some run began with."""

    def __init__(self, files: Iterable[FileHash]) -> None:
        self._files = frozenset(files)

    def merged_with(self, other: Self) -> Self:
        """Return the files of both shards. One that differs between them is there twice."""
        return type(self)(self._files | other._files)

    def trace_fields(self, tests: Sequence[TracedTest]) -> dict[str, Any]:
        """Fill in `files`."""
        return {"files": sorted(self._files)}
