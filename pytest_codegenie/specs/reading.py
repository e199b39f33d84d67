"""Offer one file to the readers, and cache what the built-in ones find in it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie._util.located_text import Text
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs.model import Case, Document, Requirement, Row, SpecFile, SpecInfo
from pytest_codegenie.specs.plugin_documents import adopt_document

_CACHED_RECORDS = (Case, Document, Finding, Requirement, Row, Source, SpecInfo, Text)


@dataclass(frozen=True)
class BuiltinReader(SpecReader):
    """A reader that ships with this package. Its documents can be cached, and need no copy."""

    #: Says whether its answer for a file rests on nothing but that file and the settings.
    can_cache: Callable[[SpecFile], bool] = lambda file: True


def open_spec_cache(folder: Path, project: Project) -> Cache:
    """Return the cache of documents that is kept in the folder."""
    return Cache(folder, "specs", (project.root, project.config), _CACHED_RECORDS)


def read_document(file: SpecFile, readers: Sequence[SpecReader], cache: Cache | None) -> Document:
    """Return the document of the first reader that takes the file, or an empty one.

    Raises `UnreadableError` if the file cannot be read, or if a reader fails.
    """
    # This reads the bytes, so a missing or unreadable file is reported even if no reader looks into it.
    fingerprint = fingerprint_of(file.data) + bytes([file.named])
    for reader in readers:
        try:
            if isinstance(reader, BuiltinReader):
                document = _ask_builtin(reader, file, fingerprint, cache)
            else:
                document = _ask_plugin(reader, file)
        except UnreadableError:
            raise
        except Exception as error:
            raise UnreadableError(f"Its reader failed with {error!r}. Please report this.") from error
        if document is not None:
            return document
    return Document(SpecInfo(file.name))


def _ask_plugin(reader: SpecReader, file: SpecFile) -> Document | None:
    document = reader.read(file)
    if document is None:
        return None
    return adopt_document(document)


def _ask_builtin(
    reader: BuiltinReader, file: SpecFile, fingerprint: bytes, cache: Cache | None
) -> Document | None:
    if cache is None or not reader.can_cache(file):
        return reader.read(file)
    key = f"{file.name} {reader.read.__name__}"
    # In a list, since None is an answer too.
    answer: list[Document | None] | None = cache.get(key, fingerprint)
    if answer is None:
        answer = [reader.read(file)]
        cache.put(key, fingerprint, answer)
    return answer[0]
