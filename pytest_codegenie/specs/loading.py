"""Find a project's specs, read them, and follow them to their design documents."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.cache import Cache
from pytest_codegenie._util.files import absolute, read_text, relative
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie._util.located_text import Text
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError, UsageError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs import discovery
from pytest_codegenie.specs.assembly import assemble
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.model import Case, Catalog, Document, Requirement, Row, SpecFile, SpecInfo

_CACHED_RECORDS = (Case, Document, Finding, Requirement, Row, Source, SpecInfo, Text)


@garbage_collection_paused()
def load_catalog(
    project: Project,
    readers: Sequence[SpecReader],
    paths: Sequence[str] = (),
    cwd: Path | None = None,
    cache_folder: Path | None = None,
) -> Catalog:
    """Read `paths`, which start at `cwd`; else the configured specs; else the usual places."""
    cache = (
        Cache(cache_folder, "specs", (project.root, project.config), _CACHED_RECORDS)
        if cache_folder
        else None
    )
    shelf = DocumentLoader(project, readers, cache)
    if paths or project.config.specs:
        base = (cwd or Path.cwd()) if paths else project.root
        for pattern in paths or project.config.specs:
            if not discovery.expand(pattern, base):
                where = "" if paths else f"{project.where('specs')}: "
                raise UsageError(f"{where}The spec path {pattern} matches nothing in {base}.", "Correct it.")
        shelf.read_all(paths or project.config.specs, base)
    else:
        shelf.read_all(discovery.USUAL_FOLDERS, project.root)
        if not any(document.defines_requirements for document in shelf.documents.values()):
            shelf.read_all(discovery.LAST_RESORT, project.root)
    designs = shelf.follow_design_paths()
    if cache:
        cache.save()
    return assemble(list(shelf.documents.values()), designs, project)


@dataclass
class DocumentLoader:
    """The documents read so far. A file that cannot be read is a document with a finding."""

    project: Project
    readers: Sequence[SpecReader]
    cache: Cache | None = None
    documents: dict[str, Document] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._rules = IdRules(self.project.config.prefixes, self.project.config.id_pattern)
        self._suffixes = tuple(suffix for reader in self.readers for suffix in reader.suffixes)
        self._by_real_path: dict[str, Document] = {}

    def read_all(self, patterns: Sequence[str], base: Path) -> None:
        found = discovery.find_files(self.project, [(pattern, base) for pattern in patterns], self._suffixes)
        for error in found.unreadable_folders:
            name = relative(Path(error.filename), self.project.root)
            problem = UnreadableError(f"{error.strerror}. Check that the folder may be read.")
            self.documents[name] = _unreadable(name, problem)
        for path, named in found.files.items():
            document = self._read(path, named)
            if named and document.is_empty:
                message = "No requirement is recognised here. Open each with its ID, or set id_pattern."
                document.findings.append(Code.EMPTY_SPEC.finding(message, Source(document.info.path, 1)))

    def follow_design_paths(self) -> dict[str, list[str]]:
        """Read the design documents that Document Control tables name. Returns them by spec."""
        designs: dict[str, list[str]] = {}
        for document in list(self.documents.values()):
            name = document.info.path
            for written, line in document.design_paths.items():
                if path := self._locate(written, absolute(self.project.root / name)):
                    designs.setdefault(name, []).append(self._read(path, named=False).info.path)
                else:
                    message = f"The design document {written} is not in the project. Correct the path."
                    document.findings.append(Code.MISSING_DESIGN_DOC.finding(message, Source(name, line)))
        return designs

    def _locate(self, written: str, spec: Path) -> Path | None:
        """People write the path from the spec's folder, from the project, or from a folder between."""
        root = self.project.root
        for base in [*(folder for folder in spec.parents if folder.is_relative_to(root)), root]:
            path = absolute(base / written.lstrip("/"))
            inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root))
            if inside and path != spec and os.path.lexists(path):
                return path
        return None

    def _read(self, path: Path, named: bool) -> Document:
        real_path, name = os.path.realpath(path), relative(path, self.project.root)
        if real_path not in self._by_real_path:
            try:
                document = self._offer(path, name, named)
            except UnreadableError as error:
                document = _unreadable(name, error)
            self._by_real_path[real_path] = self.documents[name] = document
        return self._by_real_path[real_path]

    def _offer(self, path: Path, name: str, named: bool) -> Document:
        readers = [reader for reader in self.readers if path.name.lower().endswith(reader.suffixes)]
        if not readers and os.path.exists(path):
            raise UnreadableError(
                f"No reader knows this kind of file. Use one of {' '.join(self._suffixes)}."
            )
        file = SpecFile(path, name, read_text(path), self._rules, named, self.project.config, self.cache)
        for reader in readers:
            try:
                document = reader.read(file)
            except UnreadableError:
                raise
            except Exception as error:
                raise UnreadableError(f"Its reader failed with {error!r}. Please report this.") from error
            if document is not None:
                return document
        return Document(SpecInfo(name))


def _unreadable(name: str, error: UnreadableError) -> Document:
    finding = Code.UNREADABLE_SPEC.finding(f"Cannot read this spec. {error}", Source(name, error.line))
    return Document(SpecInfo(name), findings=[finding])
