"""A scratch copy of the project, in which tests import the copy however the project is installed."""

from __future__ import annotations

import compileall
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
from pytest_codegenie.workspace.pytest_cache import is_cache_folder

_LEFT_OUT = {".git", ".hg", ".nox", ".tox", "__pycache__", "node_modules"}
# A folder that holds one of these is a virtual environment or a cache.
_MARKS_OF_A_TOOL = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


class Workspace:
    """A copy of `top`, which is the project's folder or one above it, inside a scratch folder."""

    def __init__(self, project: Project, top: Path, scratch: Scratch) -> None:
        self.project = project
        self.scratch = scratch
        #: Added to the environment of the processes that run in the copy.
        self.env: dict[str, str] = {}
        self._original = top.resolve()
        #: The copy of `top`, and the project inside it.
        self.top = scratch.folder / "copy" / (self._original.name or "root")
        self.root = self.top / project.root.resolve().relative_to(self._original)
        try:
            self._copy_folder(self._original, self.top)
        except OSError as error:
            message = f"Cannot copy {error.filename or top} to {scratch.folder.parent}: {error.strerror}."
            hint = "Set TMPDIR to a folder with room in it."
            raise CodegenieError("SCRATCH_FAILED", message, hint) from error
        import_roots = self._import_roots()
        self._import_paths = [str(self._write_import_guard(import_roots)), *map(str, import_roots)]

    def collect(self) -> Trace:
        """Return the requirements and the tests that link them. No test runs."""
        return collect_trace(self.scratch, self.root, self.observer().environment())

    def observer(self, trace: Trace | None = None) -> Observer:
        """Return an observer that runs tests in the copy. The trace tells it which files are tests."""
        test_files: set[str] = set()
        if trace is not None:
            # Not every file with a test: a doctest leaves its module production code.
            test_files.update(trace.run.whole_files)
            test_files.update(test.nodeid.partition("::")[0] for test in trace.tests if not test.collected)
        layout = Layout(test_files, self.project.config.source)
        return Observer(self.scratch, self.root, self.top, layout, self._import_paths, self.env)

    def _copy_folder(self, source: Path, target: Path) -> None:
        target.mkdir(parents=True)
        for path in source.iterdir():
            if path.name in _LEFT_OUT or path == self.scratch.folder or not _is_part_of_project(path):
                continue
            copy = target / path.name
            if path.is_symlink():
                self._copy_link(path, copy)
            elif path.is_dir():
                self._copy_folder(path, copy)
            elif path.is_file():
                shutil.copy(path, copy)
                # Mutating and reverting write to it, even if the user's file is read-only.
                copy.chmod(copy.stat().st_mode | 0o200)

    def _copy_link(self, link: Path, copy: Path) -> None:
        """Copy a symbolic link so that it leads no write back to the user's files."""
        target = Path(os.path.realpath(link))
        if target.is_relative_to(self._original):
            copy.symlink_to(os.path.relpath(target, link.parent), os.path.isdir(target))
        elif os.path.isfile(target):
            shutil.copyfile(target, copy)
        else:
            copy.symlink_to(target, os.path.isdir(target))

    def _import_roots(self) -> list[Path]:
        """Return the folders of the copy that the project's modules may be imported from."""
        roots = [self.root, self.root / "src"]
        for pattern in self.project.config.source:
            # The project itself is listed already, and `glob` refuses `.`.
            if not pattern.strip("./"):
                continue
            for path in sorted(self.root.glob(pattern)):
                if path.is_relative_to(self.top):
                    roots.append(_import_root_of(path))
        return [root for root in dict.fromkeys(roots) if root.is_dir()]

    def _write_import_guard(self, import_roots: list[Path]) -> Path:
        """Install the import guard as `sitecustomize`, and return its folder."""
        import_folders: dict[str, str] = {}
        for root in import_roots:
            for name in _modules_in(root):
                import_folders.setdefault(name, str(root))
        settings = {"original": str(self._original), "copy": str(self.top), "import_folders": import_folders}
        folder = self.scratch.folder / "guard"
        folder.mkdir()
        (folder / import_guard.SETTINGS_FILE).write_text(json.dumps(settings), "utf-8")
        shutil.copyfile(import_guard.__file__, folder / "sitecustomize.py")
        # Or each process that may not write bytecode would compile it anew.
        compileall.compile_dir(folder, quiet=2)
        return folder


def _is_part_of_project(path: Path) -> bool:
    """Return whether to copy this: it can be read, and neither a tool nor we made it."""
    if not os.path.isdir(path):
        return os.access(path, os.R_OK) or path.is_symlink()
    is_made_by_a_tool = is_cache_folder(path) or any(os.path.exists(path / mark) for mark in _MARKS_OF_A_TOOL)
    return os.access(path, os.R_OK | os.X_OK) and not is_made_by_a_tool and not path.match(EVIDENCE)


def _import_root_of(path: Path) -> Path:
    """Return the nearest folder, at or above this path, that is not a package."""
    folder = path
    if not path.is_dir():
        folder = path.parent
    while (folder / "__init__.py").is_file():
        folder = folder.parent
    return folder


def _modules_in(root: Path) -> Iterator[str]:
    """Yield the top-level modules of production code in a folder, unless Python has one of that name."""
    for path in root.iterdir():
        if path.stem in sys.stdlib_module_names or path.stem.startswith(("conf", "test")):
            continue
        if path.suffix == ".py" or os.path.isfile(path / "__init__.py"):
            yield path.stem
