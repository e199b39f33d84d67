"""Find a project's specs, read them, and follow them to their design documents."""

from __future__ import annotations

import os
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_codegenie._util.cache import Cache
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError, UsageError
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs import discovery, incidental
from pytest_codegenie.specs.accounting.account import account_for
from pytest_codegenie.specs.accounting.model import Decision, Rule
from pytest_codegenie.specs.assembly import assemble
from pytest_codegenie.specs.feature_files import is_feature_file
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.model import Catalog, Document, SpecFile, SpecInfo
from pytest_codegenie.specs.notes import is_note, reduce_to_links
from pytest_codegenie.specs.other_features import read_other_features
from pytest_codegenie.specs.ranges import RangeBudget
from pytest_codegenie.specs.reading import (
    BuiltinReader,
    Reading,
    open_spec_cache,
    read_document,
    unreadable_finding,
)


def load_catalog(
    project: Project,
    readers: Sequence[SpecReader],
    paths: Sequence[str] = (),
    cwd: Path | None = None,
    cache_folder: Path | None = None,
) -> Catalog:
    """Return the catalog of `paths`; else of the configured specs; else of the usual places.

    Relative `paths` start at `cwd`, which is the project's root unless it is given.
    """
    catalog, _ = load_and_account(project, readers, paths, cwd, cache_folder)
    return catalog


def load_and_account(
    project: Project,
    readers: Sequence[SpecReader],
    paths: Sequence[str] = (),
    cwd: Path | None = None,
    cache_folder: Path | None = None,
    *,
    with_other_features: bool = True,
    skipped: Container[Path] = (),
) -> tuple[Catalog, list[Decision]]:
    """Like `load_catalog`, but also return what was decided about all that did not become an item of it.

    `skipped` are files that the caller knows to hold nothing.
    """
    cache = None
    if cache_folder:
        cache = open_spec_cache(cache_folder, project)
    loader = DocumentLoader(project, readers, cache)
    loader.skipped = skipped
    not_searched: Sequence[str] = ()
    if paths:
        base = cwd or project.root
        _check_each_matches(paths, base, project, setting=None)
        loader.read_all(paths, base)
    elif project.config.specs:
        _check_each_matches(project.config.specs, project.root, project, setting="specs")
        loader.read_all(project.config.specs, project.root)
    else:
        loader.read_all(discovery.USUAL_FOLDERS, project.root)
        if any(document.defines_requirements for document in loader.documents.values()):
            not_searched = discovery.LAST_RESORT
        else:
            loader.read_all(discovery.LAST_RESORT, project.root, are_specs=False)
            loader.read_incidental()
    if loader.reads_gherkin and with_other_features:
        loader.other_features = read_other_features(loader)
    catalog = loader.build_catalog(are_specs_named=bool(paths or project.config.specs))
    decisions = account_for(catalog, loader, not_searched)
    if cache:
        cache.save()
    return catalog, decisions


def _check_each_matches(patterns: Sequence[str], base: Path, project: Project, setting: str | None) -> None:
    """Raise `UsageError` for a pattern that matches nothing. `setting` is the one that holds them, if any."""
    for pattern in patterns:
        if not discovery.expand(pattern, base):
            message = f"The spec path {pattern} matches nothing in {base}."
            if setting:
                message = f"{project.where(setting)}: {message}"
            raise UsageError(message, "Correct it.")


