"""Skills from a folder."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.skills.model import Frozen
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    FetchFailedError,
    Listing,
    ManifestInvalidError,
    Progress,
    SourceFile,
)
from pytest_codegenie.skills.walk import SKIPPED_FOLDERS


class _Settings(Frozen):
    path: str = Field(min_length=1)


def settings_for(source: str) -> dict[str, Any] | None:
    folder = os.path.expanduser(source if os.path.isdir(source) else source.removeprefix("local:"))
    return {"path": str(absolute(Path(folder)))} if os.path.isdir(folder) else None


class LocalProvider:
    def __init__(self, settings: Mapping[str, Any], progress: Progress) -> None:
        self.repo = _Settings.model_validate(settings).path
        self._root = Path(os.path.expanduser(self.repo))
        if not self._root.is_absolute():
            raise ValueError("path must be absolute, or start with ~")

    def list_files(self) -> Listing:
        try:
            files = list(self._walk())
        except OSError as error:
            raise FetchFailedError(f"Cannot list {error.filename}: {error.strerror}.") from error
        commit, dirty = git.describe(self._root)
        is_committed = commit and not dirty and not git.has_ignored_files(self._root)
        return Listing(commit if is_committed else None, files)

    def _walk(self) -> Iterator[SourceFile]:
        pending = [str(self._root)]
        while pending:
            with os.scandir(pending.pop()) as listing:
                entries = [entry for entry in listing if entry.name not in SKIPPED_FOLDERS]
            for entry in entries:
                status, path = entry.stat(follow_symlinks=False), relative(Path(entry.path), self._root)
                if stat.S_ISDIR(status.st_mode):
                    pending.append(entry.path)
                elif stat.S_ISLNK(status.st_mode):
                    yield SourceFile(path, kind="symlink")
                elif stat.S_ISREG(status.st_mode):
                    yield SourceFile(path, status.st_size, executable=bool(status.st_mode & stat.S_IXUSR))

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, bytes]]:
        root = self._root.resolve()
        for file in files:
            path = root / file.path
            if os.path.realpath(path) != str(path):
                raise ManifestInvalidError(f"{path} has become a symbolic link.", "Replace it with a copy.")
            try:
                if os.path.exists(path) and not path.is_file():
                    raise FetchFailedError(f"{path} is no longer a regular file.")
                with path.open("rb") as stream:
                    content = stream.read(MAX_FILE_BYTES + 1)
            except OSError as error:
                raise FetchFailedError(f"Cannot read {path}: {error.strerror}.") from error
            yield file, content
