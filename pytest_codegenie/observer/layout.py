"""Which of a project's files belong to its tests, and which are production code."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

_TEST_FILE = re.compile(r"conftest\.py|tests?\.py|test_.*\.py|.*_tests?\.py")
_SETTINGS = re.compile(r"\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|codegenie\.toml")
_TEST_FOLDER = re.compile(r"_*(tests?|test_?data|snapshots)_*")
# Production code has folders of these names too, so they count only where they hold tests.
_MAYBE_TEST_FOLDER = re.compile(
    r".*[_-]tests?|tests?[_-].*|testing|e2e|qa|checks|specs?|unit|integration|functional|acceptance"
)


class Layout:
    def __init__(self, test_files: Iterable[str], source: Iterable[str] = ()) -> None:
        """Paths start at the project. `source` is the setting: if it is given, nothing else is production."""
        self.test_files = frozenset(test_files)
        self.source = tuple(pattern.removeprefix("./").rstrip("/") for pattern in source)
        self._holding_tests = {folder for name in self.test_files for folder in PurePosixPath(name).parents}

    def is_production(self, name: str) -> bool:
        path = PurePosixPath(name)
        if name in self.test_files or _TEST_FILE.fullmatch(path.name) or _SETTINGS.fullmatch(path.name):
            return False
        if self.source and not is_under(name, self.source):
            return False
        return not any(map(self._is_test_folder, path.parents))

    def _is_test_folder(self, folder: PurePosixPath) -> bool:
        if any(PurePosixPath(pattern).is_relative_to(folder) for pattern in self.source):
            return False
        if _TEST_FOLDER.fullmatch(folder.name) or str(folder) == "fixtures":
            return True
        return folder in self._holding_tests and _MAYBE_TEST_FOLDER.fullmatch(folder.name) is not None


def is_under(name: str, patterns: Iterable[str]) -> bool:
    """Whether a file, or a folder that holds it, is one of these paths or globs."""
    paths = [name, *map(str, PurePosixPath(name).parents)]
    return any(path == pattern or fnmatchcase(path, pattern) for pattern in patterns for path in paths)
