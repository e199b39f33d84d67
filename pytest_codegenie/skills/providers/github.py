"""Skills from a GitHub repository.

An anonymous client has 60 requests an hour. So the tree gives every file's ID in one request, and
more than a few files come from one archive, not from a request each.
"""

from __future__ import annotations

import base64
import re
import tarfile
import tempfile
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, Literal
from urllib.parse import quote, urlsplit

from pydantic import Field, field_validator

from pytest_codegenie.skills.model import Frozen
from pytest_codegenie.skills.providers.github_api import JSON, GitHubApi
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    FetchFailedError,
    Listing,
    Progress,
    SourceFile,
    git_digest,
)

MAX_ARCHIVE_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 4 * 2**30

_FEW_FILES = 3
_MOST_SINGLE_FILES = 40
_REPO = r"[A-Za-z0-9][\w-]*/(?!\.\.?$)[\w.-]+"
_SOURCE = re.compile(r"(?:github:|https://github\.com/)(?P<repo>[^@]*?)(?:\.git)?/?(?:@(?P<ref>.*))?")
_SHA = re.compile(r"[0-9a-f]{40}")
_KINDS: dict[str, Literal["symlink", "submodule"]] = {"120000": "symlink", "160000": "submodule"}


class _Settings(Frozen):
    repo: str
    ref: str = "HEAD"
    api_url: str = "https://api.github.com"
    timeout: float = Field(30, gt=0, le=3600)

    @field_validator("repo")
    @classmethod
    def _owner_and_name(cls, repo: str) -> str:
        if not re.fullmatch(_REPO, repo, re.ASCII):
            raise ValueError("must be OWNER/REPO")
        return repo

    @field_validator("ref")
    @classmethod
    def _git_ref(cls, ref: str) -> str:
        if not re.fullmatch(r"[^\s~^:?*\[\\]+", ref) or ".." in ref:
            raise ValueError("must be a branch, tag or commit")
        return ref

    @field_validator("api_url")
    @classmethod
    def _keeps_the_token_safe(cls, url: str) -> str:
        parts = urlsplit(url)
        is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
        if not (parts.hostname and (parts.scheme == "https" or is_local)) or parts.port == 0:
            raise ValueError("must start with https://, since a token may go there")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError("must hold no credentials or query. Set GITHUB_TOKEN instead")
        return url


def settings_for(source: str) -> dict[str, Any] | None:
    found = _SOURCE.fullmatch(source)
    return {key: value for key, value in found.groupdict().items() if value is not None} if found else None


class GitHubProvider:
    def __init__(self, settings: Mapping[str, Any], progress: Progress) -> None:
        self._settings = _Settings.model_validate(settings)
        self.repo = self._settings.repo
        self._api = GitHubApi(self._settings.api_url, self._settings.timeout, progress)
        self._progress = progress
        self._archives: dict[str, IO[bytes]] = {}

    def list_files(self) -> Listing:
        commit = self._resolve()
        path = f"/repos/{self.repo}/git/trees/{commit}?recursive=1"
        tree = self._api.get_json(path)
        try:
            if not tree["truncated"]:
                return Listing(commit, [_listed(entry) for entry in tree["tree"] if entry["type"] != "tree"])
        except (KeyError, TypeError, ValueError):
            raise self._api.failure(path, "the answer is no git tree", "Check api_url.") from None
        # Walking the subtrees would cost a request each.
        files = [file for file, _ in self._unpacked(commit)]
        warning = f"{self.repo} is too large to list, so files that its archive leaves out are not seen."
        return Listing(commit, files, [warning])

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, bytes]]:
        wanted = {file.path: file for file in files}
        if len(wanted) > _FEW_FILES or commit in self._archives:
            for unpacked, content in self._unpacked(commit):
                if unpacked.path in wanted and wanted[unpacked.path].digest == unpacked.digest:
                    yield wanted.pop(unpacked.path), content
        # `.gitattributes` can leave files out of an archive, or change them there.
        if len(wanted) > _MOST_SINGLE_FILES:
            message = (
                f"The archive of {self.repo} lacks or alters {len(wanted)} files, too many to get singly."
            )
            raise FetchFailedError(message, "Clone it, and add the folder as a provider.")
        for file in wanted.values():
            path = f"/repos/{self.repo}/git/blobs/{quote(file.digest.removeprefix('git:'), safe='')}"
            blob = self._api.get_json(path)
            try:
                content = base64.b64decode(blob["content"])
            except (KeyError, TypeError, ValueError):
                raise self._api.failure(path, "the answer is no git blob") from None
            yield file, content

    def _resolve(self) -> str:
        path = f"/repos/{self.repo}/commits/{quote(self._settings.ref)}"
        answer = self._api.get(path, "application/vnd.github.sha").decode("ascii", "replace").strip()
        # A proxy that ignores the media type gives the commit as JSON, with its own ID first.
        found = re.match(rf'(?:\{{\s*"sha":\s*")?({_SHA.pattern})\b', answer)
        if not found:
            raise self._api.failure(path, "the answer is no commit", "Check api_url.")
        return found[1]

    def _unpacked(self, commit: str) -> Iterator[tuple[SourceFile, bytes]]:
        """The archive's files, read into memory one at a time. Nothing is extracted to disk."""
        path = f"/repos/{self.repo}/tarball/{quote(commit, safe='')}"
        if commit not in self._archives:
            self._progress(f"Downloading {self.repo} at {commit[:7]}")
            archive = tempfile.TemporaryFile()  # noqa: SIM115 - it serves both the listing and the reading
            weakref.finalize(self, archive.close)
            self._api.download(path, JSON, archive, MAX_ARCHIVE_BYTES)
            self._archives[commit] = archive
        self._archives[commit].seek(0)
        try:
            with tarfile.open(fileobj=self._archives[commit], mode="r:gz") as tar:
                for member in tar:
                    if member.offset_data + member.size > MAX_UNPACKED_BYTES:
                        raise self._api.failure(path, f"it unpacks to over {MAX_UNPACKED_BYTES >> 20} MiB")
                    if (name := member.name.partition("/")[2]) and not member.isdir():
                        yield _member(tar, member, name)
                # tarfile takes a stream that ends at a file's boundary for a whole one. gzip does not.
                tar.fileobj.read(2**20)
        except (tarfile.TarError, EOFError, zlib.error, OSError):
            raise self._api.failure(path, "the archive is damaged", "Try again.") from None


def _listed(entry: Mapping[str, Any]) -> SourceFile:
    mode, digest = str(entry["mode"]), f"git:{entry['sha']}"
    return SourceFile(
        str(entry["path"]), int(entry.get("size", 0)), _KINDS.get(mode, "file"), mode == "100755", digest
    )


def _member(tar: tarfile.TarFile, member: tarfile.TarInfo, name: str) -> tuple[SourceFile, bytes]:
    if not member.isfile():
        return SourceFile(name, kind="symlink"), b""
    stream = tar.extractfile(member) if member.size <= MAX_FILE_BYTES else None
    content = stream.read() if stream else b""
    return SourceFile(name, member.size, "file", bool(member.mode & 0o100), git_digest(content)), content
