"""What readers find in one document, and the catalog that all documents add up to."""

from __future__ import annotations

from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.files import decode, read_bytes
from pytest_codegenie.config import Config
from pytest_codegenie.config.value_types import Method
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.titles import title_of, whole_title_of

__all__ = ["Case", "Document", "Requirement", "Row", "SpecFile", "SpecInfo"]

#: Our own Markdown reports start with this, so that a committed matrix is never read as a spec.
GENERATED_MARK = "<!-- Written by pytest-codegenie"
#: The same for a baseline, which may have any name.
BASELINE_MARK = "# Written by pytest-codegenie."
#: And for a workbook, among its properties.
WORKBOOK_CREATOR = "pytest-codegenie"

Status = Literal["active", "deferred", "withdrawn"]
#: A case is planned by a spec, or is a Gherkin scenario. One that `docs/` merely holds is a sample.
CaseKind = Literal["planned", "scenario", "sample"]
#: How firmly a spec asks for something, the firmest first.
Firmness = Literal["must", "should", "may"]


class _LazyText:
    """The `text` field of a `SpecFile`: the text that it was given, else its bytes decoded on first use."""

    def __get__(self, file: SpecFile | None, owner: type | None = None) -> str:
        if file is None:
            # This tells `dataclass` that the field has no default.
            raise AttributeError("text")
        text: str | None = vars(file)["text"]
        if text is None:
            text = decode(file.data)
            vars(file)["text"] = text
        return text

    def __set__(self, file: SpecFile, text: str | None) -> None:
        vars(file)["text"] = text


@dataclass(frozen=True)
class SpecFile:
    """A file, as a reader is given it. A reader takes its `text`, or for a binary format its `data`."""

    path: Path
    #: The path from the project, for `Source`.
    name: str
    #: Give None to have it decoded on first use, which raises `UnreadableError` for a binary file.
    text: _LazyText = _LazyText()
    ids: IdRules  # type: ignore[misc]  # mypy takes the descriptor above for a default.
    #: The user named this very file, so it is meant to be a spec.
    named: bool = False
    config: Config = field(default_factory=Config)

    @cached_property
    def data(self) -> bytes:
        """The bytes at `path`, read on first use. Raises `UnreadableError` if they cannot be read."""
        return read_bytes(self.path)

    def __repr__(self) -> str:
        # Without the text, which a binary file does not have.
        return f"<SpecFile {self.name}>"


def is_decoded(file: SpecFile) -> bool:
    """Return whether the file was given its text, or a reader has asked for it."""
    return vars(file)["text"] is not None


@dataclass(frozen=True)
class Passage:
    """Some lines of a requirement's text that are code, or the rows of a table with ` | ` between cells."""

    kind: Literal["code", "table"]
    #: The position of its first line, from 0, and of the first after it.
    start: int
    end: int


@dataclass
class Requirement:
    """Something that a spec asks for.

    A reader gives `parents` and `cases` as the IDs that the spec writes. The catalog holds the same links,
    with each ID resolved to its key.
    """

    id: str
    title: str
    text: str
    source: Source
    #: The ID, with a qualifier if several specs define it. The catalog sets it.
    key: str = ""
    status: Status = "active"
    status_reason: str = ""
    parents: list[str] = field(default_factory=list)
    #: The planned cases that cover it.
    cases: list[str] = field(default_factory=list)
    #: Test functions or node IDs that the spec itself names.
    named_tests: list[str] = field(default_factory=list)
    #: Other names that a marker may use.
    aliases: list[str] = field(default_factory=list)
    #: The spec gives the ID for a title, so `title` comes from the text.
    titled_by_id: bool = False
    #: Its other columns and fields as written, under lower-case keys with `_` for spaces.
    attributes: dict[str, str] = field(default_factory=dict)
    #: The catalog sets these two, from the attributes, the text and the settings.
    level: Firmness = "must"
    methods: list[Method] = field(default_factory=lambda: ["test"])
    passages: list[Passage] = field(default_factory=list)
    #: Why its children cannot verify it, such as a control of a hazard that no spec defines.
    lacking: list[str] = field(default_factory=list)

    @property
    def written_title(self) -> str:
        """The title as the spec gives it. Hashes take this one, as the stored ones of every release do."""
        if self.titled_by_id:
            return self.id
        if self.title.endswith("`…") and self.title == whole_title_of(self.text):
            return title_of(self.text)
        return self.title

    @property
    def name_in_file(self) -> str:
        """Its ID, or a name such as `Pump:1` where several parts of its file use that ID."""
        if self.aliases and self.aliases[0].endswith(f":{self.id}"):
            return self.aliases[0]
        return self.id

    def matches(self, glob: str) -> bool:
        """Return whether a user's ID, key or glob of them names this requirement."""
        return _matches(self, glob)


