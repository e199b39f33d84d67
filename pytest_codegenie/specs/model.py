"""What readers find in one document, and the catalog that all documents add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.cache import Cache
from pytest_codegenie.config import Config
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.ids import IdRules

__all__ = ["Case", "Document", "Requirement", "Row", "SpecFile", "SpecInfo"]

#: Our own Markdown reports start with this, so that a committed matrix is never read as a spec.
GENERATED_MARK = "<!-- Written by pytest-codegenie"

Status = Literal["active", "deferred", "withdrawn"]


@dataclass(frozen=True)
class SpecFile:
    """A file, as a reader is given it."""

    path: Path
    #: The path from the project, for `Source`.
    name: str
    text: str
    ids: IdRules
    #: The user named this very file, so it is meant to be a spec.
    named: bool = False
    config: Config = field(default_factory=Config)
    #: For the built-in readers.
    _cache: Cache | None = field(default=None, repr=False, compare=False)


@dataclass
class Requirement:
    """In a `Document`, `parents` and `cases` are IDs as written. In a `Catalog` they are keys."""

    id: str
    title: str
    text: str
    source: Source
    key: str = ""
    status: Status = "active"
    status_reason: str = ""
    parents: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    #: Test functions or node IDs that the spec itself names.
    named_tests: list[str] = field(default_factory=list)
    #: Other names that a marker may use.
    aliases: list[str] = field(default_factory=list)

    def matches(self, glob: str) -> bool:
        """Whether a user's ID, key or glob of them names this requirement."""
        return glob in (self.key, self.id) or fnmatchcase(self.key, glob) or fnmatchcase(self.id, glob)


@dataclass
class Case:
    """A planned test."""

    id: str
    title: str
    source: Source
    key: str = ""
    steps: list[str] = field(default_factory=list)
    fixture: str = ""
    named_tests: list[str] = field(default_factory=list)
    #: False where a table lists the case but nothing describes it.
    defined: bool = True


@dataclass
class Row:
    """A row of a traceability table, or a case's own "Covers:" line."""

    requirement: str
    source: Source
    cases: list[str] = field(default_factory=list)
    named_tests: list[str] = field(default_factory=list)
    status: Status = "active"
    status_reason: str = ""
    #: The definition to fall back on where the row has text and no other document defines the ID.
    summary: Requirement | None = None


@dataclass
class SpecInfo:
    path: str
    title: str = ""
    #: The "Document Control" table.
    control: dict[str, str] = field(default_factory=dict)
    non_coverage: list[str] = field(default_factory=list)


@dataclass
class Document:
    info: SpecInfo
    requirements: list[Requirement] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: Paths of design documents as Document Control writes them, with their lines.
    design_paths: dict[str, int] = field(default_factory=dict)

    @property
    def defines_requirements(self) -> bool:
        return bool(self.requirements) or any(row.summary for row in self.rows)

    @property
    def is_empty(self) -> bool:
        return not (self.requirements or self.cases or self.rows or self.findings)


@dataclass
class Catalog:
    specs: list[SpecInfo] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: Files that were read and hold no requirement, case or link.
    passed_over: list[str] = field(default_factory=list)

    @property
    def items(self) -> list[Requirement | Case]:
        return [*self.requirements, *self.cases]
