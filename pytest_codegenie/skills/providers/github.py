"""The provider of skills from a GitHub repository.

An anonymous client has 60 requests an hour. So the tree gives every file's ID in one request, and
more than a few files come from one archive, not from a request each.
"""

from __future__ import annotations

import base64
import re
import stat
import tarfile
import tempfile
import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any
from urllib.parse import quote

from pytest_codegenie._util.progress import Progress
from pytest_codegenie.skills.providers.github_api import JSON_MEDIA_TYPE, GitHubApi
from pytest_codegenie.skills.providers.github_settings import GitHubSettings
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    MIB,
    FetchFailedError,
    FileKind,
    Listing,
    SourceFile,
    git_digest,
)

MAX_ARCHIVE_BYTES = 512 * MIB
MAX_UNPACKED_BYTES = 4096 * MIB

# Up to this many files cost a request each. More come from the archive.
_MOST_FILES_WITHOUT_ARCHIVE = 3
# Each file that the archive lacks costs a request too, and there may be this many.
_MOST_FILES_BESIDE_ARCHIVE = 40
# A commit's ID. A proxy that ignores the media type gives the commit as JSON, with its own ID first.
_COMMIT_ANSWER = re.compile(r'(?:\{\s*"sha":\s*")?(?P<commit>[0-9a-f]{40})\b')
_KINDS_BY_MODE: dict[str, FileKind] = {"120000": "symlink", "160000": "submodule"}
_EXECUTABLE_MODE = "100755"


class GitHubProvider:
    """Lists and reads the files of a repository through GitHub's REST API."""

    def __init__(self, settings: Mapping[str, Any], progress: Progress) -> None:
        self._settings = GitHubSettings.model_validate(settings)
        self.repo = self._settings.repo
        self._api = GitHubApi(self._settings.api_url, self._settings.timeout, progress)
        self._progress = progress
        self._archives_by_commit: dict[str, IO[bytes]] = {}

    def list_files(self) -> Listing:
        """Return every file of the commit that the provider's `ref` points to."""
        commit = self._resolve_ref()
        path = f"/repos/{self.repo}/git/trees/{commit}?recursive=1"
        tree = self._api.get_json(path)
        try:
            if not tree["truncated"]:
                entries = [entry for entry in tree["tree"] if entry["type"] != "tree"]
                return Listing(commit, [_file_of_tree_entry(entry) for entry in entries])
        except (KeyError, TypeError, ValueError):
            raise self._api.failure(path, "the answer is not a git tree", "Check api_url.") from None
        # Walking the subtrees would cost a request each.
        files = [file for file, _ in self._read_archive(commit)]
        warning = f"{self.repo} is too large to list, so files that its archive leaves out are not seen."
        return Listing(commit, files, [warning])

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, bytes]]:
        """Yield each file with its content, in as few requests as it takes."""
        wanted = {file.path: file for file in files}
        if len(wanted) > _MOST_FILES_WITHOUT_ARCHIVE or commit in self._archives_by_commit:
            for archived, content in self._read_archive(commit):
                if archived.path in wanted and wanted[archived.path].digest == archived.digest:
                    yield wanted.pop(archived.path), content
        # `.gitattributes` can leave files out of an archive, or change them there.
        if len(wanted) > _MOST_FILES_BESIDE_ARCHIVE:
            raise FetchFailedError(
                f"The archive of {self.repo} lacks or alters {len(wanted)} files, too many to get singly.",
                "Clone it, and add the folder as a provider.",
            )
        for file in wanted.values():
            yield file, self._read_blob(file)

    def _resolve_ref(self) -> str:
        """Return the ID of the commit that the provider's `ref` points to."""
        path = f"/repos/{self.repo}/commits/{quote(self._settings.ref)}"
        answer = self._api.get(path, "application/vnd.github.sha").decode("ascii", "replace")
        found = _COMMIT_ANSWER.match(answer.strip())
        if found is None:
            raise self._api.failure(path, "the answer is not a commit", "Check api_url.")
        return found["commit"]

    def _read_blob(self, file: SourceFile) -> bytes:
        """Return one file's content, by a request of its own."""
        blob_id = quote(file.digest.removeprefix("git:"), safe="")
        path = f"/repos/{self.repo}/git/blobs/{blob_id}"
        blob = self._api.get_json(path)
        try:
            return base64.b64decode(blob["content"])
        except (KeyError, TypeError, ValueError):
            raise self._api.failure(path, "the answer is not a git blob") from None

    def _read_archive(self, commit: str) -> Iterator[tuple[SourceFile, bytes]]:
        """Yield the archive's files, read into memory one at a time. Nothing is extracted to disk."""
        path = f"/repos/{self.repo}/tarball/{quote(commit, safe='')}"
        archive = self._download_archive(commit, path)
        archive.seek(0)
        try:
            with tarfile.open(fileobj=archive, mode="r:gz") as tar:
                for member in tar:
                    if member.offset_data + member.size > MAX_UNPACKED_BYTES:
                        raise self._api.failure(path, f"it unpacks to over {MAX_UNPACKED_BYTES // MIB} MiB")
                    # GitHub puts everything in one top folder.
                    _, _, name = member.name.partition("/")
                    if name and not member.isdir():
                        yield _read_member(tar, member, name)
                # tarfile takes a stream that ends at a file's boundary for a whole one. gzip does not.
                tar.fileobj.read(MIB)
        except (tarfile.TarError, EOFError, zlib.error, OSError):
            raise self._api.failure(path, "the archive is damaged", "Try again.") from None

    def _download_archive(self, commit: str, path: str) -> IO[bytes]:
        """Return a commit's archive as a temporary file. One download serves the listing and the reading."""
        if commit not in self._archives_by_commit:
            self._progress(f"Downloading {self.repo} at {commit[:7]}")
            archive = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the provider
            weakref.finalize(self, archive.close)
            self._api.download(path, JSON_MEDIA_TYPE, archive, MAX_ARCHIVE_BYTES)
            self._archives_by_commit[commit] = archive
        return self._archives_by_commit[commit]


def _file_of_tree_entry(entry: Mapping[str, Any]) -> SourceFile:
    mode = str(entry["mode"])
    return SourceFile(
        path=str(entry["path"]),
        size=int(entry.get("size", 0)),
        kind=_KINDS_BY_MODE.get(mode, "file"),
        executable=mode == _EXECUTABLE_MODE,
        digest=f"git:{entry['sha']}",
    )


def _read_member(tar: tarfile.TarFile, member: tarfile.TarInfo, path: str) -> tuple[SourceFile, bytes]:
    """Return an archive's file with its content. That is empty for a link, and for a file over the limit."""
    if not member.isfile():
        return SourceFile(path, kind="symlink"), b""
    content = b""
    stream = tar.extractfile(member)
    if stream is not None and member.size <= MAX_FILE_BYTES:
        content = stream.read()
    is_executable = bool(member.mode & stat.S_IXUSR)
    return SourceFile(path, member.size, "file", is_executable, git_digest(content)), content