@dataclass
class Case:
    """A test that a spec plans."""

    id: str
    title: str
    source: Source
    key: str = ""
    steps: list[str] = field(default_factory=list)
    fixture: str = ""
    named_tests: list[str] = field(default_factory=list)
    #: False where a table lists the case but nothing describes it.
    defined: bool = True
    kind: CaseKind = "planned"
    #: A person carries it out.
    manual: bool = False

    def matches(self, glob: str) -> bool:
        """Return whether a user's ID, key or glob of them names this case."""
        return _matches(self, glob)


def _matches(item: Requirement | Case, glob: str) -> bool:
    return glob in (item.key, item.id) or fnmatchcase(item.key, glob) or fnmatchcase(item.id, glob)


@dataclass(frozen=True)
class Tag:
    """A Gherkin tag, with the words of the Feature, Rule, scenario or Examples that it stands on."""

    #: Without its `@`.
    name: str
    source: Source
    title: str
    text: str


@dataclass
class Scenario:
    """A Gherkin scenario, or the part of an outline that one table of Examples gives."""

    name: str
    source: Source
    steps: list[str]
    #: Its own, and those that it inherits.
    tags: list[Tag]
    #: The name or number of the Examples, if it is such a part.
    examples: str = ""
    #: It stands for a Feature or Rule that has no scenario yet.
    is_placeholder: bool = False


@dataclass
class Row:
    """A link from a requirement to its cases and tests: a traceability row, or a case's "Covers:" line."""

    requirement: str
    source: Source
    cases: list[str] = field(default_factory=list)
    named_tests: list[str] = field(default_factory=list)
    status: Status = "active"
    status_reason: str = ""
    #: The definition to fall back on where the row has text and no other document defines the ID.
    summary: Requirement | None = None


@dataclass
class AttributeRow:
    """What a row or a restatement adds to a requirement that may be defined elsewhere."""

    requirement: str
    source: Source
    attributes: dict[str, str]
    #: It has the requirement's text too, as the row of a register has.
    has_text: bool


@dataclass
class SpecInfo:
    """What a spec says about itself."""

    path: str
    title: str = ""
    #: The "Document Control" table.
    control: dict[str, str] = field(default_factory=dict)
    #: The items under "Explicit Non-Coverage".
    non_coverage: list[str] = field(default_factory=list)


@dataclass
class Document:
    """Everything that a reader found in one file."""

    info: SpecInfo
    requirements: list[Requirement] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: Paths of design documents as Document Control writes them, with their lines.
    design_paths: dict[str, int] = field(default_factory=dict)
    #: The tagged scenarios of a feature file. Only the built-in reader gives any.
    scenarios: list[Scenario] = field(default_factory=list)
    #: The files that it includes, by their paths from its own folder, with their lines.
    includes: dict[str, int] = field(default_factory=dict)
    #: For a file that has no lines: what each number stands for, and the text that the file shows.
    places: dict[int, str] = field(default_factory=dict)
    shown_text: str = ""
    #: The numbered clauses and scenarios of its requirements. See `Catalog.clauses`.
    clauses: list[Requirement] = field(default_factory=list)
    attribute_rows: list[AttributeRow] = field(default_factory=list)

    @property
    def definitions(self) -> list[Requirement]:
        """Its requirements, and the summaries in its rows, which can stand in for one."""
        return [*self.requirements, *(row.summary for row in self.rows if row.summary)]

    @property
    def defines_requirements(self) -> bool:
        """Whether it has any definition."""
        return bool(self.definitions)

    @property
    def is_empty(self) -> bool:
        """Whether it holds no requirement, case, row, finding or scenario."""
        return not (self.requirements or self.cases or self.rows or self.findings or self.scenarios)


@dataclass
class Catalog:
    """The requirements and cases of all specs, with their keys and links resolved."""

    specs: list[SpecInfo] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: Files that were read and hold no requirement, case or link.
    passed_over: list[str] = field(default_factory=list)
    #: For each feature file that is reached through a link, the path of the file itself.
    real_paths: dict[str, str] = field(default_factory=dict)
    #: The numbered clauses and scenarios that a marker may name. They count only once one does.
    clauses: list[Requirement] = field(default_factory=list)

    @property
    def items(self) -> list[Requirement | Case]:
        """Everything that a marker can name: the requirements, then the cases."""
        return [*self.requirements, *self.cases]
