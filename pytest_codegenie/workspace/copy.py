"""A scratch copy of the project, in which tests import the copy however the project is installed."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.observer import import_guard
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.storage.locations import EVIDENCE
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.workspace.collecting import collect_trace
from pytest_codegenie.workspace.observing import Observer

_LEFT_OUT = {".git", ".hg", ".nox", ".tox", "__pycache__", "node_modules"}


class Workspace:
    def __init__(self, project: Project, top: Path, scratch: Scratch) -> None:
        """`top` is the folder to copy: the project's, or one above it."""
        self.project = project
        self.scratch = scratch
        self.env: dict[str, str] = {}
        self._original = top.resolve()
        self.top = scratch.folder / "copy" / (self._original.name or "root")
        self.root = self.top / project.root.resolve().relative_to(self._original)
        try:
            self._copy(self._original, self.top)
        except OSError as error:
            message = f"Cannot copy {error.filename or top} to {scratch.folder.parent}: {error.strerror}."
            raise CodegenieError(
                "SCRATCH_FAILED", message, "Set TMPDIR to a folder with room in it."
            ) from error
        self._import_paths = [str(self._write_guard()), *map(str, self._import_roots())]

    def collect(self) -> Trace:
        """The requirements, and the tests that link them. No test runs."""
        return collect_trace(self.scratch, self.root, self.observer().environment())

    def observer(self, trace: Trace | None = None) -> Observer:
        # Not every file with a test: a doctest leaves its module production code.
        files = set(trace.run.whole_files if trace else ())
        files |= {t.nodeid.partition("::")[0] for t in trace.tests if not t.collected} if trace else set()
        layout = Layout(files, self.project.config.source)
        return Observer(self.scratch, self.root, self.top, layout, self._import_paths, self.env)

    def _copy(self, source: Path, target: Path) -> None:
        target.mkdir(parents=True)
        for path in source.iterdir():
            twin = target / path.name
            if path.name in _LEFT_OUT or path == self.scratch.folder or not _is_part_of_project(path):
                continue
            if path.is_symlink():
                self._copy_link(path, twin)
            elif path.is_dir():
                self._copy(path, twin)
            elif path.is_file():
                shutil.copy(path, twin)
                twin.chmod(twin.stat().st_mode | 0o200)

    def _copy_link(self, link: Path, twin: Path) -> None:
        """No link may lead a write back to the user's files."""
        target = Path(os.path.realpath(link))
        if target.is_relative_to(self._original):
            twin.symlink_to(os.path.relpath(target, link.parent), os.path.isdir(target))
        elif os.path.isfile(target):
            shutil.copyfile(target, twin)
        else:
            twin.symlink_to(target, os.path.isdir(target))

    def _import_roots(self) -> list[Path]:
        named = (
            path
            for pattern in self.project.config.source
            for path in sorted(self.root.glob(pattern) if pattern.strip("./") else ())
        )
        above = [_import_root(path) for path in named if path.is_relative_to(self.top)]
        return [root for root in dict.fromkeys([self.root, self.root / "src", *above]) if root.is_dir()]

    def _write_guard(self) -> Path:
        folder = self.scratch.folder / "guard"
        folder.mkdir()
        shutil.copyfile(import_guard.__file__, folder / "sitecustomize.py")
        own = {name: str(root) for root in reversed(self._import_roots()) for name in _modules_in(root)}
        settings = {"original": str(self._original), "copy": str(self.top), "own_names": own}
        (folder / import_guard.SETTINGS).write_text(json.dumps(settings), "utf-8")
        return folder


def _is_part_of_project(path: Path) -> bool:
    if not os.path.isdir(path):
        return os.access(path, os.R_OK) or path.is_symlink()
    is_made_by_a_tool = any(
        os.path.exists(path / sign) for sign in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
    )
    return os.access(path, os.R_OK | os.X_OK) and not is_made_by_a_tool and not path.match(EVIDENCE)


def _import_root(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    while (folder / "__init__.py").is_file():
        folder = folder.parent
    return folder


def _modules_in(root: Path) -> Iterator[str]:
    for path in root.iterdir():
        is_module = path.suffix == ".py" or os.path.isfile(path / "__init__.py")
        if (
            is_module
            and path.stem not in sys.stdlib_module_names
            and not path.stem.startswith(("conf", "test"))
        ):
            yield path.stem
