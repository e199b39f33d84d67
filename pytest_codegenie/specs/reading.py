"""Offer one file to the readers, and cache what the built-in ones find in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie._util.located_text import Text
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.hookspecs import SpecReader
from pytest_codegenie.specs.accounting.model import Opening
from pytest_codegenie.specs.model import (
    AttributeRow,
    Case,
    Document,
    Passage,
    Requirement,
    Row,
    Scenario,
    SpecFile,
    SpecInfo,
    Tag,
    is_decoded,
)
from pytest_codegenie.specs.other_files import FileStates, are_unchanged, take_dependencies
from pytest_codegenie.specs.plugin_documents import adopt_document
from pytest_codegenie.specs.ranges import RangeBudget

LFS_POINTER = "It is a Git LFS pointer. Run `git lfs pull`."

_CACHED_RECORDS = (
    AttributeRow,
    Case,
    Document,
    Finding,
    Opening,
    Passage,
    Requirement,
    Row,
    Scenario,
    Source,
    SpecInfo,
    Tag,
    Text,
)


@dataclass(frozen=True)
class BuiltinReader(SpecReader):
    """A reader that ships with this package. Its documents are cached, and need no copy.

    If its answer rests on more than the file and the settings, it says so with `other_files.depend_on`.
    """

    #: Its format says what each item is, so the reader recognises nothing by its looks and can miss nothing.
    has_typed_items: bool = False


@dataclass(frozen=True)
class Reading:
    """What came of offering a file to the readers."""

    document: Document
    #: Whether the file's text is to be searched for IDs that the reader missed.
    needs_search: bool


def open_spec_cache(folder: Path, project: Project) -> Cache:
    """Return the cache of documents that is kept in the folder."""
    return Cache(folder, "specs", (project.root, project.config), _CACHED_RECORDS)


def is_lfs_pointer(file: SpecFile) -> bool:
    """Return whether the file only stands in for content that Git LFS keeps."""
    return b"version https://git-lfs" in file.data[:30]


def unreadable_finding(name: str, error: UnreadableError) -> Finding:
    """Return the finding for a spec, or a folder of them, that cannot be read."""
    return Code.UNREADABLE_SPEC.finding(f"Cannot read this spec. {error}", Source(name, error.line))


def read_document(
    file: SpecFile, readers: Sequence[SpecReader], cache: Cache | None, ranges: RangeBudget
) -> Reading:
    """Return the document of the first reader that takes the file, or an empty one.

    Raises `UnreadableError` if the file cannot be read, or if a reader fails.
    """
    # This reads the bytes, so a missing or unreadable file is reported even if no reader looks into it.
    if is_lfs_pointer(file):
        raise UnreadableError(LFS_POINTER)
    fingerprint = fingerprint_of(file.data) + bytes([file.named])
    ranges.start_file()
    for reader in readers:
        try:
            if isinstance(reader, BuiltinReader):
                document = _ask_builtin(reader, file, fingerprint, cache, ranges)
                needs_search = not reader.has_typed_items
            else:
                document = _ask_plugin(reader, file)
                needs_search = is_decoded(file)
        except UnreadableError:
            raise
        except Exception as error:
            raise UnreadableError(f"Its reader failed with {error!r}. Please report this.") from error
        if document is not None:
            return Reading(document, needs_search)
    return Reading(Document(SpecInfo(file.name)), needs_search=True)


def _ask_plugin(reader: SpecReader, file: SpecFile) -> Document | None:
    document = reader.read(file)
    if document is None:
        return None
    return adopt_document(document)


def _ask_builtin(
    reader: BuiltinReader, file: SpecFile, fingerprint: bytes, cache: Cache | None, ranges: RangeBudget
) -> Document | None:
    if cache is None:
        return reader.read(file)
    key = f"{file.name} {reader.read.__name__}"
    # The document, how many IDs its ranges stand for, and the other files that it rests on.
    answer: tuple[Document | None, int, FileStates] | None = cache.get(key, fingerprint)
    if answer is None or not ranges.can_spend(answer[1]) or not are_unchanged(answer[2], file):
        spent_before = ranges.spent
        document = reader.read(file)
        cache.put(key, fingerprint, (document, ranges.spent - spent_before, take_dependencies(file)))
        return document
    ranges.spend(answer[1], line=1)
    return answer[0]
