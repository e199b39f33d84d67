"""Read the feature files that are not among the specs, as those under `tests/` are.

Their tags link scenarios all the same. They are never the cause of an error, since nobody named them.
"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from pytest_codegenie.config import Project, is_project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.discovery import matches_path
from pytest_codegenie.specs.feature_files import feature_files_below, tags_in
from pytest_codegenie.specs.model import Document, Scenario, SpecFile, SpecInfo, Tag

if TYPE_CHECKING:
    from pytest_codegenie.specs.loading import DocumentLoader


def read_other_features(loader: DocumentLoader) -> list[Document]:
    """Return a document for each of the project's feature files that has tags, and is not read yet."""
    project = loader.project
    documents = []
    seen = set()
    for path in feature_files_below(project.root):
        file = loader.spec_file(path)
        real_path = path.resolve()
        if real_path in seen or loader.has_read(path) or _is_left_out(file, project):
            continue
        seen.add(real_path)
        # No test can run a file that cannot be opened, or that is no text.
        with suppress(UnreadableError):
            if b"@" in file.data:
                documents.append(_read(file, loader))
    return documents


def _is_left_out(file: SpecFile, project: Project) -> bool:
    if any(matches_path(file.name, pattern) for pattern in project.config.exclude):
        return True
    return any(is_project(folder) for folder in file.path.parents[: file.name.count("/")])


def _read(file: SpecFile, loader: DocumentLoader) -> Document:
    try:
        return loader.try_reading(file).document
    except UnreadableError as error:
        message = f"Cannot tell which scenarios its tags link. {error}"
        finding = Code.UNREAD_FILE.finding(message, Source(file.name, error.line))
        return Document(SpecInfo(file.name), findings=[finding], scenarios=[_whole_file(file)])


def _whole_file(file: SpecFile) -> Scenario:
    """Return one scenario with all the tags of a damaged file, so that their requirements still miss it."""
    tags = []
    for number, line in enumerate(file.text.split("\n"), 1):
        tags += [Tag(name, Source(file.name, number), "", "") for name in tags_in(line)]
    return Scenario("(not read)", Source(file.name, 1), [], tags)
