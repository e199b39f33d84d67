"""The production change since a commit, which the scratch copy can take back and put in again."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.workspace.copy import Workspace

_LINK, _EXECUTABLE = "120000", "100755"


class Sides:
    def __init__(
        self, workspace: Workspace, repository: Path, commit: str, layout: Callable[[], Layout]
    ) -> None:
        """The layout is asked for only when needed, since it takes collecting today's tests."""
        self._layout = layout
        self._workspace = workspace
        #: From the project's name for each changed file to the repository's.
        self._paths = {
            relative(workspace.top / path, workspace.root): path
            for path in git.changed_files(repository, commit)
        }
        self._modes = git.modes_at(repository, commit)
        self._then = git.contents_at(repository, commit, self._paths.values())
        self.changed = [
            name for name, path in self._paths.items() if path in self._then or self._is_file(name)
        ]
        self._parked = workspace.scratch.folder / "parked"
        self._reverted: list[str] = []
        self._now = {name: workspace.root / name for name in self.changed}

    @cached_property
    def production(self) -> list[str]:
        return [name for name in self.changed if self._layout().is_production(name)]

    @cached_property
    def test_side(self) -> list[str]:
        return [name for name in self.changed if not self._layout().is_production(name)]

    def at_base(self, name: str) -> bytes | None:
        """The content at the commit of a file that has changed since."""
        return self._then.get(self._paths[name])

    def is_new(self, name: str) -> bool:
        return name in self._paths and self.at_base(name) is None

    def revert(self, names: list[str]) -> None:
        """Give these files their content at the commit, until `restore`."""
        self._parked.mkdir()
        self._reverted = names
        for position, name in enumerate(names):
            if self._is_file(name):
                self._now[name].rename(self._parked / str(position))
                self._prune(self._now[name].parent)
        for name in names:
            if (content := self.at_base(name)) is not None:
                file, mode = self._cleared(name), self._modes.get(self._paths[name])
                if mode == _LINK:
                    file.symlink_to(os.fsdecode(content))
                else:
                    file.write_bytes(content)
                    file.chmod(0o755 if mode == _EXECUTABLE else 0o644)

    def restore(self) -> None:
        for name in self._reverted:
            if self._is_file(name):
                self._now[name].unlink()
                self._prune(self._now[name].parent)
        for parked in self._parked.iterdir():
            parked.rename(self._cleared(self._reverted[int(parked.name)]))
        self._parked.rmdir()

    def _is_file(self, name: str) -> bool:
        """And in the copy: a folder above it may be a link to somewhere else."""
        path = self._workspace.root / name
        return (path.is_symlink() or path.is_file()) and path.parent.resolve().is_relative_to(
            self._workspace.top
        )

    def _cleared(self, name: str) -> Path:
        """Make room for a file, where the other side has a folder, or has a file or link for its folder."""
        file = Path(os.path.normpath(self._now[name]))
        for folder in reversed(file.relative_to(self._workspace.top).parents[:-1]):
            if (path := self._workspace.top / folder).is_symlink() or path.is_file():
                path.unlink()
        shutil.rmtree(file, ignore_errors=True)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
        return file

    def _prune(self, folder: Path) -> None:
        """Python would import an empty folder as a package."""
        with suppress(OSError):
            while folder != self._workspace.root:
                shutil.rmtree(folder / "__pycache__", ignore_errors=True)
                folder.rmdir()
                folder = folder.parent
