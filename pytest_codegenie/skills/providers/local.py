"""The provider of skills from a folder."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.progress import Progress
from pytest_codegenie.skills.model import FrozenModel
from pytest_codegenie.skills.providers.interface import (
    MAX_FILE_BYTES,
    FetchFailedError,
    Listing,
    ManifestInvalidError,
    SourceFile,
)
from pytest_codegenie.skills.tiers import expand_path
from pytest_codegenie.skills.walk import SKIPPED_FOLDERS


class LocalSettings(FrozenModel):
    """The keys of a `local` provider in `providers.toml`."""

    path: str = Field(min_length=1)


def resolve_source(source: str, base: Path) -> str:
    """Return the absolute path of a SOURCE that names a folder, and any other SOURCE as it is.

    The folder may be written as `local:PATH`. A relative one starts at `base`.
    """
    for written in (source, source.removeprefix("local:")):
        folder = expand_path(written, base)
        if written and os.path.isdir(folder):
            return str(absolute(folder))
    return source


def settings_for(source: str) -> dict[str, Any] | None:
    """Return the settings for the absolute path of a folder, or None for any other source."""
    if os.path.isabs(source) and os.path.isdir(source):
        return {"path": source}
    return None


class LocalProvider:
    """Lists and reads the files of a folder, as they are at that moment."""

    def __init__(self, settings: Mapping[str, Any], progress: Progress) -> None:
        self.repo = LocalSettings.model_validate(settings).path
        self._root = Path(os.path.expanduser(self.repo))
        if not self._root.is_absolute():
            raise ValueError("path must be absolute, or start with ~")

    def list_files(self) -> Listing:
        """Return every file. The listing has a commit only if git holds all of the folder as it is."""
        try:
            files = list(self._walk())
        except OSError as error:
            raise FetchFailedError(f"Cannot list {error.filename}: {error.strerror}.") from error
        commit, is_dirty = git.describe(self._root)
        if commit and not is_dirty and not git.has_ignored_files(self._root):
            return Listing(commit, files)
        return Listing(None, files)

    def read_files(self, commit: str, files: Sequence[SourceFile]) -> Iterator[tuple[SourceFile, bytes]]:
        """Yield each file with its present content, whatever the commit."""
        root = self._root.resolve()
        for file in files:
            yield file, _read_regular_file(root / file.path)

    def _walk(self) -> Iterator[SourceFile]:
        """Yield the regular files and the links under the folder. No link is followed."""
        pending = [str(self._root)]
        while pending:
            with os.scandir(pending.pop()) as listing:
                entries = [entry for entry in listing if entry.name not in SKIPPED_FOLDERS]
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                path = relative(Path(entry.path), self._root)
                if stat.S_ISDIR(status.st_mode):
                    pending.append(entry.path)
                elif stat.S_ISLNK(status.st_mode):
                    yield SourceFile(path, kind="symlink")
                elif stat.S_ISREG(status.st_mode):
                    yield SourceFile(path, status.st_size, executable=bool(status.st_mode & stat.S_IXUSR))


def _read_regular_file(path: Path) -> bytes:
    """Return a listed file's content, up to just over the size limit. It may have changed since."""
    if os.path.realpath(path) != str(path):
        raise ManifestInvalidError(f"{path} has become a symbolic link.", "Replace it with a copy.")
    try:
        if os.path.exists(path) and not path.is_file():
            raise FetchFailedError(f"{path} is no longer a regular file.")
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FetchFailedError(f"Cannot read {path}: {error.strerror}.") from error
