"""What a kind of evidence provides, and what it is told about a run."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

from pytest_codegenie.config import Project
from pytest_codegenie.findings import Finding
from pytest_codegenie.trace.facts import Evidence, Facts
from pytest_codegenie.trace.linking import Linking
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.results import Results
from pytest_codegenie.trace.selection import Selection


class LinkedRun(NamedTuple):
    """A finished pytest run. `facts` are those of the whole catalog, even where there is a selection."""

    facts: Facts
    results: Results
    linking: Linking
    selection: Selection | None
    #: The specs that were read, where the command line named them in place of the project's.
    files_read: frozenset[str] | None = None


class EvidenceSource(Protocol):
    """Gives some evidence about a run."""

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the evidence, and what was found wrong in gathering it."""


class EvidenceKind(ABC):
    """Finds one kind of evidence, in a project or in a stored trace.

    It is made before the tests run. A kind that keeps a file reads it then, so that a damaged one is
    refused at once.
    """

    def __init__(self, project: Project) -> None:
        self.project = project

    @abstractmethod
    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the evidence about this run's requirements, and what was found wrong in gathering it."""

    @staticmethod
    @abstractmethod
    def in_trace(trace: Trace) -> Evidence:
        """Return the evidence that a trace was judged with."""
