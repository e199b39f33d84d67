"""Where pytest looks for tests, in each package of a project."""

from __future__ import annotations

import os
import re
from fnmatch import fnmatch, translate
from pathlib import Path
from typing import NamedTuple

#: pytest's defaults.
_PYTHON_FILES = ["test_*.py", "*_test.py"]
_NORECURSEDIRS = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"]


class Package(NamedTuple):
    """A folder with settings for pytest, and those of them that say where its tests are."""

    folder: Path
    testpaths: list[str]
    python_files: list[str]
    norecursedirs: list[str]
    #: It is the project's root, and has no settings.
    is_by_default: bool = False


def packages_in(root: Path) -> list[Package]:
    """Return the project's root, and each folder in it that has settings for pytest."""
    # Only a run in one package of several needs this module.
    from pytest_codegenie.config.rootdir import pytest_settings

    packages = []
    for name, folders, files in os.walk(root):
        folder = Path(name)
        if folder != root and is_environment(folders, files):
            folders.clear()
            continue
        folders[:] = sorted(each for each in folders if not is_build_output(each))
        settings = pytest_settings(folder)
        if settings is not None:
            python_files = settings.get("python_files", _PYTHON_FILES)
            norecursedirs = settings.get("norecursedirs", _NORECURSEDIRS)
            packages.append(Package(folder, settings.get("testpaths", []), python_files, norecursedirs))
        elif folder == root:
            packages.append(Package(root, [], _PYTHON_FILES, _NORECURSEDIRS, is_by_default=True))
    return packages


def is_environment(folders: list[str], files: list[str]) -> bool:
    """Return whether a folder with these entries is a virtual environment."""
    return "pyvenv.cfg" in files or "conda-meta" in folders


def is_build_output(folder_name: str) -> bool:
    """Return whether a folder of this name holds what tools made or fetched."""
    return is_never_source(folder_name) or folder_name in _NORECURSEDIRS or folder_name.endswith(".egg")


def is_never_source(folder_name: str) -> bool:
    """Return whether a folder of this name cannot be one of the project's own packages."""
    return folder_name.startswith(".") or folder_name in ("__pycache__", "node_modules", "site-packages")


class Patterns:
    """Globs that match as pytest's `python_files` and `norecursedirs` do: by name, or else by path."""

    def __init__(self, patterns: list[str]) -> None:
        self._for_names: list[re.Pattern[str]] = []
        self._for_paths: list[str] = []
        for pattern in patterns:
            if "/" not in pattern and os.sep not in pattern:
                self._for_names.append(re.compile(translate(os.path.normcase(pattern))))
            elif os.path.isabs(pattern):
                self._for_paths.append(pattern)
            else:
                self._for_paths.append(f"*/{pattern}")

    def match(self, path: Path) -> bool:
        """Return whether one of the globs fits the path."""
        name = os.path.normcase(path.name)
        if any(pattern.match(name) for pattern in self._for_names):
            return True
        return any(fnmatch(path.as_posix(), pattern) for pattern in self._for_paths)
