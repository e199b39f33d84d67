"""The project's Python files, and which could have to do with a marker, going by their text alone."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_codegenie.config import Project
from pytest_codegenie.config.packages import is_build_output, is_environment, is_never_source
from pytest_codegenie.markers.source_text import imported_names, names_a_marker, names_of_module


class ProjectFiles:
    """The text and the imports of the project's files, which are known by their names.

    An import is taken to lead to every file whose path ends like it. That finds too many, not too few.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._root_prefix = os.path.join(project.root, "")
        self._sources: dict[str, bytes] = {}
        self._names_a_marker: dict[str, bool] = {}
        self._imports: dict[str, set[str]] = {}

    def source_of(self, name: str) -> bytes:
        """Return the content of one of the project's files. It is empty if the file cannot be read."""
        if name not in self._sources:
            path = self._root_prefix + name
            self._sources[name] = b""
            if os.path.isfile(path):
                with suppress(OSError), open(path, "rb", buffering=0) as file:
                    self._sources[name] = file.read()
        return self._sources[name]

    @cached_property
    def names(self) -> list[str]:
        """The names of all Python files below the project's root, but for hidden and installed ones."""
        names = []
        for here, folders, files in os.walk(self._project.root, followlinks=True):
            prefix = os.path.join(here, "").removeprefix(self._root_prefix).replace(os.sep, "/")
            if prefix and (is_environment(folders, files) or leads_back(Path(here))):
                folders.clear()
                continue
            folders[:] = [folder for folder in folders if not is_never_source(folder)]
            names += [prefix + file for file in files if file.endswith(".py")]
        return sorted(names)

    def original_of(self, name: str) -> str:
        """Return the project's file of which `--pyargs` found an installed copy, or else the name as it is.

        A copy that differs is not the project's test, and says nothing about it.
        """
        namesakes = self._python_files_by_last_part.get(name.rpartition("/")[2], [])
        if name in namesakes:
            return name
        copies = [other for other in namesakes if self.source_of(other) == self.source_of(name)]
        copies.sort(key=lambda other: any(map(is_build_output, other.split("/"))))
        return max(copies, key=lambda other: _common_ending(other, name), default=name)

    @cached_property
    def _python_files_by_last_part(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.names:
            names.setdefault(name.rpartition("/")[2], []).append(name)
        return names

    def names_a_marker(self, name: str) -> bool:
        """Return whether the file could make a marker without the help of another module."""
        if name not in self._names_a_marker:
            marker_names = self._project.config.marker_names
            self._names_a_marker[name] = names_a_marker(self.source_of(name), marker_names)
        return self._names_a_marker[name]

    def may_hold_markers(self, name: str) -> bool:
        """Return whether the file names a marker, or imports one that does, at first or second hand."""
        return self.names_a_marker(name) or name not in self._without_markers

    def imported_by(self, names: Iterable[str]) -> set[str]:
        """Return the files that these may import, at first or second hand."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            for module in self._imports_of(pending.pop()):
                new = [name for name in self._files_by_module.get(module, ()) if name not in found]
                found.update(new)
                pending += new
        return found

    @cached_property
    def _files_by_module(self) -> dict[str, set[str]]:
        files = defaultdict(set)
        for name in self.names:
            for module in names_of_module(name):
                files[module].add(name)
        return files

    @cached_property
    def _without_markers(self) -> set[str]:
        importers = defaultdict(list)
        for name in self.names:
            for module in self._imports_of(name):
                importers[module].append(name)
        pending = [name for name in self.names if self.names_a_marker(name)]
        elsewhere = self._modules_elsewhere()
        for module, names in importers.items():
            if module.partition(".")[0] in elsewhere:
                pending += names
        without = set(self.names)
        while pending:
            name = pending.pop()
            if name in without:
                without.remove(name)
                for module in names_of_module(name):
                    pending += importers.pop(module, ())
        return without

    def _imports_of(self, name: str) -> set[str]:
        if name not in self._imports:
            self._imports[name] = imported_names(name, self.source_of(name))
        return self._imports[name]

    def _modules_elsewhere(self) -> set[str]:
        """Return the importable names of the team's modules that are not among the project's files."""
        own = {part.removesuffix(".py") for name in self.names for part in name.split("/")}
        standard_library = os.path.dirname(os.__file__)
        words: set[str] = set()
        for folder in filter(None, map(str, sys.path)):
            is_installed = folder.startswith(standard_library) or folder.endswith("-packages")
            if not is_installed:
                with suppress(OSError):
                    words.update(entry.removesuffix(".py") for entry in os.listdir(folder))
        return words - own - sys.stdlib_module_names


def leads_back(folder: Path) -> bool:
    """Return whether a folder is a link to one above it."""
    return folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.parents)


def _common_ending(name: str, other: str) -> int:
    """Return how many of their last parts two paths share."""
    shared = 0
    for ours, theirs in zip(reversed(name.split("/")), reversed(other.split("/")), strict=False):
        if ours != theirs:
            break
        shared += 1
    return shared
