"""The files that differ from a commit, which the scratch copy can revert and restore."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.workspace.copy import Workspace

# The modes that git records.
_LINK_MODE = "120000"
_EXECUTABLE_MODE = "100755"


class ChangedFiles:
    """What has changed in the repository since the base commit. Names start at the project.

    `get_layout` is called only when it is needed, since it takes collecting today's tests.
    """

    def __init__(
        self, workspace: Workspace, repository: Path, commit: str, get_layout: Callable[[], Layout]
    ) -> None:
        self._get_layout = get_layout
        self._root = workspace.root
        self._top = workspace.top
        #: From the project's name for each changed file to the repository's.
        self._git_paths = {
            relative(self._top / path, self._root): path for path in git.changed_files(repository, commit)
        }
        self._modes_at_base = git.modes_at(repository, commit)
        self._contents_at_base = git.contents_at(repository, commit, self._git_paths.values())
        #: Those that exist at the commit, or in the copy.
        self.changed = [
            name for name in self._git_paths if self.at_base(name) is not None or self._is_file(name)
        ]
        #: Today's files wait here while they are reverted, each under its position in `_reverted`.
        self._parked = workspace.scratch.folder / "parked"
        self._reverted: list[str] = []

    @cached_property
    def production(self) -> list[str]:
        """The changed files of the production code."""
        return [name for name in self.changed if self._get_layout().is_production(name)]

    @cached_property
    def test_side(self) -> list[str]:
        """The other changed files: tests, their data and pytest's settings."""
        return [name for name in self.changed if not self._get_layout().is_production(name)]

    def at_base(self, name: str) -> bytes | None:
        """Return the content of a changed file at the commit, or None if it did not exist."""
        return self._contents_at_base.get(self._git_paths[name])

    def today(self, name: str) -> bytes | None:
        """Return the content of a file in the copy, or None if it is missing or is a link."""
        file = self._root / name
        if file.is_symlink() or not self._is_file(name):
            return None
        return file.read_bytes()

    def is_new(self, name: str) -> bool:
        """Return whether a file was added since the commit."""
        return name in self._git_paths and self.at_base(name) is None

    @contextmanager
    def reverted(self, names: list[str], instead: Mapping[str, bytes] | None = None) -> Iterator[None]:
        """Give these files their content at the commit, or that in `instead`, for the length of the block."""
        self._revert(names, instead or {})
        try:
            yield
        finally:
            self._restore()

    def _revert(self, names: list[str], instead: Mapping[str, bytes]) -> None:
        self._parked.mkdir()
        self._reverted = names
        for position, name in enumerate(names):
            if self._is_file(name):
                file = self._root / name
                file.rename(self._parked / str(position))
                self._remove_empty_folders(file.parent)
        for name in names:
            content = instead.get(name, self.at_base(name))
            mode = self._modes_at_base.get(self._git_paths[name])
            if name in instead and mode == _LINK_MODE:
                mode = None
            if content is not None:
                self._write(name, content, mode)

    def _restore(self) -> None:
        """Put today's files back."""
        for name in self._reverted:
            if self._is_file(name):
                file = self._root / name
                file.unlink()
                self._remove_empty_folders(file.parent)
        for parked in self._parked.iterdir():
            parked.rename(self._make_room_for(self._reverted[int(parked.name)]))
        self._parked.rmdir()

    def _write(self, name: str, content: bytes, mode: str | None) -> None:
        """Create a file or a link as git would check it out."""
        file = self._make_room_for(name)
        if mode == _LINK_MODE:
            file.symlink_to(os.fsdecode(content))
        else:
            file.write_bytes(content)
            file.chmod(0o755 if mode == _EXECUTABLE_MODE else 0o644)

    def _is_file(self, name: str) -> bool:
        """Return whether this is a file or link inside the copy. A folder above it may link to elsewhere."""
        path = self._root / name
        if not (path.is_symlink() or path.is_file()):
            return False
        return path.parent.resolve().is_relative_to(self._top)

    def _make_room_for(self, name: str) -> Path:
        """Clear the way for a file, and return its path.

        The other side of the change may have a folder in its place, or a file or link for its folder.
        """
        file = Path(os.path.normpath(self._root / name))
        for folder in reversed(file.relative_to(self._top).parents[:-1]):
            path = self._top / folder
            if path.is_symlink() or path.is_file():
                path.unlink()
        shutil.rmtree(file, ignore_errors=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        return file

    def _remove_empty_folders(self, folder: Path) -> None:
        """Remove this folder and those above it while they are empty, or Python would import them."""
        with suppress(OSError):
            while folder != self._root:
                shutil.rmtree(folder / "__pycache__", ignore_errors=True)
                folder.rmdir()
                folder = folder.parent
