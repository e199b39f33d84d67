"""Find a project's specs, read them, and follow them to their design documents."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie._util.cache import Cache
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError, UsageError
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs import discovery
from pytest_codegenie.specs.assembly import assemble
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.model import Catalog, Document, SpecFile, SpecInfo
from pytest_codegenie.specs.reading import open_spec_cache, read_document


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
    cache = None
    if cache_folder:
        cache = open_spec_cache(cache_folder, project)
    loader = DocumentLoader(project, readers, cache)
    if paths:
        base = cwd or project.root
        _check_each_matches(paths, base, project, setting=None)
        loader.read_all(paths, base)
    elif project.config.specs:
        _check_each_matches(project.config.specs, project.root, project, setting="specs")
        loader.read_all(project.config.specs, project.root)
    else:
        loader.read_all(discovery.USUAL_FOLDERS, project.root)
        if not any(document.defines_requirements for document in loader.documents.values()):
            loader.read_all(discovery.LAST_RESORT, project.root)
    catalog = loader.build_catalog()
    if cache:
        cache.save()
    return catalog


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
        self._project = project
        self._readers = readers
        self._cache = cache
        self._rules = IdRules(project.config.prefixes, project.config.id_pattern)
        self._suffixes = known_suffixes(readers)
        self._by_real_path: dict[str, Document] = {}

    def read_all(self, patterns: Sequence[str], base: Path) -> None:
        """Read the specs that these paths, folders or globs name. They start at `base`."""
        found = discovery.find_files(self._project, patterns, base, self._suffixes)
        for error in found.unreadable_folders:
            name = relative(Path(error.filename), self._project.root)
            problem = UnreadableError(f"{error.strerror}. Check that the folder may be read.")
            self.documents[name] = _unreadable(name, problem)
        for path, named in found.files.items():
            document = self._read_once(path, named)
            if named and document.is_empty:
                message = "No requirement is recognised here. Open each with its ID, or set id_pattern."
                document.findings.append(Code.EMPTY_SPEC.finding(message, Source(document.info.path, 1)))

    def build_catalog(self) -> Catalog:
        """Return the catalog of the documents read so far, and of their design documents. Call it once."""
        designs = self._read_design_documents()
        return assemble(list(self.documents.values()), designs, self._project)

    def _read_design_documents(self) -> dict[str, list[str]]:
        """Read the design documents that Document Control tables name, and return their paths by spec."""
        designs: dict[str, list[str]] = {}
        for document in list(self.documents.values()):
            name = document.info.path
            for written, line in document.design_paths.items():
                path = self._find_design_document(written, absolute(self._project.root / name))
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
        root = self._project.root
        folders = [folder for folder in spec.parents if folder.is_relative_to(root)]
        for base in [*folders, root]:
            path = absolute(base / written.lstrip("/"))
            is_inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
            if is_inside and path != spec and os.path.lexists(path):
                return path
        return None

    def _read_once(self, path: Path, named: bool) -> Document:
        real_path = os.path.realpath(path)
        if real_path not in self._by_real_path:
            name = relative(path, self._project.root)
            try:
                document = self._read(path, name, named)
            except UnreadableError as error:
                document = _unreadable(name, error)
            self._by_real_path[real_path] = document
            self.documents[name] = document
        return self._by_real_path[real_path]

    def _read(self, path: Path, name: str, named: bool) -> Document:
        file_name = path.name.lower()
        readers = [reader for reader in self._readers if file_name.endswith(reader.suffixes)]
        if not readers and os.path.exists(path):
            known = " ".join(self._suffixes)
            raise UnreadableError(f"No reader knows this kind of file. Use one of {known}.")
        file = SpecFile(path, name, None, self._rules, named, self._project.config)
        return read_document(file, readers, self._cache)


def known_suffixes(readers: Sequence[SpecReader]) -> tuple[str, ...]:
    """Return the endings of the file names that some reader takes, without repeats."""
    suffixes: list[str] = []
    for reader in readers:
        suffixes += reader.suffixes
    return tuple(dict.fromkeys(suffixes))


def _unreadable(name: str, error: UnreadableError) -> Document:
    """Return the document that stands for a file or folder which cannot be read."""
    finding = Code.UNREADABLE_SPEC.finding(f"Cannot read this spec. {error}", Source(name, error.line))
    return Document(SpecInfo(name), findings=[finding])
