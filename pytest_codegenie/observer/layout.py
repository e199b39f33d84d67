"""Tell a project's production code from the files that belong to its tests."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from itertools import product
from pathlib import PurePosixPath

_TEST_FILE = re.compile(r"conftest\.py|tests?\.py|test_.*\.py|.*_tests?\.py")
_SETTINGS_FILE = re.compile(r"\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|codegenie\.toml")
_TEST_FOLDER = re.compile(r"_*(tests?|test_?data|snapshots)_*")
# Production code has folders of these names too, so they count only where they hold tests.
_MAYBE_TEST_FOLDER = re.compile(
    r".*[_-]tests?|tests?[_-].*|testing|e2e|qa|checks|specs?|unit|integration|functional|acceptance"
)


class Layout:
    """Where a project keeps its tests and its production code. Paths start at the project.

    `source` is the setting of that name: if it is given, nothing outside it is production code.
    """

    def __init__(self, test_files: Iterable[str], source: Iterable[str] = ()) -> None:
        self.test_files = frozenset(test_files)
        self.source = tuple(pattern.removeprefix("./").rstrip("/") for pattern in source)
        self._folders_with_tests: set[PurePosixPath] = set()
        for name in self.test_files:
            self._folders_with_tests.update(PurePosixPath(name).parents)

    def is_production(self, name: str) -> bool:
        """Return whether a file is production code, and not a test, its data or pytest's settings."""
        path = PurePosixPath(name)
        if name in self.test_files or _TEST_FILE.fullmatch(path.name) or _SETTINGS_FILE.fullmatch(path.name):
            return False
        if self.source and not is_under(name, self.source):
            return False
        return not any(self._is_test_folder(folder) for folder in path.parents)

    def _is_test_folder(self, folder: PurePosixPath) -> bool:
        if any(PurePosixPath(pattern).is_relative_to(folder) for pattern in self.source):
            return False
        if _TEST_FOLDER.fullmatch(folder.name) or str(folder) == "fixtures":
            return True
        return folder in self._folders_with_tests and _MAYBE_TEST_FOLDER.fullmatch(folder.name) is not None


def is_under(name: str, patterns: Iterable[str]) -> bool:
    """Return whether a file, or a folder that holds it, is one of these paths or globs."""
    paths = [name, *map(str, PurePosixPath(name).parents)]
    return any(path == pattern or fnmatchcase(path, pattern) for pattern, path in product(patterns, paths))
