"""Look a project over for the markers that its tests use, and the files that are its specs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import content_of, parse_source
from pytest_codegenie.specs import discovery
from pytest_codegenie.specs.ids import DEFAULT_RULES
from pytest_codegenie.specs.loading import DocumentLoader, load_catalog
from pytest_codegenie.specs.lookup import Lookup, Unresolved
from pytest_codegenie.specs.model import Catalog, Document

# Markers of pytest and its common plugins, whose strings are never IDs.
_OTHER_MARKERS = {"skip", "skipif", "xfail", "usefixtures", "filterwarnings", "xdist_group", "timeout"}


@dataclass
class Survey:
    """What a project has. `InitResult` describes the fields that it shares."""

    markers: dict[str, int]
    spec_files: list[str]
    left_out: list[str]
    undefined_ids: list[str]
    #: The fewest files and folders that name the spec files.
    spec_paths: list[str]


@dataclass
class _MarkerUse:
    """What the markers that link requirements name."""

    id_counts: dict[str, int] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)
    undefined_ids: set[str] = field(default_factory=set)


def survey_project(root: Path, readers: Sequence[SpecReader]) -> Survey:
    """Read every document and marker below `root`, whatever its settings say, and pick the specs."""
    project = Project(root)
    loader = DocumentLoader(project, readers)
    loader.read_all(["."], root)
    everything = loader.build_catalog()
    defining = _defining_files(everything)
    use = _marker_use(project, everything)

    chosen = {item.source.path for item in everything.items if item.key in use.keys}
    # Specs that no test names yet are the very gaps that the matrix is for.
    folders = {PurePosixPath(name).parent for name in chosen} - {PurePosixPath(".")}
    chosen |= {name for name in defining if PurePosixPath(name).parent in folders}
    chosen |= _defining_files(load_catalog(project, readers))
    if not chosen:
        chosen = set(defining)
    chosen |= _related_files(chosen, everything, loader.documents)
    return Survey(
        markers=use.id_counts,
        spec_files=sorted(chosen, key=natural_key),
        left_out=sorted(defining - chosen, key=natural_key),
        undefined_ids=sorted(use.undefined_ids, key=natural_key),
        spec_paths=_shortest_paths(chosen, defining - chosen),
    )


def _marker_use(project: Project, catalog: Catalog) -> _MarkerUse:
    """Add up `req`, and each other marker that names a defined ID or one shaped like a requirement's."""
    lookup = Lookup(catalog)
    use = _MarkerUse()
    for name, ids in sorted(_ids_by_marker(project).items()):
        keys, undefined_ids = _resolve_all(ids, lookup)
        if name == "req" or keys or any(_looks_like_requirement(written) for written in ids):
            use.id_counts[name] = len(ids)
            use.keys |= keys
            use.undefined_ids |= undefined_ids
    return use


def _resolve_all(ids: Iterable[str], lookup: Lookup) -> tuple[set[str], set[str]]:
    """Return the keys that the IDs name or might name, and the IDs that no file defines."""
    keys = set()
    undefined_ids = set()
    for written in ids:
        for answer in lookup.resolve(written, None):
            if not isinstance(answer, Unresolved):
                keys.add(answer.key)
                continue
            identifier, *candidates = answer.subjects
            keys.update(candidates)
            if answer.code == Code.UNKNOWN_ID:
                undefined_ids.add(identifier)
    return keys, undefined_ids


def _looks_like_requirement(written: str) -> bool:
    return DEFAULT_RULES.accepts(written) and DEFAULT_RULES.is_requirement(written)


def _ids_by_marker(project: Project) -> dict[str, set[str]]:
    """Return the strings that each marker is given in the project's Python files."""
    ids: dict[str, set[str]] = defaultdict(set)
    for file in discovery.find_files(project, ["."], project.root, (".py",)).files:
        source = content_of(file)
        if b"mark" not in source:
            continue
        try:
            tree = parse_source(source)
        except UnreadableError:
            continue
        for marker in written_markers(tree):
            if marker.ids and marker.name not in _OTHER_MARKERS:
                ids[marker.name].update(marker.ids)
    return ids


def _defining_files(catalog: Catalog) -> set[str]:
    return {requirement.source.path for requirement in catalog.requirements}


def _related_files(chosen: set[str], catalog: Catalog, documents: dict[str, Document]) -> set[str]:
    """Return the test specs, matrices and design documents that belong with the chosen files."""
    case_files = {case.key: case.source.path for case in catalog.cases}
    related = set()
    ids = set()
    for requirement in catalog.requirements:
        files = {requirement.source.path} | {case_files[key] for key in requirement.cases}
        if files & chosen:
            related |= files
            ids.add(requirement.id)
    defining = _defining_files(catalog)
    for name, document in documents.items():
        if name not in defining and any(row.requirement in ids for row in document.rows):
            related.add(name)
    return related


def _shortest_paths(chosen: set[str], left_out: set[str]) -> list[str]:
    """Return the chosen files' paths, with a folder in their place where it holds none that is left out.

    The next file in that folder is then read too.
    """
    mixed_folders = {"."}
    for name in left_out:
        mixed_folders.update(str(folder) for folder in PurePosixPath(name).parents)
    paths = set()
    for name in chosen:
        folder = _spec_folder_of(name)
        if folder in mixed_folders:
            paths.add(name)
        else:
            paths.add(folder)
    outermost = [path for path in paths if not any(path.startswith(f"{other}/") for other in paths)]
    return sorted(outermost, key=natural_key)


def _spec_folder_of(name: str) -> str:
    """Return the usual spec folder that the file is somewhere in, else its own folder."""
    for folder in discovery.USUAL_FOLDERS:
        if name.startswith(f"{folder}/"):
            return folder
    return str(PurePosixPath(name).parent)
