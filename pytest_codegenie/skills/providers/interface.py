"""The interface of a provider: list a repository, and read from it. Everything else is done for it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.progress import Progress
from pytest_codegenie.errors import CodegenieError

MIB = 2**20
MAX_FILE_BYTES = 50 * MIB

FileKind = Literal["file", "symlink", "submodule"]


class FetchFailedError(CodegenieError):
    """A provider's files cannot be listed or read, or are not what they should be."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("SKILL_FETCH_FAILED", message, hint)


class ManifestInvalidError(CodegenieError):
    """A manifest lacks a field, or a skill has a path that leads out of the cache."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("SKILL_MANIFEST_INVALID", message, hint)


@dataclass(frozen=True)
class SourceFile:
    """One file of a provider's repository, without its content."""

    #: From the repository's root, with `/`.
    path: str
    size: int = 0
    kind: FileKind = "file"
    executable: bool = False
    #: `blake3:…`, or `git:…` for a blob's ID. If it is empty, a refresh reads the file to hash it.
    digest: str = ""

    def matches(self, content: bytes) -> bool:
        """Return whether `content` has this file's digest."""
        if self.digest.startswith("git:"):
            return self.digest == git_digest(content)
        return self.digest == content_hash_bytes(content)


@dataclass(frozen=True)
class Listing:
    """All the files of a repository, as of one commit."""

    #: None for a source without commits. The catalog's own fingerprint then stands in.
    commit: str | None
    files: list[SourceFile]
    warnings: list[str] = field(default_factory=list)


class SkillProvider(Protocol):
    """A repository of skills. Both methods raise `FetchFailedError` when it cannot be reached."""

    #: Where the skills come from, in words for people.
    repo: str

    def list_files(self) -> Listing:
        """Return every file, as of one commit."""
        ...

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterable[tuple[SourceFile, bytes]]:
        """Return each of these files with its content as of that commit, in any order."""
        ...


@dataclass(frozen=True)
class ProviderKind:
    """A kind of provider, such as `github`: how to recognise a source of it, and how to create one."""

    #: The `kind` in `providers.toml`.
    name: str
    #: Returns the settings for a SOURCE of `provider add`, or None if that is not of this kind.
    settings_for: Callable[[str], dict[str, Any] | None]
    #: Returns a provider, without any I/O. It raises `ValueError` for bad settings.
    create: Callable[[Mapping[str, Any], Progress], SkillProvider]


def git_digest(content: bytes) -> str:
    """Return `git:` and the ID that git gives a blob of this content."""
    blob = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    blob.update(content)
    return f"git:{blob.hexdigest()}"


def stays_inside(path: str) -> bool:
    """Return whether a repository's path is safe to join to a folder, on any system."""
    has_drive = path[1:2] == ":" and path[0].isalpha()
    if has_drive or "\\" in path or "\0" in path:
        return False
    return all(part not in ("", ".", "..") for part in path.split("/"))
