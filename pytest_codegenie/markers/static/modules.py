"""Find and parse Python files without importing them."""

from __future__ import annotations

import ast
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from pytest_codegenie._util.cache import fingerprint_of
from pytest_codegenie.errors import UnreadableError

#: From a module's name, its importer's folder and the import's level, to the file and its fingerprint.
Answers = dict[tuple[str, str | None, int], tuple[str, bytes] | None]


def content_of(path: Path) -> bytes:
    try:
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return file.read()
    except OSError:
        pass
    return b"\0unreadable"


def parse_file(path: Path) -> ast.Module:
    try:
        if not path.is_file():
            raise UnreadableError("it is not a regular file")
        return parse_source(path.read_bytes())
    except OSError as error:
        raise UnreadableError(f"it cannot be read ({error.strerror})") from error


def parse_source(source: bytes) -> ast.Module:
    try:
        # The file's own warnings are not ours to raise, least of all under `-W error`.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError("it is not valid Python", getattr(error, "lineno", None) or 1) from error


class ModuleFinder:
    def __init__(self, root: Path, import_paths: Iterable[Path], project_files: Callable[[], list[Path]]):
        paths = list(dict.fromkeys([root, root / "src", *import_paths]))
        standard = Path(ast.__file__).parent
        self._installed = [path for path in paths if {"site-packages", "dist-packages"} & set(path.parts)]
        self._own = [p for p in paths if p not in self._installed and not p.is_relative_to(standard)]
        self._root = root
        self._project_files = project_files
        self._found: dict[tuple[str, Path], Path | None] = {}
        #: Every answer so far, with a fingerprint of the file from before anyone parsed it.
        self.answers: Answers = {}

    def own(self, name: str, importer: Path, level: int = 0) -> Path | None:
        """The file, or namespace folder, of a module that belongs to the project."""
        return self._noted((name, os.path.dirname(importer), level), self._own_module(name, importer, level))

    def installed(self, name: str) -> Path | None:
        return self._noted((name, None, 0), self._installed_module(name))

    def still_gives(self, answers: Answers) -> bool:
        for name, folder, level in answers:
            _ = self.installed(name) if folder is None else self.own(name, Path(folder, "importer.py"), level)
        return answers.items() <= self.answers.items()

    def _noted(self, question: tuple[str, str | None, int], path: Path | None) -> Path | None:
        if question not in self.answers:
            self.answers[question] = (str(path), fingerprint_of(content_of(path))) if path else None
        return path

    def _own_module(self, name: str, importer: Path, level: int) -> Path | None:
        if level:
            folder = importer.parents[min(level, len(importer.parents)) - 1]
            return _within(folder, name, namespace=True)
        if name.partition(".")[0] in sys.stdlib_module_names or name.partition(".")[0] == "pytest":
            return None
        key = name, importer.parent
        if key not in self._found:
            self._found[key] = self._search(name, importer)
        return self._found[key]

    def _installed_module(self, name: str) -> Path | None:
        if name.partition(".")[0] in sys.stdlib_module_names or name.partition(".")[0] == "pytest":
            return None
        return next(filter(None, (_within(folder, name) for folder in self._installed)), None)

    def _search(self, name: str, importer: Path) -> Path | None:
        folders = [*(folder for folder in importer.parents if folder.is_relative_to(self._root)), *self._own]
        if found := next(filter(None, (_within(folder, name) for folder in folders)), None):
            return found
        top = name.partition(".")[0]
        if any(_within(folder, top, namespace=True) for folder in self._installed):
            return None
        # A conftest that was never loaded may put any folder of the project on the path.
        folders += self._folders_holding.get(top, [])
        return next(filter(None, (_within(folder, name, namespace=True) for folder in folders)), None)

    @cached_property
    def _folders_holding(self) -> dict[str, list[Path]]:
        folders: dict[str, list[Path]] = {}
        for file in self._project_files():
            module = file.parent if file.stem == "__init__" else file
            folders.setdefault(module.stem, []).append(module.parent)
        return folders


def _within(folder: Path, name: str, namespace: bool = False) -> Path | None:
    base = folder.joinpath(*name.split(".")) if name else folder
    try:
        for file in (base / "__init__.py", *([base.with_name(f"{base.name}.py")] if name else [])):
            if file.is_file():
                return file
        return base if namespace and base.is_dir() else None
    except OSError:
        return None
