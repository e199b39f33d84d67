"""Look a project over for the documents that define IDs, and the markers that name them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.commands.init.marked_ids import MarkedId, marked_ids, of_requirements
from pytest_codegenie.commands.init.standing import Standing, is_in_usual_folder, standing_of
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs import discovery
from pytest_codegenie.specs.accounting.model import Rule
from pytest_codegenie.specs.feature_files import is_feature_file
from pytest_codegenie.specs.ids import DEFAULT_RULES, family
from pytest_codegenie.specs.loading import DocumentLoader
from pytest_codegenie.specs.lookup import Lookup
from pytest_codegenie.specs.model import Catalog, Document, Requirement, SpecFile
from pytest_codegenie.specs.notes import is_note
from pytest_codegenie.specs.reading import open_spec_cache
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

# A file without any of these is not parsed, unless its path calls it a spec.
_SIGNS = (
    # An archive, UTF-16, and the files of other tools.
    rb'\A(?:PK|\xff\xfe|\xfe\xff)|:id:|item::|[a-z]~[\w.-]++~\d|"needs"|<REQ-IF|\[DOCUMENT\]|^normative:'
    rb"|\b(?:shall|SHALL)\b|Requirement(?::| \d)|Acceptance Criteria"
)
# What may stand before an ID that is defined: the markup of a line, a cell, a tag or a key.
_BEFORE_ID = rb"(?:^|[|>]|\b[Ii][Dd]\W)[^\w\n]{0,12}+(?:[\d.]++ [^\w\n]{0,4}+)?"
_USUAL_ID = rb"[A-Z]\w*+(?:-[A-Z]\w*+)*+[-_]\d|(?:REQ|N?FR|RN?F|AC|U[CS])(?: ?\d|[-_][A-Z])"
# Data and web pages are too large to be parsed on so little.
_LARGE_FILE_BYTES = 2**20


@dataclass(eq=False)
class Candidate:
    """A document that defines or links requirements."""

    name: str
    standing: Standing
    document: Document

    @cached_property
    def definitions(self) -> dict[str, Requirement]:
        """Its requirements and summaries, by ID."""
        return {item.id: item for item in reversed(self.document.definitions)}

    @cached_property
    def names(self) -> set[str]:
        """All that a marker may call them and its cases."""
        items = [*self.document.definitions, *self.document.clauses]
        names = {name for item in items for name in (item.id, *item.aliases)}
        return names | {case.id for case in self.document.cases}

    @cached_property
    def plain_ids(self) -> set[str]:
        """The IDs that the ID itself, or a "shall" in the text, shows to be those of requirements."""
        return {
            name
            for name, item in self.definitions.items()
            if DEFAULT_RULES.is_requirement(name) or OBLIGATION.search(item.text)
        }

    @cached_property
    def has_texts(self) -> bool:
        """Whether most of its IDs have words. A manifest lists them without any."""
        with_text = sum(len(item.text) > len(item.id) for item in self.definitions.values())
        return with_text * 2 > len(self.definitions)


@dataclass
class Survey:
    """What a project has, whatever its settings say."""

    project: Project
    readers: Sequence[SpecReader]
    cache_folder: Path
    #: Every file that a reader would take, by its path from the project.
    files: list[str] = field(default_factory=list)
    #: The files that were not parsed: plans, notes, and those with no sign of a requirement.
    skipped: set[Path] = field(default_factory=set)
    candidates: list[Candidate] = field(default_factory=list)
    #: The files that look like specs and cannot be read, each with the reason.
    unreadable: dict[str, str] = field(default_factory=dict)
    marked: list[MarkedId] = field(default_factory=list)


def survey_project(root: Path, readers: Sequence[SpecReader], cache_folder: Path) -> Survey:
    """Read the documents and markers below `root`. What is read stays in the cache, for the trials."""
    survey = Survey(Project(root), readers, cache_folder)
    cache = open_spec_cache(cache_folder, survey.project)
    loader = DocumentLoader(survey.project, readers, cache)
    found = discovery.find_files(survey.project, ["."], root, (*loader.suffixes, ".py"))
    survey.skipped = {path for path, rule in found.left_out.items() if rule is Rule.WORKING_PAPER}
    names = sorted((relative(path, root) for path in found.files), key=natural_key)
    ignored = git.ignored_among(root, names)
    names = [name for name in names if name not in ignored or is_in_usual_folder(name)]
    marked = marked_ids(root, [name for name in names if name.endswith(".py")])
    signs = _signs_with(marked)
    survey.files = [name for name in names if not name.endswith(".py")]
    for name in survey.files:
        _add_file(survey, loader, loader.spec_file(root / name), signs)
    cache.save()
    everything = Catalog()
    for candidate in survey.candidates:
        everything.requirements += candidate.document.definitions
        everything.cases += candidate.document.cases
    survey.marked = of_requirements(marked, Lookup(everything))
    return survey


def _signs_with(marked: list[MarkedId]) -> re.Pattern[bytes]:
    """Return the pattern of the usual signs, and of the families of IDs that the markers name."""
    families = {family(item.written) for item in marked if DEFAULT_RULES.accepts(item.written)}
    own = [re.escape(name.encode()) + rb"[-_.]?\d" for name in sorted(families) if name]
    return re.compile(b"%b|%b(?:%b)" % (_SIGNS, _BEFORE_ID, b"|".join([_USUAL_ID, *own])), re.MULTILINE)


def _add_file(survey: Survey, loader: DocumentLoader, file: SpecFile, signs: re.Pattern[bytes]) -> None:
    standing = standing_of(file.name, b"")
    try:
        standing = standing_of(file.name, file.data)
        if not _is_worth_parsing(file, standing, signs):
            survey.skipped.add(file.path)
            return
        document = loader.try_reading(file).document
    except UnreadableError as error:
        if standing is Standing.SPEC:
            survey.unreadable[file.name] = error.message
        return
    if document.definitions or document.rows or document.cases:
        survey.candidates.append(Candidate(file.name, standing, document))


def _is_worth_parsing(file: SpecFile, standing: Standing, signs: re.Pattern[bytes]) -> bool:
    # Feature files link their scenarios wherever they lie.
    if is_feature_file(file.name) or is_note(file.path):
        return False
    if standing is Standing.SPEC:
        return True
    if len(file.data) > _LARGE_FILE_BYTES and not file.data.startswith(b"PK"):
        return False
    return signs.search(file.data) is not None
