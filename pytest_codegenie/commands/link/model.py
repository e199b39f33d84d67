"""What `codegenie link` finds and does."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Source

#: Where a test cites an ID.
Place = Literal["name", "docstring", "parameter", "comment", "class", "module"]


@dataclass(slots=True)
class Citation:
    """A defined ID that a test's source names."""

    id: str
    place: Place
    #: The key that it stands for, or all that it could.
    keys: list[str]
    #: Why `--write` leaves it alone. Empty if it does not.
    doubt: str = ""


@dataclass(slots=True)
class Suggestion:
    """A requirement that a test may verify."""

    key: str
    #: From 0 to 1. It orders the suggestions, and is no probability.
    score: float
    #: The words and other reasons behind it, the weightiest first.
    because: list[str]


@dataclass(slots=True)
class UnlinkedTest:
    """A test that links nothing, with what it might link."""

    nodeid: str
    source: Source
    #: The keys of its citations that mean one thing.
    cited: list[str]
    citations: list[Citation]
    suggested: list[Suggestion]


@dataclass
class Marker:
    """A link from a test to the requirement or case of a key."""

    nodeid: str
    key: str


@dataclass
class LinkResult:
    """The unlinked tests as they were found, and the edits that were asked for."""

    tests: list[UnlinkedTest] = field(default_factory=list)
    #: How many tests were looked at, linked or not.
    total: int = 0
    #: The title of each key in `tests`.
    titles: dict[str, str] = field(default_factory=dict)
    markers: list[Marker] = field(default_factory=list)
    #: The files that gain those markers.
    files: list[str] = field(default_factory=list)
    #: The edits, as a unified diff.
    diff: bytes = b""
    #: False where the edits were only shown.
    written: bool = False
    rejected: list[Marker] = field(default_factory=list)
    #: The markers that were asked for and could not be added.
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add_failures(self, problems: list[str]) -> None:
        """Record why markers could not be added."""
        self.errors += [CodegenieError("LINK_FAILED", problem) for problem in problems]