class DocumentLoader:
    """Reads files into documents, each once. A file that cannot be read gives a document with a finding."""

    def __init__(self, project: Project, readers: Sequence[SpecReader], cache: Cache | None = None) -> None:
        #: The documents read so far, by their path from the project.
        self.documents: dict[str, Document] = {}
        #: The files whose text is to be searched for IDs that their readers missed.
        self.to_search: list[SpecFile] = []
        #: What the searches came upon and did not read, each with why and whether it is among specs only.
        self.left_out: dict[Path, tuple[Rule, bool]] = {}
        #: Those of them that are notes beside a spec.
        self.notes: set[str] = set()
        #: The files that `docs/` holds, and that are not read unless they prove to be specs.
        self.incidental: list[SpecFile] = []
        #: The feature files that are not among the specs.
        self.other_features: list[Document] = []
        #: False if another package's reader takes feature files, which are then specs like any other.
        self.reads_gherkin = all(isinstance(r, BuiltinReader) for r in readers if ".feature" in r.suffixes)
        self.skipped: Container[Path] = ()
        self.project = project
        self.cache = cache
        self.suffixes = known_suffixes(readers)
        self._readers = readers
        self._ranges = RangeBudget()
        self._rules = IdRules(project.config.prefixes, project.config.id_pattern, self._ranges)
        self._by_real_path: dict[str, Document] = {}

    def read_all(self, patterns: Sequence[str], base: Path, *, are_specs: bool = True) -> None:
        """Read the specs that these paths, folders or globs name. They start at `base`.

        Without `are_specs`, the folders also hold documents of other kinds.
        """
        found = discovery.find_files(self.project, patterns, base, self.suffixes)
        for error in found.unreadable_folders:
            self._add_unreadable_folder(
                Path(error.filename), f"{error.strerror}. Check that the folder may be read."
            )
        for folder in filter(discovery.is_submodule, found.empty_folders):
            self._add_unreadable_folder(
                folder, "It is a submodule with no files. Run `git submodule update --init`."
            )
        for path, rule in found.left_out.items():
            self.left_out.setdefault(path, (rule, are_specs))
        for path, named in found.files.items():
            if path in self.skipped and not is_feature_file(path.name):
                continue
            if not are_specs and self.reads_gherkin and is_feature_file(path.name):
                continue  # It is read as one of `other_features`.
            if not are_specs and incidental.is_incidental(path.name) and self._only_we_read(path):
                self.incidental.append(self.spec_file(path))
                continue
            document = self._read_once(path, named)
            if named and document.is_empty and not document.includes:
                message = "No requirement is recognised here. Open each with its ID, or set id_pattern."
                document.findings.append(Code.EMPTY_SPEC.finding(message, Source(document.info.path, 1)))

    def read_incidental(self) -> None:
        """Read each incidental file that plainly defines requirements, unless it mostly repeats others."""
        known = {item.id for document in self.documents.values() for item in document.definitions}
        for file in sorted(self.incidental, key=lambda file: incidental.preference(file.name)):
            if not incidental.may_hold_requirements(file):
                continue
            try:
                names = incidental.plain_ids(self.try_reading(file).document, file)
            except UnreadableError:
                continue
            if len(names - known) * 2 > len(names):
                self._read_once(file.path, named=False)
                known |= names

    def _only_we_read(self, path: Path) -> bool:
        readers = [reader for reader in self._readers if path.name.lower().endswith(reader.suffixes)]
        return all(isinstance(reader, BuiltinReader) for reader in readers)

    def build_catalog(self, are_specs_named: bool = False) -> Catalog:
        """Return the catalog of the documents read so far, and of their design documents. Call it once."""
        self._read_includes()
        designs = self._read_design_documents()
        return assemble(
            list(self.documents.values()),
            designs,
            self.project,
            self._ranges,
            self.other_features,
            are_specs_named,
        )

    def _read_includes(self) -> None:
        """Read the files that the documents include, at any depth, as far as they are in the project."""
        waiting = [document for document in self.documents.values() if document.includes]
        while waiting:
            document = waiting.pop()
            spec = absolute(self.project.root / document.info.path)
            for written, line in document.includes.items():
                path = self._find_design_document(written, spec)
                if path is None:
                    message = f"The included file {written} is not in the project. Correct the path."
                    finding = Code.UNREAD_FILE.finding(message, Source(document.info.path, line))
                    # It may hold requirements. But a file that `docs/` merely holds fails no gate.
                    if not any(file.name == document.info.path for file in self.incidental):
                        finding = replace(finding, severity="error")
                    document.findings.append(finding)
                elif not (self.has_read(path) or discovery.is_excluded(path, self.project)):
                    # A fragment such as `part.inc` is in the markup of the file that includes it.
                    is_fragment = not path.name.lower().endswith(self.suffixes) or path.suffix == ".txt"
                    waiting.append(self._read_once(path, named=False, like=spec if is_fragment else None))

    def _read_design_documents(self) -> dict[str, list[str]]:
        """Read the design documents that Document Control tables name, and return their paths by spec."""
        designs: dict[str, list[str]] = {}
        for document in list(self.documents.values()):
            name = document.info.path
            for written, line in document.design_paths.items():
                path = self._find_design_document(written, absolute(self.project.root / name))
                if path:
                    design = self._read_once(path, named=False)
                    designs.setdefault(name, []).append(design.info.path)
                else:
                    message = f"The design document {written} is not in the project. Correct the path."
                    document.findings.append(Code.MISSING_DESIGN_DOC.finding(message, Source(name, line)))
        return designs

    def _find_design_document(self, written: str, spec: Path) -> Path | None:
        """Return the file in the project that a spec means by this path.

        People write the path from the spec's folder, from the project, or from a folder between.
        """
        root = self.project.root
        folders = [folder for folder in spec.parents if folder.is_relative_to(root)]
        for base in [*folders, root]:
            path = absolute(base / written.lstrip("/"))
            is_inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
            if is_inside and path != spec and os.path.lexists(path):
                return path
        return None

    def has_read(self, path: Path) -> bool:
        """Return whether the file was read, under this path or another."""
        return os.path.realpath(path) in self._by_real_path

    def spec_file(self, path: Path, named: bool = False) -> SpecFile:
        """Return the file as a reader is given it."""
        return SpecFile(
            path, relative(path, self.project.root), None, self._rules, named, self.project.config
        )

    def try_reading(self, file: SpecFile, like: Path | None = None) -> Reading:
        """Offer a file to its readers, or those of `like`, and keep nothing. Raises `UnreadableError`."""
        file_name = (like or file.path).name.lower()
        readers = [reader for reader in self._readers if file_name.endswith(reader.suffixes)]
        if not readers and os.path.exists(file.path):
            raise UnreadableError(f"No reader knows this kind of file. Use one of {' '.join(self.suffixes)}.")
        return read_document(file, readers, self.cache, self._ranges)

    def _read_once(self, path: Path, named: bool, like: Path | None = None) -> Document:
        real_path = os.path.realpath(path)
        if real_path not in self._by_real_path:
            file = self.spec_file(path, named)
            try:
                reading = self.try_reading(file, like)
            except UnreadableError as error:
                reading = Reading(_unreadable(file.name, error), needs_search=False)
            if not named and reading.needs_search and is_note(path):
                reduce_to_links(reading.document)
                self.notes.add(file.name)
            if reading.document.shown_text:
                self.to_search.append(replace(file, text=reading.document.shown_text))
            elif reading.needs_search:
                self.to_search.append(file)
            self._by_real_path[real_path] = reading.document
            self.documents[file.name] = reading.document
        return self._by_real_path[real_path]

    def _add_unreadable_folder(self, folder: Path, problem: str) -> None:
        name = relative(folder, self.project.root)
        self.documents[name] = _unreadable(name, UnreadableError(problem))


def known_suffixes(readers: Sequence[SpecReader]) -> tuple[str, ...]:
    """Return the endings of the file names that some reader takes, without repeats."""
    suffixes: list[str] = []
    for reader in readers:
        suffixes += reader.suffixes
    return tuple(dict.fromkeys(suffixes))


def _unreadable(name: str, error: UnreadableError) -> Document:
    """Return the document that stands for a file or folder which cannot be read."""
    return Document(SpecInfo(name), findings=[unreadable_finding(name, error)])
