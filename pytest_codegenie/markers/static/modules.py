"""Find and parse Python files without importing them."""

from __future__ import annotations

import ast
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util.cache import fingerprint_of
from pytest_codegenie.errors import UnreadableError

#: A module's name, its importer's folder (None if an installed one is wanted) and the import's level.
Question = tuple[str, str | None, int]
#: From each question to the file that was found and its fingerprint.
Answers = dict[Question, tuple[str, bytes] | None]

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


def content_of(path: Path) -> bytes:
    """Return the file's bytes, or a stand-in that is not valid Python if it cannot be read."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return file.read()
    return b"\0unreadable"


def parse_file(path: Path) -> ast.Module:
    """Return the file's syntax tree. Raises `UnreadableError` with a clause that says why it has none."""
    try:
        if not path.is_file():
            raise UnreadableError("it is not a regular file")
        return parse_source(path.read_bytes())
    except OSError as error:
        raise UnreadableError(f"it cannot be read ({error.strerror})") from error


def parse_source(source: bytes) -> ast.Module:
    """Return the source's syntax tree. Raises `UnreadableError` if it is not valid Python."""
    try:
        # The file's own warnings are not ours to raise, least of all under `-W error`.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError("it is not valid Python", getattr(error, "lineno", None) or 1) from error


class ModuleFinder:
    """Finds the file that an import names, and keeps its answers so that a cache can be checked by them."""

    def __init__(
        self, root: Path, import_paths: Iterable[Path], project_files: Callable[[], list[Path]]
    ) -> None:
        """`project_files` lists the project's Python files. It is called only as a last resort."""
        self._root = root
        self._project_files = project_files
        self._installed_folders: list[Path] = []
        self._own_folders: list[Path] = []
        standard_library = Path(ast.__file__).parent
        for folder in dict.fromkeys([root, root / "src", *import_paths]):
            if _PACKAGE_FOLDERS.intersection(folder.parts):
                self._installed_folders.append(folder)
            elif not folder.is_relative_to(standard_library):
                self._own_folders.append(folder)
        self._searched: dict[tuple[str, Path], Path | None] = {}
        #: Every answer so far, with a fingerprint of the file from before anyone parsed it.
        self.answers: Answers = {}

    def own(self, name: str, importer: Path, level: int = 0) -> Path | None:
        """Return the file, or namespace folder, of a module that belongs to the project."""
        path = self._find_own(name, importer, level)
        self._record((name, os.path.dirname(importer), level), path)
        return path

    def installed(self, name: str) -> Path | None:
        """Return the file of a module in an installed package."""
        path = None
        if not _is_standard_or_pytest(name):
            path = _find_in(self._installed_folders, name)
        self._record((name, None, 0), path)
        return path

    def still_gives(self, answers: Answers) -> bool:
        """Return whether these earlier questions still lead to the same files, with the same content."""
        for name, folder, level in answers:
            if folder is None:
                self.installed(name)
            else:
                self.own(name, Path(folder, "importer.py"), level)
        return answers.items() <= self.answers.items()

    def _record(self, question: Question, path: Path | None) -> None:
        if question in self.answers:
            return
        if path is None:
            self.answers[question] = None
        else:
            self.answers[question] = str(path), fingerprint_of(content_of(path))

    def _find_own(self, name: str, importer: Path, level: int) -> Path | None:
        if level:
            folder = importer.parents[min(level, len(importer.parents)) - 1]
            return _find_in([folder], name, namespace=True)
        if _is_standard_or_pytest(name):
            return None
        key = name, importer.parent
        if key not in self._searched:
            self._searched[key] = self._search_project(name, importer)
        return self._searched[key]

    def _search_project(self, name: str, importer: Path) -> Path | None:
        """Look above the importer, then on the import path, then anywhere in the project."""
        folders = [folder for folder in importer.parents if folder.is_relative_to(self._root)]
        folders += self._own_folders
        found = _find_in(folders, name)
        if found:
            return found
        package = name.partition(".")[0]
        if _find_in(self._installed_folders, package, namespace=True):
            return None
        # A conftest that was never loaded may put any folder of the project on the path.
        folders += self._folders_by_module.get(package, [])
        return _find_in(folders, name, namespace=True)

    @cached_property
    def _folders_by_module(self) -> dict[str, list[Path]]:
        """From the name of each module or package in the project to the folders that hold one."""
        folders: dict[str, list[Path]] = {}
        for file in self._project_files():
            module = file
            if file.stem == "__init__":
                module = file.parent
            folders.setdefault(module.stem, []).append(module.parent)
        return folders


def _is_standard_or_pytest(name: str) -> bool:
    package = name.partition(".")[0]
    return package == "pytest" or package in sys.stdlib_module_names


def _find_in(folders: Iterable[Path], name: str, namespace: bool = False) -> Path | None:
    """Return the module's file in the first folder that has it. With `namespace`, a bare folder counts.

    An empty name, as in `from . import x`, means the folder's own package.
    """
    for folder in folders:
        base = folder.joinpath(*name.split("."))
        files = [base / "__init__.py"]
        if name:
            files.append(base.with_name(f"{base.name}.py"))
        with suppress(OSError):
            for file in files:
                if file.is_file():
                    return file
            if namespace and base.is_dir():
                return base
    return None
