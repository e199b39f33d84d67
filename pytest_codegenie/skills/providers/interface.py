"""What a provider does: list a repository, and read from it. Everything else is done for it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.errors import CodegenieError

MAX_FILE_BYTES = 50 * 2**20

#: Takes a line about what is going on, for a person who is waiting.
Progress = Callable[[str], None]


class FetchFailedError(CodegenieError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("SKILL_FETCH_FAILED", message, hint)


class ManifestInvalidError(CodegenieError):
    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__("SKILL_MANIFEST_INVALID", message, hint)


@dataclass(frozen=True)
class SourceFile:
    #: From the repository's root, with `/`.
    path: str
    size: int = 0
    kind: Literal["file", "symlink", "submodule"] = "file"
    executable: bool = False
    #: `blake3:…`, or `git:…` for a blob's ID. If it is empty, a refresh reads the file to hash it.
    digest: str = ""

    def matches(self, content: bytes) -> bool:
        return self.digest == (git_digest if self.digest.startswith("git:") else content_hash_bytes)(content)


@dataclass(frozen=True)
class Listing:
    #: None for a source without commits. The catalog's own fingerprint then stands in.
    commit: str | None
    files: list[SourceFile]
    warnings: list[str] = field(default_factory=list)


class SkillProvider(Protocol):
    """Both methods raise `FetchFailedError` when the source cannot be reached."""

    #: Where the skills come from, for people.
    repo: str

    def list_files(self) -> Listing:
        """Every file, as of one commit."""
        ...

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterable[tuple[SourceFile, bytes]]:
        """These files as of that commit, in any order."""
        ...


@dataclass(frozen=True)
class ProviderKind:
    #: The `kind` in `providers.toml`.
    name: str
    #: The settings for a SOURCE of `provider add`, or None if it is not of this kind.
    settings_for: Callable[[str], dict[str, Any] | None]
    #: Raises `ValueError` for bad settings. It does no I/O.
    create: Callable[[Mapping[str, Any], Progress], SkillProvider]


def git_digest(content: bytes) -> str:
    blob = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    blob.update(content)
    return f"git:{blob.hexdigest()}"


def stays_inside(path: str) -> bool:
    """Whether a repository's path is safe to join to a folder, on any system."""
    parts = path.split("/")
    has_drive = path[1:2] == ":" and path[0].isalpha()
    return not (has_drive or "\\" in path or "\0" in path or {"", ".", ".."} & set(parts))
