"""Which tests belong to the project, whether or not this run collects them."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Container, Iterator
from pathlib import Path

import pytest

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.commands.exclusions import Exclusions
from pytest_codegenie.config import Project, is_project
from pytest_codegenie.config.packages import (
    Package,
    Patterns,
    is_environment,
    packages_in,
)
from pytest_codegenie.run.project_files import ProjectFiles, leads_back


class Suite:
    """The project's test files, by pytest's settings and ours, and the project's name for each."""

    def __init__(self, project: Project, config: pytest.Config) -> None:
        self.project = project
        #: The folders that `test_files` could not list.
        self.unreadable_folders: list[Path] = []
        #: The names of the test files that `test_files` found outside pytest's rootdir, in a monorepo.
        self.of_other_packages: set[str] = set()
        self.pytest_config = config
        self.files = ProjectFiles(project)
        registered_markers = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
        self.exclusions = Exclusions(project, registered_markers)
        # By string, since hashing a path takes longer than naming it.
        self._names: dict[str, str] = {}
        self._names_from_rootdir: dict[str, str] = {}
        self._own_names: dict[str, str] = {}
        self._is_nested: dict[str, bool] = {}
        self._may_run_a_copy = config.getoption("pyargs")
        self._root_prefix = os.path.join(project.root, "")

    def name_of(self, path: Path) -> str:
        """Return the path from the project, as reports show it."""
        key = str(path)
        if key not in self._names:
            name = relative(path, self.project.root)
            if self._may_run_a_copy:
                name = self.files.original_of(name)
            self._names[key] = name
        return self._names[key]

    def own_name(self, file: str) -> str:
        """Return the name of an imported file if it is the project's own source, or else an empty string."""
        if file not in self._own_names:
            name = ""
            # A `pythonpath` with `..` leaves its dots in a module's path.
            path = os.path.normpath(file)
            if path.endswith(".py") and (path.startswith(self._root_prefix) or self._may_run_a_copy):
                name = self.name_of(Path(path))
            is_installed = "site-packages/" in name or "dist-packages/" in name
            if is_installed or name.startswith("../") or self._in_nested_project(os.path.dirname(path)):
                name = ""
            self._own_names[file] = name
        return self._own_names[file]

    def name_from_rootdir(self, name: str) -> str:
        """Return the project's name for a path that pytest gives from its rootdir."""
        if name not in self._names_from_rootdir:
            self._names_from_rootdir[name] = self.name_of(absolute(self.pytest_config.rootpath / name))
        return self._names_from_rootdir[name]

    def holds_file(self, path: Path) -> bool:
        """Return whether a file is neither excluded nor part of another project inside this one."""
        if self._in_nested_project(os.path.dirname(path)):
            return False
        return not self.exclusions.excludes_file(self.name_of(path))

    def excludes_test(self, nodeid: str, marker_names: Container[str] | None) -> bool:
        """Return whether `exclude_tests` takes a test out.

        `marker_names` is None if they are not all known.
        """
        return self.exclusions.excludes_test(nodeid, marker_names)

    def excludes_file(self, name: str) -> bool:
        """Return whether `exclude_tests` takes a whole file out."""
        return self.exclusions.excludes_file(name)

    def test_files(self) -> list[Path]:
        """Return the files that a whole run would collect. In a monorepo, that is a run in each package."""
        running = _running_package(self.pytest_config)
        packages = {running.folder: running}
        if running.folder != self.project.root and running.folder.is_relative_to(self.project.root):
            packages = {package.folder: package for package in packages_in(self.project.root)} | packages
        files: dict[str, Path] = {}
        for package in packages.values():
            test_names = Patterns(package.python_files)
            for start in self._test_paths(package):
                if start.is_file():
                    files[self.name_of(start)] = start
                    continue
                # Without settings at the root, each package's own say which of its files are tests.
                others = packages.keys() - {start} if package.is_by_default else set()
                for file in self._walk(start, package, self.unreadable_folders, others):
                    if test_names.match(file):
                        files[self.name_of(file)] = file
        if len(packages) > 1:
            self.of_other_packages = {
                name for name in files if not files[name].is_relative_to(running.folder)
            }
        return [file for name, file in files.items() if name.endswith(".py") and self.holds_file(file)]

    def python_files(self) -> list[Path]:
        """Return every Python file of the project."""
        return list(self._walk(self.project.root, _running_package(self.pytest_config), []))

    def _test_paths(self, package: Package) -> list[Path]:
        """Return where a whole run starts: the `testpaths` in the project, else the nearer root."""
        root = self.project.root
        is_inside = package.folder.is_relative_to(root)
        paths = []
        for pattern in package.testpaths:
            matches = sorted(glob.glob(pattern, root_dir=package.folder, recursive=True))
            for match in matches or self._package_folders(package.folder, pattern):
                path = absolute(package.folder / match)
                # pytest's own configuration may be that of a larger tree, with this project inside it.
                if path.is_relative_to(root) or is_inside:
                    paths.append(path)
        if is_inside:
            return paths or [package.folder]
        return paths or [root]

    def _package_folders(self, rootdir: Path, name: str) -> list[str]:
        """Return the folders of a package. With `--pyargs`, `testpaths` may name those."""
        if not self.pytest_config.getoption("pyargs"):
            return []
        folders = [rootdir / prefix / name.replace(".", "/") for prefix in ("", "src")]
        return [str(folder) for folder in folders if folder.is_dir()]

    def _walk(
        self, top: Path, package: Package, unreadable: list[Path], leaving_out: Container[Path] = ()
    ) -> Iterator[Path]:
        """Yield the Python files that pytest would look at, and note the folders that cannot be read."""

        def note_unreadable(error: OSError) -> None:
            if self.holds_file(Path(error.filename)):
                unreadable.append(Path(error.filename))

        skipped = Patterns([*package.norecursedirs, "__pycache__"])
        for name, folders, files in os.walk(top, onerror=note_unreadable, followlinks=True):
            here = Path(name)
            is_apart = here in leaving_out or (here != top and is_environment(folders, files))
            has_settings = "pyproject.toml" in files or "codegenie.toml" in files
            if is_apart or (has_settings and self._in_nested_project(str(here))):
                folders.clear()
                continue
            folders[:] = [f for f in sorted(folders) if not (skipped.match(here / f) or leads_back(here / f))]
            for file in sorted(files):
                if file.endswith(".py"):
                    yield here / file

    def _in_nested_project(self, folder_name: str) -> bool:
        if folder_name not in self._is_nested:
            folder = Path(folder_name)
            is_nested = False
            if folder != self.project.root and folder.is_relative_to(self.project.root):
                is_nested = self._in_nested_project(str(folder.parent)) or is_project(folder)
            self._is_nested[folder_name] = is_nested
        return self._is_nested[folder_name]


def _running_package(config: pytest.Config) -> Package:
    """Return the package of this run."""
    settings = [config.getini(name) for name in ("testpaths", "python_files", "norecursedirs")]
    return Package(config.rootpath, *settings)
