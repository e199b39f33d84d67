"""Look a project over, and work out the configuration that fits it."""

from __future__ import annotations

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pytest_codegenie._util.files import write_atomically
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.findings import Code
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.specs import discovery
from pytest_codegenie.specs.assembly import assemble
from pytest_codegenie.specs.ids import DEFAULT_RULES
from pytest_codegenie.specs.loading import DocumentLoader, load_catalog
from pytest_codegenie.specs.lookup import Lookup, Unresolved
from pytest_codegenie.specs.model import Catalog

_PYTESTS_OWN = {"skip", "skipif", "xfail", "usefixtures", "filterwarnings", "xdist_group", "timeout"}


@dataclass
class Proposal:
    #: Each marker that links requirements, and how many IDs it names.
    markers: dict[str, int]
    spec_files: list[str]
    #: Files that define requirements too, but that no test and no usual folder points to.
    left_out: list[str]
    undefined_ids: list[str]
    config: dict[str, list[str]]
    file: str
    toml: str


def propose(project: Project, readers: Sequence[SpecReader]) -> Proposal:
    bare = Project(project.root)
    shelf = DocumentLoader(bare, readers)
    shelf.read_all(["."], project.root)
    everything = assemble(list(shelf.documents.values()), shelf.follow_design_paths(), bare)
    lookup = Lookup(everything)
    by_key = {item.key: item for item in everything.items}
    markers, undefined, chosen = {}, set(), set()
    for name, ids in sorted(_marked_ids(bare).items()):
        answers = [answer for written in ids for answer in lookup.resolve(written, None)]
        keys = {key for a in answers for key in (a.subjects[1:] if isinstance(a, Unresolved) else [a.key])}
        unknown = {a.subjects[0] for a in answers if isinstance(a, Unresolved) and a.code == Code.UNKNOWN_ID}
        if (
            name == "req"
            or keys
            or any(DEFAULT_RULES.accepts(i) and DEFAULT_RULES.is_requirement(i) for i in ids)
        ):
            markers[name] = len(ids)
            undefined |= unknown
            chosen |= {by_key[key].source.path for key in keys}
    # Specs that no test names yet are the very gaps that the matrix is for.
    folders = {PurePosixPath(name).parent for name in chosen} - {PurePosixPath(".")}
    chosen |= {name for name in _defining(everything) if PurePosixPath(name).parent in folders}
    chosen |= _defining(load_catalog(bare, readers))
    chosen = chosen or _defining(everything)
    chosen |= _linking(shelf, everything, chosen)
    config = {"specs": _shortest_paths(chosen, _defining(everything))}
    if others := [name for name in markers if name != "req"]:
        config["markers"] = others
    has_pyproject = (project.root / "pyproject.toml").is_file()
    file = (
        project.config_file.name
        if project.config_file
        else "pyproject.toml"
        if has_pyproject
        else "codegenie.toml"
    )
    lines = [f"{key} = {json.dumps(values, ensure_ascii=False)}\n" for key, values in config.items()]
    toml = ("[tool.codegenie]\n" if file == "pyproject.toml" else "") + "".join(lines)
    return Proposal(
        markers,
        sorted(chosen, key=natural_key),
        sorted(_defining(everything) - chosen, key=natural_key),
        sorted(undefined, key=natural_key),
        config,
        file,
        toml,
    )


def write_proposal(project: Project, proposal: Proposal) -> None:
    if project.config_file:
        message = f"{project.config_file} already configures this project."
        raise CodegenieError("CONFIG_EXISTS", message, "Run `codegenie init` alone, and copy what you want.")
    file = project.root / proposal.file
    try:
        before = file.read_bytes() if file.exists() else b""
        newline = "\r\n" if b"\r\n" in before else "\n"
        gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
        write_atomically(file, before + (gap + proposal.toml).replace("\n", newline).encode())
    except OSError as error:
        raise CodegenieError("WRITE_FAILED", f"Cannot write {file}: {error.strerror}.") from error


def _marked_ids(project: Project) -> dict[str, set[str]]:
    ids: dict[str, set[str]] = defaultdict(set)
    for file in _files_with_markers(project):
        try:
            for marker in written_markers(parse_file(file)):
                if marker.ids and marker.name not in _PYTESTS_OWN:
                    ids[marker.name].update(marker.ids)
        except UnreadableError:
            continue
    return ids


def _files_with_markers(project: Project) -> Iterator[Path]:
    for file in discovery.find_files(project, [(".", project.root)], (".py",)).files:
        if os.path.isfile(file) and os.access(file, os.R_OK) and b"mark" in file.read_bytes():
            yield file


def _defining(catalog: Catalog) -> set[str]:
    return {requirement.source.path for requirement in catalog.requirements}


def _linking(shelf: DocumentLoader, catalog: Catalog, chosen: set[str]) -> set[str]:
    """The test specs, matrices and design documents that belong with the chosen files."""
    cases = {case.key: case.source.path for case in catalog.cases}
    kept = [
        r for r in catalog.requirements if r.source.path in chosen or chosen & {cases[key] for key in r.cases}
    ]
    ids = {requirement.id for requirement in kept}
    matrices = {
        name for name, doc in shelf.documents.items() if any(row.requirement in ids for row in doc.rows)
    }
    return (
        (matrices - _defining(catalog))
        | {r.source.path for r in kept}
        | {cases[k] for r in kept for k in r.cases}
    )


def _shortest_paths(chosen: set[str], defining: set[str]) -> list[str]:
    """Name folders where they hold no other spec, so that the next file there is read too."""
    unwanted = {str(folder) for name in defining - chosen for folder in PurePosixPath(name).parents}
    paths = set()
    for name in chosen:
        usual = next((folder for folder in discovery.USUAL_FOLDERS if name.startswith(f"{folder}/")), None)
        folder = usual or str(PurePosixPath(name).parent)
        paths.add(name if folder == "." or folder in unwanted else folder)
    return sorted(
        (p for p in paths if not any(p.startswith(f"{other}/") for other in paths)), key=natural_key
    )
