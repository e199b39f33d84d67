"""Which tests belong to the project, whether or not this run collects them."""

from __future__ import annotations

import ast
import glob
import os
import re
from collections.abc import Callable, Container, Iterator
from fnmatch import fnmatch, translate
from pathlib import Path

import pytest

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project, is_project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.specs.discovery import matches_path


class Suite:
    def __init__(self, project: Project, config: pytest.Config) -> None:
        self.project = project
        self._config = config
        # By string, since hashing a path takes longer than naming it.
        self._names: dict[str, str] = {}
        self._renamed: dict[str, str] = {}
        self._nested: dict[str, bool] = {}
        self._excluded_paths: list[str] = []
        self._excluded_marks: list[ast.expr] = []
        self.unreadable_folders: list[Path] = []
        registered = {re.split(r"[:(]", line)[0].strip() for line in config.getini("markers")}
        for entry in project.config.exclude_tests:
            is_path = (
                any(sign in entry for sign in ("/", "*", "::", ".py")) or (project.root / entry).exists()
            )
            if is_path:
                self._excluded_paths.append(entry)
            if not is_path or entry in registered:
                self._excluded_marks.append(_marker_expression(entry, project))

    @property
    def excludes_by_marker(self) -> bool:
        return bool(self._excluded_marks)

    def name_of(self, path: Path) -> str:
        if (key := str(path)) not in self._names:
            self._names[key] = relative(path, self.project.root)
        return self._names[key]

    def name_from_rootdir(self, name: str) -> str:
        """The project's name for a path that pytest gives from its rootdir."""
        if name not in self._renamed:
            self._renamed[name] = self.name_of(absolute(self._config.rootpath / name))
        return self._renamed[name]

    def holds_file(self, path: Path) -> bool:
        if self._in_nested_project(os.path.dirname(path)):
            return False
        return not any(matches_path(self.name_of(path), pattern) for pattern in self._excluded_paths)

    def excludes_test(self, nodeid: str, marker_names: Container[str] | None) -> bool:
        """`marker_names` is None where they are not all known. Such a test stays in the suite."""
        for pattern in self._excluded_paths:
            if "::" in pattern and (nodeid == pattern or nodeid.startswith((f"{pattern}::", f"{pattern}["))):
                return True
        if marker_names is None or not self._excluded_marks:
            return False
        return any(_holds(expression, marker_names) for expression in self._excluded_marks)

    def test_files(self) -> list[Path]:
        is_test = _matcher(self._config.getini("python_files"))
        files: dict[str, Path] = {}
        for start in self._starts():
            found = [start] if start.is_file() else filter(is_test, self._walk(start))
            files |= {self.name_of(file): file for file in found}
        return [file for name, file in files.items() if name.endswith(".py") and self.holds_file(file)]

    def python_files(self) -> list[Path]:
        return list(self._walk(self.project.root, quietly=True))

    def _starts(self) -> list[Path]:
        root, base = self.project.root, self._config.rootpath
        paths = [
            absolute(base / match)
            for pattern in self._config.getini("testpaths")
            for match in sorted(glob.glob(pattern, root_dir=base, recursive=True)) or self._package(pattern)
        ]
        # pytest's own configuration may be that of a larger tree, with this project inside it.
        inside = [path for path in paths if path.is_relative_to(root) or base.is_relative_to(root)]
        return inside or [root]

    def _package(self, name: str) -> list[str]:
        """With `--pyargs`, `testpaths` may name packages."""
        if not self._config.getoption("pyargs"):
            return []
        folders = (self._config.rootpath / prefix / name.replace(".", "/") for prefix in ("", "src"))
        return [str(folder) for folder in folders if folder.is_dir()]

    def _walk(self, top: Path, quietly: bool = False) -> Iterator[Path]:
        def note(error: OSError) -> None:
            if not quietly and self.holds_file(Path(error.filename)):
                self.unreadable_folders.append(Path(error.filename))

        is_skipped = _matcher([*self._config.getini("norecursedirs"), "__pycache__"])
        for folder, folders, names in os.walk(top, onerror=note, followlinks=True):
            here = Path(folder)
            is_environment = "pyvenv.cfg" in names or "conda-meta" in folders
            has_settings = "pyproject.toml" in names or "codegenie.toml" in names
            if (is_environment and here != top) or (has_settings and self._in_nested_project(str(here))):
                folders.clear()
                continue
            folders[:] = [
                name
                for name in sorted(folders)
                if not is_skipped(here / name) and not _leads_back(here / name)
            ]
            yield from (here / name for name in sorted(names) if name.endswith(".py"))

    def _in_nested_project(self, name: str) -> bool:
        if name not in self._nested:
            folder = Path(name)
            below_root = folder != self.project.root and folder.is_relative_to(self.project.root)
            self._nested[name] = below_root and (
                self._in_nested_project(str(folder.parent)) or is_project(folder)
            )
        return self._nested[name]


def _matcher(patterns: list[str]) -> Callable[[Path], bool]:
    """As pytest matches `python_files` and `norecursedirs`."""
    bare = [pattern for pattern in patterns if "/" not in pattern and os.sep not in pattern]
    names = re.compile("|".join(translate(os.path.normcase(pattern)) for pattern in bare) or "(?!)")
    paths = [p if os.path.isabs(p) else f"*/{p}" for p in patterns if p not in bare]
    return lambda path: (
        bool(names.match(os.path.normcase(path.name)))
        or any(fnmatch(path.as_posix(), pattern) for pattern in paths)
    )


def _leads_back(folder: Path) -> bool:
    return folder.is_symlink() and any(folder.resolve() == above.resolve() for above in folder.parents)


def _marker_expression(text: str, project: Project) -> ast.expr:
    allowed = (ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.Name, ast.Load)
    try:
        expression = ast.parse(text, mode="eval").body
        if all(isinstance(node, allowed) for node in ast.walk(expression)):
            return expression
    except (SyntaxError, ValueError):
        pass
    message = f"{project.where('exclude_tests')}: {text!r} is neither a path nor a marker expression."
    raise UsageError(message, 'Write one like "tests/manual" or "slow and not smoke".')


def _holds(expression: ast.expr, names: Container[str]) -> bool:
    if isinstance(expression, ast.BoolOp):
        combine = all if isinstance(expression.op, ast.And) else any
        return combine(_holds(value, names) for value in expression.values)
    if isinstance(expression, ast.UnaryOp):
        return not _holds(expression.operand, names)
    return isinstance(expression, ast.Name) and expression.id in names
